/* The effect of each scheduling policy on kernel time. test_policy.c tests the warp selection. */
#include "tests/fixtures/replay.h"

/* Integer work issues every cycle, and a load from shared memory takes 2,000. */
#define POLICY(name) .overrides = "shared.latency_cycles=2000 sm.policy=" name

static void greedy_policies_desynchronize_warps_and_hide_latency(void **state)
{
    const char *sketch = format_kernel_sketch(state, 1, 64, "int: 1000, shared_load: 4, int: 1000");

    /* The second warp issues from 1,000 to 2,000, stalls until 4,000, and then issues alone. */
    assert_kernel_time(state, sketch, 5000, 5, POLICY("greedy-then-oldest"));
    assert_kernel_time(state, sketch, 5000, 5, POLICY("greedy-then-youngest"));
    /* In lockstep, both warps stall from 2,000 to 4,000 and then share the scheduler. */
    assert_kernel_time(state, sketch, 6000, 5, POLICY("round-robin"));
}

static void oldest_first_is_faster_when_the_oldest_warp_is_longest(void **state)
{
    /* The younger warp has only 16 lanes, all on the first side of the branch. */
    const char *sketch =
        format_kernel_sketch(state, 1, 48, "branch: [body: [int: 1000], body: [shared_load: 4]]");

    assert_kernel_time(state, sketch, 1000 + 2000, 5, POLICY("greedy-then-oldest"));
    assert_kernel_time(state, sketch, 2000 + 2000, 5, POLICY("greedy-then-youngest"));
    assert_kernel_time(state, sketch, 2000 + 2000, 5, POLICY("round-robin"));
}

static void the_policy_has_no_effect_when_warps_never_stall(void **state)
{
    const char *sketch = format_kernel_sketch(state, 1, 256, "int: 1000");

    assert_kernel_time(state, sketch, 8000, 0, POLICY("greedy-then-oldest"));
    assert_kernel_time(state, sketch, 8000, 0, POLICY("greedy-then-youngest"));
    assert_kernel_time(state, sketch, 8000, 0, POLICY("round-robin"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(greedy_policies_desynchronize_warps_and_hide_latency),
        ARENA_TEST(oldest_first_is_faster_when_the_oldest_warp_is_longest),
        ARENA_TEST(the_policy_has_no_effect_when_warps_never_stall),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
