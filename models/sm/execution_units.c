#include "models/sm/execution_units.h"

#include <stddef.h>

#include "models/sm/tensor_rates.h"

/* Returns the timing of `instruction_count` consecutive instructions on `unit`. */
static struct pipe_timing compute_unit_timing(const struct card *card, enum execution_pipe pipe,
                                              struct pipe_config unit, int64_t instruction_count)
{
    return (struct pipe_timing){
        .pipe = pipe,
        .interval_cycles =
            (double)(instruction_count * WARP_LANES * card->sm.schedulers) / unit.lanes,
        .latency_cycles = instruction_count * unit.latency_cycles,
        .issue_cycles = instruction_count * card->sm.issue_cycles,
    };
}

static struct pipe_timing scale_interval(struct pipe_timing timing, double factor)
{
    timing.interval_cycles *= factor;
    return timing;
}

static struct pipe_timing compute_integer_timing(const struct card *card, int64_t instruction_count)
{
    return compute_unit_timing(card, card->sm.int_on_fp32 ? PIPE_FP32 : PIPE_INTEGER, card->integer,
                               instruction_count);
}

static struct pipe_timing compute_multiplier_timing(const struct card *card,
                                                    int64_t instruction_count)
{
    return compute_unit_timing(card, card->sm.int_mul_on_fp32 ? PIPE_FP32 : PIPE_INT_MUL,
                               card->int_mul, instruction_count);
}

static struct pipe_timing compute_mma_timing(const struct card *card,
                                             const struct instruction *instruction)
{
    const struct mma_rate rate = tensor_get_rate(card, instruction);

    if (rate.missing_unit_name)
        return (struct pipe_timing){ .missing_unit_name = rate.missing_unit_name };
    return scale_interval(
        compute_unit_timing(card, rate.uses_fp64_pipe ? PIPE_FP64 : PIPE_TENSOR,
                            (struct pipe_config){ rate.lanes_per_sm, rate.latency_cycles }, 1),
        tensor_count_multiply_adds(instruction) / WARP_LANES);
}

static struct pipe_timing get_memory_timing(const struct card *card)
{
    return (struct pipe_timing){ .pipe = PIPE_MEMORY,
                                 .interval_cycles = card->l1.cycles_per_issue,
                                 .issue_cycles = card->sm.issue_cycles };
}

/* A multiply that widens its product and adds it to a pair of registers: base + index x size. */
static bool is_address_computation(const struct instruction *instruction)
{
    return instruction->amount == 2 && instruction->write_count >= 2 &&
           instruction->read_count >= 3;
}

/* Whether the instruction only loads a parameter or a constant that this card's arithmetic
 * instructions can read as an operand. */
static bool is_constant_operand(const struct card *card, const struct instruction *instruction)
{
    return card->code.constant_operands && instruction->read_count == 0;
}

static bool has_full_rate_multiplier(const struct card *card)
{
    return card->sm.int_mul_instructions == 1 && card->int_mul.lanes >= card->integer.lanes;
}

struct pipe_timing pipe_get_timing(const struct card *card, const struct card *base,
                                   const struct instruction *instruction)
{
    const double amount = instruction->amount ? instruction->amount : 1;
    const struct pipe_timing no_pipe = { .latency_cycles = card->integer.latency_cycles,
                                         .issue_cycles = card->sm.issue_cycles };
    const struct pipe_timing operand = { .latency_cycles = 1, .issue_cycles = 1 };

    switch ((enum op_class)instruction->op) {
    case OP_FP32:
        return scale_interval(compute_unit_timing(card, PIPE_FP32, card->fp32, 1), amount);
    case OP_FP64:
        return card->fp64.lanes > 0 ? compute_unit_timing(card, PIPE_FP64, card->fp64, 1)
                                    : (struct pipe_timing){ .missing_unit_name = "FP64" };
    case OP_FP16:
        return card->fp16.lanes > 0 ? compute_unit_timing(card, PIPE_FP16, card->fp16, 1)
                                    : compute_unit_timing(card, PIPE_FP32, card->fp32, 2);
    case OP_UNKNOWN:
    case OP_INT:
        return compute_integer_timing(card, 1);
    case OP_UNIFORM:
        if (card->code.uniform_path)
            return no_pipe;
        return is_constant_operand(card, instruction) ? operand : compute_integer_timing(card, 1);
    case OP_INT_MUL:
        if (card->code.address_instructions && is_address_computation(instruction))
            return compute_integer_timing(card, card->code.address_instructions);
        return scale_interval(compute_multiplier_timing(card, card->sm.int_mul_instructions),
                              amount);
    case OP_INT_ON_MUL:
        return has_full_rate_multiplier(base) ? compute_multiplier_timing(card, 1)
                                              : compute_integer_timing(card, 1);
    case OP_SFU:
        return compute_unit_timing(card, PIPE_SFU, card->sfu, 1);
    case OP_CONVERT:
        /* A 64-bit conversion is no faster than FP64 arithmetic. */
        if (amount > 1 && card->fp64.lanes > 0 && card->fp64.lanes < card->convert.lanes)
            return compute_unit_timing(card, PIPE_FP64, card->fp64, 1);
        return compute_unit_timing(card, PIPE_SFU, card->convert, 1);
    case OP_TENSOR:
    case OP_WARPGROUP_MMA:
    case OP_WARPGROUP_MMA_COMMIT:
        return compute_mma_timing(card, instruction);
    case OP_SPECIAL_REGISTER:
        return compute_unit_timing(card, PIPE_SPECIAL, card->special, 1);
    case OP_CONSTANT:
        return is_constant_operand(card, instruction)
                   ? operand
                   : compute_unit_timing(card, PIPE_CONSTANT, card->constant, 1);
    case OP_ATOMIC:
    case OP_REDUCE:
        return card->code.atomics ? get_memory_timing(card)
                                  : (struct pipe_timing){ .missing_unit_name = "atomic" };
    case OP_MBARRIER:
    case OP_SHUFFLE:
    case OP_LOAD:
    case OP_STORE:
    case OP_TEXTURE:
    case OP_ASYNC_COPY:
        return get_memory_timing(card);
    default:
        return no_pipe;
    }
}
