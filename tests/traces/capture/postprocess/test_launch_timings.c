/* Matching the launches of an anchor run with those of the capture. A run is written as a string
 * with one letter for each launch's kernel. */
#include "tests/support.h"

#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/postprocess/launch_alignment.h"
#include "traces/capture/postprocess/launch_timings.h"

static aligned_segment_list align_strings(struct arena *arena, const char *const texts[2])
{
    struct kernel_sequence runs[2];

    for (int run = 0; run < 2; run++) {
        uint64_t *kernel_ids = ARENA_NEW(arena, uint64_t, strlen(texts[run]));

        runs[run] = (struct kernel_sequence){ kernel_ids, strlen(texts[run]) };
        for (size_t i = 0; i < runs[run].count; i++)
            kernel_ids[i] = (uint64_t)texts[run][i];
    }
    return align_launches(arena, runs);
}

static void launches_are_aligned_by_kernel(void **state)
{
    static const struct {
        const char *runs[2], *expected_segments;
    } cases[] = {
        { { "abc", "abc" }, "a=a b=b c=c " },
        { { "abc", "axyc" }, "a=a b=xy c=c " },
        { { "ab", "xyz" }, "ab=xyz " },
        { { "abc", "abrc" }, "a=a b=br c=c " },
        { { "abrc", "abc" }, "a=a br=b c=c " },
        { { "ab", "xab" }, "a=xa b=b " },
        { { "ab", "abx" }, "a=a b=bx " },
        { { "sabe", "sabababe" }, "s=s a=a b=b e=e " },
        { { "aaaa", "aa" }, "a=a a=a " },
        /* Pairing the first x with the last launch would leave a and b without counterparts. */
        { { "xabx", "yabx" }, "x=y a=a b=b x=x " },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const aligned_segment_list segments = align_strings(*state, cases[i].runs);
        const char *text = "";

        VEC_FOR_EACH (segment, &segments)
            text = arena_printf(
                *state, "%s%.*s=%.*s ", text, (int)(segment->end[0] - segment->start[0]),
                cases[i].runs[0] + segment->start[0], (int)(segment->end[1] - segment->start[1]),
                cases[i].runs[1] + segment->start[1]);
        assert_string_equal(text, cases[i].expected_segments);
    }
}

static const char *create_loop(struct arena *arena, size_t iteration_count)
{
    char *text = ARENA_NEW(arena, char, iteration_count + 3);

    memset(text, 'a', iteration_count);
    memcpy(text + iteration_count, "yz", 3);
    return text;
}

static void launches_after_a_much_longer_loop_are_still_paired(void **state)
{
    for (int longer_run = 0; longer_run < 2; longer_run++) {
        const char *texts[2];

        texts[longer_run] = create_loop(*state, 9000);
        texts[!longer_run] = create_loop(*state, 3000);

        const aligned_segment_list segments = align_strings(*state, texts);
        assert_int_equal(segments.count, 3002);
        assert_int_equal(segments.items[2999].end[longer_run], 3000);
        assert_int_equal(segments.items[3000].start[longer_run], 9000);
        assert_int_equal(segments.items[3000].start[!longer_run], 3000);
    }
}

static struct timed_run create_run(struct arena *arena, int32_t sm_count, const char *kernels,
                                   const uint64_t *durations_ns)
{
    struct timed_run run = { .device.granted_sm_count = sm_count };

    for (size_t i = 0; kernels[i]; i++)
        VEC_PUSH(arena, &run.work_items,
                 (struct timed_work){ .name = arena_printf(arena, "%c", kernels[i]),
                                      .record = { .kind = NODE_LAUNCH,
                                                  .end_ns = durations_ns[i],
                                                  .grid = { 132, 1, 1 },
                                                  .block = { 64, 1, 1 } } });
    return run;
}

/* The trace has a launch for each of the kernels a to d. */
static const struct launch *store_timings(struct arena *arena, const struct timed_run *capture,
                                          struct timed_run anchor_run)
{
    struct trace trace = { arena, .launches = ARENA_NEW(arena, struct launch, 4),
                           .launch_count = 4 };
    struct trace_node *nodes = ARENA_NEW(arena, struct trace_node, capture->work_items.count);

    for (size_t i = 0; i < capture->work_items.count; i++)
        nodes[i].launch_index = (uint32_t)(*capture->work_items.items[i].name - 'a');
    launch_timings_store(capture, &(anchor_run_list){ &anchor_run, 1, 1 }, nodes, &trace);
    return trace.launches;
}

static void a_timing_is_the_mean_of_the_paired_launches(void **state)
{
    const struct timed_run capture = create_run(*state, 132, "aab", (uint64_t[]){ 10, 10, 50 });
    struct timed_run anchor_run =
        create_run(*state, 32, "baaab", (uint64_t[]){ 777, 30, 50, 999, 200 });

    anchor_run.device.observed_clock_khz = 1500000;
    anchor_run.work_items.items[0].is_excluded = true;
    anchor_run.work_items.items[1].concurrent_ns = 20;
    anchor_run.work_items.items[4].record.grid[0] = 32;

    /* The third iteration has no counterpart: (30 + 50) / 2 and (20 + 0) / 2. */
    const struct launch *launches = store_timings(*state, &capture, anchor_run);
    assert_int_equal(launches[0].timing_count, 1);
    assert_int_equal(launches[0].timings->sm_count, 32);
    assert_int_equal(launches[0].timings->measured_ns, 40);
    assert_int_equal(launches[0].timings->concurrent_ns, 10);
    assert_int_equal(launches[0].timings->observed_clock_khz, 1500000);
    assert_int_equal(launches[0].timings->block_count, 132);
    assert_int_equal(launches[1].timings->measured_ns, 200);
    assert_int_equal(launches[1].timings->block_count, 32);
    assert_false(launches[0].timings->has_other_kernels || launches[1].timings->has_other_kernels);
    assert_int_equal(launches[2].timing_count, 0);
}

static void the_time_of_other_kernels_is_divided_by_captured_time(void **state)
{
    const struct timed_run capture =
        create_run(*state, 132, "abcd", (uint64_t[]){ 10, 300, 100, 10 });
    struct timed_run anchor_run = create_run(*state, 32, "axd", (uint64_t[]){ 20, 1000, 30 });

    anchor_run.work_items.items[2].record.register_count = 64;

    /* 1,000 ns in the ratio 300 : 100. */
    const struct launch *launches = store_timings(*state, &capture, anchor_run);
    assert_int_equal(launches[1].timings->measured_ns, 750);
    assert_int_equal(launches[2].timings->measured_ns, 250);
    assert_false(launches[0].timings->has_other_kernels);
    assert_true(launches[1].timings->has_other_kernels && launches[2].timings->has_other_kernels);
    assert_true(launches[3].timings->has_other_kernels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(launches_are_aligned_by_kernel),
        ARENA_TEST(launches_after_a_much_longer_loop_are_still_paired),
        ARENA_TEST(a_timing_is_the_mean_of_the_paired_launches),
        ARENA_TEST(the_time_of_other_kernels_is_divided_by_captured_time),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
