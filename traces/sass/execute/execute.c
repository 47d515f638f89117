#include "traces/sass/execute/execute.h"

#include "base/arithmetic.h"

struct predicate_value combine_comparison_result(const struct warp_state *state,
                                                 const struct sass_instruction *instruction,
                                                 struct predicate_value comparison)
{
    const struct predicate_value other =
        warp_state_read_predicate(state, sass_get_source(instruction, 2));
    const uint32_t both = comparison.known_lane_mask & other.known_lane_mask;

    comparison.true_lane_mask &= comparison.known_lane_mask;
    if (sass_has_modifier(instruction, MOD_XOR))
        return (struct predicate_value){ (comparison.true_lane_mask ^ other.true_lane_mask) & both,
                                         both };
    if (sass_has_modifier(instruction, MOD_OR))
        return (struct predicate_value){ comparison.true_lane_mask | other.true_lane_mask,
                                         both | comparison.true_lane_mask | other.true_lane_mask };
    return (struct predicate_value){ comparison.true_lane_mask & other.true_lane_mask,
                                     both |
                                         (comparison.known_lane_mask & ~comparison.true_lane_mask) |
                                         (other.known_lane_mask & ~other.true_lane_mask) };
}

void write_comparison_results(struct warp_state *state, const struct sass_instruction *instruction,
                              struct predicate_value comparison, uint32_t lanes)
{
    const struct predicate_value first = combine_comparison_result(state, instruction, comparison);
    const struct predicate_value second = combine_comparison_result(
        state, instruction,
        (struct predicate_value){ ~comparison.true_lane_mask, comparison.known_lane_mask });

    warp_state_write_predicate(state, &instruction->operands[0], first, lanes);
    warp_state_write_predicate(state, &instruction->operands[1], second, lanes);
}

/* LDCU.128, which loads four parameter words. */
static void move_words(struct warp_state *state, const struct sass_instruction *instruction,
                       uint32_t lanes)
{
    const struct sass_operand *result = &instruction->operands[0];
    struct lane_words values[4];
    uint32_t known_lanes[COUNT_OF(values)];
    const uint32_t word_count = MIN(result->word_count, COUNT_OF(values));

    /* The result may overwrite the index register, so every word is read first. */
    for (uint32_t word = 0; word < word_count; word++) {
        struct lane_words scratch;

        known_lanes[word] = ALL_LANES;
        values[word] = *warp_state_read_word(state, sass_get_source(instruction, 0), word, &scratch,
                                             &known_lanes[word]);
    }
    for (uint32_t word = 0; word < word_count; word++)
        warp_state_write_word(state, result, word, &values[word], lanes, known_lanes[word]);
}

void execute_instruction(struct warp_state *state, const struct sass_instruction *instruction,
                         uint32_t lanes)
{
    const enum sass_operation operation = instruction->operation;

    /* Only moves are computed on more than 64 bits. */
    if (operation == SASS_MOVE && instruction->operands[0].word_count > 2)
        move_words(state, instruction, lanes);
    else if (operation == SASS_UNKNOWN || operation == SASS_LOAD || sass_is_sync_op(instruction) ||
             instruction->operands[0].word_count > 2)
        warp_state_invalidate_results(state, instruction, lanes);
    else if (operation <= SASS_COMPARE)
        execute_integer(state, instruction, lanes);
    else if (operation < FIRST_FLOAT_OPERATION)
        execute_cross_lane(state, instruction, lanes);
    else if (operation < FIRST_FLOW_OPERATION)
        execute_float(state, instruction, lanes);
}
