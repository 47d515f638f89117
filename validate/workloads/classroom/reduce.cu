/* The seven classic steps in tuning a sum of 2^22 integers. Each block leaves one partial sum, and
 * the kernel is launched again on those until one is left.
 *
 * The kernels use nothing that compute capability 1.0 lacks. Loops stay rolled unless unrolling is
 * the step's point, and there are no bounds checks: every array is padded with zeroes instead. */
#include "../workload.cuh"

constexpr int ITEM_COUNT = 1 << 22;
constexpr int THREAD_COUNT = 128;
constexpr int PAIRED_ITEM_COUNT = 2 * THREAD_COUNT;

extern __shared__ int partial[];

__device__ void load_one_element(const int *in)
{
    partial[threadIdx.x] = in[blockIdx.x * blockDim.x + threadIdx.x];
    __syncthreads();
}

__device__ void load_two_elements(const int *in, unsigned thread_count)
{
    unsigned i = blockIdx.x * 2 * thread_count + threadIdx.x;
    partial[threadIdx.x] = in[i] + in[i + thread_count];
    __syncthreads();
}

__device__ void reduce_halves(unsigned half)
{
    if (threadIdx.x < half)
        partial[threadIdx.x] += partial[threadIdx.x + half];
    __syncthreads();
}

__device__ void reduce_down_to(unsigned remaining_count)
{
#pragma unroll 1
    for (unsigned half = blockDim.x / 2; half >= remaining_count; half /= 2)
        reduce_halves(half);
}

/* The last 64 sums. __syncwarp() is no barrier between warps: it only states the lockstep that old
 * cards always kept. */
__device__ void reduce_in_one_warp()
{
    unsigned t = threadIdx.x;
    if (t >= 32)
        return;
    int sum = partial[t];
#pragma unroll
    for (unsigned half = 32; half > 0; half /= 2) {
        sum += partial[t + half];
        __syncwarp();
        partial[t] = sum;
        __syncwarp();
    }
}

__device__ void reduce_unrolled()
{
    static_assert(THREAD_COUNT == 128, "one halving leaves the 64 sums of the last warp");
    reduce_halves(64);
    reduce_in_one_warp();
}

__device__ void store_sum(int *out)
{
    if (threadIdx.x == 0)
        out[blockIdx.x] = partial[0];
}

__global__ void divergent(int *out, const int *in, unsigned)
{
    load_one_element(in);
#pragma unroll 1
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        if (threadIdx.x % (2 * stride) == 0)
            partial[threadIdx.x] += partial[threadIdx.x + stride];
        __syncthreads();
    }
    store_sum(out);
}

__global__ void bank_conflicts(int *out, const int *in, unsigned)
{
    load_one_element(in);
#pragma unroll 1
    for (unsigned stride = 1; stride < blockDim.x; stride *= 2) {
        unsigned owned = 2 * stride * threadIdx.x;
        if (owned < blockDim.x)
            partial[owned] += partial[owned + stride];
        __syncthreads();
    }
    store_sum(out);
}

__global__ void sequential(int *out, const int *in, unsigned)
{
    load_one_element(in);
    reduce_down_to(1);
    store_sum(out);
}

__global__ void add_on_load(int *out, const int *in, unsigned)
{
    load_two_elements(in, blockDim.x);
    reduce_down_to(1);
    store_sum(out);
}

__global__ void last_warp_unrolled(int *out, const int *in, unsigned)
{
    load_two_elements(in, blockDim.x);
    reduce_down_to(64);
    reduce_in_one_warp();
    store_sum(out);
}

__global__ void fully_unrolled(int *out, const int *in, unsigned)
{
    load_two_elements(in, THREAD_COUNT);
    reduce_unrolled();
    store_sum(out);
}

__global__ void many_per_thread(int *out, const int *in, unsigned n)
{
    int sum = 0;
#pragma unroll 1
    for (unsigned i = blockIdx.x * PAIRED_ITEM_COUNT + threadIdx.x; i < n;
         i += gridDim.x * PAIRED_ITEM_COUNT)
        sum += in[i] + in[i + THREAD_COUNT];
    partial[threadIdx.x] = sum;
    __syncthreads();
    reduce_unrolled();
    store_sum(out);
}

struct ReductionStep {
    void (*kernel)(int *, const int *, unsigned);
    int items_per_block;
    int max_block_count = ITEM_COUNT;
};

int main(int argc, char **argv)
{
    const ReductionStep steps[] = { { divergent, THREAD_COUNT },
                                    { bank_conflicts, THREAD_COUNT },
                                    { sequential, THREAD_COUNT },
                                    { add_on_load, PAIRED_ITEM_COUNT },
                                    { last_warp_unrolled, PAIRED_ITEM_COUNT },
                                    { fully_unrolled, PAIRED_ITEM_COUNT },
                                    { many_per_thread, PAIRED_ITEM_COUNT, 64 } };
    const ReductionStep &step =
        steps[parse_size_argument(argc, argv, { "the kernel", 7, 1, 7 }) - 1];
    std::vector<int> values = RandomGenerator().generate_integers(ITEM_COUNT, 256);
    long expected = 0;
    for (int value : values)
        expected += value;

    /* The padded levels after the first are together smaller than it. */
    DeviceArray<int> d_sums(2 * ITEM_COUNT / THREAD_COUNT), d_values(values);
    d_sums.fill_with_zeros();

    const int *in = d_values.get();
    int *out = d_sums.get();
    for (int remaining_count = ITEM_COUNT; remaining_count > 1;) {
        int block_count =
            std::min(count_blocks(remaining_count, step.items_per_block), step.max_block_count);
        step.kernel<<<block_count, THREAD_COUNT, THREAD_COUNT * sizeof(int)>>>(out, in,
                                                                               remaining_count);
        in = out;
        out += count_blocks(block_count, PAIRED_ITEM_COUNT) * PAIRED_ITEM_COUNT;
        remaining_count = block_count;
    }
    wait_for_kernels();

    expect_equal("sum", 0, d_sums.download_element(in - d_sums.get()), expected);
}
