#include <string.h>
#include <warpstep/document.h>

#include "tests/fixtures/waves.h"

/* Kernel time is ceil(36 / SMs) ms: 3 on 12 to 17 SMs, 4 on 9 to 11, 5 on 8, and 6 on 6 and 7. */
static const char *write_waves_sketch(void **state)
{
    return write_temp_file(*state, "waves.yaml", format_waves_kernel(*state, 36, 1));
}

static int get_sm_count(struct csv_table csv)
{
    assert_int_equal(csv.row_count, 1);
    return (int)csv_get_number(&csv, 0, "sms");
}

#define FIT(state, ...)                                                                            \
    get_sm_count(CSV(state, "fit", write_waves_sketch(state), ROUND_CARD, __VA_ARGS__))

static void within_is_relative_to_the_full_card(void **state)
{
    assert_int_equal(FIT(state, "--within", "10%"), 12);
    assert_int_equal(FIT(state, "--within", "40%"), 9); /* 4 ms is under 3 x 1.4 */
    assert_int_equal(FIT(state, "--within", "1200%"), 1);
}

static void target_is_an_absolute_time(void **state)
{
    assert_int_equal(FIT(state, "--target", "6.5ms"), 6);
    assert_int_equal(FIT(state, "--target", "5500 us"), 8);
    assert_int_equal(FIT(state, "--target", "2.5ms", "--sms", "64"), 18);
}

static void sm_counts_are_multiples_of_the_step_or_the_full_card(void **state)
{
    assert_int_equal(FIT(state, "--step", "5"), 15);
    assert_int_equal(FIT(state, "--step", "10"), 16);
    assert_int_equal(FIT(state, "--step", "100"), 16);
    assert_int_equal(FIT(state, "--set", "chip.sm_step=7"), 14);
}

/* From cuda.h: multiples of 2 up to compute capability 8.9, at least 4 on 8.x, and multiples of 8
 * from 9.0. */
static void default_sm_counts_match_the_drivers_default_split(void **state)
{
    static const struct {
        const char *card_name;
        int min_sm_count, sm_step;
    } cases[] = { { "p100", 2, 2 }, { "t4", 2, 2 },   { "a100", 4, 2 },    { "rtx4090", 4, 2 },
                  { "h100", 8, 8 }, { "b200", 8, 8 }, { "rtx5090", 8, 8 }, { "k620", 1, 1 } };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct csv_table csv =
            CSV(state, "fit", "sketch-compute", "--card", cases[i].card_name, "--target", "10s");

        assert_int_equal(get_sm_count(csv), cases[i].min_sm_count);
        assert_int_equal(csv_get_number(&csv, 0, "step"), cases[i].sm_step);
    }
    assert_int_equal(get_sm_count(CSV(state, "fit", "sketch-compute", "--card", "a100", "--target",
                                      "10s", "--step", "1")),
                     1);
}

static void the_total_time_includes_the_host(void **state)
{
    /* 100 + 2 x ceil(36 / SMs) ms is within 10% of 106 with at most 8 waves, so on 5 or more
     * SMs. */
    const char *kernel = format_waves_kernel(*state, 36, 1);
    const char *path = write_temp_file(
        *state, "idle.yaml", arena_printf(*state, "%s---\nhost: 100 ms\n---\n%s", kernel, kernel));

    assert_int_equal(get_sm_count(CSV(state, "fit", path, ROUND_CARD, "--time", "total")), 5);
    assert_int_equal(get_sm_count(CSV(state, "fit", path, ROUND_CARD)), 12);
}

static void fit_prints_a_summary_a_table_and_a_plot(void **state)
{
    const char *plot = get_temp_path(*state, "fit.svg");
    const char *text =
        OUTPUT(state, "fit", write_waves_sketch(state), "--card", "8800gtx", "--plot", plot);

    assert_contains(text, "waves needs 12 SMs");
    assert_int_equal(count_occurrences(text, "met from here on"), 1);
    assert_fits_100_columns(text);
    assert_contains(read_well_formed_svg(*state, plot), "met from 12 SMs on");
}

static void the_summary_reports_the_minimum_sm_count_and_the_exception(void **state)
{
    /* The goal is 1.1 x 100 us, and 110.715 / 110 = 1.0065. */
    enum { POINT_COUNT = 5 };
    static const int sm_counts[POINT_COUNT] = { 64, 66, 126, 128, 132 };
    static const double times_us[POINT_COUNT] = { 200, 105, 110.715, 101, 100 };
    ws_result *results = ARENA_NEW(*state, ws_result, POINT_COUNT);
    ws_fit_point *points = ARENA_NEW(*state, ws_fit_point, POINT_COUNT);
    const ws_fit fit = { .goal = { .within_pct = 10, .step = 2 },
                         .goal_us = 110,
                         .points = points,
                         .count = POINT_COUNT,
                         .fewest = &points[1],
                         .first_stable_point = &points[3] };
    ws_trace *trace = ws_trace_open("stairs", nullptr);
    ws_card *card = ws_card_open("h100", nullptr);
    ws_document *document = ws_document_new(nullptr);

    for (size_t i = 0; i < POINT_COUNT; i++) {
        results[i] = (ws_result){ .critical_kernel_us = times_us[i], .limiter = "dram" };
        points[i] = (ws_fit_point){ &results[i], sm_counts[i], times_us[i], times_us[i] <= 110 };
    }
    assert_true(ws_document_add_fit(document, &(ws_question){ .trace = trace, .card = card }, &fit,
                                    nullptr));

    char *text = arena_strdup(*state, ws_document_get_text(document).data);
    for (char *newline = text; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    assert_contains(text, "needs 66 SMs");
    assert_contains(text, "only 126 misses the goal, by 0.650%");
    ws_document_free(document);
    ws_card_free(card);
    ws_trace_free(trace);
}

static void the_result_is_the_first_swept_sm_count_that_meets_the_goal(void **state)
{
    /* The kernel is DRAM-bound from about 40 SMs, so times at higher SM counts differ only by
     * noise. */
    const struct csv_table sweep = CSV(state, "sweep", "sketch-stream", "--sms", "4..132:4");
    const struct csv_table fit =
        CSV(state, "fit", "sketch-stream", "--within", "1%", "--step", "4");
    const double goal_us = 1.01 * csv_get_number(&sweep, sweep.row_count - 1, "kernel_us");
    size_t first = 0;
    size_t first_stable = sweep.row_count;

    while (csv_get_number(&sweep, first, "kernel_us") > goal_us)
        first++;
    while (csv_get_number(&sweep, first_stable - 1, "kernel_us") <= goal_us)
        first_stable--;
    assert_string_equal(csv_get_text(&fit, 0, "sms"), csv_get_text(&sweep, first, "sms"));
    assert_string_equal(csv_get_text(&fit, 0, "lasting_sms"),
                        csv_get_text(&sweep, first_stable, "sms"));
}

static void an_unreachable_target_exits_with_status_1(void **state)
{
    assert_refused(WARPSTEP(state, "fit", write_waves_sketch(state), ROUND_CARD, "--target", "1ms",
                            "--format", "csv"),
                   1, "16 SMs take 3.0");
}

static void invalid_goals_are_rejected(void **state)
{
    assert_refused(WARPSTEP(state, "fit", "stairs", "--within", "5", "--target", "1s"), 2,
                   "not both");
    assert_refused(WARPSTEP(state, "fit", "stairs", "--target", "2"), 2, "with its unit");
    assert_refused(WARPSTEP(state, "fit", "stairs", "--target", "-2ms"), 2, "above 0");
    assert_refused(WARPSTEP(state, "fit", "stairs", "--step", "0"), 2, "1 to 4,096");
    assert_refused(WARPSTEP(state, "fit", "stairs", "--kernel", "none"), 1, "no kernel's name");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(within_is_relative_to_the_full_card),
        ARENA_TEST(target_is_an_absolute_time),
        ARENA_TEST(sm_counts_are_multiples_of_the_step_or_the_full_card),
        ARENA_TEST(default_sm_counts_match_the_drivers_default_split),
        ARENA_TEST(the_total_time_includes_the_host),
        ARENA_TEST(fit_prints_a_summary_a_table_and_a_plot),
        ARENA_TEST(the_summary_reports_the_minimum_sm_count_and_the_exception),
        ARENA_TEST(the_result_is_the_first_swept_sm_count_that_meets_the_goal),
        ARENA_TEST(an_unreachable_target_exits_with_status_1),
        ARENA_TEST(invalid_goals_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
