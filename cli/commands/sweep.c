#include "cli/command.h"
#include "cli/inputs.h"

enum { MAX_INPUTS = 256 };

static ws_question *open_inputs(struct cli *cli)
{
    const size_t input_count = cli->options.operands.count;
    ws_question *inputs = ARENA_NEW(cli->arena, ws_question, input_count);

    for (size_t i = 0; i < input_count; i++)
        if (!cli_open_input(cli, cli->options.operands.items[i], &inputs[i]))
            return nullptr;
    return inputs;
}

static bool run_split(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    const ws_sweep_options sweep_options = cli_get_sweep_options(cli);

    if (options->operands.count != 2)
        return cli_fail_usage(cli, "--split takes two inputs");
    VEC_FOR_EACH (given, &options->parsed_options)
        if (UINT64_C(1) << given->id & (TAKES(BLOCKS_LIST) | TAKES(THREADS_LIST) | TAKES(VARY) |
                                        TAKES(SCALE_MEMORY) | TAKES(BY)))
            return cli_fail_usage(cli, "--split does not go with --%s",
                                  option_table[given->id].name);

    ws_question *inputs = open_inputs(cli);
    if (!inputs)
        return false;

    /* Both run on the first input's card, unless that is a sketch, which has none. */
    const int card_index = !ws_trace_describe(inputs[0].trace).device;
    inputs[1 - card_index].card = inputs[card_index].card;

    ws_split *split =
        ws_split_run(&inputs[0], &inputs[1], list_to_integers(cli->arena, &options->sms_list),
                     options->sms_list.count, &sweep_options, &cli->error);
    if (!split)
        return false;
    ws_document_add_split(cli_create_document(cli), inputs, options->operands.items, split);
    ws_split_free(split);
    return cli_write_document(cli, true);
}

static bool run_curves(struct cli *cli, ws_curves *curves)
{
    const ws_sweep_options sweep_options = cli_get_sweep_options(cli);

    if (cli->options.plot_path && curves->curve_count > WS_MAX_PLOTTED_CURVES)
        return cli_fail_usage(cli,
                              "the plot would have %zu curves, and at most %d can be distinguished",
                              curves->curve_count, WS_MAX_PLOTTED_CURVES);
    return ws_curves_run(curves, &sweep_options, &cli->error) &&
           ws_document_add_curves(cli_create_document(cli), curves, &cli->error) &&
           cli_write_document(cli, true);
}

static bool run_sweep(struct cli *cli)
{
    const struct command_options *options = &cli->options;

    if (!cli_check_output_extension(cli, options->plot_path, ".svg"))
        return false;
    if (options->is_split)
        return run_split(cli);

    ws_question *inputs = open_inputs(cli);
    if (!inputs)
        return false;
    for (size_t i = 0; cli_shows_groups(cli) && i < options->operands.count; i++)
        inputs[i].group_by = cli_get_group_key(cli, inputs[i].trace);

    const ws_sweep_plan plan = {
        .inputs = inputs,
        .input_count = options->operands.count,
        .input_paths = options->operands.items,
        .value_lists = { [WS_DIMENSION_BLOCKS] = list_export(&options->blocks_list),
                         [WS_DIMENSION_SMS] = list_export(&options->sms_list),
                         [WS_DIMENSION_THREADS] = list_export(&options->threads_list),
                         [WS_DIMENSION_PARAMETER] =
                             list_export(&options->varied_parameter.values) },
        .parameter_key = options->varied_parameter.key,
        .uses_total_time = options->time_kind == TIME_TOTAL,
        .requires_groups = options->group_key != nullptr,
    };
    ws_error cause;
    ws_curves *curves = ws_curves_new(&plan, &cause);
    const bool ok = curves ? run_curves(cli, curves) : cli_fail_usage(cli, "%s", cause.message);
    ws_curves_free(curves);
    return ok;
}

const struct command sweep_command = {
    .name = "sweep",
    .usage = "INPUT... [OPTION]...",
    .summary = "Time against SM count, grid size, block size or any card parameter",
    .details = "With no list, it sweeps from 1 SM to twice the card's, at about 60 to 80 counts that "
               "include the largest stair-steps. With several lists, it tries every "
               "combination, up to 100,000 points: the longest list runs along the x axis, and the "
               "rest make separate curves. Speed-up is against each input's first point. "
               "Against SMs, a second table shows which kernels lose the time, and each one's knee. "
               "A point at which the card refuses a launch is given as unlaunchable. "
               "With --split, two inputs share one card's L2 and DRAM, and each is timed while the "
               "other's kernels keep running.",
    .examples = {
        { "matmul --sms 1..264 --plot scaling.svg", "How a bundled trace scales with SMs" },
        { "a.wst b.wst --sms 8..264:8 --scale-memory --plot both.svg",
          "Two programs on smaller and larger cards, whose memory grows with their SMs" },
        { "model.wst --sms 16..128:16 --by kernel --format csv", "Every kernel at every count" },
        { "matmul stream --split --sms 16..112:16 --plot split.svg",
          "Two programs on one card, for each way to divide its SMs" },
        { "stairs --card 8800gtx --blocks 1..128 --sms 8,16 --plot stairs.svg",
          "The stair-steps of time against problem size" },
        { "sketch-stream --threads 32..1024:32 --plot threads.svg", "The best block size for a sketch" },
        { "app.wst --vary dram.gbytes_per_s=500..5000:500 --format csv",
          "What faster memory would bring" },
    },
    .syntax = { SIMULATION_OPTIONS | TAKES(SMS_LIST) | TAKES(BLOCKS_LIST) | TAKES(THREADS_LIST) | TAKES(VARY) |
                TAKES(TIME) | TAKES(PLOT) | TAKES(BY) | TAKES(SPLIT) },
    .min_operand_count = 1,
    .max_operand_count = MAX_INPUTS,
    .run = run_sweep,
};
