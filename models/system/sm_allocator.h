/* The SMs on which the blocks of concurrent kernels are resident. The room that an SM has for a
 * kernel is
 *
 *     min over capacities of floor(free fraction / the fraction that one block takes)
 *
 * and each block goes to the SM with the most room (Gilman et al.; measured by
 * validate/microbenchmarks/block-dispatch.cu), or with DISPATCH_FILL_FIRST to the first SM with
 * any. The lower SM id wins a tie. Not modelled: fragmentation, and changes of the shared memory
 * carve-out, which keep some kernels from sharing an SM. */
#ifndef MODELS_SYSTEM_SM_ALLOCATOR_H
#define MODELS_SYSTEM_SM_ALLOCATOR_H

#include "base/arena.h"
#include "models/sm/occupancy.h"

enum sm_capacity {
    CAPACITY_WARPS,
    CAPACITY_BLOCKS,
    CAPACITY_REGISTERS,
    CAPACITY_SHARED,
    CAPACITY_COUNT
};

struct block_size {
    int blocks_per_sm;                /* on an empty SM */
    double fractions[CAPACITY_COUNT]; /* of an SM; at most 1 / blocks_per_sm */
};

/* The resident blocks of one kernel. All zeroes is empty. */
struct sm_allocation {
    int *block_counts; /* by SM id; NULL if block_count is 0 */
    int64_t block_count;
};

struct sm_allocator {
    struct arena *arena;
    const struct card *card;
    double (*used_fractions)[CAPACITY_COUNT]; /* by SM id */
    int *rooms;                               /* scratch, by SM id */
    VEC(int *) free_arrays;                   /* zeroed, for sm_allocation.block_counts */
};

struct block_size compute_block_size(const struct card *card, struct block_resources resources,
                                     const struct occupancy *occupancy);

/* Starts with card->chip.sms empty SMs. */
struct sm_allocator sm_allocator_new(struct arena *arena, const struct card *card);

/* Adds blocks to `allocation` until it has `block_count` or no SM has room. */
void sm_allocator_place_blocks(struct sm_allocator *allocator, const struct block_size *size,
                               int64_t block_count, struct sm_allocation *allocation);

/* Empties `allocation`. */
void sm_allocator_release_blocks(struct sm_allocator *allocator, const struct block_size *size,
                                 struct sm_allocation *allocation);

#endif
