#include <string.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/shell.h"
#include "output/text.h"

static bool check_usage(struct cli *cli)
{
    const struct command_options *options = &cli->options;

    if (!options->output_path)
        return cli_fail_usage(cli, "capture needs -o FILE, before the program");
    if (!options->records_input_directory && options->operands.count == 0)
        return cli_fail_usage(cli, "capture needs a program to run: capture -o app.wst -- ./app");
    if (options->records_output_directory &&
        strcmp(options->records_output_directory, options->output_path) == 0)
        return cli_fail_usage(cli, "-o and --keep-records both name %s", options->output_path);
    if (options->records_input_directory &&
        (options->operands.count ||
         options_has_any(options, ~(TAKES(OUTPUT) | TAKES(FROM_RECORDS)))))
        return cli_fail_usage(
            cli, "--from-records runs nothing, so it takes no program and no option but -o");
    return true;
}

static ws_trace *capture_trace(struct cli *cli)
{
    const struct command_options *options = &cli->options;

    if (options->records_input_directory)
        return ws_capture_fold(options->records_input_directory, &cli->error);

    const ws_capture_options capture = {
        .command = options_get_program(cli->arena, options),
        .sms = (int)options->sm_count,
        .keep_records = options->records_output_directory,
        .progress = progress_print_stage,
        .choice = options_get_launch_filter(options),
        .device = options_has_any(options, TAKES(DEVICE)) ? (int)options->device_index + 1 : 0,
        .anchor_sms = list_to_integers(cli->arena, &options->anchor_sms_list),
        .anchor_count = options->anchor_sms_list.count,
    };
    return ws_capture(&capture, &cli->error);
}

/* On standard error, since standard output is the program's. */
static void print_summary(struct arena *arena, const ws_trace_info *info, const char *path)
{
    text_print_wrapped(
        stderr, "",
        arena_printf(arena, "Wrote %s: %s (%zu distinct) of %s, on %s of the %s.", path,
                     text_format_quantity(arena, (int64_t)info->launches, "launch", "launches"),
                     info->distinct_launches,
                     text_format_quantity(arena, (int64_t)info->kernels, "kernel", "kernels"),
                     text_format_quantity(arena, info->sms, "SM", "SMs"), info->device));
    for (size_t i = 0; i < info->anchor_count; i++)
        (void)fprintf(stderr, "%s%d%s", i ? ", " : "Extra anchors: ", info->anchor_sms[i],
                      i + 1 == info->anchor_count ? " SMs.\n" : "");
    (void)fprintf(stderr, "Next: warpstep sweep %s --plot scaling.svg\n",
                  text_make_printable(arena, shell_quote_path(arena, path)));
}

static bool run_capture(struct cli *cli)
{
    const char *path = cli->options.output_path;

    if (!check_usage(cli) || !cli_check_output(cli, path, WS_FILE_TRACE))
        return false;

    const ws_trace *trace = cli_adopt_trace(cli, capture_trace(cli));
    if (!trace || !ws_trace_save(trace, path, &cli->error))
        return false;

    const ws_trace_info info = ws_trace_describe(trace);
    print_summary(cli->arena, &info, path);
    cli_add_notes(cli, nullptr, info.notes);
    return true;
}

const struct command capture_command = {
    .name = "capture",
    .usage = "-o FILE [OPTION]... -- PROGRAM [ARGUMENT]...",
    .summary = "Record a CUDA program on this machine's GPU",
    .details = "The program needs no rebuilding and no root. It runs at least twice, once to be "
               "timed and once to record what its warps do, so it should do the same work each "
               "time. Only the first run's output is shown. A failed capture leaves FILE as it was.",
    .examples = {
        { "-o app.wst -- ./app 4096", "Record on the whole card" },
        { "-o app.wst --anchor-sms 32 -- ./app", "Also time it on 32 SMs, for closer predictions" },
        { "-o step.wst --range step -- python3 train.py", "Only the work in one NVTX range" },
        { "-o app.wst --sms 30 --keep-records raw -- ./app", "On 30 SMs, keeping the raw records" },
        { "-o app.wst --from-records raw", "Build the trace again from those, on any machine" },
    },
    .syntax = { TAKES(OUTPUT) | TAKES(CONFINE) | TAKES(ANCHOR_SMS) | TAKES(KEEP_RECORDS) |
                TAKES(FROM_RECORDS) | LAUNCH_FILTER_OPTIONS | TAKES(DEVICE),
                .runs_program = true },
    .max_operand_count = SIZE_MAX,
    .run = run_capture,
};
