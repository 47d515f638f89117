/* Back-pressure from the limits on outstanding loads. */
#include "sim/core/miss_window.h"
#include "tests/fixtures/replay.h"

static double send_miss(struct miss_window *window, double fraction, double completion_cycle)
{
    const double free_cycle = miss_window_reserve(window, fraction);

    miss_window_set_completion(window, completion_cycle);
    return free_cycle;
}

static void a_miss_waits_for_the_misses_one_limit_before_it(void **)
{
    struct miss_window window = {};

    assert_near(send_miss(&window, 0.25, 500), 0, 0);
    assert_near(send_miss(&window, 0.25, 700), 0, 0);
    assert_near(send_miss(&window, 0.5, 600), 0, 0);
    /* The window is full. A quarter needs the first miss, and then a half needs the next two. */
    assert_near(send_miss(&window, 0.25, 1000), 500, 0);
    assert_near(send_miss(&window, 0.5, 1200), 700, 0);
    /* A miss that exceeds the limit waits for all others. */
    assert_near(send_miss(&window, 3, 1700), 1200, 0);
}

static void destination_registers_limit_the_loads_in_flight(void **state)
{
    /* The SM's only warp can have 512 x 4 bytes, or 16 loads of 128 bytes, for each 500 ns. */
    assert_kernel_time(state, format_kernel_sketch(state, 1, 32, "{repeat: 1600, body: [load: 4]}"),
                       1600 / 16.0 * 500, 100,
                       .overrides = "limits.registers_per_block=512 limits.registers=512");
}

/* The H100 times are medians of five event-timed runs of equivalent CUDA kernels. */
static void assert_matches_h100(void **state, const char *sketch, double measured_us)
{
    for (int is_exact = 0; is_exact <= 1; is_exact++)
        assert_near(REPLAY(state, sketch, .card = "h100", .is_exact = is_exact).kernel_us,
                    measured_us, 0.1 * measured_us);
}

static void streaming_time_follows_the_bytes_and_not_the_blocks_per_sm(void **state)
{
    const char *body = "{repeat: 256, body: [load: 16]}, fp32: 1, store: 4";

    assert_matches_h100(state, format_kernel_sketch(state, 132, 1024, body), 189);
    assert_matches_h100(state, format_kernel_sketch(state, 133, 1024, body), 191);
    assert_matches_h100(state, format_kernel_sketch(state, 198, 1024, body), 285);
    assert_matches_h100(state, format_kernel_sketch(state, 264, 1024, body), 362);
}

static void more_sms_do_not_slow_a_kernel_that_saturates_dram(void **state)
{
    const char *sketch =
        format_kernel_sketch(state, 200, 1024, "{repeat: 256, body: [load: 8, barrier]}");
    const double us_on_100 = REPLAY(state, sketch, .card = "h100", .sm_count = 100).kernel_us;

    assert_matches_h100(state, sketch, 145);
    assert_near(REPLAY(state, sketch, .card = "h100", .sm_count = 196).kernel_us, us_on_100,
                0.03 * us_on_100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_miss_waits_for_the_misses_one_limit_before_it),
        ARENA_TEST(destination_registers_limit_the_loads_in_flight),
        ARENA_TEST(streaming_time_follows_the_bytes_and_not_the_blocks_per_sm),
        ARENA_TEST(more_sms_do_not_slow_a_kernel_that_saturates_dram),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
