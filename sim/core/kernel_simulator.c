#include "sim/core/kernel_simulator.h"

#include <string.h>

#include "sim/core/block_scheduler.h"

/* The fractional part of the golden ratio, times 2^32. Its multiples are evenly distributed. */
static constexpr uint32_t GOLDEN_RATIO_PHASE = 0x9e3779b9;

struct sm_run_state {
    int64_t next_cycle; /* the next cycle with work */
    int64_t end_cycle;  /* of its last completed block */
    int64_t last_sample_cycle;
    int sampled_warp_count;
};

struct kernel_simulator {
    const struct kernel_instance *instance;
    const struct sample_plan *plan;
    struct kernel_stats *stats;
    struct chip_state chip;
    struct block_scheduler block_scheduler;
    struct sm_run_state *run_states;
    VEC(uint32_t) active_sm_indices; /* the SMs that have a block */
    int64_t in_phase_cycle;          /* the last epoch before the SMs drift apart */
    uint32_t rotation_phase;         /* the first of those to run, as a fraction of 2^32 */
};

static void report_block_event(const struct kernel_simulator *simulator, struct block_event event)
{
    if (simulator->plan->on_block_event)
        simulator->plan->on_block_event(simulator->plan->context, event);
}

static void dispatch_due_blocks(struct kernel_simulator *simulator, int64_t end_cycle)
{
    struct block_scheduler *scheduler = &simulator->block_scheduler;

    for (double cycle;
         (cycle = block_scheduler_get_next_start_cycle(scheduler)) < (double)end_cycle;) {
        const struct block_event event = block_scheduler_dispatch_block(scheduler, cycle);

        report_block_event(simulator, event);
        if (scheduler->sm_states[event.sm_id].block_count == 1)
            VEC_PUSH(simulator->chip.arena, &simulator->active_sm_indices, event.sm_id);
        simulator->run_states[event.sm_id].next_cycle = 0;
        if (simulator->plan->issue_rates &&
            event.block_index == simulator->plan->checkpoint_block_indices[0])
            memset(simulator->plan->issue_rates, 0,
                   (simulator->instance->decoded_kernel->occupancy.warp_slot_count + 1) *
                       sizeof *simulator->plan->issue_rates);
        for (int i = 0; i < CHECKPOINT_COUNT; i++)
            if (event.block_index == simulator->plan->checkpoint_block_indices[i])
                simulator->stats->checkpoints[i] =
                    (struct progress_checkpoint){ cycle,
                                                  (double)simulator->chip.instruction_count };
    }
}

static void release_completed_blocks(struct kernel_simulator *simulator)
{
    size_t active_count = 0;

    VEC_FOR_EACH (completion, &simulator->chip.completed_blocks) {
        struct sm_run_state *state = &simulator->run_states[completion->sm_id];

        report_block_event(simulator,
                           (struct block_event){ -1, completion->sm_id, completion->block_slot,
                                                 (double)completion->cycle });
        state->end_cycle = MAX(state->end_cycle, completion->cycle);
        block_scheduler_release_slot(&simulator->block_scheduler, completion);
    }
    simulator->chip.completed_blocks.count = 0;
    VEC_FOR_EACH (id, &simulator->active_sm_indices)
        if (simulator->block_scheduler.sm_states[*id].block_count)
            simulator->active_sm_indices.items[active_count++] = *id;
    simulator->active_sm_indices.count = active_count;
}

/* Attributes the cycles since the SM's last sample, and `issued_count`, to the warp count that the
 * SM had at that sample. */
static void record_issue_rate(const struct kernel_simulator *simulator, uint32_t id,
                              int64_t end_cycle, int64_t issued_count)
{
    const struct sm_dispatch_state *dispatch_state = &simulator->block_scheduler.sm_states[id];
    const int pending_block_count =
        block_scheduler_has_block_for_sm(&simulator->block_scheduler, id)
            ? (int)dispatch_state->free_slots.count
            : 0;
    struct sm_run_state *state = &simulator->run_states[id];
    struct issue_rate_sample *sample = &simulator->plan->issue_rates[state->sampled_warp_count];

    /* An epoch is repeated if a block starts in the slot of one that ended in it. */
    end_cycle = MAX(end_cycle, state->last_sample_cycle);
    sample->warp_cycles +=
        (double)((end_cycle - state->last_sample_cycle) * state->sampled_warp_count);
    sample->instruction_count += (double)issued_count;
    state->last_sample_cycle = end_cycle;
    state->sampled_warp_count = dispatch_state->sm->live_warp_count +
                                pending_block_count * dispatch_state->sm->warps_per_block;
}

/* Returns the next cycle in which SM `id` has work. */
static int64_t run_sm(struct kernel_simulator *simulator, uint32_t id, int64_t end_cycle)
{
    struct sm_dispatch_state *dispatch_state = &simulator->block_scheduler.sm_states[id];
    struct sm_run_state *state = &simulator->run_states[id];
    const int64_t previous_count = simulator->chip.instruction_count;

    dispatch_state->running_block_count = dispatch_state->block_count;
    if (state->next_cycle >= end_cycle)
        return state->next_cycle;
    if (simulator->plan->issue_rates)
        record_issue_rate(simulator, id, end_cycle - EPOCH_CYCLES, 0);
    state->next_cycle = sm_run(dispatch_state->sm, end_cycle);
    if (simulator->plan->issue_rates)
        record_issue_rate(simulator, id, end_cycle,
                          simulator->chip.instruction_count - previous_count);
    return state->next_cycle;
}

/* Returns the next cycle in which an SM has work. The SMs reach the bandwidth queues in the order
 * in which they run, so that order is rotated in each epoch to make the arbitration fair. */
static int64_t run_sms(struct kernel_simulator *simulator, int64_t end_cycle)
{
    const size_t count = simulator->active_sm_indices.count;
    int64_t next_cycle = CYCLE_NEVER;

    simulator->rotation_phase += GOLDEN_RATIO_PHASE;

    size_t index = (uint64_t)simulator->rotation_phase * count >> UINT32_WIDTH;
    for (size_t i = 0; i < count; i++) {
        const int64_t cycle =
            run_sm(simulator, simulator->active_sm_indices.items[index], end_cycle);

        next_cycle = MIN(next_cycle, cycle);
        index = index + 1 < count ? index + 1 : 0;
    }
    return next_cycle;
}

static void update_drift(struct kernel_simulator *simulator)
{
    const struct sample_plan *plan = simulator->plan;
    struct chip_memory *memory = &simulator->chip.memory;

    if (simulator->block_scheduler.dispatched_block_count <= plan->drift.first_block_index)
        simulator->in_phase_cycle = memory->epoch_start_cycle;

    const double cycles =
        MIN(plan->drift.rate * (double)(memory->epoch_start_cycle - simulator->in_phase_cycle),
            plan->drift.max_cycles);
    for (int queue = 0; cycles > 0 && queue < CHIP_QUEUE_COUNT; queue++)
        memory->bandwidth_queues[queue].spread_cycles = cycles;
}

/* Simulates the epoch that contains `cycle`. Returns the next cycle with work, or CYCLE_NEVER. */
static int64_t simulate_epoch(struct kernel_simulator *simulator, int64_t cycle)
{
    struct chip_memory *memory = &simulator->chip.memory;

    memory->epoch_start_cycle = MAX(cycle / EPOCH_CYCLES * EPOCH_CYCLES, memory->epoch_start_cycle);
    update_drift(simulator);
    dispatch_due_blocks(simulator, memory->epoch_start_cycle + EPOCH_CYCLES);

    const int64_t next_cycle = run_sms(simulator, memory->epoch_start_cycle + EPOCH_CYCLES);
    if (simulator->chip.completed_blocks.count)
        release_completed_blocks(simulator);

    const double start_cycle = block_scheduler_get_next_start_cycle(&simulator->block_scheduler);
    return start_cycle < (double)next_cycle ? (int64_t)start_cycle : next_cycle;
}

static void collect_kernel_stats(const struct kernel_simulator *simulator, int64_t sm_count)
{
    const struct chip_memory *memory = &simulator->chip.memory;
    struct kernel_stats *stats = simulator->stats;

    stats->cycles = memory->stores_drained_cycle;
    for (int queue = 0; queue < CHIP_QUEUE_COUNT; queue++)
        stats->cycles = MAX(stats->cycles, memory->bandwidth_queues[queue].free_cycle +
                                               memory->bandwidth_queues[queue].deferred_cycles);
    for (int64_t i = 0; i < sm_count; i++) {
        stats->last_sm_cycles =
            MAX(stats->last_sm_cycles, (double)simulator->run_states[i].end_cycle);
        stats->mean_sm_cycles += (double)simulator->run_states[i].end_cycle / (double)sm_count;
    }
    stats->cycles = MAX(stats->cycles, stats->last_sm_cycles);
    stats->instruction_count = (double)simulator->chip.instruction_count;
    stats->critical_section_cycles = simulator->chip.inter_block_sync.critical_section_cycles.mean;
    stats->has_look_backs = simulator->chip.inter_block_sync.publish_age_cycles.sample_count > 0;
    stats->step_work = (double)simulator->chip.step_work;
    for (int reason = 0; reason < STALL_REASON_COUNT; reason++)
        stats->stall_cycles[reason] = (double)simulator->chip.stall_cycles[reason];
}

bool simulate_kernel(const struct kernel_instance *instance, const struct sample_plan *plan,
                     struct kernel_stats *stats, struct error *err)
{
    struct arena *arena = arena_new();
    const int64_t sm_count = MIN(plan->sm_count, plan->block_count);
    struct kernel_simulator simulator = {
        .instance = instance,
        .plan = plan,
        .stats = stats,
        .chip = { .arena = arena,
                  .card = instance->card,
                  .decoded_kernel = instance->decoded_kernel,
                  .inter_block_sync = inter_block_sync_new(instance, sm_count) },
        .run_states = ARENA_NEW(arena, struct sm_run_state, sm_count),
    };
    struct chip_state *chip = &simulator.chip;
    bool is_at_work_limit = false;
    bool ok = true;

    *stats = (struct kernel_stats){};
    chip_memory_init(&chip->memory, instance->card, &instance->access_costs);
    simulator.block_scheduler = block_scheduler_new(chip, instance, plan, sm_count);

    for (int64_t cycle = 0; ok && cycle < CYCLE_NEVER && !is_at_work_limit;) {
        cycle = simulate_epoch(&simulator, cycle);
        is_at_work_limit =
            plan->max_work && chip->instruction_count + chip->step_work >= plan->max_work;
        ok = !instance->cancel_token || cancel_token_check(instance->cancel_token, err);
    }

    collect_kernel_stats(&simulator, sm_count);
    if (simulator.active_sm_indices.count && is_at_work_limit)
        stats->cycles = (double)(chip->memory.epoch_start_cycle + EPOCH_CYCLES);
    else if (simulator.active_sm_indices.count && ok)
        ok = sm_report_deadlock(
            simulator.block_scheduler.sm_states[simulator.active_sm_indices.items[0]].sm, err);
    arena_free(arena);
    return ok;
}
