#include "sim/core/barrier.h"

#include "sim/core/sm.h"

static int get_expected_warp_count(const struct resident_block *block,
                                   const struct block_barrier *barrier)
{
    return barrier->expected_warp_count ? barrier->expected_warp_count : block->running_warp_count;
}

static void release_barrier_if_complete(struct sm *sm, struct resident_block *block, uint32_t id,
                                        int64_t arrival_cycle)
{
    const struct card *card = sm->chip->card;
    struct block_barrier *barrier = &block->barriers[id];
    int64_t cycle = barrier->last_arrival_cycle;

    if (barrier->arrived_warp_count < get_expected_warp_count(block, barrier))
        return;
    /* The release waits only for a free entry in the L1 queue, not for its turn in L1. */
    if (card->l1.barrier_cycles > 0) {
        const double wait_cycles = reserve_pipeline_stage(
            &sm->load_store_unit.l1_free_cycle, (double)arrival_cycle,
            sm_get_earliest_request_cycle(sm, arrival_cycle), card->l1.barrier_cycles);

        cycle = MAX(cycle, arrival_cycle + (int64_t)wait_cycles - card->l1.queue_cycles);
    }
    cycle += card->sm.barrier_cycles;
    for (uint64_t remaining_mask = barrier->waiting_warp_mask; remaining_mask;
         remaining_mask &= remaining_mask - 1)
        scheduler_wake_warp(sm->chip->decoded_kernel,
                            &block->warps[__builtin_ctzll(remaining_mask)], cycle, STALL_BARRIER);
    *barrier = (struct block_barrier){};
    block->active_barrier_mask &= ~(1U << id);
}

void barrier_record_arrival(struct sm *sm, struct resident_warp *warp, uint32_t argument,
                            int64_t cycle, bool is_blocking)
{
    struct resident_block *block = warp->block;
    const uint32_t id = argument % BARRIERS_PER_BLOCK;
    struct block_barrier *barrier = &block->barriers[id];
    const double wait_cycles = reserve_pipeline_stage(&sm->barrier_unit_free_cycle, (double)cycle,
                                                      sm_get_earliest_request_cycle(sm, cycle),
                                                      sm->chip->card->sm.barrier_cycles_per_warp);

    barrier->arrived_warp_count++;
    barrier->expected_warp_count = (int)(argument / BARRIER_WARP_COUNT_SCALE);
    barrier->waiting_warp_mask |= (uint64_t)is_blocking << (warp - block->warps);
    barrier->last_arrival_cycle = MAX(barrier->last_arrival_cycle, cycle + (int64_t)wait_cycles);
    block->active_barrier_mask |= 1U << id;
    release_barrier_if_complete(sm, block, id, cycle);
}

void barrier_remove_exited_warp(struct sm *sm, struct resident_block *block, int64_t cycle)
{
    FOR_EACH_LANE (id, block->active_barrier_mask) {
        block->barriers[id].last_arrival_cycle = MAX(block->barriers[id].last_arrival_cycle, cycle);
        release_barrier_if_complete(sm, block, id, cycle);
    }
}

bool barrier_check_no_waiters(const struct resident_block *block, struct error *err)
{
    FOR_EACH_LANE (id, block->running_warp_count ? block->active_barrier_mask : 0) {
        const struct block_barrier *barrier = &block->barriers[id];

        if (barrier->waiting_warp_mask)
            return error_set(
                err,
                "warp %d of a block waits at barrier %u for %d warps, and only %d can reach it",
                __builtin_ctzll(barrier->waiting_warp_mask), id,
                get_expected_warp_count(block, barrier), barrier->arrived_warp_count);
    }
    return true;
}
