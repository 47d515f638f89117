/* Memory traffic from chosen SMs. One block runs on each SM. For a fixed number of cycles, each of
 * its active warps issues `depth` independent requests, waits for all that are loads, and repeats.
 * READ uses ld.cg, which never hits in L1. PLAIN_READ uses the loads of ordinary programs, so it
 * needs a region larger than L1. */
#ifndef VALIDATE_MICROBENCHMARKS_TRAFFIC_CUH
#define VALIDATE_MICROBENCHMARKS_TRAFFIC_CUH

#include <climits>

#include "microbenchmark.cuh"

constexpr unsigned TRAFFIC_CYCLES = 1000000;
constexpr unsigned DRAM_REGION_BYTES = 64 << 20; /* per SM; more than L2 */
constexpr unsigned L2_REGION_BYTES = 128 << 10;  /* per SM; all together fit in one partition */

enum Operation { READ, WRITE, PLAIN_READ };
enum Level { L2, DRAM };

constexpr const char *OPERATION_NAMES[] = { "read", "write", "plain_read" };
constexpr const char *LEVEL_NAMES[] = { "l2", "dram" };

/* The defaults saturate an SM's port. */
struct TrafficConfig {
    Operation operation = READ;
    int warp_count = 32; /* 0: the SM is idle */
    int depth = 8;       /* a power of two, with depth * lane_bytes <= 128 */
    int lane_bytes = 16; /* 4 or 16 */
    int lane_stride_bytes = 16;
    size_t region_offset_bytes = 0;
    unsigned region_bytes = 0; /* a multiple of 32 * depth * lane_stride_bytes */
    unsigned start_offset_bytes = 0;
    unsigned zero = 0; /* unknown to the compiler: makes addresses depend on loaded values */
};

/* Sums over the warps of one SM. */
struct TrafficCounters {
    unsigned long long iterations, cycles, nanoseconds;
    unsigned block_count;
};

__device__ inline uint4 hash_vector(unsigned index)
{
    return { hash_index(4 * index), hash_index(4 * index + 1), hash_index(4 * index + 2),
             hash_index(4 * index + 3) };
}

/* The data is pseudorandom, so that no rate depends on its being compressible. */
static __global__ void fill_with_hashes(uint4 *memory)
{
    const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;

    memory[index] = hash_vector(index);
}

template <Operation operation, int lane_bytes>
__device__ unsigned access_memory(char *address, uint4 stored)
{
    uint4 value = {};

    if (operation == WRITE && lane_bytes == 4)
        __stcg((unsigned *)address, stored.x);
    else if (operation == WRITE)
        __stcg((uint4 *)address, stored);
    else if (lane_bytes == 4)
        value.x = operation == READ ? __ldcg((unsigned *)address) : *(unsigned *)address;
    else
        value = operation == READ ? __ldcg((uint4 *)address) : *(uint4 *)address;
    return value.x | value.y | value.z | value.w;
}

/* Returns the iteration count. */
template <Operation operation, int lane_bytes, int lane_stride_bytes, int depth = 128 / lane_bytes>
__device__ unsigned run_iterations(const TrafficConfig &traffic, char *memory)
{
    if constexpr (depth > 1)
        if (traffic.depth < depth)
            return run_iterations<operation, lane_bytes, lane_stride_bytes, depth / 2>(traffic,
                                                                                       memory);

    constexpr unsigned REQUEST_SPAN_BYTES = WARP_SIZE * lane_stride_bytes;
    const unsigned region_bytes = traffic.region_bytes;
    const unsigned step_bytes = traffic.warp_count * depth * REQUEST_SPAN_BYTES % region_bytes;
    char *base = memory + traffic.region_offset_bytes + threadIdx.x % WARP_SIZE * lane_stride_bytes;
    unsigned offset =
        (traffic.start_offset_bytes + threadIdx.x / WARP_SIZE * depth * REQUEST_SPAN_BYTES) %
        region_bytes;
    const uint4 stored = hash_vector(threadIdx.x);
    unsigned iteration_count = 0;

#pragma unroll 1
    for (const unsigned start = clock(); (unsigned)clock() - start < TRAFFIC_CYCLES;
         iteration_count++) {
        unsigned loaded = 0;

#pragma unroll
        for (int request = 0; request < depth; request++)
            loaded |= access_memory<operation, lane_bytes>(
                base + offset + request * REQUEST_SPAN_BYTES, stored);
        offset += step_bytes;
        offset = min(offset, offset - region_bytes) + (loaded & traffic.zero);
    }
    if (offset == UINT_MAX) /* never true, but without a use the compiler removes the loads */
        *memory = 0;
    return iteration_count;
}

template <Operation operation>
__device__ unsigned run_pattern(const TrafficConfig &traffic, char *memory)
{
    if (traffic.lane_bytes == 16)
        return run_iterations<operation, 16, 16>(traffic, memory);
    if (traffic.lane_stride_bytes == 4)
        return run_iterations<operation, 4, 4>(traffic, memory);
    if (traffic.lane_stride_bytes == 32)
        return run_iterations<operation, 4, 32>(traffic, memory);
    return run_iterations<operation, 4, 128>(traffic, memory);
}

static __global__ void __launch_bounds__(MAX_BLOCK_THREADS, 1)
    generate_traffic(const TrafficConfig *traffic_by_sm, char *memory,
                     TrafficCounters *counters_by_sm, unsigned *arrival_count)
{
    const TrafficConfig traffic = traffic_by_sm[get_sm_id()];
    TrafficCounters *counters = &counters_by_sm[get_sm_id()];

    if (threadIdx.x == 0)
        atomicAdd(&counters->block_count, 1);
    synchronize_grid(arrival_count);
    if (threadIdx.x / WARP_SIZE >= traffic.warp_count)
        return;

    const unsigned long long start_ns = get_time_ns();
    const long long start_cycle = clock64();
    const unsigned iteration_count = traffic.operation == READ ? run_pattern<READ>(traffic, memory)
                                     : traffic.operation == WRITE
                                         ? run_pattern<WRITE>(traffic, memory)
                                         : run_pattern<PLAIN_READ>(traffic, memory);
    const long long cycles = clock64() - start_cycle;
    const unsigned long long nanoseconds = get_time_ns() - start_ns;

    if (threadIdx.x % WARP_SIZE == 0) {
        atomicAdd(&counters->iterations, iteration_count);
        atomicAdd(&counters->cycles, cycles);
        atomicAdd(&counters->nanoseconds, nanoseconds);
    }
}

/* Of a set of SMs. Bytes are those that the lanes requested, not whole sectors. */
struct TrafficRates {
    double gbytes_per_s, bytes_per_cycle;
    double iteration_cycles; /* the mean; for loads, the latency of `depth` requests */
};

class TrafficGenerator
{
  public:
    TrafficGenerator()
    {
        fill_with_hashes<<<memory_bytes / sizeof(uint4) / MAX_BLOCK_THREADS, MAX_BLOCK_THREADS>>>(
            (uint4 *)memory.get());
        clear_traffic();
    }

    void clear_traffic()
    {
        traffic_by_sm.assign(sm_count, { .warp_count = 0 });
    }
    void assign_traffic(int sm, const TrafficConfig &traffic)
    {
        traffic_by_sm[sm] = traffic;
    }
    /* Each SM gets a region of its own, which `level` holds. */
    void assign_private_traffic(const SmIds &sms, Level level, TrafficConfig traffic)
    {
        traffic.region_bytes = level == L2 ? L2_REGION_BYTES : DRAM_REGION_BYTES;
        for (int sm : sms) {
            traffic.region_offset_bytes = (size_t)sm * traffic.region_bytes;
            assign_traffic(sm, traffic);
        }
    }
    /* First all SMs fill L2 with other lines, which are dirty only if `operation` writes. For
     * level L2, the active SMs then go through their regions at full rate, unmeasured. */
    void run_traffic(Level level, Operation operation)
    {
        std::vector<TrafficConfig> eviction(sm_count, { operation });

        for (int sm = 0; sm < sm_count; sm++) {
            eviction[sm].region_bytes = EVICTION_REGION_BYTES;
            eviction[sm].region_offset_bytes =
                (size_t)sm_count * DRAM_REGION_BYTES + (size_t)sm * EVICTION_REGION_BYTES;
        }
        launch_traffic(eviction);
        if (level == L2) {
            std::vector<TrafficConfig> warm_up = traffic_by_sm;

            for (TrafficConfig &traffic : warm_up) {
                traffic.warp_count = traffic.warp_count ? 32 : 0;
                traffic.depth = 4;
                traffic.lane_bytes = traffic.lane_stride_bytes = 16;
            }
            launch_traffic(warm_up);
        }
        launch_traffic(traffic_by_sm);
    }
    /* Of the last run. The SMs must have been active. */
    TrafficRates get_rates(const SmIds &sms) const
    {
        TrafficRates rates = {};

        for (int sm : sms) {
            const TrafficConfig &traffic = traffic_by_sm[sm];
            const TrafficCounters &sums = counters[sm];
            const double bytes =
                (double)sums.iterations * traffic.depth * WARP_SIZE * traffic.lane_bytes;

            rates.gbytes_per_s += bytes * traffic.warp_count / sums.nanoseconds;
            rates.bytes_per_cycle += bytes * traffic.warp_count / sums.cycles;
            rates.iteration_cycles += (double)sums.cycles / sums.iterations / sms.size();
        }
        return rates;
    }
    /* Ends a CSV row with the total GB/s of `sms` in each of REPEAT_COUNT runs, and the bytes per
     * cycle and cycles per iteration of the last. */
    void print_rates(const SmIds &sms, Level level, Operation operation)
    {
        for (int repeat = 0; repeat < REPEAT_COUNT; repeat++) {
            run_traffic(level, operation);
            printf(",%.2f", get_rates(sms).gbytes_per_s);
        }
        printf(",%.2f,%.0f\n", get_rates(sms).bytes_per_cycle, get_rates(sms).iteration_cycles);
    }
    static constexpr char RATE_COLUMNS[] =
        "gbytes_per_s_1,gbytes_per_s_2,gbytes_per_s_3,bytes_per_cycle,iteration_cycles";

  private:
    static constexpr unsigned EVICTION_REGION_BYTES = 4 << 20;

    const int sm_count = get_sm_count();
    const size_t memory_bytes = (size_t)sm_count * (DRAM_REGION_BYTES + EVICTION_REGION_BYTES);
    DeviceArray<char> memory{ memory_bytes };
    DeviceArray<TrafficConfig> device_traffic{ (size_t)sm_count };
    DeviceArray<TrafficCounters> device_counters{ (size_t)sm_count };
    DeviceArray<unsigned> arrival_count{ 1 };
    std::vector<TrafficConfig> traffic_by_sm;
    std::vector<TrafficCounters> counters;

    void launch_traffic(const std::vector<TrafficConfig> &traffic)
    {
        device_traffic.upload(0, traffic.data(), sm_count);
        device_counters.fill_with_zeros();
        arrival_count.fill_with_zeros();
        generate_traffic<<<sm_count, MAX_BLOCK_THREADS>>>(
            device_traffic.get(), memory.get(), device_counters.get(), arrival_count.get());
        wait_for_kernels();
        counters = device_counters.download();
        for (int sm = 0; sm < sm_count; sm++)
            expect_equal("block_count", sm, counters[sm].block_count, 1);
    }
};

#endif
