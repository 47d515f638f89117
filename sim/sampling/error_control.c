#include "sim/sampling/error_control.h"

#include <math.h>

#include "sim/sampling/irregular_grid.h"
#include "sim/sampling/lower_bounds.h"
#include "sim/sampling/regular_grid.h"

/* A sample that is less than this many times the previous one gives no estimate of the error. */
enum { MIN_GROWTH = 2 };

static double get_total_work(struct sample_size size)
{
    return (double)size.sm_count * size.work_per_sm;
}

/* The blocks of the busiest SM in its first `wave_count` waves. */
static int64_t count_blocks_in_waves(const struct launch_sampler *sampler, int64_t wave_count)
{
    return MIN(count_busiest_sm_blocks(&sampler->assignment),
               wave_count * sampler->assignment.blocks_per_sm);
}

static int64_t limit_sm_count(const struct launch_sampler *sampler, double sm_count)
{
    const int64_t max_sm_count = sampler->model->sampling.max_blocks /
                                 count_blocks_in_waves(sampler, sampler->model->sampling.min_waves);

    return MAX(MIN((int64_t)MIN(sm_count, count_represented_sms(sampler)), max_sm_count), 1);
}

/* The work of the smallest sample of an irregular grid. */
static double compute_min_irregular_work(const struct launch_sampler *sampler)
{
    return (double)count_blocks_in_waves(sampler, sampler->model->sampling.min_waves) *
           MIN(sampler->mean_block_work,
               sampler->model->thinning.min_warp_instructions *
                   launch_get_warps_per_block(sampler->instance->grid.launch));
}

/* An SM gets several waves before another SM is added. The error of an irregular grid is known only
 * after two samples, so it starts with `max_work` if that is too little for a third. */
static struct sample_size choose_first_size(const struct launch_sampler *sampler, double max_work)
{
    const struct model_constants *model = sampler->model;
    double work =
        compute_launch_budget(sampler, sampler->is_regular ? model->sampling.regular_budget
                                                           : model->sampling.irregular_budget);

    if (!sampler->is_regular &&
        MAX(work, compute_min_irregular_work(sampler)) * pow(model->sampling.growth_factor, 2) >
            max_work)
        work = max_work;

    const int64_t sm_count = limit_sm_count(
        sampler, count_blocks_in_budget(sampler, (struct sample_size){ 1, work }) /
                     (double)count_blocks_in_waves(sampler, model->sampling.preferred_waves));
    return (struct sample_size){ sm_count, work / (double)sm_count };
}

/* Divides a factor of `growth` equally between the SM count and the length, as far as each can
 * grow. */
static struct sample_size enlarge_sample(const struct launch_sampler *sampler,
                                         const struct sample_summary *summary, double growth)
{
    const double work = growth * get_total_work(summary->size);
    const double full_work_per_sm =
        sampler->mean_block_work * (double)count_busiest_sm_blocks(&sampler->assignment);
    const double previous_sm_count = (double)summary->size.sm_count;
    const int64_t sm_count = limit_sm_count(
        sampler, summary->is_full_length
                     ? growth * previous_sm_count
                     : MAX(ceil(sqrt(growth) * previous_sm_count), work / full_work_per_sm));

    return (struct sample_size){ sm_count, work / (double)sm_count };
}

/* `previous` and `previous_cycles` are of the sample before `summary`. */
static double estimate_error_from_change(const struct launch_sampler *sampler,
                                         const struct sample_summary *previous,
                                         double previous_cycles,
                                         const struct sample_summary *summary, double cycles)
{
    const double growth =
        MAX(get_total_work(summary->size) / MAX(get_total_work(previous->size), 1.0), MIN_GROWTH);
    const double remaining_step_count =
        previous->is_full_length
            ? log(count_represented_sms(sampler) / (double)summary->size.sm_count) / log(growth)
            : 0;

    return fabs(cycles - previous_cycles) / MAX(cycles, 1.0) / sqrt(growth + 1) *
           MAX(remaining_step_count, 1.0);
}

/* The size that the next sample needs, over that of `summary`; 0 if none is needed. */
static double choose_growth(const struct launch_sampler *sampler,
                            const struct sample_summary *summary, bool is_first)
{
    const struct model_constants *model = sampler->model;
    const double error = summary->relative_error *
                         sqrt(sampler->instance->decoded_kernel->launch_profile->trace_fraction);
    const double check_growth = compute_proportional_budget(sampler, model->sampling.check_budget) /
                                MAX(get_total_work(summary->size), 1.0);

    if (is_first && check_growth >= model->sampling.growth_factor)
        return model->sampling.growth_factor;
    if (error <= model->sampling.tolerance)
        return 0;
    /* An irregular grid converges slowly, so its third sample takes the rest of the budget. */
    if (!sampler->is_regular)
        return is_first ? model->sampling.growth_factor : INFINITY;
    return MIN(MAX(MAX(error / model->sampling.tolerance, check_growth), MIN_GROWTH),
               model->sampling.growth_factor);
}

static bool covers_grid(const struct launch_sampler *sampler, struct sample_size size)
{
    return sampler->assignment.block_count <= sampler->model->sampling.max_blocks &&
           sampler->mean_block_work * (double)sampler->assignment.block_count <=
               get_total_work(size);
}

bool sample_with_error_control(const struct launch_sampler *sampler)
{
    struct kernel_estimate *estimate = sampler->estimate;
    const struct approximation_terms initial_terms = estimate->terms;
    double remaining_work = compute_launch_budget(sampler, sampler->model->sampling.max_budget);
    struct sample_size size = choose_first_size(sampler, remaining_work);
    struct sample_summary previous = {};
    double previous_cycles = 0;

    while (!covers_grid(sampler, size)) {
        struct sample_summary summary;

        if (!(sampler->is_regular ? sample_regular_grid : sample_irregular_grid)(sampler, size,
                                                                                 &summary))
            return false;
        enable_lower_bounds(sampler->instance, &sampler->demand, sampler->is_regular,
                            &estimate->terms);

        const double cycles = compute_estimated_cycles(estimate).cycles;
        const double work = MAX(get_total_work(summary.size), 1.0);
        if (previous.size.sm_count > 0)
            summary.relative_error = MIN(
                summary.relative_error,
                estimate_error_from_change(sampler, &previous, previous_cycles, &summary, cycles));
        remaining_work -= work;

        const double growth = MIN(remaining_work / work,
                                  choose_growth(sampler, &summary, previous.size.sm_count == 0));
        if (growth < MIN_GROWTH)
            return true;
        size = enlarge_sample(sampler, &summary, growth);
        /* At sampling.max_blocks, a larger budget gives the same sample. */
        if (work <= get_total_work(previous.size) && !covers_grid(sampler, size))
            return true;
        previous = summary;
        previous_cycles = cycles;
        estimate->terms = initial_terms;
    }
    return simulate_whole_grid(sampler);
}
