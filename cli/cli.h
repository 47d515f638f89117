/* One invocation of the program: its options, the objects that it owns, and its error. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <warpstep/document.h>

#include "base/arena.h"
#include "cli/options.h"
#include "output/notes.h"

struct cli {
    struct arena *arena;
    struct command_options options;
    ws_error error;
    bool is_usage_error;
    note_list notes;
    VEC(ws_trace *) traces;
    VEC(ws_card *) cards;
    ws_document *document; /* NULL until cli_create_document() */
};

void cli_free(struct cli *cli);

/* Both fill in the error and return false: the first for bad input, the second for a usage error.
 */
[[gnu::format(printf, 2, 3)]]
bool cli_fail(struct cli *cli, const char *format, ...);
[[gnu::format(printf, 2, 3)]]
bool cli_fail_usage(struct cli *cli, const char *format, ...);

/* The invocation takes ownership. NULL passes through, so these can wrap a call that may fail. */
ws_trace *cli_adopt_trace(struct cli *cli, ws_trace *trace);
ws_card *cli_adopt_card(struct cli *cli, ws_card *card);

/* Notes go to standard error after the result, each once. `input_name` is a prefix, or NULL. */
void cli_add_note(struct cli *cli, const char *text);
void cli_add_notes(struct cli *cli, const char *input_name, ws_strings notes);
void cli_print_notes(struct cli *cli);

/* Checks, before the work, that `path` is writable, is not an input of the command, and is missing,
 * empty or of that `kind`. */
bool cli_check_output(struct cli *cli, const char *path, ws_file_kind kind);

/* Like cli_check_output() for a plot, report or timeline, whose name must also not have the
 * extension of another format. A NULL `path` passes. */
bool cli_check_output_extension(struct cli *cli, const char *path, const char *extension);

/* Fails if both --within and --target were given. */
bool cli_check_goal(struct cli *cli);

/* --jobs, and progress on a terminal. */
ws_sweep_options cli_get_sweep_options(const struct cli *cli);

/* The invocation's one document, with the options of the command line. */
ws_document *cli_create_document(struct cli *cli);

/* Writes the document's file. */
bool cli_write_file(struct cli *cli, const char *path);

/* Writes the document's plot to the file of --plot, prints its text and keeps its notes. If the
 * result fails its goal (`passes` is false), also prints the notes and returns false. */
bool cli_write_document(struct cli *cli, bool passes);

#endif
