/* Sampling of a regular grid, whose blocks have equal work. A few weighted SMs represent the chip.
 * Steady-state waves are skipped, and if the minimum number of waves still exceeds the requested
 * size, long loops are reduced (sim/sampling/loop_sampling.h).
 *
 * With the constants of sampling.*, a sample estimates its own relative error as
 *
 *     nonlinearity_error x n + min(memory_error x m, slack_error x s)
 *
 * n is the relative difference between each extrapolation and plain scaling, which is 0 once
 * start-up no longer matters. SMs interact through memory and block dispatch, for which they wait
 * in a fraction m of the cycles, and that wait can change only the fraction s in which their
 * busiest unit is idle. If blocks also interact through look-backs, there is no estimate. */
#ifndef SIM_SAMPLING_REGULAR_GRID_H
#define SIM_SAMPLING_REGULAR_GRID_H

#include "sim/sampling/launch_sampler.h"

bool sample_regular_grid(const struct launch_sampler *sampler, struct sample_size size,
                         struct sample_summary *summary);

#endif
