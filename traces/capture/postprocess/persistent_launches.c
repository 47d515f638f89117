#include "traces/capture/postprocess/persistent_launches.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/sass/analysis/grid_stride_loops.h"

/* The minimum fraction of a launch's instructions in grid-stride loops for the grid to count as
 * sized for those loops. */
static constexpr double MIN_LOOP_FRACTION = 0.25;
/* Clusters must fit in a GPC, and libraries balance their tiles, so a few SMs may stay idle. */
static constexpr double MIN_FILLED_SM_FRACTION = 0.875;

/* The work of a warp, a block or a grid. */
struct loop_counters {
    double instruction_count, loop_instruction_count;
    double iteration_count, entry_count, fetch_count;
    double weighted_square_sum; /* sum over blocks of loop_instruction_count^2 / iteration_count */
};

/* Counts how often `path` issues each instruction, including masked issues. */
static void count_issues(const struct warp_path *path, uint32_t instruction_count,
                         double *issue_counts)
{
    struct path_iterator reader = path_iterator_begin(path);
    double repeat_count;

    memset(issue_counts, 0, instruction_count * sizeof *issue_counts);
    for (const struct path_step *step; (step = path_iterator_next(&reader, &repeat_count));)
        for (uint32_t i = 0; step->kind < STEP_REPEAT && i < step->count; i++)
            issue_counts[step->first + i] += repeat_count;
}

struct issue_totals {
    double total_count, max_count;
    int distinct_instruction_count;
};

static struct issue_totals sum_issue_counts(const bool *set, const double *issue_counts,
                                            uint32_t instruction_count)
{
    struct issue_totals totals = {};

    for (uint32_t i = 0; set && i < instruction_count; i++)
        if (set[i] && issue_counts[i] > 0)
            totals = (struct issue_totals){ totals.total_count + issue_counts[i],
                                            MAX(totals.max_count, issue_counts[i]),
                                            totals.distinct_instruction_count + 1 };
    return totals;
}

static struct loop_counters count_loop_work(const struct grid_stride_loop *loop,
                                            const double *issue_counts, uint32_t instruction_count)
{
    const struct issue_totals exit_tests =
        sum_issue_counts(loop->is_exit_test, issue_counts, instruction_count);
    struct loop_counters counters = {
        .loop_instruction_count =
            sum_issue_counts(loop->is_in_body, issue_counts, instruction_count).total_count,
        .entry_count = MAX(
            sum_issue_counts(loop->is_outer_exit_test, issue_counts, instruction_count).max_count,
            1.0)
    };
    /* An exit test that precedes the loop body executes once more per entry than the body. */
    const bool is_tested_first =
        2 * exit_tests.distinct_instruction_count *
            sum_issue_counts(loop->is_before_first_test, issue_counts, instruction_count)
                .total_count <
        counters.loop_instruction_count;

    counters.iteration_count =
        MAX(exit_tests.max_count - (is_tested_first ? counters.entry_count : 0), 0.0);
    return counters;
}

static bool is_remainder_loop(const struct sass_function *sass, const struct grid_stride_loop *loop)
{
    for (uint32_t i = 0; i < sass->instruction_count; i++)
        if (loop->is_exit_test[i] && sass->code[i].ends_remainder_loop)
            return true;
    return false;
}

static double count_work_counter_fetches(const struct grid_stride_loops *loops,
                                         const struct warp_path *path)
{
    struct path_iterator reader = path_iterator_begin(path);
    double fetch_count = 0;
    double repeat_count;

    for (const struct path_step *step; (step = path_iterator_next(&reader, &repeat_count));)
        for (uint32_t i = 0; step->kind == STEP_RUN && i < step->count; i++)
            fetch_count += loops->is_work_counter[step->first + i] ? repeat_count : 0;
    return fetch_count;
}

/* Counts the iterations of the warp's largest grid-stride loop. If that loop was unrolled and has a
 * remainder loop, iterations are counted in units of the remainder loop's body. */
static struct loop_counters count_warp_work(const struct sass_function *sass,
                                            const struct grid_stride_loops *loops,
                                            const struct warp_path *path, double *issue_counts)
{
    struct loop_counters warp = { .instruction_count = path_count_instructions(path, 0, nullptr) };
    struct loop_counters largest = {}, remainder = {};
    bool uses_work_counter = false;

    count_issues(path, sass->instruction_count, issue_counts);
    VEC_FOR_EACH (loop, &loops->entries) {
        const struct loop_counters counters =
            count_loop_work(loop, issue_counts, sass->instruction_count);

        warp.loop_instruction_count += counters.loop_instruction_count;
        largest =
            counters.loop_instruction_count > largest.loop_instruction_count ? counters : largest;
        remainder =
            counters.iteration_count > 0 && is_remainder_loop(sass, loop) ? counters : remainder;
        uses_work_counter |= loop->uses_work_counter;
    }
    warp.entry_count = largest.entry_count;
    warp.iteration_count = largest.iteration_count;
    if (remainder.iteration_count > 0 &&
        remainder.loop_instruction_count < largest.loop_instruction_count)
        warp.iteration_count =
            round(remainder.iteration_count *
                  (1 + largest.loop_instruction_count / remainder.loop_instruction_count));
    warp.fetch_count = uses_work_counter ? count_work_counter_fetches(loops, path) : 0;
    return warp;
}

/* A block's iteration count is that of its warp with the most loop instructions. */
static struct loop_counters count_block_work(const struct loop_counters *path_counters,
                                             const uint32_t *paths, uint32_t warp_count)
{
    struct loop_counters block = {};
    const struct loop_counters *busiest = &path_counters[paths[0]];

    for (uint32_t i = 0; i < warp_count; i++) {
        const struct loop_counters *warp = &path_counters[paths[i]];

        block.instruction_count += warp->instruction_count;
        block.loop_instruction_count += warp->loop_instruction_count;
        block.fetch_count = MAX(block.fetch_count, warp->fetch_count);
        busiest = warp->loop_instruction_count > busiest->loop_instruction_count ? warp : busiest;
    }
    block.iteration_count = busiest->iteration_count;
    block.entry_count = busiest->entry_count;
    return block;
}

static struct loop_counters count_grid_work(const struct launch *launch,
                                            const struct loop_counters *path_counters)
{
    const uint32_t warp_count = launch_get_warps_per_block(launch);
    const double block_count =
        (double)launch_get_block_count(launch) / launch->block_class_map_length;
    struct loop_counters grid = {};

    for (uint32_t i = 0; i < launch->block_class_map_length; i++) {
        const struct loop_counters block = count_block_work(
            path_counters,
            launch->class_path_indices + (size_t)launch->block_class_map[i] * warp_count,
            warp_count);

        grid.instruction_count += block_count * block.instruction_count;
        grid.loop_instruction_count += block_count * block.loop_instruction_count;
        grid.iteration_count += block_count * block.iteration_count;
        grid.weighted_square_sum += block_count * block.loop_instruction_count *
                                    block.loop_instruction_count / MAX(block.iteration_count, 1.0);
        grid.entry_count = MAX(grid.entry_count, block.entry_count);
        /* The last fetch of each loop entry is out of range, and one block fetches for its whole
         * cluster. */
        grid.fetch_count += block_count *
                            MAX(block.fetch_count - MAX(block.entry_count, 1.0), 0.0) *
                            MAX(launch->blocks_per_cluster, 1U);
    }
    return grid;
}

static struct loop_counters count_launch_work(struct arena *arena,
                                              const struct persistence_inputs *inputs,
                                              const struct launch *launch)
{
    const uint32_t instruction_count = inputs->sass->instruction_count;
    const size_t warp_count = (size_t)launch->class_count * launch_get_warps_per_block(launch);
    bool *was_executed = ARENA_NEW(arena, bool, instruction_count);
    uint8_t *spaces = ARENA_NEW(arena, uint8_t, instruction_count);
    double *issue_counts = ARENA_NEW(arena, double, instruction_count);
    uint32_t path_count = 0;

    for (size_t i = 0; i < warp_count; i++)
        path_count = MAX(path_count, launch->class_path_indices[i] + 1);
    for (uint32_t path = 0; path < path_count; path++) {
        count_issues(&inputs->paths[path], instruction_count, issue_counts);
        for (uint32_t i = 0; i < instruction_count; i++)
            was_executed[i] |= issue_counts[i] > 0;
    }
    for (uint32_t i = 0; i < launch->memory_profile_count; i++)
        spaces[launch->memory_profiles[i].instruction_index] =
            (uint8_t)launch->memory_profiles[i].space;

    const struct grid_stride_loops loops = grid_stride_loops_find(
        arena,
        &(struct loop_search_input){ inputs->sass, inputs->launch_inputs, was_executed, spaces });
    struct loop_counters *path_counters = ARENA_NEW(arena, struct loop_counters, path_count);
    for (uint32_t path = 0; loops.entries.count && path < path_count; path++)
        path_counters[path] =
            count_warp_work(inputs->sass, &loops, &inputs->paths[path], issue_counts);
    return count_grid_work(launch, path_counters);
}

static bool is_sized_for_sms(const struct persistence_inputs *inputs, int64_t block_count,
                             uint32_t sm_count)
{
    return sm_count > 0 && (block_count % sm_count == 0 ||
                            (inputs->sass->has_sync_ops && block_count < sm_count &&
                             (double)block_count >= MIN_FILLED_SM_FRACTION * sm_count));
}

static bool has_global_atomics(const struct sass_function *sass, const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->memory_profile_count; i++)
        if (launch->memory_profiles[i].space == SPACE_GLOBAL &&
            sass->trace_code[launch->memory_profiles[i].instruction_index].op == OP_ATOMIC)
            return true;
    return false;
}

/* The coefficient of variation of the iteration length. The mean length of n iterations has 1/n of
 * the variance of one iteration. */
static double compute_iteration_variation(struct loop_counters grid, double block_count)
{
    const double mean = grid.loop_instruction_count / grid.iteration_count;

    return sqrt(MAX(grid.weighted_square_sum - mean * grid.loop_instruction_count, 0.0) /
                block_count) /
           MAX(mean, 1.0);
}

struct persistent_loop persistent_launch_detect(const struct persistence_inputs *inputs,
                                                const struct launch *launch)
{
    const int64_t block_count = launch_get_block_count(launch);
    /* A program that is confined to fewer SMs may still query the device's full SM count. */
    const uint32_t sm_count = is_sized_for_sms(inputs, block_count, inputs->device_sm_count)
                                  ? inputs->device_sm_count
                                  : inputs->granted_sm_count;
    const bool is_sized_for_device =
        is_sized_for_sms(inputs, block_count, sm_count) || launch->is_cooperative;

    if (!is_sized_for_device && !has_global_atomics(inputs->sass, launch))
        return (struct persistent_loop){};

    struct arena *arena = arena_new();
    const struct loop_counters grid = count_launch_work(arena, inputs, launch);
    arena_free(arena);

    /* With one iteration per block, a different grid size would change nothing. */
    const bool has_many_iterations =
        grid.iteration_count > grid.entry_count * (double)block_count || launch->is_cooperative;
    if (grid.iteration_count < 1 ||
        grid.loop_instruction_count < MIN_LOOP_FRACTION * grid.instruction_count ||
        !(grid.instruction_count < 0x1p62) ||
        !(grid.fetch_count > 0 || (is_sized_for_device && has_many_iterations)))
        return (struct persistent_loop){};
    return (struct persistent_loop){
        .sm_count = sm_count,
        .entry_count = (int64_t)MAX(MIN(grid.entry_count, grid.iteration_count), 1.0),
        .iteration_count = llround(grid.iteration_count),
        .dynamic_iteration_count = llround(MIN(grid.fetch_count, grid.iteration_count)),
        .instruction_count = llround(grid.loop_instruction_count),
        .iteration_variation_pct = (uint32_t)lround(
            100 * MIN(compute_iteration_variation(grid, (double)block_count), 1.0)),
    };
}
