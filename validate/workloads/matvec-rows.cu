/* A matrix times a vector, one thread per row, so a warp's accesses have a stride of one row. */
#include "matrices.cuh"

__global__ void multiply_rows(float *y, const float *a, const float *x, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float sum = 0;
    for (int col = 0; col < n; col++)
        sum += a[row * n + col] * x[col];
    y[row] = sum;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 6000, 1, 18000 });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n * n, -1, 1);
    auto x = random.generate_floats(n, -1, 1);
    DeviceArray<float> d_a(a), d_x(x), d_y(n);

    multiply_rows<<<count_blocks(n, 128), 128>>>(d_y.get(), d_a.get(), d_x.get(), n);
    wait_for_kernels();

    for (int row : sample_indices(n))
        expect_near("y", row, d_y.download_element(row), compute_dot_product(a, row * n, 1, x),
                    1e-6 * n);
}
