/* Waves on a long string, by leapfrog steps over two arrays that stay in L2. */
#include "workload.cuh"

constexpr int STEP_COUNT = 24;
constexpr float STIFFNESS = 0.25f;

__global__ void update_speeds(float *speed, const float *height, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i > 0 && i < n - 1)
        speed[i] += STIFFNESS * (height[i - 1] - 2 * height[i] + height[i + 1]);
}

__global__ void update_heights(float *height, const float *speed, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        height[i] += speed[i];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "points", 2500000, 4 * STEP_COUNT, 100000000 });
    RandomGenerator random;
    auto start = generate_tiled_floats(random, n, -1, 1);
    DeviceArray<float> d_height(start), d_speed(n);

    d_speed.fill_with_zeros();
    for (int step = 0; step < STEP_COUNT; step++) {
        update_speeds<<<count_blocks(n, 512), 512>>>(d_speed.get(), d_height.get(), n);
        update_heights<<<count_blocks(n, 512), 512>>>(d_height.get(), d_speed.get(), n);
    }
    wait_for_kernels();

    /* A disturbance travels one point per step, so the checked points depend only on the first 4 x
     * STEP_COUNT points. */
    std::vector<double> height(start.tile.begin(), start.tile.begin() + 4 * STEP_COUNT),
        speed(4 * STEP_COUNT);
    for (int step = 0; step < STEP_COUNT; step++) {
        for (int i = 1; i < 4 * STEP_COUNT - 1; i++)
            speed[i] += STIFFNESS * (height[i - 1] - 2 * height[i] + height[i + 1]);
        for (int i = 0; i < 4 * STEP_COUNT; i++)
            height[i] += speed[i];
    }
    for (int i : sample_indices(2 * STEP_COUNT))
        expect_near("height", i, d_height.download_element(i), height[i], 1e-3);
}
