/* The warp scheduler of one SM sub-partition: which of its warps can issue in each cycle. A set of
 * warps is a bit mask in order of arrival. A warp that stalls for less than TIMING_WHEEL_CYCLES is
 * in a timing wheel with one mask per cycle; the others are in long_stall_mask, which is scanned
 * when the earliest of them wakes. models/policy.h selects among the ready warps. */
#ifndef SIM_CORE_WARP_SCHEDULER_H
#define SIM_CORE_WARP_SCHEDULER_H

#include "sim/core/warp.h"

/* Both are the width of a mask. */
enum { WARP_POSITION_COUNT = 64, TIMING_WHEEL_CYCLES = 64 };

struct warp_scheduler {
    int64_t cycle;      /* the timing wheel's current cycle */
    int64_t next_cycle; /* the earliest cycle in which a warp may issue */
    int64_t issue_free_cycle;
    uint64_t ready_mask, last_issued_mask, greedy_mask;
    uint64_t wheel_occupancy_mask; /* bit k: some warp wakes at cycle + k */
    uint64_t long_stall_mask;
    int64_t long_stall_wake_cycle;
    uint64_t resident_mask;
    int used_position_count, live_warp_count;
    uint64_t pipe_request_masks[PIPE_COUNT]; /* the warps whose next instruction uses each pipe */
    int64_t pipe_free_ticks[PIPE_COUNT];
    uint64_t timing_wheel[TIMING_WHEEL_CYCLES];
    struct resident_warp *warps[WARP_POSITION_COUNT];
    /* Copies of warps[i]->op and its pipe, which shorten the issue loop's chain of loads. */
    const struct decoded_op *next_ops[WARP_POSITION_COUNT];
    uint8_t next_pipes[WARP_POSITION_COUNT];
    double tensor_core_free_cycle;
};

void scheduler_add_warp(struct warp_scheduler *scheduler, struct resident_warp *warp);

/* Makes `warp` ready at `cycle` or when its scoreboards clear. For a wake-up from outside its
 * scheduler's issue loop: a block start, a barrier or an mbarrier. */
void scheduler_wake_warp(const struct decoded_kernel *decoded, struct resident_warp *warp,
                         int64_t cycle, enum stall_reason reason);

/* Advances to `cycle`, at which the earliest long stall ends. */
void scheduler_wake_long_stalled_warps(struct warp_scheduler *scheduler, int64_t cycle);

/* `cycle` must be later than `current_cycle`, which is scheduler->cycle. */
static inline void scheduler_set_wake_cycle(struct warp_scheduler *scheduler, uint64_t warp_bit,
                                            int64_t cycle, int64_t current_cycle)
{
    const int64_t wait_cycles = cycle - current_cycle;

    if (wait_cycles < TIMING_WHEEL_CYCLES) {
        scheduler->timing_wheel[(uint64_t)cycle % TIMING_WHEEL_CYCLES] |= warp_bit;
        scheduler->wheel_occupancy_mask |= 1ULL << wait_cycles;
    } else {
        scheduler->long_stall_mask |= warp_bit;
        scheduler->long_stall_wake_cycle = MIN(scheduler->long_stall_wake_cycle, cycle);
    }
}

/* Queues the next instruction of `warp`, which is at `position`, and stalls until its ready_stamp.
 */
static inline void scheduler_stall_warp(struct warp_scheduler *scheduler,
                                        const struct resident_warp *warp, int position,
                                        int64_t current_cycle)
{
    const struct decoded_op *op = warp->op;
    const int64_t cycle = get_stamp_cycle(warp->ready_stamp);
    const uint8_t pipe = op->pipe;

    scheduler->next_ops[position] = op;
    scheduler->next_pipes[position] = pipe;
    scheduler->pipe_request_masks[pipe] |= 1ULL << position;
    scheduler_set_wake_cycle(scheduler, 1ULL << position, cycle, current_cycle);
}

/* The next cycle in which a warp in the timing wheel wakes, or CYCLE_NEVER. */
static inline int64_t scheduler_get_wheel_wake_cycle(const struct warp_scheduler *scheduler,
                                                     int64_t current_cycle)
{
    return scheduler->wheel_occupancy_mask
               ? current_cycle + __builtin_ctzll(scheduler->wheel_occupancy_mask)
               : CYCLE_NEVER;
}

/* Returns the warps in the timing wheel that wake at `cycle`. None may wake earlier. */
static inline uint64_t scheduler_advance_to_cycle(struct warp_scheduler *scheduler, int64_t cycle)
{
    uint64_t *entry = &scheduler->timing_wheel[(uint64_t)cycle % TIMING_WHEEL_CYCLES];
    const uint64_t waking_mask = *entry;

    /* Only an empty wheel advances by its whole size or more; the mask keeps the shift defined. */
    scheduler->wheel_occupancy_mask = scheduler->wheel_occupancy_mask >>
                                          ((cycle - scheduler->cycle) & (TIMING_WHEEL_CYCLES - 1)) &
                                      ~1ULL;
    scheduler->cycle = cycle;
    *entry = 0;
    return waking_mask;
}

#endif
