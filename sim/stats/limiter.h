/* The limiter of a launch. If a resource is busy for limiter.busy_fraction of the launch's cycles,
 * the limiter is the busiest resource. Otherwise it is the stall reason with the most cycles. */
#ifndef SIM_STATS_LIMITER_H
#define SIM_STATS_LIMITER_H

#include "models/system/resources.h"
#include "sim/core/kernel_simulator.h"

enum limiter find_limiter(const struct card *card, const struct resource_demand *demand,
                          const struct kernel_stats *stats);

/* The limiter of a launch whose simulation gave `limiter`, after anchoring has set its time to
 * `cycles`: a resource that is busy for most of that time takes precedence over a stall reason. */
enum limiter revise_anchored_limiter(const struct card *card, enum limiter limiter,
                                     const struct resource_demand *demand, double cycles);

/* The limiter of several launches: the index of the largest of LIMITER_COUNT times. */
enum limiter limiter_find_dominant(const double *limiter_ns);

const char *limiter_get_name(enum limiter limiter);

/* Returns `name` itself if it is not a limiter's name. */
const char *limiter_get_description(const char *name);

#endif
