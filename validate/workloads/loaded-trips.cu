/* Stretches keys by hashing each for a trip count that is loaded from memory. The loop has no
 * memory access. */
#include "workload.cuh"

constexpr int MAX_ROUND_COUNT = 4000;

__host__ __device__ unsigned stretch_key(unsigned key, int rounds)
{
    for (int round = 0; round < rounds; round++) {
        key = (key ^ key >> 15) * 0x9e3779b1;
        key += round;
    }
    return key;
}

__global__ void stretch_keys(unsigned *keys, const int *rounds, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        keys[i] = stretch_key(keys[i], rounds[i]);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 500000, 1, 50000000 });
    RandomGenerator random;
    auto keys = random.generate_integers<unsigned>(n, UINT32_MAX);
    auto rounds = random.generate_integers(n, MAX_ROUND_COUNT);
    DeviceArray<unsigned> d_keys(keys);
    DeviceArray<int> d_rounds(rounds);

    stretch_keys<<<count_blocks(n, 256), 256>>>(d_keys.get(), d_rounds.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_equal("key", i, d_keys.download_element(i), stretch_key(keys[i], rounds[i]));
}
