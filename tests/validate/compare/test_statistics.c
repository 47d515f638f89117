#include <math.h>

#include "base/arithmetic.h"
#include "tests/support.h"
#include "validate/compare/statistics.h"

static void percentiles_interpolate_between_adjacent_values(void **)
{
    double values[] = { 30, 10, 100, 20 };
    const struct summary_statistics summary = statistics_summarize(values, COUNT_OF(values));

    assert_near(summary.mean, 40, 1e-9);   /* 160 / 4 */
    assert_near(summary.median, 25, 1e-9); /* rank 1.5 */
    assert_near(summary.p95, 89.5, 1e-9);  /* rank 2.85: 30 + 0.85 x 70 */
    assert_near(summary.max, 100, 0);
}

static void one_value_equals_every_statistic_and_no_values_give_nan(void **)
{
    assert_near(statistics_summarize((double[]){ 7 }, 1).p95, 7, 0);
    assert_true(isnan(statistics_summarize(nullptr, 0).mean));
}

/* The sizes are 1, 2, 3, ... */
static staircase_step_list find_steps(struct arena *arena, const double *ns, size_t count)
{
    struct timing_sample *samples = ARENA_NEW(arena, struct timing_sample, count);
    staircase_step_list steps = {};

    for (size_t i = 0; i < count; i++)
        samples[i] = (struct timing_sample){ (int64_t)i + 1, ns[i] };
    statistics_find_steps(arena, samples, count, &steps);
    return steps;
}

static void steps_are_detected_in_one_percent_noise(void **state)
{
    const double ns[] = { 99, 101, 100, 202, 198, 200, 212, 210 };
    const staircase_step_list steps = find_steps(*state, ns, COUNT_OF(ns));

    /* The levels are the medians 100, 200 and 211. */
    assert_int_equal(steps.count, 2);
    assert_int_equal(steps.items[0].block_count, 4);
    assert_near(steps.items[0].level_ns, 200, 1e-9);
    assert_near(steps.items[0].rise_ns, 100, 1e-9);
    assert_int_equal(steps.items[1].block_count, 7);
    assert_near(steps.items[1].rise_ns, 11, 1e-9);
}

static void an_outlier_or_a_gradual_slope_is_not_a_step(void **state)
{
    const double outlier[] = { 100, 100, 150, 100, 100, 60, 100, 100 };
    const double slope[] = { 100, 102, 104, 106, 108, 110 };

    assert_int_equal(find_steps(*state, outlier, COUNT_OF(outlier)).count, 0);
    assert_int_equal(find_steps(*state, slope, COUNT_OF(slope)).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_interpolate_between_adjacent_values),
        cmocka_unit_test(one_value_equals_every_statistic_and_no_values_give_nan),
        ARENA_TEST(steps_are_detected_in_one_percent_noise),
        ARENA_TEST(an_outlier_or_a_gradual_slope_is_not_a_step),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
