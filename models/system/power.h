/* Clock droop: the power that warpgroup MMAs draw lowers the SM clock by the fraction
 *
 *     droop = sm.warpgroup_droop x tensor_load^2 x (1 - memory_load^p)
 *
 * tensor_load is the tensor cores' utilization over all SMs of the card, memory_load is the larger
 * of the L2 and DRAM utilizations, and p is power.memory_load_exponent. L2 and DRAM have their own
 * clocks, so a launch that saturates either loses no time. */
#ifndef MODELS_SYSTEM_POWER_H
#define MODELS_SYSTEM_POWER_H

#include "models/kernel_instance.h"
#include "models/system/resources.h"

/* `cycles` is the launch's duration. `baseline_sm_count` is the real card's SM count; a card with
 * more SMs is assumed to have the power budget for them. */
double compute_clock_droop(const struct kernel_instance *instance,
                           const struct resource_demand *demand, double cycles,
                           int64_t baseline_sm_count);

#endif
