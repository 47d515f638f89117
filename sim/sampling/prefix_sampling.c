#include "sim/sampling/prefix_sampling.h"

#include "base/heap.h"
#include "sim/sampling/block_sampling.h"

bool needs_prefix_sampling(const struct kernel_instance *instance, uint32_t heaviest_class)
{
    const double max_step_work = instance->decoded_kernel->launch_profile->max_step_cost;

    return max_step_work > 0 &&
           get_instance_paths(instance)->class_instruction_counts[heaviest_class] + max_step_work >
               (double)instance->card->model.prefix_sampling.budget;
}

/* The end of the last block under list scheduling on `slots_per_sm` slots of each SM, at one cycle
 * per instruction. A large grid is sampled uniformly. */
static double compute_makespan(struct arena *arena, const struct kernel_instance *instance,
                               const struct grid_assignment *assignment, int64_t slots_per_sm)
{
    const int64_t slot_count = assignment->sm_count * slots_per_sm;
    const int64_t block_count =
        MIN(instance->grid.block_count,
            MAX(instance->card->model.prefix_sampling.min_waves * slot_count,
                instance->card->model.prefix_sampling.max_blocks));
    const double stride = (double)instance->grid.block_count / (double)block_count;
    /* Under a static policy, each SM schedules its own list. */
    const bool is_static = is_static_policy(assignment->policy);
    double makespan = 0;

    for (int64_t sm = 0; sm < (is_static ? assignment->sm_count : 1); sm++) {
        struct heap ends = {};

        for (int64_t i = 0; i < block_count; i++) {
            const int64_t index = (int64_t)((double)i * stride);
            const int64_t block = is_static ? get_fixed_block(assignment, sm, index) : index;

            if (block == NO_BLOCK)
                break;

            const double end =
                (i < (is_static ? slots_per_sm : slot_count) ? 0 : heap_pop(&ends).time) +
                get_instance_paths(instance)
                    ->class_instruction_counts[grid_get_class(&instance->grid, block)];
            heap_push(arena, &ends, end, 0);
            makespan = MAX(makespan, end);
        }
    }
    return makespan * stride;
}

bool simulate_block_prefix(const struct kernel_instance *instance, uint32_t heaviest_class,
                           struct kernel_estimate *estimate, struct error *err)
{
    struct arena *arena = arena_new();
    const size_t warp_count = launch_get_warps_per_block(instance->grid.launch);
    const struct grid_assignment assignment = get_grid_assignment(instance);
    const int64_t resident_block_count =
        MIN(count_busiest_sm_blocks(&assignment), assignment.blocks_per_sm);
    const struct warp_path **paths =
        ARENA_NEW(arena, const struct warp_path *, resident_block_count * warp_count);
    const double weight = MIN((double)instance->grid.block_count / (double)resident_block_count,
                              (double)assignment.sm_count);
    const struct sample_plan plan = { .sm_count = 1,
                                      .block_count = resident_block_count,
                                      .warp_paths = paths,
                                      .block_weights =
                                          create_block_weights(arena, resident_block_count, weight),
                                      .max_work = instance->card->model.prefix_sampling.budget };
    const double block_work =
        get_instance_paths(instance)->class_instruction_counts[heaviest_class];
    double work = (double)resident_block_count * block_work;

    for (size_t i = 0; i < resident_block_count * warp_count; i++) {
        paths[i] =
            get_instance_paths(instance)->warp_paths[heaviest_class * warp_count + i % warp_count];
        work += path_sum_step_costs(paths[i]);
    }

    const bool ok = simulate_kernel(instance, &plan, &estimate->stats, err);
    struct approximation_terms *terms = &estimate->terms;
    terms->is_enabled[APPROXIMATION_PREFIX_EXTRAPOLATION] = true;
    terms->prefix.total_work = work;
    terms->prefix.simulated_work =
        MAX(estimate->stats.instruction_count + estimate->stats.step_work, 1.0);
    terms->prefix.makespan_work =
        compute_makespan(arena, instance, &assignment, resident_block_count);
    terms->prefix.block_work = MAX(block_work, 1.0);
    arena_free(arena);
    return ok;
}
