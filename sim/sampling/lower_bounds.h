/* Lower bounds on the cycles of a sampled launch, which sampling alone does not guarantee:
 *
 *     longest block   its cycles alone on the card; in an irregular grid only
 *     chip            the busiest chip resource's busy cycles, + an L2 round trip if loads miss L1
 *     barrier         the busy cycles of the busiest SM's barrier unit; in a regular grid only
 *     SM              the busy cycles of that SM's schedulers, busiest pipe or L1; of the mean SM
 *                     in an irregular grid
 *
 * The last two catch loop extrapolation: a short run exposes memory latency that a long run hides,
 * so the slope between the two can be too low. */
#ifndef SIM_SAMPLING_LOWER_BOUNDS_H
#define SIM_SAMPLING_LOWER_BOUNDS_H

#include "models/kernel_instance.h"
#include "models/system/resources.h"
#include "sim/core/sample_plan.h"
#include "sim/sampling/approximations.h"

/* Sets `cycles` to the time of the block with the longest warp, alone on the card. That block is
 * thinned to `instruction_budget`, and its time is scaled up. `issue_rates` is as in struct
 * sample_plan. */
bool simulate_longest_block(struct arena *arena, const struct kernel_instance *instance,
                            double instruction_budget, struct issue_rate_sample *issue_rates,
                            double *cycles, struct error *err);

/* Enables the bounds that apply, and sets their terms other than longest_block_cycles. */
void enable_lower_bounds(const struct kernel_instance *instance,
                         const struct resource_demand *demand, bool is_regular,
                         struct approximation_terms *terms);

#endif
