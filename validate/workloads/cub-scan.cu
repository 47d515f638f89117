/* Turns lengths into offsets with CUB's single-pass scan, whose blocks wait for earlier ones. */
#include "workload.cuh"
#include <cub/device/device_scan.cuh>

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "lengths", 80000000, 1, 170000000 });
    RandomGenerator random;
    auto lengths = generate_tiled_integers(random, n, 12);
    DeviceArray<int> d_lengths(lengths), d_offsets(n);

    size_t scratch_bytes = 0;
    CUDA_CHECK(
        cub::DeviceScan::ExclusiveSum(nullptr, scratch_bytes, d_lengths.get(), d_offsets.get(), n));
    DeviceArray<char> d_scratch(scratch_bytes);
    CUDA_CHECK(cub::DeviceScan::ExclusiveSum(d_scratch.get(), scratch_bytes, d_lengths.get(),
                                             d_offsets.get(), n));
    wait_for_kernels();

    for (int i : sample_indices(n, 6))
        expect_equal("offset", i, d_offsets.download_element(i),
                     lengths.sum_prefix(i, [](int length) { return length; }));
}
