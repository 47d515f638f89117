/* An image pipeline on bytes: conversion to greyscale, a 5 by 5 blur and the Sobel operator. */
#include "workload.cuh"

__host__ __device__ int compute_luminance(unsigned rgba)
{
    return (77 * (rgba & 255) + 150 * (rgba >> 8 & 255) + 29 * (rgba >> 16 & 255)) >> 8;
}

__host__ __device__ int blur_pixel(const uint8_t *image, int x, int y, int n)
{
    if (x < 2 || y < 2 || x >= n - 2 || y >= n - 2)
        return image[y * n + x];
    const int weights[] = { 1, 4, 6, 4, 1 };
    int sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[dy + 2] * weights[dx + 2] * image[(y + dy) * n + x + dx];
    return sum / 256;
}

__host__ __device__ int compute_gradient(const uint8_t *image, int x, int y, int n)
{
    if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1)
        return 0;
    const uint8_t *p = image + y * n + x;
    int gx = p[1 - n] + 2 * p[1] + p[1 + n] - p[-1 - n] - 2 * p[-1] - p[n - 1];
    int gy = p[n - 1] + 2 * p[n] + p[n + 1] - p[-1 - n] - 2 * p[-n] - p[1 - n];
    return fminf(sqrtf(gx * gx + gy * gy), 255);
}

__global__ void convert_to_greyscale(uint8_t *out, const unsigned *image, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[y * n + x] = compute_luminance(image[y * n + x]);
}

__global__ void blur_image(uint8_t *out, const uint8_t *image, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[y * n + x] = blur_pixel(image, x, y, n);
}

__global__ void detect_edges(uint8_t *out, const uint8_t *image, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[y * n + x] = compute_gradient(image, x, y, n);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "pixels on a side", 4800, 1, 16000 });
    RandomGenerator random;
    auto image = generate_tiled_integers<unsigned>(random, n * n, 1 << 24);
    DeviceArray<unsigned> d_image(image);
    DeviceArray<uint8_t> d_grey(n * n), d_blurred(n * n), d_edges(n * n);

    dim3 block(16, 16), grid(count_blocks(n, 16), count_blocks(n, 16));
    convert_to_greyscale<<<grid, block>>>(d_grey.get(), d_image.get(), n);
    blur_image<<<grid, block>>>(d_blurred.get(), d_grey.get(), n);
    detect_edges<<<grid, block>>>(d_edges.get(), d_blurred.get(), n);
    wait_for_kernels();

    auto grey = d_grey.download(), blurred = d_blurred.download();
    for (int i : sample_indices(n * n)) {
        expect_equal("grey", i, grey[i], compute_luminance(image[i]));
        expect_equal("blurred", i, blurred[i], blur_pixel(grey.data(), i % n, i / n, n));
        expect_near("edge", i, d_edges.download_element(i),
                    compute_gradient(blurred.data(), i % n, i / n, n), 1);
    }
}
