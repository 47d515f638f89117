/* Each block correlates its own periodic pattern with a 1 MB window of one 4 MB table. The windows
 * start at random offsets, so blocks reread the same lines from L2 at different times. */
#include "workload.cuh"

constexpr int TABLE_SIZE = 1 << 20;
constexpr int WINDOW_SIZE = 1 << 18;
constexpr int THREAD_COUNT = 256;

__global__ void correlate_windows(float *scores, const float *table, const int *offsets,
                                  const float *patterns, int window_size)
{
    float weight = patterns[blockIdx.x * THREAD_COUNT + threadIdx.x], sum = 0;
    const float *window = table + offsets[blockIdx.x];
    for (int i = threadIdx.x; i < window_size; i += THREAD_COUNT)
        sum += weight * window[i];
    sum = reduce_warp_sum(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&scores[blockIdx.x], sum);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "windows", 2000, 1, 100000 });
    RandomGenerator random;
    auto table = random.generate_floats(TABLE_SIZE, 0, 1),
         patterns = random.generate_floats(n * THREAD_COUNT, 0, 1);
    auto offsets = random.generate_integers(n, (TABLE_SIZE - WINDOW_SIZE) / 32);
    for (int &offset : offsets)
        offset *= 32; /* aligned to a 128-byte line */
    DeviceArray<float> d_table(table), d_patterns(patterns), d_scores(n);
    DeviceArray<int> d_offsets(offsets);

    d_scores.fill_with_zeros();
    correlate_windows<<<n, THREAD_COUNT>>>(d_scores.get(), d_table.get(), d_offsets.get(),
                                           d_patterns.get(), WINDOW_SIZE);
    wait_for_kernels();

    for (int window : sample_indices(n)) {
        double sum = 0;
        for (int i = 0; i < WINDOW_SIZE; i++)
            sum += (double)patterns[window * THREAD_COUNT + i % THREAD_COUNT] *
                   table[offsets[window] + i];
        expect_near("score", window, d_scores.download_element(window), sum, 1e-4 * sum);
    }
}
