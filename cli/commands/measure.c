#include "cli/command.h"
#include "cli/progress.h"
#include "output/text.h"

enum { DEFAULT_REPEATS = 3 };

struct run_counters {
    struct arena *arena;
    int64_t added_count, skipped_count;
};

static void report_run(void *context, const ws_measured_run *run)
{
    struct run_counters *counters = context;

    *(run->is_new ? &counters->added_count : &counters->skipped_count) += 1;
    if (run->is_new)
        progress_print_stage(
            nullptr, arena_printf(counters->arena, "%s%s on %d SMs, repeat %d: %.1f us",
                                  text_make_printable(counters->arena, run->name),
                                  run->size < 0 ? ""
                                                : arena_printf(counters->arena, " of size %lld",
                                                               (long long)run->size),
                                  run->observed_sms, run->repeat, run->kernel_us));
}

static bool add_runs(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    struct run_counters counters = { .arena = cli->arena };

    const ws_measure_options measure = {
        .database = options->database_path,
        .name = options->workload_name,
        .command = options_get_program(cli->arena, options),
        .sms = list_to_integers(cli->arena, &options->sms_list),
        .sizes = list_to_integers(cli->arena, &options->sizes_list),
        .sm_count = options->sms_list.count,
        .size_count = options->sizes_list.count,
        .repeats = options->repeat_count ? (int)options->repeat_count : DEFAULT_REPEATS,
        .progress = report_run,
        .context = &counters,
        .choice = options_get_launch_filter(options),
    };
    if (!(options->measures_reference
              ? ws_measure_reference(&measure, options->workload_set, &cli->error)
              : ws_measure(&measure, &cli->error)))
        return false;
    text_print_wrapped(
        stdout, "",
        arena_printf(cli->arena, "Added %s to %s, which already had %lld of those requested.",
                     text_format_quantity(cli->arena, counters.added_count, "run", "runs"),
                     options->database_path, (long long)counters.skipped_count));
    return true;
}

static bool run_measure(struct cli *cli)
{
    const struct command_options *options = &cli->options;
    const bool has_program = options->operands.count > 0;
    const bool only_exports = options->export_path && !options->measures_reference &&
                              !has_program && !options->workload_name;

    if (options->measures_reference &&
        (has_program || options_has_any(options, TAKES(SIZES) | LAUNCH_FILTER_OPTIONS)))
        return cli_fail_usage(
            cli, "--reference brings its own programs and sizes, and times all their work");
    if (options->workload_set && !options->measures_reference)
        return cli_fail_usage(cli, "--only chooses among the workloads of --reference");
    if (!options->database_path ||
        !(only_exports || options->measures_reference || (options->workload_name && has_program)))
        return cli_fail_usage(cli,
                              "measure needs a database, a name and a program: measure --db FILE "
                              "--name NAME -- ./app");
    if ((options->export_path && !cli_check_output(cli, options->export_path, WS_FILE_EXPORT)) ||
        (!only_exports && !add_runs(cli)))
        return false;
    if (!options->export_path)
        return true;
    /* Checked again, since the database may be new. */
    if (!cli_check_output(cli, options->export_path, WS_FILE_EXPORT) ||
        !ws_measurements_export(options->database_path, options->export_path, &cli->error))
        return false;
    cli_add_note(cli,
                 arena_printf(cli->arena, "wrote the measurements to %s", options->export_path));
    return true;
}

const struct command measure_command = {
    .name = "measure",
    .usage = "--db FILE --name NAME [OPTION]... -- PROGRAM [ARGUMENT]...",
    .summary = "Time a program on this machine's GPU, over SM counts and sizes",
    .details = "Each run is stored as it ends, and runs that the database has are skipped, so the same command "
               "resumes an interrupted series. The program gets no input and its output is hidden. {size} in an "
               "argument becomes each size in turn.",
    .examples = {
        { "--db times.db --name app --sms 8..128:8 -- ./app", "On 16 SM counts, three times each" },
        { "--db times.db --name stairs --sms 30 --sizes 1..120 -- ./app {size}", "Over a size argument" },
        { "--db times.db --reference", "The CUDA workloads that warpstep is validated on" },
        { "--db times.db --reference --only frameworks", "Those that need PyTorch, and their pairs" },
        { "--db times.db --export times.csv", "Every run as text" },
    },
    .syntax = { TAKES(DATABASE) | TAKES(NAME) | TAKES(CONFINE_LIST) | TAKES(SIZES) | TAKES(REPEATS) |
                TAKES(REFERENCE) | TAKES(ONLY) | TAKES(EXPORT) | LAUNCH_FILTER_OPTIONS, .runs_program = true },
    .max_operand_count = SIZE_MAX,
    .run = run_measure,
};
