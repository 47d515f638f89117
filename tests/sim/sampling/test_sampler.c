/* Sampling against `exact`, with the error targets of docs/speed.md. */
#include <math.h>

#include "tests/fixtures/random_sketch.h"

enum { SEED_COUNT = 48, WARP_ITERATION_COUNT = 30000 };

static void sampling_agrees_with_exact_on_random_sketches(void **state)
{
    double mean = 0;

    for (int seed = 0; seed < SEED_COUNT; seed++) {
        struct random_sketch sketch = generate_random_sketch(*state, seed, WARP_ITERATION_COUNT);
        const double default_us = replay_sketch(*state, sketch.text, sketch.options).kernel_us;

        sketch.options.is_exact = true;

        const double exact_us = replay_sketch(*state, sketch.text, sketch.options).kernel_us;
        const double error = fabs(default_us / exact_us - 1);
        if (error > 0.03)
            fail_msg("seed %d takes %g us by default, and %g us with %s", seed, default_us,
                     exact_us, describe_random_sketch(*state, &sketch));
        mean += error / SEED_COUNT;
    }
    assert_near(mean, 0, 0.01);
}

static void skipped_iterations_and_waves_are_extrapolated(void **state)
{
    /* 25,000 waves, each a chain of a million instructions of 10 cycles. */
    const char *sketch =
        format_kernel_sketch(state, 100000, 32, "{repeat: 100000, body: [fp32: 10]}");

    assert_near(REPLAY(state, sketch, .sm_count = 4).kernel_us, 25000 * 1e4, 0.01 * 25000 * 1e4);
}

static void assert_input_agrees_with_exact(void **state, const char *input, int sm_count,
                                           double tolerance)
{
    ws_trace *trace = open_input(input);
    struct replay_options options = { .card = "h100", .sm_count = sm_count, .is_blind = true };
    const double default_us = replay_trace(*state, trace, options).kernel_us;

    options.is_exact = true;
    assert_near(default_us / replay_trace(*state, trace, options).kernel_us, 1, tolerance);
    ws_trace_free(trace);
}

static void a_single_wave_of_unequal_blocks_agrees_with_exact(void **state)
{
    for (int sm_count = 64; sm_count <= 264; sm_count += 100)
        assert_input_agrees_with_exact(state, "uneven-blocks", sm_count, 0.03);
}

static void a_partial_second_wave_of_long_blocks_agrees_with_exact(void **state)
{
    /* sketch-compute with a tenth of its arithmetic: 1,056 blocks, of which an SM holds 8. */
    const char *sketch =
        format_kernel_sketch(state, 1056, 256, "load: 4, {fp32: 2000, chains: 4}, store: 4");
    static const int sm_counts[] = { 66, 90, 95, 96 };

    for (size_t i = 0; i < COUNT_OF(sm_counts); i++)
        assert_near(
            REPLAY(state, sketch, .card = "h100", .sm_count = sm_counts[i]).kernel_us /
                REPLAY(state, sketch, .card = "h100", .sm_count = sm_counts[i], .is_exact = true)
                    .kernel_us,
            1, 0.02);
}

static void look_backs_on_twice_the_sms_agree_with_exact(void **state)
{
    assert_input_agrees_with_exact(state, "cub-radix", 264, 0.04);
}

static void assert_agrees_with_exact(void **state, const char *sketch, double tolerance)
{
    assert_near(REPLAY(state, sketch, .card = "h100").kernel_us /
                    REPLAY(state, sketch, .card = "h100", .is_exact = true).kernel_us,
                1, tolerance);
}

static void an_extra_block_slows_only_its_own_sm(void **state)
{
    assert_agrees_with_exact(
        state, format_kernel_sketch(state, 133, 1024, "{repeat: 256, body: [load: 16]}"), 0.04);
}

static void a_single_wave_that_saturates_l2_with_stores_agrees_with_exact(void **state)
{
    assert_agrees_with_exact(
        state, format_kernel_sketch(state, 366, 256, "{repeat: 150, body: [sfu: 1, store: 4]}"),
        0.04);
}

static void the_chip_bound_adds_no_round_trip_without_loads(void **state)
{
    assert_agrees_with_exact(state, format_kernel_sketch(state, 350, 512, "int: 2"), 0.03);
    assert_agrees_with_exact(state, format_kernel_sketch(state, 496, 512, "store: 4"), 0.03);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sampling_agrees_with_exact_on_random_sketches),
        ARENA_TEST(a_single_wave_of_unequal_blocks_agrees_with_exact),
        ARENA_TEST(a_partial_second_wave_of_long_blocks_agrees_with_exact),
        ARENA_TEST(look_backs_on_twice_the_sms_agree_with_exact),
        ARENA_TEST(a_single_wave_that_saturates_l2_with_stores_agrees_with_exact),
        ARENA_TEST(an_extra_block_slows_only_its_own_sm),
        ARENA_TEST(the_chip_bound_adds_no_round_trip_without_loads),
        ARENA_TEST(skipped_iterations_and_waves_are_extrapolated),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
