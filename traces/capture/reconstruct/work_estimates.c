#include "traces/capture/reconstruct/work_estimates.h"

#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"

/* A stratum ends once it has MIN_STRATUM_WARPS and spans MIN_STRATUM_RATIO in score. */
enum { MIN_STRATUM_WARPS = 12 };
static constexpr double MIN_STRATUM_RATIO = 1.05;

/* Cycles are used if they leave at most this fraction of the squared residual that events leave. */
static constexpr double MAX_RESIDUAL_FRACTION = 0.5;

struct linear_model {
    double intercept, event_slope, cycle_slope;
};

struct calibration_point {
    double score, instruction_count;
};

typedef VEC(struct calibration_point) point_list;

static double compute_score(struct linear_model model, struct warp_summary summary)
{
    return model.intercept + model.event_slope * summary.event_count +
           model.cycle_slope * summary.busy_cycles;
}

/* Least squares with weights 1 / instruction_count, so that a few heavy warps do not dominate. */
static struct linear_model fit_model(const struct sampled_warp *samples, size_t count,
                                     bool may_use_cycles)
{
    enum { EVENTS, CYCLES, INSTRUCTIONS, VARIABLE_COUNT };
    double means[VARIABLE_COUNT] = {};
    double products[VARIABLE_COUNT][VARIABLE_COUNT] = {};
    double weight_sum = 0;

    /* Welford's update of the means and the centred sums of products. */
    for (const struct sampled_warp *sample = samples; sample < samples + count; sample++) {
        const double weight = 1 / MAX(sample->instruction_count, 1.0);
        const double deltas[] = { sample->summary.event_count - means[EVENTS],
                                  sample->summary.busy_cycles - means[CYCLES],
                                  sample->instruction_count - means[INSTRUCTIONS] };

        weight_sum += weight;
        for (int i = 0; i < VARIABLE_COUNT; i++) {
            means[i] += deltas[i] * (weight / weight_sum);
            for (int j = 0; j < VARIABLE_COUNT; j++)
                products[i][j] += weight * (1 - weight / weight_sum) * deltas[i] * deltas[j];
        }
    }

    /* Regresses cycles and instructions on events, and then one residual on the other. */
    const double inverse = products[EVENTS][EVENTS] > 0 ? 1 / products[EVENTS][EVENTS] : 0;
    const double event_slope = products[EVENTS][INSTRUCTIONS] * inverse;
    const double cycles_per_event = products[EVENTS][CYCLES] * inverse;
    const double residual =
        products[INSTRUCTIONS][INSTRUCTIONS] - event_slope * products[EVENTS][INSTRUCTIONS];
    const double cycle_residual =
        products[CYCLES][CYCLES] - cycles_per_event * products[EVENTS][CYCLES];
    const double covariance =
        products[CYCLES][INSTRUCTIONS] - event_slope * products[EVENTS][CYCLES];
    const bool uses_cycles =
        may_use_cycles && covariance > 0 && cycle_residual > 0 &&
        covariance * covariance >= (1 - MAX_RESIDUAL_FRACTION) * residual * cycle_residual;
    struct linear_model model = { .cycle_slope = uses_cycles ? covariance / cycle_residual : 0 };

    model.event_slope = event_slope - model.cycle_slope * cycles_per_event;
    model.intercept =
        means[INSTRUCTIONS] - model.event_slope * means[EVENTS] - model.cycle_slope * means[CYCLES];
    return model;
}

static int compare_by_score(const void *a, const void *b)
{
    const struct calibration_point *x = a;
    const struct calibration_point *y = b;

    return x->score != y->score ? COMPARE(x->score, y->score)
                                : COMPARE(x->instruction_count, y->instruction_count);
}

static struct calibration_point compute_mean(const struct calibration_point *points, size_t count)
{
    struct calibration_point sum = {};

    for (size_t i = 0; i < count; i++) {
        sum.score += points[i].score;
        sum.instruction_count += points[i].instruction_count;
    }
    return (struct calibration_point){ sum.score / (double)count,
                                       sum.instruction_count / (double)count };
}

/* Returns the mean of each stratum in ascending order of score, and then that of the samples with
 * the highest score. */
static point_list compute_stratum_means(struct arena *arena, const struct sampled_warp *samples,
                                        size_t count, struct linear_model model)
{
    struct calibration_point *points = ARENA_NEW(arena, struct calibration_point, count);
    size_t highest_index = count - 1;
    point_list means = {};

    for (size_t i = 0; i < count; i++)
        points[i] = (struct calibration_point){ compute_score(model, samples[i].summary),
                                                samples[i].instruction_count };
    qsort(points, count, sizeof *points, compare_by_score);
    for (size_t start = 0, end = 1; end <= count; end++) {
        if (end < count && (MIN(end - start, count - end) < MIN_STRATUM_WARPS ||
                            points[end].score == points[end - 1].score ||
                            points[end].score < MIN_STRATUM_RATIO * points[start].score))
            continue;
        VEC_PUSH(arena, &means, compute_mean(points + start, end - start));
        start = end;
    }
    while (highest_index > 0 && points[highest_index - 1].score == points[count - 1].score)
        highest_index--;
    VEC_PUSH(arena, &means, compute_mean(points + highest_index, count - highest_index));
    return means;
}

static double interpolate_instruction_count(point_list means, double score)
{
    const struct calibration_point *upper = means.items;

    while (upper + 1 < means.items + means.count && upper->score < score)
        upper++;
    if (upper == means.items || upper->score < score)
        return upper->instruction_count * MAX(score, 1.0) / MAX(upper->score, 1.0);
    return upper->instruction_count + (upper[-1].instruction_count - upper->instruction_count) *
                                          (upper->score - score) / (upper->score - upper[-1].score);
}

double *work_estimate_instruction_counts(struct arena *arena, const struct sampled_warp *samples,
                                         size_t sample_count, const struct warp_summary *summaries,
                                         size_t summary_count, bool may_use_cycles)
{
    const struct linear_model model = fit_model(samples, sample_count, may_use_cycles);
    const point_list means = compute_stratum_means(arena, samples, sample_count, model);
    double *estimates = ARENA_NEW(arena, double, summary_count);

    for (size_t i = 0; i < summary_count; i++)
        estimates[i] =
            MAX(interpolate_instruction_count(means, compute_score(model, summaries[i])), 1.0);
    return estimates;
}
