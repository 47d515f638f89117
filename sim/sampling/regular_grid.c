#include "sim/sampling/regular_grid.h"

#include <math.h>

/* The steady state ends this many blocks before the end of an SM's sample, because the last block
 * has a different weight. */
enum { LAST_CHECKPOINT_OFFSET = 2 };

struct regular_sample {
    struct sample_plan plan;
    const uint32_t *classes;
    int64_t round_count; /* the blocks of the sample's busiest SM */
    int64_t steady_round_count, skipped_round_count;
};

/* The last round has a block for only some of the chip's SMs. The sample keeps that proportion as
 * closely as it can, and the weights make up the difference. */
static void assign_blocks(const struct launch_sampler *sampler, struct regular_sample *regular)
{
    const int64_t sm_count = regular->plan.sm_count;
    const double chip_sm_count = count_represented_sms(sampler);
    const double chip_full_sm_count = count_full_sms(sampler);
    const bool is_uneven = chip_full_sm_count < chip_sm_count && sm_count > 1 &&
                           sampler->assignment.policy != DISPATCH_FILL_FIRST;
    const int64_t full_sm_count =
        is_uneven ? MIN(MAX(llround(chip_full_sm_count / chip_sm_count * (double)sm_count), 1),
                        sm_count - 1)
                  : sm_count;
    /* In a single wave, the blocks of an SM all represent the same SMs. */
    const bool weights_by_sm =
        is_uneven && regular->round_count <= sampler->assignment.blocks_per_sm;
    const int64_t last_round_index = (regular->round_count - 1) * sm_count;
    double *weights = create_block_weights(sampler->arena, last_round_index + full_sm_count,
                                           weights_by_sm ? (chip_sm_count - chip_full_sm_count) /
                                                               (double)(sm_count - full_sm_count)
                                                         : chip_sm_count / (double)sm_count);

    regular->plan.block_count = last_round_index + full_sm_count;
    regular->plan.block_weights = weights;
    for (int64_t i = weights_by_sm ? 0 : last_round_index; i < regular->plan.block_count; i++)
        if (i % sm_count < full_sm_count)
            weights[i] = chip_full_sm_count / (double)full_sm_count;
}

static struct regular_sample plan_regular_sample(const struct launch_sampler *sampler,
                                                 struct sample_size size)
{
    const int64_t resident_block_count = sampler->assignment.blocks_per_sm;
    const int64_t chip_round_count = count_busiest_sm_blocks(&sampler->assignment);
    const int64_t wave_count =
        MAX((int64_t)count_blocks_in_budget(sampler, size) / resident_block_count,
            sampler->model->sampling.min_waves);
    const int64_t divisor = sampler->model->sampling.warm_up_divisor;
    struct regular_sample regular = {
        .plan.sm_count = size.sm_count,
        .steady_round_count =
            MAX((divisor - 1) * (wave_count - 1) / divisor, 1) * resident_block_count,
        .skipped_round_count =
            MAX(chip_round_count / resident_block_count - wave_count, 0) * resident_block_count,
    };

    regular.round_count = chip_round_count - regular.skipped_round_count;
    /* In a single wave, a last block slows only the blocks on its own SM. If some SMs get none, the
     * sample needs SMs of both kinds. */
    if (chip_round_count >= 2 && chip_round_count <= resident_block_count &&
        count_full_sms(sampler) < count_represented_sms(sampler) &&
        sampler->assignment.policy != DISPATCH_FILL_FIRST)
        regular.plan.sm_count = MAX(size.sm_count, 2);
    assign_blocks(sampler, &regular);

    const int64_t last_checkpoint = regular.round_count - LAST_CHECKPOINT_OFFSET;
    regular.plan.checkpoint_block_indices[0] =
        (last_checkpoint - regular.steady_round_count) * regular.plan.sm_count;
    regular.plan.checkpoint_block_indices[1] = last_checkpoint * regular.plan.sm_count;
    regular.classes =
        sample_block_classes(sampler->arena, sampler->instance, regular.plan.block_count);
    return regular;
}

static struct block_sample reduce_regular_sample(const struct launch_sampler *sampler,
                                                 const struct regular_sample *regular,
                                                 struct path_reduction reduction)
{
    return build_block_sample(sampler->arena, sampler->instance, regular->classes,
                              regular->plan.block_count, reduction);
}

/* Adds the sample's instructions to summary->size. */
static bool simulate_regular_sample(const struct launch_sampler *sampler,
                                    const struct regular_sample *regular,
                                    const struct block_sample *sample,
                                    struct sample_summary *summary)
{
    const struct kernel_stats *stats = &sampler->estimate->stats;
    struct approximation_terms *terms = &sampler->estimate->terms;
    const double sm_count = (double)regular->plan.sm_count;

    if (!simulate_sample(sampler, regular->plan, sample))
        return false;
    summary->size.work_per_sm += sample->instruction_count / sm_count;
    if (regular->skipped_round_count == 0)
        return true;

    const double instruction_count =
        stats->checkpoints[1].instruction_count - stats->checkpoints[0].instruction_count;

    terms->is_enabled[APPROXIMATION_WAVE_EXTRAPOLATION] = true;
    terms->waves.steady_cycles = stats->checkpoints[1].cycles - stats->checkpoints[0].cycles;
    terms->waves.steady_block_count = instruction_count > 0
                                          ? instruction_count / sample->instruction_count *
                                                (double)regular->plan.block_count / sm_count
                                          : (double)regular->steady_round_count;
    terms->waves.skipped_block_count = (double)regular->skipped_round_count;
    return true;
}

/* The work of the short and the long run together, in units of the short run's. */
static double get_two_run_cost(const struct launch_sampler *sampler)
{
    return (double)(1 + sampler->model->loop_sampling.long_run_trip_ratio);
}

/* Fills `runs` with the short and the long run of the ratio that leaves the fewest instructions.
 * That need not be `max_ratio`, because a loop with fewer iterations than the ratio is not reduced.
 * Returns the ratio, or 0 if none saves enough. */
static double choose_loop_reduction(const struct launch_sampler *sampler,
                                    const struct regular_sample *regular, double max_ratio,
                                    double unreduced_work, struct block_sample runs[2])
{
    double min_work = sampler->model->loop_sampling.max_work_fraction * unreduced_work;
    double best_ratio = 0;

    for (int halving_count = 0; ldexp(max_ratio, -halving_count) >= get_two_run_cost(sampler);
         halving_count++) {
        const double ratio = ldexp(max_ratio, -halving_count);

        if (get_two_run_cost(sampler) * unreduced_work / ratio > min_work)
            break;

        const struct block_sample short_run = reduce_regular_sample(
            sampler, regular, (struct path_reduction){ REDUCE_SHORT_RUN, ratio });
        const struct block_sample long_run = reduce_regular_sample(
            sampler, regular, (struct path_reduction){ REDUCE_LONG_RUN, ratio });
        if (short_run.instruction_count < long_run.instruction_count &&
            short_run.instruction_count + long_run.instruction_count < min_work) {
            min_work = short_run.instruction_count + long_run.instruction_count;
            runs[0] = short_run;
            runs[1] = long_run;
            best_ratio = ratio;
        }
    }
    return best_ratio;
}

/* The relative difference between extrapolating with a slope, which gave `cycles`, and scaling
 * `sample_cycles` in proportion to the work. */
static double compute_nonlinearity(double sample_cycles, double work_ratio, double cycles)
{
    return fabs(sample_cycles * work_ratio - cycles) / MAX(cycles, 1.0);
}

/* See sim/sampling/regular_grid.h. */
static double estimate_relative_error(const struct launch_sampler *sampler,
                                      const struct regular_sample *regular)
{
    const struct model_constants *model = sampler->model;
    const struct kernel_stats *stats = &sampler->estimate->stats;
    const double cycles = compute_estimated_cycles(sampler->estimate).cycles;
    struct approximation_terms terms = sampler->estimate->terms;

    if (stats->has_look_backs)
        return INFINITY;
    terms.is_enabled[APPROXIMATION_LOOP_EXTRAPOLATION] = false;

    const double long_run_cycles = apply_approximations(&terms, stats->cycles).cycles;
    const double nonlinearity =
        compute_nonlinearity(
            stats->cycles, 1 + (double)regular->skipped_round_count / (double)regular->round_count,
            long_run_cycles) +
        compute_nonlinearity(long_run_cycles,
                             1 + terms.loops.skipped_work / MAX(stats->instruction_count, 1.0),
                             cycles);
    const double slack_fraction =
        fabs(cycles -
             get_max_demand_cycles(&sampler->demand, CHIP_RESOURCE_COUNT, RESOURCE_COUNT)) /
        MAX(cycles, 1.0);

    return model->sampling.nonlinearity_error * nonlinearity +
           MIN(model->sampling.memory_error *
                   (get_memory_stall_fraction(stats) + get_stall_fraction(stats, STALL_DISPATCH)),
               model->sampling.slack_error * slack_fraction);
}

bool sample_regular_grid(const struct launch_sampler *sampler, struct sample_size size,
                         struct sample_summary *summary)
{
    const struct regular_sample regular = plan_regular_sample(sampler, size);
    const struct block_sample unreduced =
        reduce_regular_sample(sampler, &regular, (struct path_reduction){ REDUCE_SHORT_RUN, 1 });
    struct approximation_terms *terms = &sampler->estimate->terms;
    struct block_sample runs[2] = {};
    double ratio = compute_reduction_ratio(sampler, size,
                                           get_two_run_cost(sampler) * unreduced.instruction_count,
                                           sampler->model->loop_sampling.min_warp_instructions);

    *summary = (struct sample_summary){ .size.sm_count = regular.plan.sm_count };
    while ((ratio = choose_loop_reduction(sampler, &regular, ratio, unreduced.instruction_count,
                                          runs)) > 0) {
        if (!simulate_regular_sample(sampler, &regular, &runs[0], summary))
            return false;

        const double short_run_cycles = compute_estimated_cycles(sampler->estimate).cycles;
        if (!simulate_regular_sample(sampler, &regular, &runs[1], summary))
            return false;

        /* If too few iterations were added, other work hides them and the slope is too low. */
        const double long_run_cycles = compute_estimated_cycles(sampler->estimate).cycles;
        const double added_work = runs[1].instruction_count - runs[0].instruction_count;
        if ((long_run_cycles - short_run_cycles) / long_run_cycles >=
            sampler->model->loop_sampling.min_slope_fraction * added_work /
                runs[1].instruction_count) {
            terms->is_enabled[APPROXIMATION_LOOP_EXTRAPOLATION] = true;
            terms->loops.short_run_cycles = short_run_cycles;
            terms->loops.added_work = added_work;
            terms->loops.skipped_work = unreduced.instruction_count - runs[1].instruction_count;
            summary->relative_error = estimate_relative_error(sampler, &regular);
            return true;
        }
        ratio /= sampler->model->loop_sampling.retry_divisor;
    }
    if (!simulate_regular_sample(sampler, &regular, &unreduced, summary))
        return false;
    summary->is_full_length = regular.skipped_round_count == 0;
    summary->relative_error = estimate_relative_error(sampler, &regular);
    return true;
}
