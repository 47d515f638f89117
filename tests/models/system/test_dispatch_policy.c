/* The effect of dispatch.policy on kernel time, with and without sampling. The card has 4 SMs, each
 * with one scheduler. */
#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

enum { SHORT_CYCLES = 1000, SHORT_TRIP_COUNT = 100 };

/* One-warp blocks that keep a scheduler busy. Block i takes long_cycles if i mod period is below
 * long_count, and otherwise SHORT_CYCLES. */
struct block_pattern {
    int block_count, period, long_count, long_cycles;
};

static ws_trace *open_pattern_trace(void **state, struct block_pattern pattern)
{
    ws_trace *opened = open_sketch(*state, format_kernel_sketch(state, pattern.block_count, 32,
                                                                "{repeat: 100, body: [int: 10]}"));
    struct trace *trace = (struct trace *)opened;
    struct launch *launch = trace->launches;
    struct warp_path *paths = ARENA_NEW(*state, struct warp_path, 2);

    paths[0] = paths[1] = trace->kernels->paths[0];
    paths[1].steps = arena_copy(*state, paths[0].steps, paths[0].step_count, sizeof *paths->steps);
    for (uint32_t i = 0; i < paths[1].step_count; i++)
        if (paths[1].steps[i].count == SHORT_TRIP_COUNT)
            paths[1].steps[i].count *= (uint32_t)(pattern.long_cycles / SHORT_CYCLES);
    trace->kernels->paths = paths;
    trace->kernels->path_count = launch->class_count = 2;
    launch->class_path_indices = arena_copy(*state, (uint32_t[]){ 0, 1 }, 2, sizeof(uint32_t));
    launch->block_class_map = ARENA_NEW(*state, uint32_t, pattern.block_count);
    launch->block_class_map_length = (uint32_t)pattern.block_count;
    for (int i = 0; i < pattern.block_count; i++)
        launch->block_class_map[i] = i % pattern.period < pattern.long_count;
    return opened;
}

/* To within 3%, which covers the last long block of a dynamic policy. */
static void assert_pattern_time(void **state, struct block_pattern pattern, const char *overrides,
                                double ns)
{
    ws_trace *trace = open_pattern_trace(state, pattern);
    struct replay_options options = { .overrides = overrides };

    assert_near(1000 * replay_trace(*state, trace, options).kernel_us, ns, 0.03 * ns);
    options.is_exact = true;
    assert_near(1000 * replay_trace(*state, trace, options).kernel_us, ns, 0.03 * ns);
    ws_trace_free(trace);
}

static void round_robin_gives_every_fourth_block_to_one_sm(void **state)
{
    const struct block_pattern pattern = { 400, .period = 4, .long_count = 1, .long_cycles = 9000 };

    /* 100 x 9,000 on SM 0, against (100 x 9,000 + 300 x 1,000) / 4. */
    assert_pattern_time(state, pattern, "dispatch.policy=round-robin", 900000);
    assert_pattern_time(state, pattern, "dispatch.policy=contiguous", 300000);
    assert_pattern_time(state, pattern, "dispatch.policy=first-available", 300000);
    assert_pattern_time(state, pattern, "dispatch.policy=fill-first", 300000);
}

static void contiguous_gives_the_first_quarter_of_the_grid_to_one_sm(void **state)
{
    const struct block_pattern pattern = { 400, .period = 400, .long_count = 100,
                                           .long_cycles = 9000 };

    assert_pattern_time(state, pattern, "dispatch.policy=contiguous", 900000);
    assert_pattern_time(state, pattern, "dispatch.policy=round-robin", 300000);
    assert_pattern_time(state, pattern, nullptr, 300000);
}

static void fill_first_leaves_sms_idle_in_a_partial_wave(void **state)
{
    const char *overrides = "limits.blocks=8 dispatch.policy=fill-first";
    const struct block_pattern pattern = { 8, .period = 8, .long_count = 4, .long_cycles = 300000 };

    assert_kernel_time(state, format_kernel_sketch(state, 4, 32, "int: 1000"), 4000, 0,
                       .overrides = overrides);
    assert_kernel_time(state, format_kernel_sketch(state, 9, 32, "int: 1000"), 8000, 0,
                       .overrides = overrides);
    assert_pattern_time(state, pattern, "limits.blocks=4 dispatch.policy=fill-first", 4 * 300000);
    assert_pattern_time(state, pattern, "limits.blocks=4", 300000 + 1000);
}

static void fill_first_puts_concurrent_kernels_on_one_sm(void **state)
{
    const char *sketch = "{blocks: 1, threads: 32, body: [int: 1000]}\n---\n"
                         "{stream: 1, blocks: 1, threads: 32, body: [int: 1000]}";

    assert_near(REPLAY(state, sketch, .overrides = "limits.blocks=2").total_us, 1, 0.01);
    assert_near(
        REPLAY(state, sketch, .overrides = "limits.blocks=2 dispatch.policy=fill-first").total_us,
        2, 0.01);
}

static void every_policy_runs_equal_blocks_in_the_same_number_of_waves(void **state)
{
    const char *const policies[] = { "first-available", "round-robin", "contiguous", "fill-first" };

    /* 25 blocks of 1,000 cycles in 8 slots. */
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        assert_kernel_time(
            state, format_kernel_sketch(state, 25, 32, "fp32: 100"), 4000, 4,
            .overrides = arena_printf(*state, "limits.blocks=2 dispatch.policy=%s", policies[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(round_robin_gives_every_fourth_block_to_one_sm),
        ARENA_TEST(contiguous_gives_the_first_quarter_of_the_grid_to_one_sm),
        ARENA_TEST(fill_first_leaves_sms_idle_in_a_partial_wave),
        ARENA_TEST(fill_first_puts_concurrent_kernels_on_one_sm),
        ARENA_TEST(every_policy_runs_equal_blocks_in_the_same_number_of_waves),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
