#include "sim/stats/limiter.h"

#include <string.h>

#include "sim/stats/resource_demand.h"

static const struct {
    const char *name, *description;
} LIMITERS[LIMITER_COUNT] = {
    [LIMITER_DRAM] = { "dram", "DRAM bandwidth" },
    [LIMITER_L2] = { "l2", "L2 bandwidth" },
    [LIMITER_ATOMICS] = { "atomics", "the rate of global atomics" },
    [LIMITER_CHIP_DISPATCH] = { "chip-dispatch", "the rate at which the chip starts blocks" },
    [LIMITER_FP32] = { "fp32", "FP32 throughput" },
    [LIMITER_FP64] = { "fp64", "FP64 throughput" },
    [LIMITER_FP16] = { "fp16", "FP16 throughput" },
    [LIMITER_INTEGER] = { "integer", "integer throughput" },
    [LIMITER_SFU] = { "sfu", "special-function throughput" },
    [LIMITER_TENSOR] = { "tensor", "tensor-core throughput" },
    [LIMITER_CONSTANT] = { "constant", "constant-memory throughput" },
    [LIMITER_SHARED] = { "shared", "shared-memory bandwidth" },
    [LIMITER_LOAD_STORE] = { "load-store", "load/store throughput" },
    [LIMITER_L1] = { "l1", "L1 throughput" },
    [LIMITER_PORT] = { "sm-port", "the bandwidth of an SM's link to memory" },
    [LIMITER_SM_DISPATCH] = { "sm-dispatch", "the rate at which an SM starts blocks" },
    [LIMITER_ISSUE] = { "issue", "the instruction issue rate" },
    [LIMITER_ALU_LATENCY] = { "alu-latency", "the latency of dependent instructions" },
    [LIMITER_SHARED_LATENCY] = { "shared-latency", "the latency of the SM's on-chip memory" },
    [LIMITER_MEMORY_LATENCY] = { "memory-latency", "the latency of global memory" },
    [LIMITER_BARRIER] = { "barrier", "waiting at barriers" },
    [LIMITER_LAUNCH] = { "launch", "the fixed cost of a launch" },
    [LIMITER_NOT_SIMULATED] = { "not-simulated", "work that was timed but not simulated" },
};

const char *limiter_get_name(enum limiter limiter)
{
    return LIMITERS[limiter].name;
}

const char *limiter_get_description(const char *name)
{
    for (int i = 0; i < LIMITER_COUNT; i++)
        if (strcmp(LIMITERS[i].name, name) == 0)
            return LIMITERS[i].description;
    return name;
}

static enum limiter find_busiest_resource(const struct card *card,
                                          const struct resource_demand *demand, double cycles)
{
    enum limiter busiest = 0;

    for (enum limiter i = 1; i < LIMITER_ISSUE; i++)
        if (demand->busy_cycles[i] > demand->busy_cycles[busiest])
            busiest = i;
    if (demand->busy_cycles[LIMITER_ISSUE] * card->model.limiter.issue_discount >
        demand->busy_cycles[busiest])
        busiest = LIMITER_ISSUE;

    /* An SM's pipes are idle while its blocks start and end, whereas a chip resource keeps serving
     * other SMs. So an unsaturated chip resource must be clearly busier than every pipe. */

    const double max_cycles = demand->busy_cycles[busiest];
    enum limiter pipe = LIMITER_FP32;
    for (enum limiter i = pipe; i <= LIMITER_TENSOR; i++)
        if (demand->busy_cycles[i] > demand->busy_cycles[pipe])
            pipe = i;
    return busiest < CHIP_RESOURCE_COUNT &&
                   max_cycles < card->model.limiter.saturated_fraction * cycles &&
                   demand->busy_cycles[pipe] > card->model.limiter.near_fraction * max_cycles
               ? pipe
               : busiest;
}

/* Returns `fallback` if no resource is busy for limiter.busy_fraction of `cycles`. */
static enum limiter find_saturated_resource(const struct card *card,
                                            const struct resource_demand *demand, double cycles,
                                            enum limiter fallback)
{
    const double max_cycles = get_max_demand_cycles(demand, 0, RESOURCE_COUNT);

    if (MAX(max_cycles, demand->barrier_cycles) < card->model.limiter.busy_fraction * cycles)
        return fallback;
    return demand->barrier_cycles > max_cycles ? LIMITER_BARRIER
                                               : find_busiest_resource(card, demand, cycles);
}

enum limiter find_limiter(const struct card *card, const struct resource_demand *demand,
                          const struct kernel_stats *stats)
{
    const enum limiter busiest = find_busiest_resource(card, demand, stats->cycles);
    const enum limiter limiter_by_reason[STALL_REASON_COUNT] = {
        [STALL_DEPENDENCY] = LIMITER_ALU_LATENCY, [STALL_PIPE] = busiest,
        [STALL_SHARED] = LIMITER_SHARED_LATENCY,  [STALL_MEMORY] = LIMITER_MEMORY_LATENCY,
        [STALL_BARRIER] = LIMITER_BARRIER,        [STALL_DISPATCH] = LIMITER_SM_DISPATCH,
    };
    double stall_cycles[STALL_REASON_COUNT];
    enum stall_reason longest = 0;

    if (stats->cycles < card->dispatch.empty_kernel_ns * card->sm.clock_mhz / 1000)
        return LIMITER_LAUNCH;
    /* Both are throughput stalls, so they compete with the latency stalls as one reason. */
    memcpy(stall_cycles, stats->stall_cycles, sizeof stall_cycles);
    stall_cycles[STALL_PIPE] += stall_cycles[STALL_MEMORY_QUEUE];
    stall_cycles[STALL_MEMORY_QUEUE] = 0;
    for (enum stall_reason reason = 1; reason < STALL_REASON_COUNT; reason++)
        if (stall_cycles[reason] > stall_cycles[longest])
            longest = reason;
    return find_saturated_resource(card, demand, stats->cycles, limiter_by_reason[longest]);
}

enum limiter revise_anchored_limiter(const struct card *card, enum limiter limiter,
                                     const struct resource_demand *demand, double cycles)
{
    const bool is_stall = limiter == LIMITER_SM_DISPATCH ||
                          (limiter >= LIMITER_ALU_LATENCY && limiter <= LIMITER_BARRIER);

    return is_stall ? find_saturated_resource(card, demand, cycles, limiter) : limiter;
}

enum limiter limiter_find_dominant(const double *limiter_ns)
{
    enum limiter dominant = 0;

    for (enum limiter i = 1; i < LIMITER_COUNT; i++)
        if (limiter_ns[i] > limiter_ns[dominant])
            dominant = i;
    return dominant;
}
