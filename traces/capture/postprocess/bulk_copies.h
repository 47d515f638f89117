/* The global memory accesses of a launch's bulk (TMA) copies. Their addresses are not logged, so
 * each tensor is assumed to be traversed once, uniformly over the launch, up to its footprint:
 *
 *     footprint = min(bytes copied per block x block count, tensor size)
 *
 * All further copies of the tensor hit in L2. */
#ifndef TRACES_CAPTURE_POSTPROCESS_BULK_COPIES_H
#define TRACES_CAPTURE_POSTPROCESS_BULK_COPIES_H

#include "traces/capture/reconstruct/mbarrier_matching.h"
#include "traces/locality/line_access_set.h"
#include "traces/locality/reuse_profile.h"

struct bulk_tensor {
    struct tensor_map map; /* for linear copies, the observed range; spans 0 bytes if unknown */
    uint32_t instruction_index; /* whose memory profile represents all copies of the tensor */
    bool is_written;
    double copied_bytes; /* by the reconstructed blocks */
};

/* Initialize `arena` and zero the other fields. */
struct bulk_copy_profile {
    struct arena *arena;
    VEC(struct bulk_tensor) tensors;
    uint32_t reconstructed_block_count;
    uint32_t unsized_copy_count; /* copies that are omitted because their size is unknown */
};

/* Accumulates the resolved copies of `block`, and sets each copy's instruction to its tensor's. */
void bulk_copies_add_block(struct bulk_copy_profile *bulk, struct block_sync_ops *block,
                           const struct constant_bank *parameters, const struct instruction *code);

void bulk_copies_add_memory_profiles(const struct bulk_copy_profile *bulk,
                                     struct reuse_profiler *profile);

/* The bytes of `tensor` that a grid of block_count blocks accesses. */
double bulk_copies_compute_footprint(const struct bulk_copy_profile *bulk,
                                     const struct bulk_tensor *tensor, int64_t block_count);

/* The launch of `accesses` must already have its memory profiles. */
void bulk_copies_add_line_accesses(const struct bulk_copy_profile *bulk, struct line_sample sample,
                                   struct line_access_set *accesses);

#endif
