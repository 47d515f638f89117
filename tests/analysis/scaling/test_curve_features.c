#include <math.h>
#include <warpstep/scaling.h>

#include "tests/support.h"

enum { POINT_COUNT = 100 };

/* The curve at x = 1 to 100, so a point's index is x - 1. */
static ws_shape compute_features(struct arena *arena, double (*time_us)(double x))
{
    double *xs = ARENA_NEW(arena, double, POINT_COUNT);
    double *times = ARENA_NEW(arena, double, POINT_COUNT);

    for (int i = 0; i < POINT_COUNT; i++) {
        xs[i] = i + 1;
        times[i] = time_us(xs[i]);
    }
    return ws_shape_of(xs, times, POINT_COUNT);
}

static double evaluate_linear_speedup(double x)
{
    return 1000 / x;
}

static double evaluate_capped_speedup(double x)
{
    return fmax(1000 / x, 25);
}

static double evaluate_convex_curve(double x)
{
    return 1000 / x + x;
}

static double evaluate_speedup_with_last_outlier(double x)
{
    return x < POINT_COUNT ? evaluate_linear_speedup(x) : 11;
}

static double evaluate_step_function(double x)
{
    return 3 + 10 * ceil(x / 32);
}

static double evaluate_linear_curve(double x)
{
    return 10 * x;
}

static void the_knee_is_within_5_percent_of_the_best(void **state)
{
    const ws_shape shape = compute_features(*state, evaluate_capped_speedup);

    /* 1000 / x <= 25 x 1.05 from x = 38.1. */
    assert_int_equal(shape.knee + 1, 39);
    assert_int_equal(shape.trend, WS_LEVELS_OFF);
}

static void linear_scaling_does_not_saturate(void **state)
{
    const ws_shape shape = compute_features(*state, evaluate_linear_speedup);

    assert_int_equal(shape.trend, WS_GAINING);
}

static void only_a_long_rise_makes_a_curve_uneven(void **state)
{
    assert_int_equal(compute_features(*state, evaluate_convex_curve).trend, WS_UNEVEN);
    assert_int_equal(compute_features(*state, evaluate_speedup_with_last_outlier).trend,
                     WS_GAINING);
}

static void a_step_function_has_steps_and_a_linear_curve_has_none(void **state)
{
    const ws_shape stepped = compute_features(*state, evaluate_step_function);
    const ws_shape smooth = compute_features(*state, evaluate_linear_curve);

    assert_int_equal(stepped.flat_end + 1, 32);
    assert_int_equal(smooth.trend, WS_UNEVEN);
    for (size_t i = 0; i < POINT_COUNT; i++) {
        assert_int_equal(ws_shape_steps_at(&stepped, i), i == 32 || i == 64 || i == 96);
        assert_false(ws_shape_steps_at(&smooth, i));
    }
}

/* 100 at x = 1, and 12% more from 2 to 28; each further step adds 20. */
static double evaluate_steps_with_first_outlier(double x)
{
    return x == 1 ? 100 : 92 + 20 * ceil(x / 28);
}

static double evaluate_shallow_slope(double x)
{
    return 99 + x;
}

static double evaluate_negative_slope(double x)
{
    return 201 - x;
}

static void the_flat_range_ends_at_the_first_step_or_5_percent_around_one_level(void **state)
{
    assert_int_equal(compute_features(*state, evaluate_steps_with_first_outlier).flat_end + 1, 28);
    /* 100 x 1.05 / 0.95 = 110.5, and 200 x 0.95 / 1.05 = 180.95. */
    assert_int_equal(compute_features(*state, evaluate_shallow_slope).flat_end + 1, 11);
    assert_int_equal(compute_features(*state, evaluate_negative_slope).flat_end + 1, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_knee_is_within_5_percent_of_the_best),
        ARENA_TEST(linear_scaling_does_not_saturate),
        ARENA_TEST(only_a_long_rise_makes_a_curve_uneven),
        ARENA_TEST(a_step_function_has_steps_and_a_linear_curve_has_none),
        ARENA_TEST(the_flat_range_ends_at_the_first_step_or_5_percent_around_one_level),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
