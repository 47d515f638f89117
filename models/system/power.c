#include "models/system/power.h"

#include <math.h>

#include "base/arithmetic.h"

double compute_clock_droop(const struct kernel_instance *instance,
                           const struct resource_demand *demand, double cycles,
                           int64_t baseline_sm_count)
{
    if (!instance->decoded_kernel->has_warpgroup_mma)
        return 0;

    const struct card *card = instance->card;
    const double sm_count = (double)MIN(card->chip.sms, instance->grid.block_count);
    const double tensor_load = MIN(demand->busy_cycles[LIMITER_TENSOR] / MAX(cycles, 1.0), 1.0) *
                               MIN(sm_count / (double)baseline_sm_count, 1.0);
    const double memory_load = MIN(
        MAX(demand->busy_cycles[LIMITER_DRAM], demand->busy_cycles[LIMITER_L2]) / MAX(cycles, 1.0),
        1.0);

    return card->sm.warpgroup_droop * tensor_load * tensor_load *
           (1 - pow(memory_load, card->model.power.memory_load_exponent));
}
