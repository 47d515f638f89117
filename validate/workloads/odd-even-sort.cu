/* Each block sorts one list in shared memory by odd-even transposition: one comparison per thread
 * between barriers. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 128;
constexpr int LIST_LENGTH = 2 * THREAD_COUNT;

__global__ void sort_lists(int *lists, int phase_count)
{
    __shared__ int keys[LIST_LENGTH];
    int *list = lists + blockIdx.x * LIST_LENGTH;
    keys[threadIdx.x] = list[threadIdx.x];
    keys[threadIdx.x + THREAD_COUNT] = list[threadIdx.x + THREAD_COUNT];
    __syncthreads();

    for (int phase = 0; phase < phase_count; phase++) {
        int i = 2 * threadIdx.x + phase % 2;
        if (i + 1 < LIST_LENGTH) {
            int left = keys[i], right = keys[i + 1];
            if (left > right) {
                keys[i] = right;
                keys[i + 1] = left;
            }
        }
        __syncthreads();
    }
    list[threadIdx.x] = keys[threadIdx.x];
    list[threadIdx.x + THREAD_COUNT] = keys[threadIdx.x + THREAD_COUNT];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "lists", 12000, 1, 1000000 });
    RandomGenerator random;
    auto keys = generate_tiled_integers(random, n * LIST_LENGTH, 1 << 30);
    DeviceArray<int> d_keys(keys);

    sort_lists<<<n, THREAD_COUNT>>>(d_keys.get(), LIST_LENGTH);
    wait_for_kernels();

    for (int list : sample_indices(n)) {
        std::vector<int> expected(LIST_LENGTH);
        for (int i = 0; i < LIST_LENGTH; i++)
            expected[i] = keys[list * LIST_LENGTH + i];
        std::sort(expected.begin(), expected.end());
        expect_all_equal("key", d_keys.download(list * LIST_LENGTH, LIST_LENGTH), expected);
    }
}
