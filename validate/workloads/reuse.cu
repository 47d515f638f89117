/* Moves falling particles one time step a launch. Their state stays in L2 between launches. */
#include "workload.cuh"

constexpr int STEP_COUNT = 80;
constexpr float DT = 0.01f, GRAVITY = 9.81f;

__global__ void integrate_heights(float *height, float *speed, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float v = speed[i] - GRAVITY * DT;
        speed[i] = v;
        height[i] += v * DT;
    }
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "particles", 2000000, 1, 150000000 });
    RandomGenerator random;
    auto height = generate_tiled_floats(random, n, 0, 10),
         speed = generate_tiled_floats(random, n, -1, 1);
    DeviceArray<float> d_height(height), d_speed(speed);

    for (int step = 0; step < STEP_COUNT; step++)
        integrate_heights<<<count_blocks(n, 256), 256>>>(d_height.get(), d_speed.get(), n);
    wait_for_kernels();

    double drop = (double)GRAVITY * DT * DT * STEP_COUNT * (STEP_COUNT + 1) / 2;
    for (int i : sample_indices(n))
        expect_near("height", i, d_height.download_element(i),
                    height[i] + (double)speed[i] * DT * STEP_COUNT - drop, 2e-4);
}
