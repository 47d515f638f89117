/* Bitonic sort. Steps that compare distant keys get a launch each; the rest run in shared memory.
 */
#include "sorted.cuh"

constexpr int THREAD_COUNT = 512;
constexpr int CHUNK_SIZE = 2 * THREAD_COUNT;

/* Orders one pair of keys that are `gap` apart. `origin` is the index of keys[0] in the whole
 * array, in which sequences of `run` keys alternately ascend and descend. */
__device__ void order_pair(int *keys, int pair, int gap, int run, int origin)
{
    int i = 2 * pair - (pair & (gap - 1));
    bool is_ascending = ((origin + i) & run) == 0;
    int a = keys[i], b = keys[i + gap];
    if ((a > b) == is_ascending) {
        keys[i] = b;
        keys[i + gap] = a;
    }
}

__global__ void run_wide_step(int *keys, int gap, int run)
{
    order_pair(keys, blockIdx.x * THREAD_COUNT + threadIdx.x, gap, run, 0);
}

__global__ void run_narrow_steps(int *keys, int first_run, int last_run)
{
    __shared__ int chunk[CHUNK_SIZE];
    int t = threadIdx.x, origin = blockIdx.x * CHUNK_SIZE;
    chunk[t] = keys[origin + t];
    chunk[t + THREAD_COUNT] = keys[origin + t + THREAD_COUNT];
    __syncthreads();
    for (int run = first_run; run <= last_run; run *= 2) {
        for (int gap = min(run / 2, THREAD_COUNT); gap > 0; gap /= 2) {
            order_pair(chunk, t, gap, run, origin);
            __syncthreads();
        }
    }
    keys[origin + t] = chunk[t];
    keys[origin + t + THREAD_COUNT] = chunk[t + THREAD_COUNT];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 1 << 21, 1, 1 << 27 });
    int padded_count = CHUNK_SIZE;
    while (padded_count < n)
        padded_count *= 2;
    RandomGenerator random;
    TiledArray<int> keys = { (size_t)padded_count, random.generate_integers(n, INT32_MAX) };
    keys.tile.resize(padded_count, INT32_MAX);
    DeviceArray<int> d_keys(keys);

    int block_count = padded_count / CHUNK_SIZE;
    run_narrow_steps<<<block_count, THREAD_COUNT>>>(d_keys.get(), 2, CHUNK_SIZE);
    for (int run = 2 * CHUNK_SIZE; run <= padded_count; run *= 2) {
        for (int gap = run / 2; gap >= CHUNK_SIZE; gap /= 2)
            run_wide_step<<<block_count, THREAD_COUNT>>>(d_keys.get(), gap, run);
        run_narrow_steps<<<block_count, THREAD_COUNT>>>(d_keys.get(), run, run);
    }
    wait_for_kernels();

    expect_sorted(d_keys, keys);
}
