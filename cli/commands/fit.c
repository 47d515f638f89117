#include "cli/command.h"
#include "cli/inputs.h"

static bool run_fit(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    const ws_sweep_options sweep_options = cli_get_sweep_options(cli);
    ws_question question;
    ws_error cause;

    if (!cli_check_goal(cli) || !cli_check_output_extension(cli, options->plot_path, ".svg") ||
        !cli_open_input(cli, options->operands.items[0], &question))
        return false;
    if (cli_shows_groups(cli))
        question.group_by = cli_get_group_key(cli, question.trace);
    if (!ws_fit_check_group_size(&question, &cause)) {
        if (options->group_key)
            return cli_fail_usage(cli, "%s", cause.message);
        question.group_by = WS_BY_NOTHING;
    }
    question.compare_refit = ws_question_can_refit(&question);

    const ws_fit_goal goal =
        ws_fit_make_goal(question.trace, options->within_pct, options->target_us,
                         (int)options->sm_step, options->time_kind == TIME_TOTAL);
    ws_fit *result = ws_fit_run(&question, &goal, &sweep_options, &cli->error);
    if (!result) {
        ws_error_suggest_refit(&cli->error, &question);
        return false;
    }

    const bool meets_goal =
        ws_document_add_fit(cli_create_document(cli), &question, result, &cli->error);
    ws_fit_free(result);
    return cli_write_document(cli, meets_goal);
}

const struct command fit_command = {
    .name = "fit",
    .usage = "INPUT [--within PERCENT | --target TIME] [OPTION]...",
    .summary = "The fewest SMs that meet a goal",
    .details = "It tries the counts that the card can grant, from the whole card or --sms down, and "
               "reports the fewest that meet the goal. It names any larger count that misses it. It exits "
               "with 1 if no count meets a target. A second table shows which kernels lose the "
               "time on so few SMs, and each one's knee.",
    .examples = {
        { "stream --within 10%", "How much of the card a bundled trace really needs" },
        { "app.wst --target 2ms --time total --step 8",
          "The smallest green context, in eights, that meets a deadline for the whole program" },
        { "app.wst --target 500us --sms 512 --scale-memory --plot fit.svg",
          "How large a card would have to be" },
    },
    .syntax = { SIMULATION_OPTIONS | TAKES(SMS) | TAKES(BLOCKS) | TAKES(WITHIN) | TAKES(TARGET) |
                TAKES(STEP) | TAKES(TIME) | TAKES(PLOT) | TAKES(BY) },
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run_fit,
};
