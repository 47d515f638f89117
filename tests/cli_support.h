/* Runs the built program without a shell, and parses its output. */
#ifndef TESTS_CLI_SUPPORT_H
#define TESTS_CLI_SUPPORT_H

#include <sys/types.h>

#include "tests/support.h"

#define ARGUMENTS(...) ((const char *const[]){ __VA_ARGS__, nullptr })

struct process_result {
    int exit_status; /* -1 if a signal terminated the process */
    const char *stdout_text, *stderr_text;
};

/* Each macro takes the state of an ARENA_TEST, then the program's arguments. */
#define WARPSTEP(state, ...) run_warpstep(*(state), ARGUMENTS(__VA_ARGS__))
#define OUTPUT(state, ...) get_output(WARPSTEP(state, __VA_ARGS__))
#define CSV(state, ...) csv_read(*(state), OUTPUT(state, __VA_ARGS__, "--format", "csv"))

struct process_result run_warpstep(struct arena *arena, const char *const *arguments);

/* Redirects standard output to the file descriptor `out`; the result's stdout_text is empty. */
struct process_result run_warpstep_redirected(struct arena *arena, int out,
                                              const char *const *arguments);

/* `wrapper` is a command that runs the program, such as prlimit with its options; or NULL. */
struct process_result run_warpstep_wrapped(struct arena *arena, const char *const *wrapper,
                                           const char *const *arguments);
pid_t start_warpstep(struct arena *arena, const char *const *wrapper, int out,
                     const char *const *arguments);
struct process_result wait_for_process(struct arena *arena, pid_t child);

/* Asserts that the exit status is 0, and returns stdout_text. */
const char *get_output(struct process_result result);

/* Asserts the exit status, an empty standard output, and one error message that contains
 * `substring`. */
void assert_refused(struct process_result result, int status, const char *substring);

const char *read_file_text(struct arena *arena, const char *path);

/* Asserts that xmllint accepts the file, and returns its text. */
const char *read_well_formed_svg(struct arena *arena, const char *path);

size_t count_occurrences(const char *text, const char *substring);
void assert_fits_100_columns(const char *text);

struct csv_table {
    size_t column_count, row_count; /* row_count excludes the header */
    VEC(const char *) fields;       /* row-major, starting with the header */
};

/* Asserts that `text` conforms to RFC 4180. */
struct csv_table csv_read(struct arena *arena, const char *text);
const char *csv_get_text(const struct csv_table *csv, size_t row, const char *column);
double csv_get_number(const struct csv_table *csv, size_t row, const char *column);

/* Writes a sketch with two block slots per SM on the 8800gtx, whose warps each execute one
 * dependency chain. */
const char *write_chain_sketch(struct arena *arena, const char *file, const char *quoted_kernel);

/* Saves the bundled sketch `stairs` as a trace at get_temp_path(name), and returns that path. */
const char *create_stairs_trace(struct arena *arena, const char *name);
void assert_is_stairs_trace(const char *path);

#endif
