#include "validate/measure/measure.h"

#include "api/handles.h"
#include "base/os/file.h"
#include "validate/calibrate/calibration.h"
#include "validate/measure/measurements.h"
#include "validate/measure/reference_workloads.h"

static void report_run(void *context, const struct measurement *run, bool is_new)
{
    const ws_measure_options *options = context;
    const ws_measured_run exported = { run->workload_name,
                                       run->card_name,
                                       run->size,
                                       (int)run->requested_sm_count,
                                       (int)run->observed_sm_count,
                                       (int)run->repeat_number,
                                       is_new,
                                       (double)run->kernel_ns / 1000 };

    options->progress(options->context, &exported);
}

static struct measure_options import_options(const ws_measure_options *options)
{
    return (struct measure_options){
        .workload_name = options->name,
        .command = options->command,
        .stored_command = options->shown_command,
        .sm_counts = options->sms,
        .sizes = options->sizes,
        .partition_count = options->sm_count,
        .size_count = options->size_count,
        .repeat_count = options->repeats,
        .on_progress = options->progress ? report_run : nullptr,
        .context = (void *)options,
        .launch_filter = import_launch_filter(&options->choice, 0),
    };
}

bool ws_measure(const ws_measure_options *options, ws_error *err)
{
    const struct measure_options inner = import_options(options);
    struct error cause;
    struct measurement_database *measurements =
        measure_check_options(&inner, &cause) ? database_open(options->database, &cause) : nullptr;
    const bool ok = measurements && measure_series(measurements, &inner, &cause);

    database_close(measurements);
    return ok || export_error(err, &cause);
}

bool ws_measure_reference(const ws_measure_options *options, const char *set, ws_error *err)
{
    struct measure_options inner = import_options(options);
    struct error cause;

    inner.size_count = 0;
    return reference_measure_workloads(options->database, &inner, set, &cause) ||
           export_error(err, &cause);
}

bool ws_measurements_export(const char *database, const char *path, ws_error *err)
{
    struct timing_set timings = { .arena = arena_new() };
    struct error cause;
    const bool ok = (!file_is_same(path, database) ||
                     error_set(&cause, "%s is also an input; write to another file", path)) &&
                    timings_read(&timings, database, &cause) &&
                    timings_write(&timings, path, &cause);

    arena_free(timings.arena);
    return ok || export_error(err, &cause);
}

bool ws_calibrate(const char *path, ws_error *err)
{
    struct error cause;

    return (file_check_output(path, FILE_KIND_CARD, &cause) && calibration_run(path, &cause)) ||
           export_error(err, &cause);
}
