#include "traces/sass/decode/register_lists.h"

#include "base/arithmetic.h"

static void append_registers(struct register_list *list, int first, int count)
{
    const int end = first <= REG_ZERO           ? REG_ZERO
                    : first <= REG_TRUE         ? REG_TRUE
                    : first <= REG_UNIFORM_ZERO ? REG_UNIFORM_ZERO
                                                : REG_UNIFORM_TRUE;

    for (int reg = first; reg < MIN(first + count, end) && list->count < MAX_LISTED_REGISTERS;
         reg++)
        list->items[list->count++] = (uint16_t)reg;
}

static void append_operand_registers(struct register_list *list, const struct sass_operand *operand)
{
    if (operand->kind == OPERAND_REGISTER || operand->kind == OPERAND_ADDRESS)
        append_registers(list, operand->reg, operand->word_count);
    if (operand->kind == OPERAND_PREDICATE || operand->kind == OPERAND_CONSTANT)
        append_registers(list, operand->reg, 1);
    if (operand->kind == OPERAND_ADDRESS)
        append_registers(list, operand->second_reg, 1);
    if (operand->kind == OPERAND_ALL_PREDICATES)
        append_registers(list, operand->reg, REG_TRUE - REG_PREDICATE);
}

struct register_list sass_get_written_registers(const struct sass_instruction *instruction)
{
    struct register_list list = {};

    for (int i = 0; i < instruction->result_count; i++)
        append_operand_registers(&list, &instruction->operands[i]);
    return list;
}

struct register_list sass_get_read_registers(const struct sass_instruction *instruction)
{
    struct register_list list = {};

    append_operand_registers(&list, &instruction->guard);
    for (int i = instruction->result_count; i < instruction->operand_count; i++)
        append_operand_registers(&list, &instruction->operands[i]);
    return list;
}
