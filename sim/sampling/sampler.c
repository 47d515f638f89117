#include "sim/sampling/sampler.h"

#include "sim/sampling/error_control.h"
#include "sim/sampling/lower_bounds.h"
#include "sim/sampling/prefix_sampling.h"

static bool simulate_launch(const struct launch_sampler *sampler, uint32_t heaviest_class,
                            bool exact)
{
    const struct kernel_instance *instance = sampler->instance;
    struct approximation_terms *terms = &sampler->estimate->terms;

    if (!exact && needs_prefix_sampling(instance, heaviest_class)) {
        enable_lower_bounds(instance, &sampler->demand, sampler->is_regular, terms);
        return simulate_block_prefix(instance, heaviest_class, sampler->estimate, sampler->err);
    }
    if (!sampler->is_regular &&
        !simulate_longest_block(
            sampler->arena, instance,
            compute_launch_budget(sampler, sampler->model->thinning.longest_block_budget),
            sampler->longest_block_rates, &terms->bounds.longest_block_cycles, sampler->err))
        return false;
    return exact ? simulate_whole_grid(sampler) : sample_with_error_control(sampler);
}

bool estimate_kernel(const struct kernel_instance *instance, bool exact,
                     struct kernel_estimate *estimate, struct error *err)
{
    const struct model_constants *model = &instance->card->model;
    const double *class_work = get_instance_paths(instance)->class_instruction_counts;
    const double mean_block_work =
        grid_sum_over_blocks(&instance->grid, class_work) / (double)instance->grid.block_count;
    const uint32_t heaviest_class = find_max_class(&instance->grid, class_work);
    struct arena *arena = arena_new();
    const struct launch_sampler sampler = {
        .arena = arena,
        .instance = instance,
        .model = model,
        .assignment = get_grid_assignment(instance),
        .demand = compute_resource_demand(instance),
        .mean_block_work = MAX(mean_block_work, 1.0),
        .is_regular = class_work[heaviest_class] <=
                      mean_block_work * (1 + model->sampling.regular_excess_fraction),
        .longest_block_rates = ARENA_NEW(arena, struct issue_rate_sample,
                                         instance->decoded_kernel->occupancy.warp_slot_count + 1),
        .estimate = estimate,
        .err = err,
    };

    *estimate = (struct kernel_estimate){};

    const bool ok = simulate_launch(&sampler, heaviest_class, exact);
    estimate->terms.is_enabled[APPROXIMATION_CRITICAL_SECTIONS] = true;
    estimate->terms.locks =
        compute_lock_contention(instance, estimate->stats.critical_section_cycles);
    arena_free(arena);
    return ok;
}
