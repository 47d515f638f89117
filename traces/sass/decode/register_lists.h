/* The registers that an instruction writes and reads, for data-flow analysis and dependence
 * tracking. A wide operand lists each of its registers; RZ, PT, URZ and UPT are omitted. */
#ifndef TRACES_SASS_DECODE_REGISTER_LISTS_H
#define TRACES_SASS_DECODE_REGISTER_LISTS_H

#include "traces/sass/sass.h"

enum { MAX_LISTED_REGISTERS = MAX_RESULT_REGISTERS + MAX_OPERANDS };

struct register_list {
    uint16_t items[MAX_LISTED_REGISTERS];
    int count;
};

struct register_list sass_get_written_registers(const struct sass_instruction *instruction);

/* The guard predicate is the first register in the list. */
struct register_list sass_get_read_registers(const struct sass_instruction *instruction);

#endif
