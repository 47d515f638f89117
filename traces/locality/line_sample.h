/* Hash-based spatial sampling of cache lines, for tracking reuse between blocks. Valid C and
 * CUDA. */
#ifndef TRACES_LOCALITY_LINE_SAMPLE_H
#define TRACES_LOCALITY_LINE_SAMPLE_H

#include <stdint.h>

#include "traces/host_device.h"

enum {
    MAX_SAMPLE_SHIFT = 24,
    GRID_SLICE_COUNT = 256, /* a sampled sector is recorded once per slice of the grid */
};

/* Whether `line` is the one sampled line in its aligned group of 2^shift. Each of its low `shift`
 * bits must match a hash of the bits above it, so a larger shift selects a subset of the same
 * lines, and a contiguous range is sampled with no statistical error. */
HOST_AND_DEVICE static inline int line_is_sampled(uint64_t line, uint32_t shift)
{
    for (uint32_t bit = 0; bit < shift; bit++) {
        uint64_t hash = ((line >> bit >> 1) + ((uint64_t)(bit + 1) << 56)) * 0x9e3779b97f4a7c15U;

        hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
        if ((hash >> 63 ^ line >> bit) & 1)
            return 0;
    }
    return 1;
}

#endif
