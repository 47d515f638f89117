/* The L1 and L2 miss rates of each memory instruction, at one SM count:
 *
 *     L2 traffic   = request bytes x L1 miss fraction          (models/memory/reuse_distance.h)
 *     DRAM traffic = misses of the sampled lines               (models/memory/l2_cache.h)
 *                  + capacity misses on a block's own data + fills of partially written sectors */
#ifndef MODELS_MEMORY_MISS_RATES_H
#define MODELS_MEMORY_MISS_RATES_H

#include "models/memory/l2_cache.h"
#include "models/sm/decoded_kernel.h"

/* Traffic of the mean request of one memory instruction. */
struct miss_rates {
    double request_count; /* in the whole launch */
    bool is_write;
    double l1_miss_fraction;        /* of the request's sectors */
    double merged_fraction;         /* merged with another request before L2 */
    double hit_on_miss_fraction;    /* of sectors that hit on a pending miss */
    double l2_line_count, l2_bytes; /* sent to L2 */
    double far_line_count;
    double pending_line_count; /* L2 hits on another block's pending DRAM read */
    struct dram_traffic reads, writebacks;
};

/* Returns the L1 capacity that remains after the shared memory carve-out. */
double compute_l1_bytes(const struct card *card, const struct decoded_kernel *decoded);

/* Returns the DRAM reads that fill the sectors which the launch's stores write only partially. */
struct dram_traffic compute_fill_traffic(const struct card *card,
                                         const struct decoded_kernel *decoded, int64_t block_count,
                                         const struct launch_misses *misses);

/* Returns an element for each of decoded->memory_ops, all zeroes unless `is_global`. */
const struct miss_rates *miss_rates_new(struct arena *arena, const struct card *card,
                                        const struct decoded_kernel *decoded, int64_t block_count,
                                        const struct launch_misses *misses);

#endif
