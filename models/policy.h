/* Warp scheduling policies. A sub-core keeps its warps in order of arrival, and a set of warps is a
 * mask in which bit 0 is the oldest. A new policy is a function here and a row of POLICIES.
 *
 * A policy returns the position of the warp to issue from, which must be in `ready`. `ready` is
 * never 0. `last` is the bit of the warp that issued last (or 0), and `greedy` equals `last` unless
 * that warp yielded. Policies are inline because one runs for every instruction. */
#ifndef MODELS_POLICY_H
#define MODELS_POLICY_H

#include <stdint.h>

#include "base/arithmetic.h"

struct warp_sets {
    uint64_t ready, last, greedy;
};

static inline int oldest_of(uint64_t warps)
{
    return __builtin_ctzll(warps);
}

static inline int youngest_of(uint64_t warps)
{
    return floor_log2(warps);
}

static inline int greedy_then_youngest(struct warp_sets warps)
{
    return youngest_of(warps.ready & warps.greedy ? warps.greedy : warps.ready);
}

static inline int greedy_then_oldest(struct warp_sets warps)
{
    return oldest_of(warps.ready & warps.greedy ? warps.greedy : warps.ready);
}

static inline int round_robin(struct warp_sets warps)
{
    const uint64_t later = warps.ready & -(warps.last << 1);

    return oldest_of(later ? later : warps.ready);
}

/* The constant, the value of sm.policy, and the function. */
#define POLICIES(ROW)                                                                              \
    ROW(POLICY_GREEDY_YOUNGEST, "greedy-then-youngest", greedy_then_youngest)                      \
    ROW(POLICY_GREEDY_OLDEST, "greedy-then-oldest", greedy_then_oldest)                            \
    ROW(POLICY_ROUND_ROBIN, "round-robin", round_robin)

#define POLICY_CONSTANT(constant, name, function) constant,
#define POLICY_NAME(constant, name, function) name,
#define POLICY_CASE(constant, name, function)                                                      \
    case constant:                                                                                 \
        return function(warps);

enum scheduler_policy { POLICIES(POLICY_CONSTANT) POLICY_COUNT };

static inline int policy_select_warp(enum scheduler_policy policy, uint64_t ready, uint64_t last,
                                     uint64_t greedy)
{
    const struct warp_sets warps = { ready, last, greedy };

    switch (policy) {
    default: /* a card holds no other value */
        POLICIES(POLICY_CASE)
    }
}

#endif
