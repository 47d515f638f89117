/* Searches for the fewest SMs that meet a time goal. Time is not monotonic in the SM count, so
 * bisection does not apply: counts are simulated in descending order, at least until two in a row
 * miss the goal by more than 10%. */
#ifndef ANALYSIS_SCALING_MIN_SM_SEARCH_H
#define ANALYSIS_SCALING_MIN_SM_SEARCH_H

#include "analysis/batch.h"

struct min_sm_goal {
    double max_slowdown_fraction; /* relative to the time at the largest SM count */
    double target_ns;             /* if above 0, replaces max_slowdown_fraction */
    int64_t sm_step;              /* 0: the card's chip.sm_step, from its chip.min_sms */
    bool uses_total_time;         /* instead of kernel time */
    /* If above 0, the range is divided into this many equal parts, and well below the minimum only
     * the last SM count of each part is simulated. */
    int64_t interval_count;
};

struct min_sm_curve {
    double goal_ns;
    double *times_ns; /* INFINITY where a count cannot run the program */
    /* Indices of points; min_sm_result.point_count if there is none. */
    size_t first_passing_index; /* the first count that meets the goal */
    size_t stable_index;        /* the first count from which all counts meet the goal */
    size_t lower_bound_index;   /* the lowest count found to meet or nearly meet the goal */
};

struct min_sm_result {
    struct sweep *sweep; /* owns the other fields; NULL until there are results */
    /* SM counts from min_sm_count in steps of sm_step, then the largest: the request's, or else the
     * whole card. */
    struct simulation_request *requests;
    size_t point_count;
    int64_t sm_step, min_sm_count;
    /* The curve as requested; then with refitted grids, if the request compares them and the trace
     * has any. */
    struct min_sm_curve curves[2];
    size_t curve_count;
};

/* Returns the first index from which no time exceeds `goal`. */
size_t find_stable_index(const double *times, size_t count, double goal);

/* Fails if the largest SM count cannot run the program. The caller frees fit->sweep in both
 * cases. */
bool min_sm_search_run(const struct simulation_request *request, const struct min_sm_goal *goal,
                       const struct sweep_options *options, struct min_sm_result *fit,
                       struct error *err);

#endif
