#include "sim/stats/resource_demand.h"

#include "sim/core/block_scheduler.h"

static void add_pipe_demand(const struct kernel_instance *instance, double blocks_per_sm,
                            struct resource_demand *demand)
{
    static const enum limiter limiter_by_pipe[PIPE_COUNT] = {
        [PIPE_NONE] = LIMITER_ISSUE,      [PIPE_FP32] = LIMITER_FP32,
        [PIPE_FP64] = LIMITER_FP64,       [PIPE_FP16] = LIMITER_FP16,
        [PIPE_INTEGER] = LIMITER_INTEGER, [PIPE_INT_MUL] = LIMITER_INTEGER,
        [PIPE_SFU] = LIMITER_SFU,         [PIPE_TENSOR] = LIMITER_TENSOR,
        [PIPE_SPECIAL] = LIMITER_ISSUE,   [PIPE_CONSTANT] = LIMITER_CONSTANT,
        [PIPE_MEMORY] = LIMITER_L1,
    };
    struct block_unit_usage usage = instance->decoded_kernel->unit_usage;
    double *cycles = usage.pipe_cycles;

    /* A pipe that executes both integer and floating-point instructions is reported as the kind
     * that uses it more. */
    if (instance->card->sm.int_on_fp32 && 2 * usage.float_cycles < cycles[PIPE_FP32]) {
        cycles[PIPE_INTEGER] = cycles[PIPE_FP32];
        cycles[PIPE_FP32] = 0;
    }
    for (int pipe = 0; pipe < PIPE_COUNT; pipe++)
        demand->busy_cycles[limiter_by_pipe[pipe]] =
            MAX(demand->busy_cycles[limiter_by_pipe[pipe]],
                cycles[pipe] * blocks_per_sm / (double)instance->card->sm.schedulers);
}

static void add_memory_demand(const struct kernel_instance *instance, double blocks_per_sm,
                              struct resource_demand *demand)
{
    const struct decoded_kernel *decoded = instance->decoded_kernel;
    const struct memory_latencies latencies = compute_memory_latencies(instance->card);
    const double block_count = (double)instance->grid.block_count;
    double queue_cycles[CHIP_QUEUE_COUNT] = {};
    const double barrier_count = decoded->unit_usage.barrier_arrival_count /
                                 launch_get_warps_per_block(instance->grid.launch);
    double shared_cycles = barrier_count * instance->card->l1.barrier_cycles;
    double global_cycles = 0;
    double request_port_cycles = 0;
    double response_port_cycles = 0;

    for (uint32_t i = 0; i < decoded->memory_op_count; i++) {
        const struct access_cost *access = &instance->access_costs.accesses[i];
        const double request_count = decoded->memory_ops[i].execution_count;
        const double latency_sum =
            access->l1_miss_fraction * latencies.l2_cycles +
            access->pending_fraction * (latencies.dram_cycles - latencies.l2_cycles);

        /* Asynchronous copies into shared memory hardly delay the operands of warpgroup MMAs. */
        if (!decoded->has_warpgroup_mma ||
            decoded->launch_profile->kernel->code[decoded->memory_ops[i].instruction_index].op !=
                OP_ASYNC_COPY)
            *(decoded->memory_ops[i].is_global ? &global_cycles : &shared_cycles) +=
                request_count * access->l1_cycles;
        request_port_cycles +=
            request_count * access->l1_miss_fraction * access->request_port_cycles;
        response_port_cycles +=
            request_count * MAX(access->l1_miss_fraction * access->response_port_cycles,
                                access->in_flight_fraction * latency_sum);
        if (access->response_port_cycles > 0)
            demand->l2_read_cycles += block_count * request_count * access->l1_miss_fraction *
                                      access->queue_cycles[CHIP_QUEUE_L2];
        for (int queue = 0; queue < CHIP_QUEUE_COUNT; queue++)
            queue_cycles[queue] +=
                block_count * request_count * access->queue_cycles[queue] *
                (queue == CHIP_QUEUE_DRAM ? access->dram_fraction : access->l1_miss_fraction);
    }

    /* L1 and shared memory are one unit, which is reported as the one that uses it more. */
    const double unit_cycles =
        MAX(demand->busy_cycles[LIMITER_L1], blocks_per_sm * (shared_cycles + global_cycles));
    const enum limiter global_limiter =
        instance->card->l1.bytes > 0 ? LIMITER_L1 : LIMITER_LOAD_STORE;
    demand->busy_cycles[LIMITER_L1] = 0;
    demand->busy_cycles[shared_cycles > global_cycles ? LIMITER_SHARED : global_limiter] =
        unit_cycles;
    demand->busy_cycles[LIMITER_PORT] =
        blocks_per_sm * MAX(request_port_cycles, response_port_cycles);
    demand->busy_cycles[LIMITER_L2] = queue_cycles[CHIP_QUEUE_L2];
    demand->busy_cycles[LIMITER_DRAM] = queue_cycles[CHIP_QUEUE_DRAM];
    demand->busy_cycles[LIMITER_ATOMICS] =
        MAX(queue_cycles[CHIP_QUEUE_ATOMICS], queue_cycles[CHIP_QUEUE_HOT_LINE]);
}

struct resource_demand compute_resource_demand(const struct kernel_instance *instance)
{
    const struct grid_assignment assignment = get_grid_assignment(instance);
    const double blocks_per_sm = (double)count_busiest_sm_blocks(&assignment);
    struct resource_demand demand = {};

    add_pipe_demand(instance, blocks_per_sm, &demand);
    add_memory_demand(instance, blocks_per_sm, &demand);
    demand.barrier_cycles = blocks_per_sm *
                            instance->decoded_kernel->unit_usage.barrier_arrival_count *
                            instance->card->sm.barrier_cycles_per_warp;
    demand.busy_cycles[LIMITER_SM_DISPATCH] =
        (blocks_per_sm - 1) * get_sm_dispatch_interval_cycles(instance, 0);
    demand.busy_cycles[LIMITER_CHIP_DISPATCH] =
        (double)(instance->grid.block_count - 1) * instance->card->dispatch.chip_cycles;
    return demand;
}

double get_max_demand_cycles(const struct resource_demand *demand, int first, int end)
{
    double cycles = 0;

    for (int resource = first; resource < end; resource++)
        cycles = MAX(cycles, demand->busy_cycles[resource]);
    return cycles;
}
