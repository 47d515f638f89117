#include <math.h>

#include "output/plot/ticks.h"
#include "tests/support.h"

static const char *join_tick_labels(struct arena *arena, struct axis_ticks ticks)
{
    const char *joined = "";

    for (size_t i = 0; i < ticks.value_count; i++)
        joined = arena_printf(arena, "%s %s", joined, ticks_format_label(arena, ticks.values[i]));
    return joined + 1;
}

static void linear_steps_are_round(void **state)
{
    /* 263 / 7 = 37.6, and the next of 1, 2, 5, 10, ... is 50. */
    assert_string_equal(join_tick_labels(*state, ticks_compute_linear(1, 264, true)),
                        "0 50 100 150 200 250 300");
    /* 0.6 / 7 = 0.086, so the step is 0.1; both ends of the range are already ticks. */
    assert_string_equal(join_tick_labels(*state, ticks_compute_linear(0.3, 0.9, false)),
                        "0.3 0.4 0.5 0.6 0.7 0.8 0.9");
    assert_string_equal(join_tick_labels(*state, ticks_compute_linear(0, 2e6, false)),
                        "0 500,000 1M 1.5M 2M");
}

static void integer_axes_have_no_fractional_ticks(void **state)
{
    assert_string_equal(join_tick_labels(*state, ticks_compute_linear(1, 3, true)), "1 2 3");
}

static void a_single_value_is_padded_on_both_sides(void **state)
{
    assert_string_equal(join_tick_labels(*state, ticks_compute_linear(30, 30, true)),
                        "27 28 29 30 31 32 33");
    assert_string_equal(join_tick_labels(*state, ticks_compute_log(10, 10)), "10 20");
}

static void log_tick_density_falls_as_the_range_widens(void **state)
{
    assert_string_equal(join_tick_labels(*state, ticks_compute_log(3, 70)), "2 5 10 20 50 100");
    assert_string_equal(join_tick_labels(*state, ticks_compute_log(0.3, 7000)),
                        "0.1 1 10 100 1,000 10,000");
    assert_string_equal(join_tick_labels(*state, ticks_compute_log(1, 1e10)),
                        "1 100 10,000 1M 100M 10G");
}

static void assert_ticks_cover_range(struct axis_ticks ticks, double low, double high)
{
    assert_in_range(ticks.value_count, 2, 11);
    assert_true(ticks.values[0] <= low * (1 + 1e-6));
    assert_true(ticks.values[ticks.value_count - 1] >= high * (1 - 1e-6));
    for (size_t i = 1; i < ticks.value_count; i++)
        assert_true(ticks.values[i] > ticks.values[i - 1]);
}

static void ticks_cover_any_range(void **)
{
    for (int start = -40; start <= 40; start++) {
        for (int span = -40; span <= 60; span++) {
            const double low = pow(1.7, start);
            const double high = low * (1 + pow(1.9, span));

            assert_ticks_cover_range(ticks_compute_linear(low, high, false), low, high);
            assert_ticks_cover_range(ticks_compute_log(low, high), low, high);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(linear_steps_are_round),
        ARENA_TEST(integer_axes_have_no_fractional_ticks),
        ARENA_TEST(a_single_value_is_padded_on_both_sides),
        ARENA_TEST(log_tick_density_falls_as_the_range_widens),
        ARENA_TEST(ticks_cover_any_range),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
