/* Runs a child process directly, without a shell. */
#ifndef BASE_OS_PROCESS_H
#define BASE_OS_PROCESS_H

#include "base/error.h"

struct process_options {
    const char *const *command;     /* NULL-terminated; command[0] is searched in PATH */
    const char *const *environment; /* NULL-terminated NAME=value overrides; may be NULL */
    const char *stdout_path;        /* file for standard output; NULL to inherit it */
    bool merges_stderr;             /* standard error goes to standard output */
    const char *stderr_path;        /* otherwise, file for standard error; NULL to inherit it */
    const char *stdin_path;         /* file for standard input; NULL for /dev/null */
    bool copies_stdin;              /* instead forward the parent's, and copy it to stdin_path */
};

/* Fails, with the exit status or signal in `err`, unless the child exits with status 0 and no
 * interrupt was requested. */
bool process_run(const struct process_options *process, struct error *err);

#endif
