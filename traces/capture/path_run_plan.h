/* Plans which blocks each path run logs. The first run's plan uses only launch durations, and
 * samples blocks evenly over each grid. The block summaries then show whether the sample is
 * representative; if not, a refinement run logs blocks selected by their work. Recovery runs log
 * substitutes for the launches that are missing from the first run. */
#ifndef TRACES_CAPTURE_PATH_RUN_PLAN_H
#define TRACES_CAPTURE_PATH_RUN_PLAN_H

#include "traces/capture/path_coverage.h"

bool plan_first_run(const char *directory, const struct timed_run *timing_run,
                    const struct module_table *module_table, struct error *err);

/* Sets is_needed to whether the refinement run has any launch to log. */
bool plan_refinement_run(const char *directory, const struct timed_run *timing_run,
                         const struct module_table *module_table, const struct path_run *first_run,
                         bool *is_needed, struct error *err);

bool plan_recovery_run(const char *directory, int run_number, const struct capture_records *records,
                       const struct coverage_gaps *gaps, struct error *err);

#endif
