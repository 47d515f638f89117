#include "cli/cli.h"

#include <stdarg.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "cli/progress.h"
#include "output/text.h"

void cli_free(struct cli *cli)
{
    ws_document_free(cli->document);
    VEC_FOR_EACH (card, &cli->cards)
        ws_card_free(*card);
    VEC_FOR_EACH (trace, &cli->traces)
        ws_trace_free(*trace);
    arena_free(cli->arena);
}

bool cli_fail(struct cli *cli, const char *format, ...)
{
    ws_error error; /* a separate buffer, since the arguments may quote the old message */
    va_list args;

    va_start(args, format);
    (void)vsnprintf(error.message, sizeof error.message, format, args);
    va_end(args);
    cli->error = error;
    return false;
}

bool cli_fail_usage(struct cli *cli, const char *format, ...)
{
    va_list args;

    cli->is_usage_error = true;
    va_start(args, format);
    (void)vsnprintf(cli->error.message, sizeof cli->error.message, format, args);
    va_end(args);
    return false;
}

ws_trace *cli_adopt_trace(struct cli *cli, ws_trace *trace)
{
    VEC_PUSH(cli->arena, &cli->traces, trace);
    return trace;
}

ws_card *cli_adopt_card(struct cli *cli, ws_card *card)
{
    VEC_PUSH(cli->arena, &cli->cards, card);
    return card;
}

void cli_add_note(struct cli *cli, const char *text)
{
    notes_add(cli->arena, &cli->notes, text);
}

void cli_add_notes(struct cli *cli, const char *input_name, ws_strings notes)
{
    notes_add_all(cli->arena, &cli->notes, input_name, notes);
}

void cli_print_notes(struct cli *cli)
{
    VEC_FOR_EACH (note, &cli->notes)
        text_print_wrapped(stderr, "note: ", *note);
}

static bool check_not_input(struct cli *cli, const char *path)
{
    bool is_input = file_is_same(path, cli->options.card_name) ||
                    file_is_same(path, cli->options.database_path);

    is_input |= file_is_same(path, cli->options.source_card_name) ||
                file_is_same(path, cli->options.target_card_name);
    VEC_FOR_EACH (operand, &cli->options.operands)
        is_input |= file_is_same(path, *operand);
    return !is_input || cli_fail(cli, "%s is also an input; write to another file", path);
}

bool cli_check_output(struct cli *cli, const char *path, ws_file_kind kind)
{
    return check_not_input(cli, path) && ws_file_check_output(path, kind, &cli->error);
}

bool cli_check_output_extension(struct cli *cli, const char *path, const char *extension)
{
    /* Unsupported image formats, and inputs that a forgotten file name would overwrite. */
    static const char *const other_extensions[] = { ".png", ".jpg",  ".jpeg", ".pdf", ".eps",
                                                    ".wst", ".yaml", ".yml",  ".csv", ".db" };

    if (!path)
        return true;
    if (!check_not_input(cli, path))
        return false;

    const char *actual_extension = strrchr(path, '.');
    for (size_t i = 0; actual_extension && i < COUNT_OF(other_extensions); i++)
        if (strcasecmp(actual_extension, other_extensions[i]) == 0)
            return cli_fail_usage(cli,
                                  "%s: this output is not a %s file; give a name that ends in %s",
                                  path, actual_extension, extension);
    if (strcmp(extension, ".svg") == 0)
        return cli_check_output(cli, path, WS_FILE_PLOT);
    return cli_check_output(cli, path,
                            strcmp(extension, ".html") == 0 ? WS_FILE_REPORT : WS_FILE_TIMELINE);
}

bool cli_check_goal(struct cli *cli)
{
    return !(cli->options.within_pct > 0 && cli->options.target_us > 0) ||
           cli_fail_usage(cli, "give --within or --target, not both");
}

ws_sweep_options cli_get_sweep_options(const struct cli *cli)
{
    return (ws_sweep_options){ .jobs = (int)cli->options.job_count,
                               .progress = progress_print_points };
}

ws_document *cli_create_document(struct cli *cli)
{
    const struct command_options *options = &cli->options;

    cli->document = ws_document_new(&(ws_document_options){
        .format = options->format,
        .has_plot = options->plot_path != nullptr,
        .uses_total_time = options->time_kind == TIME_TOTAL,
        .lists_groups = options->group_key != nullptr,
        .card_overrides = options->card_overrides.items,
        .card_override_count = options->card_overrides.count,
    });
    return cli->document;
}

bool cli_write_file(struct cli *cli, const char *path)
{
    const ws_bytes file = ws_document_get_file(cli->document);

    return ws_file_replace(path, file.data, file.byte_count, &cli->error);
}

bool cli_write_document(struct cli *cli, bool passes)
{
    const ws_bytes text = ws_document_get_text(cli->document);
    const char *plot_path = cli->options.plot_path;

    if (plot_path && !cli_write_file(cli, plot_path))
        return false;
    (void)fwrite(text.data, 1, text.byte_count, stdout);
    cli_add_notes(cli, nullptr, ws_document_get_notes(cli->document));
    if (plot_path)
        cli_add_note(cli, arena_printf(cli->arena, "wrote the plot to %s", plot_path));
    if (!passes) {
        (void)fflush(stdout);
        cli_print_notes(cli);
    }
    return passes;
}
