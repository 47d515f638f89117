#include "models/sm/tensor_rates.h"

#include <limits.h>

enum { WARPGROUP_WARP_COUNT = 4 };

static const struct {
    const char *unit_name;
    int bit_count;
} operand_types[MMA_TYPE_COUNT] = {
    [MMA_TYPE_UNKNOWN] = { "tensor", 16 },      [MMA_TYPE_FP64] = { "FP64 tensor", 64 },
    [MMA_TYPE_FP32] = { "FP32 tensor", 32 },    [MMA_TYPE_TF32] = { "TF32 tensor", 32 },
    [MMA_TYPE_FP16] = { "FP16 tensor", 16 },    [MMA_TYPE_BF16] = { "BF16 tensor", 16 },
    [MMA_TYPE_FP8] = { "FP8 tensor", 8 },       [MMA_TYPE_FP6] = { "FP6 or padded FP4 tensor", 8 },
    [MMA_TYPE_FP4] = { "FP4 tensor", 4 },       [MMA_TYPE_INT32] = { "INT32 tensor", 32 },
    [MMA_TYPE_INT8] = { "INT8 tensor", 8 },     [MMA_TYPE_INT4] = { "INT4 tensor", 4 },
    [MMA_TYPE_BINARY] = { "binary tensor", 1 },
};

static double get_operand_ratio(const struct tensor_config *unit, enum mma_type type)
{
    switch (type) {
    case MMA_TYPE_UNKNOWN:
    case MMA_TYPE_FP16:
        return 1;
    case MMA_TYPE_BF16:
        return unit->bf16_ratio;
    case MMA_TYPE_TF32:
        return unit->tf32_ratio;
    case MMA_TYPE_FP8:
        return unit->fp8_ratio;
    case MMA_TYPE_FP6:
        return unit->fp6_ratio;
    case MMA_TYPE_FP4:
        return unit->fp4_ratio;
    case MMA_TYPE_INT8:
        return unit->int8_ratio;
    case MMA_TYPE_INT4:
        return unit->int4_ratio;
    case MMA_TYPE_BINARY:
        return unit->binary_ratio;
    default:
        return 0;
    }
}

static bool has_same_unit_ratios(const struct tensor_config *a, const struct tensor_config *b)
{
    for (enum mma_type type = 0; type < MMA_TYPE_COUNT; type++)
        if (get_operand_ratio(a, type) != get_operand_ratio(b, type))
            return false;
    return a->fp16_accumulator_ratio == b->fp16_accumulator_ratio &&
           a->sparse_ratio == b->sparse_ratio;
}

bool tensor_has_same_ratios(const struct card *a, const struct card *b)
{
    return has_same_unit_ratios(&a->tensor, &b->tensor) &&
           has_same_unit_ratios(&a->warpgroup, &b->warpgroup) &&
           a->fp64_mma.ratio == b->fp64_mma.ratio && a->fp64_mma.min_rows == b->fp64_mma.min_rows;
}

static struct mma_rate get_fp64_rate(const struct card *card, const struct mma_descriptor *mma)
{
    const double row_fraction =
        mma->m < card->fp64_mma.min_rows ? mma->m / (double)card->fp64_mma.min_rows : 1;

    return (struct mma_rate){
        .lanes_per_sm =
            card->tensor.lanes > 0 ? card->fp64.lanes * card->fp64_mma.ratio * row_fraction : 0,
        .latency_cycles = card->tensor.latency_cycles,
        .uses_fp64_pipe = card->fp64_mma.ratio <= 1,
    };
}

struct mma_rate tensor_get_rate(const struct card *card, const struct instruction *instruction)
{
    const struct mma_descriptor *mma = &instruction->mma;
    const struct tensor_config *unit =
        instruction_is_warpgroup_mma(instruction) && card->warpgroup.lanes > 0 ? &card->warpgroup
                                                                               : &card->tensor;
    struct mma_rate rate = { unit->lanes * get_operand_ratio(unit, mma->operand_type),
                             .latency_cycles = unit->latency_cycles };

    if (mma->operand_type == MMA_TYPE_FP64)
        rate = get_fp64_rate(card, mma);
    if (rate.lanes_per_sm == 0)
        return (struct mma_rate){ .missing_unit_name = operand_types[mma->operand_type].unit_name };
    if (mma->accumulator_type == MMA_TYPE_FP16)
        rate.lanes_per_sm *= unit->fp16_accumulator_ratio;
    if (rate.lanes_per_sm == 0)
        return (struct mma_rate){ .missing_unit_name = "FP16-accumulating tensor" };
    if (mma->is_sparse)
        rate.lanes_per_sm *= unit->sparse_ratio;
    return rate.lanes_per_sm > 0 ? rate : (struct mma_rate){ .missing_unit_name = "sparse tensor" };
}

double tensor_count_multiply_adds(const struct instruction *instruction)
{
    const struct mma_descriptor *mma = &instruction->mma;

    return (double)mma->m * mma->n * mma->k /
           (instruction_is_warpgroup_mma(instruction) ? WARPGROUP_WARP_COUNT : 1);
}

double tensor_count_b_bytes(const struct instruction *instruction)
{
    const struct mma_descriptor *mma = &instruction->mma;

    return (double)mma->n * mma->k * operand_types[mma->operand_type].bit_count / CHAR_BIT /
           WARPGROUP_WARP_COUNT;
}
