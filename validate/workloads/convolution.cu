/* Filters an image with 9 by 9 weights in constant memory, repeating the pixels at its edges. */
#include "workload.cuh"

constexpr int RADIUS = 4;
constexpr int WIDTH = 2 * RADIUS + 1;

__constant__ float weights[WIDTH * WIDTH];

__host__ __device__ int clamp_coordinate(int coordinate, int n)
{
    return coordinate < 0 ? 0 : coordinate >= n ? n - 1 : coordinate;
}

__global__ void convolve_image(float *out, const float *image, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    float sum = 0;
    for (int j = 0; j < WIDTH; j++)
        for (int i = 0; i < WIDTH; i++)
            sum += weights[j * WIDTH + i] * image[clamp_coordinate(y + j - RADIUS, n) * n +
                                                  clamp_coordinate(x + i - RADIUS, n)];
    out[y * n + x] = sum;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 4096, 1, 12288 });
    RandomGenerator random;
    auto image = generate_tiled_floats(random, n * n, 0, 1);
    std::vector<float> filter = random.generate_floats(WIDTH * WIDTH, -0.1f, 0.1f);
    DeviceArray<float> d_image(image), d_out(n * n);
    CUDA_CHECK(cudaMemcpyToSymbol(weights, filter.data(), filter.size() * sizeof(float)));

    convolve_image<<<dim3(count_blocks(n, 16), count_blocks(n, 16)), dim3(16, 16)>>>(
        d_out.get(), d_image.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n * n)) {
        double sum = 0;
        for (int k = 0; k < WIDTH * WIDTH; k++)
            sum += (double)filter[k] * image[clamp_coordinate(i / n + k / WIDTH - RADIUS, n) * n +
                                             clamp_coordinate(i % n + k % WIDTH - RADIUS, n)];
        expect_near("pixel", i, d_out.download_element(i), sum, 1e-5);
    }
}
