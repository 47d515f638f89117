/* A launch's grid at its captured size or another. Resizing repeats the rows of the slowest
 * dimension, except that the last row, which holds the boundary, remains last:
 *
 *     class of block i = class of captured block (i mod the captured blocks before the last row)
 */
#ifndef MODELS_SCALED_GRID_H
#define MODELS_SCALED_GRID_H

#include "models/trace_profile.h"

struct scaled_grid {
    const struct launch *launch;
    int64_t block_count;
    const double *class_block_counts;
};

/* A `block_count` of 0 keeps the captured size. */
struct scaled_grid grid_new(struct arena *arena, const struct launch_profile *launch_profile,
                            int64_t block_count);
uint32_t grid_get_class(const struct scaled_grid *grid, int64_t block_index);

/* Returns the sum of per_class[class] over all blocks. */
double grid_sum_over_blocks(const struct scaled_grid *grid, const double *per_class);

#endif
