#include "tests/cli_support.h"
#include "validate/measure/measurements.h"

#define HEADER                                                                                     \
    "workload,card,size,requested_sms,granted_sms,observed_sms,card_sms,sm_ids,command,timer,"     \
    "driver_version,clock_khz,launches,blocks,shapes,kernel_ns,total_ns\n"

/* The bundled sketch "stairs" has 64 blocks of 32 threads. A `size` of -1 is NO_SIZE. */
static const char *format_timing_row(struct arena *arena, int size, int block_count, double us)
{
    return arena_printf(arena, "a|pp,8800gtx,%d,16,16,8,0,,,cupti,0,0,1,%d,%lld,1 %.0f 1e15,\n",
                        size, block_count, (long long)hash_launch_shape(block_count, 32),
                        1000 * us);
}

static const char *write_timings_file(struct arena *arena, const char *rows)
{
    return write_temp_file(arena, "m.csv", arena_printf(arena, HEADER "%s", rows));
}

static double simulate_kernel_us(void **state, const char *block_count)
{
    const struct csv_table csv =
        CSV(state, "run", "stairs", "--card", "8800gtx", "--sms", "8", "--blocks", block_count);

    return csv_get_number(&csv, 0, "kernel_us");
}

static void error_is_relative_to_the_median_at_the_observed_sm_count(void **state)
{
    /* Measured at 1.25 times the simulated time: (1 - 1.25) / 1.25 = -20%. */
    const char *path = write_timings_file(
        *state, format_timing_row(*state, -1, 64, 1.25 * simulate_kernel_us(state, "64")));
    const struct csv_table csv =
        CSV(state, "validate", "stairs", "--db", path, "--tolerance", "21%");
    const struct process_result strict = WARPSTEP(state, "validate", "stairs", "--db", path);

    assert_near(csv_get_number(&csv, 0, "blind_error_pct"), -20, 0.01);
    assert_string_equal(csv_get_text(&csv, 0, "anchored_us"), "");
    assert_int_equal(strict.exit_status, 1);
    assert_contains(strict.stderr_text, "mean blind error is 20.0%");
    assert_fits_100_columns(strict.stdout_text);
}

static void a_run_with_different_launches_is_excluded_and_listed(void **state)
{
    const char *other = format_timing_row(*state, -1, 65, 1);
    const char *both = arena_printf(
        *state, "%s%s", format_timing_row(*state, -1, 64, simulate_kernel_us(state, "64")), other);
    const char *page = OUTPUT(state, "validate", "stairs", "--db", write_timings_file(*state, both),
                              "--format", "markdown");

    assert_contains(page, "| Blind | 1 | 0.0% |");
    assert_contains(page, "Not compared: 1 point");
    assert_contains(page, "| a\\|pp |");
    assert_refused(WARPSTEP(state, "validate", "stairs", "--db", write_timings_file(*state, other)),
                   1, "differ in count or shape");
}

static void a_row_without_kernel_names_is_a_repeat_of_a_row_with_them(void **state)
{
    const char *row = arena_printf(*state, "app,8800gtx,-1,16,16,8,0,,,cupti,0,0,1,64,%lld",
                                   (long long)hash_launch_shape(64, 32));
    const char *path =
        write_temp_file(*state, "m.csv",
                        arena_printf(*state, "%.*s,kernel_names\n%s,1000,,0\n%s,2000 6000,,77\n",
                                     (int)strlen(HEADER) - 1, HEADER, row, row));
    const struct csv_table csv =
        CSV(state, "validate", "stairs", "--db", path, "--tolerance", "1e9");

    assert_int_equal(csv.row_count, 1);
    assert_near(csv_get_number(&csv, 0, "repeats"), 3, 0);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 2, 0);
}

static void steps_are_matched_by_grid_size(void **state)
{
    /* 8 SMs have two block slots each, so the simulated time steps at 17 blocks. The mock
     * measurements step at 17 and at 20. */
    const double one_wave_us = simulate_kernel_us(state, "16");
    const char *plot = get_temp_path(*state, "plot.svg");
    const char *rows = "";

    for (int block_count = 14; block_count < 23; block_count++)
        rows = arena_printf(
            *state, "%s%s", rows,
            format_timing_row(*state, block_count, block_count,
                              one_wave_us * (1 + (block_count >= 17) + (block_count >= 20))));
    assert_contains(OUTPUT(state, "validate", "stairs", "--db", write_timings_file(*state, rows),
                           "--tolerance", "99", "--format", "markdown", "--plot", plot),
                    "| 8800gtx | 8 | 2 | 1 | 0 |");
    assert_contains(read_well_formed_svg(*state, plot), "Blocks, on 8 SMs");
}

static void baselines_scale_the_captured_time(void **state)
{
    const struct csv_table csv =
        CSV(state, "validate", "--name", "compute", "--card", "h100", "--tolerance", "1000");
    const struct csv_table launch = CSV(state, "run", "compute");
    const double captured_us = csv_get_number(&csv, 7, "linear_us");
    const int per_sm = (int)csv_get_number(&launch, 0, "blocks_per_sm");
    const int waves_on_8 = (66 + per_sm - 1) / per_sm; /* of 528 blocks */
    const int waves_on_132 = (4 + per_sm - 1) / per_sm;

    assert_string_equal(csv_get_text(&csv, 7, "question"), "as-captured");
    assert_near(csv_get_number(&csv, 0, "linear_us"), captured_us * 132 / 8, 0.1);
    assert_near(csv_get_number(&csv, 0, "waves_us"), captured_us * waves_on_8 / waves_on_132, 0.1);

    /* Seven SM counts below the captured one and three above; row 7 is the anchor. */
    assert_contains(
        OUTPUT(state, "validate", "--name", "compute", "--card", "h100", "--tolerance", "1000"),
        "over 10 points");
}

static void invalid_requests_are_rejected(void **state)
{
    const char *path = write_timings_file(*state, format_timing_row(*state, -1, 64, 1));

    assert_refused(WARPSTEP(state, "validate", "--name", "absent"), 1, "no reference workload");
    assert_refused(WARPSTEP(state, "validate", "stairs", "--db", path, "--name", "x"), 1,
                   "one of a|pp");
    assert_refused(WARPSTEP(state, "validate", "--db", path), 1, "give its trace");
    assert_refused(WARPSTEP(state, "validate", "--db", "absent.db"), 1, "absent.db");
    assert_refused(WARPSTEP(state, "validate", "stairs", "--db", path, "--plot", path), 1,
                   "also an input");
    assert_refused(WARPSTEP(state, "validate", "--tolerance", "-1%"), 2, "percentage");
    assert_refused(WARPSTEP(state, "validate", "--only", "all"), 2, "tuning|check|steps");
    assert_refused(WARPSTEP(state, "validate", "stairs", "--only", "check"), 2, "no INPUT");
    assert_refused(WARPSTEP(state, "measure", "--db", path, "--export", path), 1, "also an input");
    assert_refused(WARPSTEP(state, "measure", "--db", path, "--reference", "true"), 2,
                   "own programs");
    assert_refused(WARPSTEP(state, "calibrate"), 2, "-o FILE");
    assert_refused(
        WARPSTEP(state, "validate", "stairs", "--db",
                 write_timings_file(*state, "a,A new card,-1,8,8,8,8,,,cupti,0,0,0,0,0,100,\n")),
        1, "warpstep calibrate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(error_is_relative_to_the_median_at_the_observed_sm_count),
        ARENA_TEST(a_run_with_different_launches_is_excluded_and_listed),
        ARENA_TEST(a_row_without_kernel_names_is_a_repeat_of_a_row_with_them),
        ARENA_TEST(steps_are_matched_by_grid_size),
        ARENA_TEST(baselines_scale_the_captured_time),
        ARENA_TEST(invalid_requests_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
