/* Derives a path with a given instruction count from a similar warp's path, by multiplying the trip
 * counts of its outermost loops. Loops with a barrier or another synchronization step keep their
 * trip counts, so that the warps of a block still agree on them.
 *
 * A long path whose iterations all differ, as in a search, is first reduced to a few excerpts that
 * repeat, so that a derived path has few steps. */
#ifndef TRACES_CAPTURE_RECONSTRUCT_PATH_SCALING_H
#define TRACES_CAPTURE_RECONSTRUCT_PATH_SCALING_H

#include "base/arena.h"
#include "traces/trace.h"

/* Returns a path in `arena` whose instruction count is as near to target_instruction_count as whole
 * iterations allow. Every loop keeps at least one iteration. `path` must leave one level of
 * MAX_LOOP_DEPTH unused. */
struct warp_path path_scale(struct arena *arena, const struct instruction *code,
                            struct warp_path path, double target_instruction_count);

/* Whether `path` has a barrier or a synchronization step. */
bool path_has_synchronization(const struct instruction *code, struct warp_path path);

#endif
