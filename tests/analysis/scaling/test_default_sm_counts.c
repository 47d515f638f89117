#include <warpstep/curves.h>

#include "tests/fixtures/replay.h"

/* For an H100's 132 SMs: 1..20, 22..40:2, 44..80:4, 88..160:8 and 176..256:16, with 66, 132 and
 * 264. */
enum { REGULAR_POINT_COUNT = 20 + 10 + 10 + 10 + 6 + 3 };

static const char TWO_KERNELS[] =
    "{kernel: large, blocks: 1000000, threads: 1024, body: [fp32: 100]}\n"
    "---\n{kernel: small, blocks: 200, threads: 1024, body: [fp32: 100]}\n";

static ws_value_list list_sm_counts(void **state, const char *sketch, const char *kernel_pattern,
                                    int reference_sms)
{
    ws_trace *trace = open_sketch(*state, sketch);
    ws_card *card = open_card(*state, (struct replay_options){ .card = "h100" });
    ws_sweep_value *values = ARENA_NEW(*state, ws_sweep_value, WS_MAX_SMS);
    const size_t count = ws_inputs_list_sm_counts(
        &(ws_question){ trace, card, .kernel = kernel_pattern }, 1, reference_sms, values);

    ws_card_free(card);
    ws_trace_free(trace);
    return (ws_value_list){ values, count };
}

static bool has_sm_count(ws_value_list list, int sm_count)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].number == sm_count)
            return true;
    return false;
}

static void a_range_of_up_to_80_counts_is_kept_whole(void **state)
{
    assert_int_equal(list_sm_counts(state, TWO_KERNELS, nullptr, 40).count, 80);
    /* 1..20, 22..40:2 and 44..80:4, with 21, 41 and 82. */
    assert_int_equal(list_sm_counts(state, TWO_KERNELS, nullptr, 41).count, 20 + 10 + 10 + 3);
}

/* The small kernel has 0.02% of the instructions, so its steps are negligible. */
static void a_smooth_curve_has_counts_at_most_10_percent_apart(void **state)
{
    const ws_value_list list = list_sm_counts(state, TWO_KERNELS, nullptr, 0);

    assert_int_equal(list.count, REGULAR_POINT_COUNT);
    assert_near(list.items[0].number, 1, 0);
    assert_near(list.items[list.count - 1].number, 264, 0);
    assert_true(has_sm_count(list, 66) && has_sm_count(list, 132));
    for (size_t i = 1; i < list.count; i++) {
        const int previous = (int)list.items[i - 1].number;

        assert_in_range((int)list.items[i].number - previous, 1, previous < 20 ? 1 : previous / 10);
    }
}

static void both_sides_of_each_step_of_the_selected_kernel_are_added(void **state)
{
    /* The busiest SM has k blocks from ceil(200 / k) SMs. That saves an eighth or more up to k = 7,
     * and a fifth of the waves at k = 8. Of these counts and their predecessors, 11 are not
     * regular: 199, 200, 99, 100, 67, 49, 50, 39, 33, 29 and 25. */
    static const int steps[] = { 200, 100, 67, 50, 40, 34, 29, 25 };
    const ws_value_list list = list_sm_counts(state, TWO_KERNELS, "small", 0);

    assert_int_equal(list.count, REGULAR_POINT_COUNT + 11);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        assert_true(has_sm_count(list, steps[i] - 1) && has_sm_count(list, steps[i]));
}

static void the_largest_steps_fill_the_limit_of_80_counts(void **state)
{
    /* A reference of 264 adds 272..320:16, 352..512:32 and 528, and drops 66: 69 regular counts.
     * With 1,000 blocks at 2 per SM, the steps at 500, 334, 250, 167 and 125 SMs save a fifth or
     * more, and add 10 counts. Those at 100 and 200 SMs save a sixth, and would add 2 each. */
    static const int steps[] = { 500, 334, 250, 167, 125 };
    const ws_value_list list =
        list_sm_counts(state, format_kernel_sketch(state, 1000, 1024, "fp32: 100"), nullptr, 264);

    assert_int_equal(list.count, 69 + 10);
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        assert_true(has_sm_count(list, steps[i] - 1) && has_sm_count(list, steps[i]));
    assert_false(has_sm_count(list, 100) || has_sm_count(list, 200));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_range_of_up_to_80_counts_is_kept_whole),
        ARENA_TEST(a_smooth_curve_has_counts_at_most_10_percent_apart),
        ARENA_TEST(both_sides_of_each_step_of_the_selected_kernel_are_added),
        ARENA_TEST(the_largest_steps_fill_the_limit_of_80_counts),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
