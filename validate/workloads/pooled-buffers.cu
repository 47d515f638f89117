/* Smooths a batch of signals, each in temporaries from cudaMallocAsync. All of them stay allocated
 * until the end, so each launch works on other memory than the one before. */
#include "workload.cuh"

constexpr int SIGNAL_COUNT = 8;
constexpr int THREAD_COUNT = 256;

__global__ void fill_ramp(float *signal, int sample_count, float slope)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < sample_count)
        signal[i] = slope * (i % 1024);
}

__global__ void smooth_signal(float *output, const float *input, int sample_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < sample_count)
        output[i] = (input[max(i - 1, 0)] + 2 * input[i] + input[min(i + 1, sample_count - 1)]) / 4;
}

int main(int argc, char **argv)
{
    int sample_count = parse_size_argument(argc, argv, { "samples", 4000000, 1024, 100000000 });
    int block_count = count_blocks(sample_count, THREAD_COUNT);
    float *inputs[SIGNAL_COUNT], *outputs[SIGNAL_COUNT];
    cudaStream_t stream;

    CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        CUDA_CHECK(cudaMallocAsync(&inputs[i], sample_count * sizeof(float), stream));
        CUDA_CHECK(cudaMallocAsync(&outputs[i], sample_count * sizeof(float), stream));
    }
    for (int i = 0; i < SIGNAL_COUNT; i++)
        fill_ramp<<<block_count, THREAD_COUNT, 0, stream>>>(inputs[i], sample_count, i + 1);
    for (int i = 0; i < SIGNAL_COUNT; i++)
        smooth_signal<<<block_count, THREAD_COUNT, 0, stream>>>(outputs[i], inputs[i],
                                                                sample_count);
    wait_for_kernels();

    /* Smoothing leaves the inside of a ramp as it is. */
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        float sample;
        CUDA_CHECK(cudaMemcpy(&sample, outputs[i] + 100, sizeof sample, cudaMemcpyDeviceToHost));
        expect_equal("output", i, sample, 100 * (i + 1));
        CUDA_CHECK(cudaFreeAsync(inputs[i], stream));
        CUDA_CHECK(cudaFreeAsync(outputs[i], stream));
    }
}
