#include "validate/measure/measure.h"

#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/symbols/demangle.h"
#include "traces/capture/injector.h"
#include "traces/capture/records/timing_run.h"

struct measurement_series {
    struct measurement_database *database;
    const struct measure_options *options;
    struct measurement key;
};

static bool has_argument(const char *const *command, const char *placeholder)
{
    while (*command && !strstr(*command, placeholder))
        command++;
    return *command != nullptr;
}

static const char *const *expand_command(struct arena *arena, const char *const *pattern,
                                         const int64_t *sizes, size_t size_count)
{
    VEC(const char *) arguments = {};

    for (; *pattern; pattern++) {
        const char *argument = *pattern;

        for (const char *match; size_count && (match = strstr(argument, "{size}"));)
            argument = arena_printf(arena, "%.*s%" PRId64 "%s", (int)(match - argument), argument,
                                    sizes[0], match + strlen("{size}"));
        for (size_t i = 0; strcmp(argument, "{sizes}") == 0 && i < size_count; i++)
            VEC_PUSH(arena, &arguments, arena_printf(arena, "%" PRId64, sizes[i]));
        if (strcmp(argument, "{sizes}") != 0)
            VEC_PUSH(arena, &arguments, argument);
    }
    VEC_PUSH(arena, &arguments, nullptr);
    return arguments.items;
}

static const char *format_sm_ids(struct arena *arena, const struct probe_record *probe,
                                 int64_t *sm_count)
{
    const char *list = "";

    *sm_count = 0;
    for (int first = 0, end = 0; first < PROBE_MAX_SMS; first = end + 1) {
        for (end = first; end < PROBE_MAX_SMS && probe->sm_was_used[end];)
            end++;
        *sm_count += end - first;
        if (end > first)
            list = arena_printf(arena, end > first + 1 ? "%s%s%d-%d" : "%s%s%d", list,
                                *list ? "," : "", first, end - 1);
    }
    return list;
}

static void fill_measurement(struct arena *arena, const struct timed_run *timed,
                             struct measurement *run)
{
    uint64_t start_ns = UINT64_MAX;
    uint64_t end_ns = 0;

    run->granted_sm_count = timed->device.granted_sm_count;
    run->sm_ids = format_sm_ids(arena, &timed->probe, &run->observed_sm_count);
    run->driver_version = timed->device.driver_version;
    run->clock_khz =
        compute_clock_khz((double)timed->probe.elapsed_cycles, (double)timed->probe.elapsed_ns);
    run->timer = "cupti";
    VEC_FOR_EACH (work, &timed->work_items) {
        if (work->is_excluded)
            continue;
        start_ns = MIN(start_ns, work->record.start_ns);
        end_ns = MAX(end_ns, work->record.end_ns);
        if (work->record.kind != NODE_LAUNCH)
            continue;

        struct measured_launch launch = { .kernel_name = demangle_symbol(arena, work->name),
                                          .duration_ns = (int64_t)work_get_duration_ns(work) };
        memcpy(launch.grid_dim, work->record.grid, sizeof launch.grid_dim);
        memcpy(launch.block_dim, work->record.block, sizeof launch.block_dim);
        VEC_PUSH(arena, &run->launches, launch);
        run->kernel_ns += launch.duration_ns;
    }
    run->total_ns = (int64_t)(end_ns - start_ns);
}

static void report_progress(const struct measurement_series *series, const struct measurement *run,
                            bool is_new)
{
    if (series->options->on_progress)
        series->options->on_progress(series->options->context, run, is_new);
}

/* Stores `process_run`, or if `per_launch` a separate run for each of its launches. */
static bool store_runs(const struct measurement_series *series,
                       const struct measurement *process_run, const int64_t *sizes,
                       size_t size_count, bool per_launch, struct error *err)
{
    if (per_launch && process_run->launches.count != size_count)
        return error_set(err,
                         "with {sizes} the program must launch one kernel for each size, but it "
                         "launched %zu for %zu",
                         process_run->launches.count, size_count);
    for (size_t i = 0; i < (per_launch ? size_count : 1); i++) {
        struct measurement run = *process_run;

        run.size = size_count ? sizes[i] : NO_SIZE;
        if (per_launch) {
            run.launches.items += i;
            run.launches.count = 1;
            run.kernel_ns = run.total_ns = run.launches.items->duration_ns;
        }
        if (!database_add_run(series->database, &run, err))
            return false;
        report_progress(series, &run, true);
    }
    return true;
}

/* Runs the program once for `count` sizes: 0, 1 or, if `per_launch`, all. Skips runs that are
 * already stored. */
static bool measure_process(struct measurement_series *series, const int64_t *sizes,
                            size_t size_count, bool per_launch, struct error *err)
{
    bool found = true;

    for (size_t i = 0; found && i < MAX(size_count, 1U); i++) {
        series->key.size = size_count ? sizes[i] : NO_SIZE;
        if (!database_has_run(series->database, &series->key, &found, err))
            return false;
    }
    if (found) {
        for (size_t i = 0; i < MAX(size_count, 1U); i++)
            report_progress(series, &series->key, false);
        return true;
    }

    struct arena *arena = arena_new();
    struct measurement run = series->key;
    struct injector injector;
    struct timed_run timed;
    bool ok =
        injector_open(&injector, arena,
                      expand_command(arena, series->options->command, sizes, size_count),
                      run.requested_sm_count == run.card_sm_count ? 0 : (int)run.requested_sm_count,
                      &series->options->launch_filter, nullptr, err) &&
        injector_run_measurement(&injector, err) &&
        timed_run_read(arena, injector.records_directory, &timed, err);

    injector_close(&injector);
    if (ok && strcmp(timed.device.name, run.card_name) != 0)
        ok = error_set(err,
                       "the program ran on the %s and not on the first card, the %s; choose it "
                       "with CUDA_VISIBLE_DEVICES",
                       timed.device.name, run.card_name);
    if (ok && timed.other_partition_launch_count && run.requested_sm_count != run.card_sm_count)
        ok = error_set(err,
                       "%zu of the program's launches ran on another number of SMs than its first "
                       "one, in a context of their own; select one part with --range or --kernel",
                       timed.other_partition_launch_count);
    if (ok) {
        fill_measurement(arena, &timed, &run);
        ok = store_runs(series, &run, sizes, size_count, per_launch, err);
    }
    arena_free(arena);
    return ok ||
           error_prefix(err, "%s on %" PRId64 " SMs", run.workload_name, run.requested_sm_count);
}

static bool check_options(const struct measure_options *options, const struct measurement *key,
                          struct error *err)
{
    const bool takes_size =
        has_argument(options->command, "{size}") || has_argument(options->command, "{sizes}");

    if (takes_size != (options->size_count > 0))
        return error_set(err, takes_size ? "the command takes a size, so give --sizes"
                                         : "to vary the size, put {size} in the command");
    for (size_t i = 0; i < options->partition_count; i++)
        if (options->sm_counts[i] < 1 || options->sm_counts[i] > key->card_sm_count)
            return error_set(err, "cannot measure on %" PRId64 " SMs: the %s has %" PRId64,
                             options->sm_counts[i], key->card_name, key->card_sm_count);
    return true;
}

bool measure_check_options(const struct measure_options *options, struct error *err)
{
    struct arena *arena = arena_new();
    struct measurement key = {};
    int card_sm_count = 0;
    bool ok = gpu_query_device(arena, &key.card_name, &card_sm_count, err);

    key.card_sm_count = card_sm_count;
    ok = ok && check_options(options, &key, err);
    arena_free(arena);
    return ok;
}

bool measure_series(struct measurement_database *database, const struct measure_options *options,
                    struct error *err)
{
    struct arena *arena = arena_new();
    struct measurement_series series = { database,
                                         options,
                                         { .workload_name = options->workload_name,
                                           .command = options->stored_command } };
    const bool per_launch = has_argument(options->command, "{sizes}");
    const size_t sizes_per_process = per_launch ? options->size_count : options->size_count > 0;
    int card_sm_count = 0;
    bool ok = gpu_query_device(arena, &series.key.card_name, &card_sm_count, err);

    series.key.card_sm_count = card_sm_count;
    for (size_t i = 0; !options->stored_command && options->command[i]; i++)
        series.key.command =
            i ? arena_printf(arena, "%s %s", series.key.command, options->command[i])
              : options->command[0];
    ok = ok && check_options(options, &series.key, err);

    /* The repeat loop is outermost, so that an interrupted series covers every point and drift
     * affects all points equally. */
    for (series.key.repeat_number = 1; ok && series.key.repeat_number <= options->repeat_count;
         series.key.repeat_number++)
        for (size_t i = 0; ok && i < MAX(options->partition_count, 1U); i++) {
            series.key.requested_sm_count =
                options->partition_count ? options->sm_counts[i] : card_sm_count;
            for (size_t first = 0; ok && first < MAX(options->size_count, 1U);
                 first += MAX(sizes_per_process, 1U))
                ok = measure_process(&series, sizes_per_process ? options->sizes + first : nullptr,
                                     sizes_per_process, per_launch, err);
        }
    arena_free(arena);
    return ok;
}
