/* The first reconstruction of a block that uses mbarriers, which only lists each warp's sync ops.
 * See mbarrier_matching.h. */
#ifndef TRACES_CAPTURE_RECONSTRUCT_MBARRIER_PREPASS_H
#define TRACES_CAPTURE_RECONSTRUCT_MBARRIER_PREPASS_H

#include "traces/capture/reconstruct/path_reconstruction.h"
#include "traces/capture/records/path_run.h"

struct mbarrier_prepass {
    struct path_reconstructor *reconstructor;
    struct path_builder builder;
    struct block_sync_ops *sync_ops;
    uint32_t summary_stride;
};

/* options.sync_ops must not be NULL, and must have its arena and warp_count set. */
struct mbarrier_prepass mbarrier_prepass_new(struct arena *arena,
                                             struct reconstruction_options options,
                                             const struct timed_work *work);

/* Fills prepass->sync_ops for `block`, and resolves them. */
void mbarrier_prepass_run(struct mbarrier_prepass *prepass, const struct logged_block *block);

#endif
