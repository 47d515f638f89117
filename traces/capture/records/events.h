/* The event that a path run logs each time lanes of a warp reach a patched instruction. The device
 * writes events and path reconstruction reads them, so this header is both C and CUDA. An event is
 * a sequence of 32-bit words:
 *
 *     descriptor, lane mask, warp ID
 *     the SM clock at the start and end of the patch   if EVENT_HAS_CLOCKS
 *     the first active lane's address, low and high    if there is a memory space
 *         and each active lane's offset from it        if EVENT_HAS_OFFSET_LIST
 *         or the lane stride and the row stride        otherwise
 *     each word of a loaded value: once if it is uniform, otherwise for each active lane
 */
#ifndef TRACES_CAPTURE_RECORDS_EVENTS_H
#define TRACES_CAPTURE_RECORDS_EVENTS_H

#include <stdint.h>

#include "traces/host_device.h"

enum { EVENT_DESCRIPTOR, EVENT_LANE_MASK, EVENT_WARP_ID, EVENT_HEADER_WORDS };
enum { EVENT_START_CLOCK = EVENT_HEADER_WORDS, EVENT_END_CLOCK };

enum {
    /* Fields of the EVENT_DESCRIPTOR word. */
    EVENT_INSTRUCTION_MASK = (1 << 20) - 1,
    EVENT_WARP_ENTRY = EVENT_INSTRUCTION_MASK, /* instead of an instruction: the warp starts */
    EVENT_SPACE_SHIFT = 20,                    /* 2 bits: enum memory_space */
    EVENT_HAS_OFFSET_LIST = 1 << 22,
    EVENT_HAS_CLOCKS = 1 << 23,
    EVENT_VALUE_WORDS_SHIFT = 24, /* 3 bits */
    EVENT_UNIFORM_SHIFT = 27,     /* one bit per value word */

    /* Fields of the EVENT_WARP_ID word. */
    EVENT_BLOCK_BITS = 18, /* the block's summary index */
    EVENT_WARP_SHIFT = EVENT_BLOCK_BITS,
    EVENT_ROW_SHIFT = EVENT_WARP_SHIFT + 5, /* log2 of the lanes in a row */

    EVENT_MAX_WORDS = EVENT_HEADER_WORDS + 2 + 2 + 32 + 4 * 32,
};

HOST_AND_DEVICE static inline uint32_t event_get_address_index(uint32_t descriptor)
{
    return EVENT_HEADER_WORDS + (descriptor & EVENT_HAS_CLOCKS ? 2 : 0);
}

/* The index at which value word `word` starts. If `word` is the number of value words, this is the
 * event's size. */
HOST_AND_DEVICE static inline uint32_t event_get_value_index(uint32_t descriptor,
                                                             uint32_t lane_count, uint32_t word)
{
    uint32_t index = event_get_address_index(descriptor);

    if (descriptor >> EVENT_SPACE_SHIFT & 3)
        index += 2 + (descriptor & EVENT_HAS_OFFSET_LIST ? lane_count : 2);
    for (uint32_t i = 0; i < word; i++)
        index += descriptor >> (EVENT_UNIFORM_SHIFT + i) & 1 ? 1 : lane_count;
    return index;
}

HOST_AND_DEVICE static inline uint32_t event_count_value_words(uint32_t descriptor)
{
    const uint32_t word_count = descriptor >> EVENT_VALUE_WORDS_SHIFT & 7;

    return word_count < 4 ? word_count : 4;
}

/* The offset of `lane` from the address of first_lane, for an event without an offset list. */
HOST_AND_DEVICE static inline uint32_t event_compute_lane_offset(uint32_t lane, uint32_t first_lane,
                                                                 uint32_t row_log2,
                                                                 uint32_t lane_stride,
                                                                 uint32_t row_stride)
{
    const uint32_t column_mask = (1U << row_log2) - 1;

    return ((lane & column_mask) - (first_lane & column_mask)) * lane_stride +
           ((lane >> row_log2) - (first_lane >> row_log2)) * row_stride;
}

#endif
