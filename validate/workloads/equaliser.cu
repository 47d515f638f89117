/* An audio equaliser: a cascade of recursive biquad filters, with one thread for each of the
 * interleaved channels. */
#include "workload.cuh"

constexpr int BAND_COUNT = 4;
constexpr int SAMPLE_COUNT = 3000;

/* y[t] = b0 x[t] + b1 x[t - 1] + b2 x[t - 2] - a1 y[t - 1] - a2 y[t - 2] */
struct Biquad {
    float b0, b1, b2, a1, a2;
};

__constant__ Biquad bands[BAND_COUNT];

__global__ void equalise_channels(float *__restrict__ out, const float *__restrict__ in,
                                  int channel_count, int sample_count)
{
    int channel = blockIdx.x * blockDim.x + threadIdx.x;
    if (channel >= channel_count)
        return;
    float state[BAND_COUNT][2] = {}; /* transposed direct form II */
    for (int t = 0; t < sample_count; t++) {
        float x = in[t * channel_count + channel];
        for (int k = 0; k < BAND_COUNT; k++) {
            float y = bands[k].b0 * x + state[k][0];
            state[k][0] = bands[k].b1 * x - bands[k].a1 * y + state[k][1];
            state[k][1] = bands[k].b2 * x - bands[k].a2 * y;
            x = y;
        }
        out[t * channel_count + channel] = x;
    }
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "channels", 6000, 1, 100000 });
    RandomGenerator random;
    auto samples = generate_tiled_floats(random, n * SAMPLE_COUNT, -1, 1);
    Biquad filters[BAND_COUNT];
    for (int k = 0; k < BAND_COUNT; k++) /* peaking filters with a gain of 1.25 */
        filters[k] = { 1.05f, 0.7f * k - 1.3f, 0.55f, 0.7f * k - 1.3f, 0.6f };
    CUDA_CHECK(cudaMemcpyToSymbol(bands, filters, sizeof filters));
    DeviceArray<float> d_samples(samples), d_out(samples.count);

    equalise_channels<<<count_blocks(n, 64), 64>>>(d_out.get(), d_samples.get(), n, SAMPLE_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(samples.count)) {
        std::vector<double> x(2); /* two zeros precede the first sample */
        for (int j = i % n; j <= i; j += n)
            x.push_back(samples[j]);
        for (const Biquad &f : filters) {
            std::vector<double> y(x.size());
            for (size_t t = 2; t < x.size(); t++)
                y[t] = f.b0 * x[t] + f.b1 * x[t - 1] + f.b2 * x[t - 2] - f.a1 * y[t - 1] -
                       f.a2 * y[t - 2];
            x = y;
        }
        expect_near("out", i, d_out.download_element(i), x.back(), 1e-4);
    }
}
