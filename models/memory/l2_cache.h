/* The L2 cache: a write-back LRU cache, simulated on the trace's sample of lines across blocks,
 * launches and copies. A real cache's hit rate falls gradually as the footprint grows, so lines are
 * hashed to n LRU lists with different capacities:
 *
 *     capacity of list i = l2.bytes / n x (a + (b - a) x (i + 0.5) / n)
 *
 * where a is l2.keeps_all_share and b is l2.keeps_none_share. n is 8, or less if the cache holds
 * few sampled lines. */
#ifndef MODELS_MEMORY_L2_CACHE_H
#define MODELS_MEMORY_L2_CACHE_H

#include "models/card.h"
#include "models/memory/sampled_lines.h"
#include "traces/trace.h"

struct arena;
struct l2_cache;

/* Traffic to or from DRAM, scaled up from the sample. */
struct dram_traffic {
    double line_count, bytes;
    double used_bytes;          /* requested bytes; `bytes` includes DRAM's access granularity */
    double first_hit_count;     /* hits on lines not read since they were fetched or written */
    double host_copy_hit_count; /* those of them that the host wrote */
};

struct launch_misses {
    struct dram_traffic *reads; /* one per memory profile, allocated by the caller */
    struct dram_traffic writebacks;
    struct dram_traffic store_misses; /* stores to sectors that were not in L2 */
    double cold_fraction; /* fraction of the lines read that missed on their first read */
};

/* Returns the footprint at which the hit rate is one half. */
static inline double l2_get_effective_bytes(const struct card *card)
{
    return (double)card->l2.bytes * (card->l2.keeps_all_share + card->l2.keeps_none_share) / 2;
}

/* The SMs whose resident blocks make up L2's working set. No chip shows how SMs beyond the card's
 * own would interleave, so they are assumed to wait behind the others and to evict nothing. */
static inline int64_t l2_count_client_sms(const struct card *card)
{
    return card->l2_design_sm_count && card->l2_design_sm_count < card->chip.sms
               ? card->l2_design_sm_count
               : card->chip.sms;
}

/* Returns an empty cache. `grid_scale` multiplies the size of each grid, and of all data except
 * lines that are shared across a grid. */
struct l2_cache *l2_new(struct arena *arena, const struct card *card,
                        const struct sampled_lines *lines, double grid_scale);

/* Simulates a launch, of which `resident_block_count` blocks run concurrently on the chip. */
void l2_simulate_launch(struct l2_cache *l2, uint32_t launch_index, double resident_block_count,
                        struct launch_misses *misses);

/* Simulates a copy or memset. */
void l2_simulate_transfer(struct l2_cache *l2, const struct trace_node *node);

#endif
