/* The SASS opcode table: each opcode's timing class, operation and result operands. */
#ifndef TRACES_SASS_DECODE_OPCODES_H
#define TRACES_SASS_DECODE_OPCODES_H

#include "traces/sass/sass.h"

/* Completes `instruction`, whose operands are already parsed, from `mnemonic` and its modifiers.
 * Fills all of `trace_instruction` except the control bits. */
void opcode_classify(const char *mnemonic, struct sass_instruction *instruction,
                     struct instruction *trace_instruction);

#endif
