#include "analysis/scaling/sweep_grid.h"

#include "base/arithmetic.h"

int sweep_grid_find_x_dimension(const struct sweep_grid *grid)
{
    int longest = 0;

    for (int dimension = 1; dimension < SWEEP_GRID_DIMENSION_COUNT; dimension++)
        if (grid->lengths[dimension] > grid->lengths[longest])
            longest = dimension;
    return longest;
}

double sweep_grid_count_points(const struct sweep_grid *grid)
{
    double point_count = (double)grid->input_count;

    for (int dimension = 0; dimension < SWEEP_GRID_DIMENSION_COUNT; dimension++)
        point_count *= (double)MAX(grid->lengths[dimension], 1);
    return point_count;
}

void sweep_grid_get_indices(const struct sweep_grid *grid, size_t curve_index, size_t point_index,
                            size_t indices[SWEEP_GRID_DIMENSION_COUNT])
{
    const int x_dimension = sweep_grid_find_x_dimension(grid);

    for (int dimension = 0; dimension < SWEEP_GRID_DIMENSION_COUNT; dimension++) {
        const size_t length = MAX(grid->lengths[dimension], 1);

        if (dimension == x_dimension) {
            indices[dimension] = point_index;
        } else {
            indices[dimension] = curve_index % length;
            curve_index /= length;
        }
    }
}
