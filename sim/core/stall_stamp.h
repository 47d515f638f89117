/* Stall reasons. A stamp packs a cycle and the reason for waiting until that cycle into one
 * integer,
 *
 *     stamp = cycle x 8 + reason
 *
 * so the maximum of several stamps gives both the latest cycle and its reason. */
#ifndef SIM_CORE_STALL_STAMP_H
#define SIM_CORE_STALL_STAMP_H

#include <stdint.h>

/* A cycle later than any real one, small enough to be stamped. */
#define CYCLE_NEVER (INT64_MAX / 16)

/* A warp scheduler's idle cycles are attributed to the stall reason of the next warp that issues.
 */
enum stall_reason {
    STALL_DEPENDENCY,
    STALL_PIPE, /* an arithmetic unit is busy */
    STALL_SHARED,
    STALL_MEMORY,
    STALL_BARRIER,
    STALL_DISPATCH,
    STALL_MEMORY_QUEUE, /* the load/store unit is busy or its queue is full */
    STALL_REASON_COUNT
};

enum { STAMP_REASON_BITS = 3, STAMP_SCALE = 1 << STAMP_REASON_BITS };

static_assert((int)STALL_REASON_COUNT <= (int)STAMP_SCALE, "every reason must fit in a stamp");

static inline int64_t make_stall_stamp(int64_t cycle, enum stall_reason reason)
{
    return cycle * STAMP_SCALE + reason;
}

static inline int64_t get_stamp_cycle(int64_t stamp)
{
    return stamp >> STAMP_REASON_BITS;
}

static inline enum stall_reason get_stamp_reason(int64_t stamp)
{
    return (enum stall_reason)(stamp & (STAMP_SCALE - 1));
}

#endif
