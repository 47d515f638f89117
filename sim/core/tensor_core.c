#include "sim/core/tensor_core.h"

#include "sim/core/sm.h"

void tensor_core_issue_mma(struct sm *sm, struct resident_warp *warp, const struct decoded_op *op,
                           int64_t cycle)
{
    struct warp_scheduler *scheduler = warp->scheduler;
    const double operands_ready_cycle = reserve_shared_memory_banks(
        &sm->load_store_unit, (double)cycle, sm->chip->memory.access_costs[op->argument].l1_cycles);
    const double start_cycle = MAX(scheduler->tensor_core_free_cycle, (double)cycle);

    scheduler->tensor_core_free_cycle =
        MAX(start_cycle + (double)op->interval_ticks / PIPE_TICKS_PER_CYCLE, operands_ready_cycle);
    /* The MMA waits in a queue, so the issue port is free for the next one. */
    scheduler->pipe_free_ticks[op->pipe] = cycle * PIPE_TICKS_PER_CYCLE;
    warp->mma_group_stamps[warp->mma_group_count % MAX_ASYNC_GROUPS] = make_stall_stamp(
        (int64_t)scheduler->tensor_core_free_cycle + op->latency_cycles, STALL_PIPE);
    warp->mma_group_count += op->action == ACTION_WARPGROUP_MMA_LAST;
}
