#include "sim/sampling/launch_sampler.h"

/* The simulator's time for the launch's mean instruction, relative to an arithmetic one. */
static double estimate_instruction_cost(const struct launch_sampler *sampler)
{
    const struct decoded_kernel *decoded = sampler->instance->decoded_kernel;
    double event_count = launch_get_warps_per_block(sampler->instance->grid.launch);

    for (uint32_t i = 0; i < decoded->memory_op_count; i++)
        if (decoded->memory_ops[i].is_global)
            event_count += decoded->memory_ops[i].execution_count;
    return 1 + sampler->model->sampling.event_cost * event_count / sampler->mean_block_work;
}

double compute_proportional_budget(const struct launch_sampler *sampler, double trace_budget)
{
    return trace_budget * sampler->instance->decoded_kernel->launch_profile->trace_fraction /
           estimate_instruction_cost(sampler);
}

double compute_launch_budget(const struct launch_sampler *sampler, double trace_budget)
{
    return MAX(compute_proportional_budget(sampler, trace_budget),
               sampler->model->sampling.min_budget / estimate_instruction_cost(sampler));
}

double count_blocks_in_budget(const struct launch_sampler *sampler, struct sample_size size)
{
    return MIN(size.work_per_sm / sampler->mean_block_work,
               (double)sampler->model->sampling.max_blocks / (double)size.sm_count);
}

double compute_reduction_ratio(const struct launch_sampler *sampler, struct sample_size size,
                               double work, double min_length)
{
    const double length =
        sampler->mean_block_work / launch_get_warps_per_block(sampler->instance->grid.launch);

    return MIN(work / (size.work_per_sm * (double)size.sm_count), length / min_length);
}

double count_represented_sms(const struct launch_sampler *sampler)
{
    const struct grid_assignment *assignment = &sampler->assignment;

    return assignment->policy == DISPATCH_FILL_FIRST
               ? (double)count_fixed_blocks(assignment) /
                     (double)MIN(assignment->block_count, assignment->blocks_per_sm)
               : (double)assignment->sm_count;
}

double count_full_sms(const struct launch_sampler *sampler)
{
    return (double)sampler->assignment.block_count -
           (double)(count_busiest_sm_blocks(&sampler->assignment) - 1) *
               count_represented_sms(sampler);
}

double get_stall_fraction(const struct kernel_stats *stats, enum stall_reason reason)
{
    double cycles = stats->instruction_count;

    for (int other = 0; other < STALL_REASON_COUNT; other++)
        cycles += other == STALL_BARRIER ? 0 : stats->stall_cycles[other];
    return stats->stall_cycles[reason] / MAX(cycles, 1.0);
}

double get_memory_stall_fraction(const struct kernel_stats *stats)
{
    return get_stall_fraction(stats, STALL_MEMORY) + get_stall_fraction(stats, STALL_MEMORY_QUEUE);
}

/* A lower bound on the lifetime of a block of `sample`. */
static double estimate_lifetime_cycles(const struct launch_sampler *sampler,
                                       const struct block_sample *sample)
{
    return get_max_demand_cycles(&sampler->demand, 0, RESOURCE_COUNT) /
           (double)count_busiest_sm_blocks(&sampler->assignment) *
           (double)sampler->assignment.blocks_per_sm * get_kept_fraction(sample);
}

bool simulate_sample(const struct launch_sampler *sampler, struct sample_plan plan,
                     const struct block_sample *sample)
{
    const struct kernel_instance *instance = sampler->instance;
    const double lifetime_cycles = estimate_lifetime_cycles(sampler, sample);

    plan.warp_paths = sample->warp_paths;
    /* Each simulated SM covers an equal part of the phases that the chip's SMs drift into. Bulk
     * copies fill all pipeline stages at once, on every SM. */
    if (!instance->decoded_kernel->launch_profile->mbarrier_count) {
        plan.drift.first_block_index = sampler->model->sampling.in_phase_waves *
                                       sampler->assignment.blocks_per_sm * plan.sm_count;
        plan.drift.rate = sampler->model->sampling.drift_rate;
        plan.drift.max_cycles = MIN(lifetime_cycles / (double)plan.sm_count,
                                    sampler->model->sampling.max_spread_cycles);
    }
    if (plan.sm_count < MIN(instance->card->chip.sms, instance->grid.block_count))
        sampler->estimate->terms.implicit_mask |= 1U << APPROXIMATION_SM_SAMPLING;
    return simulate_kernel(instance, &plan, &sampler->estimate->stats, sampler->err);
}

bool simulate_whole_grid(const struct launch_sampler *sampler)
{
    const struct sample_plan plan = { .sm_count = sampler->instance->card->chip.sms,
                                      .block_count = sampler->assignment.block_count,
                                      .policy = sampler->assignment.policy };

    return simulate_kernel(sampler->instance, &plan, &sampler->estimate->stats, sampler->err);
}
