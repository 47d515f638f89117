/* Matches the launches of a timing run with the logs of the path runs, and finds those with no
 * log. */
#ifndef TRACES_CAPTURE_PATH_COVERAGE_H
#define TRACES_CAPTURE_PATH_COVERAGE_H

#include "traces/capture/records/anchor_runs.h"
#include "traces/capture/records/module_table.h"
#include "traces/capture/records/path_run.h"

struct capture_records {
    struct timed_run timing_run;
    struct module_table module_table;
    /* Indexed by enum path_run_number. A run that was not executed has no launches. */
    struct path_run path_runs[PATH_RUN_LAST + 1];
    anchor_run_list anchor_runs;
};

/* Returns the path-run launch that corresponds to `work`, preferring one with a log; or NULL. A
 * launch of the same name and shape may run other code if an autotuner selected differently. Its
 * register count or shared memory then differs, and it does not correspond. */
const struct path_run_launch *coverage_find_launch(const struct capture_records *records,
                                                   const struct timed_work *work);

struct coverage_gaps {
    /* For each launch shape that can be logged but has no log, the group with the most total
     * time. */
    VEC(const struct timed_group *) groups;
    double time_fraction;           /* of the kept launches' time, in those shapes */
    double unmatched_time_fraction; /* in launches that have no corresponding path-run launch */
};

struct coverage_gaps coverage_find_gaps(struct arena *arena, const struct capture_records *records);

#endif
