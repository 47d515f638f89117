/* A fluid model of an irregular grid: every block is dispatched, but no instruction is simulated.
 * An SM with n warps issues IPC(n), the rate that the kernel simulator showed on a sample of the
 * grid. A block with b warps, behind a warps of higher priority, advances each warp at
 *
 *     (1 - f) IPC(n) / n + f (IPC(a + b) - IPC(a)) / b
 *
 * where f is fluid.priority_fraction, or 0 for round-robin scheduling: warps compete partly at the
 * scheduler, which has priorities, and partly in queues, which have none. In a kernel with
 * barriers, the warps of a block end together. */
#ifndef SIM_SAMPLING_FLUID_MODEL_H
#define SIM_SAMPLING_FLUID_MODEL_H

#include "models/kernel_instance.h"
#include "sim/core/sample_plan.h"

struct fluid_result {
    double mean_sm_cycles, last_sm_cycles; /* mean and maximum end of an SM's last block */
};

/* `classes` gives each block's class, or is NULL for the grid's own blocks and the card's
 * dispatch.policy. block_count >= sm_count. */
struct fluid_result simulate_fluid_model(const struct kernel_instance *instance,
                                         const struct issue_rate_sample *issue_rates,
                                         int64_t sm_count, const uint32_t *classes,
                                         int64_t block_count);

#endif
