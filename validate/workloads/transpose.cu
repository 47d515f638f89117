/* Transposes a square matrix naively, then transposes it back through tiles in shared memory. */
#include "workload.cuh"

constexpr int TILE = 32;
constexpr int BLOCK_ROWS = 8;

__global__ void transpose_matrix_naive(float *out, const float *in, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    out[x * n + y] = in[y * n + x];
}

__global__ void transpose_matrix_tiled(float *out, const float *in, int n)
{
    __shared__ float tile[TILE][TILE + 1]; /* the extra column spreads a column over all banks */
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE, x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        tile[y][x] = in[(top + y) * n + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        out[(left + y) * n + top + x] = tile[x][y];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 6144, TILE, 10240, TILE });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n * n, -1, 1);
    DeviceArray<float> d_a(a), d_transposed(n * n), d_back(n * n);

    dim3 block(TILE, BLOCK_ROWS);
    transpose_matrix_naive<<<dim3(n / TILE, n / BLOCK_ROWS), block>>>(d_transposed.get(), d_a.get(),
                                                                      n);
    transpose_matrix_tiled<<<dim3(n / TILE, n / TILE), block>>>(d_back.get(), d_transposed.get(),
                                                                n);
    wait_for_kernels();

    for (int i : sample_indices(n * n)) {
        expect_equal("turned", i, d_transposed.download_element(i), a[i % n * n + i / n]);
        expect_equal("back", i, d_back.download_element(i), a[i]);
    }
}
