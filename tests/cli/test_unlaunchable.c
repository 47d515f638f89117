/* A point at which a launch exceeds the card's limits is reported, and the other points are
 * simulated. */
#include <string.h>

#include "tests/fixtures/waves.h"

/* 6 cooperative blocks of 1 ms, which need 6 SMs, and then 24 ordinary blocks: 1 + ceil(24 / n) ms
 * on n SMs. */
static const char *write_cooperative_sketch(void **state)
{
    return write_temp_file(*state, "grid.yaml",
                           arena_printf(*state, "%scooperative: true\n---\n%s",
                                        format_waves_kernel(*state, 6, 1),
                                        format_waves_kernel(*state, 24, 1)));
}

static void assert_unlaunchable(const struct csv_table *csv, size_t row, int sm_count)
{
    assert_int_equal(csv_get_number(csv, row, "sms"), sm_count);
    assert_string_equal(csv_get_text(csv, row, "limiter"), "unlaunchable");
    assert_string_equal(csv_get_text(csv, row, "kernel_us"), "");
}

static void a_sweep_continues_past_unlaunchable_points(void **state)
{
    const struct process_result result =
        WARPSTEP(state, "sweep", write_cooperative_sketch(state), ROUND_CARD, "--sms",
                 "4,5,6,24,48", "--format", "csv");
    const struct csv_table csv = csv_read(*state, get_output(result));

    assert_unlaunchable(&csv, 0, 4);
    assert_unlaunchable(&csv, 1, 5);
    assert_string_equal(csv_get_text(&csv, 1, "speedup"), "");
    assert_near(csv_get_number(&csv, 2, "kernel_us"), 5000, 50);
    assert_near(csv_get_number(&csv, 3, "speedup"), 5.0 / 2, 0.02);
    assert_int_equal(csv_get_number(&csv, 3, "knee_sms"), 24);
    assert_contains(result.stderr_text, "grid is unlaunchable at 2 points from 4 SMs to 5 SMs");
}

static void the_table_and_the_plot_mark_unlaunchable_points(void **state)
{
    const char *plot = get_temp_path(*state, "p.svg");
    const char *text =
        OUTPUT(state, "sweep", write_cooperative_sketch(state), ROUND_CARD, "--plot", plot);

    assert_contains(text, "grid is unlaunchable at 5 points");
    assert_int_equal(count_occurrences(text, " unlaunchable\n"), 2); /* the rows for 1 and 5 SMs */
    assert_fits_100_columns(text);
    assert_contains(read_well_formed_svg(*state, plot), "unlaunchable at 5 points");
    assert_contains(read_well_formed_svg(*state, plot), "Speed-up over 6 SMs");
    assert_null(strstr(read_well_formed_svg(*state, plot), "nan"));
}

static void a_sweep_fails_only_if_every_point_is_unlaunchable(void **state)
{
    const char *path = write_cooperative_sketch(state);
    const char *plot = get_temp_path(*state, "p.svg");

    assert_refused(WARPSTEP(state, "sweep", path, ROUND_CARD, "--sms", "1..5"), 1, "cooperative");
    assert_contains(
        OUTPUT(state, "sweep", path, "stairs", ROUND_CARD, "--sms", "1..5", "--plot", plot),
        "grid is unlaunchable");
    assert_int_equal(
        CSV(state, "sweep", path, "stairs", ROUND_CARD, "--sms", "1..5", "--by", "kernel")
            .row_count,
        5);
}

static void a_block_that_does_not_fit_is_unlaunchable_too(void **state)
{
    /* The block needs 8,000 bytes. */
    const struct csv_table csv = CSV(state, "sweep", "stairs", "--sms", "2", "--vary",
                                     "limits.shared_bytes_per_block=4096,16384");

    assert_unlaunchable(&csv, 0, 2);
    assert_near(csv_get_number(&csv, 1, "speedup"), 1, 1e-6);
}

static void losses_are_measured_from_the_minimum_launchable_sm_count(void **state)
{
    const char *path = write_cooperative_sketch(state);
    const struct csv_table csv =
        CSV(state, "sweep", path, ROUND_CARD, "--sms", "2,6,16", "--by", "range");

    assert_unlaunchable(&csv, 0, 2);
    assert_near(csv_get_number(&csv, 1, "lost_us"), 5000 - 3000, 30);
    assert_contains(OUTPUT(state, "sweep", path, ROUND_CARD, "--sms", "2,6,16", "--by", "kernel"),
                    "From 16 SMs down to 6,");
}

static void fit_selects_no_unlaunchable_sm_count(void **state)
{
    const char *path = write_cooperative_sketch(state);
    const struct csv_table csv = CSV(state, "fit", path, ROUND_CARD, "--target", "1s");

    assert_int_equal(csv_get_number(&csv, 0, "sms"), 6);
    assert_contains(OUTPUT(state, "fit", path, ROUND_CARD, "--target", "1s"), " unlaunchable\n");
    assert_refused(WARPSTEP(state, "fit", path, ROUND_CARD, "--sms", "5"), 1, "cooperative");
}

static void amdahl_starts_from_the_first_launchable_sm_count(void **state)
{
    const char *path = write_cooperative_sketch(state);
    const struct csv_table csv = CSV(state, "amdahl", path, ROUND_CARD, "--sms", "2,6");
    const struct csv_table small =
        CSV(state, "amdahl", path, ROUND_CARD, "--set", "chip.sms=4", "--sms", "6,8");

    assert_unlaunchable(&csv, 0, 2);
    assert_near(csv_get_number(&csv, 2, "speedup"), 5.0 / 3, 0.02);
    assert_unlaunchable(&small, 0, 4);
    assert_near(csv_get_number(&small, 2, "speedup"), 5.0 / 4, 0.02);
}

static void a_split_requires_enough_sms_for_both_programs(void **state)
{
    const char *path = write_cooperative_sketch(state);
    const struct csv_table csv =
        CSV(state, "sweep", path, path, ROUND_CARD, "--split", "--sms", "4,8,12");

    assert_unlaunchable(&csv, 0, 4);
    assert_unlaunchable(&csv, 1, 12);
    assert_near(csv_get_number(&csv, 2, "kernel_us"), 4000, 40);
    assert_near(csv_get_number(&csv, 2, "speedup"), 1, 1e-6);
    assert_unlaunchable(&csv, 5, 4);
    assert_contains(OUTPUT(state, "sweep", path, path, ROUND_CARD, "--split", "--sms", "4,8,12",
                           "--plot", get_temp_path(*state, "p.svg")),
                    " ms on 8 SMs");
    assert_refused(WARPSTEP(state, "sweep", path, path, ROUND_CARD, "--split", "--sms", "4,12"), 1,
                   "cooperative");
}

static void a_report_completes_every_section(void **state)
{
    const char *page = get_temp_path(*state, "r.html");

    OUTPUT(state, "report", write_cooperative_sketch(state), ROUND_CARD, "-o", page);
    assert_contains(read_file_text(*state, page), "unlaunchable at 5 points");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_sweep_continues_past_unlaunchable_points),
        ARENA_TEST(the_table_and_the_plot_mark_unlaunchable_points),
        ARENA_TEST(a_sweep_fails_only_if_every_point_is_unlaunchable),
        ARENA_TEST(a_block_that_does_not_fit_is_unlaunchable_too),
        ARENA_TEST(losses_are_measured_from_the_minimum_launchable_sm_count),
        ARENA_TEST(fit_selects_no_unlaunchable_sm_count),
        ARENA_TEST(amdahl_starts_from_the_first_launchable_sm_count),
        ARENA_TEST(a_split_requires_enough_sms_for_both_programs),
        ARENA_TEST(a_report_completes_every_section),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
