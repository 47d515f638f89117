/* The hardware resources that have a throughput limit, and a launch's demand on each. They are the
 * first values of enum limiter, so that one index serves both. */
#ifndef MODELS_SYSTEM_RESOURCES_H
#define MODELS_SYSTEM_RESOURCES_H

enum limiter {
    LIMITER_DRAM,
    LIMITER_L2,
    LIMITER_ATOMICS,
    LIMITER_CHIP_DISPATCH,
    CHIP_RESOURCE_COUNT, /* the resources above are shared by all SMs */
    LIMITER_FP32 = CHIP_RESOURCE_COUNT,
    LIMITER_FP64,
    LIMITER_FP16,
    LIMITER_INTEGER,
    LIMITER_SFU,
    LIMITER_TENSOR,
    LIMITER_CONSTANT,
    LIMITER_SHARED,
    LIMITER_LOAD_STORE, /* replaces LIMITER_L1 on a card without an L1 */
    LIMITER_L1,
    LIMITER_PORT,
    LIMITER_SM_DISPATCH,
    LIMITER_ISSUE,
    RESOURCE_COUNT, /* the limiters below are not resources */
    LIMITER_ALU_LATENCY = RESOURCE_COUNT,
    LIMITER_SHARED_LATENCY,
    LIMITER_MEMORY_LATENCY,
    LIMITER_BARRIER,
    LIMITER_LAUNCH,
    LIMITER_NOT_SIMULATED, /* for a timing-only launch */
    LIMITER_COUNT
};

/* The cycles for which a launch occupies each resource: of the chip, or of the busiest SM. */
struct resource_demand {
    double busy_cycles[RESOURCE_COUNT];
    double l2_read_cycles; /* the part of busy_cycles[LIMITER_L2] that loads take */
    double barrier_cycles; /* of the unit that counts barrier arrivals */
};

#endif
