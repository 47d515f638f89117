#include "base/arithmetic.h"
#include "cli/command.h"
#include "output/table/table.h"
#include "output/text.h"

/* A description may be too long for a table's line, so it is wrapped. */
static void print_example_list(const struct table *table)
{
    size_t max_width = 0;

    for (size_t row = 0; row < table->row_count; row++)
        max_width =
            MAX(max_width,
                text_measure_width(table_format_cell(table->arena, table_get_cell(table, row, 0))));
    puts("Each name below is an INPUT: try `warpstep run NAME` or `warpstep sweep NAME`.\n");
    for (size_t row = 0; row < table->row_count; row++) {
        const char *name = table_format_cell(table->arena, table_get_cell(table, row, 0));
        const char *kind = table_format_cell(table->arena, table_get_cell(table, row, 1));

        text_print_wrapped(
            stdout, arena_printf(table->arena, "%-*s  %-6s  ", (int)max_width, name, kind),
            table_format_cell(table->arena, table_get_cell(table, row, table->columns.count - 1)));
    }
}

static void add_example(struct table *table, const char *name, const char *description,
                        const ws_trace *trace)
{
    const ws_trace_info info = ws_trace_describe(trace);

    table_add_row(table);
    table_add_text(table, "example", arena_strdup(table->arena, name));
    table_add_text(table, "kind", info.device ? "trace" : "sketch");
    table_add_integer(table, "kernels", (int64_t)info.kernels);
    table_add_integer(table, "launches", (int64_t)info.launches);
    table_add_text(table, "device", info.device);
    table_add_text(table, "description", arena_strdup(table->arena, description));
}

static bool run_examples(struct cli *cli)
{
    struct table *table = table_new(cli->arena);
    ws_strings *names = ws_examples(&cli->error);
    ws_strings *descriptions = names ? ws_example_descriptions(&cli->error) : nullptr;
    bool ok = descriptions != nullptr;

    for (size_t i = 0; ok && i < MIN(names->count, descriptions->count); i++) {
        const ws_trace *trace = cli_adopt_trace(cli, ws_trace_open(names->items[i], &cli->error));

        ok = trace != nullptr;
        if (ok)
            add_example(table, names->items[i], descriptions->items[i], trace);
    }
    ws_strings_free(descriptions);
    ws_strings_free(names);
    if (!ok)
        return false;
    if (cli->options.format == WS_FORMAT_TABLE)
        print_example_list(table);
    else
        table_print(table, cli->options.format, stdout);
    return true;
}

const struct command examples_command = {
    .name = "examples",
    .usage = "[OPTION]...",
    .summary = "The bundled traces and sketches",
    .details = "A trace was recorded on a real card; a sketch describes a kernel by hand. Neither "
               "needs a GPU to replay.",
    .examples = { { "", "List them" } },
    .syntax = { TAKES(FORMAT) },
    .run = run_examples,
};
