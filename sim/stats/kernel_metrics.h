/* Profiler-style metrics of a launch: scheduler activity, resource use, operation counts and
 * traffic. They are additive, so the metrics of several launches merge by summation. */
#ifndef SIM_STATS_KERNEL_METRICS_H
#define SIM_STATS_KERNEL_METRICS_H

#include "sim/stats/limiter.h"

/* The state of a warp scheduler in one cycle. The first values are those of enum stall_reason. */
enum scheduler_activity {
    ACTIVITY_ISSUE = STALL_REASON_COUNT,
    ACTIVITY_EMPTY,  /* no resident warp: the grid is small, or the SM has finished */
    ACTIVITY_LAUNCH, /* the launch overhead, which an empty kernel also has */
    ACTIVITY_COUNT
};

enum arithmetic_kind {
    ARITHMETIC_FP32,
    ARITHMETIC_FP64,
    ARITHMETIC_FP16,
    ARITHMETIC_TENSOR,
    ARITHMETIC_WARPGROUP,
    ARITHMETIC_INTEGER,
    ARITHMETIC_KIND_COUNT
};

/* The bytes of global loads that reach each level. */
struct load_traffic {
    double requested_bytes, l1_miss_bytes, l2_miss_bytes;
};

struct kernel_metrics {
    double launch_count, duration_ns;
    /* Excludes timing-only launches, which add nothing to the activities, resources, operations and
     * bytes. */
    double simulated_ns;
    double limiter_ns[LIMITER_COUNT];
    double activity_ns[ACTIVITY_COUNT]; /* of the mean scheduler; their sum is simulated_ns */
    double resource_ns[RESOURCE_COUNT]; /* busy time: of the chip, or of the busiest SM */
    /* A trace does not distinguish an add from a multiply-add, or record which lanes are active.
     * Each instruction therefore counts for every thread of its warp, and a floating-point
     * instruction counts as two operations. */
    double operation_counts[ARITHMETIC_KIND_COUNT];
    /* The cycles that one SM takes for the MMA operations, each at the rate of its data type. */
    double mma_sm_cycles[ARITHMETIC_KIND_COUNT];
    double dram_bytes; /* read and written */
    struct load_traffic load_traffic;
    double warp_ns; /* duration x the initial warp count of the mean SM */
    double sm_ns;   /* duration x the number of SMs that get a block */
    struct {
        double duration_ns;
        struct occupancy occupancy;
    } longest_launch;
};

/* The metrics of one launch's simulated time, which excludes the launch overhead. */
const struct kernel_metrics *kernel_metrics_new(struct arena *arena,
                                                const struct kernel_instance *instance,
                                                const struct launch_misses *misses,
                                                const struct kernel_stats *stats);

/* Adds a launch whose total time, possibly anchored, is `ns`. That includes `empty_ns` of launch
 * overhead. */
void kernel_metrics_add_launch(struct kernel_metrics *sum, const struct kernel_metrics *launch,
                               enum limiter limiter, double ns, double empty_ns);

void kernel_metrics_merge(struct kernel_metrics *sum, const struct kernel_metrics *part);

/* For MMAs, the peak is that of the mix of data types in `metrics`. */
double compute_peak_operations_per_ns(const struct card *card, const struct kernel_metrics *metrics,
                                      enum arithmetic_kind kind);

#endif
