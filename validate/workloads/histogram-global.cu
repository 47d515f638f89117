/* A histogram with global atomics, since there are too many bins for shared memory. */
#include "workload.cuh"

constexpr int BIN_COUNT = 16384;

__global__ void count_keys(int *counts, const int *keys, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&counts[keys[i]], 1);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 32000000, 1, 300000000 });
    RandomGenerator random;
    auto keys = generate_tiled_integers(random, n, BIN_COUNT);
    DeviceArray<int> d_keys(keys), d_counts(BIN_COUNT);

    d_counts.fill_with_zeros();
    count_keys<<<count_blocks(n, 256), 256>>>(d_counts.get(), d_keys.get(), n);
    wait_for_kernels();

    for (int bin : sample_indices(BIN_COUNT, 6))
        expect_equal("count", bin, d_counts.download_element(bin),
                     keys.sum_prefix(n, [=](int key) { return key == bin; }));
}
