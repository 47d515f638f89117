#include "sim/stats/kernel_metrics.h"

#include <math.h>

#include "models/sm/tensor_rates.h"
#include "sim/stats/resource_demand.h"

/* A multiply-add is two operations, and an FP16 instruction does two of them. */
static const double OPERATIONS_PER_LANE[ARITHMETIC_KIND_COUNT] = {
    [ARITHMETIC_FP32] = 2,   [ARITHMETIC_FP64] = 2,      [ARITHMETIC_FP16] = 4,
    [ARITHMETIC_TENSOR] = 2, [ARITHMETIC_WARPGROUP] = 2, [ARITHMETIC_INTEGER] = 1,
};

double compute_peak_operations_per_ns(const struct card *card, const struct kernel_metrics *metrics,
                                      enum arithmetic_kind kind)
{
    const double mma_lanes = metrics->mma_sm_cycles[kind] > 0
                                 ? metrics->operation_counts[kind] / OPERATIONS_PER_LANE[kind] /
                                       metrics->mma_sm_cycles[kind]
                                 : 0;
    const double lanes[ARITHMETIC_KIND_COUNT] = {
        [ARITHMETIC_FP32] = card->fp32.lanes,
        [ARITHMETIC_FP64] = card->fp64.lanes,
        /* Without an FP16 pipe, a packed pair takes two FP32 instructions. */
        [ARITHMETIC_FP16] = card->fp16.lanes > 0 ? card->fp16.lanes : card->fp32.lanes / 2,
        [ARITHMETIC_TENSOR] = mma_lanes,
        [ARITHMETIC_WARPGROUP] = card->sm.warpgroup_clock_share * mma_lanes,
        [ARITHMETIC_INTEGER] =
            card->integer.lanes + (card->sm.int_on_fp32 ? 0 : card->int_mul.lanes),
    };

    return OPERATIONS_PER_LANE[kind] * lanes[kind] * (double)card->chip.sms * card->sm.clock_mhz /
           1000;
}

/* Returns ARITHMETIC_KIND_COUNT if `op` is not arithmetic. */
static enum arithmetic_kind get_arithmetic_kind(enum op_class op)
{
    switch (op) {
    case OP_FP32:
        return ARITHMETIC_FP32;
    case OP_FP64:
        return ARITHMETIC_FP64;
    case OP_FP16:
        return ARITHMETIC_FP16;
    case OP_TENSOR:
        return ARITHMETIC_TENSOR;
    case OP_WARPGROUP_MMA:
    case OP_WARPGROUP_MMA_COMMIT:
        return ARITHMETIC_WARPGROUP;
    case OP_INT:
    case OP_INT_MUL:
    case OP_INT_ON_MUL:
        return ARITHMETIC_INTEGER;
    default:
        return ARITHMETIC_KIND_COUNT;
    }
}

/* Adds the operation counts to `metrics`. Returns the mean issue cycles per instruction. */
static double count_instructions(const struct kernel_instance *instance,
                                 struct kernel_metrics *metrics)
{
    const struct launch_profile *work = instance->decoded_kernel->launch_profile;
    const double threads_per_warp = (double)launch_get_threads_per_block(work->launch) /
                                    launch_get_warps_per_block(work->launch);
    double issue_cycles = 0;
    double total_count = 0;

    for (uint32_t i = 0; i < work->kernel->instruction_count; i++) {
        const struct instruction *instruction = &work->kernel->code[i];
        const enum arithmetic_kind kind = get_arithmetic_kind(instruction->op);
        const double count = (double)instance->grid.block_count * profile_count_executions(work, i);
        const bool is_mma = instruction_is_mma(instruction);
        const int vector_length = kind == ARITHMETIC_FP32 ? MAX(instruction->amount, 1) : 1;
        const double lanes =
            is_mma ? tensor_count_multiply_adds(instruction) : threads_per_warp * vector_length;

        if (is_mma && count > 0)
            metrics->mma_sm_cycles[kind] +=
                count * lanes / tensor_get_rate(instance->card, instruction).lanes_per_sm;
        if (kind != ARITHMETIC_KIND_COUNT)
            metrics->operation_counts[kind] += count * lanes * OPERATIONS_PER_LANE[kind];
        issue_cycles += count * instance->decoded_kernel->ops[0][i].issue_cycles;
        total_count += count;
    }
    return total_count > 0 ? issue_cycles / total_count : 1;
}

/* Access costs are in cycles. On a card whose DRAM and port transfer one byte per cycle at full
 * efficiency, they equal byte counts. */
static const struct access_cost *compute_access_bytes(struct arena *arena,
                                                      const struct kernel_instance *instance,
                                                      const struct launch_misses *misses)
{
    struct card card = *instance->card;

    card.dram.gbytes_per_s = card.sm.clock_mhz / 1000;
    card.dram.read_efficiency = card.dram.write_efficiency = card.dram.mixed_efficiency = 1;
    card.dram.scattered_efficiency = INFINITY;
    card.l1.read_bytes_per_cycle = 1;
    return access_cost_table_new(arena, &card, instance->decoded_kernel, instance->grid.block_count,
                                 misses)
        .accesses;
}

/* The misses without the traffic that they induce: fills of adjacent sectors, and write-backs. */
static struct launch_misses get_demand_misses(struct arena *arena,
                                              const struct kernel_instance *instance,
                                              const struct launch_misses *misses)
{
    const uint32_t count = instance->grid.launch->memory_profile_count;
    const struct launch_misses demand_misses = {
        .reads = arena_copy(arena, misses->reads, count, sizeof *misses->reads),
    };

    for (uint32_t i = 0; i < count; i++)
        demand_misses.reads[i].bytes = demand_misses.reads[i].used_bytes;
    return demand_misses;
}

static void count_bytes(const struct kernel_instance *instance, const struct launch_misses *misses,
                        struct kernel_metrics *metrics)
{
    struct arena *scratch = arena_new();
    const struct launch_misses demand_misses = get_demand_misses(scratch, instance, misses);
    const struct access_cost *moved = compute_access_bytes(scratch, instance, misses);
    const struct access_cost *demanded = compute_access_bytes(scratch, instance, &demand_misses);

    for (uint32_t i = 0; i < instance->decoded_kernel->memory_op_count; i++) {
        const struct memory_op *op = &instance->decoded_kernel->memory_ops[i];
        const enum op_class kind =
            instance->decoded_kernel->launch_profile->kernel->code[op->instruction_index].op;
        const double request_count = (double)instance->grid.block_count * op->execution_count;
        const double l1_miss_bytes =
            demanded[i].l1_miss_fraction * demanded[i].response_port_cycles;

        metrics->dram_bytes +=
            request_count * moved[i].dram_fraction * moved[i].queue_cycles[CHIP_QUEUE_DRAM];
        if (!op->is_global || (kind != OP_LOAD && kind != OP_ASYNC_COPY))
            continue;
        metrics->load_traffic.requested_bytes += request_count * op->cost.bytes;
        metrics->load_traffic.l1_miss_bytes += request_count * l1_miss_bytes;
        metrics->load_traffic.l2_miss_bytes +=
            request_count *
            MIN(demanded[i].dram_fraction * demanded[i].queue_cycles[CHIP_QUEUE_DRAM],
                l1_miss_bytes);
    }
    arena_free(scratch);
}

/* Issue cycles come from instruction counts. Stall cycles are scaled up from the simulated warps,
 * and limited to the fraction of time for which the grid gives a scheduler a warp. */
static void attribute_scheduler_time(const struct kernel_instance *instance,
                                     const struct kernel_stats *stats, double cycles_per_issue,
                                     struct kernel_metrics *metrics)
{
    const double sm_count = (double)instance->card->chip.sms;
    const double scheduler_count = (double)instance->card->sm.schedulers;
    const double max_block_count =
        (double)divide_round_up(instance->grid.block_count, instance->card->chip.sms);
    const double max_warp_count =
        MIN(max_block_count, instance->decoded_kernel->occupancy.blocks_per_sm) *
        launch_get_warps_per_block(instance->grid.launch);
    const double occupied_fraction = (double)instance->grid.block_count /
                                     (max_block_count * sm_count) *
                                     MIN(max_warp_count / scheduler_count, 1.0);
    /* The fraction of the chip's scheduler cycles that one cycle per instruction would use. */
    const double scale =
        grid_sum_over_blocks(&instance->grid,
                             get_instance_paths(instance)->class_instruction_counts) /
        (sm_count * scheduler_count * stats->cycles);
    const double issue_fraction = MIN(scale * cycles_per_issue, 1.0);
    double stall_cycles = 0;

    for (int reason = 0; reason < STALL_REASON_COUNT; reason++)
        stall_cycles += stats->stall_cycles[reason];

    const double stall_fraction = MIN(scale * stall_cycles / MAX(stats->instruction_count, 1.0),
                                      MAX(occupied_fraction - issue_fraction, 0.0));
    for (int reason = 0; reason < STALL_REASON_COUNT && stall_cycles > 0; reason++)
        metrics->activity_ns[reason] =
            metrics->duration_ns * stall_fraction * stats->stall_cycles[reason] / stall_cycles;
    metrics->activity_ns[ACTIVITY_ISSUE] = metrics->duration_ns * issue_fraction;
    metrics->activity_ns[ACTIVITY_EMPTY] =
        metrics->duration_ns * MAX(1 - issue_fraction - stall_fraction, 0.0);
}

const struct kernel_metrics *kernel_metrics_new(struct arena *arena,
                                                const struct kernel_instance *instance,
                                                const struct launch_misses *misses,
                                                const struct kernel_stats *stats)
{
    struct kernel_metrics *metrics = ARENA_NEW(arena, struct kernel_metrics, 1);
    const struct resource_demand demand = compute_resource_demand(instance);
    const struct occupancy *occupancy = &instance->decoded_kernel->occupancy;
    const double ns_per_cycle = 1000 / instance->card->sm.clock_mhz;
    const double sm_count = (double)instance->card->chip.sms;
    const double block_count = (double)instance->grid.block_count;
    /* A launch with no instructions needs a nonzero duration, because the sums are weighted by
     * time. */
    struct kernel_stats clamped_stats = *stats;

    clamped_stats.cycles = MAX(clamped_stats.cycles, 1.0);
    metrics->duration_ns = clamped_stats.cycles * ns_per_cycle;
    metrics->warp_ns =
        metrics->duration_ns *
        MIN(block_count / sm_count * launch_get_warps_per_block(instance->grid.launch),
            occupancy->warps_per_sm);
    metrics->longest_launch.occupancy = *occupancy;
    metrics->sm_ns = metrics->duration_ns * MIN(block_count, sm_count);
    if (instance->grid.launch->is_timing_only)
        return metrics;
    for (int i = 0; i < RESOURCE_COUNT; i++)
        metrics->resource_ns[i] = demand.busy_cycles[i] * ns_per_cycle;
    count_bytes(instance, misses, metrics);
    attribute_scheduler_time(instance, &clamped_stats, count_instructions(instance, metrics),
                             metrics);
    return metrics;
}

void kernel_metrics_add_launch(struct kernel_metrics *sum, const struct kernel_metrics *launch,
                               enum limiter limiter, double ns, double empty_ns)
{
    const double simulated_ns = limiter == LIMITER_NOT_SIMULATED ? 0 : ns;
    const double busy_ns = MAX(simulated_ns - empty_ns, 0.0);
    const double time_scale = ns / launch->duration_ns;
    struct kernel_metrics timed = *launch;

    timed.launch_count = 1;
    timed.duration_ns = timed.longest_launch.duration_ns = ns;
    timed.simulated_ns = simulated_ns;
    timed.limiter_ns[limiter] = ns;
    for (int i = 0; i < ACTIVITY_COUNT; i++)
        timed.activity_ns[i] *= busy_ns / launch->duration_ns;
    timed.activity_ns[ACTIVITY_LAUNCH] = simulated_ns - busy_ns;
    for (int i = 0; i < RESOURCE_COUNT; i++)
        timed.resource_ns[i] = MIN(timed.resource_ns[i], busy_ns);
    timed.warp_ns *= time_scale;
    timed.sm_ns *= time_scale;
    kernel_metrics_merge(sum, &timed);
}

static void add_arrays(double *sums, const double *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += parts[i];
}

void kernel_metrics_merge(struct kernel_metrics *sum, const struct kernel_metrics *part)
{
    sum->launch_count += part->launch_count;
    sum->duration_ns += part->duration_ns;
    sum->simulated_ns += part->simulated_ns;
    add_arrays(sum->limiter_ns, part->limiter_ns, LIMITER_COUNT);
    add_arrays(sum->activity_ns, part->activity_ns, ACTIVITY_COUNT);
    add_arrays(sum->resource_ns, part->resource_ns, RESOURCE_COUNT);
    add_arrays(sum->operation_counts, part->operation_counts, ARITHMETIC_KIND_COUNT);
    add_arrays(sum->mma_sm_cycles, part->mma_sm_cycles, ARITHMETIC_KIND_COUNT);
    sum->dram_bytes += part->dram_bytes;
    sum->load_traffic.requested_bytes += part->load_traffic.requested_bytes;
    sum->load_traffic.l1_miss_bytes += part->load_traffic.l1_miss_bytes;
    sum->load_traffic.l2_miss_bytes += part->load_traffic.l2_miss_bytes;
    sum->warp_ns += part->warp_ns;
    sum->sm_ns += part->sm_ns;
    if (part->launch_count > 0 &&
        part->longest_launch.duration_ns >= sum->longest_launch.duration_ns)
        sum->longest_launch = part->longest_launch;
}
