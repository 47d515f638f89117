/* The time of a shared-memory kernel against the work between its barriers. Each thread does 2,048
 * conflict-free loads, each with one FFMA, and one store after every `interval` loads. A barrier
 * follows each store, or for comparison none does. The grid always has 132 * 2,048 threads. */
#include "microbenchmark.cuh"

constexpr int TOTAL_THREAD_COUNT = 132 * 2048;
constexpr int LOAD_COUNT = 2048;
constexpr int MAX_INTERVAL = 64;

template <int interval, bool has_barrier>
__global__ void __launch_bounds__(MAX_BLOCK_THREADS, 2) exchange_values(float *output)
{
    extern __shared__ float shared[];
    const int buffer_size = blockDim.x + MAX_INTERVAL;
    volatile float *source = shared + threadIdx.x, *target = source + buffer_size;
    float sum = 0;

    for (int i = threadIdx.x; i < 2 * buffer_size; i += blockDim.x)
        shared[i] = 0;
    __syncthreads();
#pragma unroll(2 * MAX_INTERVAL / interval)
    for (int round = 0; round < LOAD_COUNT / interval; round++) {
#pragma unroll
        for (int i = 1; i <= interval; i++)
            sum = fmaf((round % 2 ? target : source)[i], 0.5f, sum);
        *(round % 2 ? source : target) = sum;
        if (has_barrier)
            __syncthreads();
    }
    output[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

template <int interval = 1> void measure_intervals(const GreenContext &context, float *output)
{
    for (int thread_count : { 64, 256, MAX_BLOCK_THREADS })
        for (bool is_exclusive : { false, true })
            for (bool has_barrier : { false, true }) {
                const int buffer_bytes = 2 * (thread_count + MAX_INTERVAL) * sizeof(float);
                const LaunchShape shape = { TOTAL_THREAD_COUNT / thread_count, thread_count,
                                            is_exclusive ? EXCLUSIVE_SHARED_BYTES : buffer_bytes };

                printf("%d,%d,%d,%d,%d", context.sm_count, interval, thread_count,
                       is_exclusive ? 1 : 2048 / thread_count, has_barrier);
                print_event_times(context.streams[0], [&] {
                    launch_kernel(has_barrier ? exchange_values<interval, true>
                                              : exchange_values<interval, false>,
                                  shape, context.streams[0], output);
                });
            }
    if constexpr (interval < MAX_INTERVAL)
        measure_intervals<2 * interval>(context, output);
}

int main()
{
    DeviceArray<float> output(TOTAL_THREAD_COUNT);

    puts("sm_count,interval,thread_count,blocks_per_sm,has_barrier,event_us_1,event_us_2,"
         "event_us_3");
    for (int sm_count : SCALING_SM_COUNTS)
        measure_intervals(GreenContext(sm_count), output.get());
}
