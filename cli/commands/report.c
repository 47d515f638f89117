#include "cli/command.h"
#include "cli/inputs.h"
#include "cli/shell.h"

static const char *append_option(struct arena *arena, const char *line, enum option_id id,
                                 const char *value)
{
    const struct option_row *row = &option_table[id];

    if (!row->value_name)
        return arena_printf(arena, "%s --%s", line, row->name);
    return value
               ? arena_printf(arena, "%s --%s %s", line, row->name, shell_quote_word(arena, value))
               : line;
}

/* For display only. It has each of the report's options that the command takes, but not --jobs, so
 * that the page does not depend on that. */
static const char *format_command(void *context, const ws_report_section *section)
{
    struct cli *cli = context;
    struct arena *arena = cli->arena;
    const struct command_syntax *syntax = &command_find(cli, section->command)->syntax;
    const char *line = arena_printf(arena, "warpstep %s", section->command);

    for (size_t i = 0; i < section->input_count; i++) {
        const char *input = cli->options.operands.items[section->first_input_index + i];

        line = arena_printf(arena, "%s %s", line, shell_quote_path(arena, input));
    }
    line = append_option(arena, line, OPTION_SMS, section->sm_list_text);
    line = append_option(arena, line, OPTION_BLOCKS, section->block_list_text);
    VEC_FOR_EACH (given, &cli->options.parsed_options)
        if (syntax_has_option(syntax, given->id) && given->id != OPTION_SMS_LIST &&
            given->id != OPTION_BLOCKS_LIST && given->id != OPTION_JOBS &&
            (given->id != OPTION_FROM || section->compares_cards))
            line = append_option(arena, line, given->id, given->text);
    return append_option(arena, line, OPTION_PLOT, section->plot_filename);
}

/* One value of --sms or --blocks applies to every section; several are the points of that sweep. */
static int64_t get_single_value(const struct value_list *list)
{
    return list->count == 1 ? (int64_t)list->items[0].number : 0;
}

static ws_value_list get_sweep_values(const struct value_list *list)
{
    return list->count > 1 ? list_export(list) : (ws_value_list){};
}

static bool run_report(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    ws_question *inputs = ARENA_NEW(cli->arena, ws_question, options->operands.count);
    ws_report_options report = {
        .inputs = inputs,
        .input_count = options->operands.count,
        .input_paths = options->operands.items,
        .sm_counts = get_sweep_values(&options->sms_list),
        .block_counts = get_sweep_values(&options->blocks_list),
        .within_pct = options->within_pct,
        .target_us = options->target_us,
        .sm_step = (int)options->sm_step,
        .cpu_us = options->cpu_us,
        .sweep_options = cli_get_sweep_options(cli),
        .format_command = format_command,
        .context = cli,
    };

    if (!options->output_path)
        return cli_fail_usage(cli, "report needs -o FILE.html");
    if (!cli_check_goal(cli) || !cli_check_output_extension(cli, options->output_path, ".html"))
        return false;
    report.source_card =
        options->source_card_name
            ? cli_adopt_card(cli, ws_card_open(options->source_card_name, &cli->error))
            : nullptr;
    if (options->source_card_name && !report.source_card)
        return false;
    for (size_t i = 0; i < report.input_count; i++) {
        if (!cli_open_input(cli, options->operands.items[i], &inputs[i]))
            return false;
        inputs[i].sms = (int)get_single_value(&options->sms_list);
        inputs[i].blocks = get_single_value(&options->blocks_list);
    }
    report.notes = (ws_strings){ cli->notes.count, cli->notes.items };

    ws_document *document = cli_create_document(cli);
    const bool is_complete = ws_document_add_report(document, &report, &cli->error);
    if (ws_document_get_file(document).byte_count == 0 ||
        !cli_write_file(cli, options->output_path))
        return false;
    if (!is_complete)
        return cli_fail(cli, "wrote %s, but %s", options->output_path, cli->error.message);
    cli_add_notes(cli, nullptr, ws_document_get_notes(document));
    cli_add_note(cli, arena_printf(cli->arena, "wrote the report to %s", options->output_path));
    return true;
}

const struct command report_command = {
    .name = "report",
    .usage = "INPUT... -o FILE.html [OPTION]...",
    .summary = "The results of run, explain, sweep, fit and amdahl on one page",
    .details = "The page needs no network and no other file, and its plots show their values under "
               "the pointer. Each option goes to the sections that take it. One number for --sms or "
               "--blocks holds for the whole page; a list gives the points of that sweep. --from "
               "adds a comparison with another card. If a section has no result, the page gives "
               "the reason and the exit status is 1.",
    .examples = {
        { "matmul -o report.html", "Everything about a bundled trace" },
        { "sketch-stream sketch-compute --card gtx280 --from 8600gt -o lab.html",
          "Two kernels side by side, and why they gain from a newer card" },
        { "app.wst --sms 8..264:8 --cpu-time 1.5s --within 5% -o app.html",
          "With a coarser SM sweep, the speed-up over a CPU, and a tighter goal" },
    },
    .syntax = { (SIMULATION_OPTIONS & ~TAKES(FORMAT)) | TAKES(OUTPUT) | TAKES(SMS_LIST) |
                TAKES(BLOCKS_LIST) | TAKES(FROM) | TAKES(TIME) | TAKES(WITHIN) | TAKES(TARGET) |
                TAKES(STEP) | TAKES(CPU_TIME) },
    .min_operand_count = 1,
    .max_operand_count = WS_MAX_PLOTTED_CURVES,
    .run = run_report,
};
