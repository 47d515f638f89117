/* Shorter warp paths that represent long ones.
 *
 * Loop reduction: a launch is simulated twice, and its time is extrapolated linearly. With the
 * ratio r and k = loop_sampling.long_run_trip_ratio, a loop of n >= r iterations gets
 *
 *     short run:  s = n / r
 *     long run:   s + (k - 1) (n - s) / (r - 1), which is about k s
 *
 * so every reduced loop gains the same fraction of its omitted iterations, as linearity requires.
 *
 * A nest of shorter loops is collapsed: the outer loops get one iteration, and the first loop at
 * which the product of the trip counts reaches r is reduced with that product as n. The outer
 * loops' own instructions are then extrapolated at the inner loop's rate, so their cost must be at
 * most loop_sampling.max_outer_cost_fraction of the nest's. Other short loops are not reduced.
 *
 * Thinning keeps 1 / r of the instructions, in contiguous runs, with the same instruction mix. It
 * keeps every barrier outside a loop. */
#ifndef SIM_SAMPLING_LOOP_SAMPLING_H
#define SIM_SAMPLING_LOOP_SAMPLING_H

#include "models/model_constants.h"
#include "traces/trace.h"

enum path_reduction_kind { REDUCE_SHORT_RUN, REDUCE_LONG_RUN, REDUCE_BY_THINNING };

struct path_reduction {
    enum path_reduction_kind kind;
    double ratio; /* r; 1 or less keeps the path */
};

const struct warp_path *reduce_path(struct arena *arena, const struct model_constants *model,
                                    const struct kernel *kernel, const struct warp_path *path,
                                    struct path_reduction reduction);

double path_count_barriers(const struct kernel *kernel, const struct warp_path *path);

#endif
