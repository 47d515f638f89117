#include "tests/fixtures/replay.h"

static void a_barrier_releases_a_fixed_latency_after_the_last_arrival(void **state)
{
    /* 100 barriers 25 cycles apart, and then one instruction of 10. */
    assert_kernel_time(
        state, format_kernel_sketch(state, 1, 32, "{repeat: 100, body: [barrier]}, fp32: 1"),
        100 * 25 + 10, 0, .overrides = "sm.barrier_cycles=25");
}

static void barrier_arrivals_are_serialized(void **state)
{
    const char *sketch =
        format_kernel_sketch(state, 1, 256, "{repeat: 100, body: [barrier]}, int: 1");
    const char *overrides = "sm.barrier_cycles=25 sm.barrier_cycles_per_warp=3";

    /* The eighth warp is counted 7 x 3 cycles after the first. Then all eight issue once. */
    assert_kernel_time(state, sketch, 100 * (7 * 3 + 25) + 8, 0, .overrides = overrides);
    assert_string_equal(REPLAY(state, sketch, .overrides = overrides).limiter, "barrier");
}

static void a_barrier_blocks_every_warp_until_the_last_arrives(void **state)
{
    /* Both warps issue for 1,000 cycles, wait 2,000 for a load, and issue for 1,000 more. */
    const char *format = "int: 1000, %s shared_load: 4, int: 1000";
    const char *overrides = "shared.latency_cycles=2000";

    /* The second runs 1,000 cycles behind the first, and so ends at 5,000. */
    assert_kernel_time(state, format_kernel_sketch(state, 1, 64, arena_printf(*state, format, "")),
                       5000, 5, .overrides = overrides);
    /* Both warps stall from 2,000 to 4,000, and then share the scheduler. */
    assert_kernel_time(state,
                       format_kernel_sketch(state, 1, 64, arena_printf(*state, format, "barrier,")),
                       6000, 5, .overrides = overrides);
}

static void a_barrier_blocks_only_the_warps_of_its_block(void **state)
{
    /* Two warps in two blocks of one SM: the second runs 1,000 cycles behind and ends at 5,000. */
    assert_kernel_time(
        state, format_kernel_sketch(state, 2, 32, "int: 1000, barrier, shared_load: 4, int: 1000"),
        5000, 5, .sm_count = 1, .overrides = "shared.latency_cycles=2000 limits.blocks=2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_barrier_releases_a_fixed_latency_after_the_last_arrival),
        ARENA_TEST(barrier_arrivals_are_serialized),
        ARENA_TEST(a_barrier_blocks_every_warp_until_the_last_arrives),
        ARENA_TEST(a_barrier_blocks_only_the_warps_of_its_block),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
