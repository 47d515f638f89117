/* Multiplies FP16 matrices on tensor cores. Each warp computes 32 x 32 entries from global
 * memory. */
#include "matrices.cuh"
#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda;

constexpr int SIDE = 16;
constexpr int BLOCK_SIDE = 4 * SIDE; /* 2 x 2 warps, each with 2 x 2 fragments */

__global__ void multiply_matrices_wmma(float *c, const half *a, const half *b, int n)
{
    int warp = threadIdx.x / 32;
    int top = blockIdx.y * BLOCK_SIDE + warp / 2 * 2 * SIDE,
        left = blockIdx.x * BLOCK_SIDE + warp % 2 * 2 * SIDE;
    wmma::fragment<wmma::matrix_a, SIDE, SIDE, SIDE, half, wmma::row_major> rows[2];
    wmma::fragment<wmma::matrix_b, SIDE, SIDE, SIDE, half, wmma::row_major> cols[2];
    wmma::fragment<wmma::accumulator, SIDE, SIDE, SIDE, float> sums[4];

    for (int f = 0; f < 4; f++)
        wmma::fill_fragment(sums[f], 0.0f);
    for (int k = 0; k < n; k += SIDE) {
        for (int f = 0; f < 2; f++) {
            wmma::load_matrix_sync(rows[f], a + (top + f * SIDE) * n + k, n);
            wmma::load_matrix_sync(cols[f], b + k * n + left + f * SIDE, n);
        }
        for (int f = 0; f < 4; f++)
            wmma::mma_sync(sums[f], rows[f / 2], cols[f % 2], sums[f]);
    }
    for (int f = 0; f < 4; f++)
        wmma::store_matrix_sync(c + (top + f / 2 * SIDE) * n + left + f % 2 * SIDE, sums[f], n,
                                wmma::mem_row_major);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 2560, BLOCK_SIDE, 8192, BLOCK_SIDE });
    RandomGenerator random;
    auto a = generate_tiled_floats<half>(random, n * n, -1, 1),
         b = generate_tiled_floats<half>(random, n * n, -1, 1);
    DeviceArray<half> d_a(a), d_b(b);
    DeviceArray<float> d_c(n * n);

    multiply_matrices_wmma<<<dim3(n / BLOCK_SIDE, n / BLOCK_SIDE), 128>>>(d_c.get(), d_a.get(),
                                                                          d_b.get(), n);
    wait_for_kernels();

    /* Tensor cores truncate as they add, so errors are larger than with FP32 multiply-adds. */
    expect_product(d_c, a, b, n, 1e-5 * n);
}
