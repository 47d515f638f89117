#include "cli/command.h"
#include "cli/inputs.h"

static bool run_timeline(struct cli *cli)
{
    ws_question question;

    if (!cli->options.output_path)
        return cli_fail_usage(cli, "timeline needs -o FILE.json");
    if (!cli_check_output_extension(cli, cli->options.output_path, ".json") ||
        !cli_open_input(cli, cli->options.operands.items[0], &question))
        return false;

    ws_timeline *timeline = ws_timeline_run(&question, &cli->error);
    if (!timeline)
        return false;
    ws_document_add_timeline(cli_create_document(cli), &question, timeline,
                             cli->options.output_path);
    ws_timeline_free(timeline);
    return cli_write_file(cli, cli->options.output_path) && cli_write_document(cli, true);
}

const struct command timeline_command = {
    .name = "timeline",
    .usage = "INPUT -o FILE.json [OPTION]...",
    .summary = "Launches, copies and the blocks on each SM, as a file for Perfetto",
    .details = "The file is Chrome trace JSON, which Perfetto (ui.perfetto.dev) opens. It "
               "shows the first 50,000 launches and copies and 200,000 blocks, at most 50,000 to a "
               "launch, and fewer where blocks are long; the output reports what was omitted.",
    .examples = {
        { "stairs --card 8800gtx --blocks 40 -o stairs.json", "A full wave, then one that leaves half the card idle" },
        { "sketch-program -o program.json", "Copies, launches and host code" },
        { "app.wst --sms 30 --kernel 'scan*' -o scan.json", "Some of the launches, on a smaller card" },
    },
    .syntax = { (SIMULATION_OPTIONS & ~TAKES(FORMAT)) | TAKES(OUTPUT) | TAKES(SMS) | TAKES(BLOCKS) },
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run_timeline,
};
