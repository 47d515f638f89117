/* Block barriers (bar.sync and bar.arrive). One unit per SM counts the arrivals serially, at
 * sm.barrier_cycles_per_warp each, and the waiting warps resume at
 *
 *     release = the time at which the last arrival is counted + sm.barrier_cycles
 *
 * A release also occupies L1 for l1.barrier_cycles, and is delayed if the L1 queue is full. */
#ifndef SIM_CORE_BARRIER_H
#define SIM_CORE_BARRIER_H

#include "base/error.h"
#include "sim/core/warp.h"

enum { BARRIERS_PER_BLOCK = 16 }; /* PTX barrier ids are 0 to 15 */

struct sm;

struct block_barrier {
    uint64_t waiting_warp_mask; /* by index in the block */
    int arrived_warp_count;
    int expected_warp_count; /* 0: every running warp */
    int64_t last_arrival_cycle;
};

/* `argument` is the decoded_op's, which holds the barrier id and the expected warp count. */
void barrier_record_arrival(struct sm *sm, struct resident_warp *warp, uint32_t argument,
                            int64_t cycle, bool is_blocking);

/* Releases the barriers of `block` that were waiting only for a warp that has now exited. */
void barrier_remove_exited_warp(struct sm *sm, struct resident_block *block, int64_t cycle);

/* Fails, naming the warp and the barrier, if a warp of `block` waits at a barrier. */
bool barrier_check_no_waiters(const struct resident_block *block, struct error *err);

#endif
