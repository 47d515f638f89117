#include "sim/core/mbarrier.h"

#include <inttypes.h>

#include "sim/core/sm.h"

static void release_signalled_warps(struct sm *sm, struct resident_block *block, uint32_t id,
                                    int64_t cycle)
{
    struct mbarrier_state *mbarrier = &block->mbarriers[id];

    FOR_EACH_LANE (index, (uint32_t)mbarrier->waiting_warp_mask)
        if (block->warps[index].awaited_signal_counts[id] <= mbarrier->signal_count) {
            mbarrier->waiting_warp_mask &= ~(1ULL << index);
            scheduler_wake_warp(sm->chip->decoded_kernel, &block->warps[index],
                                MAX(cycle, get_stamp_cycle(mbarrier->last_signal_stamp)),
                                get_stamp_reason(mbarrier->last_signal_stamp));
        }
}

void mbarrier_wait_for_signals(struct sm *sm, struct resident_warp *warp,
                               const struct path_step *step, int64_t cycle)
{
    warp->awaited_signal_counts[step->first] += step->count;
    warp->block->mbarriers[step->first].waiting_warp_mask |= 1ULL << (warp - warp->block->warps);
    release_signalled_warps(sm, warp->block, step->first, cycle);
}

void mbarrier_add_signals(struct sm *sm, struct resident_warp *warp, const struct path_step *step,
                          int64_t cycle)
{
    struct mbarrier_state *mbarrier = &warp->block->mbarriers[step->first];
    const int64_t copy_done_stamp =
        step->kind == STEP_SIGNAL_AFTER_COPIES ? warp->open_copy_group_stamp : 0;

    mbarrier->signal_count += step->count;
    mbarrier->last_signal_stamp = MAX(mbarrier->last_signal_stamp,
                                      MAX(make_stall_stamp(cycle, STALL_BARRIER), copy_done_stamp));
    release_signalled_warps(sm, warp->block, step->first, cycle);
}

bool mbarrier_check_no_waiters(const struct sm *sm, const struct resident_block *block,
                               struct error *err)
{
    for (uint32_t id = 0; id < sm->chip->decoded_kernel->launch_profile->mbarrier_count; id++)
        FOR_EACH_LANE (index, (uint32_t)block->mbarriers[id].waiting_warp_mask)
            return error_set(err,
                             "warp %u of a block waits at mbarrier %u for %" PRId64
                             " arrivals and copies, and only %" PRId64 " can reach it",
                             index, id, block->warps[index].awaited_signal_counts[id],
                             block->mbarriers[id].signal_count);
    return true;
}
