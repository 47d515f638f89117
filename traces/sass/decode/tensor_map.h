/* Decodes a TMA tensor map (CUtensorMap). NVIDIA does not document the layout. The one here is for
 * compute capability 9.0, and was derived from the maps of cuBLAS and cuDNN; each capture checks
 * the decoded sizes against the byte counts that the code's mbarriers expect.
 *
 *     span_bytes = element bytes + sum over axes of (size - 1) x stride_bytes
 */
#ifndef TRACES_SASS_DECODE_TENSOR_MAP_H
#define TRACES_SASS_DECODE_TENSOR_MAP_H

#include "traces/sass/execute/warp_state.h"

enum { TENSOR_MAP_BYTES = 64, MAX_TENSOR_RANK = 5 };

struct tensor_map {
    uint64_t address;
    uint64_t span_bytes, data_bytes; /* the tensor's size with and without the gaps between rows */
    uint32_t box_bytes;              /* that one copy writes to or reads from shared memory */
    uint32_t moved_bytes;            /* the max part of box_bytes that can be inside the tensor */
    int rank;
    struct tensor_axis {
        uint64_t size, stride_bytes;
    } axes[MAX_TENSOR_RANK]; /* by descending stride */
};

/* Returns false if `bank` has no complete, valid tensor map at `offset`. */
bool tensor_map_read(const struct constant_bank *bank, uint64_t offset, struct tensor_map *map);

/* Whether the byte at `offset` from map->address is tensor data, and not in a gap. */
bool tensor_map_contains(const struct tensor_map *map, uint64_t offset);

#endif
