/* Decimates a long signal by 2, 4 and so on, doubling the read stride with each launch. */
#include "workload.cuh"

constexpr int MAX_STRIDE = 32;

__global__ void decimate_signal(float *out, const float *signal, int output_count, int stride)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < output_count)
        out[i] = signal[i * stride];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "samples", 64000000, MAX_STRIDE, 240000000 });
    RandomGenerator random;
    auto signal = generate_tiled_floats(random, n, -1, 1);
    DeviceArray<float> d_signal(signal), d_out(n / 2);

    for (int stride = 2; stride <= MAX_STRIDE; stride *= 2) {
        int output_count = n / stride;
        decimate_signal<<<count_blocks(output_count, 256), 256>>>(d_out.get(), d_signal.get(),
                                                                  output_count, stride);
        wait_for_kernels();
        for (int i : sample_indices(output_count, 4))
            expect_equal("sample", i, d_out.download_element(i), signal[i * stride]);
    }
}
