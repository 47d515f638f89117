/* Rotates an image by 90 degrees twice: first by writing columns, then by reading columns. */
#include "workload.cuh"

__global__ void scatter_pixels(float *out, const float *in, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[x * n + n - 1 - y] = in[y * n + x];
}

__global__ void gather_pixels(float *out, const float *in, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < n && y < n)
        out[y * n + x] = in[(n - 1 - x) * n + y];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 5120, 1, 16384 });
    RandomGenerator random;
    auto image = generate_tiled_floats(random, n * n, 0, 1);
    DeviceArray<float> d_image(image), d_rotated(n * n);

    dim3 block(16, 16), grid(count_blocks(n, 16), count_blocks(n, 16));
    scatter_pixels<<<grid, block>>>(d_rotated.get(), d_image.get(), n);
    gather_pixels<<<grid, block>>>(d_image.get(), d_rotated.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n * n))
        expect_equal("pixel", i, d_image.download_element(i), image[n * n - 1 - i]);
}
