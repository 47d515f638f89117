/* Sorts integer keys with CUB's merge sort. */
#include "sorted.cuh"
#include <cub/device/device_merge_sort.cuh>

struct Ascending {
    __device__ bool operator()(int a, int b) const
    {
        return a < b;
    }
};

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 8000000, 1, 150000000 });
    RandomGenerator random;
    auto keys = generate_tiled_integers(random, n, INT32_MAX);
    DeviceArray<int> d_keys(keys);

    size_t scratch_bytes = 0;
    CUDA_CHECK(
        cub::DeviceMergeSort::SortKeys(nullptr, scratch_bytes, d_keys.get(), n, Ascending()));
    DeviceArray<char> d_scratch(scratch_bytes);
    CUDA_CHECK(cub::DeviceMergeSort::SortKeys(d_scratch.get(), scratch_bytes, d_keys.get(), n,
                                              Ascending()));
    wait_for_kernels();

    expect_sorted(d_keys, keys);
}
