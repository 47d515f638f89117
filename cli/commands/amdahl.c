#include "cli/command.h"
#include "cli/inputs.h"

static bool evaluate_law(struct cli *cli)
{
    const struct command_options *options = &cli->options;

    if (!options->serial_fraction.is_set)
        return cli_fail_usage(cli, "expected amdahl INPUT, or amdahl --serial F");
    if (options->cpu_us > 0 || options->card_name || options->card_overrides.count ||
        options->kernel_pattern || options->range_pattern || options->sms_list.count ||
        options->block_count || options->scales_memory || options->refits_grid ||
        options->is_blind || options->is_exact)
        return cli_fail_usage(cli, "--serial replays nothing, so it goes only with --speedup, "
                                   "--observed, --format and --plot");
    ws_document_add_law(cli_create_document(cli), options->serial_fraction.value,
                        list_export(&options->speedups), list_export(&options->observed_speedups));
    return cli_write_document(cli, true);
}

static bool analyze_input(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    const struct value_list *list = &options->sms_list;
    const int64_t *sms = list_to_integers(cli->arena, list);
    const ws_amdahl_options amdahl_options = { .sms = sms,
                                               .sm_count = list->count > 1 ? list->count : 0,
                                               .cpu_us = options->cpu_us,
                                               .sweep = cli_get_sweep_options(cli) };
    ws_question question;

    if (options->serial_fraction.is_set || options->speedups.count)
        return cli_fail_usage(cli,
                              "an INPUT has its own serial fraction and speed-up; leave out either "
                              "it or --serial and --speedup");
    if (options->observed_speedups.count && !(options->cpu_us > 0))
        return cli_fail_usage(cli, "--observed is a speed-up over the CPU, so it needs --cpu-time");
    if (!cli_open_input(cli, options->operands.items[0], &question))
        return false;

    if (list->count == 1)
        question.sms = (int)sms[0];

    ws_amdahl *result = ws_amdahl_run(&question, &amdahl_options, &cli->error);
    if (!result)
        return false;
    ws_document_add_amdahl(cli_create_document(cli), &question, result,
                           list_export(&options->observed_speedups));
    ws_amdahl_free(result);
    return cli_write_document(cli, true);
}

static bool run_amdahl(struct cli *cli)
{
    if (!cli_check_output_extension(cli, cli->options.plot_path, ".svg"))
        return false;
    return cli->options.operands.count ? analyze_input(cli) : evaluate_law(cli);
}

const struct command amdahl_command = {
    .name = "amdahl",
    .usage = "INPUT [--cpu-time TIME] [OPTION]... | --serial F [--speedup S]",
    .summary = "Serial fraction, ceiling, and speed-up beside Amdahl's and Gustafson's laws",
    .details = "With an INPUT, it splits the critical path among kernels, copies, host code and "
               "launch cost, and replays it from 1 SM to four times the card's. One number for "
               "--sms is the card's size; a list gives the counts to try. With --serial, it works "
               "out the law by itself.",
    .examples = {
        { "--serial 0.1", "The ceiling when a tenth of the original run is serial" },
        { "--serial 1/11 --speedup 10", "1 s serial, and 10 s sped up tenfold" },
        { "--serial 0.1 --observed 5,200 --plot law.svg", "Whether measured speed-ups obey the law" },
        { "sketch-program --plot amdahl.svg", "What more SMs can do for a whole program" },
        { "app.wst --cpu-time 1.5s", "The same, and its speed-up over the CPU version" },
    },
    .syntax = { SIMULATION_OPTIONS | TAKES(SMS_LIST) | TAKES(BLOCKS) | TAKES(CPU_TIME) |
                TAKES(SERIAL) | TAKES(SPEEDUP) | TAKES(OBSERVED) | TAKES(PLOT) },
    .max_operand_count = 1,
    .run = run_amdahl,
};
