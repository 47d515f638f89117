#include <string.h>
#include <warpstep/timings.h>

#include "cli/command.h"
#include "output/text.h"

#define TIMING_TABLE_OPTIONS                                                                       \
    (TAKES(DATABASE) | TAKES(NAME) | TAKES(TIMED_CARD) | TAKES(TIMED_SMS) | TAKES(COLUMN) |        \
     TAKES(WHERE) | TAKES(UNIT) | TAKES(DECIMAL) | TAKES(PER_BLOCK))

static bool import_trace(struct cli *cli)
{
    const char *path = cli->options.output_path;

    VEC_FOR_EACH (given, &cli->options.parsed_options)
        if (TIMING_TABLE_OPTIONS >> given->id & 1)
            return cli_fail_usage(cli, "--%s is for a table of timings, and -o for a trace",
                                  option_table[given->id].name);
    if (!cli_check_output(cli, path, WS_FILE_TRACE))
        return false;

    const ws_trace *trace =
        cli_adopt_trace(cli, ws_trace_open(cli->options.operands.items[0], &cli->error));
    if (!trace || !ws_trace_save(trace, path, &cli->error))
        return false;

    const ws_trace_info info = ws_trace_describe(trace);
    text_print_wrapped(
        stdout, "",
        arena_printf(cli->arena, "Wrote %s: %s (%zu distinct).", path,
                     text_format_quantity(cli->arena, (int64_t)info.launches, "launch", "launches"),
                     info.distinct_launches));
    cli_add_notes(cli, nullptr, info.notes);
    return true;
}

static void print_import_summary(struct cli *cli, const ws_timings *timings)
{
    struct arena *arena = cli->arena;
    const char *text =
        arena_printf(arena, "Added %s at %s to %s as '%s'",
                     text_format_quantity(arena, (int64_t)timings->rows, "timing", "timings"),
                     text_format_quantity(arena, (int64_t)timings->points, "point", "points"),
                     cli->options.database_path, cli->options.workload_name);

    if (timings->replaced_rows)
        text = arena_printf(arena, "%s, in place of %zu imported before", text,
                            timings->replaced_rows);
    for (size_t i = 0; i < timings->column_count; i++)
        text = arena_printf(arena, "%s%s %s from '%s'", text, i ? "," : ". Took",
                            timings->columns[i].key, timings->columns[i].value);
    text_print_wrapped(stdout, "", arena_printf(arena, "%s.", text));
    cli_add_notes(cli, nullptr, timings->notes);
}

static bool import_table(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    ws_timings_options timings_options = {
        .database = options->database_path,
        .name = options->workload_name,
        .card = options->card_name,
        .columns = options->column_overrides.items,
        .filters = options->row_filters.items,
        .column_count = options->column_overrides.count,
        .filter_count = options->row_filters.count,
        .unit = options->time_unit,
        .sms = (int)options->sm_count,
        .size_per_block = options->size_per_block,
    };

    if (options->decimal_mark)
        timings_options.decimal = strcmp(options->decimal_mark, "comma") == 0 ? ',' : '.';

    ws_timings *timings =
        ws_timings_import(options->operands.items[0], &timings_options, &cli->error);
    if (!timings)
        return false;
    print_import_summary(cli, timings);
    ws_timings_free(timings);
    return true;
}

static bool run_import(struct cli *cli)
{
    if (cli->options.output_path)
        return import_trace(cli);
    if (cli->options.database_path && cli->options.workload_name)
        return import_table(cli);
    return cli_fail_usage(cli,
                          "import needs -o FILE for a trace, or --db FILE and --name NAME for a "
                          "table of timings");
}

const struct command import_command = {
    .name = "import",
    .usage = "INPUT -o FILE | TABLE --db FILE --name NAME [OPTION]...",
    .summary = "Convert an Accel-Sim trace, or load a table of timings for validate",
    .details = "INPUT is the trace's directory, its list file or one kernel file: grouped or raw, and "
               "plain, .xz or .tracez. Other commands take these too, but read all of the text "
               "each time. TABLE is a CSV file of time against blocks, size, SMs or card, whose "
               "columns are known by their names. A failed import leaves FILE as it was.",
    .examples = {
        { "traces/kernelslist.g -o app.wst", "Convert an application's launches and copies" },
        { "times.csv --db times.db --name app --card gtx280", "With columns blocks and time_ms" },
        { "times.csv --db times.db --name app --column time=mine --unit s --per-block 256",
          "With columns mine and size" },
    },
    .syntax = { TAKES(OUTPUT) | TIMING_TABLE_OPTIONS },
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run_import,
};
