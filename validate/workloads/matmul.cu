/* Multiplies square FP32 matrices through tiles in shared memory. */
#include "matrices.cuh"

constexpr int TILE = 16;

__global__ void matmul_tiled(float *c, const float *a, const float *b, int n)
{
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, col = blockIdx.x * TILE + tx;
    float sum = 0;

    for (int base = 0; base < n; base += TILE) {
        a_tile[ty][tx] = a[row * n + base + tx];
        b_tile[ty][tx] = b[(base + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += a_tile[ty][k] * b_tile[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 1280, TILE, 8192, TILE });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n * n, -1, 1),
         b = generate_tiled_floats(random, n * n, -1, 1);
    DeviceArray<float> d_a(a), d_b(b), d_c(n * n);

    matmul_tiled<<<dim3(n / TILE, n / TILE), dim3(TILE, TILE)>>>(d_c.get(), d_a.get(), d_b.get(),
                                                                 n);
    wait_for_kernels();

    expect_product(d_c, a, b, n, 1e-6 * n);
}
