/* A warp issues when its operands are ready and its pipe and scheduler are free. */
#include "tests/fixtures/replay.h"

static void a_dependency_chain_takes_the_sum_of_its_latencies(void **state)
{
    const char *chain = format_kernel_sketch(state, 1, 32, "fp32: 1000");

    assert_kernel_time(state, chain, 1000 * 10, 0, .sm_count = 1);
    assert_kernel_time(state, chain, 1000 * 77, 0, .overrides = "fp32.latency_cycles=77");
    assert_kernel_time(state, chain, 1000 * 10 / 2.0, 0, .overrides = "sm.clock_mhz=2000");
    assert_kernel_time(state, chain, 700 + 1000 * 10, 0,
                       .overrides = "dispatch.empty_kernel_ns=700");
    assert_string_equal(REPLAY(state, chain, .sm_count = 1).limiter, "alu-latency");
}

static void chains_and_warps_hide_each_others_latency(void **state)
{
    /* Four chains of 250, each a cycle behind the one before. */
    assert_kernel_time(state, format_kernel_sketch(state, 1, 32, "{fp32: 1000, chains: 4}"),
                       2500 + 3, 0, .sm_count = 1);
    assert_kernel_time(state, format_kernel_sketch(state, 1, 128, "fp32: 250"), 2500 + 3, 0,
                       .sm_count = 1);
}

static void a_full_pipe_takes_an_instruction_every_32_over_lanes_cycles(void **state)
{
    const char *busy = format_kernel_sketch(state, 1, 256, "{fp32: 1000, chains: 10}");

    /* The last of 8,000 issues at 7,999 intervals, and its result takes 10 cycles. */
    assert_kernel_time(state, busy, 7999 * 4 + 10, 0, .overrides = "fp32.lanes=8");
    assert_string_equal(REPLAY(state, busy, .overrides = "fp32.lanes=8").limiter, "fp32");
    /* An interval of 2.5 cycles is not rounded. */
    assert_kernel_time(state, busy, 7999 * 2.5 + 10, 1, .overrides = "fp32.lanes=12.8");
}

static void a_scheduler_issues_once_a_cycle_however_many_lanes_there_are(void **state)
{
    const char *busy = format_kernel_sketch(state, 1, 256, "{fp32: 1000, chains: 10}");

    assert_kernel_time(state, busy, 7999 + 10, 0, .overrides = "fp32.lanes=1024");
    assert_string_equal(REPLAY(state, busy, .overrides = "fp32.lanes=1024").limiter, "issue");
    assert_kernel_time(state, busy, 7999 * 3 + 10, 0,
                       .overrides = "fp32.lanes=1024 sm.issue_cycles=3");
    assert_kernel_time(state, busy, 1999 + 10, 0, .overrides = "fp32.lanes=1024 sm.schedulers=4");
}

static void a_warp_has_only_the_lanes_of_its_own_scheduler(void **state)
{
    const char *overrides = "sm.schedulers=4 fp32.lanes=64";
    const char *body = "{fp32: 1000, chains: 10}";

    /* 16 lanes each. Four warps take as long as one, and a fifth doubles the time. */
    assert_kernel_time(state, format_kernel_sketch(state, 1, 32, body), 999 * 2 + 10, 0,
                       .overrides = overrides);
    assert_kernel_time(state, format_kernel_sketch(state, 1, 128, body), 999 * 2 + 10, 0,
                       .overrides = overrides);
    assert_kernel_time(state, format_kernel_sketch(state, 1, 160, body), 1999 * 2 + 10, 0,
                       .overrides = overrides);
}

static void two_pipes_run_concurrently_unless_they_share_lanes(void **state)
{
    const char *mixed =
        format_kernel_sketch(state, 1, 256, "{repeat: 1000, body: [fp32: 1, int: 1]}");
    const char *overrides = "sm.policy=round-robin fp32.lanes=8 integer.lanes=8";

    /* 8,000 of each kind at 4 cycles; the pipeline takes a few more to fill and drain. */
    assert_kernel_time(state, mixed, 8000 * 4, 50, .overrides = overrides);
    assert_kernel_time(state, mixed, 16000 * 4, 50,
                       .overrides = arena_printf(*state, "%s sm.int_on_fp32=1", overrides));
}

static void divergent_branch_paths_are_serialized(void **state)
{
    assert_kernel_time(
        state, format_kernel_sketch(state, 1, 32, "branch: [body: [fp32: 100], body: [fp32: 50]]"),
        150 * 10, 0, .sm_count = 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_dependency_chain_takes_the_sum_of_its_latencies),
        ARENA_TEST(chains_and_warps_hide_each_others_latency),
        ARENA_TEST(a_full_pipe_takes_an_instruction_every_32_over_lanes_cycles),
        ARENA_TEST(a_scheduler_issues_once_a_cycle_however_many_lanes_there_are),
        ARENA_TEST(a_warp_has_only_the_lanes_of_its_own_scheduler),
        ARENA_TEST(two_pipes_run_concurrently_unless_they_share_lanes),
        ARENA_TEST(divergent_branch_paths_are_serialized),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
