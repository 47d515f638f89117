#include "models/scaled_grid.h"

#include "base/arena.h"

static int64_t count_last_row_blocks(const struct launch *launch)
{
    if (launch->grid[2] > 1)
        return (int64_t)launch->grid[0] * launch->grid[1];
    return launch->grid[1] > 1 ? launch->grid[0] : 1;
}

/* Returns the number of blocks at the end of `grid` that are the launch's last row. */
static int64_t count_edge_blocks(const struct scaled_grid *grid)
{
    const int64_t row_block_count = count_last_row_blocks(grid->launch);

    return grid->block_count > row_block_count &&
                   launch_get_block_count(grid->launch) > row_block_count
               ? row_block_count
               : 0;
}

struct scaled_grid grid_new(struct arena *arena, const struct launch_profile *launch_profile,
                            int64_t block_count)
{
    const struct launch *launch = launch_profile->launch;
    const int64_t original_count = launch_get_block_count(launch);

    if (block_count == 0 || block_count == original_count)
        return (struct scaled_grid){ launch, original_count, launch_profile->class_block_counts };

    double *class_block_counts = ARENA_NEW(arena, double, launch->class_count);
    const struct scaled_grid grid = { launch, block_count, class_block_counts };
    const int64_t edge_count = count_edge_blocks(&grid);
    const int64_t interior_count = original_count - edge_count;
    const int64_t copy_count = (block_count - edge_count) / interior_count;

    launch_count_classes(launch, 0, interior_count, (double)copy_count, class_block_counts);
    launch_count_classes(launch, 0, (block_count - edge_count) % interior_count, 1,
                         class_block_counts);
    launch_count_classes(launch, interior_count, original_count, 1, class_block_counts);
    return grid;
}

uint32_t grid_get_class(const struct scaled_grid *grid, int64_t block_index)
{
    const int64_t original_count = launch_get_block_count(grid->launch);

    if (grid->block_count != original_count) {
        const int64_t edge_count = count_edge_blocks(grid);

        block_index = block_index >= grid->block_count - edge_count
                          ? original_count - (grid->block_count - block_index)
                          : block_index % (original_count - edge_count);
    }
    return launch_get_block_class(grid->launch, block_index);
}

double grid_sum_over_blocks(const struct scaled_grid *grid, const double *per_class)
{
    double total = 0;

    for (uint32_t i = 0; i < grid->launch->class_count; i++)
        total += grid->class_block_counts[i] * per_class[i];
    return total;
}
