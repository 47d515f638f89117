/* Applies long FIR filters to the two channels of a short recording, with one stream per
 * channel. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 128;
constexpr int TAP_COUNTS[] = { 12000, 20000 };

__host__ __device__ float apply_filter(const float *samples, const float *weights, int tap_count)
{
    float sum = 0;
    for (int k = 0; k < tap_count; k++)
        sum = fmaf(samples[k], weights[k], sum);
    return sum;
}

__global__ void filter_signal(float *out, const float *samples, int n, const float *weights,
                              int tap_count)
{
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (i < n)
        out[i] = apply_filter(samples + i, weights, tap_count);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "samples", 22050, 1, 10000000 });
    RandomGenerator random;
    const int length = n + TAP_COUNTS[1];
    auto samples = random.generate_floats(2 * length, -1, 1),
         weights = random.generate_floats(TAP_COUNTS[1], -1, 1);
    DeviceArray<float> d_samples(samples), d_weights(weights), d_out(2 * n);
    cudaStream_t streams[2];

    for (cudaStream_t &stream : streams)
        CUDA_CHECK(cudaStreamCreate(&stream));
    for (int channel = 0; channel < 2; channel++)
        filter_signal<<<count_blocks(n, THREAD_COUNT), THREAD_COUNT, 0, streams[channel]>>>(
            d_out.get() + channel * n, d_samples.get() + channel * length, n, d_weights.get(),
            TAP_COUNTS[channel]);
    wait_for_kernels();

    for (int i : sample_indices(2 * n))
        expect_equal(
            "sample", i, d_out.download_element(i),
            apply_filter(&samples[i / n * length + i % n], weights.data(), TAP_COUNTS[i / n]));
    for (cudaStream_t stream : streams)
        CUDA_CHECK(cudaStreamDestroy(stream));
}
