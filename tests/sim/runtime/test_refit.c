/* Persistent grids on the round card, whose SMs hold one block. */
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

/* One block for each of 12 SMs. Each runs a prologue of 1 us and then 10 iterations of 2 us. */
#define PERSISTENT_SKETCH(keys)                                                                    \
    keys "blocks: 12\nthreads: 32\nsized_for_sms: 12\n"                                            \
         "body: [fp32: 100, {repeat: 10, body: [fp32: 200]}]\n"

static void a_captured_grid_doubles_in_time_on_one_sm_fewer(void **state)
{
    assert_kernel_time(state, PERSISTENT_SKETCH(""), 21000, 0, .sm_count = 12);
    assert_kernel_time(state, PERSISTENT_SKETCH(""), 42000, 0, .sm_count = 11);
    assert_kernel_time(state, PERSISTENT_SKETCH(""), 21000, 0, .sm_count = 24);
}

static void a_refitted_grid_redistributes_the_same_iterations(void **state)
{
    /* 120 iterations, in rounds of one per SM. */
    static const int rounds[][2] = { { 1, 120 }, { 7, 18 }, { 11, 11 }, { 12, 10 },
                                     { 13, 10 }, { 24, 5 }, { 119, 2 }, { 4096, 1 } };

    for (size_t i = 0; i < sizeof rounds / sizeof *rounds; i++) {
        const int sm_count = rounds[i][0];
        const ws_result result =
            REPLAY(state, PERSISTENT_SKETCH(""), .sm_count = sm_count, .refits_grid = true);

        assert_kernel_time(state, PERSISTENT_SKETCH(""), 1000 + 2000 * rounds[i][1], 0,
                           .sm_count = sm_count, .refits_grid = true);
        assert_int_equal(result.blocks, sm_count < 120 ? sm_count : 120);
        assert_int_equal(result.warp_instructions, 12 * 2100);
        assert_int_equal(result.refit_launches, sm_count != 12);
    }
}

static void a_partial_last_round_has_less_sm_contention(void **state)
{
    const char *text = "blocks: 8\nthreads: 32\nsized_for_sms: 4\n"
                       "body: [{repeat: 4, body: [int: 1000]}]\n";

    /* One block saturates an SM. 32 iterations on 6 blocks are 5 rounds of 2 us, and then a round
     * of 1 us in which two blocks have an SM each. */
    assert_kernel_time(state, text, 5 * 2000 + 1000, 5, .sm_count = 3, .refits_grid = true,
                       .overrides = "limits.blocks=2 dispatch.sm_cycles=1");
}

static void no_refitted_grid_exceeds_dram_bandwidth(void **state)
{
    const char *text = "blocks: 4\nthreads: 1024\nsized_for_sms: 4\n"
                       "body: [{repeat: 100, body: [load: 4]}]\n";

    /* 400 iterations of 4,096 bytes at 1 byte per ns, on any number of SMs. */
    for (int sm_count = 3; sm_count < 400; sm_count *= 5) {
        const ws_result result = REPLAY(state, text, .sm_count = sm_count, .refits_grid = true,
                                        .overrides = "dram.gbytes_per_s=1");

        assert_near(result.kernel_us, 1638.4, 0.02 * 1638.4);
        assert_string_equal(result.limiter, "dram");
    }
}

static void a_work_counter_redistributes_iterations_in_any_grid(void **state)
{
    const char *text = PERSISTENT_SKETCH("draws_trips: true\n");

    /* 11 blocks run all iterations, and the twelfth runs only its prologue. */
    assert_kernel_time(state, text, 1000 + 11 * 2000 + 1000, 0, .sm_count = 11);
    assert_kernel_time(state, text, 3 * 1000 + 30 * 2000, 0, .sm_count = 4);
    assert_kernel_time(state, text, 21000, 0, .sm_count = 24);
    assert_kernel_time(state, text, 1000 + 5 * 2000, 0, .sm_count = 24, .refits_grid = true);
    assert_int_equal(REPLAY(state, text, .sm_count = 11).blocks, 12);
}

/* Simulates the sketch with fields from `changes` that only a captured trace has. */
static double simulate_modified_launch_us(void **state, struct launch changes,
                                          struct replay_options options)
{
    ws_trace *handle = open_sketch(*state, PERSISTENT_SKETCH(""));
    struct trace *trace = (struct trace *)handle;
    struct device_properties device = {
        .name = "Round", .architecture = 10, .sm_count = 4, .granted_sm_count = 4
    };

    trace->device = &device;
    trace->launches->measured_ns = changes.measured_ns;
    trace->launches->blocks_per_cluster = changes.blocks_per_cluster;
    trace->launches->persistent_loop.dynamic_iteration_count =
        changes.persistent_loop.dynamic_iteration_count;
    trace->launches->persistent_loop.entry_count += changes.persistent_loop.entry_count;

    const double us = replay_trace(*state, handle, options).kernel_us;
    ws_trace_free(handle);
    return us;
}

static void late_blocks_still_run_their_static_iterations(void **state)
{
    const struct launch two_each = { .persistent_loop.dynamic_iteration_count = 120 - 2 * 12 };

    /* 116 iterations on 10 blocks: four end after 11, and the two late blocks take their slots. */
    assert_near(
        simulate_modified_launch_us(state, two_each, (struct replay_options){ .sm_count = 10 }),
        2 + 2 * (11 + 2), 0.1);
    /* 110 iterations on 7 blocks: only two end after 15, and there are five late blocks. */
    assert_near(
        simulate_modified_launch_us(state, two_each, (struct replay_options){ .sm_count = 7 }),
        2 + 2 * (16 + 2), 0.1);
}

static void each_execution_of_the_loop_has_its_own_last_round(void **state)
{
    const struct replay_options options = { .sm_count = 11, .refits_grid = true };

    /* Five executions of the loop, each with 24 iterations in 3 rounds. */
    assert_near(simulate_modified_launch_us(
                    state, (struct launch){ .persistent_loop.entry_count = 4 }, options),
                1 + 5 * 3 * 2, 0.1);
}

static void a_refitted_grid_is_whole_clusters(void **state)
{
    const struct replay_options options = { .sm_count = 11, .refits_grid = true };

    assert_near(
        simulate_modified_launch_us(state, (struct launch){ .blocks_per_cluster = 4 }, options),
        1 + 2 * 120 / 8.0, 0.1);
}

static void the_anchor_correction_applies_to_a_refitted_grid(void **state)
{
    /* The measured time is 1.5 times the three waves of 21 us on 4 SMs. */
    const struct launch slower = { .measured_ns = 94500 };

    assert_near(simulate_modified_launch_us(
                    state, slower, (struct replay_options){ .sm_count = 12, .refits_grid = true }),
                31.5, 0.01);
    assert_near(simulate_modified_launch_us(
                    state, slower, (struct replay_options){ .sm_count = 11, .refits_grid = true }),
                1.5 * 23, 0.1);
}

static void a_cooperative_grid_that_does_not_fit_runs_when_refitted(void **state)
{
    ws_trace *trace = open_sketch(*state, PERSISTENT_SKETCH("cooperative: true\n"));
    ws_card *card = open_card(*state, (struct replay_options){});
    const ws_question requests[] = { { trace, card, .sms = 11, .compare_refit = true },
                                     { trace, card, .sms = 12, .compare_refit = true },
                                     { trace, card, .sms = 24, .compare_refit = true },
                                     { trace, card, .sms = 24 } };
    ws_sweep *sweep = ws_sweep_run(requests, 4, nullptr);

    assert_contains(sweep->results[0].failure, "cannot be launched");
    assert_near(sweep->results[0].refitted->kernel_us, 23, 0.1);
    assert_null(sweep->results[1].refitted);
    assert_near(sweep->results[2].kernel_us, 21, 0.1);
    assert_near(sweep->results[2].refitted->kernel_us, 11, 0.1);
    assert_null(sweep->results[3].refitted);
    ws_sweep_free(sweep);
    ws_card_free(card);
    ws_trace_free(trace);
}

static void compare_refit_equals_two_separate_requests(void **state)
{
    ws_trace *trace = open_sketch(
        *state, PERSISTENT_SKETCH("") "---\nblocks: 22\nthreads: 32\nbody: [fp32: 500]\n");
    ws_card *card = open_card(*state, (struct replay_options){});
    const ws_question requests[] = { { trace, card, .sms = 11, .compare_refit = true },
                                     { trace, card, .sms = 11 },
                                     { trace, card, .sms = 11, .refit_grid = true } };
    ws_sweep *sweep = ws_sweep_run(requests, 3, nullptr);
    const ws_result *results = sweep->results;

    /* The second kernel takes two waves of 5 us either way. */
    assert_near(results[0].kernel_us, 42 + 10, 0.1);
    assert_near(results[0].refitted->kernel_us, 23 + 10, 0.1);
    assert_near(results[0].kernel_us, results[1].kernel_us, 0);
    assert_near(results[0].refitted->kernel_us, results[2].kernel_us, 0);
    ws_sweep_free(sweep);
    ws_card_free(card);
    ws_trace_free(trace);
}

static void a_stored_trace_stays_persistent(void **state)
{
    ws_trace *sketch = open_sketch(*state, PERSISTENT_SKETCH("draws_trips: true\n"));
    const char *path = get_temp_path(*state, "stored.wst");

    assert_true(ws_trace_save(sketch, path, nullptr));

    ws_trace *stored = open_input(path);
    assert_int_equal(ws_trace_describe(stored).persistent_launches, 1);
    assert_near(replay_trace(*state, stored, (struct replay_options){ .sm_count = 11 }).kernel_us,
                24, 0.1);
    ws_trace_free(stored);
    ws_trace_free(sketch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_captured_grid_doubles_in_time_on_one_sm_fewer),
        ARENA_TEST(a_refitted_grid_redistributes_the_same_iterations),
        ARENA_TEST(a_partial_last_round_has_less_sm_contention),
        ARENA_TEST(no_refitted_grid_exceeds_dram_bandwidth),
        ARENA_TEST(a_work_counter_redistributes_iterations_in_any_grid),
        ARENA_TEST(late_blocks_still_run_their_static_iterations),
        ARENA_TEST(each_execution_of_the_loop_has_its_own_last_round),
        ARENA_TEST(a_refitted_grid_is_whole_clusters),
        ARENA_TEST(the_anchor_correction_applies_to_a_refitted_grid),
        ARENA_TEST(a_cooperative_grid_that_does_not_fit_runs_when_refitted),
        ARENA_TEST(compare_refit_equals_two_separate_requests),
        ARENA_TEST(a_stored_trace_stays_persistent),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
