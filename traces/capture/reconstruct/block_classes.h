/* Groups a launch's blocks into classes with identical warp paths, by adaptive sampling. Paths are
 * reconstructed for a sample of the logged blocks, and every block of the grid gets the class of
 * the most similar sample, unless its own summary shows different work (derived_classes.h).
 * Sampling stops when the blocks stop differing, or when
 *
 *     max(instructions / instruction_budget, path steps / step_budget) >= 1
 */
#ifndef TRACES_CAPTURE_RECONSTRUCT_BLOCK_CLASSES_H
#define TRACES_CAPTURE_RECONSTRUCT_BLOCK_CLASSES_H

#include "traces/capture/postprocess/bulk_copies.h"
#include "traces/capture/records/module_table.h"
#include "traces/capture/records/path_run.h"
#include "traces/path_table.h"

struct block_classes_input {
    const struct device_function *function;
    const struct timed_work *work;
    const struct launch_log *log;
    double measured_cycles;
    double instruction_budget, step_budget;
    uint32_t max_request_count, sm_count, card_sm_count;
};

struct block_classes {
    /* Has no kernel, measured time or line accesses yet. Its class_paths are indices into
     * `table`. */
    struct launch launch;
    struct path_table path_table;
    uint32_t resync_count;
    struct bulk_copy_profile bulk_copies;
    uint32_t unknown_sync_op_count;
    double logged_bytes; /* the global memory bytes requested per sampled block */
};

/* Returns false if no block was logged. */
bool block_classes_find(struct arena *arena, const struct block_classes_input *input,
                        struct block_classes *classes);

#endif
