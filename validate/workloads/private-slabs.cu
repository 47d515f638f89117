/* Power iteration with one block per matrix. A matrix of 324 KiB exceeds L1, so the block rereads
 * it from L2 in every iteration. */
#include "workload.cuh"

constexpr int SIDE = 288;
constexpr int ITERATION_COUNT = 80;
constexpr int THREAD_COUNT = 512;

__global__ void iterate_products(float *vectors, const float *matrices, int iteration_count)
{
    __shared__ float x[2][SIDE];
    const float *matrix = matrices + blockIdx.x * SIDE * SIDE;
    int lane = threadIdx.x % 32;
    if (threadIdx.x < SIDE)
        x[0][threadIdx.x] = 1;
    __syncthreads();

    for (int iteration = 0; iteration < iteration_count; iteration++) {
        for (int row = threadIdx.x / 32; row < SIDE; row += THREAD_COUNT / 32) {
            float sum = 0;
            for (int col = 0; col < SIDE; col += 32)
                sum += matrix[row * SIDE + col + lane] * x[iteration % 2][col + lane];
            sum = reduce_warp_sum(sum);
            if (lane == 0)
                x[1 - iteration % 2][row] = sum;
        }
        __syncthreads();
    }
    if (threadIdx.x < SIDE)
        vectors[blockIdx.x * SIDE + threadIdx.x] = x[iteration_count % 2][threadIdx.x];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "matrices", 72, 1, 4000 });
    RandomGenerator random;
    /* Rows sum to about 1, so the vectors neither overflow nor underflow. */
    auto matrices = generate_tiled_floats(random, n * SIDE * SIDE, 0, 2.0f / SIDE);
    DeviceArray<float> d_matrices(matrices), d_vectors(n * SIDE);

    iterate_products<<<n, THREAD_COUNT>>>(d_vectors.get(), d_matrices.get(), ITERATION_COUNT);
    wait_for_kernels();

    for (int block : sample_indices(n, 2)) {
        auto matrix = d_matrices.download(block * SIDE * SIDE, SIDE * SIDE);
        std::vector<double> x(SIDE, 1);
        for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
            std::vector<double> next(SIDE);
            for (int row = 0; row < SIDE; row++)
                for (int col = 0; col < SIDE; col++)
                    next[row] += matrix[row * SIDE + col] * x[col];
            x = next;
        }
        for (int row : sample_indices(SIDE))
            expect_near("x", block * SIDE + row, d_vectors.download_element(block * SIDE + row),
                        x[row], 1e-3 * x[row]);
    }
}
