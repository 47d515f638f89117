/* How long a block holds its slot after its last store. Each kernel runs with one block to an SM
 * and at full occupancy, for blocks of 32, 128, 256 and 1,024 threads. It prints each launch's time
 * between two events as CSV, to compare with what CUPTI reports. */
#include "../workloads/workload.cuh"

constexpr int BLOCK_COUNT = 15360;
constexpr int MAX_THREAD_COUNT = 1024;
constexpr int EXCLUSIVE_SHARED_BYTES = 128 << 10; /* over half of an SM's */

enum Body { EMPTY, STORE, STORE_ONE_LANE, STORE_TO_ONE_MEGABYTE, STORE_CONVERTED, REDUCE };

template <Body body> __global__ void run_short_block(float *output, float value)
{
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;

    if (body == STORE || (body == STORE_ONE_LANE && threadIdx.x == 0))
        output[i] = value;
    if (body == STORE_TO_ONE_MEGABYTE)
        output[i % (1 << 18)] = value;
    if (body == STORE_CONVERTED)
        output[i] = value * (i % 1024);
    if (body == REDUCE)
        atomicAdd(&output[i], value);
}

template <Body body> void launch_shapes(const char *name, float *output)
{
    cudaEvent_t events[2];

    for (cudaEvent_t &event : events)
        CUDA_CHECK(cudaEventCreate(&event));
    CUDA_CHECK(cudaFuncSetAttribute(run_short_block<body>,
                                    cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    EXCLUSIVE_SHARED_BYTES));
    for (int shared_bytes : { EXCLUSIVE_SHARED_BYTES, 0 })
        for (int thread_count : { 32, 128, 256, MAX_THREAD_COUNT }) {
            float milliseconds;

            /* The first launch keeps the card busy while the host submits the rest. */
            run_short_block<body><<<BLOCK_COUNT, thread_count, shared_bytes>>>(output, 1);
            CUDA_CHECK(cudaEventRecord(events[0]));
            run_short_block<body><<<BLOCK_COUNT, thread_count, shared_bytes>>>(output, 1);
            CUDA_CHECK(cudaEventRecord(events[1]));
            wait_for_kernels();
            CUDA_CHECK(cudaEventElapsedTime(&milliseconds, events[0], events[1]));
            printf("%s,%d,%d,%.1f\n", name, shared_bytes, thread_count, 1000 * milliseconds);
        }
}

int main()
{
    DeviceArray<float> output(BLOCK_COUNT * MAX_THREAD_COUNT);

    output.fill_with_zeros();
    puts("body,shared_bytes,thread_count,event_us");
    launch_shapes<EMPTY>("empty", output.get());
    launch_shapes<STORE>("store", output.get());
    launch_shapes<STORE_ONE_LANE>("store_one_lane", output.get());
    launch_shapes<STORE_TO_ONE_MEGABYTE>("store_to_one_megabyte", output.get());
    launch_shapes<STORE_CONVERTED>("store_converted", output.get());
    launch_shapes<REDUCE>("reduce", output.get());
}
