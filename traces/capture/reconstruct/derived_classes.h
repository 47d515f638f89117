/* Corrects the blocks whose estimated work (work_estimates.h) differs from that of their matched
 * sample. Such blocks are binned by the logarithms of their instruction count and of their heaviest
 * warp's. A bin takes a sampled class with its mean work if there is one, and otherwise a derived
 * class, whose paths are scaled (path_scaling.h) to that work.
 *
 * Bins with the heaviest warps are corrected first, and then bins in descending order of error,
 * until the remaining error is small or step_budget is spent. */
#ifndef TRACES_CAPTURE_RECONSTRUCT_DERIVED_CLASSES_H
#define TRACES_CAPTURE_RECONSTRUCT_DERIVED_CLASSES_H

#include "traces/capture/records/path_run.h"
#include "traces/path_table.h"

struct class_derivation {
    const struct instruction *code;
    const struct sorted_log *log; /* with warp summaries */
    uint32_t block_warp_count;
    bool may_use_cycles;
    const struct block_features *samples;
    const uint32_t *sample_class_indices;
    uint32_t sample_count;
    const uint32_t *matched_sample_indices; /* for each block summary */
    double step_budget;
    /* These receive the derived paths and classes. */
    struct path_table *path_table;
    struct block_class_table *class_table;
};

/* Corrects class_indices, which has the matched sample's class for each block summary. The tables
 * grow in `arena`. */
void derived_classes_assign(struct arena *arena, const struct class_derivation *derivation,
                            uint32_t *class_indices);

#endif
