/* Runs a small cellular automaton (rule 30) on a ring, one launch for each generation. */
#include "workload.cuh"

constexpr int GENERATION_COUNT = 400;

__host__ __device__ int compute_next_state(const int *cells, int i, int n)
{
    int left = cells[i == 0 ? n - 1 : i - 1], right = cells[i == n - 1 ? 0 : i + 1];
    return left ^ (cells[i] | right);
}

__global__ void advance_generation(int *next, const int *cells, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        next[i] = compute_next_state(cells, i, n);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "cells", 16384, 1, 1 << 22 });
    std::vector<int> cells = RandomGenerator().generate_integers(n, 2), next(n);
    DeviceArray<int> d_cells(cells), d_next(n);

    for (int g = 0; g < GENERATION_COUNT; g++) {
        advance_generation<<<count_blocks(n, 256), 256>>>(d_next.get(), d_cells.get(), n);
        d_cells.swap(d_next);
    }
    wait_for_kernels();

    for (int g = 0; g < GENERATION_COUNT; g++) {
        for (int i = 0; i < n; i++)
            next[i] = compute_next_state(cells.data(), i, n);
        cells.swap(next);
    }
    expect_all_equal("cell", d_cells.download(), cells);
}
