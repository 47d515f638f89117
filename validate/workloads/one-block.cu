/* Spreads heat along a rod inside one block, so that a barrier can separate the time steps. */
#include "workload.cuh"

constexpr int POINT_COUNT = 1024;

__host__ __device__ float compute_next_heat(const float *rod, int i)
{
    if (i == 0 || i == POINT_COUNT - 1)
        return rod[i];
    return fmaf(0.25f, rod[i - 1] + rod[i + 1], 0.5f * rod[i]);
}

__global__ void conduct_heat(float *heat, int step_count)
{
    __shared__ float rod[2][POINT_COUNT];
    int i = threadIdx.x;
    rod[0][i] = heat[i];
    __syncthreads();
    for (int step = 0; step < step_count; step++) {
        rod[1 - step % 2][i] = compute_next_heat(rod[step % 2], i);
        __syncthreads();
    }
    heat[i] = rod[step_count % 2][i];
}

int main(int argc, char **argv)
{
    int step_count = parse_size_argument(argc, argv, { "time steps", 5000, 1, 1000000 });
    std::vector<float> rod = RandomGenerator().generate_floats(POINT_COUNT, 0, 1),
                       next(POINT_COUNT);
    DeviceArray<float> d_rod(rod);

    conduct_heat<<<1, POINT_COUNT>>>(d_rod.get(), step_count);
    wait_for_kernels();

    for (int step = 0; step < step_count; step++) {
        for (int i = 0; i < POINT_COUNT; i++)
            next[i] = compute_next_heat(rod.data(), i);
        rod.swap(next);
    }
    expect_all_equal("heat", d_rod.download(), rod);
}
