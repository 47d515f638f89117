/* Turns operands and options into traces, cards and requests, which the invocation owns. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/cli.h"

#define SIMULATION_OPTIONS                                                                         \
    (TAKES(CARD) | TAKES(SET) | TAKES(SCALE_MEMORY) | TAKES(REFIT_GRID) | TAKES(KERNEL) |          \
     TAKES(RANGE) | TAKES(BLIND) | TAKES(EXACT) | TAKES(FORMAT) | TAKES(JOBS))

/* The named card, or else the trace's, with each --set applied. NULL on failure. */
ws_card *cli_open_card(struct cli *cli, const char *name, const ws_trace *trace);

/* Opens the input and its card, and fills in the rest of `question` from the options. */
bool cli_open_input(struct cli *cli, const char *input, ws_question *question);

/* The key of --by, or WS_BY_KERNEL. Adds a note if the trace has no ranges to group by. */
ws_group_key cli_get_group_key(struct cli *cli, const ws_trace *trace);

/* Whether the output of `sweep` or `fit` has a table of losses by kernel or range. */
bool cli_shows_groups(const struct cli *cli);

#endif
