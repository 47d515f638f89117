/* Latency of each level when idle, by pointer chasing, and of L2 and DRAM under load, by Little's
 * law: latency = bytes in flight / rate. */
#include "sweep.h"

constexpr int STEP_COUNT = 1024, HOP_LINES = 10007, MAX_POINT_COUNT = 16;

/* Each block gets its own ring, with one node per line. HOP_LINES is prime, so every node is
 * reached. */
static __global__ void link_rings(char *memory, unsigned line_count)
{
    char *ring = memory + (size_t)blockIdx.x * line_count * LINE_BYTES;

    for (unsigned i = threadIdx.x; i < line_count; i += blockDim.x)
        *(char **)(ring + i * LINE_BYTES) = ring + (i + HOP_LINES) % line_count * LINE_BYTES;
}

template <bool through_l1> static __device__ size_t follow_pointers(size_t node, int step_count)
{
#pragma unroll 16
    for (int i = 0; i < step_count; i++)
        node = through_l1 ? __ldca((const size_t *)node) : __ldcg((const size_t *)node);
    return node;
}

template <bool through_l1>
static __global__ void chase_global(char *memory, unsigned line_count, int warm_up_step_count,
                                    long long *results)
{
    /* Lanes start at even intervals around the ring. */
    size_t node = (size_t)memory +
                  ((size_t)blockIdx.x * line_count +
                   (size_t)threadIdx.x * (line_count / blockDim.x) * HOP_LINES % line_count) *
                      LINE_BYTES;

    node = follow_pointers<through_l1>(node, warm_up_step_count);
    keep_value_live(node, results);
    const long long start = clock64();
    keep_value_live(follow_pointers<through_l1>(node, STEP_COUNT), results);
    if (threadIdx.x == 0)
        atomicAdd((unsigned long long *)results, clock64() - start);
}

enum memory_level { L1, L2, DRAM };

/* For L2 and DRAM, all SMs chase concurrently. That load is negligible, and the result is the mean
 * over the SMs' distances. */
static double measure_chase_cycles(const struct gpu_context *gpu, enum memory_level level,
                                   size_t ring_bytes, int lane_count = 1)
{
    const int block_count = level == L1 ? 1 : gpu->sm_count,
              line_count = (int)(ring_bytes / LINE_BYTES);
    const auto kernel = level == L1 ? chase_global<true> : chase_global<false>;
    long long cycles;

    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout, 0));
    link_rings<<<block_count, 256>>>(gpu->memory, line_count);
    flush_l2(gpu);
    clear_results(gpu);
    kernel<<<block_count, lane_count>>>(gpu->memory, line_count, level == DRAM ? 0 : 2 * line_count,
                                        gpu->results);
    fetch_results(gpu, &cycles, 1);
    return (double)cycles / block_count / STEP_COUNT;
}

static __global__ void chase_shared(long long *results)
{
    __shared__ unsigned self;
    unsigned node = self = (unsigned)__cvta_generic_to_shared(&self);
    const long long start = start_clock();

#pragma unroll 64
    for (int i = 0; i < STEP_COUNT; i++)
        asm volatile("ld.volatile.shared.u32 %0, [%0];" : "+r"(node)::"memory");
    stop_clock(start, results);
    keep_value_live(node, results);
}

static void measure_sm_local_latency(const struct gpu_context *gpu)
{
    print_parameter(
        "shared.latency_cycles",
        round(measure_cycles(gpu, [&] { chase_shared<<<1, 1>>>(gpu->results); }) / STEP_COUNT),
        "a pointer chase in shared memory");
    print_parameter("l1.latency_cycles", round(measure_chase_cycles(gpu, L1, 8 * KIB)),
                    "a pointer chase in 8 KiB");
    for (int kib = 16; gpu->prints_curves && kib <= 320; kib += 16)
        print_curve_point(gpu, kib, measure_chase_cycles(gpu, L1, kib * KIB),
                          "chase cycles by KiB");
}

/* The max of n identically distributed delays grows with ln n. Eight lanes put a negligible load on
 * the SM's port. */
static double measure_spread_cycles(const struct gpu_context *gpu, enum memory_level level,
                                    size_t ring_bytes)
{
    for (int lane_count = 1; gpu->prints_curves && lane_count <= WARP_LANES; lane_count *= 2)
        print_curve_point(gpu, lane_count, measure_chase_cycles(gpu, level, ring_bytes, lane_count),
                          "chase cycles by lanes: %s", level == L2 ? "L2" : "DRAM");
    return (measure_chase_cycles(gpu, level, ring_bytes, 8) -
            measure_chase_cycles(gpu, level, ring_bytes)) /
           log(8);
}

struct load_curve {
    int count;
    double bytes_in_flight[MAX_POINT_COUNT], gbytes_per_s[MAX_POINT_COUNT];
};

/* Solves u x (idle + k u / (1 - u)) = demand for u, where demand = bytes in flight / ceiling. */
static double solve_utilisation(double demand_ns, double idle_ns, double k_ns)
{
    const double b = idle_ns + demand_ns;

    return 2 * demand_ns / (b + sqrt(b * b - 4 * (idle_ns - k_ns) * demand_ns));
}

/* Returns the k that best predicts the rates, with the lightest load's latency as the idle
 * latency. */
static double fit_loaded_ns(const struct gpu_context *gpu, const char *name,
                            const struct load_curve *curve, double ceiling)
{
    const double idle_ns = curve->bytes_in_flight[0] / curve->gbytes_per_s[0];
    double best_ns = 0, best_error = INFINITY;

    for (int k_ns = 1; k_ns < idle_ns; k_ns++) {
        double error = 0;
        for (int i = 0; i < curve->count; i++) {
            const double u = solve_utilisation(curve->bytes_in_flight[i] / ceiling, idle_ns, k_ns);
            error += pow(u * ceiling / curve->gbytes_per_s[i] - 1, 2);
        }
        if (error < best_error) {
            best_error = error;
            best_ns = k_ns;
        }
    }
    for (int i = 0; i < curve->count; i++)
        print_curve_point(gpu, curve->gbytes_per_s[i] / ceiling,
                          curve->bytes_in_flight[i] / curve->gbytes_per_s[i],
                          "ns by utilisation: %s", name);
    print_curve_point(gpu, best_ns, sqrt(best_error / curve->count),
                      "rms rate error at the best k: %s", name);
    return best_ns;
}

/* Every warp keeps load_count requests of 512 bytes in flight. A copy writes each to the other half
 * of the footprint. */
template <int load_count, bool copies>
static __global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    read_with_fixed_loads_in_flight(uint4 *memory, unsigned word_mask, int iteration_count,
                                    long long *results)
{
    unsigned word = blockIdx.x * blockDim.x * load_count + threadIdx.x, sum = 0;

#pragma unroll 1
    for (int iteration = 0; iteration < iteration_count; iteration++) {
        for (int i = 0; i < load_count; i++) {
            const uint4 value = __ldcg(&memory[(word + i * blockDim.x) & word_mask]);
            if (copies)
                memory[(word + i * blockDim.x + word_mask / 2 + 1) & word_mask] = value;
            else
                sum ^= value.x ^ value.y ^ value.z ^ value.w;
        }
        word += gridDim.x * blockDim.x * load_count;
    }
    keep_value_live(sum, results);
}

template <int load_count, bool copies = false>
static void add_paced_point(const struct gpu_context *gpu, struct memory_sweep sweep,
                            int warp_count, struct load_curve *curve)
{
    const size_t in_flight_bytes =
        (size_t)gpu->sm_count * warp_count * WARP_LANES * load_count * sizeof(uint4);
    const int iteration_count = (int)(gpu->memory_bytes / 2 / in_flight_bytes);
    const double ns = measure_ns(gpu, [&] {
        read_with_fixed_loads_in_flight<load_count, copies>
            <<<gpu->sm_count, warp_count * WARP_LANES>>>((uint4 *)gpu->memory,
                                                         sweep.footprint_bytes / sizeof(uint4) - 1,
                                                         iteration_count, gpu->results);
    });

    curve->bytes_in_flight[curve->count] = (double)in_flight_bytes;
    curve->gbytes_per_s[curve->count++] = (double)in_flight_bytes * iteration_count / ns;
}

static double measure_loaded_ns(const struct gpu_context *gpu, const char *name,
                                struct memory_sweep sweep)
{
    struct load_curve curve = {};

    for (int warp_count : { 1, 2, 4, 6, 8, 12, 16, 20, 24, 32 })
        add_paced_point<1>(gpu, sweep, warp_count, &curve);
    for (int warp_count : { 24, 32 })
        add_paced_point<2>(gpu, sweep, warp_count, &curve);
    add_paced_point<4>(gpu, sweep, 32, &curve);
    return fit_loaded_ns(gpu, name, &curve, sweep_measure_lines_per_ns(gpu, sweep) * LINE_BYTES);
}

/* A channel writes for the fraction p of its time, in bursts of duration b. A read that arrives in
 * a burst waits for the rest of it, so the slowest of n reads waits b (1 - (1 - (1 - p)^(n + 1)) /
 * ((n + 1) p)). */
static double fit_write_burst_ns(const struct gpu_context *gpu, double loaded_ns)
{
    const int line_count = WARP_LANES * sizeof(uint4) / LINE_BYTES;
    const double ceiling = sweep_measure_lines_per_ns(gpu, make_dram_sweep(gpu, COPY)) * LINE_BYTES;
    struct load_curve reads = {}, copies = {};
    double waits_ns = 0, burst_fraction_sum = 0;

    add_paced_point<1>(gpu, make_dram_sweep(gpu, READ), 1, &reads);
    for (int warp_count : { 1, 2, 3, 4, 6, 8 })
        add_paced_point<1, true>(gpu, make_dram_sweep(gpu, COPY), warp_count, &copies);
    for (int i = 0; i < copies.count; i++) {
        const double p = copies.gbytes_per_s[i] / ceiling, u = 2 * p;
        const double ns =
            print_curve_point(gpu, u, copies.bytes_in_flight[i] / copies.gbytes_per_s[i],
                              "ns by utilisation: DRAM copy");

        if (u > 0.8)
            break;
        waits_ns += ns - reads.bytes_in_flight[0] / reads.gbytes_per_s[0] - loaded_ns * u / (1 - u);
        burst_fraction_sum += 1 - (1 - pow(1 - p, line_count + 1)) / ((line_count + 1) * p);
    }
    return burst_fraction_sum > 0 ? fmax(waits_ns / burst_fraction_sum, 0) : 0;
}

static void print_partial_read_curves(const struct gpu_context *gpu, struct memory_sweep sweep,
                                      int sm_count)
{
    sweep.uses_min_l1 = true;
    print_curve_point(gpu, sm_count, sweep_measure_lines_per_ns(gpu, sweep) * LINE_BYTES,
                      "DRAM read GB/s by SMs: least L1");
    sweep.bytes_per_line = 4;
    print_curve_point(gpu, sm_count, sweep_measure_lines_per_ns(gpu, sweep),
                      "DRAM lines per ns by SMs: one word, least L1");
    sweep.uses_min_l1 = false;
    print_curve_point(gpu, sm_count, sweep_measure_lines_per_ns(gpu, sweep),
                      "DRAM lines per ns by SMs: one word");
    sweep.is_scrambled = true;
    print_curve_point(gpu, sm_count, sweep_measure_lines_per_ns(gpu, sweep),
                      "DRAM lines per ns by SMs: one word, random");
}

/* Few SMs are limited by their ports, and many by DRAM, so intermediate SM counts give the max. The
 * result is a lower bound if only L1's line count limits the misses, as the curves with the min L1
 * size show. */
static double measure_max_bytes_in_flight(const struct gpu_context *gpu, double idle_ns,
                                          double loaded_ns)
{
    const double ceiling = sweep_measure_lines_per_ns(gpu, make_dram_sweep(gpu, READ)) * LINE_BYTES;
    double max_bytes = 0;

    for (int sixteenths : { 0, 1, 2, 3, 4, 6, 8 }) {
        const struct sm_partition partition =
            partition_enter(gpu, max(2, gpu->sm_count * sixteenths / 32 * 2));
        struct memory_sweep sweep = make_dram_sweep(gpu, READ);

        sweep.line_count /= partition.sm_count < 16 ? 4 : 1;
        const double rate = sweep_measure_lines_per_ns(gpu, sweep) * LINE_BYTES;
        const double u = fmin(rate / ceiling, 0.9); /* above 0.9, u / (1 - u) is mostly noise */
        max_bytes =
            fmax(max_bytes, rate / partition.sm_count * (idle_ns + loaded_ns * u / (1 - u)));
        print_curve_point(gpu, partition.sm_count, rate, "DRAM read GB/s by SMs");
        if (gpu->prints_curves)
            print_partial_read_curves(gpu, sweep, partition.sm_count);
        partition_leave(partition);
    }
    return max_bytes;
}

void measure_latency(const struct gpu_context *gpu)
{
    const double l2_loaded_ns = measure_loaded_ns(gpu, "L2", make_l2_sweep(gpu, READ));
    const double dram_loaded_ns = measure_loaded_ns(gpu, "DRAM", make_dram_sweep(gpu, READ));
    const double dram_ns = measure_chase_cycles(gpu, DRAM, MIB) / gpu->cycles_per_ns;

    measure_sm_local_latency(gpu);
    print_parameter("l2.latency_cycles",
                    round(measure_chase_cycles(gpu, L2, gpu->l2_bytes / 4 / gpu->sm_count)),
                    "a pointer chase past L1 in a quarter of L2, averaged over the SMs");
    print_parameter("l2.loaded_latency_ns", l2_loaded_ns,
                    "fitted by Little's law to L2 hits with 0.5 to 64 KiB in flight per SM");
    print_parameter("dram.latency_ns", dram_ns,
                    "a pointer chase after emptying L2, averaged over the SMs");
    print_parameter("l2.spread_cycles",
                    measure_spread_cycles(gpu, L2, gpu->l2_bytes / 4 / gpu->sm_count),
                    "that chase in L2 with eight lanes against one");
    print_parameter("dram.spread_ns",
                    measure_spread_cycles(gpu, DRAM, WARP_LANES * STEP_COUNT * LINE_BYTES) /
                        gpu->cycles_per_ns,
                    "that chase in DRAM with eight lanes against one");
    print_parameter("dram.loaded_latency_ns", dram_loaded_ns,
                    "fitted by Little's law to a stream with 0.5 to 64 KiB in flight per SM");
    print_parameter("dram.write_burst_ns", fit_write_burst_ns(gpu, dram_loaded_ns),
                    "fitted to the added latency of a copy with 0.5 to 4 KiB in flight per SM");
    print_parameter(
        "l1.streaming_bytes_in_flight",
        round(measure_max_bytes_in_flight(gpu, dram_ns, dram_loaded_ns)),
        "an SM's streaming read rate x the loaded DRAM latency, the maximum over SM counts");
}
