#include "sim/core/block_scheduler.h"

#include <math.h>

double get_sm_dispatch_interval_cycles(const struct kernel_instance *instance,
                                       int running_block_count)
{
    const int slot_count = instance->decoded_kernel->occupancy.blocks_per_sm;

    return instance->card->dispatch.sm_cycles +
           instance->card->dispatch.cycles_per_place *
               MAX((double)(slot_count - running_block_count),
                   instance->card->model.dispatch.min_free_slot_fraction * slot_count);
}

/* From the end of a block until the next block in its slot can issue. */
static double get_dispatch_latency_cycles(const struct kernel_instance *instance)
{
    return (double)instance->card->dispatch.latency_cycles +
           instance->card->dispatch.cycles_per_warp *
               (launch_get_warps_per_block(instance->grid.launch) - 1);
}

static int64_t get_next_fixed_block(const struct block_scheduler *scheduler, uint32_t id)
{
    return get_fixed_block(&scheduler->assignment, id,
                           scheduler->sm_states[id].started_block_count);
}

bool block_scheduler_has_block_for_sm(const struct block_scheduler *scheduler, uint32_t id)
{
    return scheduler->next_unfixed_block < scheduler->plan->block_count ||
           get_next_fixed_block(scheduler, id) != NO_BLOCK;
}

static void mark_sm_available(struct block_scheduler *scheduler, uint32_t id)
{
    const struct sm_dispatch_state *state = &scheduler->sm_states[id];

    if (block_scheduler_has_block_for_sm(scheduler, id))
        heap_push(scheduler->arena, &scheduler->available_sms,
                  MAX(state->free_slots.items[0].time, state->next_start_cycle), id);
}

static double get_next_block_weight(const struct block_scheduler *scheduler)
{
    const double *weights = scheduler->plan->block_weights;

    return weights ? weights[scheduler->dispatched_block_count] : 1;
}

/* A weighted block starts when the last block that it represents would start. */
double block_scheduler_get_next_start_cycle(const struct block_scheduler *scheduler)
{
    if (scheduler->available_sms.count == 0)
        return (double)CYCLE_NEVER;
    return MAX(scheduler->available_sms.items[0].time,
               scheduler->chip_next_start_cycle +
                   (get_next_block_weight(scheduler) - 1) *
                       scheduler->instance->card->dispatch.chip_cycles);
}

/* The blocks that a weighted block represents may have started while its SM was full. Crediting
 * that time lets the SM start several blocks back to back, as any SM of the whole chip can. */
static void advance_chip_dispatch_cycle(struct block_scheduler *scheduler, double start_cycle)
{
    const double cycles = scheduler->instance->card->dispatch.chip_cycles;
    const double represented_cycles = (get_next_block_weight(scheduler) - 1) * cycles;
    const double earliest_cycle =
        start_cycle -
        represented_cycles * scheduler->instance->decoded_kernel->occupancy.blocks_per_sm;

    scheduler->chip_next_start_cycle =
        MAX(scheduler->chip_next_start_cycle + represented_cycles, earliest_cycle) + cycles;
}

/* An SM reports its free slots only when a block ends, so the warp slots of warps that exited early
 * stay unused until then. */
static void publish_free_slots(struct block_scheduler *scheduler, uint32_t id, int live_warp_count,
                               double cycle)
{
    const struct occupancy *occupancy = &scheduler->instance->decoded_kernel->occupancy;
    struct sm_dispatch_state *state = &scheduler->sm_states[id];
    const size_t previous_free_count = state->free_slots.count;
    const int free_slot_count =
        MIN((occupancy->warp_slot_count - live_warp_count) /
                (int)launch_get_warps_per_block(scheduler->instance->grid.launch),
            occupancy->block_slot_count - state->block_count);

    while ((int)state->free_slots.count < free_slot_count)
        heap_push(scheduler->arena, &state->free_slots, cycle,
                  state->withheld_slots.count
                      ? state->withheld_slots.items[--state->withheld_slots.count]
                      : state->used_slot_count++);
    if (previous_free_count == 0 && state->free_slots.count)
        mark_sm_available(scheduler, id);
}

struct block_scheduler block_scheduler_new(struct chip_state *chip,
                                           const struct kernel_instance *instance,
                                           const struct sample_plan *plan, int64_t sm_count)
{
    struct block_scheduler scheduler = {
        chip->arena,
        instance,
        plan,
        .sm_states = ARENA_NEW(chip->arena, struct sm_dispatch_state, sm_count),
        .assignment = { plan->policy, plan->block_count, sm_count,
                        instance->decoded_kernel->occupancy.blocks_per_sm },
    };

    scheduler.next_unfixed_block = count_fixed_blocks(&scheduler.assignment);
    for (uint32_t id = 0; id < sm_count; id++) {
        scheduler.sm_states[id].sm =
            sm_new(chip, id, instance->decoded_kernel->occupancy.block_slot_count);
        publish_free_slots(&scheduler, id, 0, 0);
    }
    return scheduler;
}

struct block_event block_scheduler_dispatch_block(struct block_scheduler *scheduler,
                                                  double start_cycle)
{
    const struct kernel_instance *instance = scheduler->instance;
    const struct sample_plan *plan = scheduler->plan;
    const size_t warp_count = launch_get_warps_per_block(instance->grid.launch);
    const uint32_t id = heap_pop(&scheduler->available_sms).id;
    const int64_t fixed_block = get_next_fixed_block(scheduler, id);
    const int64_t block_index =
        fixed_block != NO_BLOCK ? fixed_block : scheduler->next_unfixed_block++;
    struct sm_dispatch_state *state = &scheduler->sm_states[id];
    const uint32_t block_slot = heap_pop(&state->free_slots).id;

    sm_start_block(state->sm, block_slot,
                   plan->warp_paths ? plan->warp_paths + (size_t)block_index * warp_count
                                    : get_instance_paths(instance)->warp_paths +
                                          grid_get_class(&instance->grid, block_index) * warp_count,
                   get_next_block_weight(scheduler), (int64_t)start_cycle);
    state->block_count++;
    state->started_block_count++;
    /* nextafter() breaks a tie in favour of the other SMs. */
    state->next_start_cycle = nextafter(
        start_cycle + get_sm_dispatch_interval_cycles(instance, state->running_block_count),
        INFINITY);
    if (state->free_slots.count)
        mark_sm_available(scheduler, id);
    while (scheduler->available_sms.count &&
           !block_scheduler_has_block_for_sm(scheduler, scheduler->available_sms.items[0].id))
        heap_pop(&scheduler->available_sms);
    advance_chip_dispatch_cycle(scheduler, start_cycle);
    scheduler->dispatched_block_count++;
    return (struct block_event){ block_index, id, block_slot, start_cycle };
}

void block_scheduler_release_slot(struct block_scheduler *scheduler,
                                  const struct block_completion *completion)
{
    struct sm_dispatch_state *state = &scheduler->sm_states[completion->sm_id];

    state->running_block_count = --state->block_count;
    VEC_PUSH(scheduler->arena, &state->withheld_slots, completion->block_slot);
    /* A block with no instructions completes as it starts, and other blocks may have started since.
     */
    publish_free_slots(
        scheduler, completion->sm_id, MAX(completion->live_warp_count, state->sm->live_warp_count),
        (double)completion->cycle + get_dispatch_latency_cycles(scheduler->instance));
}
