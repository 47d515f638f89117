/* Stall counts on a card whose FP32 unit differs from the compiler's target. */
#include "models/sm/stall_counts.h"
#include "tests/support.h"

enum { INSTRUCTION_COUNT = 101 };

/* An FP32 instruction takes the pipe for 2 cycles, and its result is ready after 4. */
static const struct card BASE = { .sm = { .schedulers = 1, .issue_cycles = 1 },
                                  .fp32 = { .lanes = 16, .latency_cycles = 4 } };

/* Returns the mean stall count of FP32 instructions that rotate over `chain_count` registers. */
static double compute_mean_stall_cycles(void **state, struct pipe_config fp32, int chain_count,
                                        uint8_t stall_cycles)
{
    struct instruction code[INSTRUCTION_COUNT];
    const struct kernel kernel = { .code = code, .instruction_count = INSTRUCTION_COUNT };
    struct card card = BASE;
    double total_cycles = 0;

    card.fp32 = fp32;
    for (int i = 0; i < INSTRUCTION_COUNT; i++)
        code[i] = (struct instruction){
            .op = OP_FP32,
            .read_count = 1,
            .write_count = 1,
            .read_registers = { REG_GENERAL + i % chain_count },
            .written_registers = { REG_GENERAL + i % chain_count },
            .control = { .stall_cycles = stall_cycles, .write_scoreboard = NO_SCOREBOARD },
        };

    const uint32_t *counts = stall_counts_compute(*state, &card, &BASE, &kernel);
    for (int i = 0; i < INSTRUCTION_COUNT - 1; i++)
        total_cycles += counts[i];
    return total_cycles / (INSTRUCTION_COUNT - 1);
}

static void a_dependent_instruction_waits_for_the_new_latency(void **state)
{
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 16, 3 }, 1, 4), 3, 0);
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 16, 40 }, 1, 4), 40, 0);
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 32, 4 }, 1, 4), 4, 0);
}

static void an_independent_instruction_waits_for_the_new_interval(void **state)
{
    /* 32 / 20 lanes = 1.6 cycles, and never under the one cycle of issue. */
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 20, 4 }, 8, 2), 1.6, 1e-9);
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 64, 4 }, 8, 2), 1, 0);
    /* 8 chains of 2 cycles hide a latency of 16. */
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 16, 16 }, 8, 2), 2, 0);
}

static void a_tiny_change_keeps_the_compilers_counts(void **state)
{
    assert_near(compute_mean_stall_cycles(state, (struct pipe_config){ 16.000001, 4 }, 8, 5), 5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_dependent_instruction_waits_for_the_new_latency),
        ARENA_TEST(an_independent_instruction_waits_for_the_new_interval),
        ARENA_TEST(a_tiny_change_keeps_the_compilers_counts),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
