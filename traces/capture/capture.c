#include "traces/capture/capture.h"

#include <inttypes.h>

#include "base/os/interrupt.h"
#include "traces/capture/injector.h"
#include "traces/capture/path_run_plan.h"
#include "traces/capture/postprocess/host_calls.h"
#include "traces/capture/postprocess/trace_builder.h"

/* The oldest compute capability for which the patch is built, times 10. */
enum { MIN_ARCHITECTURE = 75 };

/* Fractions of the kernel time above which the program is run again: time in launches that have no
 * log, and time in launches that are missing from the path run. */
static constexpr double MAX_GAP_FRACTION = 0.001;
static constexpr double MAX_UNMATCHED_FRACTION = 0.01;

static void report_stage(const struct capture_options *options, const char *stage)
{
    if (options->report_progress)
        options->report_progress(options->context, stage);
}

static bool execute_path_run(struct injector *injector, int run_number,
                             struct capture_records *records, struct error *err)
{
    return injector_run_paths(injector, run_number, err) &&
           path_run_read(injector->arena, injector->records_directory, run_number,
                         &records->path_runs[run_number], err);
}

/* An autotuner's selection depends on timing, so a later run may repeat the timing run's selection
 * where an earlier run did not. */
static bool recover_missing_paths(const struct capture_options *options, struct injector *injector,
                                  struct capture_records *records, struct error *err)
{
    size_t previous_gap_count = SIZE_MAX;

    for (int run_number = PATH_RUN_FIRST_RECOVERY; run_number <= PATH_RUN_LAST; run_number++) {
        const struct coverage_gaps gaps = coverage_find_gaps(injector->arena, records);

        if (gaps.time_fraction <= MAX_GAP_FRACTION || gaps.groups.count == previous_gap_count)
            break;
        previous_gap_count = gaps.groups.count;
        report_stage(options, "path run, for launches that the first one did not have");
        if (!plan_recovery_run(injector->records_directory, run_number, records, &gaps, err) ||
            !execute_path_run(injector, run_number, records, err))
            return false;
    }
    return true;
}

static bool record_paths(const struct capture_options *options, struct injector *injector,
                         const char *nvdisasm, struct capture_records *records, struct error *err)
{
    report_stage(options, "disassembling");
    if (!module_table_load(injector->arena, injector->records_directory, &records->timing_run,
                           nvdisasm, &records->module_table, err) ||
        !plan_first_run(injector->records_directory, &records->timing_run, &records->module_table,
                        err))
        return false;
    report_stage(options, "path run");
    return execute_path_run(injector, PATH_RUN_FIRST, records, err);
}

/* A program that caches its autotuner's results launches the candidates only in its first run. */
static bool was_first_run_atypical(struct arena *arena, const struct capture_records *records)
{
    size_t launch_count = 0;

    VEC_FOR_EACH (work, &records->timing_run.work_items)
        launch_count += work->record.kind == NODE_LAUNCH;
    return records->path_runs[PATH_RUN_FIRST].launches.count < launch_count &&
           coverage_find_gaps(arena, records).unmatched_time_fraction > MAX_UNMATCHED_FRACTION;
}

/* Without `device`, checks only what is known before the first run. */
static bool check_anchor_sm_counts(const struct capture_options *options,
                                   const struct device_properties *device, struct error *err)
{
    if (options->anchor_count > MAX_ANCHOR_RUNS)
        return error_set(err, "%zu anchor SM counts were given; the limit is %d",
                         options->anchor_count, MAX_ANCHOR_RUNS);
    for (size_t i = 0; i < options->anchor_count; i++) {
        const int64_t sm_count = options->anchor_sm_counts[i];

        if (sm_count < 1)
            return error_set(err, "an anchor SM count is %" PRId64 "; expected at least 1",
                             sm_count);
        if (device && sm_count > device->sm_count)
            return error_set(err, "cannot anchor on %" PRId64 " SMs: the %s has %d", sm_count,
                             device->name, device->sm_count);
        if (sm_count == (device ? device->granted_sm_count : options->sm_count))
            return error_set(err,
                             "cannot add an anchor on %" PRId64
                             " SMs: the capture itself runs on that count",
                             sm_count);
    }
    return true;
}

static bool is_anchor_requested(const struct capture_options *options, int sm_count)
{
    for (size_t i = 0; i < options->anchor_count; i++)
        if (options->anchor_sm_counts[i] == sm_count)
            return true;
    return false;
}

/* Runs last, so that an autotuner's cache cannot carry a selection for another SM count into the
 * other runs. */
static bool record_anchors(const struct capture_options *options, const struct injector *injector,
                           struct capture_records *records, struct error *err)
{
    struct arena *arena = injector->arena;
    const int card_sm_count = records->timing_run.device.sm_count;

    for (int sm_count = 1; sm_count <= card_sm_count; sm_count++) {
        if (!is_anchor_requested(options, sm_count))
            continue;
        report_stage(options, arena_printf(arena, "anchor run on %d SMs", sm_count));
        if (!injector_run_anchor(
                injector, sm_count == card_sm_count ? 0 : sm_count, &options->filter,
                anchor_run_format_directory(arena, injector->records_directory, sm_count), err))
            return error_prefix(err, "the anchor run on %d SMs", sm_count);
    }
    return anchor_runs_read(arena, injector->records_directory, &records->timing_run,
                            &records->anchor_runs, err);
}

static bool record_program(const struct capture_options *options, struct injector *injector,
                           struct capture_records *records, struct error *err)
{
    const char *nvdisasm = injector_check_path_tools(injector, err);
    bool needs_refinement;

    if (!nvdisasm)
        return false;
    report_stage(options, "timing run");
    if (!injector_run_timing(injector, err) ||
        !timed_run_read(injector->arena, injector->records_directory, &records->timing_run, err)) {
        const char *device_name;
        int sm_count;

        /* If no GPU is usable, report that error instead. */
        if (interrupt_check(err))
            gpu_query_device(injector->arena, &device_name, &sm_count, err);
        return false;
    }
    if (records->timing_run.device.architecture < MIN_ARCHITECTURE)
        return error_set(err, "the %s has compute capability %.1f, and capture needs %.1f or later",
                         records->timing_run.device.name,
                         records->timing_run.device.architecture / 10.0, MIN_ARCHITECTURE / 10.0);

    if (!check_anchor_sm_counts(options, &records->timing_run.device, err) ||
        !record_paths(options, injector, nvdisasm, records, err))
        return false;
    if (was_first_run_atypical(injector->arena, records)) {
        report_stage(options, "timing run again, since later runs launch less than the first");
        *records = (struct capture_records){};
        if (!injector_rerun_timing(injector, err) ||
            !timed_run_read(injector->arena, injector->records_directory, &records->timing_run,
                            err) ||
            !record_paths(options, injector, nvdisasm, records, err))
            return false;
    }
    if (host_calls_need_host_run(&records->timing_run)) {
        report_stage(options, "host run, to time the program's own code with no profiler");
        if (!injector_run_host_timing(injector, err) ||
            !timed_run_read_host_run(injector->arena, injector->records_directory,
                                     &records->timing_run, err))
            return false;
    }
    if (!recover_missing_paths(options, injector, records, err) ||
        !plan_refinement_run(injector->records_directory, &records->timing_run,
                             &records->module_table, &records->path_runs[PATH_RUN_FIRST],
                             &needs_refinement, err))
        return false;
    if (needs_refinement)
        report_stage(options, "second path run, for blocks unlike those logged");
    return !needs_refinement || execute_path_run(injector, PATH_RUN_REFINEMENT, records, err);
}

struct trace *capture_program(const struct capture_options *options, struct error *err)
{
    if (!check_anchor_sm_counts(options, nullptr, err))
        return nullptr;

    struct arena *arena = arena_new();
    struct capture_records records = {};
    struct injector injector;
    struct trace *trace = nullptr;
    const bool ok = injector_open(&injector, arena, options->command, options->sm_count,
                                  &options->filter, options->records_directory, err) &&
                    record_program(options, &injector, &records, err) &&
                    record_anchors(options, &injector, &records, err);

    injector_close(&injector);
    if (ok && interrupt_check(err)) {
        report_stage(options, "reconstructing paths");
        trace = trace_builder_build(&records, err);
    }
    arena_free(arena);
    return trace;
}
