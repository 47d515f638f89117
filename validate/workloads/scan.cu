/* Inclusive prefix sums: scan each block, scan the blocks' totals, then add those back. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 256;
constexpr int ITEMS_PER_BLOCK = 2 * THREAD_COUNT;

__global__ void scan_blocks(float *data, float *totals, int n)
{
    __shared__ float sums[THREAD_COUNT];
    int t = threadIdx.x, i = blockIdx.x * ITEMS_PER_BLOCK + 2 * t;
    float first = i < n ? data[i] : 0, second = i + 1 < n ? data[i + 1] : 0;

    sums[t] = first + second;
    __syncthreads();
    for (int offset = 1; offset < THREAD_COUNT; offset *= 2) {
        float earlier = t >= offset ? sums[t - offset] : 0;
        __syncthreads();
        sums[t] += earlier;
        __syncthreads();
    }
    if (i < n)
        data[i] = first + (t > 0 ? sums[t - 1] : 0);
    if (i + 1 < n)
        data[i + 1] = sums[t];
    if (t == THREAD_COUNT - 1)
        totals[blockIdx.x] = sums[t];
}

/* Block b finishes the items of scan block b + 1; the first needs nothing added. */
__global__ void add_totals(float *data, const float *totals, int n)
{
    int i = (blockIdx.x + 1) * ITEMS_PER_BLOCK + threadIdx.x;
    float before = totals[blockIdx.x];
    if (i < n)
        data[i] += before;
    if (i + THREAD_COUNT < n)
        data[i + THREAD_COUNT] += before;
}

static void scan_array(float *data, int n, float *scratch)
{
    int block_count = count_blocks(n, ITEMS_PER_BLOCK);
    scan_blocks<<<block_count, THREAD_COUNT>>>(data, scratch, n);
    if (block_count > 1) {
        scan_array(scratch, block_count, scratch + block_count);
        add_totals<<<block_count - 1, THREAD_COUNT>>>(data, scratch, n);
    }
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "floats", 32000000, 1, 300000000 });
    RandomGenerator random;
    auto values = generate_tiled_floats(random, n, -1, 1);
    /* The totals of all levels need at most twice the space of the first level's. */
    DeviceArray<float> d_data(values), d_scratch(2 * count_blocks(n, ITEMS_PER_BLOCK));

    scan_array(d_data.get(), n, d_scratch.get());
    wait_for_kernels();

    for (int i : sample_indices(n, 6)) {
        double sum = values.sum_prefix(i + 1, [](float x) { return x; });
        expect_near("sum", i, d_data.download_element(i), sum, 0.01 + 2e-6 * fabs(sum));
    }
}
