/* Simulates a mass on a spring in two dimensions: a long loop of FP32 multiply-adds in
 * registers. */
#include "spring.cuh"

constexpr int THREAD_COUNT = 512;
constexpr int STEP_COUNT = 16384;
constexpr float DT = 0.001f;

__global__ void oscillate(float *position, int step_count, float dt)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    position[i] = simulate_spring(position[i], step_count, dt);
}

int main(int argc, char **argv)
{
    int block_count = parse_size_argument(argc, argv, { "blocks", 528, 1, 65535 });
    int n = block_count * THREAD_COUNT;
    auto start = RandomGenerator().generate_floats(n, -1, 1);
    DeviceArray<float> d_position(start);

    oscillate<<<block_count, THREAD_COUNT>>>(d_position.get(), STEP_COUNT, DT);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_equal("position", i, d_position.download_element(i),
                     simulate_spring(start[i], STEP_COUNT, DT));
}
