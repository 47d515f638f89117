#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

/* Simulates a sketch as if it had been captured on the round card with `measured_ns`. */
static ws_result simulate_with_measured_time(void **state, const char *text, int64_t measured_ns,
                                             struct replay_options options)
{
    ws_trace *handle = open_sketch(*state, text);
    struct trace *trace = (struct trace *)handle;
    struct device_properties device = {
        .name = "Round", .architecture = 10, .sm_count = 4, .granted_sm_count = 4
    };

    trace->device = &device;
    trace->launches[0].measured_ns = measured_ns;

    const ws_result result = replay_trace(*state, handle, options);
    ws_trace_free(handle);
    return result;
}

/* A card file that adds `line` to the round card. Unlike an override, it also changes the captured
 * device. */
static const char *write_device_card(void **state, const char *line)
{
    char *round_card_path = realpath("tests/round_card.yaml", nullptr);
    const char *text =
        arena_printf(*state, "extends: '%s'\ndevices: [Round]\n%s\n", round_card_path, line);

    free(round_card_path);
    return write_temp_file(*state, "device.yaml", text);
}

/* Two waves of 10 us on the 4 SMs. */
static const char CHAIN_SKETCH[] = "blocks: 8\nthreads: 32\nbody: [fp32: 1000]\n";

static void the_correction_factor_applies_fully_while_the_limiter_is_unchanged(void **state)
{
    const struct replay_options faster = { .overrides = "sm.clock_mhz=2000" };

    assert_near(simulate_with_measured_time(state, CHAIN_SKETCH, 30000, (struct replay_options){})
                    .kernel_us,
                30, 1e-6);
    assert_near(simulate_with_measured_time(state, CHAIN_SKETCH, 30000,
                                            (struct replay_options){ .sm_count = 8 })
                    .kernel_us,
                15, 0.01);
    assert_near(simulate_with_measured_time(state, CHAIN_SKETCH, 30000,
                                            (struct replay_options){ .sm_count = 1 })
                    .kernel_us,
                120, 0.01);
    assert_near(simulate_with_measured_time(state, CHAIN_SKETCH, 30000, faster).kernel_us, 15,
                0.01);
}

/* The model gives 10 us for the one wave, and misses the cause of the measured 30 us. */
static void a_launch_that_the_model_finds_slower_is_not_predicted_faster(void **state)
{
    const char *text = "blocks: 4\nthreads: 32\nbody: [fp32: 1000]\n";

    /* With 1/16 of the lanes the pipe is the limiter, at 16 us, so little of the factor 3
     * transfers. The missed bottleneck remains: 10 (1.6^5 + 3^5 - 1)^(1/5) = 30.23. */
    assert_near(simulate_with_measured_time(state, text, 30000,
                                            (struct replay_options){ .overrides = "fp32.lanes=2" })
                    .kernel_us,
                30.23, 0.05);
}

static double predict_lu_pivot_us(int sm_count)
{
    ws_error err;
    ws_trace *trace = open_input("validate/traces-frameworks/cupy-solve.wst");
    ws_card *card = require_non_null(ws_card_of_trace(trace, &err), &err);
    const ws_question request = { trace, card, .kernel = "getrf_pivot", .sms = sm_count };
    ws_result *result = require_non_null(ws_run(&request, &err), &err);
    const double kernel_us = result->kernel_us;

    ws_result_free(result);
    ws_card_free(card);
    ws_trace_free(trace);
    return kernel_us;
}

/* An H200 took 3,809 us on 132 SMs and 4,211 us on 32: 1.11 times as long. */
static void a_captured_inter_block_dependency_chain_is_slower_on_fewer_sms(void **)
{
    assert_near(predict_lu_pivot_us(32) / predict_lu_pivot_us(132), 1.11, 0.05);
}

/* The simulation runs the launch in isolation, where it takes 20 us. */
static double predict_us_after_overlap(void **state, int64_t concurrent_ns)
{
    ws_trace *handle = open_sketch(*state, CHAIN_SKETCH);
    struct trace *trace = (struct trace *)handle;

    trace->device = &(struct device_properties){
        .name = "Round", .architecture = 10, .sm_count = 4, .granted_sm_count = 4
    };
    trace->launches[0].measured_ns = trace->nodes[0].measured_ns = 30000;
    trace->nodes[0].concurrent_ns = concurrent_ns;

    const double kernel_us = replay_trace(*state, handle, (struct replay_options){}).kernel_us;
    ws_trace_free(handle);
    return kernel_us;
}

static void a_time_measured_under_unsimulated_overlap_is_not_an_anchor(void **state)
{
    assert_near(predict_us_after_overlap(state, 20000), 20, 0.01);
    assert_near(predict_us_after_overlap(state, 3000), 30, 0.01);
    assert_near(predict_us_after_overlap(state, NOT_RECORDED), 30, 0.01);
}

static void the_limiter_is_computed_from_the_anchored_time(void **state)
{
    /* Two blocks hold each SM's FP32 pipe for 2 us: 74% of 2.7 us, and 67% of 3 us. */
    assert_string_equal(
        simulate_with_measured_time(state, CHAIN_SKETCH, 2700, (struct replay_options){}).limiter,
        "fp32");
    assert_string_equal(
        simulate_with_measured_time(state, CHAIN_SKETCH, 3000, (struct replay_options){}).limiter,
        "alu-latency");
}

/* The cycles of the first of two launches, a pointer chase over 1,000 lines, which is 1/8 of L2. */
static int64_t simulate_pointer_chase_before(void **state, const char *last, bool warmed_up)
{
    const char *chase =
        format_kernel_sketch(state, 1, 32, "{repeat: 1000, body: [{load: 4, dependent: true}]}");
    ws_trace *handle = open_sketch(*state, arena_printf(*state, "%s---\n%s", chase, last));
    struct device_properties device = {
        .name = "Round", .sm_count = 4, .granted_sm_count = 4, .is_warmed_up = warmed_up
    };

    ((struct trace *)handle)->device = &device;

    const ws_result result =
        replay_trace(*state, handle, (struct replay_options){ .is_blind = true });
    ws_trace_free(handle);
    return result.launches[0].cycles;
}

static void after_a_warm_up_l2_starts_in_the_final_state_of_the_trace(void **state)
{
    const char *idle = format_kernel_sketch(state, 1, 32, "fp32: 1");

    /* A load takes 500 cycles from DRAM and 200 from L2. */
    assert_int_equal(simulate_pointer_chase_before(state, idle, false), 1000 * 500);
    assert_int_equal(simulate_pointer_chase_before(state, idle, true), 1000 * 200);
    /* The last launch reads as many bytes as L2 holds. */
    assert_int_equal(simulate_pointer_chase_before(
                         state, format_kernel_sketch(state, 64, 1024, "load: 16"), true),
                     1000 * 500);
}

static void a_blind_replay_uses_no_measured_time(void **state)
{
    const ws_result blind = simulate_with_measured_time(
        state, CHAIN_SKETCH, 30000, (struct replay_options){ .is_blind = true });

    assert_false(blind.anchored);
    assert_near(blind.kernel_us, 20, 1e-6);
    assert_true(simulate_with_measured_time(state, CHAIN_SKETCH, 30000, (struct replay_options){})
                    .anchored);
    assert_false(simulate_with_measured_time(state, CHAIN_SKETCH, 30000,
                                             (struct replay_options){ .card = "h100" })
                     .anchored);
}

static void the_time_of_an_empty_kernel_is_not_scaled(void **state)
{
    const struct replay_options options = {
        write_device_card(state, "dispatch.empty_kernel_ns: 5000"), .sm_count = 8
    };

    /* 30 us where the model has 20, so one wave takes 15. */
    assert_near(simulate_with_measured_time(state, CHAIN_SKETCH, 5000 + 30000, options).kernel_us,
                5 + 15, 0.01);
}

/* 64 warps of 1,000 loads, one at a time: 16 waves of 500 us on 4 SMs, and 8,192,000 bytes. */
static const char LOAD_SKETCH[] =
    "blocks: 64\nthreads: 32\nbody: [{repeat: 1000, body: [{load: 4, dependent: true}]}]\n";

static void no_correction_exceeds_peak_dram_bandwidth(void **state)
{
    const struct replay_options options = { write_device_card(state, "dram.gbytes_per_s: 8"),
                                            .sm_count = 64 };

    /* The measured time is half of the simulated 8,000 us. That factor would halve DRAM's 1,024
     * us. */
    assert_near(simulate_with_measured_time(state, LOAD_SKETCH, 4000000, options).kernel_us, 1024,
                0.01);
}

static void a_dram_correction_applies_partly_when_dram_is_not_the_limiter(void **state)
{
    /* DRAM takes 16,384 us, and one SM 32,000. The real card took twice as long as the model. */
    const struct replay_options options = { write_device_card(state, "dram.gbytes_per_s: 0.5"),
                                            .sm_count = 1 };
    const double us =
        simulate_with_measured_time(state, LOAD_SKETCH, 2 * 16384000L, options).kernel_us;

    assert_true(us > 1.05 * 32000 && us < 1.6 * 32000);
}

static void captured_traces_reproduce_their_measured_times_at_the_anchor_point(void **state)
{
    const char *const names[] = { "stream", "compute", "mandelbrot", "scan", "tiny-launches" };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        ws_trace *handle = open_input(names[i]);
        const struct trace *trace = (const struct trace *)handle;
        const struct replay_options options = { .card = "h100" };
        double us = 0;

        for (uint32_t node = 0; node < trace->node_count; node++)
            if (trace->nodes[node].kind == NODE_LAUNCH)
                us += trace->launches[trace->nodes[node].launch_index].measured_ns / 1e3;
        assert_near(replay_trace(*state, handle, options).kernel_us, us, 0.002 * us);
        ws_trace_free(handle);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_launch_that_the_model_finds_slower_is_not_predicted_faster),
        cmocka_unit_test(a_captured_inter_block_dependency_chain_is_slower_on_fewer_sms),
        ARENA_TEST(a_time_measured_under_unsimulated_overlap_is_not_an_anchor),
        ARENA_TEST(the_limiter_is_computed_from_the_anchored_time),
        ARENA_TEST(the_correction_factor_applies_fully_while_the_limiter_is_unchanged),
        ARENA_TEST(after_a_warm_up_l2_starts_in_the_final_state_of_the_trace),
        ARENA_TEST(a_blind_replay_uses_no_measured_time),
        ARENA_TEST(the_time_of_an_empty_kernel_is_not_scaled),
        ARENA_TEST(no_correction_exceeds_peak_dram_bandwidth),
        ARENA_TEST(a_dram_correction_applies_partly_when_dram_is_not_the_limiter),
        ARENA_TEST(captured_traces_reproduce_their_measured_times_at_the_anchor_point),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
