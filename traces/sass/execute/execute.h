/* The semantics of SASS instructions, on all lanes of a warp at once. A result is unknown in each
 * lane where it depends on an unknown source, and everywhere if the operation is not implemented.
 * Memory accesses and control flow are the caller's job. */
#ifndef TRACES_SASS_EXECUTE_EXECUTE_H
#define TRACES_SASS_EXECUTE_EXECUTE_H

#include "traces/sass/execute/warp_state.h"

/* `lanes` are the active lanes whose guard is true. */
void execute_instruction(struct warp_state *state, const struct sass_instruction *instruction,
                         uint32_t lanes);

/* execute_instruction() dispatches to these. The cross-lane instructions include those that move
 * values between predicates and registers. */
void execute_integer(struct warp_state *state, const struct sass_instruction *instruction,
                     uint32_t lanes);
void execute_float(struct warp_state *state, const struct sass_instruction *instruction,
                   uint32_t lanes);
void execute_cross_lane(struct warp_state *state, const struct sass_instruction *instruction,
                        uint32_t lanes);

/* Combines `comparison` with the instruction's third source by .AND, .OR or .XOR. */
struct predicate_value combine_comparison_result(const struct warp_state *state,
                                                 const struct sass_instruction *instruction,
                                                 struct predicate_value comparison);

/* Writes a comparison's two result predicates, the second from the negation of `comparison`. */
void write_comparison_results(struct warp_state *state, const struct sass_instruction *instruction,
                              struct predicate_value comparison, uint32_t lanes);

/* Returns bit 4a + 2b + c of the 8-bit truth table `table`, at each of 32 bit positions. */
static inline uint32_t apply_lookup_table(uint32_t table, uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t result = 0;

    for (int row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

/* Sign-extends or zero-extends the low type.bit_count bits of `value`. */
static inline uint64_t extend_from_type(uint64_t value, struct number_type type)
{
    const int unused_bit_count = type.bit_count && type.bit_count < 64 ? 64 - type.bit_count : 0;

    return type.kind == 'S' ? (uint64_t)((int64_t)(value << unused_bit_count) >> unused_bit_count)
                            : value << unused_bit_count >> unused_bit_count;
}

#endif
