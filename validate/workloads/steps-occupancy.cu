/* A staircase set by occupancy: each block holds 48 KiB of shared memory, so few fit on an SM, and
 * those few wait on shared loads without slowing each other. */
#include "steps.cuh"

constexpr int THREAD_COUNT = 64;
constexpr int STATE_COUNT = 192;
constexpr int HOP_COUNT = 4000;

/* Each thread's state machine is one column of the table, and so lies in one bank. */
__host__ __device__ int run_state_machine(const int *table, int column, int hop_count)
{
    int state = 0;
    for (int hop = 0; hop < hop_count; hop++)
        state = table[state * THREAD_COUNT + column];
    return state;
}

__global__ void occupancy_bound(int *out, const int *transitions, int hop_count)
{
    __shared__ int table[STATE_COUNT * THREAD_COUNT];
    int t = threadIdx.x;
    for (int state = 0; state < STATE_COUNT; state++)
        table[state * THREAD_COUNT + t] = transitions[state * THREAD_COUNT + t];
    out[blockIdx.x * THREAD_COUNT + t] = run_state_machine(table, t, hop_count);
}

int main(int argc, char **argv)
{
    std::vector<int> grid_sizes = parse_block_counts(argc, argv);
    auto transitions = RandomGenerator().generate_integers(STATE_COUNT * THREAD_COUNT, STATE_COUNT);
    int output_count = find_max_count(grid_sizes) * THREAD_COUNT;
    DeviceArray<int> d_transitions(transitions), d_out(output_count);

    for (int block_count : grid_sizes)
        occupancy_bound<<<block_count, THREAD_COUNT>>>(d_out.get(), d_transitions.get(), HOP_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(output_count))
        expect_equal("state", i, d_out.download_element(i),
                     run_state_machine(transitions.data(), i % THREAD_COUNT, HOP_COUNT));
}
