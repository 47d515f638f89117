/* Multiplies square matrices naively: one thread per entry, reading directly from global memory. */
#include "matrices.cuh"

__global__ void multiply_matrices_naive(float *c, const float *a, const float *b, int n)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 1100, 1, 8192 });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n * n, -1, 1),
         b = generate_tiled_floats(random, n * n, -1, 1);
    DeviceArray<float> d_a(a), d_b(b), d_c(n * n);

    dim3 block(32, 8), grid(count_blocks(n, 32), count_blocks(n, 8));
    multiply_matrices_naive<<<grid, block>>>(d_c.get(), d_a.get(), d_b.get(), n);
    wait_for_kernels();

    expect_product(d_c, a, b, n, 1e-6 * n);
}
