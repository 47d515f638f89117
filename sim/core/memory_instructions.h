/* Issue of shared-memory and global-memory instructions to the load/store unit. Each function sets
 * the warp's scoreboards to the completion time. They are inline because the SM's issue loop calls
 * them. */
#ifndef SIM_CORE_MEMORY_INSTRUCTIONS_H
#define SIM_CORE_MEMORY_INSTRUCTIONS_H

#include "sim/core/sm.h"

/* Backpressure: a scheduler issues no memory instruction while the L1 queue is full. */
static inline void stall_memory_pipe(struct warp_scheduler *scheduler, double until_cycle)
{
    const int64_t ticks = (int64_t)(until_cycle * PIPE_TICKS_PER_CYCLE);

    scheduler->pipe_free_ticks[PIPE_MEMORY] = MAX(scheduler->pipe_free_ticks[PIPE_MEMORY], ticks);
}

static inline void access_shared_memory(struct sm *sm, struct resident_warp *warp,
                                        const struct decoded_op *op, int64_t cycle)
{
    const double cycles = sm->chip->memory.access_costs[op->argument].l1_cycles;
    const double start_cycle =
        (double)cycle + reserve_pipeline_stage(&sm->load_store_unit.l1_free_cycle, (double)cycle,
                                               sm_get_earliest_request_cycle(sm, cycle), cycles);
    const double conflict_cycles =
        sm->chip->memory.access_costs[op->argument].l1_extra_latency_cycles;

    if (sm->uses_warpgroup_mma)
        reserve_shared_memory_banks(&sm->load_store_unit, (double)cycle, cycles);
    stall_memory_pipe(warp->scheduler, start_cycle - (double)sm->chip->card->l1.queue_cycles);
    set_result_scoreboards(
        sm->chip->card, sm->chip->decoded_kernel, warp, op, (int64_t)start_cycle,
        make_stall_stamp((int64_t)(start_cycle + conflict_cycles) + op->latency_cycles,
                         STALL_SHARED));
}

/* The first request after a look-back is its last poll. That reads a flag which another SM has just
 * written, however many polls of the capture found it in the near L2 partition. */
static inline double get_min_completion_cycle(const struct sm *sm, const struct resident_warp *warp,
                                              int64_t cycle)
{
    return warp->look_back_count > 0 && warp->last_request_cycle < warp->age_origin_cycle
               ? (double)cycle + sm->chip->inter_block_sync.round_trip_cycles
               : 0;
}

static inline void access_global_memory(struct sm *sm, struct resident_warp *warp,
                                        const struct decoded_op *op, int64_t cycle)
{
    const struct memory_request request = { op->action,
                                            op->argument,
                                            warp->block->weight,
                                            (double)cycle,
                                            sm_get_earliest_request_cycle(sm, cycle),
                                            sm->live_warp_count };
    const struct memory_response response =
        send_memory_request(&sm->chip->memory, &sm->load_store_unit, &request);
    const double start_cycle = (double)cycle + response.l1_wait_cycles;
    const int64_t completion_stamp = make_stall_stamp(
        (int64_t)MAX(response.completion_cycle, get_min_completion_cycle(sm, warp, cycle)),
        response.missed_l1 ? STALL_MEMORY : STALL_SHARED);

    stall_memory_pipe(warp->scheduler, start_cycle - (double)sm->chip->card->l1.queue_cycles);
    if (sm->uses_warpgroup_mma && op->action != ACTION_ASYNC_COPY)
        reserve_shared_memory_banks(&sm->load_store_unit, (double)cycle,
                                    sm->chip->memory.access_costs[op->argument].l1_cycles);
    warp->last_request_cycle = (int64_t)start_cycle;
    set_result_scoreboards(sm->chip->card, sm->chip->decoded_kernel, warp, op, (int64_t)start_cycle,
                           completion_stamp);
    if (op->action == ACTION_ASYNC_COPY)
        warp->open_copy_group_stamp = MAX(warp->open_copy_group_stamp, completion_stamp);
    if (op->action == ACTION_ASYNC_COPY || op->action == ACTION_LOAD)
        return;
    warp->last_store_cycle = warp->last_request_cycle;
    warp->stores_done_stamp = MAX(warp->stores_done_stamp, completion_stamp);
}

#endif
