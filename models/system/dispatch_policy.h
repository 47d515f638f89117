/* Block dispatch policies: which block an SM starts when it has a free slot. With B blocks on S SMs
 * that hold R blocks each, the k-th block of SM s is
 *
 *     first-available   the first block that has not started
 *     round-robin       s + k S
 *     contiguous        floor(s B / S) + k, up to the first block of SM s + 1
 *     fill-first        s R + k for k < R, and then as first-available
 *
 * first-available is what an H100 does. round-robin and contiguous are static: an SM that has
 * finished its own blocks stays idle. */
#ifndef MODELS_SYSTEM_DISPATCH_POLICY_H
#define MODELS_SYSTEM_DISPATCH_POLICY_H

#include <stdint.h>

enum dispatch_policy {
    DISPATCH_FIRST_AVAILABLE, /* 0, for a card file that omits dispatch.policy */
    DISPATCH_ROUND_ROBIN,
    DISPATCH_CONTIGUOUS,
    DISPATCH_FILL_FIRST,
};

enum { NO_BLOCK = -1 };

struct grid_assignment {
    enum dispatch_policy policy;
    int64_t block_count, sm_count, blocks_per_sm; /* B, S and R */
};

struct kernel_instance;

/* For the whole grid on the whole card. sm_count counts only the SMs that get a block. */
struct grid_assignment get_grid_assignment(const struct kernel_instance *instance);

static inline bool is_static_policy(enum dispatch_policy policy)
{
    return policy == DISPATCH_ROUND_ROBIN || policy == DISPATCH_CONTIGUOUS;
}

/* Blocks 0 to this count - 1 have a fixed SM. The others go to the first available SM, in order. */
int64_t count_fixed_blocks(const struct grid_assignment *assignment);

/* The k-th block of `sm`, or NO_BLOCK if it has at most k fixed blocks. */
int64_t get_fixed_block(const struct grid_assignment *assignment, int64_t sm, int64_t k);

/* For blocks of equal duration. */
int64_t count_busiest_sm_blocks(const struct grid_assignment *assignment);

#endif
