/* A launch's demand on each resource, from its instruction counts alone:
 *
 *     busy cycles = blocks x the sum over instructions of (executions per block x cycles per
 * execution)
 *
 * `blocks` is the whole grid for a chip resource, and the busiest SM's blocks for an SM resource.
 */
#ifndef SIM_STATS_RESOURCE_DEMAND_H
#define SIM_STATS_RESOURCE_DEMAND_H

#include "models/kernel_instance.h"
#include "models/system/resources.h"

struct resource_demand compute_resource_demand(const struct kernel_instance *instance);

/* The maximum of busy_cycles over the resources from `first` to `end` - 1. */
double get_max_demand_cycles(const struct resource_demand *demand, int first, int end);

#endif
