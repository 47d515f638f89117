#include "sim/runtime/memory_capacity.h"

#include <math.h>

#include "base/arithmetic.h"
#include "models/memory/l2_cache.h"
#include "sim/config/catalogue.h"

static double scale_bytes(double bytes, double scaling_bytes, double grid_scale)
{
    return grid_scale < 1 ? bytes * grid_scale : bytes + scaling_bytes * (grid_scale - 1);
}

/* A device-to-device copy needs both its source and its destination in device memory. */
static double get_largest_transfer_bytes(const struct trace *trace)
{
    double max_bytes = 0;

    for (const struct trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++)
        if (node->kind != NODE_LAUNCH)
            max_bytes =
                MAX(max_bytes, (double)node->bytes * (node->kind == NODE_COPY_ON_DEVICE ? 2 : 1));
    return max_bytes;
}

double capacity_compute_required_bytes(const struct trace_profile *profile,
                                       const struct launch_options *options)
{
    const struct trace *trace = profile->trace;
    bool is_whole_program = !options->is_node_in_range;
    double launch_bytes = 0;
    double scaling_bytes = 0;

    for (uint32_t i = 0; i < trace->launch_count; i++) {
        const struct data_extent extent = trace->sketch_text
                                              ? trace->launches[i].sketch_extent
                                              : l2_get_launch_extent(profile->lines, i);

        is_whole_program &= options->is_launch_selected[i];
        if (!options->is_launch_selected[i])
            continue;
        launch_bytes =
            MAX(launch_bytes, scale_bytes(extent.bytes, extent.scaling_bytes, options->grid_scale));
        scaling_bytes = MAX(scaling_bytes, extent.scaling_bytes);
    }
    if (!is_whole_program)
        return launch_bytes;
    if (trace->peak_allocated_bytes)
        return scale_bytes((double)trace->peak_allocated_bytes, scaling_bytes, options->grid_scale);
    return MAX(launch_bytes,
               scale_bytes(get_largest_transfer_bytes(trace), 0, options->grid_scale));
}

bool check_memory_capacity(const struct card *card, double required_bytes, struct error *err)
{
    return card->dram.bytes == 0 || required_bytes <= (double)card->dram.bytes ||
           error_set(
               err,
               "it cannot run on %s: it needs at least %.4g GB of device memory, and the card's "
               "dram.bytes allows %.4g GB",
               card->name, required_bytes / 1e9, (double)card->dram.bytes / 1e9);
}
