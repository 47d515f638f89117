/* Heat conduction in many short rods, one thread per cell: a full warp and a warp of 18 lanes. */
#include "workload.cuh"

constexpr int CELL_COUNT = 50;
constexpr int STEP_COUNT = 64;

__host__ __device__ float compute_next_heat(const float *rod, int cell)
{
    return 0.5f * rod[cell] +
           0.25f * (rod[cell ? cell - 1 : 0] + rod[cell + 1 < CELL_COUNT ? cell + 1 : cell]);
}

__global__ void conduct_heat(float *rods, int step_count)
{
    __shared__ float rod[CELL_COUNT];
    int cell = threadIdx.x;
    float heat = rods[blockIdx.x * CELL_COUNT + cell];
    for (int step = 0; step < step_count; step++) {
        rod[cell] = heat;
        __syncthreads();
        heat = compute_next_heat(rod, cell);
        __syncthreads();
    }
    rods[blockIdx.x * CELL_COUNT + cell] = heat;
}

int main(int argc, char **argv)
{
    int count = parse_size_argument(argc, argv, { "rods", 120000, 1, 8000000 });
    RandomGenerator random;
    auto rods = generate_tiled_floats(random, count * CELL_COUNT, 0, 1);
    DeviceArray<float> d_rods(rods);

    conduct_heat<<<count, CELL_COUNT>>>(d_rods.get(), STEP_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(count * CELL_COUNT)) {
        std::vector<float> rod(CELL_COUNT), next(CELL_COUNT);
        for (int cell = 0; cell < CELL_COUNT; cell++)
            rod[cell] = rods[i - i % CELL_COUNT + cell];
        for (int step = 0; step < STEP_COUNT; step++, rod.swap(next))
            for (int cell = 0; cell < CELL_COUNT; cell++)
                next[cell] = compute_next_heat(rod.data(), cell);
        expect_near("heat", i, d_rods.download_element(i), rod[i % CELL_COUNT], 1e-5);
    }
}
