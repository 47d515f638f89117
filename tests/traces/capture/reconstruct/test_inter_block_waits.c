/* Which loops path reconstruction classifies as inter-block waits, and which steps it keeps. */
#include "tests/fixtures/sass.h"

enum { STATE_ADDRESS = 1 << 20 };

/* Lane n accesses address + n x lane_stride, and every lane loads `value`. */
static void append_access_event(void **state, struct warp_log *log, uint32_t instruction,
                                uint32_t address, int32_t lane_stride, uint32_t value)
{
    uint32_t *event = append_event(*state, log, instruction, ALL_LANES);

    event[EVENT_DESCRIPTOR] |=
        SPACE_GLOBAL << EVENT_SPACE_SHIFT | 1 << EVENT_VALUE_WORDS_SHIFT | 1 << EVENT_UNIFORM_SHIFT;
    event[EVENT_HEADER_WORDS] = address;
    event[EVENT_HEADER_WORDS + 2] = (uint32_t)lane_stride;
    event[EVENT_HEADER_WORDS + 4] = value;
}

/* `code` must end with its only exit. */
static struct reconstructed_warp reconstruct_to_exit(void **state, const char *code,
                                                     struct warp_log *log)
{
    const struct launch_inputs inputs = { .grid = { 1, 1, 1 }, .block = { 32, 1, 1 } };
    const struct sass_function *sass = assemble_sass(*state, 90, code);

    append_event(*state, log, sass->instruction_count - 1, ALL_LANES);

    const struct reconstructed_warp result =
        reconstruct_test_warp(*state, sass, &inputs, 0, 0, log);
    assert_int_equal(result.totals.resync_count, 0);
    return result;
}

static void assert_no_wait(struct reconstructed_warp result, double instruction_count)
{
    assert_near(result.instruction_count, instruction_count, 0);
    for (enum step_kind kind = STEP_LOOK_BACK; kind <= STEP_RELEASE_LOCK; kind++)
        assert_near(sum_path_step_counts(&result.path, kind), 0, 0);
    assert_int_equal(result.totals.lock_span.first_address, 0);
}

#define UNTIL_R0_IS_0(label) "ISETP.NE.AND P0, PT, R0, RZ, PT; @P0 BRA `(" label ");"

static void a_lock_is_one_critical_section_for_any_attempt_count(void **state)
{
    for (int attempt_count = 1; attempt_count <= 100; attempt_count *= 10) {
        struct warp_log log = {};

        for (int remaining = attempt_count; remaining-- > 0;)
            append_access_event(state, &log, 1, STATE_ADDRESS, 0, remaining > 0);
        append_access_event(state, &log, 4, 4096, 0, 0);
        append_access_event(state, &log, 5, STATE_ADDRESS, 0, 0);

        /* The swap value shares a register with the result, but is reset for each attempt. */
        const struct reconstructed_warp result = reconstruct_to_exit(
            state,
            "try:; MOV R0, 0x1; ATOMG.E.CAS.STRONG.GPU PT, R0, [R2], R4, R0;" UNTIL_R0_IS_0(
                "try") "STG.E [R6], R0; ATOMG.E.EXCH.STRONG.GPU PT, RZ, [R2], RZ; EXIT",
            &log);
        assert_near(result.instruction_count, 7, 0);
        assert_near(sum_path_step_counts(&result.path, STEP_ACQUIRE_LOCK), 1, 0);
        assert_near(sum_path_step_counts(&result.path, STEP_RELEASE_LOCK), 1, 0);
        assert_int_equal(result.totals.lock_span.first_address, STATE_ADDRESS);
    }
}

/* As in split-K: the block synchronizes between polls, and then advances the semaphore. */
static void a_semaphore_is_one_poll_and_one_barrier(void **state)
{
    for (int poll_count = 1; poll_count <= 100; poll_count *= 10) {
        struct warp_log log = {};

        for (int remaining = poll_count; remaining-- > 0;) {
            append_access_event(state, &log, 0, STATE_ADDRESS, 0, remaining > 0);
            append_event(*state, &log, 1, ALL_LANES);
        }
        append_access_event(state, &log, 4, STATE_ADDRESS, 0, 0);

        const struct reconstructed_warp result =
            reconstruct_to_exit(state,
                                "poll:; LDG.E.STRONG.GPU R0, [R2.64]; BAR.SYNC 0x0;" UNTIL_R0_IS_0(
                                    "poll") "STG.E.STRONG.GPU [R2.64], R4; EXIT",
                                &log);
        assert_near(result.instruction_count, 6, 0);
        assert_near(sum_path_step_counts(&result.path, STEP_RELEASE_LOCK), 1, 0);
    }
}

static void a_read_only_flag_is_not_a_lock(void **state)
{
    struct warp_log log = {};

    append_access_event(state, &log, 0, STATE_ADDRESS, 0, 1);
    append_access_event(state, &log, 0, STATE_ADDRESS, 0, 0);
    append_access_event(state, &log, 3, STATE_ADDRESS + 4, 0, 0);

    const struct reconstructed_warp result = reconstruct_to_exit(
        state, "poll:; LDG.E.STRONG.GPU R0, [R2.64];" UNTIL_R0_IS_0("poll") "STG.E [R4], R0; EXIT",
        &log);
    assert_near(result.instruction_count, 5, 0);
    assert_near(sum_path_step_counts(&result.path, STEP_RELEASE_LOCK), 0, 0);
    assert_int_equal(result.totals.lock_span.first_address, 0);
}

/* The warp publishes its state, reads `window_count` windows at descending addresses, and publishes
 * again. */
static struct reconstructed_warp reconstruct_look_back(void **state, uint32_t window_count,
                                                       uint32_t distance, int32_t lane_stride)
{
    struct warp_log log = {};

    append_access_event(state, &log, 0, STATE_ADDRESS, 0, 0);
    for (uint32_t i = 0; i < window_count; i++)
        append_access_event(state, &log, 1, STATE_ADDRESS - distance - 128 * i, lane_stride,
                            i + 1 < window_count);
    append_access_event(state, &log, 5, STATE_ADDRESS, 0, 0);
    return reconstruct_to_exit(
        state,
        "STG.E.STRONG.GPU [R4.64], R6; look:; LDG.E.STRONG.GPU R0, [R2.64];"
        "IADD3 R2, R2, -0x80, RZ;" UNTIL_R0_IS_0("look") "STG.E.STRONG.GPU [R4.64], R6; EXIT",
        &log);
}

static void a_look_back_keeps_its_last_iteration_and_window_size(void **state)
{
    for (uint32_t window_count = 1; window_count <= 100; window_count *= 10) {
        const struct reconstructed_warp wide = reconstruct_look_back(state, window_count, 4, -4);
        const struct reconstructed_warp narrow = reconstruct_look_back(state, window_count, 4, 4);

        assert_near(wide.instruction_count, 7, 0);
        assert_near(sum_path_step_counts(&wide.path, STEP_LOOK_BACK), 32, 0);
        assert_near(sum_path_step_counts(&wide.path, STEP_RELEASE_LOCK), 0, 0);
        /* Ascending addresses are all within one block's state, such as its count of each digit. */
        assert_near(sum_path_step_counts(&narrow.path, STEP_LOOK_BACK), 1, 0);
    }
}

static void loads_far_from_the_published_address_are_not_a_look_back(void **state)
{
    const struct reconstructed_warp result =
        reconstruct_look_back(state, 10, STATE_ADDRESS / 2, -4);

    assert_near(result.instruction_count, 1 + 10 * 4 + 2, 0);
    assert_near(sum_path_step_counts(&result.path, STEP_LOOK_BACK), 0, 0);
}

/* The warp follows links with ld.cg through nodes just below a volatile store's address, and then
 * writes to the last node. The first link is loaded before the loop. */
static void a_pointer_chase_is_not_a_wait(void **state)
{
    struct warp_log log = {};

    append_access_event(state, &log, 0, STATE_ADDRESS, 0, 0);
    for (uint32_t link = 1; link <= 10; link++)
        append_access_event(state, &log, link > 1 ? 5 : 1, STATE_ADDRESS - 64 * link, 0, link < 10);
    append_access_event(state, &log, 8, STATE_ADDRESS - 640, 0, 0);
    assert_no_wait(
        reconstruct_to_exit(
            state,
            "STG.E.STRONG.GPU [R4.64], R6; LDG.E.STRONG.GPU R0, [R2.64];"
            "ISETP.EQ.AND P0, PT, R0, RZ, PT; @P0 BRA `(end);"
            "next:; IMAD.WIDE R2, R0, 0x4, R8; LDG.E.STRONG.GPU R0, [R2.64];" UNTIL_R0_IS_0(
                "next") "end:; STG.E [R2.64], R6; EXIT",
            &log),
        4 + 9 * 4 + 2);
}

/* A failed swap returns the root's new parent, which is the next address. The rank is then
 * written. */
static void a_union_find_compare_and_swap_is_not_a_lock(void **state)
{
    struct warp_log log = {};

    for (uint32_t root = 1; root <= 3; root++)
        append_access_event(state, &log, 1, STATE_ADDRESS - 64 * root, 0, root < 3);
    append_access_event(state, &log, 4, STATE_ADDRESS - 192, 0, 0);
    assert_no_wait(
        reconstruct_to_exit(state,
                            "hook:; IMAD.WIDE R2, R0, 0x4, R8; ATOMG.E.CAS.STRONG.GPU PT, R0, "
                            "[R2], R4, R5;" UNTIL_R0_IS_0("hook") "STG.E [R2.64], R6; EXIT",
                            &log),
        3 * 4 + 2);
}

/* The retry count still depends on scheduling, so the path keeps one attempt. */
static void a_lock_free_update_is_not_a_lock_and_keeps_one_attempt(void **state)
{
    struct warp_log log = {};

    for (int remaining = 5; remaining-- > 0;)
        append_access_event(state, &log, 1, STATE_ADDRESS, 0, remaining > 0);
    assert_no_wait(
        reconstruct_to_exit(
            state,
            "again:; FADD R5, R0, R6; ATOMG.E.CAS.STRONG.GPU PT, R0, [R2], R4, R5;" UNTIL_R0_IS_0(
                "again") "EXIT",
            &log),
        5);
}

static void a_loop_that_stores_is_not_a_wait(void **state)
{
    struct warp_log log = {};

    for (int remaining = 10; remaining-- > 0;) {
        append_access_event(state, &log, 0, STATE_ADDRESS, 0, remaining > 0);
        append_access_event(state, &log, 1, STATE_ADDRESS, 0, 0);
    }
    assert_no_wait(
        reconstruct_to_exit(
            state,
            "again:; LDG.E.STRONG.GPU R0, [R2.64]; STG.E.STRONG.GPU [R2.64], R4;" UNTIL_R0_IS_0(
                "again") "EXIT",
            &log),
        10 * 4 + 1);
}

static void a_lock_span_is_the_smallest_array_that_contains_every_lock(void **)
{
    struct lock_span span = {};

    lock_span_merge(&span, (struct lock_span){ 1024, 1024, 0 });
    lock_span_merge(&span, (struct lock_span){});
    lock_span_merge(&span, (struct lock_span){ 1000, 1000, 0 });
    lock_span_merge(&span, (struct lock_span){ 1048, 1080, 32 });
    assert_int_equal(span.first_address, 1000);
    assert_int_equal(span.last_address, 1080);
    assert_int_equal(span.stride_bytes, 8);
}

/* The first atomic's result is the trip count of a loop that logs no event. */
#define WORK_COUNTER_LOOP(atomic)                                                                  \
    "ATOMG.E." atomic                                                                              \
    ".STRONG.GPU PT, R0, [R2.64], R4; ATOMG.E.ADD.STRONG.GPU PT, R9, [R6.64], R4;"                 \
    "loop:; IADD3 R0, R0, -0x1, RZ;" UNTIL_R0_IS_0("loop")
#define MBARRIER "SYNCS.ARRIVE.TRANS64.A1T0 RZ, [URZ+0x400], RZ;"

static void a_work_counter_is_an_atomic_that_controls_a_branch_in_mbarrier_code(void **state)
{
    const struct sass_function *sass =
        assemble_sass(*state, 90, WORK_COUNTER_LOOP("ADD") MBARRIER "EXIT");

    assert_true(sass_is_work_counter(sass, 0));
    assert_false(sass_is_work_counter(sass, 1));
    assert_false(
        sass_is_work_counter(assemble_sass(*state, 90, WORK_COUNTER_LOOP("ADD") "EXIT"), 0));
    assert_false(sass_is_work_counter(
        assemble_sass(*state, 90, WORK_COUNTER_LOOP("EXCH") MBARRIER "EXIT"), 0));
}

static void a_logged_work_counter_value_determines_the_path(void **state)
{
    for (uint32_t counter_value = 3; counter_value <= 30; counter_value *= 10) {
        struct warp_log log = {};

        append_access_event(state, &log, 0, STATE_ADDRESS, 0, counter_value);
        append_access_event(state, &log, 1, 4096, 0, 0);

        const struct reconstructed_warp result =
            reconstruct_to_exit(state, WORK_COUNTER_LOOP("ADD") MBARRIER "EXIT", &log);
        assert_no_wait(result, 2 + 3 * counter_value + 2);
        assert_false(result.totals.is_inferred);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_lock_is_one_critical_section_for_any_attempt_count),
        ARENA_TEST(a_semaphore_is_one_poll_and_one_barrier),
        ARENA_TEST(a_read_only_flag_is_not_a_lock),
        ARENA_TEST(a_look_back_keeps_its_last_iteration_and_window_size),
        ARENA_TEST(loads_far_from_the_published_address_are_not_a_look_back),
        ARENA_TEST(a_pointer_chase_is_not_a_wait),
        ARENA_TEST(a_union_find_compare_and_swap_is_not_a_lock),
        ARENA_TEST(a_lock_free_update_is_not_a_lock_and_keeps_one_attempt),
        ARENA_TEST(a_loop_that_stores_is_not_a_wait),
        ARENA_TEST(a_lock_span_is_the_smallest_array_that_contains_every_lock),
        ARENA_TEST(a_work_counter_is_an_atomic_that_controls_a_branch_in_mbarrier_code),
        ARENA_TEST(a_logged_work_counter_value_determines_the_path),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
