/* Three independent streams of two launches each. No grid fills a large card. */
#include "workload.cuh"

constexpr int STREAM_COUNT = 3, THREAD_COUNT = 256, ROUND_COUNT = 20000;

__host__ __device__ unsigned hash_value(unsigned x, int round_count)
{
    for (int round = 0; round < round_count; round++)
        x = (x ^ x >> 13) * 2654435761u + round;
    return x;
}

__global__ void hash_values(unsigned *values, int round_count)
{
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    values[i] = hash_value(values[i], round_count);
}

int main(int argc, char **argv)
{
    int block_count = parse_size_argument(argc, argv, { "blocks in a job", 56, 1, 65535 });
    int n = STREAM_COUNT * block_count * THREAD_COUNT;
    auto values = RandomGenerator().generate_integers<unsigned>(n, UINT32_MAX);
    DeviceArray<unsigned> d_values(values);
    cudaStream_t streams[STREAM_COUNT];

    for (cudaStream_t &stream : streams)
        CUDA_CHECK(cudaStreamCreate(&stream));
    for (int launch = 0; launch < 2 * STREAM_COUNT; launch++)
        hash_values<<<block_count, THREAD_COUNT, 0, streams[launch % STREAM_COUNT]>>>(
            d_values.get() + launch % STREAM_COUNT * block_count * THREAD_COUNT, ROUND_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_equal("value", i, d_values.download_element(i),
                     hash_value(hash_value(values[i], ROUND_COUNT), ROUND_COUNT));
}
