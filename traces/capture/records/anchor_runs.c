#include "traces/capture/records/anchor_runs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"

/* Bounds the search for directories, since a corrupt record may hold any SM count. */
enum { MAX_REQUESTED_SMS = 4096 };

const char *anchor_run_format_directory(struct arena *arena, const char *records_directory,
                                        int requested_sm_count)
{
    return arena_printf(arena, "%s/anchor-%d", records_directory, requested_sm_count);
}

static bool check_run(const struct timed_run *run, const struct timed_run *capture,
                      struct error *err)
{
    if (strcmp(run->device.name, capture->device.name) != 0)
        return error_set(err, "the program ran on the %s, but was captured on the %s",
                         run->device.name, capture->device.name);
    if (run->other_partition_launch_count && !capture->other_partition_launch_count)
        return error_set(err,
                         "%zu launches ran on another number of SMs than the first, in a context "
                         "of their own; select one part with --range or --kernel",
                         run->other_partition_launch_count);
    return true;
}

static bool has_sm_count(const anchor_run_list *runs, int32_t sm_count)
{
    VEC_FOR_EACH (run, runs)
        if (run->device.granted_sm_count == sm_count)
            return true;
    return false;
}

static int compare_by_sm_count(const void *a, const void *b)
{
    return COMPARE(((const struct timed_run *)a)->device.granted_sm_count,
                   ((const struct timed_run *)b)->device.granted_sm_count);
}

bool anchor_runs_read(struct arena *arena, const char *records_directory,
                      const struct timed_run *capture, anchor_run_list *runs, struct error *err)
{
    *runs = (anchor_run_list){};
    for (int sm_count = 1; sm_count <= MIN(capture->device.sm_count, (int)MAX_REQUESTED_SMS);
         sm_count++) {
        const char *directory = anchor_run_format_directory(arena, records_directory, sm_count);
        struct timed_run run;

        if (access(directory, F_OK) != 0)
            continue;
        if (!timed_run_read(arena, directory, &run, err) || !check_run(&run, capture, err))
            return error_prefix(err, "the anchor run on %d SMs", sm_count);
        if (run.device.granted_sm_count == capture->device.granted_sm_count ||
            has_sm_count(runs, run.device.granted_sm_count))
            continue;
        run.device.observed_clock_khz =
            compute_clock_khz((double)run.probe.elapsed_cycles, (double)run.probe.elapsed_ns);
        VEC_PUSH(arena, runs, run);
    }
    if (runs->count)
        qsort(runs->items, runs->count, sizeof *runs->items, compare_by_sm_count);
    return true;
}
