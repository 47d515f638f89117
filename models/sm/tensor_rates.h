/* The rate at which a card executes a matrix multiply-accumulate (MMA), in multiply-adds per SM per
 * cycle:
 *
 *     lanes = unit lanes x operand type's ratio [x fp16_accumulator_ratio] [x sparse_ratio]
 *     lanes = fp64.lanes x tensor.fp64_ratio                                  for FP64 operands
 *
 * The unit is `warpgroup` for a warpgroup's MMA on a card that has that unit, and otherwise
 * `tensor`. A sparse MMA's multiply-adds include the zeros, as on NVIDIA's data sheets.
 *
 * Not modelled: emulation of a missing type by another, the lower rate of some small shapes, and
 * block-scaled FP8, which a GeForce of capability 12.0 runs at the rate of FP16 accumulation.
 */
#ifndef MODELS_SM_TENSOR_RATES_H
#define MODELS_SM_TENSOR_RATES_H

#include "models/card.h"
#include "traces/trace.h"

struct mma_rate {
    double lanes_per_sm; /* 0 if missing_unit_name is set */
    int64_t latency_cycles;
    bool uses_fp64_pipe;           /* the card has no faster FP64 unit in its tensor cores */
    const char *missing_unit_name; /* such as "FP8 tensor"; NULL if the MMA is supported */
};

/* Whether the cards have the same ratios between the rates of all data types. */
bool tensor_has_same_ratios(const struct card *a, const struct card *b);

/* Each function below takes an instruction for which instruction_is_mma() is true. */

struct mma_rate tensor_get_rate(const struct card *card, const struct instruction *instruction);

/* Returns the multiply-adds of one warp. */
double tensor_count_multiply_adds(const struct instruction *instruction);

/* Returns the bytes of operand B that one warp of a warpgroup reads from shared memory. */
double tensor_count_b_bytes(const struct instruction *instruction);

/* Whether sm.warpgroup_clock_share applies. NVIDIA gives FP64 tensor peaks at the full clock. */
static inline bool tensor_lowers_clock(const struct instruction *instruction)
{
    return instruction->mma.operand_type != MMA_TYPE_FP64;
}

static inline bool instruction_is_mma(const struct instruction *instruction)
{
    return instruction->op == OP_TENSOR || instruction_is_warpgroup_mma(instruction);
}

#endif
