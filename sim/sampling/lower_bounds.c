#include "sim/sampling/lower_bounds.h"

#include "sim/core/kernel_simulator.h"
#include "sim/sampling/block_sampling.h"
#include "sim/stats/resource_demand.h"

bool simulate_longest_block(struct arena *arena, const struct kernel_instance *instance,
                            double instruction_budget, struct issue_rate_sample *issue_rates,
                            double *cycles, struct error *err)
{
    const struct model_constants *model = &instance->card->model;
    const uint32_t longest_class =
        find_max_class(&instance->grid, get_instance_paths(instance)->class_max_lengths);
    const double work = get_instance_paths(instance)->class_instruction_counts[longest_class];
    const struct path_reduction reduction = {
        REDUCE_BY_THINNING, MIN(work / instruction_budget,
                                get_instance_paths(instance)->class_max_lengths[longest_class] /
                                    model->thinning.min_longest_warp_instructions)
    };
    const struct block_sample sample =
        build_block_sample(arena, instance, &longest_class, 1, reduction);
    const struct sample_plan plan = {
        .sm_count = 1, .block_count = 1, .warp_paths = sample.warp_paths, .issue_rates = issue_rates
    };
    struct kernel_stats stats;

    if (!simulate_kernel(instance, &plan, &stats, err))
        return false;
    *cycles = stats.cycles * MAX(work, 1.0) / MAX(sample.instruction_count, 1.0);
    return true;
}

static bool has_load_misses(const struct kernel_instance *instance)
{
    for (uint32_t i = 0; i < instance->decoded_kernel->memory_op_count; i++)
        if (instance->access_costs.accesses[i].response_port_cycles > 0)
            return true;
    return false;
}

void enable_lower_bounds(const struct kernel_instance *instance,
                         const struct resource_demand *demand, bool is_regular,
                         struct approximation_terms *terms)
{
    const double chip_cycles = get_max_demand_cycles(demand, 0, CHIP_RESOURCE_COUNT);

    /* dispatch.empty_kernel_ns includes the last store's round trip, but not the last load's. */
    terms->bounds.chip_cycles =
        chip_cycles +
        (has_load_misses(instance) ? compute_memory_latencies(instance->card).l2_cycles : 0);
    terms->bounds.barrier_cycles = demand->barrier_cycles;
    terms->bounds.sm_cycles = MAX(get_max_demand_cycles(demand, LIMITER_FP32, LIMITER_L1 + 1),
                                  demand->busy_cycles[LIMITER_ISSUE]);
    /* The SM with the most blocks of an irregular grid may have the shortest ones. */
    if (!is_regular) {
        const struct grid_assignment assignment = get_grid_assignment(instance);

        terms->bounds.sm_cycles *= (double)assignment.block_count / (double)assignment.sm_count /
                                   (double)count_busiest_sm_blocks(&assignment);
    }
    terms->is_enabled[APPROXIMATION_LONGEST_BLOCK_BOUND] = !is_regular;
    terms->is_enabled[APPROXIMATION_CHIP_THROUGHPUT_BOUND] = true;
    terms->is_enabled[APPROXIMATION_BARRIER_BOUND] = is_regular;
    terms->is_enabled[APPROXIMATION_SM_THROUGHPUT_BOUND] = true;
}
