/* Raises many 6 x 6 matrices to a power, one thread per entry: a full warp and a warp of 4
 * lanes. */
#include "matrices.cuh"

constexpr int N = 6;
constexpr int POWER = 32;

__global__ void compute_matrix_powers(float *matrices, int power)
{
    __shared__ float base[N][N], result[N][N];
    int row = threadIdx.y, col = threadIdx.x, i = (blockIdx.x * N + row) * N + col;
    base[row][col] = result[row][col] = matrices[i];
    __syncthreads();
    for (int p = 1; p < power; p++) {
        float sum = 0;
        for (int k = 0; k < N; k++)
            sum += result[row][k] * base[k][col];
        __syncthreads();
        result[row][col] = sum;
        __syncthreads();
    }
    matrices[i] = result[row][col];
}

int main(int argc, char **argv)
{
    int count = parse_size_argument(argc, argv, { "matrices", 150000, 1, 8000000 });
    RandomGenerator random;
    auto matrices = generate_tiled_floats(random, count * N * N, 0, 2.0f / N);
    DeviceArray<float> d_matrices(matrices);

    compute_matrix_powers<<<count, dim3(N, N)>>>(d_matrices.get(), POWER);
    wait_for_kernels();

    for (int i : sample_indices(count * N * N)) {
        int first = i - i % (N * N);
        double entry =
            compute_power_entry([&](int k) { return matrices[first + k]; }, N, POWER, i - first);
        expect_near("entry", i, d_matrices.download_element(i), entry, 1e-4 * entry);
    }
}
