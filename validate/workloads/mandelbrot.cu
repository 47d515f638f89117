/* Renders the Mandelbrot set. Blocks inside the set run hundreds of times longer than distant
 * ones. */
#include "workload.cuh"

constexpr int MAX_ITERATIONS = 1024;

/* Explicit fmaf rounds the same way on the host, which matters near the set's chaotic edge. */
__host__ __device__ int compute_escape_time(int col, int row, float pixel, int limit)
{
    float cx = fmaf((float)col, pixel, -2.0f), cy = fmaf((float)row, pixel, -1.25f);
    float x = 0, y = 0;
    int count = 0;
    while (count < limit && fmaf(x, x, y * y) <= 4) {
        float next_x = fmaf(x, x, fmaf(-y, y, cx));
        y = fmaf(2 * x, y, cy);
        x = next_x;
        count++;
    }
    return count;
}

__global__ void mandelbrot(int *image, int n, float pixel, int limit)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col < n && row < n)
        image[row * n + col] = compute_escape_time(col, row, pixel, limit);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 2048, 1, 16384 });
    float pixel = 2.5f / n;
    DeviceArray<int> d_image(n * n);

    dim3 block(16, 16), grid(count_blocks(n, 16), count_blocks(n, 16));
    mandelbrot<<<grid, block>>>(d_image.get(), n, pixel, MAX_ITERATIONS);
    wait_for_kernels();

    for (int i : sample_indices(n * n))
        expect_equal("image", i, d_image.download_element(i),
                     compute_escape_time(i % n, i / n, pixel, MAX_ITERATIONS));
}
