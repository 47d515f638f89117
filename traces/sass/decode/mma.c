#include "traces/sass/decode/mma.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

enum { WARP_ROW_COUNT = 16, MAX_ROW_COUNT = 64, MAX_COLUMN_COUNT = 256, MAX_DEPTH = 512 };

/* Parses .64x128x16, or the older form without separators: .884 is 8 x 8 x 4, and .16832 is
 * 16 x 8 x 32. */
static bool parse_shape(const char *mnemonic, struct mma_descriptor *mma)
{
    const char *shape = mnemonic + strcspn(mnemonic, "0123456789");
    char *end;
    unsigned long m = strtoul(shape, &end, 10);
    unsigned long n = 8;
    unsigned long k = 0;

    if (*end == 'x') {
        n = strtoul(end + 1, &end, 10);
        k = *end == 'x' ? strtoul(end + 1, nullptr, 10) : 0;
    } else if (strncmp(shape, "88", 2) == 0 || strncmp(shape, "168", 3) == 0) {
        m = shape[0] == '8' ? 8 : 16;
        k = strtoul(shape + (m == 8 ? 2 : 3), nullptr, 10);
    }
    if (m < 8 || m > MAX_ROW_COUNT || n < 8 || n > MAX_COLUMN_COUNT || k < 1 || k > MAX_DEPTH)
        return false;
    *mma = (struct mma_descriptor){ .m = (uint16_t)m, .n = (uint16_t)n, .k = (uint16_t)k };
    return true;
}

static enum mma_type get_operand_type(const char *mnemonic)
{
    switch (mnemonic[0]) {
    case 'D':
        return MMA_TYPE_FP64;
    case 'B':
        return MMA_TYPE_BINARY;
    case 'I':
        return strstr(mnemonic, ".S4") || strstr(mnemonic, ".U4") ? MMA_TYPE_INT4 : MMA_TYPE_INT8;
    case 'O':
        return MMA_TYPE_FP4;
    case 'Q':
        /* QMMA pads FP6 and FP4 elements to 8 bits, so FP4 (.E2M1) runs at the FP6 rate here. */
        return strstr(mnemonic, ".E2M") || strstr(mnemonic, ".E3M") ? MMA_TYPE_FP6 : MMA_TYPE_FP8;
    default:
        return strstr(mnemonic, ".TF32")   ? MMA_TYPE_TF32
               : strstr(mnemonic, ".BF16") ? MMA_TYPE_BF16
                                           : MMA_TYPE_FP16;
    }
}

/* The first .F16 or .F32 modifier is the type of D. */
static enum mma_type get_accumulator_type(const char *mnemonic)
{
    const char *type = strstr(mnemonic, ".F");

    if (mnemonic[0] == 'D')
        return MMA_TYPE_FP64;
    if (mnemonic[0] == 'I' || mnemonic[0] == 'B')
        return MMA_TYPE_INT32;
    return type && strncmp(type, ".F16", 4) == 0 ? MMA_TYPE_FP16 : MMA_TYPE_FP32;
}

/* Returns the registers per lane that hold D. */
static int count_accumulator_registers(const struct mma_descriptor *mma)
{
    const int element_bytes = mma->accumulator_type == MMA_TYPE_FP64   ? 8
                              : mma->accumulator_type == MMA_TYPE_FP16 ? 2
                                                                       : 4;

    return MIN(MIN(mma->m, WARP_ROW_COUNT) * mma->n * element_bytes / (4 * WARP_LANES),
               MAX_RESULT_REGISTERS);
}

/* Each row of A has 32 bytes, whatever its type. A comes from shared memory unless the first source
 * is a register. An imported trace omits descriptors, so there the first source may be C. */
static void decode_warpgroup_operands(const struct sass_instruction *instruction,
                                      struct instruction *trace_instruction)
{
    enum { ROW_BYTES = 32 };
    const struct sass_operand *source = &instruction->operands[1];

    if (source->kind != OPERAND_REGISTER || source->reg >= REG_ZERO ||
        source->reg == instruction->operands[0].reg)
        trace_instruction->bytes_per_lane = WARP_ROW_COUNT * ROW_BYTES / WARP_LANES;
    if (instruction->operands[MAX(instruction->operand_count - 1, 0)].kind == OPERAND_BARRIER_INDEX)
        trace_instruction->op = OP_WARPGROUP_MMA_COMMIT;
}

void mma_decode(const char *mnemonic, struct sass_instruction *instruction,
                struct instruction *trace_instruction)
{
    struct mma_descriptor *mma = &trace_instruction->mma;

    if (strncmp(mnemonic, "UTC", 3) == 0 || !parse_shape(mnemonic, mma)) {
        trace_instruction->op = OP_UNKNOWN;
        instruction->is_untimed_mma = true;
        return;
    }
    mma->operand_type = (uint8_t)get_operand_type(mnemonic);
    mma->accumulator_type = (uint8_t)get_accumulator_type(mnemonic);
    mma->is_sparse = strstr(mnemonic, ".SP.") != nullptr;
    /* Volta's mma.m8n8k4 is four 8 x 8 x 4 MMAs, one for each pair of quads. It takes four .STEP
     * instructions with an FP32 result, and two with an FP16 result. */
    if (strstr(mnemonic, ".STEP") && mma->accumulator_type == MMA_TYPE_FP16)
        mma->m = WARP_ROW_COUNT;
    if (instruction->result_count)
        instruction->operands[0].word_count = (uint8_t)count_accumulator_registers(mma);
    if (trace_instruction->op == OP_WARPGROUP_MMA)
        decode_warpgroup_operands(instruction, trace_instruction);
}
