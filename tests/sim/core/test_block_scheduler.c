#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

/* A block takes 1,000 cycles, whether or not it shares its SM. */
static const char *format_chain_sketch(void **state, int block_count)
{
    return format_kernel_sketch(state, block_count, 32, "fp32: 100");
}

static void a_partial_wave_takes_as_long_as_a_whole_one(void **state)
{
    /* 4 SMs hold two each. Blocks of one SM issue a cycle apart. */
    for (int block_count = 1; block_count <= 25; block_count++)
        assert_kernel_time(state, format_chain_sketch(state, block_count),
                           1000 * divide_round_up(block_count, 8), 4,
                           .overrides = "limits.blocks=2");
}

static void a_partial_wave_is_spread_over_the_sms(void **state)
{
    const char *overrides = "limits.blocks=8 dispatch.sm_cycles=1";

    /* Each block keeps a scheduler busy for 1,000 cycles, and one SM could hold them all. */
    assert_kernel_time(state, format_kernel_sketch(state, 4, 32, "int: 1000"), 1000, 0,
                       .overrides = overrides);
    assert_kernel_time(state, format_kernel_sketch(state, 5, 32, "int: 1000"), 2000, 0,
                       .overrides = overrides);
}

static void a_block_starts_one_dispatch_latency_after_its_slot_is_freed(void **state)
{
    /* Ten waves have nine gaps. */
    assert_kernel_time(state, format_chain_sketch(state, 40), 10 * 1000 + 9 * 300, 0,
                       .overrides = "dispatch.latency_cycles=300");
    /* The last of three warps ends two cycles after the first, and two warps add to the gap. */
    assert_kernel_time(state, format_kernel_sketch(state, 40, 96, "fp32: 100"),
                       10 * 1002 + 9 * (300 + 2 * 50), 0,
                       .overrides = "dispatch.latency_cycles=300 dispatch.cycles_per_warp=50");
}

static void an_sm_starts_blocks_at_a_finite_rate(void **state)
{
    const char *tiny = format_kernel_sketch(state, 4000, 32, "fp32: 1");
    const char *overrides = "limits.blocks=8 dispatch.sm_cycles=60 dispatch.cycles_per_place=5";

    /* One every 60 + 8 x 5 cycles, so more SMs help. */
    assert_kernel_time(state, tiny, 999 * 100 + 10, 0, .overrides = overrides);
    assert_kernel_time(state, tiny, 499 * 100 + 10, 0, .overrides = overrides, .sm_count = 8);
    assert_string_equal(REPLAY(state, tiny, .overrides = overrides).limiter, "sm-dispatch");
}

static void an_sm_with_fewer_free_slots_starts_blocks_sooner(void **state)
{
    /* Intervals for 10, 9, 8, 7 and then five times 6 free slots. The last block takes 10,000
     * cycles. */
    assert_kernel_time(state, format_kernel_sketch(state, 10, 32, "fp32: 1000"),
                       100 * (10 + 9 + 8 + 7 + 5 * 6) + 10000, 10, .sm_count = 1,
                       .overrides = "limits.blocks=10 dispatch.cycles_per_place=100");
}

static void the_chip_starts_blocks_at_a_rate_that_more_sms_do_not_raise(void **state)
{
    const char *tiny = format_kernel_sketch(state, 4000, 32, "fp32: 1");
    const char *overrides = "limits.blocks=8 dispatch.chip_cycles=50";

    assert_kernel_time(state, tiny, 3999 * 50 + 10, 0, .overrides = overrides);
    assert_kernel_time(state, tiny, 3999 * 50 + 10, 0, .overrides = overrides, .sm_count = 8);
    assert_kernel_time(state, tiny, 3999 * 25 + 10, 0, .overrides = overrides, .sm_count = 8,
                       .scales_memory = true);
    assert_string_equal(REPLAY(state, tiny, .overrides = overrides).limiter, "chip-dispatch");
}

static void a_block_with_no_instructions_frees_only_its_own_slot(void **state)
{
    ws_trace *opened = open_sketch(*state, format_kernel_sketch(state, 5, 512, "int: 100"));
    struct trace *trace = (struct trace *)opened;
    struct launch *launch = trace->launches;
    struct warp_path paths[] = { trace->kernels->paths[0], {} };
    uint32_t class_paths[32] = {}, block_classes[] = { 1, 0, 0, 0, 0 };

    for (int warp = 16; warp < 32; warp++)
        class_paths[warp] = 1;
    trace->kernels->paths = paths;
    trace->kernels->path_count = launch->class_count = 2;
    launch->class_path_indices = class_paths;
    launch->block_class_map = block_classes;
    launch->block_class_map_length = 5;

    /* The SM holds two blocks, and issues 16 x 100 instructions for each of four. */
    const struct replay_options options = { .overrides = "limits.blocks=8 dispatch.frees_warps=1",
                                            .sm_count = 1,
                                            .is_exact = true };
    assert_near(1000 * replay_trace(*state, opened, options).kernel_us, 4 * 1600, 5);
    ws_trace_free(opened);
}

static void kernel_time_steps_up_when_33_blocks_need_a_second_wave(void **state)
{
    const char *body = "load: 4, {repeat: 1000, body: [{fp32: 8, chains: 2}]}, barrier, store: 4";
    const int sizes[] = { 1, 16, 17, 32, 33, 48, 64 };

    /* 16 SMs hold two blocks each. A wave is a chain of 4,000 instructions of 24 cycles at 1,350
     * MHz. The launch takes 2 us, and the load, the store and the next block's start take under 1
     * us per wave. */
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const int wave_count = sizes[i] <= 32 ? 1 : 2;
        const char *sketch = arena_printf(*state, "shared_bytes: 8000\n%s",
                                          format_kernel_sketch(state, sizes[i], 32, body));

        assert_kernel_time(state, sketch, 2000 + wave_count * (4000 * 24 / 1.35 + 500),
                           wave_count * 500, .card = "8800gtx");
    }
}

static void compute_bound_time_follows_the_wave_count_up_to_264_sms(void **state)
{
    enum { MAX_SM_COUNT = 264, BLOCK_COUNT = 2 * MAX_SM_COUNT };
    /* Each scheduler of an H100 gets one warp of a block, which keeps it busy for 20,000 cycles. */
    ws_trace *trace = open_sketch(
        *state, format_kernel_sketch(state, BLOCK_COUNT, 128, "{fp32: 20000, chains: 4}"));
    const int counts[] = { 1, 7, 66, 105, 106, 131, 132, 175, 176, 263, MAX_SM_COUNT };
    struct replay_options options = { .card = "h100",
                                      .overrides = "sm.clock_mhz=1000 dispatch.empty_kernel_ns=0" };

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const double us = 20.0 * divide_round_up(BLOCK_COUNT, counts[i]);

        options.sm_count = counts[i];
        assert_near(replay_trace(*state, trace, options).kernel_us, us, 0.03 * us);
    }
    ws_trace_free(trace);
}

static void compute_bound_time_is_within_a_tenth_of_an_h100(void **state)
{
    /* validate/microbenchmarks/block-dispatch-times-h100.csv, less 3 us of launch overhead. */
    const struct {
        int sm_count;
        double us;
    } points[] = { { 66, 327 }, { 90, 266 }, { 95, 245 }, { 96, 245 } };
    ws_trace *trace = open_input("sketch-compute");

    for (size_t i = 0; i < COUNT_OF(points); i++)
        assert_near(
            replay_trace(*state, trace,
                         (struct replay_options){ .card = "h100", .sm_count = points[i].sm_count })
                .kernel_us,
            points[i].us, 0.1 * points[i].us);
    ws_trace_free(trace);
}

static void equal_blocks_divide_evenly_over_the_sms_of_an_h100(void **state)
{
    const char *sketch =
        format_kernel_sketch(state, 66, 256, "load: 4, {fp32: 20000, chains: 4}, store: 4");

    /* 11 blocks per SM, of 2 x 20,000 cycles each. If new blocks had priority, old ones would
     * starve before their stores and hold their slots, and some SMs would run 16 blocks. */
    assert_kernel_time(state, sketch, 11 * 40000, 4000, .card = "h100", .sm_count = 6,
                       .overrides = "sm.clock_mhz=1000");
}

static void tracing_lengthens_the_dispatch_latency_of_captured_traces_only(void **state)
{
    const struct replay_options options = {
        .overrides = "dispatch.tracing_cycles=300 dispatch.tracing_cycles_per_warp=50",
        .is_blind = true
    };
    ws_trace *opened = open_sketch(*state, format_kernel_sketch(state, 40, 96, "fp32: 100"));

    assert_near(1000 * replay_trace(*state, opened, options).kernel_us, 10 * 1002, 1);
    ((struct trace *)opened)->device = &(struct device_properties){ .name = "test", .sm_count = 4 };
    assert_near(1000 * replay_trace(*state, opened, options).kernel_us,
                10 * 1002 + 9 * (300 + 2 * 50), 1);
    ws_trace_free(opened);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_partial_wave_takes_as_long_as_a_whole_one),
        ARENA_TEST(a_partial_wave_is_spread_over_the_sms),
        ARENA_TEST(a_block_starts_one_dispatch_latency_after_its_slot_is_freed),
        ARENA_TEST(an_sm_starts_blocks_at_a_finite_rate),
        ARENA_TEST(an_sm_with_fewer_free_slots_starts_blocks_sooner),
        ARENA_TEST(the_chip_starts_blocks_at_a_rate_that_more_sms_do_not_raise),
        ARENA_TEST(a_block_with_no_instructions_frees_only_its_own_slot),
        ARENA_TEST(kernel_time_steps_up_when_33_blocks_need_a_second_wave),
        ARENA_TEST(compute_bound_time_follows_the_wave_count_up_to_264_sms),
        ARENA_TEST(compute_bound_time_is_within_a_tenth_of_an_h100),
        ARENA_TEST(equal_blocks_divide_evenly_over_the_sms_of_an_h100),
        ARENA_TEST(tracing_lengthens_the_dispatch_latency_of_captured_traces_only),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
