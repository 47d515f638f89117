#include "traces/sass/analysis/control_flow.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "traces/sass/decode/register_lists.h"

struct register_set {
    uint64_t words[(REG_COUNT + 63) / 64];
};

const struct sass_operand *flow_get_condition(const struct sass_instruction *instruction)
{
    const struct sass_operand *first = &instruction->operands[0];

    return instruction->operand_count && first->kind == OPERAND_PREDICATE ? first : nullptr;
}

bool flow_can_fall_through(const struct sass_instruction *instruction)
{
    if (instruction->operation != SASS_EXIT && instruction->target_count == 0)
        return true;
    return sass_is_guarded(instruction) || flow_get_condition(instruction) ||
           sass_has_modifier(instruction, MOD_DIV) || sass_has_modifier(instruction, MOD_CONV);
}

bool flow_is_indexed_constant_load(const struct sass_function *sass, uint32_t index)
{
    const struct sass_operand *source = &sass->code[index].operands[1];

    return sass->trace_code[index].op == OP_CONSTANT && source->kind == OPERAND_CONSTANT &&
           source->reg < REG_ZERO;
}

static void add_register(struct register_set *set, uint16_t reg)
{
    set->words[reg / 64] |= 1ULL << reg % 64;
}

static void add_sources(struct register_set *set, const struct sass_instruction *instruction)
{
    const struct register_list reads = sass_get_read_registers(instruction);

    for (int i = 0; i < reads.count; i++)
        add_register(set, reads.items[i]);
}

/* Returns whether any result of `instruction` is in `set`, and removes the results that are
 * overwritten unconditionally. */
static bool remove_results(struct register_set *set, const struct sass_instruction *instruction)
{
    const struct register_list writes = sass_get_written_registers(instruction);
    const bool is_partial_write =
        sass_is_guarded(instruction) || instruction->operation == SASS_UNPACK_PREDICATES;
    bool found = false;

    for (int i = 0; i < writes.count; i++) {
        uint64_t *word = &set->words[writes.items[i] / 64];
        const uint64_t bit = 1ULL << writes.items[i] % 64;

        found |= (*word & bit) != 0;
        *word &= is_partial_write ? ~0ULL : ~bit;
    }
    return found;
}

static void merge_register_set(struct register_set *set, const struct register_set *other)
{
    for (size_t i = 0; i < sizeof set->words / sizeof *set->words; i++)
        set->words[i] |= other->words[i];
}

/* The transfer function of the backward slice: turns `live`, the registers that are live after
 * instruction `index`, into the registers that are live before it. */
static void propagate_liveness(struct sass_function *sass, uint32_t index,
                               struct register_set *live)
{
    struct sass_instruction *instruction = &sass->code[index];

    instruction->is_in_path_slice |= remove_results(live, instruction);

    const bool is_computable =
        instruction->operation != SASS_LOAD && instruction->operation != SASS_UNKNOWN;
    if ((instruction->is_in_path_slice && is_computable) || sass_is_sync_op(instruction) ||
        (sass->has_sync_ops && instruction->is_spill && instruction->result_count == 0) ||
        (instruction->operation >= FIRST_FLOW_OPERATION &&
         instruction->operation != SASS_CONVERGENCE_SAVE))
        add_sources(live, instruction);
    if (instruction->is_in_path_slice || instruction->is_logged)
        add_register(live, instruction->guard.reg);
    if (flow_is_indexed_constant_load(sass, index))
        add_register(live, instruction->operands[1].reg);
}

static void record_slice_requirements(struct sass_function *sass,
                                      const struct sass_instruction *instruction)
{
    /* The log has only the low half of a 256-bit load, which has two results. */
    sass->needs_clocks |= instruction->operation == SASS_UNKNOWN ||
                          (instruction->operation == SASS_LOAD && instruction->result_count == 2 &&
                           instruction->operands[0].kind == OPERAND_REGISTER &&
                           instruction->operands[1].kind == OPERAND_REGISTER);
    for (int i = instruction->result_count; i < instruction->operand_count; i++) {
        const struct sass_operand *operand = &instruction->operands[i];

        sass->needs_clocks |= operand->kind == OPERAND_OTHER ||
                              (operand->kind == OPERAND_SPECIAL &&
                               operand->value >= SPECIAL_CLUSTER_RANK && !sass->has_sync_ops);
        sass->needs_user_constants |=
            operand->kind == OPERAND_CONSTANT && operand->constant_bank == USER_CONSTANT_BANK;
    }
}

void flow_mark_path_slice(struct sass_function *sass)
{
    struct arena *arena = arena_new();
    struct register_set *live_in =
        ARENA_NEW(arena, struct register_set, sass->instruction_count + 1);

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = sass->instruction_count; index-- > 0;) {
            const struct sass_instruction *instruction = &sass->code[index];
            struct register_set live = {};

            if (flow_can_fall_through(instruction))
                live = live_in[index + 1];
            for (uint32_t i = 0; i < instruction->target_count; i++)
                merge_register_set(&live, &live_in[instruction->target_indices[i]]);
            propagate_liveness(sass, index, &live);
            changed |= memcmp(&live, &live_in[index], sizeof live) != 0;
            live_in[index] = live;
        }
    }
    for (uint32_t index = 0; index < sass->instruction_count; index++)
        if (sass->code[index].is_in_path_slice)
            record_slice_requirements(sass, &sass->code[index]);
    arena_free(arena);
}

/* Whether `instruction` is an AND with a mask such as 3 or 7. */
static bool is_low_bit_mask(const struct sass_instruction *instruction)
{
    enum { LUT_A_AND_B = 0xc0, MAX_UNROLL_FACTOR = 32 };
    const struct sass_operand *mask = sass_get_source(instruction, 1);

    return instruction->operation == SASS_LOGIC && mask->kind == OPERAND_INTEGER &&
           mask->value > 0 && mask->value < MAX_UNROLL_FACTOR &&
           sass_get_source(instruction, 3)->value == LUT_A_AND_B;
}

/* Whether `instruction` is an add, move or compare whose sources are registers, -1, 0 or 1. */
static bool is_counter_update(const struct sass_instruction *instruction, enum op_class op)
{
    for (int i = instruction->result_count; i < instruction->operand_count; i++) {
        const struct sass_operand *source = &instruction->operands[i];

        if (source->kind == OPERAND_INTEGER
                ? labs((long)(int32_t)source->value) > 1
                : source->kind != OPERAND_REGISTER && source->kind != OPERAND_PREDICATE)
            return false;
    }
    return instruction->operation == SASS_ADD || instruction->operation == SASS_MOVE ||
           instruction->operation == SASS_COMPARE ||
           (instruction->operation == SASS_MULTIPLY_ADD && op == OP_INT_ON_MUL);
}

/* Slices the condition of `jump` backwards through the loop and its preheader. A remainder loop's
 * counter derives only from a low-bit mask. */
static bool is_remainder_back_edge(const struct sass_function *sass, uint32_t jump)
{
    enum { MAX_PREHEADER_INSTRUCTIONS = 64 };
    const uint32_t head = sass->code[jump].target_indices[0];
    struct register_set live = {};
    bool is_masked = false;

    add_sources(&live, &sass->code[jump]);
    for (uint32_t index = jump; index-- > 0 && index + MAX_PREHEADER_INSTRUCTIONS >= head;) {
        const struct sass_instruction *instruction = &sass->code[index];

        if (!remove_results(&live, instruction))
            continue;
        if (index < head && is_low_bit_mask(instruction))
            is_masked = true;
        else if (is_counter_update(instruction, sass->trace_code[index].op))
            add_sources(&live, instruction);
        else
            return false;
    }
    return is_masked && memcmp(&live, &(struct register_set){}, sizeof live) == 0;
}

void flow_mark_remainder_loops(struct sass_function *sass)
{
    for (uint32_t index = 0; index < sass->instruction_count; index++) {
        struct sass_instruction *instruction = &sass->code[index];

        instruction->ends_remainder_loop = instruction->operation == SASS_JUMP &&
                                           instruction->target_indices[0] <= index &&
                                           is_remainder_back_edge(sass, index);
    }
}

static bool is_spin_loop(const struct sass_function *sass, uint32_t head, uint32_t jump)
{
    enum { MAX_SPIN_INSTRUCTIONS = 64 };
    bool has_poll = false;

    for (uint32_t index = head; index < jump && jump - head < MAX_SPIN_INSTRUCTIONS; index++) {
        const struct instruction *trace_instruction = &sass->trace_code[index];

        if (trace_instruction->op == OP_STORE || trace_instruction->op == OP_REDUCE)
            return false;
        has_poll |= sass->code[index].is_in_path_slice &&
                    (sass->code[index].is_atomic_swap ||
                     (trace_instruction->op == OP_LOAD && trace_instruction->bypasses_l1));
    }
    return has_poll;
}

void flow_mark_spin_loops(struct sass_function *sass)
{
    for (uint32_t jump = 0; jump < sass->instruction_count; jump++) {
        if (sass->code[jump].operation != SASS_JUMP ||
            !is_spin_loop(sass, sass->code[jump].target_indices[0], jump))
            continue;
        sass->has_spin_loops = true;
        for (uint32_t index = sass->code[jump].target_indices[0]; index < jump; index++)
            sass->code[index].is_in_spin_loop = true;
    }
}

/* Returns the entry of the function that is called before return point `index`, or 0. */
static uint32_t get_callee_entry(const struct sass_function *sass, uint32_t index)
{
    return sass->code[index - 1].target_count ? sass->code[index - 1].target_indices[0] : 0;
}

/* A return's targets are all return points. A call is recursive if its callee has the last entry
 * that precedes it. */
static bool has_recursive_call(const struct sass_function *sass,
                               const struct sass_instruction *return_instruction)
{
    const uint32_t *points = return_instruction->target_indices;

    for (uint32_t i = 0; i < return_instruction->target_count; i++) {
        const uint32_t entry = get_callee_entry(sass, points[i]);
        bool is_recursive = entry > 0 && entry < points[i];

        for (uint32_t j = 0; is_recursive && j < return_instruction->target_count; j++)
            is_recursive = get_callee_entry(sass, points[j]) <= entry ||
                           get_callee_entry(sass, points[j]) >= points[i];
        if (is_recursive)
            return true;
    }
    return false;
}

void flow_detect_loops(struct sass_function *sass)
{
    uint32_t unlogged_start_index = 0;

    for (uint32_t index = 0; index < sass->instruction_count; index++) {
        const struct sass_instruction *instruction = &sass->code[index];

        sass->has_recursion |=
            instruction->operation == SASS_RETURN && has_recursive_call(sass, instruction);
        /* A guarded store may execute only in the last iteration. */
        if (instruction->is_logged &&
            (!sass_is_guarded(instruction) || instruction->operation == SASS_LOAD))
            unlogged_start_index = index + 1;
        if (instruction->operation != SASS_JUMP || instruction->target_indices[0] >= index)
            continue;
        sass->has_loops = true;
        sass->has_unlogged_loops |= instruction->target_indices[0] >= unlogged_start_index;
    }
}
