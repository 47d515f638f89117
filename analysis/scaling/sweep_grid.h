/* The Cartesian product of a sweep's lists, arranged as curves. The longest list is the x axis, and
 * a curve's index is a mixed-radix number whose digits select a value from each other list:
 *
 *     curve_count = input_count x the product of the other lists' lengths
 */
#ifndef ANALYSIS_SCALING_SWEEP_GRID_H
#define ANALYSIS_SCALING_SWEEP_GRID_H

#include <stddef.h>

enum { SWEEP_GRID_DIMENSION_COUNT = 4 };

struct sweep_grid {
    size_t input_count;
    size_t lengths[SWEEP_GRID_DIMENSION_COUNT]; /* 0 for a dimension that is not swept */
};

/* The first of the longest dimensions. */
int sweep_grid_find_x_dimension(const struct sweep_grid *grid);

/* A double, since the product may overflow an integer. */
double sweep_grid_count_points(const struct sweep_grid *grid);

/* Sets the index into each swept dimension's list for one point of one curve. */
void sweep_grid_get_indices(const struct sweep_grid *grid, size_t curve_index, size_t point_index,
                            size_t indices[SWEEP_GRID_DIMENSION_COUNT]);

#endif
