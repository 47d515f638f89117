/* The block scheduler, which assigns the blocks of a launch to SMs. A block starts at
 *
 *     max(end of the slot's previous block + dispatch latency,
 *         previous start on the SM + SM dispatch interval,
 *         previous start on the chip + dispatch.chip_cycles)
 *
 * on the SM that has been available for longest, and models/system/dispatch_policy.h says which
 * block that is. The default spreads a partial wave evenly over the SMs, as the hardware's
 * most-room policy does. */
#ifndef SIM_CORE_BLOCK_SCHEDULER_H
#define SIM_CORE_BLOCK_SCHEDULER_H

#include "base/heap.h"
#include "sim/core/sample_plan.h"
#include "sim/core/sm.h"

struct sm_dispatch_state {
    struct sm *sm;
    struct heap free_slots;       /* by the earliest start of a block in each */
    VEC(uint32_t) withheld_slots; /* empty, but unavailable until enough warp slots are free */
    uint32_t used_slot_count;
    int64_t started_block_count;
    double next_start_cycle;
    int block_count;
    int running_block_count; /* of those, the blocks that started before the current epoch */
};

struct block_scheduler {
    struct arena *arena;
    const struct kernel_instance *instance;
    const struct sample_plan *plan;
    struct sm_dispatch_state *sm_states;
    struct heap available_sms; /* the SMs with a free slot, by their earliest block start */
    struct grid_assignment assignment;
    int64_t next_unfixed_block; /* the first block with no fixed SM that has not started */
    int64_t dispatched_block_count;
    double chip_next_start_cycle;
};

/* Creates `sm_count` empty SMs on `chip`. */
struct block_scheduler block_scheduler_new(struct chip_state *chip,
                                           const struct kernel_instance *instance,
                                           const struct sample_plan *plan, int64_t sm_count);

/* Whether SM `id` starts another block once it has a free slot. */
bool block_scheduler_has_block_for_sm(const struct block_scheduler *scheduler, uint32_t id);

/* CYCLE_NEVER if every block is dispatched or no slot is free. */
double block_scheduler_get_next_start_cycle(const struct block_scheduler *scheduler);

/* Starts the next block at `start_cycle`, which is block_scheduler_get_next_start_cycle(). */
struct block_event block_scheduler_dispatch_block(struct block_scheduler *scheduler,
                                                  double start_cycle);

void block_scheduler_release_slot(struct block_scheduler *scheduler,
                                  const struct block_completion *completion);

/* The minimum time between two block starts on an SM, which grows with its free slots:
 *
 *     dispatch.sm_cycles + dispatch.cycles_per_place x max(free slots, f x all slots)
 *
 * where f is the model constant dispatch.min_free_slot_fraction. */
double get_sm_dispatch_interval_cycles(const struct kernel_instance *instance,
                                       int running_block_count);

#endif
