/* Kernel time aggregated by kernel or by NVTX range. The group of a range includes the launches of
 * its nested ranges. Launches outside every range form one group. */
#ifndef SIM_STATS_AGGREGATION_H
#define SIM_STATS_AGGREGATION_H

#include "base/arena.h"
#include "sim/runtime/launch_sequence.h"

enum launch_group_key { GROUP_BY_NOTHING, GROUP_BY_KERNEL, GROUP_BY_RANGE, GROUP_KEY_COUNT };

struct launch_group {
    const char *name;      /* a kernel name or a range path; "" outside every range */
    const char *leaf_name; /* the last component of the path */
    size_t parent_number;  /* index + 1 of an earlier group; 0 for none */
    int depth;             /* the number of enclosing groups */
    int64_t launch_count;
    double total_ns, self_ns; /* self_ns excludes nested groups */
    enum limiter limiter;     /* the limiter with the most time */
};

struct launch_group_list {
    struct launch_group *items; /* ordered by first launch, so independent of the SM count */
    size_t count;
};

/* `times` comes from simulate_launch_sequence(). `durations_ns` is indexed by node. */
struct launch_group_list aggregate_launches(struct arena *arena, const struct trace *trace,
                                            enum launch_group_key key,
                                            const struct launch_time *const *times,
                                            const double *durations_ns);

#endif
