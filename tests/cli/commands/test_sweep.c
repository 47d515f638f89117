#include <math.h>
#include <warpstep/scaling.h>

#include "tests/cli_support.h"

static void time_steps_up_when_the_grid_exceeds_one_wave(void **state)
{
    /* 16 SMs have two block slots each, so 1 to 32 blocks are one wave and 33 to 64 are two. */
    const struct csv_table csv =
        CSV(state, "sweep", "stairs", "--card", "8800gtx", "--blocks", "1..64");
    const double one_wave = csv_get_number(&csv, 0, "kernel_us");
    const double two_waves = csv_get_number(&csv, 32, "kernel_us");
    const char *table = OUTPUT(state, "sweep", "stairs", "--card", "8800gtx", "--blocks", "1..64");

    assert_int_equal(csv.row_count, 64);
    assert_near(two_waves / one_wave, 2, 0.15);
    for (size_t row = 0; row < 64; row++) {
        assert_near(csv_get_number(&csv, row, "blocks"), (double)row + 1, 0);
        assert_near(csv_get_number(&csv, row, "kernel_us") / (row < 32 ? one_wave : two_waves), 1,
                    0.05);
    }
    assert_contains(table, "flat from 1 block to 32 blocks");
}

static void the_default_sweep_ends_at_twice_the_cards_sm_count(void **state)
{
    const struct csv_table csv = CSV(state, "sweep", "stairs", "--card", "8800gtx");

    assert_int_equal(csv.row_count, 32);
    assert_near(csv_get_number(&csv, 0, "sms"), 1, 0);
    assert_near(csv_get_number(&csv, 31, "cores"), 32 * 8, 0);
}

static void the_table_starts_with_the_knee_and_reports_omitted_rows(void **state)
{
    /* 64 blocks at 2 per SM are one wave on 32 or more SMs. */
    const char *table = OUTPUT(state, "sweep", write_chain_sketch(*state, "chain.yaml", "k"),
                               "--card", "8800gtx", "--sms", "1..264");

    assert_contains(table, "chain stops gaining at 32 SMs");
    assert_contains(table, "Blind");
    assert_contains(table, " of 264 points");
    assert_in_range(count_occurrences(table, "\n"), 10, 30);
    assert_fits_100_columns(table);
}

static void rows_and_plots_include_the_knee(void **state)
{
    const char *sketch = write_chain_sketch(*state, "chain.yaml", "k");
    const char *plot = get_temp_path(*state, "knee.svg");
    const struct csv_table wide =
        CSV(state, "sweep", sketch, "--card", "8800gtx", "--sms", "8..64:8", "--plot", plot);
    const struct csv_table narrow =
        CSV(state, "sweep", sketch, "--card", "8800gtx", "--sms", "1..32");

    assert_near(csv_get_number(&wide, 0, "knee_sms"), 32, 0);
    assert_int_equal(count_occurrences(read_well_formed_svg(*state, plot), ">knee"), 1);
    assert_string_equal(csv_get_text(&narrow, 0, "knee_sms"), "");
}

static void a_non_monotonic_curve_has_a_knee(void **)
{
    const ws_shape shape = ws_shape_of((double[]){ 1, 2, 3, 4 }, (double[]){ 20, 10, 11, 12 }, 4);

    assert_true(ws_shape_has_knee(&shape));
    assert_int_equal(shape.knee, 1);
}

static void no_error_band_is_reported_above_the_measured_sm_count(void **state)
{
    assert_contains(OUTPUT(state, "sweep", "stream", "--sms", "200,132,133"), "cover 2 points");
    assert_int_equal(
        count_occurrences(OUTPUT(state, "sweep", "stream", "--sms", "66,132"), "cover"), 0);
}

static void a_block_sweep_reports_the_grid_size_that_fills_the_card(void **state)
{
    /* full_blocks is two blocks of 32 threads per SM, even if the sweep omits that grid size. */
    const struct csv_table csv =
        CSV(state, "sweep", "stairs", "--card", "8800gtx", "--blocks", "1,5,9", "--sms", "8,16");

    assert_near(csv_get_number(&csv, 0, "full_blocks"), 16, 0);
    assert_near(csv_get_number(&csv, 3, "full_blocks"), 32, 0);
    assert_contains(OUTPUT(state, "sweep", "stairs", "--card", "8800gtx", "--blocks", "1..64"),
                    " (1,024 threads)");
}

static void a_block_size_regroups_the_same_threads(void **state)
{
    /* The grid has 64 x 32 threads. Shared memory allows 32 resident blocks, so 128 blocks are four
     * waves and 64 are two. 22 blocks of 96 threads are 66 warps. */
    const char *sketch = write_chain_sketch(*state, "a.b.yaml", "k");
    const char *plot = get_temp_path(*state, "threads.svg");
    const struct csv_table csv =
        CSV(state, "sweep", sketch, "--card", "8800gtx", "--threads", "16,32,96", "--plot", plot);

    assert_string_equal(csv_get_text(&csv, 2, "input"), "a.b");
    assert_near(csv_get_number(&csv, 0, "blocks"), 128, 0);
    assert_near(csv_get_number(&csv, 1, "speedup"), 2, 0.05);
    assert_near(csv_get_number(&csv, 2, "threads"), 96, 0);
    assert_near(csv_get_number(&csv, 2, "blocks"), 22, 0);
    assert_near(csv_get_number(&csv, 2, "warp_instructions"), 66 * 4000, 0);
    assert_contains(read_well_formed_svg(*state, plot), "Threads per block");
}

static void invalid_block_sizes_are_rejected(void **state)
{
    const char *huge = write_temp_file(*state, "huge.yaml",
                                       "blocks: 2e9\nthreads: 64\nlaunches: 5000\nbody: [int: 1]");

    assert_refused(WARPSTEP(state, "sweep", "matmul", "--threads", "32"), 1, "only a YAML sketch");
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--threads", "2048"), 2, "1 to 1,024");
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--threads", "32", "--blocks", "8"), 2,
                   "does not go with --blocks");
    assert_contains(OUTPUT(state, "sweep", "stairs", "--card", "8800gtx", "--threads", "512,1024"),
                    "unlaunchable at 1,024 threads a block");
    assert_refused(WARPSTEP(state, "sweep", huge, "--threads", "32"), 1, "4000000000 blocks");
    assert_refused(WARPSTEP(state, "sweep", huge, "--threads", "1..1000"), 2, "5000000 launches");
}

static void speedup_is_relative_to_the_first_point_of_each_input(void **state)
{
    const char *sketch = write_chain_sketch(*state, "chain.yaml", "k");
    const struct csv_table kernel = CSV(state, "sweep", "stairs", sketch, "--sms", "2,1");
    const struct csv_table total = CSV(state, "sweep", sketch, "--sms", "2,1", "--time", "total");

    assert_string_equal(csv_get_text(&kernel, 2, "input"), "chain");
    assert_near(csv_get_number(&kernel, 2, "speedup"), 1, 0);
    assert_near(csv_get_number(&kernel, 3, "speedup"),
                csv_get_number(&kernel, 2, "kernel_us") / csv_get_number(&kernel, 3, "kernel_us"),
                1e-4);
    assert_near(csv_get_number(&total, 1, "speedup"),
                csv_get_number(&total, 0, "total_us") / csv_get_number(&total, 1, "total_us"),
                1e-4);
}

static void lists_combine_with_the_longest_innermost(void **state)
{
    const struct csv_table csv = CSV(state, "sweep", "stairs", "--sms", "1..3", "--blocks", "8,16",
                                     "--vary", "sm.clock_mhz=500.5,1000");

    /* Row 10 has the second clock, the second grid size and the second of three SM counts. */
    assert_int_equal(csv.row_count, 3 * 2 * 2);
    assert_near(csv_get_number(&csv, 0, "sm.clock_mhz"), 500.5, 0);
    assert_near(csv_get_number(&csv, 10, "clock_mhz"), 1000, 0);
    assert_near(csv_get_number(&csv, 10, "blocks"), 16, 0);
    assert_near(csv_get_number(&csv, 10, "sms"), 2, 0);
}

static void an_enum_parameter_can_be_swept(void **state)
{
    const struct csv_table csv =
        CSV(state, "sweep", "stairs", "--vary", "sm.policy=greedy-then-oldest,round-robin");

    assert_string_equal(csv_get_text(&csv, 1, "sm.policy"), "round-robin");
}

static void scaled_memory_raises_the_dram_bandwidth_limit(void **state)
{
    const struct csv_table fixed = CSV(state, "sweep", "sketch-stream", "--sms", "132,264");
    const struct csv_table scaled =
        CSV(state, "sweep", "sketch-stream", "--sms", "132,264", "--scale-memory");

    assert_true(csv_get_number(&fixed, 1, "speedup") < 1.2);
    assert_true(csv_get_number(&scaled, 1, "speedup") > 1.7);
}

static void a_total_time_can_be_limited_by_the_host(void **state)
{
    const char *kernel = read_file_text(*state, write_chain_sketch(*state, "k.yaml", "k"));
    const char *sketch = write_temp_file(
        *state, "idle.yaml", arena_printf(*state, "%s---\nhost: 100 ms\n---\n%s", kernel, kernel));

    assert_contains(OUTPUT(state, "sweep", sketch, "--sms", "8", "--time", "total"),
                    "limited by copies");
}

static void inputs_with_equal_names_are_labelled_by_path(void **state)
{
    const char *sketch = write_chain_sketch(*state, "stairs.yaml", "k");
    const struct csv_table csv = CSV(state, "sweep", "stairs", sketch, "--sms", "8");

    assert_string_equal(csv_get_text(&csv, 0, "input"), "stairs");
    assert_string_equal(csv_get_text(&csv, 1, "input"), sketch);
}

static void output_is_independent_of_the_job_count(void **state)
{
    const char *plot = get_temp_path(*state, "plot.svg");
    const char *all[2];

    for (int i = 0; i < 2; i++) {
        const struct process_result result =
            WARPSTEP(state, "sweep", "stairs", "sketch-program", "--sms", "4..132:8", "--format",
                     "json", "--plot", plot, "--jobs", i ? "2" : "1");

        all[i] = arena_printf(*state, "%s%s%s", get_output(result), result.stderr_text,
                              read_file_text(*state, plot));
    }
    assert_string_equal(all[0], all[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(time_steps_up_when_the_grid_exceeds_one_wave),
        ARENA_TEST(the_default_sweep_ends_at_twice_the_cards_sm_count),
        ARENA_TEST(the_table_starts_with_the_knee_and_reports_omitted_rows),
        ARENA_TEST(rows_and_plots_include_the_knee),
        ARENA_TEST(a_non_monotonic_curve_has_a_knee),
        ARENA_TEST(no_error_band_is_reported_above_the_measured_sm_count),
        ARENA_TEST(a_block_sweep_reports_the_grid_size_that_fills_the_card),
        ARENA_TEST(a_block_size_regroups_the_same_threads),
        ARENA_TEST(invalid_block_sizes_are_rejected),
        ARENA_TEST(speedup_is_relative_to_the_first_point_of_each_input),
        ARENA_TEST(lists_combine_with_the_longest_innermost),
        ARENA_TEST(an_enum_parameter_can_be_swept),
        ARENA_TEST(scaled_memory_raises_the_dram_bandwidth_limit),
        ARENA_TEST(a_total_time_can_be_limited_by_the_host),
        ARENA_TEST(inputs_with_equal_names_are_labelled_by_path),
        ARENA_TEST(output_is_independent_of_the_job_count),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
