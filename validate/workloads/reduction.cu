/* Finds the mean and then the variance of a long vector, each by passes of block sums. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 256;
constexpr int ITEMS_PER_THREAD = 4;
constexpr int ITEMS_PER_BLOCK = THREAD_COUNT * ITEMS_PER_THREAD;

struct Plain {
    __host__ __device__ float operator()(float x) const
    {
        return x;
    }
};

struct SquaredDistance {
    float centre;
    __host__ __device__ float operator()(float x) const
    {
        return (x - centre) * (x - centre);
    }
};

template <class Term> __global__ void block_sums(float *out, const float *in, int n, Term term)
{
    __shared__ float partial[THREAD_COUNT];
    int t = threadIdx.x;
    float sum = 0;

    for (int k = 0; k < ITEMS_PER_THREAD; k++) {
        int i = blockIdx.x * ITEMS_PER_BLOCK + k * THREAD_COUNT + t;
        if (i < n)
            sum += term(in[i]);
    }
    partial[t] = sum;
    __syncthreads();
    for (int half = THREAD_COUNT / 2; half >= 32; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    if (t < 32) {
        sum = reduce_warp_sum(partial[t]);
        if (t == 0)
            out[blockIdx.x] = sum;
    }
}

template <class Term>
static float compute_average(const float *in, int n, Term term, DeviceArray<float> &d_sums,
                             DeviceArray<float> &d_scratch)
{
    int remaining_count = count_blocks(n, ITEMS_PER_BLOCK);
    block_sums<<<remaining_count, THREAD_COUNT>>>(d_sums.get(), in, n, term);
    while (remaining_count > 1) {
        int block_count = count_blocks(remaining_count, ITEMS_PER_BLOCK);
        block_sums<<<block_count, THREAD_COUNT>>>(d_scratch.get(), d_sums.get(), remaining_count,
                                                  Plain());
        d_sums.swap(d_scratch);
        remaining_count = block_count;
    }
    wait_for_kernels();
    return d_sums.download_element(0) / n;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "floats", 64000000, 1, 300000000 });
    RandomGenerator random;
    auto values = generate_tiled_floats(random, n, 0, 1);
    int block_count = count_blocks(n, ITEMS_PER_BLOCK);
    DeviceArray<float> d_values(values), d_sums(block_count), d_scratch(block_count);

    float mean = compute_average(d_values.get(), n, Plain(), d_sums, d_scratch);
    float variance = compute_average(d_values.get(), n, SquaredDistance{ mean }, d_sums, d_scratch);

    expect_near("mean", 0, mean, values.sum_prefix(n, Plain()) / n, 2e-6);
    expect_near("variance", 0, variance, values.sum_prefix(n, SquaredDistance{ mean }) / n, 1e-6);
}
