/* Sampling of long blocks whose warps synchronize through mbarriers. Reducing their loops would
 * give a producer and its consumers different trip counts, so the simulation stops early instead:
 * one SM runs a prefix of the heaviest blocks, and every block of the grid is assumed to have the
 * same cycles per instruction. */
#ifndef SIM_SAMPLING_PREFIX_SAMPLING_H
#define SIM_SAMPLING_PREFIX_SAMPLING_H

#include "sim/sampling/sampler.h"

/* `heaviest_class` is the block class with the most instructions. */
bool needs_prefix_sampling(const struct kernel_instance *instance, uint32_t heaviest_class);
bool simulate_block_prefix(const struct kernel_instance *instance, uint32_t heaviest_class,
                           struct kernel_estimate *estimate, struct error *err);

#endif
