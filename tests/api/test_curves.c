/* Sweep plans, per-kernel losses, the roofline and co-run slowdown, through the public API. */
#include <math.h>
#include <warpstep/curves.h>
#include <warpstep/explain.h>

#include "tests/fixtures/two_kernels.h"

#define LIST_OF(...)                                                                               \
    ((ws_value_list){ (const ws_sweep_value[]){ __VA_ARGS__ },                                     \
                      sizeof((const ws_sweep_value[]){ __VA_ARGS__ }) / sizeof(ws_sweep_value) })
#define NUMBER(value) { #value, value }

enum { TOLERANCE_US = 50 };

static ws_curves *run_plan(const ws_sweep_plan *plan)
{
    ws_error err;
    ws_curves *curves = require_non_null(ws_curves_new(plan, &err), &err);

    assert_true(ws_curves_run(curves, nullptr, &err));
    return curves;
}

static void a_curve_has_speedups_over_its_first_point_and_a_knee(void **state)
{
    const ws_question input = open_two_kernels(*state);
    const ws_sweep_plan plan = { &input, 1,
                                 .value_lists[WS_DIMENSION_SMS] =
                                     LIST_OF(NUMBER(8), NUMBER(64), NUMBER(4), NUMBER(32)) };
    ws_curves *curves = run_plan(&plan);
    const ws_curve *curve = curves->items;

    /* 8, 64, 4 and 32 SMs take 4 + 1, 1 + 1, 8 + 1 and 1 + 1 ms. */
    assert_string_equal(curve->input_label, "two");
    assert_near(curve->points[0].time_us, 5000, TOLERANCE_US);
    assert_near(curve->points[1].speedup, 5 / 2.0, 0.03);
    assert_near(curve->points[2].speedup, 5 / 9.0, 0.01);
    assert_near(curve->sorted_points[0]->x, 4, 0);
    assert_near(curve->knee_point->x, 32, 0);
    ws_curves_free(curves);
    free_question(&input);
}

static void the_longest_list_is_the_x_axis_and_the_others_make_curves(void **state)
{
    const ws_question input = open_two_kernels(*state);
    const ws_sweep_plan plan = { &input, 1,
                                 .value_lists[WS_DIMENSION_SMS] = LIST_OF(NUMBER(16), NUMBER(32)),
                                 .value_lists[WS_DIMENSION_PARAMETER] = LIST_OF(
                                     { .text = "250" }, { .text = "500" }, { .text = "1000" }),
                                 .parameter_key = "sm.clock_mhz" };
    ws_curves *curves = run_plan(&plan);

    assert_int_equal(curves->x_dimension, WS_DIMENSION_PARAMETER);
    assert_int_equal(curves->curve_count, 2);
    assert_near(curves->items[0].points[1].x, 500, 0);
    /* 16 SMs at half the clock: 2 x (2 + 1) ms. 32 SMs at a quarter: 4 x (1 + 1) ms. */
    assert_near(curves->items[0].points[1].time_us, 6000, TOLERANCE_US);
    assert_near(curves->items[1].points[0].time_us, 8000, TOLERANCE_US);
    assert_null(curves->items[0].knee_point);
    assert_false(ws_curves_run(curves, nullptr, nullptr));
    ws_curves_free(curves);
    free_question(&input);
}

static void the_default_sweep_reaches_twice_the_sms_of_the_card(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_curves *curves = ws_curves_new(&(ws_sweep_plan){ &input, .input_count = 1 }, nullptr);

    assert_int_equal(curves->x_dimension, WS_DIMENSION_SMS);
    assert_int_equal(curves->points_per_curve, 2 * 16);
    ws_curves_free(curves);
    free_question(&input);
}

static void a_cancelled_sweep_has_no_curves(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_curves *curves = ws_curves_new(&(ws_sweep_plan){ &input, .input_count = 1 }, nullptr);
    ws_cancel_token *token = ws_cancel_token_new();
    ws_error err;

    ws_cancel_token_set(token);
    assert_false(ws_curves_run(curves, &(ws_sweep_options){ .cancel_token = token }, &err));
    assert_string_equal(err.message, "cancelled");
    assert_null(curves->items);
    ws_cancel_token_free(token);
    ws_curves_free(curves);
    free_question(&input);
}

static void an_invalid_plan_is_refused_with_its_cause(void **state)
{
    const ws_question input = open_two_kernels(*state);
    const struct {
        ws_sweep_plan plan;
        const char *expected_message;
    } cases[] = {
        { { &input, .input_count = 0 }, "input_count is 0" },
        { { &input, 1, .value_lists[WS_DIMENSION_SMS] = LIST_OF(NUMBER(0)) }, "list of SMs has 0" },
        { { &input, 1, .value_lists[WS_DIMENSION_BLOCKS] = LIST_OF(NUMBER(1.5)) },
          "blocks has 1.5" },
        { { &input, 1, .value_lists[WS_DIMENSION_THREADS] = LIST_OF(NUMBER(NAN)) },
          "threads has nan" },
        { { &input, 1, .parameter_key = "sm.clock_mhz" }, "both parameter_key and" },
        { { &input, 1, .value_lists[WS_DIMENSION_PARAMETER] = LIST_OF({ .number = 1 }),
            .parameter_key = "sm.clock_mhz" },
          "has no text" },
        { { &input, 1, .value_lists[WS_DIMENSION_BLOCKS] = LIST_OF(NUMBER(1)),
            .requires_groups = true },
          "compares SM counts" },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ws_error err;

        assert_null(ws_curves_new(&cases[i].plan, &err));
        assert_contains(err.message, cases[i].expected_message);
    }
    free_question(&input);
}

static void losses_are_against_the_card_and_divide_among_kernels(void **state)
{
    ws_question input = open_two_kernels(*state);
    const ws_sweep_plan plan = { &input, 1,
                                 .value_lists[WS_DIMENSION_SMS] = LIST_OF(
                                     NUMBER(2), NUMBER(4), NUMBER(16), NUMBER(32), NUMBER(64)) };

    input.group_by = WS_BY_KERNEL;

    ws_curves *curves = run_plan(&plan);
    ws_losses *losses = ws_curve_compute_losses(curves->items);

    /* From the card's 16 SMs to 2, `wide` goes from 2 to 16 ms and `narrow` from 1 to 2 ms. */
    assert_int_equal(losses->reference_result->sms, 16);
    assert_near(losses->lost_us, 14000 + 1000, TOLERANCE_US);
    assert_near(losses->group_losses[0].lost_fraction, 14 / 15.0, 0.002);
    assert_near(losses->group_losses[1].lost_us, 1000, TOLERANCE_US);
    assert_int_equal(losses->group_losses[0].knee_sm_count, 32);
    assert_int_equal(losses->group_losses[1].knee_sm_count, 4);
    ws_losses_free(losses);
    ws_curves_free(curves);
    free_question(&input);
}

static void a_fit_that_needs_every_sm_is_compared_with_the_next_smaller_count(void **state)
{
    ws_question input = open_two_kernels(*state);
    const ws_fit_goal goal = ws_fit_make_goal(input.trace, 0, 0, 4, false);

    input.group_by = WS_BY_KERNEL;

    ws_fit *fit = ws_fit_run(&input, &goal, nullptr, nullptr);
    ws_losses *losses = ws_fit_compute_losses(fit);

    /* 12 SMs take 3 + 1 ms, which is over 10% more than the 2 + 1 ms of 16. */
    assert_int_equal(fit->fewest->sms, 16);
    assert_int_equal(losses->reduced_result->sms, 12);
    assert_near(losses->group_losses[0].lost_us, 1000, TOLERANCE_US);
    assert_near(losses->group_losses[1].lost_us, 0, TOLERANCE_US);
    ws_losses_free(losses);
    ws_fit_free(fit);
    free_question(&input);
}

static void equal_compute_bound_programs_split_a_card_evenly_with_no_slowdown(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_split *split = ws_split_run(&input, &input, nullptr, 0, nullptr, nullptr);
    const ws_split_point *balanced = ws_split_find_balanced(split, false);

    /* Sixteenths of 16 SMs give the first program 1 to 15. Neither program accesses memory. */
    assert_int_equal(split->count, 15);
    assert_int_equal(balanced->sides[0].shared.sms, 8);
    assert_near(balanced->sides[1].kernel_slowdown, 1, 1e-3);
    ws_split_free(split);
    free_question(&input);
}

static void the_roofline_has_a_ridge_and_a_position(void **state)
{
    const ws_question input = open_two_kernels(*state);
    ws_explanation *explanation = ws_explain(&input, nullptr, nullptr);

    /* 16 SMs x 8 lanes x 2 x 1 GHz = 256 GFLOPS, against 86.4 GB/s. */
    assert_near(explanation->ridge_operations_per_byte, 256 / 86.4, 1e-6);
    /* 36 blocks x 32 threads x 10,000 multiply-adds x 2, in 3 ms. */
    assert_near(explanation->whole.goperations_per_s, 36 * 32 * 20000 / 3e6, 0.1);
    assert_true(isinf(explanation->whole.operations_per_byte));
    ws_explanation_free(explanation);
    free_question(&input);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_curve_has_speedups_over_its_first_point_and_a_knee),
        ARENA_TEST(the_longest_list_is_the_x_axis_and_the_others_make_curves),
        ARENA_TEST(the_default_sweep_reaches_twice_the_sms_of_the_card),
        ARENA_TEST(a_cancelled_sweep_has_no_curves),
        ARENA_TEST(an_invalid_plan_is_refused_with_its_cause),
        ARENA_TEST(losses_are_against_the_card_and_divide_among_kernels),
        ARENA_TEST(a_fit_that_needs_every_sm_is_compared_with_the_next_smaller_count),
        ARENA_TEST(equal_compute_bound_programs_split_a_card_evenly_with_no_slowdown),
        ARENA_TEST(the_roofline_has_a_ridge_and_a_position),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
