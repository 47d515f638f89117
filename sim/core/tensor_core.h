/* Asynchronous warpgroup MMAs (wgmma). An MMA queues for the tensor core of its warp's scheduler,
 * and reads its operands from shared memory, whose wavefronts it shares with the warps' own
 * accesses:
 *
 *     done = max(max(tensor core free, issue) + interval, operands read) + latency
 *
 * A synchronous MMA is an ordinary instruction on PIPE_TENSOR. Not modelled: a limit on the number
 * of queued MMAs. */
#ifndef SIM_CORE_TENSOR_CORE_H
#define SIM_CORE_TENSOR_CORE_H

#include "sim/core/warp.h"

struct sm;

void tensor_core_issue_mma(struct sm *sm, struct resident_warp *warp, const struct decoded_op *op,
                           int64_t cycle);

/* The stamp at which at most `pending_group_count` of the warp's committed MMA groups are pending.
 */
static inline int64_t tensor_core_get_wait_stamp(const struct resident_warp *warp,
                                                 uint32_t pending_group_count)
{
    /* One entry of the ring buffer belongs to the open group. */
    return pending_group_count < MAX_ASYNC_GROUPS - 1
               ? warp->mma_group_stamps[(warp->mma_group_count - 1 - pending_group_count) %
                                        MAX_ASYNC_GROUPS]
               : 0;
}

#endif
