/* Shortest paths in the control flow graph to the instruction of a lane's next logged event. A path
 * may not cross an instruction that would have logged an earlier event, so an unreachable event
 * rules out one side of a branch. */
#ifndef TRACES_SASS_ANALYSIS_REACHABILITY_H
#define TRACES_SASS_ANALYSIS_REACHABILITY_H

#include "traces/sass/sass.h"

/* The event of a lane whose log has ended. Any exit instruction satisfies it. */
#define NO_EVENT UINT32_MAX
#define UNREACHABLE UINT32_MAX

struct reachability;

/* `is_in_log` marks the instructions that appear in the launch's log. */
struct reachability *reachability_new(struct arena *arena, const struct sass_function *sass,
                                      const bool *is_in_log);

/* Returns the min instruction count from `from` to instruction `event` with no other event in
 * between, or UNREACHABLE. `from` may be one past the last instruction. */
uint32_t reachability_get_distance(struct reachability *reachability, uint32_t from,
                                   uint32_t event);

/* Whether any jump targets instruction `index`. */
bool reachability_is_jump_target(const struct reachability *reachability, uint32_t index);

/* Whether an instruction in [first, end) jumps backwards. */
bool reachability_has_loop(const struct reachability *reachability, uint32_t first, uint32_t end);

#endif
