/* Occupancy: the number of blocks resident on an SM.
 *
 *     blocks_per_sm = min over resources of floor(available / required per block)
 *
 * The resources are warp slots, block slots, registers, shared memory and barriers. Each
 * requirement is rounded up to the hardware's allocation unit. */
#ifndef MODELS_SM_OCCUPANCY_H
#define MODELS_SM_OCCUPANCY_H

#include "base/arithmetic.h"
#include "base/error.h"
#include "models/card.h"

struct block_resources {
    int64_t thread_count, registers_per_thread, shared_bytes, barrier_count;
};

struct occupancy {
    int blocks_per_sm, warps_per_sm;
    int64_t shared_bytes; /* total of the resident blocks, with rounding and the reserve */
    /* The separate limits on warps and on blocks. After warps exit, up to block_slot_count blocks
     * can be resident. */
    int warp_slot_count, block_slot_count;
    const char *limiter; /* "blocks", "warps", "registers", "shared" or "barriers" */
};

struct kernel;
struct launch;

/* The register count of code for a later architecture is multiplied by code.register_share. */
struct block_resources occupancy_get_block_resources(const struct card *card,
                                                     const struct kernel *kernel,
                                                     const struct launch *launch);

/* ceil(block_count / (sm_count x blocks_per_sm)) */
static inline int64_t occupancy_count_waves(int64_t block_count, int64_t sm_count,
                                            int64_t blocks_per_sm)
{
    return divide_round_up(block_count, sm_count * blocks_per_sm);
}

/* Fails if no block fits. The error names the limit and the requirement. */
bool occupancy_compute(const struct card *card, struct block_resources resources,
                       struct occupancy *occupancy, struct error *err);

#endif
