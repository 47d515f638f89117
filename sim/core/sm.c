#include "sim/core/sm.h"

#include <string.h>

#include "models/policy.h"
#include "sim/core/memory_instructions.h"
#include "sim/core/tensor_core.h"
#include "sim/core/tma.h"

#define LIKELY(condition) __builtin_expect(condition, true)

struct sm *sm_new(struct chip_state *chip, uint32_t id, int block_slot_count)
{
    const struct decoded_kernel *decoded = chip->decoded_kernel;
    struct sm *sm = ARENA_NEW(chip->arena, struct sm, 1);

    sm->chip = chip;
    sm->id = id;
    sm->uses_warpgroup_mma = decoded->has_warpgroup_mma;
    sm->block_slot_count = block_slot_count;
    sm->warps_per_block = (int)launch_get_warps_per_block(decoded->launch_profile->launch);
    sm->scheduler_count = (int)chip->card->sm.schedulers;
    sm->warp_slots_per_scheduler =
        (int)divide_round_up(decoded->occupancy.warp_slot_count, sm->scheduler_count);
    sm->blocks = ARENA_NEW(chip->arena, struct resident_block *, block_slot_count);
    sm->schedulers = ARENA_NEW(chip->arena, struct warp_scheduler, sm->scheduler_count);
    load_store_unit_init(&sm->load_store_unit, chip->arena, id, decoded->memory_op_count);
    for (int i = 0; i < sm->scheduler_count; i++) {
        sm->schedulers[i].cycle = -1;
        sm->schedulers[i].next_cycle = sm->schedulers[i].long_stall_wake_cycle = CYCLE_NEVER;
    }

    return sm;
}

static struct resident_block *resident_block_new(struct sm *sm, uint32_t block_slot)
{
    struct arena *arena = sm->chip->arena;
    const size_t scoreboard_count = sm->chip->decoded_kernel->slot_count;
    const size_t mbarrier_count = sm->chip->decoded_kernel->launch_profile->mbarrier_count;
    int64_t *awaited_signal_counts =
        ARENA_NEW(arena, int64_t, sm->warps_per_block * mbarrier_count);
    struct resident_block *block = ARENA_NEW(arena, struct resident_block, 1);
    int64_t *scoreboards = ARENA_NEW(arena, int64_t, sm->warps_per_block * scoreboard_count);

    block->block_slot = block_slot;
    block->mbarriers = ARENA_NEW(arena, struct mbarrier_state, mbarrier_count);
    block->warps = ARENA_NEW(arena, struct resident_warp, sm->warps_per_block);
    for (int i = 0; i < sm->warps_per_block; i++) {
        block->warps[i].block = block;
        block->warps[i].scoreboard_stamps = scoreboards + i * scoreboard_count;
        block->warps[i].awaited_signal_counts = awaited_signal_counts + i * mbarrier_count;
    }
    return block;
}

/* Assigns warps to the schedulers round-robin, skipping schedulers that are full. */
static struct warp_scheduler *select_next_scheduler(struct sm *sm)
{
    struct warp_scheduler *scheduler;

    do {
        scheduler = &sm->schedulers[sm->next_scheduler_index];
        sm->next_scheduler_index =
            sm->next_scheduler_index + 1 < sm->scheduler_count ? sm->next_scheduler_index + 1 : 0;
    } while (scheduler->live_warp_count == sm->warp_slots_per_scheduler);
    return scheduler;
}

static void retire_warp(struct sm *sm, struct resident_warp *warp, int64_t cycle)
{
    struct resident_block *block = warp->block;

    warp->scheduler->resident_mask &= ~(1ULL << warp->position);
    warp->scheduler->live_warp_count--;
    sm->live_warp_count--;
    block->running_warp_count--;
    if (block->active_barrier_mask)
        barrier_remove_exited_warp(sm, block, cycle);
    for (uint32_t scoreboard = FIRST_SLOT; scoreboard < sm->chip->decoded_kernel->slot_count;
         scoreboard++)
        cycle = MAX(cycle, get_stamp_cycle(warp->scoreboard_stamps[scoreboard]));
    block->end_cycle = MAX(block->end_cycle, MAX(cycle, warp->last_request_cycle));
    if (block->running_warp_count)
        return;
    if (block->max_look_back_count)
        moving_average_add(&sm->chip->inter_block_sync.lifetime_cycles,
                           (double)(block->end_cycle - block->start_cycle) /
                               block->max_look_back_count,
                           &sm->chip->inter_block_sync);
    VEC_PUSH(sm->chip->arena, &sm->chip->completed_blocks,
             (struct block_completion){ sm->id, block->block_slot, block->end_cycle,
                                        sm->live_warp_count });
}

void sm_start_block(struct sm *sm, uint32_t block_slot, const struct warp_path *const *warp_paths,
                    double weight, int64_t cycle)
{
    if (!sm->blocks[block_slot])
        sm->blocks[block_slot] = resident_block_new(sm, block_slot);

    struct resident_block *block = sm->blocks[block_slot];
    const size_t mbarrier_count = sm->chip->decoded_kernel->launch_profile->mbarrier_count;
    if (mbarrier_count) {
        memset(block->mbarriers, 0, mbarrier_count * sizeof *block->mbarriers);
        memset(block->warps->awaited_signal_counts, 0,
               sm->warps_per_block * mbarrier_count * sizeof *block->warps->awaited_signal_counts);
    }
    sm->live_warp_count += sm->warps_per_block;
    block->running_warp_count = sm->warps_per_block;
    block->weight = weight;
    block->start_cycle = block->end_cycle = cycle;
    block->max_look_back_count = 0;
    for (int i = 0; i < sm->warps_per_block; i++) {
        struct resident_warp *warp = &block->warps[i];

        warp->next_step = warp_paths[i]->steps;
        warp->steps_end = warp_paths[i]->step_count ? warp->next_step + warp_paths[i]->step_count
                                                    : warp->next_step;
        warp->age_origin_cycle = cycle;
        warp->look_back_count = 0;
        warp->scheduler = select_next_scheduler(sm);
        scheduler_add_warp(warp->scheduler, warp);
        if (enter_next_run(sm->chip->decoded_kernel, warp))
            scheduler_wake_warp(sm->chip->decoded_kernel, warp, cycle, STALL_DISPATCH);
        else
            retire_warp(sm, warp, cycle);
    }
}

static int64_t execute_inter_block_step(struct inter_block_sync *sync, struct resident_warp *warp,
                                        const struct path_step *step, int64_t cycle)
{
    if (step->kind == STEP_ACQUIRE_LOCK) {
        warp->lock_acquired_cycle = cycle;
    } else if (step->kind == STEP_RELEASE_LOCK) {
        moving_average_add(&sync->critical_section_cycles,
                           (double)(cycle - MAX(warp->lock_acquired_cycle, warp->age_origin_cycle)),
                           sync);
    } else {
        warp->look_back_count++;
        warp->block->max_look_back_count =
            MAX(warp->block->max_look_back_count, warp->look_back_count);
        warp->age_origin_cycle += (int64_t)compute_look_back_age(
            sync, (double)MAX(warp->last_store_cycle - warp->age_origin_cycle, 0),
            (double)(cycle - warp->age_origin_cycle), step->count);
        return make_stall_stamp(warp->age_origin_cycle, STALL_MEMORY);
    }
    return 0;
}

/* Applies the effects of `op` other than occupying its pipe. Returns the stamp until which the warp
 * is blocked, or 0. */
static int64_t execute_instruction(struct sm *sm, struct resident_warp *warp,
                                   const struct decoded_op *op, int64_t cycle)
{
    switch ((enum issue_action)op->action) {
    case ACTION_LOAD:
    case ACTION_STORE:
    case ACTION_ATOMIC:
    case ACTION_REDUCE:
    case ACTION_ASYNC_COPY:
        access_global_memory(sm, warp, op, cycle);
        return 0;
    case ACTION_ASYNC_COMMIT:
        warp->copy_group_stamps[warp->copy_group_count++ % MAX_ASYNC_GROUPS] =
            warp->open_copy_group_stamp;
        set_result_scoreboards(sm->chip->card, sm->chip->decoded_kernel, warp, op, cycle,
                               warp->open_copy_group_stamp);
        return 0;
    case ACTION_ASYNC_WAIT:
        return op->argument < MAX_ASYNC_GROUPS
                   ? warp->copy_group_stamps[(warp->copy_group_count - 1 - op->argument) %
                                             MAX_ASYNC_GROUPS]
                   : 0;
    case ACTION_FENCE:
        return MAX(warp->stores_done_stamp,
                   make_stall_stamp(cycle + MAX((int64_t)sm->chip->memory.latencies.l2_cycles,
                                                sm->chip->card->sm.fence_cycles),
                                    STALL_MEMORY));
    case ACTION_SLEEP:
        /* NANOSLEEP wakes at the next multiple of its duration, so the delay is uniform from 0 to
         * that duration. */
        return make_stall_stamp(
            cycle + (int64_t)(op->argument * sm->chip->card->sm.clock_mhz / 1000 *
                              (sample_quantile(&sm->load_store_unit) + 0.5) / QUANTILE_COUNT),
            STALL_BARRIER);
    case ACTION_WARPGROUP_MMA:
    case ACTION_WARPGROUP_MMA_LAST:
        tensor_core_issue_mma(sm, warp, op, cycle);
        return 0;
    case ACTION_WARPGROUP_WAIT:
        return tensor_core_get_wait_stamp(warp, op->argument);
    case ACTION_STEP:
    case ACTION_MBARRIER_WAIT:
        sm->chip->instruction_count--;
        sm->chip->step_work += step_get_cost(warp->next_step - 1);
        if (op->action == ACTION_MBARRIER_WAIT)
            warp->wait_step = warp->next_step - 1;
        else if (warp->next_step[-1].kind >= STEP_BULK_COPY)
            tma_issue_copy(sm, warp, warp->next_step - 1, cycle);
        else
            mbarrier_add_signals(sm, warp, warp->next_step - 1, cycle);
        return 0;
    case ACTION_INTER_BLOCK_WAIT:
        sm->chip->instruction_count--;
        return execute_inter_block_step(&sm->chip->inter_block_sync, warp, warp->next_step - 1,
                                        cycle);
    case ACTION_BARRIER_ARRIVE:
        barrier_record_arrival(sm, warp, op->argument, cycle, false);
        return 0;
    default: /* execute_and_advance() handles the rest, which are more frequent */
        return 0;
    }
}

static inline void set_fixed_latency_scoreboard(struct resident_warp *warp,
                                                const struct decoded_op *op, int64_t cycle)
{
    set_scoreboard(warp, op->write_slot,
                   make_stall_stamp(cycle + op->latency_cycles, STALL_DEPENDENCY));
}

/* Moves the warp from `op`, which issued at `cycle` and ends a run, to its next run. Returns false
 * if it exits. */
static inline bool leave_run(struct sm *sm, struct resident_warp *warp, const struct decoded_op *op,
                             int64_t cycle, int64_t *ready_stamp)
{
    const uint32_t fall_through_index = warp->next_step[-1].first + warp->next_step[-1].count;

    if (!enter_next_run(sm->chip->decoded_kernel, warp)) {
        retire_warp(sm, warp, get_stamp_cycle(*ready_stamp));
        return false;
    }
    if (op->is_branch && warp->next_step[-1].first != fall_through_index)
        *ready_stamp = MAX(*ready_stamp, make_stall_stamp(cycle + sm->chip->card->sm.branch_cycles,
                                                          STALL_DEPENDENCY));
    return true;
}

/* Executes an instruction that has an action or ends a run. Returns the stamp from which the warp
 * may issue again, apart from its scoreboards, or 0 if it exits or waits for other warps. */
[[gnu::always_inline]]
static inline int64_t execute_and_advance(struct sm *sm, struct resident_warp *warp,
                                          const struct decoded_op *op, int64_t cycle)
{
    int64_t ready_stamp = make_stall_stamp(cycle + op->stall_cycles, STALL_DEPENDENCY);

    if (op->action == ACTION_NONE) {
        set_fixed_latency_scoreboard(warp, op, cycle);
    } else if (op->action == ACTION_WRITE_SLOTS || op->action == ACTION_BARRIER) {
        set_result_scoreboards(sm->chip->card, sm->chip->decoded_kernel, warp, op, cycle,
                               make_stall_stamp(cycle + op->latency_cycles, STALL_DEPENDENCY));
    } else if (op->action == ACTION_SHARED) {
        access_shared_memory(sm, warp, op, cycle);
    } else {
        const int64_t blocked_until_stamp = execute_instruction(sm, warp, op, cycle);

        ready_stamp = MAX(ready_stamp, blocked_until_stamp);
    }
    if (++warp->op == warp->run_end && !leave_run(sm, warp, op, cycle, &ready_stamp))
        return 0;
    if (op->action < ACTION_BARRIER)
        return ready_stamp;
    if (op->action == ACTION_BARRIER)
        barrier_record_arrival(sm, warp, op->argument, cycle, true);
    else
        mbarrier_wait_for_signals(sm, warp, warp->wait_step, cycle);
    return 0;
}

/* Attributes the scheduler's idle cycles before `cycle` to the reason for which `warp` waited. */
static inline void record_stall(struct sm *sm, const struct warp_scheduler *scheduler,
                                const struct resident_warp *warp, int pipe, int64_t cycle)
{
    const enum stall_reason throttle_reason = pipe == PIPE_MEMORY ? STALL_MEMORY_QUEUE : STALL_PIPE;

    sm->chip->stall_cycles[get_stamp_cycle(warp->ready_stamp) < cycle
                               ? throttle_reason
                               : get_stamp_reason(warp->ready_stamp)] +=
        cycle - scheduler->issue_free_cycle;
}

[[gnu::always_inline]]
static inline void issue_instruction(struct sm *sm, struct warp_scheduler *scheduler, int position,
                                     int64_t cycle)
{
    struct resident_warp *warp = scheduler->warps[position];
    const struct decoded_op *op = scheduler->next_ops[position];
    const int pipe = scheduler->next_pipes[position];
    const uint64_t warp_bit = 1ULL << position;
    int64_t ready_stamp;

    if (cycle != scheduler->issue_free_cycle)
        record_stall(sm, scheduler, warp, pipe, cycle);
    scheduler->pipe_free_ticks[pipe] =
        MAX(scheduler->pipe_free_ticks[pipe], cycle * PIPE_TICKS_PER_CYCLE) + op->interval_ticks;
    scheduler->issue_free_cycle = cycle + op->issue_cycles;
    scheduler->pipe_request_masks[pipe] ^= warp_bit;
    scheduler->last_issued_mask = warp_bit;
    scheduler->greedy_mask = warp_bit & -(uint64_t)op->keeps_priority;
    if (LIKELY(op->action == ACTION_NONE && op + 1 != warp->run_end)) {
        if (op->write_slot != SLOT_UNREAD)
            set_fixed_latency_scoreboard(warp, op, cycle);
        ready_stamp = make_stall_stamp(cycle + op->stall_cycles, STALL_DEPENDENCY);
        warp->op = op + 1;
    } else {
        ready_stamp = execute_and_advance(sm, warp, op, cycle);
        if (ready_stamp == 0)
            return;
    }
    warp->ready_stamp =
        warp->op->wait_slot == SLOT_ALWAYS_READY
            ? ready_stamp
            : get_scoreboard_ready_stamp(sm->chip->decoded_kernel, warp, ready_stamp);
    scheduler_stall_warp(scheduler, warp, position, cycle);
}

/* Selects a warp among `candidates` whose pipe is free at `cycle`. If there is none, returns false
 * and lowers `*next_cycle` to the cycle in which one of their pipes is free. */
[[gnu::always_inline]]
static inline bool select_warp(const struct warp_scheduler *scheduler, enum scheduler_policy policy,
                               uint64_t candidates, int64_t cycle, int *position,
                               int64_t *next_cycle)
{
    while (candidates) {
        *position = policy_select_warp(policy, candidates, scheduler->last_issued_mask,
                                       scheduler->greedy_mask);

        const int pipe = scheduler->next_pipes[*position];
        const int64_t pipe_cycle =
            (int64_t)((uint64_t)scheduler->pipe_free_ticks[pipe] / PIPE_TICKS_PER_CYCLE);
        if (LIKELY(pipe_cycle <= cycle))
            return true;
        candidates &= ~scheduler->pipe_request_masks[pipe];
        *next_cycle = MIN(*next_cycle, pipe_cycle);
    }
    return false;
}

/* Issues from `cycle` until `end_cycle`, before which no long stall may end. Returns the next cycle
 * with work, apart from long stalls. */
[[gnu::always_inline]]
static inline int64_t issue_until(struct sm *sm, struct warp_scheduler *scheduler,
                                  enum scheduler_policy policy, int64_t cycle, int64_t end_cycle)
{
    uint64_t ready_mask = scheduler->ready_mask;
    int64_t issued_count = 0;

    do {
        int64_t next_cycle = CYCLE_NEVER;
        int position;

        ready_mask |= scheduler_advance_to_cycle(scheduler, cycle);
        if (!LIKELY(cycle >= scheduler->issue_free_cycle)) {
            next_cycle = ready_mask ? scheduler->issue_free_cycle : CYCLE_NEVER;
        } else if (select_warp(scheduler, policy, ready_mask, cycle, &position, &next_cycle)) {
            ready_mask ^= 1ULL << position;
            issue_instruction(sm, scheduler, position, cycle);
            issued_count++;
            cycle = ready_mask ? cycle + 1 : scheduler_get_wheel_wake_cycle(scheduler, cycle);
            continue;
        }
        cycle = scheduler_get_wheel_wake_cycle(scheduler, cycle);
        cycle = MIN(cycle, next_cycle);
    } while (cycle < end_cycle);
    scheduler->ready_mask = ready_mask;
    sm->chip->instruction_count += issued_count;
    return cycle;
}

[[gnu::always_inline]]
static inline void run_scheduler(struct sm *sm, struct warp_scheduler *scheduler,
                                 enum scheduler_policy policy, int64_t end_cycle)
{
    int64_t cycle = scheduler->next_cycle;

    do {
        if (cycle >= scheduler->long_stall_wake_cycle)
            scheduler_wake_long_stalled_warps(scheduler, cycle);

        /* A long stall that starts from now on lasts at least TIMING_WHEEL_CYCLES. */
        const int64_t wake_cycle =
            MIN(scheduler->long_stall_wake_cycle, cycle + TIMING_WHEEL_CYCLES);
        cycle = issue_until(sm, scheduler, policy, cycle, MIN(end_cycle, wake_cycle));
        cycle = MIN(cycle, scheduler->long_stall_wake_cycle);
    } while (cycle < end_cycle);
    scheduler->next_cycle = cycle;
}

[[gnu::always_inline]]
static inline int64_t run_schedulers(struct sm *sm, enum scheduler_policy policy, int64_t end_cycle)
{
    for (;;) {
        struct warp_scheduler *earliest = sm->schedulers;
        int64_t earliest_cycle = earliest->next_cycle;
        int64_t second_cycle = CYCLE_NEVER;

        for (int i = 1; i < sm->scheduler_count; i++) {
            const int64_t cycle = sm->schedulers[i].next_cycle;

            second_cycle = MIN(second_cycle, MAX(cycle, earliest_cycle));
            earliest = cycle < earliest_cycle ? &sm->schedulers[i] : earliest;
            earliest_cycle = MIN(earliest_cycle, cycle);
        }
        sm->other_schedulers_cycle = second_cycle;
        if (earliest_cycle >= end_cycle)
            return earliest_cycle;
        run_scheduler(sm, earliest, policy,
                      MIN(end_cycle, earliest_cycle +
                                         sm->chip->card->model.simulator.scheduler_quantum_cycles));
    }
}

#define RUN_SCHEDULERS_CASE(constant, name, function)                                              \
    case constant:                                                                                 \
        return run_schedulers(sm, constant, end_cycle);

/* The issue loop is compiled once for each policy. */
int64_t sm_run(struct sm *sm, int64_t end_cycle)
{
    switch ((enum scheduler_policy)sm->chip->card->sm.policy) {
    default: /* a card holds no other value */
        POLICIES(RUN_SCHEDULERS_CASE)
    }
}

bool sm_report_deadlock(const struct sm *sm, struct error *err)
{
    for (int block_slot = 0; block_slot < sm->block_slot_count; block_slot++) {
        const struct resident_block *block = sm->blocks[block_slot];

        if (block &&
            !(mbarrier_check_no_waiters(sm, block, err) && barrier_check_no_waiters(block, err)))
            return error_prefix(err, "the simulation deadlocked");
    }
    return error_set(err, "the simulation deadlocked");
}
