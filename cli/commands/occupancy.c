#include "cli/command.h"
#include "cli/inputs.h"

static bool run_occupancy(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    ws_occupancy result;

    if (!options->thread_count)
        return cli_fail_usage(cli, "occupancy needs --threads");

    const ws_card *card = cli_open_card(cli, options->card_name, nullptr);
    if (!card || !ws_occupancy_of(card, options->thread_count, options->register_count,
                                  options->shared_bytes, &result, &cli->error))
        return false;
    ws_document_add_occupancy(cli_create_document(cli), card, options->thread_count, &result);
    return cli_write_document(cli, true);
}

const struct command occupancy_command = {
    .name = "occupancy",
    .usage = "--threads N [OPTION]...",
    .summary = "How many blocks an SM holds at once, and what limits them",
    .details = "`nvcc --resource-usage` prints a kernel's registers and static shared memory.",
    .examples = {
        { "--threads 224 --registers 92", "Held back by registers, on the default card" },
        { "--card 8800gtx --threads 32 --registers 10 --shared 8000", "Held back by shared memory" },
    },
    .syntax = { TAKES(THREADS) | TAKES(REGISTERS) | TAKES(SHARED) | TAKES(CARD) | TAKES(SET) |
                TAKES(FORMAT) },
    .run = run_occupancy,
};
