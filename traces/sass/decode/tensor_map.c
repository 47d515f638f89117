#include "traces/sass/decode/tensor_map.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

static constexpr double MAX_SPAN_BYTES = 0x1p48;

struct tensor_map_layout {
    uint64_t address;
    /* Bit 0: im2col; bits 4 to 6: the rank - 1; bits 7 to 10: the element type. */
    uint32_t format;
    uint32_t strides[MAX_TENSOR_RANK - 1]; /* from the second axis on, in units of 16 bytes */
    uint32_t stride_high_bits;             /* four more bits of each stride */
    uint32_t sizes[MAX_TENSOR_RANK];       /* size - 1, as in box_sizes */
    uint8_t element_strides[3];
    uint8_t box_sizes[MAX_TENSOR_RANK];
    uint32_t pixel_count; /* im2col: ten bits that replace all box sizes but the first */
};

static_assert(sizeof(struct tensor_map_layout) == TENSOR_MAP_BYTES, "the layout has no padding");

static int compare_by_descending_stride(const void *a, const void *b)
{
    return COMPARE(((const struct tensor_axis *)b)->stride_bytes,
                   ((const struct tensor_axis *)a)->stride_bytes);
}

bool tensor_map_read(const struct constant_bank *bank, uint64_t offset, struct tensor_map *map)
{
    static const uint8_t bytes_per_type[16] = { 1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4 };
    struct tensor_map_layout layout;

    if (offset > bank->byte_count || bank->byte_count - offset < sizeof layout)
        return false;
    memcpy(&layout, bank->bytes + offset, sizeof layout);

    const bool is_im2col = layout.format & 1;
    const int rank = (int)(layout.format >> 4 & 7) + 1;
    const double element_bytes = bytes_per_type[layout.format >> 7 & 15];
    double box_bytes = element_bytes * (is_im2col ? (layout.pixel_count & 1023) + 1 : 1);
    double moved_bytes = box_bytes;
    double span_bytes = element_bytes;
    double data_bytes = element_bytes;

    if (rank > MAX_TENSOR_RANK || element_bytes == 0 || layout.address == 0)
        return false;
    *map = (struct tensor_map){ .address = layout.address };
    for (int i = 0; i < rank; i++) {
        const uint64_t size = layout.sizes[i] + 1ULL;
        const uint64_t stride_bytes =
            i ? ((uint64_t)(layout.stride_high_bits >> 4 * (i - 1) & 15) << 32 |
                 layout.strides[i - 1]) *
                    16
              : (uint64_t)element_bytes;
        const uint64_t box_size = i && is_im2col ? 1 : layout.box_sizes[i] + 1U;

        box_bytes *= (double)box_size;
        moved_bytes *= (double)MIN(box_size, size);
        if (stride_bytes == 0 || size == 1)
            continue;
        span_bytes += (double)(size - 1) * (double)stride_bytes;
        data_bytes *= (double)size;
        map->axes[map->rank++] = (struct tensor_axis){ size, stride_bytes };
    }
    if (box_bytes > MAX_COPY_BYTES || span_bytes > MAX_SPAN_BYTES)
        return false;
    qsort(map->axes, (size_t)map->rank, sizeof *map->axes, compare_by_descending_stride);
    map->box_bytes = (uint32_t)box_bytes;
    map->moved_bytes = (uint32_t)moved_bytes;
    map->span_bytes = (uint64_t)span_bytes;
    map->data_bytes = (uint64_t)MIN(data_bytes, span_bytes);
    return true;
}

bool tensor_map_contains(const struct tensor_map *map, uint64_t offset)
{
    for (int i = 0; i < map->rank && map->data_bytes < map->span_bytes; i++) {
        if (offset / map->axes[i].stride_bytes >= map->axes[i].size)
            return false;
        offset %= map->axes[i].stride_bytes;
    }
    return offset < map->span_bytes;
}
