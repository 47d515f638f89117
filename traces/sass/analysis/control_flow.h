/* Static analysis of a function's control flow graph. The path slice is the backward slice of
 * everything that determines a warp's path, computed to a fixed point as liveness is:
 *
 *     live_in[i] = used_sources[i] | (union of live_in[successors of i] & ~results[i])
 *
 * An instruction is in the slice if it writes a live register.
 */
#ifndef TRACES_SASS_ANALYSIS_CONTROL_FLOW_H
#define TRACES_SASS_ANALYSIS_CONTROL_FLOW_H

#include "traces/sass/sass.h"

enum { COMPILER_CONSTANT_BANK = 2, USER_CONSTANT_BANK = 3 };

/* Returns a branch's predicate operand, which applies in addition to its guard, or NULL. */
const struct sass_operand *flow_get_condition(const struct sass_instruction *instruction);

/* Whether the next instruction is a successor of `instruction`, in addition to its targets. */
bool flow_can_fall_through(const struct sass_instruction *instruction);

/* Whether instruction `index` loads a constant through a per-lane index register. */
bool flow_is_indexed_constant_load(const struct sass_function *sass, uint32_t index);

/* Sets is_in_path_slice on every instruction whose results reach a branch, the guard of a memory
 * instruction or barrier, a sync op, or the address of a constant. The slice ends at loads, whose
 * values are logged. */
void flow_mark_path_slice(struct sass_function *sass);

/* Sets ends_remainder_loop on each back edge whose counter starts as the low bits of a value. */
void flow_mark_remainder_loops(struct sass_function *sass);

/* Sets is_in_spin_loop and has_spin_loops. Call flow_mark_path_slice() first. */
void flow_mark_spin_loops(struct sass_function *sass);

/* Sets has_loops, has_unlogged_loops and has_recursion. */
void flow_detect_loops(struct sass_function *sass);

#endif
