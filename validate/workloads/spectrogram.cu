/* A power spectrogram: each block applies a Hann window to one of the overlapping frames of a
 * signal and runs a radix-2 FFT in shared memory. */
#include "workload.cuh"

constexpr int STAGE_COUNT = 10;
constexpr int FRAME_LENGTH = 1 << STAGE_COUNT;
constexpr int HOP_LENGTH = FRAME_LENGTH / 4;
constexpr int BIN_COUNT = FRAME_LENGTH / 2;

__global__ void transform_frames(float *powers, const float *signal)
{
    __shared__ float2 values[FRAME_LENGTH];
    for (int t = threadIdx.x; t < FRAME_LENGTH; t += BIN_COUNT) {
        float window = 0.5f - 0.5f * cospif(2.0f * t / FRAME_LENGTH);
        values[__brev(t) >> (32 - STAGE_COUNT)] =
            make_float2(window * signal[blockIdx.x * HOP_LENGTH + t], 0);
    }
    __syncthreads();

    for (int stride = 1; stride < FRAME_LENGTH; stride *= 2) {
        int k = threadIdx.x & (stride - 1), i = 2 * threadIdx.x - k;
        float sine, cosine;
        sincospif(-(float)k / stride, &sine, &cosine);
        float2 even = values[i], odd = values[i + stride];
        float real = odd.x * cosine - odd.y * sine, imaginary = odd.x * sine + odd.y * cosine;
        values[i] = make_float2(even.x + real, even.y + imaginary);
        values[i + stride] = make_float2(even.x - real, even.y - imaginary);
        __syncthreads();
    }
    float2 bin = values[threadIdx.x];
    powers[blockIdx.x * BIN_COUNT + threadIdx.x] = bin.x * bin.x + bin.y * bin.y;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "frames", 16000, 1, 500000 });
    RandomGenerator random;
    auto signal = generate_tiled_floats(random, (n - 1) * HOP_LENGTH + FRAME_LENGTH, -1, 1);
    DeviceArray<float> d_signal(signal), d_powers(n * BIN_COUNT);

    transform_frames<<<n, BIN_COUNT>>>(d_powers.get(), d_signal.get());
    wait_for_kernels();

    for (int i : sample_indices(n * BIN_COUNT)) {
        double real = 0, imaginary = 0;
        for (int t = 0; t < FRAME_LENGTH; t++) {
            double angle = 2 * M_PI * t / FRAME_LENGTH;
            double sample = (0.5 - 0.5 * cos(angle)) * signal[i / BIN_COUNT * HOP_LENGTH + t];
            real += sample * cos(angle * (i % BIN_COUNT));
            imaginary -= sample * sin(angle * (i % BIN_COUNT));
        }
        expect_near("magnitude", i, sqrt(d_powers.download_element(i)), hypot(real, imaginary),
                    1e-3);
    }
}
