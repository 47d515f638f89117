/* One launch bound to a card, an SM count and an L2 state: the input of the kernel simulator. */
#ifndef MODELS_KERNEL_INSTANCE_H
#define MODELS_KERNEL_INSTANCE_H

#include "base/arena.h"
#include "base/cancel_token.h"
#include "models/memory/access_costs.h"
#include "models/scaled_grid.h"

struct kernel_instance {
    const struct card *card; /* chip.sms is the requested SM count */
    const struct decoded_kernel *decoded_kernel;
    struct access_cost_table access_costs;
    struct scaled_grid grid;
    const struct cancel_token *cancel_token; /* or NULL */
};

static inline const struct launch_paths *get_instance_paths(const struct kernel_instance *instance)
{
    return &instance->decoded_kernel->launch_profile->full_paths;
}

#endif
