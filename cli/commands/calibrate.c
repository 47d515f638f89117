#include "cli/command.h"
#include "output/text.h"

static bool run_calibrate(struct cli *cli)
{
    const char *path = cli->options.output_path;

    if (!path)
        return cli_fail_usage(cli, "calibrate needs a file to write: -o FILE");
    if (!cli_check_output(cli, path, WS_FILE_CARD) || !ws_calibrate(path, &cli->error))
        return false;
    text_print_wrapped(
        stdout, "",
        arena_printf(cli->arena, "Wrote %s. Give it to --card, or see it with `warpstep cards %s`.",
                     path, path));
    return true;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .usage = "-o FILE",
    .summary = "Describe this machine's GPU from microbenchmarks",
    .details = "The GPU should be idle. The file holds the card's CUDA attributes and what was "
               "measured, each with its source, and takes the rest from the card's architecture.",
    .examples = {
        { "-o card.yaml", "A card file for --card" },
    },
    .syntax = { TAKES(OUTPUT) },
    .run = run_calibrate,
};
