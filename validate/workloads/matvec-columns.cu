/* A vector times a matrix, one thread per column. As in much beginners' CUDA code, the sum
 * accumulates in the output array, which may alias the inputs, so every iteration stores it. */
#include "matrices.cuh"

__global__ void multiply_columns(float *y, const float *a, const float *x, int n)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= n)
        return;
    y[col] = 0;
    for (int row = 0; row < n; row++)
        y[col] += x[row] * a[row * n + col];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 3600, 1, 18000 });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n * n, -1, 1);
    auto x = random.generate_floats(n, -1, 1);
    DeviceArray<float> d_a(a), d_x(x), d_y(n);

    multiply_columns<<<count_blocks(n, 256), 256>>>(d_y.get(), d_a.get(), d_x.get(), n);
    wait_for_kernels();

    for (int col : sample_indices(n))
        expect_near("y", col, d_y.download_element(col), compute_dot_product(a, col, n, x),
                    1e-6 * n);
}
