/* Parses one SASS operand, such as -|R4|.reuse, !P0, c[0x0][R2+0x10] or desc[UR4][R2.64+0x8]. */
#ifndef TRACES_SASS_DECODE_OPERANDS_H
#define TRACES_SASS_DECODE_OPERANDS_H

#include "traces/sass/sass.h"

/* Unrecognized text gives OPERAND_OTHER. */
struct sass_operand operand_parse(const char *text);

#endif
