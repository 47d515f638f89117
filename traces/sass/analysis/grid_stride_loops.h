/* Finds the loops whose iterations are distributed over the blocks of a grid, by forward taint
 * analysis. The exit test of such a loop depends on
 *
 * - both the block index and the grid size, or a parameter that equals it: a grid stride; or
 * - a work counter: the result of a global integer atomic that is itself in a loop.
 *
 * Taint propagates through registers and shared memory, but not through global or local memory.
 */
#ifndef TRACES_SASS_ANALYSIS_GRID_STRIDE_LOOPS_H
#define TRACES_SASS_ANALYSIS_GRID_STRIDE_LOOPS_H

#include "base/arena.h"
#include "traces/sass/execute/warp_state.h"

struct loop_search_input {
    const struct sass_function *sass;
    const struct launch_inputs *inputs;
    const bool *was_executed; /* per instruction */
    const uint8_t *spaces;    /* per instruction: the enum space that it accessed */
};

/* Each array is a set of instructions, indexed by instruction. */
struct grid_stride_loop {
    const bool *is_in_body;
    const bool *is_exit_test;         /* exit branches that depend on the grid or a work counter */
    const bool *is_before_first_test; /* what the first iteration executes before any exit test */
    const bool *is_outer_exit_test;   /* of the enclosing loop; NULL if there is none */
    bool uses_work_counter;
};

struct grid_stride_loops {
    VEC(struct grid_stride_loop) entries; /* no loop is nested in another */
    const bool *is_work_counter;
};

struct grid_stride_loops grid_stride_loops_find(struct arena *arena,
                                                const struct loop_search_input *search);

#endif
