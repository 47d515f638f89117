/* A layer of a convolutional network with one thread per output: a direct 3 by 3 convolution with
 * ReLU, then 2 by 2 max pooling. Tensors are in NCHW order. */
#include "workload.cuh"

constexpr int INPUT_CHANNEL_COUNT = 32, FILTER_COUNT = 64;
constexpr int SIDE = 56, INPUT_SIDE = SIDE + 2, POOLED_SIDE = SIDE / 2;

/* `plane` is image index x FILTER_COUNT + filter index. */
__host__ __device__ float compute_activation(const float *input, const float *weights,
                                             int channel_count, int plane, int x, int y)
{
    int image = plane / FILTER_COUNT, filter = plane % FILTER_COUNT;
    float sum = 0;
    for (int c = 0; c < channel_count; c++)
        for (int dy = 0; dy < 3; dy++)
            for (int dx = 0; dx < 3; dx++)
                sum += weights[(filter * channel_count + c) * 9 + dy * 3 + dx] *
                       input[((image * channel_count + c) * INPUT_SIDE + y + dy) * INPUT_SIDE + x +
                             dx];
    return fmaxf(sum, 0);
}

__global__ void apply_filters(float *out, const float *input, const float *weights,
                              int channel_count, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = compute_activation(input, weights, channel_count, i / (SIDE * SIDE), i % SIDE,
                                    i / SIDE % SIDE);
}

__global__ void pool_maxima(float *out, const float *input, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const float *window = input + i / POOLED_SIDE * 2 * SIDE + i % POOLED_SIDE * 2;
    out[i] = fmaxf(fmaxf(window[0], window[1]), fmaxf(window[SIDE], window[SIDE + 1]));
}

int main(int argc, char **argv)
{
    int image_count = parse_size_argument(argc, argv, { "images", 16, 1, 512 });
    int n = image_count * FILTER_COUNT * SIDE * SIDE;
    RandomGenerator random;
    auto input =
        random.generate_floats(image_count * INPUT_CHANNEL_COUNT * INPUT_SIDE * INPUT_SIDE, -1, 1);
    auto weights = random.generate_floats(FILTER_COUNT * INPUT_CHANNEL_COUNT * 9, -0.1f, 0.1f);
    DeviceArray<float> d_input(input), d_weights(weights), d_activations(n), d_pooled(n / 4);

    apply_filters<<<count_blocks(n, 256), 256>>>(d_activations.get(), d_input.get(),
                                                 d_weights.get(), INPUT_CHANNEL_COUNT, n);
    pool_maxima<<<count_blocks(n / 4, 256), 256>>>(d_pooled.get(), d_activations.get(), n / 4);
    wait_for_kernels();

    for (int i : sample_indices(n / 4)) {
        int x = i % POOLED_SIDE, y = i / POOLED_SIDE % POOLED_SIDE;
        int plane = i / (POOLED_SIDE * POOLED_SIDE);
        float expected = 0;
        for (int k = 0; k < 4; k++)
            expected = fmaxf(expected,
                             compute_activation(input.data(), weights.data(), INPUT_CHANNEL_COUNT,
                                                plane, 2 * x + k % 2, 2 * y + k / 2));
        expect_near("pooled", i, d_pooled.download_element(i), expected, 1e-4);
    }
}
