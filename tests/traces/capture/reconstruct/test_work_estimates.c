/* Instruction counts estimated from the summaries of warps. */
#include "base/arithmetic.h"
#include "tests/support.h"
#include "traces/capture/reconstruct/work_estimates.h"

#define estimate_count(samples, event_count, busy_cycles, may_use_cycles)                          \
    *work_estimate_instruction_counts(*state, samples, COUNT_OF(samples),                          \
                                      &(struct warp_summary){ event_count, busy_cycles }, 1,       \
                                      may_use_cycles)

/* instructions = 50 + 10 x events, and the cycles are noise. */
static void events_predict_a_loop_that_accesses_memory(void **state)
{
    const struct sampled_warp samples[] = {
        { { 5, 9000 }, 100 }, { { 15, 100 }, 200 }, { { 35, 5000 }, 400 }, { { 75, 700 }, 800 }
    };

    assert_near(estimate_count(samples, 55, 123456, false), 600, 1e-6);
    assert_near(estimate_count(samples, 995, 0, false), 10000, 1e-6);
}

/* instructions = (cycles - 1,000) / 4, with two events in every warp. */
static void cycles_predict_a_loop_that_does_not(void **state)
{
    const struct sampled_warp samples[] = { { { 2, 1400 }, 100 },
                                            { { 2, 2200 }, 300 },
                                            { { 2, 4200 }, 800 } };

    assert_near(estimate_count(samples, 2, 41000, true), 10000, 1e-6);
    assert_near(estimate_count(samples, 2, 0, true), 1, 1e-6);
    /* Without cycles, every warp gets the mean. */
    assert_near(estimate_count(samples, 2, 41000, false), 400, 1e-6);
}

static void cycles_that_explain_little_are_ignored(void **state)
{
    const struct sampled_warp samples[] = {
        { { 2, 1000 }, 100 }, { { 2, 1010 }, 300 }, { { 2, 9000 }, 100 }, { { 2, 9010 }, 300 }
    };

    assert_near(estimate_count(samples, 2, 50000, true), 200, 1e-6);
}

/* The counts are the squares of 10, 20 and 30 events, which no line fits. */
static void strata_correct_a_nonlinear_relation(void **state)
{
    struct sampled_warp samples[3 * 12];

    for (uint32_t i = 0; i < COUNT_OF(samples); i++) {
        const uint32_t event_count = 10 * (1 + i % 3);

        samples[i] = (struct sampled_warp){ { event_count, 0 }, event_count * event_count };
    }
    assert_near(estimate_count(samples, 20, 0, false), 400, 1e-6);
    assert_near(estimate_count(samples, 25, 0, false), (400 + 900) / 2.0, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(events_predict_a_loop_that_accesses_memory),
        ARENA_TEST(cycles_predict_a_loop_that_does_not),
        ARENA_TEST(cycles_that_explain_little_are_ignored),
        ARENA_TEST(strata_correct_a_nonlinear_relation),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
