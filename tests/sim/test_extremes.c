/* Extreme cards and programs either finish with the same instruction count or fail with an
 * error. */
#include <math.h>
#include <sys/stat.h>

#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

/* 300 blocks x 4 warps x (1 + 5 x (1 + 1 + 1 + 4) + 1 + 1) instructions. */
#define MIXED_SKETCH                                                                               \
    "blocks: 300\nthreads: 128\nbody: [load: 4, {repeat: 5, body: [shared_store: 4, barrier, "     \
    "{load: 8, footprint: 1 MiB}, fp32: 4]}, {atomic: 4, addresses: 64}, store: 4]\n"

static void assert_same_work(void **state, struct replay_options options)
{
    options.card = "h100";

    const ws_result result = replay_sketch(*state, MIXED_SKETCH, options);
    assert_int_equal(result.warp_instructions, 300 * 4 * 38);
    assert_true(isfinite(result.total_us) && result.kernel_us > 0);
}

static void any_sm_count_does_the_same_work(void **state)
{
    static const int counts[] = { 1, 2, 7, 133, 1021, WS_MAX_SMS };

    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (int scaled = 0; scaled < 2; scaled++)
            assert_same_work(
                state, (struct replay_options){ .sm_count = counts[i], .scales_memory = scaled });
}

static void any_bandwidth_or_cache_size_does_the_same_work(void **state)
{
    static const char *const overrides[] = {
        "dram.gbytes_per_s=0.1",
        "dram.gbytes_per_s=1e9",
        "l2.gbytes_per_s=0.1 l2.write_gbytes_per_s=0.1",
        "l2.bytes=0",
        "l2.bytes=1",
        "l2.bytes=68719476736",
        "l1.holds_shared=0 l1.bytes=0",
        "l1.holds_shared=0 l1.bytes=1",
        "l1.bytes=1073741824",
        "l1.bytes_in_flight=128",
    };

    for (size_t i = 0; i < COUNT_OF(overrides); i++)
        assert_same_work(state, (struct replay_options){ .overrides = overrides[i] });
}

static void blocks_of_eight_threads_pass_their_barriers(void **state)
{
    /* One warp: 10 times a barrier of 1 ns and an instruction of 10, which may overlap. */
    const char *text = format_kernel_sketch(state, 4, 8, "{repeat: 10, body: [fp32: 1, barrier]}");

    for (int exact = 0; exact < 2; exact++) {
        const ws_result result = REPLAY(state, text, .is_exact = exact);

        assert_int_equal(result.warp_instructions, 4 * 20);
        assert_near(result.kernel_us, 0.105, 0.015);
    }
}

/* One block of two warps, of which the second ends after the first instruction. */
static ws_trace *create_early_exit_trace(void **state, int barrier_warp_count)
{
    ws_trace *handle =
        open_sketch(*state, format_kernel_sketch(state, 1, 64, "fp32: 1, barrier, fp32: 1"));
    struct trace *trace = (struct trace *)handle;
    struct kernel *kernel = trace->kernels;
    struct path_step *step = ARENA_NEW(trace->arena, struct path_step, 1);
    struct warp_path *paths = ARENA_NEW(trace->arena, struct warp_path, 2);

    *step = (struct path_step){ .kind = STEP_RUN, .count = 1 };
    paths[0] = kernel->paths[0];
    paths[1] = (struct warp_path){ .steps = step, .step_count = 1 };
    kernel->paths = paths;
    kernel->path_count = 2;
    trace->launches[0].class_path_indices[1] = 1;
    assert_int_equal(kernel->code[1].op, OP_BARRIER);
    kernel->code[1].barrier_warp_count = (uint8_t)barrier_warp_count;
    return handle;
}

static void a_barrier_does_not_wait_for_a_warp_that_has_ended(void **state)
{
    ws_trace *trace = create_early_exit_trace(state, 0);

    for (int exact = 0; exact < 2; exact++)
        assert_int_equal(replay_trace(*state, trace, (struct replay_options){ .is_exact = exact })
                             .warp_instructions,
                         3 + 1);
    ws_trace_free(trace);
}

static void a_deadlock_error_names_the_warp_and_the_barrier(void **state)
{
    ws_trace *trace = create_early_exit_trace(state, 2);
    ws_card *card = open_card(*state, (struct replay_options){});
    ws_error err;

    for (int exact = 0; exact < 2; exact++) {
        assert_null(ws_run(&(ws_question){ trace, card, .exact = exact }, &err));
        assert_contains(err.message, "warp 0 of a block waits at barrier 0 for 2 warps");
    }
    ws_card_free(card);
    ws_trace_free(trace);
}

static double get_saved_trace_bytes(void **state, int block_count, int trip_count)
{
    const char *body =
        arena_printf(*state, "{repeat: %d, body: [load: 4, fp32: 8, store: 4]}", trip_count);
    ws_trace *trace = open_sketch(*state, format_kernel_sketch(state, block_count, 256, body));
    const char *path = get_temp_path(*state, "saved.wst");
    struct stat status;

    assert_true(ws_trace_save(trace, path, nullptr));
    assert_int_equal(stat(path, &status), 0);
    ws_trace_free(trace);
    return (double)status.st_size;
}

static void trace_file_size_is_independent_of_the_amount_of_work(void **state)
{
    const double bytes = get_saved_trace_bytes(state, 1000, 10);

    assert_near(get_saved_trace_bytes(state, 1000000, 10), bytes, bytes / 2);
    assert_near(get_saved_trace_bytes(state, 1000, 10000), bytes, bytes / 2);
}

static void kernels_that_overlap_count_once(void **state)
{
    /* Two blocks of 1,000 x 10 ns, on an SM each. */
    ws_trace *handle = open_sketch(
        *state, "launches: 2\nblocks: 1\nthreads: 32\nbody: [{repeat: 1000, body: [fp32: 1]}]\n");

    assert_near(replay_trace(*state, handle, (struct replay_options){}).critical_kernel_us, 20,
                0.1);
    ((struct trace *)handle)->nodes[1].stream_index = 1;

    const ws_result result = replay_trace(*state, handle, (struct replay_options){});
    assert_near(result.kernel_us, 20, 0.1);
    assert_near(result.critical_kernel_us, 10, 0.1);
    assert_near(result.total_us, 10, 0.1);
    ws_trace_free(handle);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(any_sm_count_does_the_same_work),
        ARENA_TEST(any_bandwidth_or_cache_size_does_the_same_work),
        ARENA_TEST(blocks_of_eight_threads_pass_their_barriers),
        ARENA_TEST(a_barrier_does_not_wait_for_a_warp_that_has_ended),
        ARENA_TEST(a_deadlock_error_names_the_warp_and_the_barrier),
        ARENA_TEST(trace_file_size_is_independent_of_the_amount_of_work),
        ARENA_TEST(kernels_that_overlap_count_once),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
