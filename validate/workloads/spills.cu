/* Raises many 6 x 6 matrices to a power, one thread per matrix. The launch bounds leave 64
 * registers for 78 live values, so the compiler spills to local memory. */
#include "matrices.cuh"

constexpr int N = 6;
constexpr int POWER = 32;
constexpr int THREAD_COUNT = 256;

/* Entry k of matrix m is at matrices[k * count + m]. */
__global__ void __launch_bounds__(THREAD_COUNT, 4)
    compute_matrix_powers(float *matrices, int count, int power)
{
    int m = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (m >= count)
        return;
    float base[N * N], result[N * N];
#pragma unroll
    for (int k = 0; k < N * N; k++)
        base[k] = result[k] = matrices[k * count + m];
    for (int p = 1; p < power; p++) {
#pragma unroll
        for (int row = 0; row < N; row++) {
            float sums[N] = {};
#pragma unroll
            for (int k = 0; k < N * N; k++)
                sums[k % N] += result[row * N + k / N] * base[k];
#pragma unroll
            for (int col = 0; col < N; col++)
                result[row * N + col] = sums[col];
        }
    }
#pragma unroll
    for (int k = 0; k < N * N; k++)
        matrices[k * count + m] = result[k];
}

int main(int argc, char **argv)
{
    int count = parse_size_argument(argc, argv, { "matrices", 200000, 1, 4000000 });
    RandomGenerator random;
    auto matrices = generate_tiled_floats(random, count * N * N, 0, 2.0f / N);
    DeviceArray<float> d_matrices(matrices);

    compute_matrix_powers<<<count_blocks(count, THREAD_COUNT), THREAD_COUNT>>>(d_matrices.get(),
                                                                               count, POWER);
    wait_for_kernels();

    for (int i : sample_indices(count * N * N)) {
        auto matrix = [&](int k) { return matrices[k * count + i % count]; };
        double entry = compute_power_entry(matrix, N, POWER, i / count);
        expect_near("entry", i, d_matrices.download_element(i), entry, 1e-4 * entry);
    }
}
