/* Paths scaled to an instruction count. */
#include "base/arithmetic.h"
#include "tests/support.h"
#include "traces/capture/reconstruct/path_scaling.h"

enum { BARRIER_INDEX = 40, INSTRUCTION_COUNT = 64 };

static struct warp_path scale_steps(struct arena *arena, struct path_step *steps, size_t step_count,
                                    double target_count)
{
    struct instruction code[INSTRUCTION_COUNT] = { [BARRIER_INDEX].op = OP_BARRIER };

    return path_scale(arena, code, (struct warp_path){ steps, (uint32_t)step_count }, target_count);
}

static void loops_grow_in_proportion(void **state)
{
    struct path_step steps[] = { { STEP_RUN, 0, 10, 0 },
                                 { STEP_RUN, 10, 5, 0 },
                                 { STEP_REPEAT, 1, 20, 0 },
                                 { STEP_RUN, 15, 2, 0 },
                                 { STEP_REPEAT, 1, 100, 0 } };
    /* The loops have 5 x 20 + 2 x 100 = 300 instructions, and 10 + 3 x 300 = 910. */
    const struct warp_path path = scale_steps(*state, steps, COUNT_OF(steps), 910);

    assert_int_equal(path.step_count, 5);
    assert_int_equal(path.steps[2].count, 60);
    assert_int_equal(path.steps[4].count, 300);
    assert_int_equal(steps[2].count, 20);
}

static void a_loop_keeps_one_iteration(void **state)
{
    struct path_step steps[] = { { STEP_RUN, 0, 10, 0 },
                                 { STEP_RUN, 10, 5, 0 },
                                 { STEP_REPEAT, 1, 20, 0 } };
    const struct warp_path path = scale_steps(*state, steps, COUNT_OF(steps), 1);

    assert_int_equal(path.step_count, 2);
    assert_near(path_count_instructions(&path, 0, nullptr), 10 + 5, 0);
}

static void a_loop_with_a_barrier_keeps_its_trip_count(void **state)
{
    struct path_step steps[] = { { STEP_RUN, BARRIER_INDEX - 1, 4, 0 },
                                 { STEP_REPEAT, 1, 10, 0 },
                                 { STEP_RUN, 50, 2, 0 },
                                 { STEP_REPEAT, 1, 30, 0 } };
    /* The second loop takes all of the increase: (200 - 4 x 10) / 2 = 80. */
    const struct warp_path path = scale_steps(*state, steps, COUNT_OF(steps), 200);

    assert_int_equal(path.steps[1].count, 10);
    assert_int_equal(path.steps[3].count, 80);
}

/* 10,000 runs of 4 instructions. The first half has full warps and the second one lane, with a
 * barrier between them. */
static void a_long_path_without_repeats_is_condensed(void **state)
{
    enum { STEP_COUNT = 10001 };
    struct path_step *steps = ARENA_NEW(*state, struct path_step, STEP_COUNT);
    double issue_counts[INSTRUCTION_COUNT][LANE_BUCKET_COUNT] = {};

    for (uint32_t i = 0; i < STEP_COUNT; i++)
        steps[i] = (struct path_step){ STEP_RUN, 0, 4, i < STEP_COUNT / 2 ? 0 : 4 };
    steps[STEP_COUNT / 2] = (struct path_step){ STEP_RUN, BARRIER_INDEX, 1, 0 };

    /* An excerpt has 24 x 4 = 96 instructions, so the count is within half of that. Each half has
     * 12 edge steps, and 4 excerpts of 24 steps and a repeat. */
    const struct warp_path path = scale_steps(*state, steps, STEP_COUNT, 80000);
    assert_near(path_count_instructions(&path, 1, &issue_counts[0][0]), 80000, 48);
    assert_int_equal(path.step_count, 2 * (12 + 4 * 25) + 1);
    assert_near(issue_counts[BARRIER_INDEX][0], 1, 0);
    /* Each half doubles from 5,000 runs, to within an excerpt per loop. */
    assert_near(issue_counts[0][0], 10000, 4 * 24);
    assert_near(issue_counts[0][4], 10000, 4 * 24);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(loops_grow_in_proportion),
        ARENA_TEST(a_loop_keeps_one_iteration),
        ARENA_TEST(a_loop_with_a_barrier_keeps_its_trip_count),
        ARENA_TEST(a_long_path_without_repeats_is_condensed),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
