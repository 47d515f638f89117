/* The microbenchmarks' common code: the GPU context, timers and output. Each topic runs in its own
 * process, so a failed CUDA call simply exits. */
#ifndef VALIDATE_CALIBRATE_BENCH_H
#define VALIDATE_CALIBRATE_BENCH_H

#include <cuda.h>
#include <cuda_runtime.h>
#include <math.h>
#include <stdint.h>

constexpr int WARP_LANES = 32, MAX_BLOCK_THREADS = 1024, SECTOR_BYTES = 32, LINE_BYTES = 128;
constexpr int KIB = 1024, MIB = KIB * KIB;

struct gpu_context {
    bool prints_curves; /* print the raw points too */
    int architecture, sm_count, threads_per_sm, shared_bytes_per_block;
    size_t l2_bytes;
    double cycles_per_ns;
    char *memory;        /* scratch, initially pseudorandom */
    size_t memory_bytes; /* a power of two, many times the L2 */
    long long *results;  /* RESULT_COUNT words of device memory, for kernels' results */
};
constexpr int RESULT_COUNT = 512;

void measure_pipes(const struct gpu_context *gpu);
void measure_tensor(const struct gpu_context *gpu);
void measure_control(const struct gpu_context *gpu);
void measure_l1(const struct gpu_context *gpu);
void measure_bandwidth(const struct gpu_context *gpu);
void measure_latency(const struct gpu_context *gpu);
void measure_retention(const struct gpu_context *gpu);
void measure_topology(const struct gpu_context *gpu);
void measure_dispatch(const struct gpu_context *gpu);
void measure_host(const struct gpu_context *gpu);

/* Takes the status of a runtime, driver or CUPTI call; 0 is success in all three. */
#define CHECK(call) check_status(call, #call, __FILE__, __LINE__)
void check_status(int status, const char *call, const char *file, int line);

struct gpu_context gpu_open(bool prints_curves);
int gpu_get_attribute(cudaDeviceAttr attribute);

/* Whether a partition's SMs are spread over the GPCs, or grouped so that they can run clusters. */
enum partition_layout { PARTITION_SPREAD, PARTITION_FOR_CLUSTERS };

/* A green context. Launches between partition_enter() and partition_leave() run on sm_count SMs,
 * which may be more than requested. No context is created for the whole card. */
struct sm_partition {
    int sm_count;
    CUgreenCtx green_context;
    CUcontext outer_context;
};
struct sm_partition partition_enter(const struct gpu_context *gpu, int sm_count,
                                    enum partition_layout layout = PARTITION_SPREAD);
void partition_leave(struct sm_partition partition);

/* Prints one parameter of the card. */
void print_parameter(const char *key, double value, const char *method);
/* Prints one point of the curve that `format` names, if gpu->prints_curves is set. Returns y. */
[[gnu::format(printf, 4, 5)]]
double print_curve_point(const struct gpu_context *gpu, double x, double y, const char *format,
                         ...);

/* Returns the nearest power of two if `measured` is within 6% of it, else `measured`. Unit counts
 * are powers of two, and a benchmark's loop overhead costs a few percent. */
double round_to_power_of_two(double measured);
/* Returns DFMA results per SM per cycle. */
double measure_fp64_lanes(const struct gpu_context *gpu);

double compute_median(double *values, int count);
void clear_results(const struct gpu_context *gpu);
void fetch_results(const struct gpu_context *gpu, long long *results, int count);
/* Queues a kernel that keeps the stream busy. */
void stall_stream(long long cycles);

/* Returns the GPU time of the work that `submit` queues. All of the work is queued before any
 * starts, provided that `submit` takes less than head_start_ns. */
template <class Submit>
double measure_once_ns(const struct gpu_context *gpu, double head_start_ns, Submit submit)
{
    cudaEvent_t start, end;
    float ms;

    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    stall_stream((long long)(head_start_ns * gpu->cycles_per_ns));
    CHECK(cudaEventRecord(start));
    submit();
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(end));
    CHECK(cudaEventSynchronize(end));
    CHECK(cudaEventElapsedTime(&ms, start, end));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(end));
    return ms * 1e6;
}

/* Returns the time that one launch or copy adds to a busy stream, with warm caches: the median of
 * three samples. */
template <class Submit> double measure_ns(const struct gpu_context *gpu, Submit submit)
{
    double ns[3];

    submit();
    for (double &sample : ns)
        sample = measure_once_ns(gpu, 1e5, submit) - measure_once_ns(gpu, 1e5, [] {});
    return compute_median(ns, 3);
}

/* The period of many short launches or copies that wait in one stream. */
template <class Submit> double measure_queued_ns(const struct gpu_context *gpu, Submit submit)
{
    const int count = 200;

    submit();
    return measure_once_ns(gpu, count * 3e4,
                           [&] {
                               for (int i = 0; i < count; i++)
                                   submit();
                           }) /
           count;
}

/* The cycles that a kernel measured with start_clock and stop_clock, on its second launch. */
template <class Submit> double measure_cycles(const struct gpu_context *gpu, Submit submit)
{
    long long cycles;

    submit();
    submit();
    fetch_results(gpu, &cycles, 1);
    return (double)cycles;
}

__device__ inline long long start_clock()
{
    __syncthreads();
    return clock64();
}

__device__ inline void stop_clock(long long start, long long *results)
{
    __syncthreads();
    const long long cycles = clock64() - start;
    if (threadIdx.x == 0)
        results[0] = cycles;
}

/* Prevents dead code elimination of `value`. */
__device__ inline void keep_value_live(unsigned value, long long *results)
{
    if (value == 0x5eed1e55)
        results[RESULT_COUNT - 1] = value;
}

/* Gives incompressible data, so that compression in the memory system has no effect. */
__device__ inline unsigned hash_seed(unsigned seed)
{
    seed *= 0x9e3779b1;
    return (seed ^ seed >> 15) * 0x85ebca6b;
}

__device__ inline void spin_for_cycles(long long cycles)
{
    const long long end = clock64() + cycles;
    while (clock64() < end) {
    }
}

#endif
