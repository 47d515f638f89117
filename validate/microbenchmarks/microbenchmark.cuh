/* What the microbenchmarks share: special registers, an event timer, green contexts and the
 * discovery of GPCs. They need compute capability 9.0 and link with -lcuda. */
#ifndef VALIDATE_MICROBENCHMARKS_MICROBENCHMARK_CUH
#define VALIDATE_MICROBENCHMARKS_MICROBENCHMARK_CUH

#include <cuda.h>
#include <map>
#include <numeric>
#include <string>

#include "../workloads/workload.cuh"

#define DRIVER_CHECK(call) check_driver((call), #call)

constexpr int WARP_SIZE = 32;
constexpr int MAX_BLOCK_THREADS = 1024;
constexpr int REPEAT_COUNT = 3;
constexpr int SCALING_SM_COUNTS[] = { 16, 32, 64, 132 };
constexpr int EXCLUSIVE_SHARED_BYTES = 128 << 10; /* over half of an SM's: one block per SM */

using SmIds = std::vector<int>;

inline void check_driver(CUresult status, const char *call)
{
    if (status == CUDA_SUCCESS)
        return;
    fprintf(stderr, "%s: CUDA driver error %d\n", call, status);
    exit(1);
}

__device__ inline unsigned get_sm_id()
{
    unsigned id;

    asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
    return id;
}

__device__ inline unsigned long long get_time_ns()
{
    unsigned long long now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now)::"memory");
    return now;
}

__device__ inline void wait_until_ns(unsigned long long deadline_ns)
{
    while (get_time_ns() < deadline_ns)
        ;
}

/* The finalizer of MurmurHash3. */
__device__ inline unsigned hash_index(unsigned index)
{
    index = (index ^ index >> 16) * 0x85ebca6b;
    index = (index ^ index >> 13) * 0xc2b2ae35;
    return index ^ index >> 16;
}

/* A barrier for a grid whose blocks are all resident. arrival_count must start at 0. */
__device__ inline void synchronize_grid(unsigned *arrival_count)
{
    if (threadIdx.x == 0) {
        atomicAdd(arrival_count, 1);
        while (*(volatile unsigned *)arrival_count < gridDim.x)
            ;
    }
    __syncthreads();
}

inline int get_sm_count()
{
    int count;

    CUDA_CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

inline SmIds list_all_sms()
{
    SmIds ids(get_sm_count());

    std::iota(ids.begin(), ids.end(), 0);
    return ids;
}

/* Formats { 0, 1, 2, 8 } as "0-2 8". */
inline std::string format_sm_ids(SmIds ids)
{
    std::string text;

    std::ranges::sort(ids);
    for (size_t first = 0, last = 0; first < ids.size(); first = ++last) {
        while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1)
            last++;
        text += (first ? " " : "") + std::to_string(ids[first]);
        if (last > first)
            text += "-" + std::to_string(ids[last]);
    }
    return text;
}

struct LaunchShape {
    int block_count, thread_count;
    int shared_bytes = 0;
    int cluster_size = 0; /* 0: not a cluster launch */
};

template <class... Parameters, class... Arguments>
void launch_kernel(void (*kernel)(Parameters...), LaunchShape shape, cudaStream_t stream,
                   Arguments... arguments)
{
    cudaLaunchAttribute cluster = { .id = cudaLaunchAttributeClusterDimension };
    const cudaLaunchConfig_t config = { .gridDim = dim3(shape.block_count),
                                        .blockDim = dim3(shape.thread_count),
                                        .dynamicSmemBytes = (size_t)shape.shared_bytes,
                                        .stream = stream,
                                        .attrs = &cluster,
                                        .numAttrs = shape.cluster_size > 0 };

    cluster.val.clusterDim = { (unsigned)shape.cluster_size, 1, 1 };
    CUDA_CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    shape.shared_bytes));
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, arguments...));
}

/* Ends a CSV row with REPEAT_COUNT times between two events, in microseconds. An untimed launch
 * before each keeps the card busy while the host submits the timed one. */
template <class Launch> void print_event_times(cudaStream_t stream, Launch launch)
{
    cudaEvent_t events[2];

    for (cudaEvent_t &event : events)
        CUDA_CHECK(cudaEventCreate(&event));
    for (int repeat = 0; repeat < REPEAT_COUNT; repeat++) {
        float milliseconds;

        for (cudaEvent_t event : events) {
            launch();
            CUDA_CHECK(cudaEventRecord(event, stream));
        }
        CUDA_CHECK(cudaEventSynchronize(events[1]));
        CUDA_CHECK(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
        printf(",%.1f", 1000 * milliseconds);
    }
    putchar('\n');
    for (cudaEvent_t event : events)
        CUDA_CHECK(cudaEventDestroy(event));
}

/* Two streams on a subset of the SMs, chosen as `warpstep measure --sms` does: by the default split
 * if that grants the requested count, and otherwise by the split that ignores co-scheduling. */
class GreenContext
{
  public:
    cudaStream_t streams[2];
    int sm_count;
    bool is_default_split = true;

    explicit GreenContext(int requested_sm_count)
    {
        CUdevResource card, resource;
        CUdevResourceDesc description;

        CUDA_CHECK(cudaSetDevice(0));
        DRIVER_CHECK(cuDeviceGetDevResource(0, &card, CU_DEV_RESOURCE_TYPE_SM));
        const auto split = [&](unsigned flags) {
            unsigned group_count = 1;

            return cuDevSmResourceSplitByCount(&resource, &group_count, &card, nullptr, flags,
                                               requested_sm_count);
        };
        if (requested_sm_count == (int)card.sm.smCount) {
            resource = card;
        } else if (split(0) != CUDA_SUCCESS || (int)resource.sm.smCount != requested_sm_count) {
            is_default_split = false;
            DRIVER_CHECK(split(CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING));
        }
        sm_count = resource.sm.smCount;
        DRIVER_CHECK(cuDevResourceGenerateDesc(&description, &resource, 1));
        DRIVER_CHECK(cuGreenCtxCreate(&context, description, 0, CU_GREEN_CTX_DEFAULT_STREAM));
        for (cudaStream_t &stream : streams)
            DRIVER_CHECK(cuGreenCtxStreamCreate(&stream, context, CU_STREAM_NON_BLOCKING, 0));
        wait_for_kernels(); /* the new streams do not wait for the default stream */
    }
    GreenContext(const GreenContext &) = delete;
    GreenContext &operator=(const GreenContext &) = delete;
    ~GreenContext()
    {
        synchronize_streams();
        for (cudaStream_t stream : streams)
            DRIVER_CHECK(cuStreamDestroy(stream));
        DRIVER_CHECK(cuGreenCtxDestroy(context));
    }

    void synchronize_streams() const
    {
        for (cudaStream_t stream : streams)
            CUDA_CHECK(cudaStreamSynchronize(stream));
    }

  private:
    CUgreenCtx context;
};

/* The durations differ, so that later clusters get varying combinations of free SMs. */
static __global__ void record_sm_ids(int *sm_ids)
{
    if (threadIdx.x == 0)
        sm_ids[blockIdx.x] = get_sm_id();
    wait_until_ns(get_time_ns() + 5000 + blockIdx.x * 7919 % 10000);
}

/* The SM of each block of a grid of many waves, with one resident block per SM. */
inline SmIds sample_block_sms(int cluster_size, cudaStream_t stream = nullptr)
{
    const int block_count = 1024 * std::max(cluster_size, 1);
    DeviceArray<int> sm_ids(block_count);

    launch_kernel(record_sm_ids, { block_count, WARP_SIZE, EXCLUSIVE_SHARED_BYTES, cluster_size },
                  stream, sm_ids.get());
    CUDA_CHECK(cudaStreamSynchronize(stream));
    return sm_ids.download();
}

inline SmIds remove_duplicates(SmIds ids)
{
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
    return ids;
}

constexpr unsigned long long COUNTER_INTERVAL_NS = 1 << 24;

static __global__ void record_cycle_counters(longlong2 *cycles_by_sm, unsigned long long *start_ns,
                                             unsigned *arrival_count)
{
    long long cycles[2];

    atomicMax(start_ns, get_time_ns());
    __threadfence();
    synchronize_grid(arrival_count);
    const unsigned long long common_start_ns = __ldcg(start_ns);
#pragma unroll 1
    for (int i = 0; i < 2; i++) {
        wait_until_ns(common_start_ns + (i + 1) * COUNTER_INTERVAL_NS);
        cycles[i] = clock64();
    }
    cycles_by_sm[get_sm_id()] = { cycles[0], cycles[1] };
}

/* Each SM's cycle counter at two common instants, COUNTER_INTERVAL_NS apart. */
inline std::vector<longlong2> sample_cycle_counters()
{
    DeviceArray<longlong2> cycles(get_sm_count());
    DeviceArray<unsigned long long> start_ns(1);
    DeviceArray<unsigned> arrival_count(1);

    start_ns.fill_with_zeros();
    arrival_count.fill_with_zeros();
    launch_kernel(record_cycle_counters, { get_sm_count(), 1, EXCLUSIVE_SHARED_BYTES }, nullptr,
                  cycles.get(), start_ns.get(), arrival_count.get());
    return cycles.download();
}

/* The connected components of "ran blocks of one cluster", by lowest SM id. A cluster stays within
 * a GPC, so each component is a subset of one. */
inline std::vector<SmIds> find_cluster_groups()
{
    SmIds labels = list_all_sms();
    std::map<int, SmIds> components;
    std::vector<SmIds> groups;

    for (int cluster_size : { 2, 3, 4, 8 }) {
        const SmIds sm_ids = sample_block_sms(cluster_size);

        for (size_t block = 0; block < sm_ids.size(); block++) {
            const int own = labels[sm_ids[block]];
            const int leader = labels[sm_ids[block - block % cluster_size]];

            std::ranges::replace(labels, std::max(own, leader), std::min(own, leader));
        }
    }
    for (int sm : list_all_sms())
        components[labels[sm]].push_back(sm);
    for (const auto &[label, group] : components)
        groups.push_back(group);
    return groups;
}

/* The cycle counters of a GPC's SMs agree within tens of cycles, and those of different GPCs drift
 * apart. So a TPC that is a cluster group by itself joins the group with the nearest counter. */
inline std::vector<SmIds> find_gpcs()
{
    const std::vector<SmIds> groups = find_cluster_groups();
    const std::vector<longlong2> cycles = sample_cycle_counters();
    std::vector<SmIds> gpcs = groups;

    std::erase_if(gpcs, [](const SmIds &group) { return group.size() <= 2; });
    for (const SmIds &group : groups) {
        if (group.size() > 2)
            continue;
        SmIds &nearest = *std::ranges::min_element(gpcs, {}, [&](const SmIds &gpc) {
            return std::abs(cycles[gpc[0]].x - cycles[group[0]].x);
        });
        nearest.insert(nearest.end(), group.begin(), group.end());
    }
    return gpcs;
}

#endif
