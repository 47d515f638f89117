#include "cli/command.h"
#include "cli/inputs.h"

static bool run_simulation(struct cli *cli)
{
    ws_question question;

    if (!cli_open_input(cli, cli->options.operands.items[0], &question))
        return false;
    question.group_by = cli_get_group_key(cli, question.trace);
    question.compare_refit = ws_question_can_refit(&question);

    ws_result *result = ws_run(&question, &cli->error);
    if (!result) {
        ws_error_suggest_refit(&cli->error, &question);
        return false;
    }

    const bool ok =
        ws_document_add_result(cli_create_document(cli), &question, result, &cli->error);
    ws_result_free(result);
    return ok && cli_write_document(cli, true);
}

const struct command run_command = {
    .name = "run",
    .usage = "INPUT [OPTION]...",
    .summary = "Time, occupancy, waves and limiter of each launch",
    .details = "The table has a row for each kind of launch, or for each kernel if there are over "
               "40 kinds; CSV and JSON have one for every launch. "
               "Per SM is how many blocks an SM holds at once, and a wave fills every SM.",
    .examples = {
        { "matmul", "A bundled trace on the card that it was captured on" },
        { "app.wst --sms 30", "The same card with 30 SMs" },
        { "model.wst --range step --by range", "The time of each NVTX range in a step" },
        { "app.wst --set dram.gbytes_per_s=1000 --kernel 'scan*' --format csv",
          "Some of the launches, with other memory, for a spreadsheet" },
    },
    .syntax = { SIMULATION_OPTIONS | TAKES(SMS) | TAKES(BLOCKS) | TAKES(BY) },
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run_simulation,
};
