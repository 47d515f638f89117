#include "traces/capture/reconstruct/mbarrier_prepass.h"

static void ignore_request(void *context, uint32_t warp, uint32_t instruction,
                           enum memory_space space, uint32_t lanes, const uint64_t *addresses)
{
    (void)context, (void)warp, (void)instruction, (void)space, (void)lanes, (void)addresses;
}

struct mbarrier_prepass mbarrier_prepass_new(struct arena *arena,
                                             struct reconstruction_options options,
                                             const struct timed_work *work)
{
    options.on_request = ignore_request;
    return (struct mbarrier_prepass){ reconstructor_new(arena, &options),
                                      { .arena = arena },
                                      options.sync_ops,
                                      compute_summary_stride(work_count_blocks(work)) };
}

void mbarrier_prepass_run(struct mbarrier_prepass *prepass, const struct logged_block *block)
{
    struct block_sync_ops *sync_ops = prepass->sync_ops;
    struct reconstruction_totals totals = {};

    sync_ops->is_resolved = false;
    sync_ops->unknown_op_count = 0;
    for (uint32_t warp = 0; warp < sync_ops->warp_count; warp++) {
        sync_ops->ops_by_warp[warp].count = 0;
        prepass->builder.steps.count = 0;
        reconstruct_warp(prepass->reconstructor,
                         block->features.summary_index * prepass->summary_stride, warp,
                         &block->warps[warp], &prepass->builder, &totals);
    }
    sync_ops_resolve(sync_ops);
}
