/* Counts wind directions by degree with global atomics, which contend for a dozen cache lines. */
#include "workload.cuh"

constexpr int BIN_COUNT = 360;

__global__ void count_directions(int *counts, const float *degrees, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[min((int)degrees[i], BIN_COUNT - 1)], 1);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "readings", 3000000, 1, 100000000 });
    RandomGenerator random;
    auto degrees = random.generate_floats(n, 0, BIN_COUNT);
    DeviceArray<float> d_degrees(degrees);
    DeviceArray<int> d_counts(BIN_COUNT);

    d_counts.fill_with_zeros();
    count_directions<<<count_blocks(n, 256), 256>>>(d_counts.get(), d_degrees.get(), n);
    wait_for_kernels();

    std::vector<int> expected(BIN_COUNT);
    for (float direction : degrees)
        expected[std::min((int)direction, BIN_COUNT - 1)]++;
    expect_all_equal("count", d_counts.download(), expected);
}
