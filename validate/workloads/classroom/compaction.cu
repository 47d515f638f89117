/* Drops the zeroes from 2^L integers: flag the others, scan the flags, and scatter. */
#include "sweeps.cuh"

constexpr int VALUE_COUNT = 4; /* so a quarter of the elements are 0 */

__global__ void flag_kept(int *flags, const int *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        flags[i] = in[i] != 0;
}

__global__ void scatter(int *out, const int *in, const int *flags, const int *indices, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n && flags[i])
        out[indices[i]] = in[i];
}

static void compact_array(int n)
{
    std::vector<int> values = RandomGenerator().generate_integers(n, VALUE_COUNT);
    DeviceArray<int> d_flags(n), d_indices(n), d_out(n), d_in(values);
    int block_count = count_blocks(n, THREAD_COUNT);

    flag_kept<<<block_count, THREAD_COUNT>>>(d_flags.get(), d_in.get(), n);
    CUDA_CHECK(
        cudaMemcpy(d_indices.get(), d_flags.get(), n * sizeof(int), cudaMemcpyDeviceToDevice));
    scan_by_sweeps(d_indices.get(), n);
    int count = d_indices.download_element(n - 1) + (values.back() != 0);
    scatter<<<block_count, THREAD_COUNT>>>(d_out.get(), d_in.get(), d_flags.get(), d_indices.get(),
                                           n);
    wait_for_kernels();
    values.resize(std::clamp(count, 0, n));
    download_into(values, d_out.get());

    /* Without a branch on the value, which the host would mispredict millions of times. */
    RandomGenerator replayed_random;
    size_t kept_count = 0, mismatch_count = 0;
    for (int i = 0; i < n; i++) {
        int value = replayed_random.sample_integer(VALUE_COUNT),
            actual = kept_count < values.size() ? values[kept_count] : 0;
        mismatch_count += (value != 0) & (actual != value);
        kept_count += value != 0;
    }
    expect_equal("count", 0, count, kept_count);
    expect_equal("wrong elements", 0, mismatch_count, 0);
}

int main(int argc, char **argv)
{
    for (int n : parse_element_counts(argc, argv))
        compact_array(n);
}
