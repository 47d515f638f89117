#include "sim/core/warp_scheduler.h"

/* Packs the bits of `mask` that are selected by `kept_mask` into the low bits, like PEXT. */
static uint64_t extract_bits(uint64_t mask, uint64_t kept_mask)
{
    uint64_t extracted = 0;

    for (mask &= kept_mask; mask; mask &= mask - 1)
        extracted |= 1ULL << __builtin_popcountll(kept_mask & ((mask & -mask) - 1));
    return extracted;
}

/* Renumbers the resident warps, to reuse the positions of warps that have exited. */
static void compact_warp_positions(struct warp_scheduler *scheduler)
{
    const uint64_t kept_mask = scheduler->resident_mask;
    uint64_t *const masks[] = { &scheduler->ready_mask, &scheduler->last_issued_mask,
                                &scheduler->greedy_mask, &scheduler->long_stall_mask,
                                &scheduler->resident_mask };

    scheduler->used_position_count = 0;
    for (uint64_t remaining_mask = kept_mask; remaining_mask;
         remaining_mask &= remaining_mask - 1) {
        const int old_position = __builtin_ctzll(remaining_mask);
        struct resident_warp *warp = scheduler->warps[old_position];

        warp->position = scheduler->used_position_count++;
        scheduler->warps[warp->position] = warp;
        scheduler->next_ops[warp->position] = scheduler->next_ops[old_position];
        scheduler->next_pipes[warp->position] = scheduler->next_pipes[old_position];
    }
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        *masks[i] = extract_bits(*masks[i], kept_mask);
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        scheduler->pipe_request_masks[pipe] =
            extract_bits(scheduler->pipe_request_masks[pipe], kept_mask);
    for (int i = 0; i < TIMING_WHEEL_CYCLES; i++)
        scheduler->timing_wheel[i] = extract_bits(scheduler->timing_wheel[i], kept_mask);
}

void scheduler_add_warp(struct warp_scheduler *scheduler, struct resident_warp *warp)
{
    if (scheduler->used_position_count == WARP_POSITION_COUNT)
        compact_warp_positions(scheduler);
    warp->position = scheduler->used_position_count++;
    scheduler->warps[warp->position] = warp;
    scheduler->resident_mask |= 1ULL << warp->position;
    scheduler->live_warp_count++;
}

void scheduler_wake_warp(const struct decoded_kernel *decoded, struct resident_warp *warp,
                         int64_t cycle, enum stall_reason reason)
{
    struct warp_scheduler *scheduler = warp->scheduler;

    cycle = MAX(cycle, scheduler->cycle + 1);
    warp->ready_stamp = get_scoreboard_ready_stamp(decoded, warp, make_stall_stamp(cycle, reason));
    scheduler_stall_warp(scheduler, warp, warp->position, scheduler->cycle);
    scheduler->next_cycle = MIN(scheduler->next_cycle, get_stamp_cycle(warp->ready_stamp));
}

void scheduler_wake_long_stalled_warps(struct warp_scheduler *scheduler, int64_t cycle)
{
    uint64_t remaining_mask = scheduler->long_stall_mask;

    scheduler->ready_mask |= scheduler_advance_to_cycle(scheduler, cycle);
    scheduler->long_stall_mask = 0;
    scheduler->long_stall_wake_cycle = CYCLE_NEVER;
    for (; remaining_mask; remaining_mask &= remaining_mask - 1) {
        const struct resident_warp *warp = scheduler->warps[__builtin_ctzll(remaining_mask)];

        if (get_stamp_cycle(warp->ready_stamp) <= cycle)
            scheduler->ready_mask |= remaining_mask & -remaining_mask;
        else
            scheduler_set_wake_cycle(scheduler, remaining_mask & -remaining_mask,
                                     get_stamp_cycle(warp->ready_stamp), cycle);
    }
}
