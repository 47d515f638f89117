#include "cli/command.h"
#include "cli/inputs.h"

static bool explain_card(struct cli *cli, const ws_question *question,
                         const ws_explain_options *options)
{
    ws_explanation *explanation = ws_explain(question, options, &cli->error);

    if (!explanation)
        return false;
    ws_document_add_explanation(cli_create_document(cli), question, explanation);
    ws_explanation_free(explanation);
    return cli_write_document(cli, true);
}

static bool explain_speedup(struct cli *cli, const ws_question *to,
                            const ws_explain_options *options)
{
    const char *name = cli->options.source_card_name;
    const ws_card *from = cli_adopt_card(cli, name ? ws_card_open(name, &cli->error)
                                                   : ws_card_of_trace(to->trace, &cli->error));
    ws_attribution *attribution = from ? ws_attribute(to, from, options, &cli->error) : nullptr;

    if (!attribution)
        return false;
    ws_document_add_attribution(cli_create_document(cli), to, from, attribution);
    ws_attribution_free(attribution);
    return cli_write_document(cli, true);
}

static bool run_explain(struct cli *cli)
{
    struct command_options *options = &cli->options;
    const ws_explain_options explain_options = {
        .total_time = options->time_kind == TIME_TOTAL,
        .sweep = cli_get_sweep_options(cli),
    };
    ws_question question;

    if (options->card_name && options->target_card_name)
        return cli_fail_usage(cli,
                              "--card and --to both name the card to explain; compare two cards "
                              "with --from and --to");
    if (options->target_card_name)
        options->card_name = options->target_card_name;
    if (!cli_check_output_extension(cli, options->plot_path, ".svg") ||
        !cli_open_input(cli, options->operands.items[0], &question))
        return false;
    return (options->source_card_name || options->target_card_name
                ? explain_speedup
                : explain_card)(cli, &question, &explain_options);
}

const struct command explain_command = {
    .name = "explain",
    .usage = "INPUT [--from CARD --to CARD] [OPTION]...",
    .summary = "What limits a program, or why one card is faster than another",
    .details = "On one card it gives a verdict (such as compute, bandwidth or latency) with its "
               "evidence: occupancy, hit rates, the roofline, where the cycles go, and the gain from "
               "doubling each resource. With --from or --to it splits the speed-up into factors "
               "that multiply to the total, in whatever order the changes are made. Then --sms, "
               "--set and --scale-memory change only the second card.",
    .examples = {
        { "matmul --plot why.svg", "What limits a bundled trace on its own card" },
        { "sketch-stream --from 8600gt --to gtx280 --plot causes.svg",
          "How much of the gain is SMs, and how much is bandwidth" },
        { "sketch-compute --from 8600gt --to gtx280 --sms 4",
          "The same comparison if the newer card had only 4 SMs, or 32 cores" },
        { "app.wst --time total --format csv", "Every figure, for the program and for each kernel" },
    },
    .syntax = { SIMULATION_OPTIONS | TAKES(FROM) | TAKES(TO) | TAKES(SMS) | TAKES(BLOCKS) |
                TAKES(TIME) | TAKES(PLOT) },
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run_explain,
};
