/* Runs a state machine from a table in shared memory twice: first with the same hop count in every
 * block, then with 1/4 to 7/4 of that count. Equal blocks end together, so time rises in steps as
 * the grid grows; unequal blocks desynchronize and smooth the later steps. Two blocks fit an SM of
 * compute capability 1.x, and the kernels use no feature that it lacks. */
#include "../workload.cuh"

constexpr int THREAD_COUNT = 32;
constexpr int STATE_COUNT = 48;
constexpr int MEAN_HOP_COUNT = 1024;
constexpr int LENGTH_COUNT = 7;
constexpr int BLOCK_COUNT = 36 * LENGTH_COUNT;

/* Each thread reads only its own column of the table, and so one bank. */
__host__ __device__ int run_state_machine(const int *table, int column, int hops)
{
    int state = 0;
    for (int hop = 0; hop < hops; hop++)
        state = table[state * THREAD_COUNT + column];
    return state;
}

__device__ void run_block(int *out, const int *transitions, const int *hops)
{
    __shared__ int table[STATE_COUNT * THREAD_COUNT];
#pragma unroll 1
    for (int i = threadIdx.x; i < STATE_COUNT * THREAD_COUNT; i += THREAD_COUNT)
        table[i] = transitions[i];
    out[blockIdx.x * THREAD_COUNT + threadIdx.x] =
        run_state_machine(table, threadIdx.x, hops[blockIdx.x]);
}

__global__ void same_work(int *out, const int *transitions, const int *hops)
{
    run_block(out, transitions, hops);
}

__global__ void varied_work(int *out, const int *transitions, const int *hops)
{
    run_block(out, transitions, hops);
}

int main(int argc, char **argv)
{
    int block_count = parse_size_argument(
        argc, argv, { "blocks", BLOCK_COUNT, LENGTH_COUNT, 65534, LENGTH_COUNT });
    RandomGenerator random;
    auto transitions = random.generate_integers(STATE_COUNT * THREAD_COUNT, STATE_COUNT);

    /* Each run of seven blocks has every length once, so any grid's mean is close to the same. */
    std::vector<int> same(block_count, MEAN_HOP_COUNT), varied(block_count);
    for (int i = 0; i < block_count; i++) {
        varied[i] = MEAN_HOP_COUNT / 4 * (1 + i % LENGTH_COUNT);
        std::swap(varied[i], varied[i - random.sample_integer(1 + i % LENGTH_COUNT)]);
    }
    DeviceArray<int> d_transitions(transitions), d_same(same), d_varied(varied);
    DeviceArray<int> d_first(block_count * THREAD_COUNT), d_second(block_count * THREAD_COUNT);

    same_work<<<block_count, THREAD_COUNT>>>(d_first.get(), d_transitions.get(), d_same.get());
    varied_work<<<block_count, THREAD_COUNT>>>(d_second.get(), d_transitions.get(), d_varied.get());
    wait_for_kernels();

    std::vector<int> first = d_first.download(), second = d_second.download();
    for (int i : sample_indices(block_count * THREAD_COUNT)) {
        expect_equal("same", i, first[i],
                     run_state_machine(transitions.data(), i % THREAD_COUNT, MEAN_HOP_COUNT));
        expect_equal(
            "varied", i, second[i],
            run_state_machine(transitions.data(), i % THREAD_COUNT, varied[i / THREAD_COUNT]));
    }
}
