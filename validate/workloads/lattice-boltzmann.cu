/* Fluid flow on a periodic D2Q9 lattice, with streaming and collision fused in one launch per step.
 * Direction q has the velocity (q % 3 - 1, q / 3 - 1) and its own plane of populations. */
#include "workload.cuh"

constexpr int DIRECTION_COUNT = 9;
constexpr int STEP_COUNT = 16;
constexpr float RELAXATION_RATE = 1.2f;

__host__ __device__ void update_cell(float *f, const float *lattice, int x, int y, int n)
{
    int columns[] = { x + 1 < n ? x + 1 : 0, x, x > 0 ? x - 1 : n - 1 };
    int rows[] = { y + 1 < n ? y + 1 : 0, y, y > 0 ? y - 1 : n - 1 };
    float density = 0, ux = 0, uy = 0;
    for (int q = 0; q < DIRECTION_COUNT; q++) {
        f[q] = lattice[(q * n + rows[q / 3]) * n + columns[q % 3]];
        density += f[q];
        ux += (q % 3 - 1) * f[q];
        uy += (q / 3 - 1) * f[q];
    }
    ux /= density;
    uy /= density;
    for (int q = 0; q < DIRECTION_COUNT; q++) {
        float weight = (q % 3 == 1 ? 4 : 1) * (q / 3 == 1 ? 4 : 1) / 36.0f;
        float cu = (q % 3 - 1) * ux + (q / 3 - 1) * uy;
        float equilibrium =
            weight * density * (1 + 3 * cu + 4.5f * cu * cu - 1.5f * (ux * ux + uy * uy));
        f[q] += RELAXATION_RATE * (equilibrium - f[q]);
    }
}

__global__ void advance_lattice(float *next, const float *lattice, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
    if (x >= n)
        return;
    float f[DIRECTION_COUNT];
    update_cell(f, lattice, x, y, n);
    for (int q = 0; q < DIRECTION_COUNT; q++)
        next[(q * n + y) * n + x] = f[q];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "cells on a side", 1024, 1, 4096 });
    RandomGenerator random;
    auto initial = generate_tiled_floats(random, DIRECTION_COUNT * n * n, 0.10f, 0.12f);
    DeviceArray<float> d_lattice(initial), d_previous(initial.count);

    for (int step = 0; step < STEP_COUNT; step++) {
        d_lattice.swap(d_previous);
        advance_lattice<<<dim3(count_blocks(n, 128), n), 128>>>(d_lattice.get(), d_previous.get(),
                                                                n);
    }
    wait_for_kernels();

    auto previous = d_previous.download();
    for (int cell : sample_indices(n * n)) {
        float f[DIRECTION_COUNT];
        update_cell(f, previous.data(), cell % n, cell / n, n);
        for (int q = 0, i = cell; q < DIRECTION_COUNT; q++, i += n * n)
            expect_near("population", i, d_lattice.download_element(i), f[q], 1e-5);
    }
}
