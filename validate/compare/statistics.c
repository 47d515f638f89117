#include "validate/compare/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"

/* 3% is three times the noise of a measured kernel time. */
static constexpr double MIN_STEP_RATIO = 1.03;

static int compare_by_value(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double compute_percentile(const double *sorted, size_t count, double fraction)
{
    const double rank = fraction * (double)(count - 1);
    const size_t below = (size_t)rank;

    return sorted[below] +
           (rank - (double)below) * (sorted[MIN(below + 1, count - 1)] - sorted[below]);
}

struct summary_statistics statistics_summarize(double *values, size_t count)
{
    double sum = 0;

    if (count == 0)
        return (struct summary_statistics){ 0, NAN, NAN, NAN, NAN };
    qsort(values, count, sizeof *values, compare_by_value);
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return (struct summary_statistics){ count, sum / (double)count,
                                        compute_percentile(values, count, 0.5),
                                        compute_percentile(values, count, 0.95),
                                        values[count - 1] };
}

static bool is_step_at(const struct timing_sample *samples, size_t count, size_t i)
{
    const double before = fmax(samples[i - 1].time_ns, samples[i > 1 ? i - 2 : 0].time_ns);
    const double after = fmin(samples[i].time_ns, samples[MIN(i + 1, count - 1)].time_ns);

    return after > MIN_STEP_RATIO * before;
}

void statistics_find_steps(struct arena *arena, const struct timing_sample *samples, size_t count,
                           staircase_step_list *steps)
{
    double *times = ARENA_NEW(arena, double, count);
    double last_ns = 0;

    for (size_t first = 0, end = 0; first < count; first = end) {
        do
            times[end] = samples[end].time_ns;
        while (++end < count && !is_step_at(samples, count, end));

        const double level_ns = statistics_summarize(times + first, end - first).median;
        if (first > 0)
            VEC_PUSH(arena, steps,
                     (struct staircase_step){ samples[first].block_count, level_ns,
                                              level_ns - last_ns });
        last_ns = level_ns;
    }
}
