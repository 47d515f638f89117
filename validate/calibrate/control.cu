/* The clock, taken branches and barriers. */
#include "bench.h"

constexpr int ITERATION_COUNT = 2000, BARRIER_COUNT = 32, BARRIER_ITERATION_COUNT = 200;

/* The loop counter's instructions issue in the stall cycles of a long enough FFMA chain. */
template <int chain_length>
static __global__ void run_loop(float a, int iteration_count, long long *results)
{
    float x = threadIdx.x;
    const long long start = start_clock();

#pragma unroll 1
    do {
#pragma unroll
        for (int i = 0; i < chain_length; i++)
            x = fmaf(x, x, a);
    } while (--iteration_count);
    stop_clock(start, results);
    keep_value_live(__float_as_uint(x), results);
}

template <int chain_length>
static double measure_iteration_cycles(const struct gpu_context *gpu, int warp_count)
{
    const double cycles = measure_cycles(gpu, [&] {
        run_loop<chain_length><<<1, warp_count * WARP_LANES>>>(0, ITERATION_COUNT, gpu->results);
    });

    return print_curve_point(gpu, chain_length, cycles / ITERATION_COUNT,
                             "cycles per loop trip by dependent FFMAs: %d warps", warp_count);
}

static void measure_branch(const struct gpu_context *gpu)
{
    const double cycles_with_8 = measure_iteration_cycles<8>(gpu, 1),
                 cycles_with_16 = measure_iteration_cycles<16>(gpu, 1);
    const double ffma_cycles = (cycles_with_16 - cycles_with_8) / 8;

    /* The last FFMA delays the branch only by its own issue cycle. */
    print_parameter("sm.branch_cycles", round(cycles_with_8 - 7 * ffma_cycles - 1),
                    "a trip of a one-warp loop, less the stalls of its dependent FFMAs");
    measure_iteration_cycles<1>(gpu, 1);
    measure_iteration_cycles<1>(gpu, MAX_BLOCK_THREADS / WARP_LANES);
    measure_iteration_cycles<8>(gpu, MAX_BLOCK_THREADS / WARP_LANES);
}

static __global__ void run_barriers(int iteration_count, long long *results)
{
    const long long start = start_clock();

#pragma unroll 1
    for (int iteration = 0; iteration < iteration_count; iteration++) {
#pragma unroll
        for (int i = 0; i < BARRIER_COUNT; i++)
            asm volatile("bar.sync 0;");
    }
    stop_clock(start, results);
}

static void measure_barriers(const struct gpu_context *gpu, int warp_count)
{
    const auto launch = [&](int block_count) {
        run_barriers<<<block_count, warp_count * WARP_LANES>>>(BARRIER_ITERATION_COUNT,
                                                               gpu->results);
    };
    const double single_block_cycles =
        measure_cycles(gpu, [&] { launch(1); }) / (BARRIER_COUNT * BARRIER_ITERATION_COUNT);
    int resident_block_count;

    print_curve_point(gpu, warp_count, single_block_cycles,
                      "cycles per barrier by warps: one block");
    if (warp_count == 1)
        print_parameter("sm.barrier_cycles", round(single_block_cycles),
                        "back-to-back barriers in a block of one warp");
    CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident_block_count, run_barriers,
                                                        warp_count * WARP_LANES, 0));
    const double cycles =
        measure_ns(gpu, [&] { launch(resident_block_count * gpu->sm_count); }) * gpu->cycles_per_ns;
    const double full_sm_cycles = print_curve_point(
        gpu, warp_count, cycles / (BARRIER_COUNT * BARRIER_ITERATION_COUNT * resident_block_count),
        "cycles per barrier by warps: SM full of blocks");
    if (warp_count == 8)
        print_parameter("sm.barrier_cycles_per_warp", full_sm_cycles / warp_count,
                        "back-to-back barriers with the SM full of blocks of 8 warps");
}

constexpr int READ_COUNT = 4;

template <bool has_barrier>
static __global__ void read_and_synchronize(int iteration_count, long long *results)
{
    __shared__ volatile unsigned words[READ_COUNT][WARP_LANES];
    unsigned sum = 0;

    for (int iteration = 0; iteration < iteration_count; iteration++) {
        for (int i = 0; i < READ_COUNT; i++)
            sum += words[i][threadIdx.x % WARP_LANES];
        if (has_barrier)
            __syncthreads();
    }
    keep_value_live(sum, results);
}

static void measure_barriers_among_reads(const struct gpu_context *gpu)
{
    const int thread_count = 4 * WARP_LANES, block_count = 4 * gpu->threads_per_sm / thread_count;
    const auto measure_kernel_ns = [&](auto kernel) {
        return measure_ns(gpu, [&] {
            kernel<<<block_count * gpu->sm_count, thread_count>>>(ITERATION_COUNT, gpu->results);
        });
    };
    const double added_ns = measure_kernel_ns(read_and_synchronize<true>) -
                            measure_kernel_ns(read_and_synchronize<false>);

    print_parameter(
        "l1.barrier_cycles",
        fmax(added_ns, 0) * gpu->cycles_per_ns / (block_count * ITERATION_COUNT),
        "blocks of 4 warps that keep shared memory busy, with barriers against without");
}

void measure_control(const struct gpu_context *gpu)
{
    print_parameter("sm.clock_mhz", round(gpu->cycles_per_ns * 200) * 5,
                    "the SM's cycle counter against the event timer, to 5 MHz");
    measure_branch(gpu);
    for (int warp_count = 1; warp_count <= MAX_BLOCK_THREADS / WARP_LANES; warp_count *= 2)
        measure_barriers(gpu, warp_count);
    measure_barriers_among_reads(gpu);
}
