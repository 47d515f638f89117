/* Online loop compression. Builds a warp path from the runs that a warp issues, replacing repeated
 * iterations with STEP_REPEAT as they arrive, so that the path's size depends on the variety of the
 * warp's behaviour and not on its instruction count. */
#ifndef TRACES_PATH_BUILDER_H
#define TRACES_PATH_BUILDER_H

#include "base/arena.h"
#include "traces/trace.h"

enum { LANE_BUCKET_NONE = LANE_BUCKET_COUNT };

/* Whether runs of lane buckets `a` and `b` can merge. The merged run has the smaller bucket. */
static inline bool can_merge_lane_buckets(uint32_t a, uint32_t b)
{
    return a == b || a == LANE_BUCKET_NONE || b == LANE_BUCKET_NONE;
}

/* Set `arena` and zero the rest. The builder is reusable after path_builder_finish(). */
struct path_builder {
    struct arena *arena;
    VEC(struct path_step) steps;
    uint32_t lane_bucket;    /* of subsequently added runs, or LANE_BUCKET_NONE */
    bool has_mbarrier_rings; /* iterations cycle through mbarriers, so their period may be long */
};

/* Loops are compressed only if the caller splits runs at every branch target. */
void path_builder_add_step(struct path_builder *builder, enum step_kind kind, uint32_t first,
                           uint32_t count);

/* Hints that the steps so far may end with an iteration of a loop that starts at instruction
 * `loop_head`. */
void path_builder_end_iteration(struct path_builder *builder, uint32_t loop_head);

/* Makes all steps so far execute `repeat_count` times. */
void path_builder_repeat_all(struct path_builder *builder, uint32_t repeat_count);

/* The result is valid until the next path_builder_add_step(). */
struct warp_path path_builder_finish(struct path_builder *builder);

#endif
