#include "cli/inputs.h"

#include <string.h>

ws_card *cli_open_card(struct cli *cli, const char *name, const ws_trace *trace)
{
    ws_card *card = cli_adopt_card(cli, name ? ws_card_open(name, &cli->error)
                                             : ws_card_of_trace(trace, &cli->error));

    if (card && !name && !ws_card_architecture_known(card))
        cli_add_note(cli,
                     arena_printf(cli->arena,
                                  "the catalogue does not describe compute capability %.1f, so the "
                                  "%s has the pipes and latencies of the nearest one; `warpstep "
                                  "calibrate` measures its own",
                                  ws_card_describe(card).architecture / 10.0,
                                  ws_card_describe(card).title));
    VEC_FOR_EACH (setting, &cli->options.card_overrides)
        if (!card || !ws_card_set(card, setting->key, setting->value, &cli->error))
            return nullptr;
    return card;
}

bool cli_open_input(struct cli *cli, const char *input, ws_question *question)
{
    const struct command_options *options = &cli->options;
    const ws_trace *trace = cli_adopt_trace(cli, ws_trace_open(input, &cli->error));

    *question = (ws_question){
        .trace = trace,
        .card = trace ? cli_open_card(cli, options->card_name, trace) : nullptr,
        .sms = (int)options->sm_count,
        .blocks = options->block_count,
        .kernel = options->kernel_pattern,
        .range = options->range_pattern,
        .scale_memory = options->scales_memory,
        .refit_grid = options->refits_grid,
        .blind = options->is_blind,
        .exact = options->is_exact,
    };
    /* Among several inputs, some may have nothing to refit. */
    if (question->card && options->refits_grid && options->operands.count > 1 &&
        ws_trace_describe(trace).persistent_launches == 0) {
        question->refit_grid = false;
        cli_add_note(cli, arena_printf(cli->arena, "%s has no persistent grid to refit",
                                       ws_trace_describe(trace).name));
    }
    return question->card != nullptr;
}

ws_group_key cli_get_group_key(struct cli *cli, const ws_trace *trace)
{
    const ws_trace_info info = ws_trace_describe(trace);

    if (!cli->options.group_key || strcmp(cli->options.group_key, "range") != 0)
        return WS_BY_KERNEL;
    if (info.ranges == 0)
        cli_add_note(cli, arena_printf(cli->arena, "%s has no NVTX ranges", info.name));
    return WS_BY_RANGE;
}

bool cli_shows_groups(const struct cli *cli)
{
    return cli->options.group_key || cli->options.format == WS_FORMAT_TABLE;
}
