#include "sim/sampling/fluid_model.h"

#include <math.h>
#include <string.h>

#include "base/heap.h"
#include "models/policy.h"

struct fluid_block {
    const float *next_warp_length; /* of the warp that ends next; NULL if all end together */
    double work_scale;
    double remaining_instruction_count; /* per warp, until the next warp ends */
    double warp_ipc;
    int warp_count;
};

struct fluid_sm {
    struct fluid_block *blocks; /* in order of increasing priority */
    int block_count, warp_count;
    int64_t id, started_block_count;
    double cycle;
};

struct fluid_model {
    const struct kernel_instance *instance;
    const double *ipc_by_warp_count;
    double priority_fraction;
    bool is_oldest_first;
    const uint32_t *classes;
    struct grid_assignment assignment;
    int64_t visit_count, visited_count;
    double block_stride, blocks_per_wave;
    double remaining_work;
};

/* The issue rate over a range of warp counts. */
struct issue_rate_bin {
    double warp_cycles, cycles, instruction_count;
};

/* With more warps, no warp is faster and the SM is not slower. */
static bool are_bins_monotonic(struct issue_rate_bin fewer, struct issue_rate_bin more)
{
    return fewer.instruction_count > 0 && more.instruction_count > 0 &&
           more.warp_cycles * fewer.instruction_count >=
               fewer.warp_cycles * more.instruction_count &&
           more.cycles * fewer.instruction_count <= fewer.cycles * more.instruction_count;
}

/* The SM's IPC for each warp count, by isotonic regression: adjacent bins are pooled until they are
 * monotonic. Below the sampled range the rate per warp is constant, and above it the rate per
 * SM. */
static const double *fit_ipc_curve(struct arena *arena, const struct issue_rate_sample *issue_rates,
                                   int max_warp_count)
{
    struct issue_rate_bin *bins = ARENA_NEW(arena, struct issue_rate_bin, max_warp_count + 1);
    double *warp_cpi = ARENA_NEW(arena, double, max_warp_count + 1);
    double *ipc_by_warp_count = ARENA_NEW(arena, double, max_warp_count + 1);
    int count = 0;

    for (int warp_count = 1; warp_count <= max_warp_count; warp_count++) {
        struct issue_rate_bin bin = { issue_rates[warp_count].warp_cycles,
                                      issue_rates[warp_count].warp_cycles / warp_count,
                                      issue_rates[warp_count].instruction_count };

        for (; count > 0 && !are_bins_monotonic(bins[count - 1], bin); count--) {
            bin.warp_cycles += bins[count - 1].warp_cycles;
            bin.cycles += bins[count - 1].cycles;
            bin.instruction_count += bins[count - 1].instruction_count;
        }
        bins[count++] = bin;
    }

    double from_warp_count = 0;
    double from_cpi = 0;
    int warp_count = 1;
    for (int i = 0; i < count && bins[i].instruction_count > 0; i++) {
        const double to_warp_count = bins[i].warp_cycles / bins[i].cycles;
        const double to_cpi = bins[i].warp_cycles / bins[i].instruction_count;

        for (; warp_count <= to_warp_count && warp_count <= max_warp_count; warp_count++)
            warp_cpi[warp_count] = i ? from_cpi + (to_cpi - from_cpi) *
                                                      (warp_count - from_warp_count) /
                                                      (to_warp_count - from_warp_count)
                                     : to_cpi;
        from_warp_count = to_warp_count;
        from_cpi = to_cpi;
    }
    for (; from_warp_count > 0 && warp_count <= max_warp_count; warp_count++)
        warp_cpi[warp_count] = from_cpi * warp_count / from_warp_count;
    for (warp_count = 1; warp_count <= max_warp_count; warp_count++)
        ipc_by_warp_count[warp_count] =
            MAX(warp_cpi[warp_count] > 0 ? warp_count / warp_cpi[warp_count] : warp_count,
                ipc_by_warp_count[warp_count - 1]);
    return ipc_by_warp_count;
}

static void start_block(const struct fluid_model *fluid, struct fluid_sm *sm, uint32_t class,
                        double work_scale)
{
    const struct kernel_instance *instance = fluid->instance;
    const int warp_count = (int)launch_get_warps_per_block(instance->grid.launch);
    const float *lengths =
        get_instance_paths(instance)->warp_lengths + (size_t)class * (size_t)warp_count;
    const bool has_barriers = instance->decoded_kernel->launch_profile->kernel->barrier_count > 0;

    if (fluid->is_oldest_first)
        memmove(sm->blocks + 1, sm->blocks, (size_t)sm->block_count * sizeof *sm->blocks);
    sm->blocks[fluid->is_oldest_first ? 0 : sm->block_count] = (struct fluid_block){
        .next_warp_length = has_barriers ? nullptr : lengths,
        .work_scale = work_scale,
        .remaining_instruction_count =
            work_scale *
            (has_barriers
                 ? get_instance_paths(instance)->class_instruction_counts[class] / warp_count
                 : lengths[0]),
        .warp_count = warp_count,
    };
    sm->block_count++;
    sm->started_block_count++;
    sm->warp_count += warp_count;
}

static uint32_t visit_next_block(struct fluid_model *fluid)
{
    const int64_t visit = fluid->visited_count++;

    return fluid->classes ? fluid->classes[visit]
                          : grid_get_class(&fluid->instance->grid,
                                           (int64_t)((double)visit * fluid->block_stride));
}

/* Far from the end of a large grid, one block is scaled up to represent a chunk of consecutive
 * blocks. It is the last block that doubled the chunk's work, so that a block is chosen in
 * proportion to its work. */
static void start_chunk(struct fluid_model *fluid, struct fluid_sm *sm)
{
    const struct launch_paths *paths = get_instance_paths(fluid->instance);
    const double warp_count = launch_get_warps_per_block(fluid->instance->grid.launch);
    const double max_slot_work =
        fluid->remaining_work /
        (fluid->instance->card->model.fluid.chunk_waves * fluid->blocks_per_wave);
    uint32_t chosen_class = 0;
    double work = 0, work_at_choice = 0;
    /* A block occupies its slot until its longest warp ends. */
    double slot_work = 0, last_slot_work;

    do {
        const uint32_t class = visit_next_block(fluid);

        last_slot_work = fluid->block_stride * paths->class_max_lengths[class] * warp_count;
        slot_work += last_slot_work;
        work += fluid->block_stride * MAX(paths->class_instruction_counts[class], 1.0);
        if (work >= 2 * work_at_choice) {
            chosen_class = class;
            work_at_choice = work;
        }
    } while (fluid->visited_count < fluid->visit_count &&
             slot_work + last_slot_work < max_slot_work);
    fluid->remaining_work -= work;
    start_block(fluid, sm, chosen_class,
                work / MAX(paths->class_instruction_counts[chosen_class], 1.0));
}

/* Under a static policy. In a large grid, each visited block represents block_stride blocks of its
 * SM. */
static int64_t get_next_static_block(const struct fluid_model *fluid, const struct fluid_sm *sm)
{
    return get_fixed_block(&fluid->assignment, sm->id,
                           (int64_t)((double)sm->started_block_count * fluid->block_stride));
}

static void start_next_block(struct fluid_model *fluid, struct fluid_sm *sm)
{
    if (is_static_policy(fluid->assignment.policy))
        start_block(fluid, sm,
                    grid_get_class(&fluid->instance->grid, get_next_static_block(fluid, sm)),
                    fluid->block_stride);
    else
        start_chunk(fluid, sm);
}

static bool can_start_block(const struct fluid_model *fluid, const struct fluid_sm *sm)
{
    const struct occupancy *occupancy = &fluid->instance->decoded_kernel->occupancy;
    const bool has_next_block = is_static_policy(fluid->assignment.policy)
                                    ? get_next_static_block(fluid, sm) != NO_BLOCK
                                    : fluid->visited_count < fluid->visit_count;

    return has_next_block && sm->block_count < occupancy->block_slot_count &&
           sm->warp_count + (int)launch_get_warps_per_block(fluid->instance->grid.launch) <=
               occupancy->warp_slot_count;
}

/* Advances `sm` until the next warp exits, and returns that warp's block. */
static struct fluid_block *advance_to_next_warp_exit(const struct fluid_model *fluid,
                                                     struct fluid_sm *sm)
{
    const double fair_ipc =
        (1 - fluid->priority_fraction) * fluid->ipc_by_warp_count[sm->warp_count] / sm->warp_count;
    struct fluid_block *first = &sm->blocks[sm->block_count - 1];
    int preferred_warp_count = 0;

    for (struct fluid_block *block = first + 1; block-- > sm->blocks;
         preferred_warp_count += block->warp_count) {
        block->warp_ipc =
            fair_ipc + fluid->priority_fraction / block->warp_count *
                           (fluid->ipc_by_warp_count[preferred_warp_count + block->warp_count] -
                            fluid->ipc_by_warp_count[preferred_warp_count]);
        if (block->remaining_instruction_count * first->warp_ipc <
            first->remaining_instruction_count * block->warp_ipc)
            first = block;
    }

    const double cycles = MAX(first->remaining_instruction_count, 0.0) / first->warp_ipc;
    for (int i = 0; i < sm->block_count; i++)
        sm->blocks[i].remaining_instruction_count -= cycles * sm->blocks[i].warp_ipc;
    sm->cycle += cycles;
    return first;
}

/* Advances `sm` until one of its blocks ends; no block can start on it earlier. Returns that
 * cycle. */
static double end_next_block(const struct fluid_model *fluid, struct fluid_sm *sm)
{
    struct fluid_block *block;

    do {
        block = advance_to_next_warp_exit(fluid, sm);
        for (block->remaining_instruction_count = 0;
             block->remaining_instruction_count == 0 && block->warp_count > 0;) {
            sm->warp_count--;
            if (--block->warp_count > 0 && block->next_warp_length) {
                block->remaining_instruction_count =
                    block->work_scale * (block->next_warp_length[1] - block->next_warp_length[0]);
                block->next_warp_length++;
            }
        }
    } while (block->warp_count > 0);
    sm->block_count--;
    memmove(block, block + 1, (size_t)(sm->blocks + sm->block_count - block) * sizeof *block);
    return sm->cycle;
}

static void start_first_wave(struct fluid_model *fluid, struct fluid_sm *states)
{
    const struct grid_assignment *assignment = &fluid->assignment;

    for (int64_t i = 0; i < assignment->sm_count * assignment->blocks_per_sm; i++) {
        struct fluid_sm *sm =
            &states[assignment->policy == DISPATCH_FILL_FIRST ? i / assignment->blocks_per_sm
                                                              : i % assignment->sm_count];

        if (can_start_block(fluid, sm))
            start_next_block(fluid, sm);
    }
}

struct fluid_result simulate_fluid_model(const struct kernel_instance *instance,
                                         const struct issue_rate_sample *issue_rates,
                                         int64_t sm_count, const uint32_t *classes,
                                         int64_t block_count)
{
    struct arena *arena = arena_new();
    const struct occupancy *occupancy = &instance->decoded_kernel->occupancy;
    const int64_t visit_count = MIN(block_count, instance->card->model.fluid.max_visited_blocks);
    const bool merges_blocks =
        !classes && block_count * launch_get_warps_per_block(instance->grid.launch) >
                        instance->card->model.fluid.max_unmerged_warps;
    struct fluid_model fluid = {
        .instance = instance,
        .ipc_by_warp_count = fit_ipc_curve(arena, issue_rates, occupancy->warp_slot_count),
        .priority_fraction = instance->card->sm.policy == POLICY_ROUND_ROBIN
                                 ? 0
                                 : instance->card->model.fluid.priority_fraction,
        .is_oldest_first = instance->card->sm.policy == POLICY_GREEDY_OLDEST,
        .classes = classes,
        .assignment = { classes ? DISPATCH_FIRST_AVAILABLE
                                : (enum dispatch_policy)instance->card->dispatch.policy,
                        block_count, sm_count, occupancy->blocks_per_sm },
        .visit_count = visit_count,
        .block_stride = (double)block_count / (double)visit_count,
        .blocks_per_wave = (double)(sm_count * occupancy->blocks_per_sm),
        .remaining_work =
            merges_blocks
                ? grid_sum_over_blocks(&instance->grid,
                                       get_instance_paths(instance)->class_instruction_counts)
                : 0,
    };
    struct fluid_sm *states = ARENA_NEW(arena, struct fluid_sm, sm_count);
    struct heap ends = {};
    struct fluid_result result = {};

    for (int64_t id = 0; id < sm_count; id++)
        states[id] =
            (struct fluid_sm){ ARENA_NEW(arena, struct fluid_block, occupancy->block_slot_count),
                              .id = id };
    start_first_wave(&fluid, states);
    for (uint32_t id = 0; id < sm_count && states[id].block_count; id++)
        heap_push(arena, &ends, end_next_block(&fluid, &states[id]), id);
    while (ends.count) {
        const uint32_t id = heap_pop(&ends).id;

        result.last_sm_cycles = states[id].cycle;
        while (can_start_block(&fluid, &states[id]))
            start_next_block(&fluid, &states[id]);
        if (states[id].block_count)
            heap_push(arena, &ends, end_next_block(&fluid, &states[id]), id);
    }
    for (int64_t id = 0; id < sm_count; id++)
        result.mean_sm_cycles += states[id].cycle / (double)sm_count;
    arena_free(arena);
    return result;
}
