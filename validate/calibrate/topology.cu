/* The chip's GPCs, the rate of a GPC's port, and the bytes that an SM's stores keep in flight. */
#include "sweep.h"

#include <algorithm>

constexpr int SMS_PER_TPC = 2;
constexpr int MAX_PORTABLE_CLUSTER_SIZE = 8;
constexpr unsigned CLUSTER_COUNT = 1024, MAX_SM_ID_COUNT = 1024;

/* The durations differ, so that later clusters get varying combinations of free SMs. */
static __global__ void record_sm_id(unsigned *sm_ids)
{
    unsigned id;

    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    sm_ids[blockIdx.x] = id;
    spin_for_cycles(10000 + blockIdx.x * 7919 % 20000);
}

/* Sets the SM of each block of CLUSTER_COUNT clusters, with one resident block per SM. */
static void sample_block_sms(const struct gpu_context *gpu, unsigned cluster_size, unsigned *sm_ids)
{
    cudaLaunchAttribute cluster = {};
    cudaLaunchConfig_t config = {};

    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = { cluster_size, 1, 1 };
    config.gridDim = dim3(CLUSTER_COUNT * cluster_size);
    config.blockDim = dim3(1);
    config.dynamicSmemBytes = gpu->shared_bytes_per_block;
    config.attrs = &cluster;
    config.numAttrs = 1;
    CHECK(cudaFuncSetAttribute(record_sm_id, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               gpu->shared_bytes_per_block));
    CHECK(cudaLaunchKernelEx(&config, record_sm_id, (unsigned *)gpu->memory));
    CHECK(
        cudaMemcpy(sm_ids, gpu->memory, config.gridDim.x * sizeof *sm_ids, cudaMemcpyDeviceToHost));
}

struct gpc_counts {
    int gpc_count, sm_count, min_sm_count;
};

/* A cluster stays within a GPC, so GPCs are the connected components of "ran blocks of one
 * cluster". The counts omit the SMs that run no cluster of over one TPC. */
static struct gpc_counts count_gpcs(const struct gpu_context *gpu)
{
    unsigned sm_ids[CLUSTER_COUNT * MAX_PORTABLE_CLUSTER_SIZE], labels[MAX_SM_ID_COUNT];
    struct gpc_counts counts = { 0, 0, gpu->sm_count };

    for (unsigned id = 0; id < MAX_SM_ID_COUNT; id++)
        labels[id] = id;
    for (unsigned cluster_size : { SMS_PER_TPC + 1, 4, MAX_PORTABLE_CLUSTER_SIZE }) {
        sample_block_sms(gpu, cluster_size, sm_ids);
        for (unsigned block = 0; block < CLUSTER_COUNT * cluster_size; block++) {
            const unsigned own = labels[sm_ids[block] % MAX_SM_ID_COUNT];
            const unsigned leader = labels[sm_ids[block - block % cluster_size] % MAX_SM_ID_COUNT];

            std::ranges::replace(labels, own, leader);
        }
    }
    for (unsigned label = 0; label < MAX_SM_ID_COUNT; label++) {
        const int size = (int)std::ranges::count(labels, label);

        if (size > SMS_PER_TPC)
            counts = { counts.gpc_count + 1, counts.sm_count + size,
                       std::min(counts.min_sm_count, size) };
    }
    return counts;
}

static void measure_gpcs(const struct gpu_context *gpu)
{
    const struct gpc_counts counts = count_gpcs(gpu);
    const char *const method = "the SMs that share clusters of 3, 4 and 8 blocks";

    if (counts.gpc_count < 2)
        return;
    print_parameter("topology.gpc_sms", counts.sm_count, method);
    print_parameter("topology.smallest_gpc_sms", counts.min_sm_count, method);
    print_parameter("topology.ungrouped_sms", gpu->sm_count - counts.sm_count, method);
    print_parameter("topology.gpcs", counts.gpc_count, method);

    const double chip_lines_per_ns = sweep_measure_lines_per_ns(gpu, make_l2_sweep(gpu, READ));
    const struct sm_partition partition =
        partition_enter(gpu, MAX_PORTABLE_CLUSTER_SIZE, PARTITION_FOR_CLUSTERS);
    struct memory_sweep sweep = make_l2_sweep(gpu, READ);

    sweep.line_count /= 4;
    print_parameter("topology.gpc_read_fraction",
                    fmin(sweep_measure_lines_per_ns(gpu, sweep) / chip_lines_per_ns, 1),
                    "eight SMs of one GPC reading from L2, over all SMs");
    partition_leave(partition);
}

constexpr int LOADS_IN_FLIGHT = 4;
constexpr int ITERATION_WORDS = LOADS_IN_FLIGHT * MAX_BLOCK_THREADS;

/* For `cycles`, even blocks stream reads and odd blocks stream writes, each in its own region.
 * results[1 + i % 2] counts the iterations of the warps of block i. */
static __global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    stream_reads_beside_writes(uint4 *memory, unsigned region_iteration_count, long long cycles,
                               long long *results)
{
    const long long end_cycle = clock64() + cycles;
    unsigned iteration = 0, sum = 0;

    for (; clock64() < end_cycle + (sum == 1); iteration++) {
        uint4 *words =
            memory + threadIdx.x +
            ((size_t)blockIdx.x * region_iteration_count + iteration % region_iteration_count) *
                ITERATION_WORDS;
        uint4 values[LOADS_IN_FLIGHT] = {};

        for (int i = 0; i < LOADS_IN_FLIGHT; i++)
            if (blockIdx.x % 2)
                __stcg(&words[i * MAX_BLOCK_THREADS],
                       make_uint4(hash_seed(iteration), threadIdx.x, i, 1));
            else
                values[i] = __ldcg(&words[i * MAX_BLOCK_THREADS]);
        for (const uint4 &value : values)
            sum ^= value.x ^ value.y ^ value.z ^ value.w;
    }
    if (threadIdx.x % WARP_LANES == 0)
        atomicAdd((unsigned long long *)&results[1 + blockIdx.x % 2], iteration);
}

/* A saturated DRAM serves requests in order, so SMs divide it by their bytes in flight. */
static void measure_store_bytes_in_flight(const struct gpu_context *gpu)
{
    const int block_count = gpu->sm_count / 2 * 2;
    long long results[3];

    clear_results(gpu);
    CHECK(cudaFuncSetAttribute(stream_reads_beside_writes,
                               cudaFuncAttributePreferredSharedMemoryCarveout, 0));
    stream_reads_beside_writes<<<block_count, MAX_BLOCK_THREADS>>>(
        (uint4 *)gpu->memory, gpu->memory_bytes / block_count / (ITERATION_WORDS * sizeof(uint4)),
        4000000, gpu->results);
    fetch_results(gpu, results, 3);
    print_parameter("l1.store_bytes_in_flight",
                    round((double)ITERATION_WORDS * sizeof(uint4) * results[2] / results[1]),
                    "the rate of SMs that stream writes, over that of SMs with 64 KiB of reads in "
                    "flight beside them");
}

void measure_topology(const struct gpu_context *gpu)
{
    if (gpu_get_attribute(cudaDevAttrClusterLaunch))
        measure_gpcs(gpu);
    measure_store_bytes_in_flight(gpu);
}
