/* The spectrum of unevenly spaced samples by direct sums, with the fast sine and cosine. */
#include "workload.cuh"

constexpr int SAMPLE_COUNT = 4096;
constexpr float MAX_FREQUENCY = 50;

/* A sample's x is its time and y its value. */
__global__ void compute_spectrum(float2 *out, int n, float spacing, const float2 *samples,
                                 int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float frequency = i * spacing, real = 0, imaginary = 0;
    for (int k = 0; k < count; k++) {
        float2 sample = samples[k];
        real += sample.y * __cosf(frequency * sample.x);
        imaginary -= sample.y * __sinf(frequency * sample.x);
    }
    out[i] = make_float2(real, imaginary);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "frequencies", 200000, 1, 10000000 });
    float spacing = MAX_FREQUENCY / n;
    RandomGenerator random;
    std::vector<float2> samples(SAMPLE_COUNT);
    for (float2 &sample : samples)
        sample = { random.sample_float(-1, 1), random.sample_float(-1, 1) };
    DeviceArray<float2> d_samples(samples), d_out(n);

    compute_spectrum<<<count_blocks(n, 256), 256>>>(d_out.get(), n, spacing, d_samples.get(),
                                                    SAMPLE_COUNT);
    wait_for_kernels();

    /* At 50 radians, __sinf has an error of about 1e-5. */
    for (int i : sample_indices(n)) {
        double frequency = i * spacing, real = 0, imaginary = 0;
        for (float2 sample : samples) {
            real += sample.y * cos(frequency * sample.x);
            imaginary -= sample.y * sin(frequency * sample.x);
        }
        float2 actual = d_out.download_element(i);
        expect_near("real", i, actual.x, real, 1e-5 * SAMPLE_COUNT);
        expect_near("imaginary", i, actual.y, imaginary, 1e-5 * SAMPLE_COUNT);
    }
}
