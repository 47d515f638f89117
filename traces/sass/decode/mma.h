/* Matrix multiply-accumulate instructions, whose mnemonics give their types and shapes. */
#ifndef TRACES_SASS_DECODE_MMA_H
#define TRACES_SASS_DECODE_MMA_H

#include "traces/sass/sass.h"

/* Completes an OP_TENSOR or OP_WARPGROUP_MMA: fills trace_instruction->mma and the width of the
 * result. A mnemonic with no shape, as for tcgen05.mma, gives an OP_UNKNOWN with is_untimed_mma
 * set. */
void mma_decode(const char *mnemonic, struct sass_instruction *instruction,
                struct instruction *trace_instruction);

#endif
