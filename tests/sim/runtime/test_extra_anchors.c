/* Sketches that are treated as captures on the round card, with anchor runs on other SM counts. */
#include <math.h>

#include "tests/fixtures/replay.h"
#include "traces/trace.h"

struct mock_capture {
    const char *sketch;
    int32_t sm_count;
    int64_t measured_ns;
    struct launch_timing timings[2]; /* those with an sm_count */
};

static ws_result replay_capture(void **state, struct mock_capture capture,
                                struct replay_options options)
{
    ws_trace *handle = open_sketch(*state, capture.sketch);
    struct trace *trace = (struct trace *)handle;
    struct device_properties device = {
        .name = "Round", .architecture = 10, .sm_count = 4, .granted_sm_count = capture.sm_count
    };

    trace->device = &device;
    trace->launches->measured_ns = capture.measured_ns;
    trace->launches->timings = capture.timings;
    trace->launches->timing_count =
        (capture.timings[0].sm_count > 0) + (capture.timings[1].sm_count > 0);

    const ws_result result = replay_trace(*state, handle, options);
    ws_trace_free(handle);
    return result;
}

#define PREDICT_US(state, capture, ...)                                                            \
    replay_capture(state, capture, (struct replay_options){ __VA_ARGS__ }).kernel_us

/* Eight blocks of 10 us. The model gives 20 us on 4 SMs, 40 on 2 and 80 on 1. */
static const char CHAIN_SKETCH[] = "blocks: 8\nthreads: 32\nbody: [fp32: 1000]\n";

static void every_anchor_is_reproduced(void **state)
{
    const struct mock_capture capture = {
        CHAIN_SKETCH, 4, 30000, { { 1, 8, .measured_ns = 60000 }, { 2, 8, .measured_ns = 44000 } }
    };

    assert_near(PREDICT_US(state, capture, .sm_count = 1), 60, 1e-6);
    assert_near(PREDICT_US(state, capture, .sm_count = 2), 44, 1e-6);
    assert_near(PREDICT_US(state, capture, .sm_count = 4), 30, 1e-6);
    assert_near(PREDICT_US(state, capture, .sm_count = 2, .is_blind = true), 40, 1e-6);
    assert_int_equal(replay_capture(state, capture, (struct replay_options){}).anchor_count, 2);
}

/* The factors are 0.25 on 4 SMs and 1 on 1 SM. 2 SMs are a factor of 2 from both, at the distance
 * 0.1 ln 2, so each has the weight 208.1 / (2 x 208.1 + 1 / 0.8^2) = 0.4981. */
static void anchors_with_equal_sensitivities_are_interpolated_by_sm_ratio(void **state)
{
    const struct mock_capture capture = {
        CHAIN_SKETCH, 4, 5000, { { 1, 8, .measured_ns = 80000 } }
    };

    assert_near(PREDICT_US(state, capture, .sm_count = 2), 40 * 0.5013, 0.01);
}

static void an_anchor_is_scaled_from_its_observed_clock(void **state)
{
    const struct mock_capture capture = {
        CHAIN_SKETCH, 4, 20000, { { 1, 8, 180000, .observed_clock_khz = 500000 } }
    };

    assert_near(PREDICT_US(state, capture, .sm_count = 1), 90, 0.01);
}

/* 64 blocks of 1,000 dependent loads of 500 ns: 32,000 us on 1 SM. With this card, DRAM takes
 * 16,384 us for their 8,192,000 bytes, and limits 4 SMs. */
static void sm_side_and_memory_side_errors_are_separated(void **state)
{
    char *round_card_path = realpath("tests/round_card.yaml", nullptr);
    const char *card = write_temp_file(
        *state, "device.yaml",
        arena_printf(*state, "extends: '%s'\ndevices: [Round]\ndram.gbytes_per_s: 0.5\n",
                     round_card_path));
    struct mock_capture capture = {
        .sketch =
            "blocks: 64\nthreads: 32\nbody: [{repeat: 1000, body: [{load: 4, dependent: true}]}]\n",
        .sm_count = 4,
    };
    const double slow_dram_us =
        PREDICT_US(state, capture, card, "dram.gbytes_per_s=0.1", 1, .is_blind = true);
    const double fast_dram_us =
        PREDICT_US(state, capture, card, "dram.gbytes_per_s=2", 4, .is_blind = true);

    /* The card is 20% slower than the model where DRAM limits, and 20% faster where it does not. */
    capture.measured_ns =
        llround(1200 * PREDICT_US(state, capture, card, .sm_count = 4, .is_blind = true));
    capture.timings[0] = (struct launch_timing){
        1, 64,
        .measured_ns =
            llround(800 * PREDICT_US(state, capture, card, .sm_count = 1, .is_blind = true))
    };

    /* The limiter selects the anchor, although the SM count is that of the other one. */
    assert_near(PREDICT_US(state, capture, card, "dram.gbytes_per_s=0.1", .sm_count = 1) /
                    slow_dram_us,
                1.2, 0.03);
    assert_near(PREDICT_US(state, capture, card, "dram.gbytes_per_s=2", .sm_count = 4) /
                    fast_dram_us,
                0.8, 0.03);
    free(round_card_path);
}

/* A prologue of 1 us and then 10 iterations of 2 us, in one block for each of 4 SMs. */
#define LOOP_SKETCH(keys)                                                                          \
    keys "blocks: 4\nthreads: 32\nbody: [fp32: 100, {repeat: 10, body: [fp32: 200]}]\n"

static void a_persistent_grid_is_refitted_if_an_anchor_run_resized_it(void **state)
{
    const struct mock_capture resized = {
        LOOP_SKETCH("sized_for_sms: 4\n"), 4, 21000, { { 2, 2, .measured_ns = 41000 } }
    };
    const struct mock_capture fixed = {
        resized.sketch, 4, 21000, { { 2, 4, .measured_ns = 42000 } }
    };
    const ws_result result =
        replay_capture(state, resized, (struct replay_options){ .sm_count = 8 });

    /* 40 iterations take 5 rounds on 8 SMs, and 14 on 3. */
    assert_near(result.kernel_us, 1 + 5 * 2, 0.01);
    assert_int_equal(result.blocks, 8);
    assert_int_equal(result.refit_launches, 0);
    assert_near(PREDICT_US(state, resized, .sm_count = 3), 1 + 14 * 2, 0.01);
    assert_near(PREDICT_US(state, resized, .sm_count = 3, .is_blind = true), 42, 0.01);
    assert_near(PREDICT_US(state, fixed, .sm_count = 3), 42, 0.01);
    assert_near(PREDICT_US(state, fixed, .sm_count = 8), 21, 0.01);
}

static void an_unmarked_grid_is_refitted_only_if_it_is_proportional_to_the_sm_count(void **state)
{
    const struct mock_capture proportional = {
        LOOP_SKETCH(""), 4, 21000, { { 1, 1, .measured_ns = 84000 } }
    };
    const struct mock_capture data_dependent = {
        LOOP_SKETCH(""), 4, 21000, { { 1, 3, .measured_ns = 84000 } }
    };
    const struct mock_capture replaced = {
        LOOP_SKETCH(""), 4, 21000, { { 1, 1, 84000, .has_other_kernels = true } }
    };

    /* 84 us of work, divided evenly. */
    assert_near(PREDICT_US(state, proportional, .sm_count = 3), 28, 0.05);
    assert_near(PREDICT_US(state, proportional, .sm_count = 8), 10.5, 0.05);
    assert_near(PREDICT_US(state, data_dependent, .sm_count = 8), 21, 0.01);
    assert_near(PREDICT_US(state, replaced, .sm_count = 8), 21, 0.01);
}

static void an_anchor_under_unsimulated_overlap_is_ignored(void **state)
{
    const struct mock_capture capture = {
        CHAIN_SKETCH, 4, 30000, { { 1, 8, 500000, .concurrent_ns = 400000 } }
    };

    /* The capture's factor of 1.5. */
    assert_near(PREDICT_US(state, capture, .sm_count = 1), 120, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_anchor_is_reproduced),
        ARENA_TEST(anchors_with_equal_sensitivities_are_interpolated_by_sm_ratio),
        ARENA_TEST(an_anchor_is_scaled_from_its_observed_clock),
        ARENA_TEST(sm_side_and_memory_side_errors_are_separated),
        ARENA_TEST(a_persistent_grid_is_refitted_if_an_anchor_run_resized_it),
        ARENA_TEST(an_unmarked_grid_is_refitted_only_if_it_is_proportional_to_the_sm_count),
        ARENA_TEST(an_anchor_under_unsimulated_overlap_is_ignored),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
