/* CUB's radix sort, whose blocks take tiles from a work counter and wait for earlier blocks' digit
 * counts. */
#include <cub/device/device_radix_sort.cuh>

#include "workload.cuh"

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 10000000, 1, 100000000 });
    RandomGenerator random;
    auto keys = generate_tiled_integers<unsigned>(random, n, UINT32_MAX);
    DeviceArray<unsigned> d_keys(keys), d_sorted(n);

    size_t bytes = 0;
    CUDA_CHECK(cub::DeviceRadixSort::SortKeys(nullptr, bytes, d_keys.get(), d_sorted.get(), n));
    DeviceArray<char> scratch(bytes);
    CUDA_CHECK(
        cub::DeviceRadixSort::SortKeys(scratch.get(), bytes, d_keys.get(), d_sorted.get(), n));
    wait_for_kernels();

    /* The index of a key's first copy in the output equals the number of smaller keys. */
    for (int i : sample_indices(n, 4)) {
        unsigned key = d_sorted.download_element(i);
        double below = keys.sum_prefix(n, [=](unsigned other) { return other < key; });
        double equal = keys.sum_prefix(n, [=](unsigned other) { return other == key; });
        expect_near("index", i, i, below + (equal - 1) / 2, (equal - 1) / 2);
    }
}
