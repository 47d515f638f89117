/* Reconstructs a warp's path from its event log. Only memory accesses, barriers and exits are
 * logged, so the reconstructor executes the path slice between them, and resolves each branch, per
 * lane, by the first rule that applies:
 *
 * 1. the log, if the lane's next event is reachable from only one successor;
 * 2. the condition, computed from parameters, constants, indices and logged loads;
 * 3. the warp's clock: a loop continues until the cycles before the next event are used up, unless
 *    it is the remainder of an unrolled loop;
 * 4. the successor with the shorter distance to the next event.
 *
 * An mbarrier test always succeeds, so a loop around one has one iteration. The wait is added to
 * the path at the first use of the test's result.
 */
#ifndef TRACES_CAPTURE_RECONSTRUCT_PATH_RECONSTRUCTION_H
#define TRACES_CAPTURE_RECONSTRUCT_PATH_RECONSTRUCTION_H

#include "traces/capture/reconstruct/log_cursor.h"
#include "traces/capture/reconstruct/mbarrier_matching.h"
#include "traces/path_builder.h"

struct reconstruction_options {
    const struct sass_function *sass;
    const struct launch_inputs *inputs;
    const bool *is_in_log;        /* the instructions that appear in the launch's log */
    double max_instruction_count; /* per warp; beyond this count every loop exits */
    uint32_t warps_per_scheduler; /* for converting cycles to instructions */
    void (*on_request)(void *context, uint32_t warp, uint32_t instruction, enum memory_space space,
                       uint32_t lanes, const uint64_t *addresses);
    void *context;
    struct block_sync_ops *sync_ops; /* of the block; NULL to ignore sync ops */
};

/* The smallest strided array that contains every observed lock address. All 0 if there are none. */
struct lock_span {
    uint64_t first_address, last_address, stride_bytes;
};

void lock_span_merge(struct lock_span *span, struct lock_span other);

struct reconstruction_totals {
    struct lock_span lock_span;
    double instruction_count;
    double access_count;   /* executions of is_logged instructions */
    double global_bytes;   /* requested by the lanes of logged accesses */
    bool is_inferred;      /* a loop was decided by rule 3 or 4 */
    uint32_t resync_count; /* times that lanes were moved to an otherwise unreachable next event */
};

struct path_reconstructor;

struct path_reconstructor *reconstructor_new(struct arena *arena,
                                             const struct reconstruction_options *options);

/* Adds the warp's steps to `path` and its counts to `totals`. `log` may be empty or truncated; rule
 * 1 does not apply after its end. */
void reconstruct_warp(struct path_reconstructor *reconstructor, uint32_t block, uint32_t warp,
                      const struct warp_log *log, struct path_builder *path,
                      struct reconstruction_totals *totals);

#endif
