/* Synchronization between blocks: the formulas, and two captures of
 * tests/traces/capture/data/waits.cu. */
#include "api/handles.h"
#include "base/arithmetic.h"
#include "models/system/inter_block_sync.h"
#include "sim/sampling/approximations.h"
#include "tests/fixtures/records.h"
#include "tests/fixtures/replay.h"

static const struct model_constants MODEL = { .inter_block = { .average_window = 32,
                                                               .initial_lifetime_ratio = 2,
                                                               .poll_round_trips = 1,
                                                               .max_deviation_fraction = 0.5 } };

static const struct inter_block_sync SYNC = { .model = &MODEL };

static void the_first_32_samples_of_a_moving_average_have_equal_weight(void **)
{
    struct moving_average average = {};

    for (int i = 0; i < 32; i++)
        moving_average_add(&average, i % 2 ? 100 : 300, &SYNC);
    assert_near(average.mean, 200, 1e-9);
    /* 31 differences of 200, each contributing 200^2 / 2. */
    assert_near(average.variance, 31 * 200 * 200 / 2.0 / 32, 1e-6);
}

static void later_samples_of_a_moving_average_have_weight_one_32nd(void **)
{
    struct moving_average average = { .sample_count = 100, .mean = 200, .last_value = 200 };

    moving_average_add(&average, 200 + 320, &SYNC);
    assert_near(average.mean, 210, 1e-9);
    assert_near(average.variance, 320 * 320 / 2.0 / 32, 1e-9);
    /* A repeated value adds no variance. */
    moving_average_add(&average, 200 + 320, &SYNC);
    assert_near(average.variance, 320 * 320 / 2.0 / 32 * 31 / 32, 1e-9);
}

static void a_moving_average_spans_at_least_one_simulated_wave(void **)
{
    struct moving_average average = { .sample_count = 1000, .mean = 200, .last_value = 200 };

    moving_average_add(&average, 200 + 320,
                       &(struct inter_block_sync){ &MODEL, .simulated_block_count = 160 });
    assert_near(average.mean, 200 + 320 / 160.0, 1e-9);
}

/* 10,000 other blocks with a lifetime of 100,000 cycles start at r = 0.1 per cycle. A round trip is
 * t = 200 cycles. 100 blocks have published, all at age 400. */
static struct inter_block_sync make_steady_state_sync(void)
{
    return (struct inter_block_sync){ &MODEL, 10001, 200,
                                      .publish_age_cycles = { 100, 400, 0, 400, 400 },
                                      .lifetime_cycles = { 1, 1e5, 0, 1e5, 1e5 } };
}

static void a_look_back_reads_one_window_per_round_trip(void **)
{
    struct inter_block_sync sync = make_steady_state_sync();

    /* r t = 20 predecessors are still looking back. The warp's path holds the last round trip. */
    assert_near(compute_look_back_age(&sync, 400, 500, 1), 500 + 20 * 200, 1e-9);
    assert_near(compute_look_back_age(&sync, 400, 500, 32), 500 + 20 * 200 / 32.0, 1e-9);
    /* With t = 400, there are twice as many round trips, each twice as long. */
    struct model_constants slow_poll_model = MODEL;
    slow_poll_model.inter_block.poll_round_trips = 2;
    sync.model = &slow_poll_model;
    assert_near(compute_look_back_age(&sync, 400, 500, 1), 500 + 40 * 400, 1e-9);
    sync.model = &MODEL;
    /* Until a block has ended, the lifetime is twice the age: 500 cycles, so r = 100 / 500. */
    sync.lifetime_cycles = (struct moving_average){};
    sync.resident_block_count = 101;
    assert_near(compute_look_back_age(&sync, 400, 250, 50), 250 + 40 * 200 / 50.0, 1e-9);
    /* A look-back of 1,600 cycles makes the lifetime 2,500, and r t^2 = 100 / 2,500 x 200^2 =
     * 1,600. */
    assert_near(compute_look_back_age(&sync, 400, 900, 1), 900 + 1600, 1e-9);
    sync.resident_block_count = 1;
    assert_near(compute_look_back_age(&sync, 400, 500, 1), 500, 0);
}

static void a_look_back_waits_for_the_last_predecessor_to_publish(void **)
{
    struct inter_block_sync sync = make_steady_state_sync();

    /* With this block, m = 400 and s = 100, so r s = 10 and the last predecessor publishes at 400 +
     * 100 (2.3026 + 0.577) = 687.96. That takes half a round trip to arrive, and a window of 20
     * takes one more. */
    sync.publish_age_cycles.variance = 100 * 100 * 32 / 31.0;
    assert_near(compute_look_back_age(&sync, 400, 410, 20), 687.96 + 100 + 200, 0.01);
    /* At age 900, every predecessor has published. */
    assert_near(compute_look_back_age(&sync, 400, 900, 20), 900 + 200, 1e-9);
}

static void the_deviation_is_limited_by_the_minimum_publishing_age(void **)
{
    struct inter_block_sync sync = make_steady_state_sync();

    /* s = 0.5 x 400 = 200, so r s = 20 and the last predecessor publishes at 400 + 200 (2.9957 +
     * 0.577) = 1,114.55. */
    sync.publish_age_cycles.variance = 1e8;
    assert_near(compute_look_back_age(&sync, 400, 410, 20), 1114.55 + 100 + 200, 0.01);
}

/* 80 blocks, each with one critical section of 300 cycles. An SM holds two blocks. */
static double compute_cycles_with_locks(int64_t sm_count, uint32_t lock_count, double cycles)
{
    const struct card card = { .chip.sms = sm_count };
    const struct launch_profile profile = { .critical_section_count = 1 };
    const struct decoded_kernel decoded = { .launch_profile = &profile,
                                            .occupancy.blocks_per_sm = 2 };
    const struct launch launch = { .lock_count = lock_count };
    const struct kernel_instance instance = { &card, &decoded,
                                              .grid = { &launch, .block_count = 80 } };

    return serialize_critical_sections(compute_lock_contention(&instance, 300), cycles);
}

static void critical_sections_of_one_lock_are_serialized(void **)
{
    /* One wave on 40 or more SMs: n = c = 80. */
    assert_near(compute_cycles_with_locks(40, 1, 1000), 1000 + 79 * 300, 1e-9);
    assert_near(compute_cycles_with_locks(400, 1, 1000), 1000 + 79 * 300, 1e-9);
    /* Ten waves, c = 8. Either the lock is saturated after the first wave, or only the critical
     * sections of the last wave add to the time. */
    assert_near(compute_cycles_with_locks(4, 1, 10000), 1000 + 79 * 300, 1e-9);
    assert_near(compute_cycles_with_locks(4, 1, 100000), 100000 + 7 * 300, 1e-9);
    /* 20 locks: n = 4. In ten waves, no two resident blocks contend for a lock. */
    assert_near(compute_cycles_with_locks(40, 20, 1000), 1000 + 3 * 300, 1e-9);
    assert_near(compute_cycles_with_locks(4, 20, 10000), 10000, 1e-9);
    assert_near(compute_cycles_with_locks(40, 0, 1000), 1000, 0);
}

enum { KERNEL_LOOK_BACK, KERNEL_LOCK, KERNEL_SEMAPHORE, KERNEL_COUNT };

static ws_trace *build_captured_trace(void **state, const char *name)
{
    ws_error err;

    return require_non_null(ws_capture_fold(unpack_records(*state, name), &err), &err);
}

static bool has_step(const struct kernel *kernel, enum step_kind kind)
{
    for (uint32_t path = 0; path < kernel->path_count; path++)
        for (uint32_t i = 0; i < kernel->paths[path].step_count; i++)
            if (kernel->paths[path].steps[i].kind == kind)
                return true;
    return false;
}

static void assert_waits_are_recognised(const struct trace *trace)
{
    /* One lock, and a semaphore for each of 64 / 8 tiles. */
    static const uint32_t locks[KERNEL_COUNT] = { 0, 1, 8 };

    assert_int_equal(trace->note_count, 0);
    for (int i = 0; i < KERNEL_COUNT; i++) {
        assert_int_equal(trace->launches[i].lock_count, locks[i]);
        assert_int_equal(has_step(&trace->kernels[i], STEP_LOOK_BACK), i == KERNEL_LOOK_BACK);
    }
}

/* The two captures have very different poll counts. A look-back may also end on a different side of
 * a branch, which changes a few instructions. */
static void captured_spin_waits_finish_at_any_sm_count_and_two_captures_agree(void **state)
{
    static const int sms[] = { 1, 2, 7, 132 };
    ws_trace *whole = build_captured_trace(state, "waits-132");
    ws_trace *part = build_captured_trace(state, "waits-8");

    assert_waits_are_recognised(import_trace_handle(whole));
    assert_waits_are_recognised(import_trace_handle(part));
    for (size_t i = 0; i < 2 * COUNT_OF(sms); i++) {
        const struct replay_options options = { "h200", .sm_count = sms[i / 2], .is_blind = true,
                                                .is_exact = i % 2 };
        const ws_launch_result *a = replay_trace(*state, whole, options).launches;
        const ws_launch_result *b = replay_trace(*state, part, options).launches;

        for (int k = 0; k < KERNEL_COUNT; k++) {
            assert_near(a[k].warp_instructions, b[k].warp_instructions,
                        k == KERNEL_LOOK_BACK ? 0.005 * b[k].warp_instructions : 0);
            assert_near(a[k].kernel_us, b[k].kernel_us, 0.03 * b[k].kernel_us);
        }
        /* Each of 64 critical sections acquires the lock and reads the total: two L2 round trips of
         * over 200 cycles each. */
        assert_true(a[KERNEL_LOCK].cycles > 64L * 2 * 200);
        assert_true(a[KERNEL_LOCK].approximation_mask & 1U << APPROXIMATION_CRITICAL_SECTIONS);
        assert_false(a[KERNEL_LOOK_BACK].approximation_mask &
                     1U << APPROXIMATION_CRITICAL_SECTIONS);
    }
    ws_trace_free(whole);
    ws_trace_free(part);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_first_32_samples_of_a_moving_average_have_equal_weight),
        ARENA_TEST(later_samples_of_a_moving_average_have_weight_one_32nd),
        ARENA_TEST(a_moving_average_spans_at_least_one_simulated_wave),
        ARENA_TEST(a_look_back_reads_one_window_per_round_trip),
        ARENA_TEST(a_look_back_waits_for_the_last_predecessor_to_publish),
        ARENA_TEST(the_deviation_is_limited_by_the_minimum_publishing_age),
        ARENA_TEST(critical_sections_of_one_lock_are_serialized),
        ARENA_TEST(captured_spin_waits_finish_at_any_sm_count_and_two_captures_agree),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
