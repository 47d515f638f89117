/* The rates and latencies of block dispatch and kernel launch. */
#include "bench.h"

#include <cupti.h>
#include <stdlib.h>

constexpr int BLOCK_COUNT = 100000, WAVE_COUNT = 40, LIFETIME_CYCLES = 4000, MAX_RECORD_COUNT = 256;

static __global__ void exit_immediately()
{
}

static double measure_cycles_per_block(const struct gpu_context *gpu, int warp_count,
                                       int shared_bytes)
{
    const auto measure_kernel_ns = [&](int block_count) {
        return measure_ns(gpu, [&] {
            exit_immediately<<<block_count, warp_count * WARP_LANES, shared_bytes>>>();
        });
    };

    return (measure_kernel_ns(BLOCK_COUNT + 1) - measure_kernel_ns(1)) * gpu->cycles_per_ns /
           BLOCK_COUNT;
}

static double measure_sm_cycles_per_block(const struct gpu_context *gpu, int sm_count,
                                          int warp_count, int shared_bytes)
{
    return print_curve_point(
        gpu, warp_count, measure_cycles_per_block(gpu, warp_count, shared_bytes) * sm_count,
        "an SM's cycles per empty block by warps: %d shared bytes", shared_bytes);
}

/* An SM's time per block grows with its number of block slots. */
static void measure_sm_rate(const struct gpu_context *gpu, int sm_count)
{
    const int warp_counts[2] = { 1, 8 };
    double cycles[2];
    int slot_counts[2];

    for (int i = 0; i < 2; i++) {
        CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&slot_counts[i], exit_immediately,
                                                            warp_counts[i] * WARP_LANES, 0));
        cycles[i] = measure_sm_cycles_per_block(gpu, sm_count, warp_counts[i], 0);
    }

    const double cycles_per_slot =
        fmax((cycles[0] - cycles[1]) / (slot_counts[0] - slot_counts[1]), 0);
    print_parameter("dispatch.sm_cycles", cycles[0] - cycles_per_slot * slot_counts[0],
                    "100,000 empty blocks of 1 and of 8 warps on a quarter of the SMs");
    print_parameter("dispatch.cycles_per_place", cycles_per_slot,
                    "the slope of the line for dispatch.sm_cycles");
}

static void measure_rates(const struct gpu_context *gpu)
{
    const int max_shared_bytes = gpu->shared_bytes_per_block,
              max_warp_count = MAX_BLOCK_THREADS / WARP_LANES;

    print_parameter("dispatch.chip_cycles", measure_cycles_per_block(gpu, 1, 0),
                    "100,000 empty one-warp blocks on all SMs");

    const struct sm_partition partition = partition_enter(gpu, max(2, gpu->sm_count / 8 * 2));
    CHECK(cudaFuncSetAttribute(exit_immediately, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               max_shared_bytes));
    const double min_cycles =
        measure_sm_cycles_per_block(gpu, partition.sm_count, 1, max_shared_bytes);
    const double max_cycles =
        measure_sm_cycles_per_block(gpu, partition.sm_count, max_warp_count, max_shared_bytes);
    measure_sm_rate(gpu, partition.sm_count);
    print_parameter("dispatch.latency_cycles", round(min_cycles),
                    "the period of empty one-warp blocks that fit one at a time");
    print_parameter("dispatch.cycles_per_warp", (max_cycles - min_cycles) / (max_warp_count - 1),
                    "the growth of that period from 1 to 32 warps");
    for (int shared_bytes :
         { 0, max_shared_bytes / 18, max_shared_bytes / 9, max_shared_bytes / 5, max_shared_bytes })
        for (int warp_count : { 1, 2, 3, 4, 6, 8, 16, 32 })
            if (gpu->prints_curves)
                measure_sm_cycles_per_block(gpu, partition.sm_count, warp_count, shared_bytes);
    partition_leave(partition);
}

/* One warp of every block outlives the others. In a random half of the blocks it runs 200 times
 * longer. */
static __global__ void keep_one_warp_running()
{
    if (threadIdx.x < WARP_LANES)
        spin_for_cycles(hash_seed(blockIdx.x) >> 31 ? 100 * LIFETIME_CYCLES : LIFETIME_CYCLES / 2);
}

/* If exited warps kept their slots, the long blocks would need four waves. */
static void measure_release(const struct gpu_context *gpu)
{
    const int thread_count = 256,
              blocks_per_wave = gpu->threads_per_sm / thread_count * gpu->sm_count;
    const auto measure_kernel_ns = [&](int wave_count) {
        return measure_ns(
            gpu, [&] { keep_one_warp_running<<<wave_count * blocks_per_wave, thread_count>>>(); });
    };

    print_parameter("dispatch.frees_warps",
                    print_curve_point(gpu, 7, measure_kernel_ns(7) / measure_kernel_ns(1),
                                      "long lives in a row by waves") < 3.5,
                    "whether more blocks run at once while one warp of each keeps running");
}

static __global__ void spin_for_block_lifetime(long long *final_stores)
{
    if (threadIdx.x < WARP_LANES)
        spin_for_cycles(LIFETIME_CYCLES);
    __syncthreads();
    if (final_stores && threadIdx.x == 0)
        final_stores[blockIdx.x] = 0;
}

/* Blocks with a known lifetime follow each other in every block slot. The rest of the period is the
 * wait for a successor, plus the overhead of entering and leaving the spin loop. */
static void print_slot_idle_curve(const struct gpu_context *gpu, int shared_bytes,
                                  bool ends_with_store)
{
    for (int warp_count : { 1, 2, 4, 8, 16, 32 }) {
        int resident_block_count;
        CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &resident_block_count, spin_for_block_lifetime, warp_count * WARP_LANES, shared_bytes));
        const auto measure_kernel_ns = [&](int wave_count) {
            return measure_ns(gpu, [&] {
                spin_for_block_lifetime<<<wave_count * resident_block_count * gpu->sm_count,
                                          warp_count * WARP_LANES, shared_bytes>>>(
                    ends_with_store ? (long long *)gpu->memory : NULL);
            });
        };
        print_curve_point(gpu, warp_count,
                          (measure_kernel_ns(2 * WAVE_COUNT) - measure_kernel_ns(WAVE_COUNT)) *
                                  gpu->cycles_per_ns / WAVE_COUNT -
                              LIFETIME_CYCLES,
                          "a slot's period less %d cycles of life by warps: %d shared bytes%s",
                          LIFETIME_CYCLES, shared_bytes,
                          ends_with_store ? ", ending in a store" : "");
    }
}

static void print_block_replacement_curves(const struct gpu_context *gpu)
{
    const int max_shared_bytes = gpu->shared_bytes_per_block;

    CHECK(cudaFuncSetAttribute(spin_for_block_lifetime, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               max_shared_bytes));
    for (int shared_bytes : { max_shared_bytes / 5, max_shared_bytes * 3 / 5, max_shared_bytes })
        print_slot_idle_curve(gpu, shared_bytes, false);
    print_slot_idle_curve(gpu, max_shared_bytes, true);
}

static void CUPTIAPI allocate_activity_buffer(uint8_t **buffer, size_t *bytes,
                                              size_t *max_record_count)
{
    *buffer = (uint8_t *)malloc(MIB);
    *bytes = *buffer ? MIB : 0;
    *max_record_count = 0;
}

/* Global, because CUPTI's callbacks have no user data pointer. */
static struct {
    int count;
    double duration_ns[MAX_RECORD_COUNT];
} kernel_records;

static void CUPTIAPI read_activity_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t,
                                          size_t used_bytes)
{
    CUpti_Activity *record = NULL;

    while (cuptiActivityGetNextRecord(buffer, used_bytes, &record) == CUPTI_SUCCESS) {
        const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)record;
        if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL &&
            kernel_records.count < MAX_RECORD_COUNT)
            kernel_records.duration_ns[kernel_records.count++] =
                (double)(kernel->end - kernel->start);
    }
    free(buffer);
}

static void measure_launches(const struct gpu_context *gpu)
{
    const auto launch = [] { exit_immediately<<<1, WARP_LANES>>>(); };
    const double period_ns =
        print_curve_point(gpu, 0, measure_queued_ns(gpu, launch), "queued launch ns by tracing");

    CHECK(cuptiActivityRegisterCallbacks(allocate_activity_buffer, read_activity_buffer));
    CHECK(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
    print_curve_point(gpu, 1, measure_queued_ns(gpu, launch), "queued launch ns by tracing");
    CHECK(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    CHECK(kernel_records.count == 0);

    const double duration_ns = compute_median(kernel_records.duration_ns, kernel_records.count);
    print_parameter("dispatch.empty_kernel_ns", duration_ns,
                    "the median of CUPTI's records of an empty kernel");
    print_parameter("dispatch.gap_ns", fmax(0, period_ns - duration_ns),
                    "the untraced period of queued empty kernels, less their duration");
}

void measure_dispatch(const struct gpu_context *gpu)
{
    if (gpu->prints_curves)
        print_block_replacement_curves(gpu);
    measure_rates(gpu);
    measure_release(gpu);
    measure_launches(gpu);
}
