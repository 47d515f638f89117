/* Two programs on disjoint SMs of one card. Each is timed while the other runs continuously. */
#ifndef ANALYSIS_CORUN_SPLIT_H
#define ANALYSIS_CORUN_SPLIT_H

#include "analysis/batch.h"
#include "analysis/corun/corunner.h"

struct split_point {
    const char *error_message; /* NULL if corunner_results is valid */
    bool is_unlaunchable; /* the card rejects a launch of either program; every result reports it */
    struct corunner_result corunner_results[CORUNNER_COUNT];
};

struct split_analysis {
    struct sweep *sweep; /* owns the points, and has no results; NULL until there are points */
    struct split_point *points;
};

/* The first program gets each of `sm_counts`, and the second gets the remaining SMs. Both requests
 * must have the same card. Fails if a launchable point fails, or if every point is unlaunchable.
 * The caller frees split->sweep in both cases. */
bool split_run(const struct simulation_request requests[CORUNNER_COUNT], const int64_t *sm_counts,
               size_t count, const struct sweep_options *options, struct split_analysis *split,
               struct error *err);

#endif
