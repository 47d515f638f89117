#include "traces/warp_path.h"

#include <stddef.h>

const struct path_step *path_iterator_next(struct path_iterator *iterator, double *execution_count)
{
    /* In reverse order, a repeat precedes its body. */
    while (iterator->step_index > 0) {
        const struct path_step *step = &iterator->path->steps[--iterator->step_index];

        while (iterator->step_index < iterator->open_loops[iterator->depth].start_index)
            iterator->depth--;
        *execution_count = iterator->open_loops[iterator->depth].execution_count;
        if (step->kind != STEP_REPEAT)
            return step;
        iterator->depth++;
        iterator->open_loops[iterator->depth].start_index = iterator->step_index - step->first;
        iterator->open_loops[iterator->depth].execution_count = *execution_count * step->count;
    }
    return nullptr;
}

double path_count_instructions(const struct warp_path *path, double weight, double *issue_counts)
{
    struct path_iterator iterator = path_iterator_begin(path);
    double total = 0;
    double execution_count;

    for (const struct path_step *step; (step = path_iterator_next(&iterator, &execution_count));) {
        total += step->kind < STEP_REPEAT ? execution_count * step->count : 0;
        for (uint32_t i = 0; issue_counts && step->kind == STEP_RUN && i < step->count; i++)
            issue_counts[(size_t)(step->first + i) * LANE_BUCKET_COUNT + step->lane_bucket] +=
                execution_count * weight;
    }
    return total;
}
