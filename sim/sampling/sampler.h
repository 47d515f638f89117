/* Chooses what the kernel simulator runs for one launch:
 *
 * - With --exact, every block.
 * - Otherwise growing samples (sim/sampling/error_control.h) of a regular grid
 *   (sim/sampling/regular_grid.h) or an irregular one (sim/sampling/irregular_grid.h).
 * - Of a long block with mbarriers, only a prefix runs (sim/sampling/prefix_sampling.h).
 *
 * The sampler records the terms of sim/sampling/approximations.h and alters no cycle count. */
#ifndef SIM_SAMPLING_SAMPLER_H
#define SIM_SAMPLING_SAMPLER_H

#include "sim/core/kernel_simulator.h"
#include "sim/sampling/approximations.h"

struct kernel_estimate {
    /* Of the last simulation. The ratios of its stall_cycles also describe the whole launch. */
    struct kernel_stats stats;
    struct approximation_terms terms;
};

bool estimate_kernel(const struct kernel_instance *instance, bool exact,
                     struct kernel_estimate *estimate, struct error *err);

/* The launch's cycle count, with the approximations that are enabled so far. */
static inline struct approximated_cycles
compute_estimated_cycles(const struct kernel_estimate *estimate)
{
    return apply_approximations(&estimate->terms, estimate->stats.cycles);
}

#endif
