/* SIMT divergence and reconvergence under independent thread scheduling. A warp's lanes split into
 * groups, each with its own program counter (`pc`, an instruction index). A group is runnable when
 *
 *     awaited_lane_mask & live_lane_mask & ~group.lane_mask == 0
 *
 * where the awaited lanes are those of a convergence barrier or of a WARPSYNC mask.
 */
#ifndef TRACES_SASS_EXECUTE_CONVERGENCE_H
#define TRACES_SASS_EXECUTE_CONVERGENCE_H

#include "traces/trace.h"

enum { MAX_CONVERGENCE_BARRIERS = 64, NO_CONVERGENCE_BARRIER = -1 };

struct lane_group {
    uint32_t pc, lane_mask;
    int barrier_index;          /* the barrier that the group waits at, or NO_CONVERGENCE_BARRIER */
    uint32_t awaited_lane_mask; /* the lanes that a group with no barrier waits for, if any */
};

/* Lanes that executed one BSSY together, and will reconverge at a BSYNC. */
struct convergence_barrier {
    uint32_t setup_pc, barrier_register, lane_mask;
};

struct convergence_state {
    uint32_t live_lane_mask;
    struct lane_group groups[WARP_LANES]; /* all except the running group */
    int group_count;
    struct convergence_barrier barriers[MAX_CONVERGENCE_BARRIERS];
    int barrier_count;
};

/* Queues `group`, unless it has no lanes. Groups that wait for the same thing at one pc merge. */
void convergence_suspend_group(struct convergence_state *warp, struct lane_group group);

/* Removes the runnable group with the lowest pc, so that loops finish first. Its awaited_lanes stay
 * set, to show that the wait has completed. Returns false if no group is left. */
bool convergence_pop_group(struct convergence_state *warp, struct lane_group *group);

void convergence_open_barrier(struct convergence_state *warp, uint32_t pc,
                              uint32_t barrier_register, uint32_t lanes);

/* Protects barrier `barrier_index` across a call, which may execute the same BSSY. The warp does
 * not track call depth, so groups that several calls left at one pc merge. */
void convergence_save_barrier(struct convergence_state *warp, int barrier_index);

/* Returns the index of the newest barrier in `barrier_register` that has any of `lanes`, or
 * NO_CONVERGENCE_BARRIER. */
int convergence_find_barrier(const struct convergence_state *warp, uint32_t barrier_register,
                             uint32_t lanes);

#endif
