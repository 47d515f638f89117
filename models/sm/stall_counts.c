#include "models/sm/stall_counts.h"

#include <math.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "models/sm/execution_units.h"

/* One warp that issues the code in program order. All times are in cycles. */
struct static_schedule {
    double cycle; /* of the latest issue */
    double register_ready_cycles[REG_COUNT];
    double pipe_free_cycles[PIPE_COUNT], pipe_result_cycles[PIPE_COUNT];
};

struct schedule_pair {
    struct static_schedule original, adjusted;
    double interval_ratios[PIPE_COUNT], latency_ratios[PIPE_COUNT]; /* of the latest instruction */
};

/* Scoreboards, and not stall counts, protect the results of the other pipes. */
static bool has_fixed_latency(enum execution_pipe pipe)
{
    return pipe == PIPE_FP32 || pipe == PIPE_FP64 || pipe == PIPE_FP16 || pipe == PIPE_INTEGER ||
           pipe == PIPE_INT_MUL || pipe == PIPE_TENSOR;
}

bool stall_counts_are_valid(const struct card *card, const struct kernel *kernel)
{
    return kernel->architecture > 0 && kernel->architecture <= card->chip.architecture &&
           kernel->architecture / 10 == card->chip.architecture / 10;
}

static bool has_same_timing(const struct card *card, const struct card *base,
                            const struct instruction *instruction)
{
    const struct pipe_timing actual = pipe_get_timing(card, base, instruction);
    const struct pipe_timing original = pipe_get_timing(base, base, instruction);

    return actual.latency_cycles == original.latency_cycles &&
           actual.interval_cycles >= original.interval_cycles;
}

static void record_issue(struct static_schedule *schedule, const struct instruction *instruction,
                         struct pipe_timing timing)
{
    const bool is_counted = has_fixed_latency(timing.pipe) &&
                            instruction->control.write_scoreboard == NO_SCOREBOARD &&
                            !instruction_is_warpgroup_mma(instruction);
    const double ready_cycle = is_counted ? schedule->cycle + (double)timing.latency_cycles : 0;

    for (int i = 0; i < instruction->write_count; i++)
        schedule->register_ready_cycles[instruction->written_registers[i]] = ready_cycle;
    if (is_counted) {
        schedule->pipe_free_cycles[timing.pipe] = schedule->cycle + timing.interval_cycles;
        schedule->pipe_result_cycles[timing.pipe] = ready_cycle;
    }
}

static double compute_wait_cycles(const struct static_schedule *schedule,
                                  const struct instruction *next, enum execution_pipe pipe)
{
    double cycle = MAX(schedule->cycle + 1, schedule->pipe_free_cycles[pipe]);

    for (int i = 0; i < next->read_count; i++)
        cycle = MAX(cycle, schedule->register_ready_cycles[next->read_registers[i]]);
    for (int i = 0; next->op == OP_BRANCH && i < PIPE_COUNT; i++)
        cycle = MAX(cycle, schedule->pipe_result_cycles[i]);
    return cycle - schedule->cycle;
}

static double compute_slack_scale(const struct schedule_pair *pair)
{
    double scale = 1;

    for (int pipe = 0; pipe < PIPE_COUNT; pipe++) {
        if (pair->original.pipe_free_cycles[pipe] > pair->original.cycle + 1)
            scale = MIN(scale, pair->interval_ratios[pipe]);
        if (pair->original.pipe_result_cycles[pipe] > pair->original.cycle + 1)
            scale = MIN(scale, pair->latency_ratios[pipe]);
    }
    return scale;
}

/* Issues `instruction` in both schedules, and returns its adjusted stall count. */
static uint32_t adjust_stall_count(struct schedule_pair *pair, const struct card *card,
                                   const struct card *base, const struct instruction *instruction)
{
    const struct instruction *next = instruction + 1;
    const struct pipe_timing original = pipe_get_timing(base, base, instruction);
    struct pipe_timing actual = pipe_get_timing(card, base, instruction);

    actual.interval_cycles = MIN(actual.interval_cycles, original.interval_cycles);
    record_issue(&pair->original, instruction, original);
    record_issue(&pair->adjusted, instruction, actual);
    if (has_fixed_latency(original.pipe)) {
        pair->interval_ratios[original.pipe] =
            actual.interval_cycles / MAX(original.interval_cycles, DIVISION_EPSILON);
        pair->latency_ratios[original.pipe] =
            (double)actual.latency_cycles / (double)MAX(original.latency_cycles, 1);
    }

    const double stall_cycles = MAX(instruction->control.stall_cycles, 1);
    const double slack_cycles =
        stall_cycles -
        compute_wait_cycles(&pair->original, next, pipe_get_timing(base, base, next).pipe);
    const double wait_cycles =
        compute_wait_cycles(&pair->adjusted, next, pipe_get_timing(card, base, next).pipe);
    const double issue_cycle = pair->adjusted.cycle;

    pair->adjusted.cycle +=
        MAX(wait_cycles + MIN(slack_cycles, slack_cycles * compute_slack_scale(pair)), 1.0);
    pair->original.cycle += stall_cycles;
    return (uint32_t)(round(pair->adjusted.cycle) - round(issue_cycle));
}

const uint32_t *stall_counts_compute(struct arena *arena, const struct card *card,
                                     const struct card *base, const struct kernel *kernel)
{
    uint32_t *counts = ARENA_NEW(arena, uint32_t, kernel->instruction_count);
    struct schedule_pair pair = {};
    bool needs_adjustment = false;

    for (uint32_t i = 0; i < kernel->instruction_count; i++) {
        counts[i] = kernel->code[i].control.stall_cycles;
        needs_adjustment = needs_adjustment || !has_same_timing(card, base, &kernel->code[i]);
    }
    for (uint32_t i = 0; needs_adjustment && i + 1 < kernel->instruction_count; i++)
        counts[i] = adjust_stall_count(&pair, card, base, &kernel->code[i]);
    return counts;
}
