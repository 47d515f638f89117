/* Summary statistics, and step detection in a curve of time against grid size. */
#ifndef VALIDATE_COMPARE_STATISTICS_H
#define VALIDATE_COMPARE_STATISTICS_H

#include <stdint.h>

#include "base/arena.h"

/* If `count` is 0, the other fields are NAN. */
struct summary_statistics {
    size_t count;
    double mean, median, p95, max;
};

/* Sorts `values` in place. Percentile p is interpolated linearly at rank p x (count - 1). */
struct summary_statistics statistics_summarize(double *values, size_t count);

struct timing_sample {
    int64_t block_count;
    double time_ns;
};

struct staircase_step {
    int64_t block_count; /* the first sampled size after the step */
    double level_ns;     /* the median time from this step to the next */
    double rise_ns;      /* level_ns minus the previous level */
};

typedef VEC(struct staircase_step) staircase_step_list;

/* `samples` must be sorted by block count. With t the times, sample i starts a step if
 *
 *     min(t[i], t[i + 1]) > 1.03 x max(t[i - 2], t[i - 1])
 *
 * so that a single outlier is not a step. */
void statistics_find_steps(struct arena *arena, const struct timing_sample *samples, size_t count,
                           staircase_step_list *steps);

#endif
