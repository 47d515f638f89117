/* Groups the lanes of a warp request by the aligned unit (word, sector or line) that each accesses.
 * Bit k of a mask is lane k. `unit_bytes` is a power of two. */
#ifndef MODELS_MEMORY_LANE_MASKS_H
#define MODELS_MEMORY_LANE_MASKS_H

#include "base/arithmetic.h"
#include "traces/trace.h"

enum { WORD_BYTES = 4, HALF_WARP_LANES = WARP_LANES / 2 };

/* Returns the bytes that each lane accesses, or 1 if the size is unknown. */
static inline uint32_t get_lane_bytes(const struct instruction *instruction)
{
    return MAX(instruction->bytes_per_lane, (uint8_t)1);
}

/* Returns the lanes of `lane_mask` that access the same unit as `lane`. */
static inline uint32_t find_lanes_in_unit(const struct warp_request *request, uint32_t lane_mask,
                                          uint32_t lane, uint32_t unit_bytes)
{
    uint32_t same_unit_mask = 0;

    /* `unit_bytes` is a power of two, so no division is needed. */
    FOR_EACH_LANE (other, lane_mask)
        same_unit_mask |=
            (uint32_t)((request->offsets[other] ^ request->offsets[lane]) < unit_bytes) << other;
    return same_unit_mask;
}

/* Returns the lowest lane of each distinct unit. */
static inline uint32_t find_leader_lanes(const struct warp_request *request, uint32_t lane_mask,
                                         uint32_t unit_bytes)
{
    uint32_t leader_mask = 0, last_unit = 0;

    /* An address above all earlier ones starts a new unit, so ascending addresses need no
     * search. */
    FOR_EACH_LANE (lane, lane_mask) {
        const uint32_t unit = request->offsets[lane] & -unit_bytes;

        if (!leader_mask || unit > last_unit ||
            (unit < last_unit && !find_lanes_in_unit(request, leader_mask, lane, unit_bytes))) {
            leader_mask |= 1U << lane;
            last_unit = MAX(last_unit, unit);
        }
    }
    return leader_mask;
}

static inline int count_units(const struct warp_request *request, uint32_t lane_mask,
                              uint32_t unit_bytes)
{
    return __builtin_popcount(find_leader_lanes(request, lane_mask, unit_bytes));
}

static inline uint32_t make_lane_mask(uint32_t first, uint32_t size)
{
    return (uint32_t)(((1ULL << size) - 1) << first);
}

#endif
