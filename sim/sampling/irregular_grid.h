/* Sampling of an irregular grid, whose blocks have unequal work. In a single wave, the slowest SMs
 * run beside a weighted sample that loads the chip. In a larger grid, a sample gives the issue
 * rates for sim/sampling/fluid_model.h. Long warps are thinned (sim/sampling/loop_sampling.h).
 *
 * The tail is the time from the mean SM's end to the last SM's. With k of the chip's n SMs in the
 * sample, the fluid model's error in the sample's tail is added in proportion to ln(k) / ln(n).
 * Its SMs are independent, whereas the last SMs of a saturated chip gain the bandwidth of the
 * others, as they do in the sample. The sample's own tail therefore has the weight m u^p, where m
 * is the fraction of cycles that wait for memory, u the chip's utilization, and p
 * fluid.saturation_exponent. */
#ifndef SIM_SAMPLING_IRREGULAR_GRID_H
#define SIM_SAMPLING_IRREGULAR_GRID_H

#include "sim/sampling/launch_sampler.h"

bool sample_irregular_grid(const struct launch_sampler *sampler, struct sample_size size,
                           struct sample_summary *summary);

#endif
