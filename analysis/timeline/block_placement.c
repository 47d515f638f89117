#include "analysis/timeline/block_placement.h"

#include "base/arithmetic.h"
#include "sim/sampling/block_sampling.h"

struct placement_recorder {
    struct placed_block *blocks;
    int64_t *block_index_by_slot; /* the block in each block slot of each SM */
    int block_slot_count;
};

static void record_block_event(void *context, struct block_event event)
{
    const struct placement_recorder *recorder = context;
    int64_t *slot_block =
        &recorder->block_index_by_slot[(size_t)event.sm_id * recorder->block_slot_count +
                                       event.block_slot];

    if (event.block_index < 0) {
        recorder->blocks[*slot_block].end_time =
            MAX(event.cycle, recorder->blocks[*slot_block].start_time);
        return;
    }
    *slot_block = event.block_index;
    recorder->blocks[event.block_index] =
        (struct placed_block){ event.sm_id, event.cycle, event.cycle };
}

static double count_prefix_instructions(const struct scaled_grid *grid,
                                        const struct launch_paths *paths, int64_t block_count)
{
    double instruction_count = 0;

    for (int64_t block = 0; block < block_count; block++)
        instruction_count += paths->class_instruction_counts[grid_get_class(grid, block)];
    return instruction_count;
}

/* A prefix of the grid is rounded down to whole waves if possible, to avoid an artificial tail. */
static int64_t count_blocks_within_budget(const struct kernel_instance *instance,
                                          int64_t max_block_count, double instruction_count)
{
    const int64_t blocks_per_wave =
        instance->card->chip.sms * instance->decoded_kernel->occupancy.blocks_per_sm;
    int64_t count = 0;

    for (; count < max_block_count; count++) {
        instruction_count -= get_instance_paths(instance)
                                 ->class_instruction_counts[grid_get_class(&instance->grid, count)];
        if (instruction_count < 0)
            break;
    }
    return count < instance->grid.block_count && count > blocks_per_wave
               ? count / blocks_per_wave * blocks_per_wave
               : count;
}

/* Returns the prefix's fraction of the launch's instructions, counting one extra per block so that
 * empty blocks have weight. */
static double compute_prefix_fraction(const struct kernel_instance *instance, int64_t block_count)
{
    return (count_prefix_instructions(&instance->grid, get_instance_paths(instance), block_count) +
            (double)block_count) /
           (grid_sum_over_blocks(&instance->grid,
                                 get_instance_paths(instance)->class_instruction_counts) +
            (double)instance->grid.block_count);
}

const struct block_placement *block_placement_new(struct arena *arena,
                                                  const struct kernel_instance *instance,
                                                  bool exact, struct placement_budget *budget)
{
    const int64_t max_block_count = MIN(instance->grid.block_count, budget->block_count);
    const double required_ratio =
        count_prefix_instructions(&instance->grid, get_instance_paths(instance), max_block_count) /
        MAX(budget->instruction_count, 1.0);
    const double ratio =
        exact ? 1
              : MAX(MIN(required_ratio,
                        instance->decoded_kernel->launch_profile->block_instruction_count /
                            launch_get_warps_per_block(instance->grid.launch) /
                            (double)instance->card->model.timeline.min_warp_instructions),
                    1.0);
    const int64_t count =
        count_blocks_within_budget(instance, max_block_count, budget->instruction_count * ratio);
    if (count == 0)
        return nullptr;

    struct arena *scratch = arena_new();
    const int block_slot_count = instance->decoded_kernel->occupancy.block_slot_count;
    uint32_t *classes = ARENA_NEW(scratch, uint32_t, count);
    for (int64_t block = 0; block < count; block++)
        classes[block] = grid_get_class(&instance->grid, block);

    const struct block_sample sample = build_block_sample(
        scratch, instance, classes, count, (struct path_reduction){ REDUCE_BY_THINNING, ratio });
    const struct block_placement placement = { ARENA_NEW(arena, struct placed_block, count),
                                              count, MIN(instance->card->chip.sms, count),
                                              ratio > 1 };
    struct placement_recorder recorder = { placement.blocks,
                                           ARENA_NEW(
                                               scratch, int64_t,
                                               (size_t)(placement.sm_count * block_slot_count)),
                                           block_slot_count };
    const struct sample_plan plan = { .sm_count = instance->card->chip.sms,
                                      .block_count = count,
                                      .policy =
                                          (enum dispatch_policy)instance->card->dispatch.policy,
                                      .warp_paths = sample.warp_paths,
                                      .on_block_event = record_block_event,
                                      .context = &recorder };
    struct kernel_stats stats;
    struct error stall_error; /* the full launch completed, so only a prefix can stall */
    const bool ok = simulate_kernel(instance, &plan, &stats, &stall_error);

    arena_free(scratch);
    budget->block_count -= count;
    budget->instruction_count -= sample.instruction_count;

    const double scale =
        MIN(compute_prefix_fraction(instance, count), 1.0) / MAX(stats.cycles, 1.0);
    for (int64_t i = 0; i < count; i++) {
        placement.blocks[i].start_time *= scale;
        placement.blocks[i].end_time *= scale;
    }
    return ok ? arena_copy(arena, &placement, 1, sizeof placement) : nullptr;
}
