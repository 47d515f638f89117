/* The benchmark's comparison of a sampled scaling curve with an exact one. */
#include "benchmark/steps.h"
#include "tests/support.h"

/* 100 us below `sm_count` SMs, and 50 us from `sm_count` up. */
static struct scaling_curve make_step_curve(int sm_count)
{
    struct scaling_curve curve = {};

    for (int i = 1; i <= CURVE_MAX_SM_COUNT; i++)
        curve.kernel_us[i] = i < sm_count ? 100 : 50;
    return curve;
}

static void a_step_offset_by_one_sm_counts_as_two_unmatched_steps(void **)
{
    const struct scaling_curve sampled = make_step_curve(101), exact = make_step_curve(100);
    const struct curve_agreement agreement = steps_compare_curves(&sampled, &exact);

    /* The curves differ only at 100 SMs: 100 us against 50. */
    assert_float_equal(agreement.max_error_pct, 100, 1e-4);
    assert_float_equal(agreement.mean_error_pct, 100.0 / 264, 1e-4);
    assert_int_equal(agreement.step_count, 2);
    assert_int_equal(agreement.unmatched_step_count, 2);
}

static void steps_are_detected_only_between_simulated_sm_counts(void **)
{
    const struct scaling_curve sampled = make_step_curve(100);
    const struct scaling_curve exact = { { [50] = 80, [99] = 100, [100] = 50 } };
    const struct curve_agreement agreement = steps_compare_curves(&sampled, &exact);

    /* 100 us against 80 is an error of 25%, at one of three SM counts. */
    assert_float_equal(agreement.mean_error_pct, 25.0 / 3, 1e-4);
    assert_int_equal(agreement.step_count, 1);
    assert_int_equal(agreement.unmatched_step_count, 0);
}

static void linear_scaling_has_no_steps(void **)
{
    const struct scaling_curve curve = make_step_curve(2);

    assert_int_equal(steps_compare_curves(&curve, &curve).step_count, 0);
}

static void the_order_lists_each_sm_count_once_with_steps_first(void **)
{
    const struct scaling_curve curve = make_step_curve(200);
    int sm_counts[CURVE_MAX_SM_COUNT] = {}, seen[CURVE_MAX_SM_COUNT + 1] = {};

    steps_order_sm_counts(&curve, sm_counts);
    assert_int_equal(sm_counts[5], 199);
    assert_int_equal(sm_counts[6], 200);
    for (int i = 0; i < CURVE_MAX_SM_COUNT; i++)
        assert_int_equal(++seen[sm_counts[i]], 1);
    assert_int_equal(seen[0], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_offset_by_one_sm_counts_as_two_unmatched_steps),
        cmocka_unit_test(steps_are_detected_only_between_simulated_sm_counts),
        cmocka_unit_test(linear_scaling_has_no_steps),
        cmocka_unit_test(the_order_lists_each_sm_count_once_with_steps_first),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
