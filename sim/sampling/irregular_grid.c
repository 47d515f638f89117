#include "sim/sampling/irregular_grid.h"

#include <math.h>

#include "sim/sampling/fluid_model.h"

static struct block_sample thin_to_size(const struct launch_sampler *sampler,
                                        struct sample_size size, const uint32_t *classes,
                                        int64_t block_count)
{
    const double ratio =
        compute_reduction_ratio(sampler, size, (double)block_count * sampler->mean_block_work,
                                sampler->model->thinning.min_warp_instructions);

    return build_block_sample(sampler->arena, sampler->instance, classes, block_count,
                              (struct path_reduction){ REDUCE_BY_THINNING, ratio });
}

/* A sample may miss the rare warps that outlive the others of their SM. The longest block gives
 * their rates, in the time after its first warp has ended. It ran alone, so a lower rate of its own
 * reflects its instructions and is not used for other blocks. */
static void add_longest_block_rates(const struct launch_sampler *sampler,
                                    struct issue_rate_sample *issue_rates)
{
    for (uint32_t warp_count = 1;
         warp_count < launch_get_warps_per_block(sampler->instance->grid.launch); warp_count++) {
        const struct issue_rate_sample *longest = &sampler->longest_block_rates[warp_count];
        struct issue_rate_sample *rate = &issue_rates[warp_count];

        if (longest->instruction_count * rate->warp_cycles >=
            rate->instruction_count * longest->warp_cycles) {
            rate->warp_cycles += longest->warp_cycles;
            rate->instruction_count += longest->instruction_count;
        }
    }
}

/* Sets the terms of the fluid model, after the simulator has run `plan`. The fluid model's error on
 * the sample is in the ramp-up and the tail, so it applies to the whole grid unscaled. */
static void extend_to_grid(const struct launch_sampler *sampler, const struct sample_plan *plan,
                           const uint32_t *classes, double kept_fraction)
{
    const struct kernel_instance *instance = sampler->instance;
    const struct kernel_stats *stats = &sampler->estimate->stats;
    struct approximation_terms *terms = &sampler->estimate->terms;
    const int64_t chip_sm_count = sampler->assignment.sm_count;
    const struct fluid_result sample = simulate_fluid_model(
        instance, plan->issue_rates, plan->sm_count, classes, plan->block_count);
    const struct fluid_result grid = simulate_fluid_model(
        instance, plan->issue_rates, chip_sm_count, nullptr, instance->grid.block_count);
    const double residual_cycles = stats->mean_sm_cycles / kept_fraction - sample.mean_sm_cycles;
    const double simulated_tail_cycles =
        (stats->last_sm_cycles - stats->mean_sm_cycles) / kept_fraction;
    const double fluid_tail_cycles =
        grid.last_sm_cycles - grid.mean_sm_cycles +
        (simulated_tail_cycles - (sample.last_sm_cycles - sample.mean_sm_cycles)) *
            log((double)plan->sm_count) / log((double)MAX(chip_sm_count, 2));
    const double utilization = MIN(get_max_demand_cycles(&sampler->demand, 0, CHIP_RESOURCE_COUNT) /
                                       MAX(grid.mean_sm_cycles + residual_cycles, 1.0),
                                   1.0);
    const double shared_fraction = get_memory_stall_fraction(stats) *
                                   pow(utilization, sampler->model->fluid.saturation_exponent);

    terms->is_enabled[APPROXIMATION_FLUID_MODEL] = true;
    terms->fluid.residual_cycles = residual_cycles;
    terms->fluid.sample_cycles = stats->last_sm_cycles;
    /* The sample was dispatched dynamically, so its tail says nothing about a static policy. */
    terms->fluid.grid_cycles = is_static_policy(sampler->assignment.policy)
                                   ? grid.last_sm_cycles
                                   : grid.mean_sm_cycles +
                                         (1 - shared_fraction) * fluid_tail_cycles +
                                         shared_fraction * simulated_tail_cycles;
    if (kept_fraction < 1)
        terms->implicit_mask |= 1U << APPROXIMATION_INSTRUCTION_THINNING;
}

static bool sample_several_waves(const struct launch_sampler *sampler, struct sample_size size,
                                 struct sample_summary *summary)
{
    const struct kernel_instance *instance = sampler->instance;
    const struct occupancy *occupancy = &instance->decoded_kernel->occupancy;
    const int64_t chip_sm_count = sampler->assignment.sm_count;
    const double chip_blocks_per_sm = (double)instance->grid.block_count / (double)chip_sm_count;
    const double blocks_per_sm =
        MIN(MAX(count_blocks_in_budget(sampler, size),
                (double)sampler->model->sampling.min_waves * occupancy->blocks_per_sm),
            chip_blocks_per_sm);
    const int64_t block_count = llround(blocks_per_sm * (double)size.sm_count);
    const uint32_t *classes = sample_block_classes(sampler->arena, instance, block_count);
    const struct block_sample sample = thin_to_size(sampler, size, classes, block_count);
    struct issue_rate_sample *issue_rates =
        ARENA_NEW(sampler->arena, struct issue_rate_sample, occupancy->warp_slot_count + 1);
    const struct sample_plan plan = {
        .sm_count = size.sm_count,
        .block_count = block_count,
        .block_weights = create_block_weights(sampler->arena, block_count,
                                              (double)chip_sm_count / (double)size.sm_count),
        .issue_rates = issue_rates,
        /* The rates that extend a sample must not include its start-up. */
        .checkpoint_block_indices = { blocks_per_sm < chip_blocks_per_sm
                                          ? block_count / sampler->model->sampling.warm_up_divisor
                                          : 0 },
    };

    if (!simulate_sample(sampler, plan, &sample))
        return false;
    add_longest_block_rates(sampler, issue_rates);
    extend_to_grid(sampler, &plan, classes, get_kept_fraction(&sample));
    *summary = (struct sample_summary){
        { size.sm_count, sample.instruction_count / (double)size.sm_count },
        .is_full_length = blocks_per_sm == chip_blocks_per_sm && get_kept_fraction(&sample) == 1,
        .relative_error = INFINITY,
    };
    return true;
}

/* In a single wave, each block's SM is known. The slowest SMs run their own blocks, beside a
 * weighted sample that loads the chip. */
static bool sample_one_wave(const struct launch_sampler *sampler, struct sample_size size,
                            struct sample_summary *summary)
{
    const struct kernel_instance *instance = sampler->instance;
    const int64_t chip_sm_count = sampler->assignment.sm_count;
    const int64_t round_count = count_busiest_sm_blocks(&sampler->assignment);
    const int64_t sm_count =
        MIN(MAX(size.sm_count, sampler->model->sampling.min_single_wave_sms), chip_sm_count);
    const int64_t typical_sm_count =
        sm_count < chip_sm_count ? sm_count / sampler->model->sampling.typical_sm_divisor : 0;
    const int64_t slow_sm_count = sm_count - typical_sm_count;
    const double weight =
        (double)(chip_sm_count - slow_sm_count) / (double)MAX(typical_sm_count, 1);
    int64_t block_count;
    const uint32_t *classes =
        sample_single_wave(sampler->arena, instance, typical_sm_count, slow_sm_count, &block_count);
    const struct block_sample sample = thin_to_size(sampler, size, classes, block_count);
    double *weights = create_block_weights(sampler->arena, block_count, 1);

    for (int64_t i = 0; i < block_count; i++)
        if (i % sm_count < typical_sm_count)
            weights[i] = i / sm_count < round_count - 1
                             ? weight
                             : weight * count_full_sms(sampler) / (double)chip_sm_count;
    sampler->estimate->terms.is_enabled[APPROXIMATION_INSTRUCTION_THINNING] = true;
    sampler->estimate->terms.kept_fraction = get_kept_fraction(&sample);
    *summary = (struct sample_summary){ { sm_count, sample.instruction_count / (double)sm_count },
                                        .is_full_length = get_kept_fraction(&sample) == 1,
                                        .relative_error = INFINITY };
    return simulate_sample(
        sampler, (struct sample_plan){ sm_count, block_count, .block_weights = weights }, &sample);
}

bool sample_irregular_grid(const struct launch_sampler *sampler, struct sample_size size,
                           struct sample_summary *summary)
{
    const struct grid_assignment *assignment = &sampler->assignment;

    /* sample_one_wave() takes block i to run on SM i mod the SM count. */
    return (assignment->policy == DISPATCH_FIRST_AVAILABLE ||
            assignment->policy == DISPATCH_ROUND_ROBIN) &&
                   assignment->block_count <= assignment->sm_count * assignment->blocks_per_sm
               ? sample_one_wave(sampler, size, summary)
               : sample_several_waves(sampler, size, summary);
}
