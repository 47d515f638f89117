/* A staircase set by the FP32 pipe: one block keeps it full, so two on an SM take twice as long. */
#include "spring.cuh"
#include "steps.cuh"

constexpr int THREAD_COUNT = 512;
constexpr int STEP_COUNT = 8192;
constexpr float DT = 0.001f;

__global__ void pipe_bound(float *out, const float *starts, int step_count, float dt)
{
    out[blockIdx.x * THREAD_COUNT + threadIdx.x] =
        simulate_spring(starts[threadIdx.x], step_count, dt);
}

int main(int argc, char **argv)
{
    std::vector<int> grid_sizes = parse_block_counts(argc, argv);
    auto starts = RandomGenerator().generate_floats(THREAD_COUNT, -1, 1);
    int output_count = find_max_count(grid_sizes) * THREAD_COUNT;
    DeviceArray<float> d_starts(starts), d_out(output_count);

    for (int block_count : grid_sizes)
        pipe_bound<<<block_count, THREAD_COUNT>>>(d_out.get(), d_starts.get(), STEP_COUNT, DT);
    wait_for_kernels();

    for (int i : sample_indices(output_count))
        expect_equal("position", i, d_out.download_element(i),
                     simulate_spring(starts[i % THREAD_COUNT], STEP_COUNT, DT));
}
