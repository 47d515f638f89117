/* Simulation time against the block count, trip count, launch count and number of idle SMs. */
#include <string.h>

#include "benchmark/markdown_table.h"
#include "benchmark/resource_usage.h"
#include "benchmark/sections.h"

enum { BLOCK_COUNT = 20000, TRIP_COUNT = 1000, LAUNCH_COUNT = 100, SMALL_BLOCK_COUNT = 16 };

/* Writes a regular kernel with loads, arithmetic and a barrier, and returns its path. */
static const char *write_sketch(const struct benchmark_options *options, int block_count,
                                int trip_count, int launch_count)
{
    const char *path = arena_printf(options->arena, "%s/%d-%d-%d.yaml", options->temp_directory,
                                    block_count, trip_count, launch_count);
    const char *text =
        arena_printf(options->arena,
                     "{kernel: regular, blocks: %d, threads: 256, launches: %d, body: "
                     "[{repeat: %d, body: [{load: 4}, {fp32: 16}, barrier]}, {store: 4}]}\n",
                     block_count, launch_count, trip_count);
    ws_error err;

    if (!ws_file_replace(path, text, strlen(text), &err))
        exit_with_error("%s", err.message);
    return path;
}

static void add_comparison_row(struct markdown_table *table, const char *name,
                               struct benchmark_job before, struct benchmark_job after)
{
    const double before_s = measure_job(before).cpu_s;
    const double after_s = measure_job(after).cpu_s;

    before.uses_cli = after.uses_cli = true;
    markdown_table_add_row(table, name,
                           ROW(before_s * 1e3, after_s * 1e3, after_s / before_s,
                               measure_job(after).cpu_s / measure_job(before).cpu_s));
}

void measure_scaling(const struct benchmark_options *options)
{
    struct markdown_table table = { options->arena, "Scaling of a regular kernel",
                                    .headings = STRINGS("Change", "Before, CPU ms", "After, CPU ms",
                                                        "API, factor", "CLI, factor") };
    const char *small_sketch = write_sketch(options, SMALL_BLOCK_COUNT, TRIP_COUNT, 1);
    const char *base_sketch = write_sketch(options, BLOCK_COUNT, TRIP_COUNT, LAUNCH_COUNT);
    const struct benchmark_job run = { OPERATION_RUN, .input_path = base_sketch };

    add_comparison_row(&table, "Ten times the blocks", run,
                       (struct benchmark_job){
                           OPERATION_RUN, .input_path = write_sketch(options, 10 * BLOCK_COUNT,
                                                                     TRIP_COUNT, LAUNCH_COUNT) });
    add_comparison_row(&table, "Ten times the iterations", run,
                       (struct benchmark_job){ OPERATION_RUN, .input_path = write_sketch(
                                                                  options, BLOCK_COUNT,
                                                                  10 * TRIP_COUNT, LAUNCH_COUNT) });
    add_comparison_row(&table, "Ten times the launches", run,
                       (struct benchmark_job){ OPERATION_RUN, .input_path = write_sketch(
                                                                  options, BLOCK_COUNT, TRIP_COUNT,
                                                                  10 * LAUNCH_COUNT) });
    add_comparison_row(
        &table, arena_printf(options->arena, "%d idle SMs, exact", WS_MAX_SMS - SMALL_BLOCK_COUNT),
        (struct benchmark_job){ OPERATION_RUN, small_sketch, .sm_count = SMALL_BLOCK_COUNT,
                                .is_exact = true },
        (struct benchmark_job){ OPERATION_RUN, small_sketch, .sm_count = WS_MAX_SMS,
                                .is_exact = true });
}
