/* A staircase set by latency: a block is one warp with one chain of dependent multiply-adds, so
 * more blocks cost nothing until an SM has enough of them to fill its pipe. */
#include "steps.cuh"

constexpr int THREAD_COUNT = 32;
constexpr int PERIOD_COUNT = 32768;
constexpr float GROWTH = 1.00001f;

__host__ __device__ float compute_balance(float deposit, int period_count, float growth)
{
    float balance = 0;
    for (int period = 0; period < period_count; period++)
        balance = fmaf(balance, growth, deposit);
    return balance;
}

__global__ void latency_bound(float *out, const float *deposits, int period_count, float growth)
{
    out[blockIdx.x * THREAD_COUNT + threadIdx.x] =
        compute_balance(deposits[threadIdx.x], period_count, growth);
}

int main(int argc, char **argv)
{
    std::vector<int> grid_sizes = parse_block_counts(argc, argv);
    auto deposits = RandomGenerator().generate_floats(THREAD_COUNT, 0, 1);
    int output_count = find_max_count(grid_sizes) * THREAD_COUNT;
    DeviceArray<float> d_deposits(deposits), d_out(output_count);

    for (int block_count : grid_sizes)
        latency_bound<<<block_count, THREAD_COUNT>>>(d_out.get(), d_deposits.get(), PERIOD_COUNT,
                                                     GROWTH);
    wait_for_kernels();

    for (int i : sample_indices(output_count))
        expect_equal("balance", i, d_out.download_element(i),
                     compute_balance(deposits[i % THREAD_COUNT], PERIOD_COUNT, GROWTH));
}
