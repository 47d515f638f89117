/* Adaptive sampling of the lines that a program's launches access. The sampling rate halves
 * whenever the sample is full, so its size is independent of the data size. */
#ifndef TRACES_ACCEL_SIM_FOOTPRINT_H
#define TRACES_ACCEL_SIM_FOOTPRINT_H

#include "traces/locality/line_access_set.h"

/* The first access to some sectors of a line within one grid slice. */
struct sampled_access {
    uint64_t line_address;
    uint64_t issued_count; /* the number of instructions that the warp had issued */
    uint32_t launch_index, block_index, instruction_id;
    uint8_t warp_index, sector_mask;
    bool is_write;
};

/* Set `arena` and zero the rest. */
struct footprint_sampler {
    struct arena *arena;
    uint32_t sample_shift;
    VEC(struct sampled_access) accesses; /* sorted by launch_index */

    /* State of the launch being read. */
    uint32_t launch_index, blocks_per_slice;
    size_t first_access_index;
    struct arena *dedup_arena;
    struct hash_map recorded_sector_masks; /* keyed by a group of lines, grid slice and is_write */
};

void footprint_begin_launch(struct footprint_sampler *footprint, uint32_t launch_index,
                            int64_t block_count);

/* `access` supplies every field except launch_index, line and sector_mask. */
void footprint_add_request(struct footprint_sampler *footprint, struct sampled_access access,
                           uint32_t lane_mask, const uint64_t *addresses);

void footprint_end_launch(struct footprint_sampler *footprint, bool keep);

#endif
