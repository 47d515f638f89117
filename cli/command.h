/* A command is one file that defines one of these, and one entry in command.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdio.h>

#include "cli/cli.h"

enum { COMMAND_MAX_EXAMPLES = 8 };

struct command {
    const char *name;
    const char *usage;   /* what follows the name */
    const char *summary; /* one line */
    const char *details; /* one paragraph */
    struct {
        const char *arguments, *description;
    } examples[COMMAND_MAX_EXAMPLES];
    struct command_syntax syntax;
    size_t min_operand_count, max_operand_count;
    bool (*run)(struct cli *cli); /* false, with cli->error filled in, on failure */
};

extern const struct command capture_command, import_command, measure_command, calibrate_command,
    validate_command, run_command, sweep_command, occupancy_command, cards_command,
    examples_command, help_command;
extern const struct command fit_command, amdahl_command, timeline_command;
extern const struct command explain_command, report_command;

/* In the order of help, ending in NULL. */
extern const struct command *const commands[];

/* Returns NULL and sets a usage error if no command has that name. */
const struct command *command_find(struct cli *cli, const char *name);

/* Parses the arguments, of which the first is the command's name, and runs the command. */
bool command_run(struct cli *cli, const struct command *command, int argc, char **argv);

extern const char input_help[]; /* defines INPUT and LIST */

/* "-o, --output FILE", and "warpstep help sweep". */
const char *help_format_option(struct arena *arena, const struct option_row *row);
const char *help_format_example(struct arena *arena, const struct command *command, size_t index);

void help_print_overview(struct arena *arena, FILE *out);
void help_print_command(struct arena *arena, const struct command *command);

#endif
