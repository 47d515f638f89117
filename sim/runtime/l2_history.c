#include "sim/runtime/l2_history.h"

#include <math.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "models/sm/occupancy.h"

/* Blocks per SM, if only the warp count limits them. */
static int64_t estimate_resident_blocks(const struct card *card, const struct launch *launch)
{
    return MAX(card->limits.warps / launch_get_warps_per_block(launch), 1);
}

void warm_up_l2(struct l2_cache *l2, const struct trace *trace, const struct card *card)
{
    struct arena *scratch = arena_new();
    double remaining_access_count =
        ldexp(card->model.sequence.warm_up_fill_count * (double)card->l2.bytes / LINE_BYTES,
              -(int)trace->sample_shift);
    uint32_t first = trace->node_count;

    while (first > 0 && remaining_access_count > 0) {
        const struct trace_node *node = &trace->nodes[--first];

        remaining_access_count -=
            1 +
            (node->kind == NODE_LAUNCH ? trace->launches[node->launch_index].line_access_count : 0);
    }
    for (const struct trace_node *node = trace->nodes + first;
         node < trace->nodes + trace->node_count; node++) {
        if (node->kind != NODE_LAUNCH) {
            l2_simulate_transfer(l2, node);
            continue;
        }

        const struct launch *launch = &trace->launches[node->launch_index];
        l2_simulate_launch(
            l2, node->launch_index,
            (double)(estimate_resident_blocks(card, launch) * l2_count_client_sms(card)),
            &(struct launch_misses){ .reads = ARENA_NEW(scratch, struct dram_traffic,
                                                        launch->memory_profile_count) });
    }
    arena_free(scratch);
}

int64_t count_launch_blocks_per_sm(const struct card *card, const struct launch_profile *profile)
{
    struct occupancy occupancy;
    struct error ignored;

    return occupancy_compute(card,
                             occupancy_get_block_resources(card, profile->kernel, profile->launch),
                             &occupancy, &ignored)
               ? occupancy.blocks_per_sm
               : estimate_resident_blocks(card, profile->launch);
}

uint64_t hash_node_history(const struct trace *trace, uint32_t last, uint32_t history_node_count)
{
    uint64_t hash = 0;

    for (uint32_t i = last + 1 - MIN(last + 1, history_node_count); i <= last; i++) {
        const struct trace_node *node = &trace->nodes[i];

        hash = hash_add(
            hash, node->kind == NODE_LAUNCH
                      ? node->launch_index
                      : hash_add(hash_add(node->source_line, node->bytes), node->destination_line));
    }
    return hash;
}
