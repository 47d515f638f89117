/* Bottom-up merge sort with one launch per pass: each thread finds its key's output index by a
 * binary search in the neighbouring run. */
#include "sorted.cuh"

__global__ void merge_runs(int *out, const int *keys, int n, int run_length)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    int key = keys[i], run = i / run_length;
    bool is_right_run = run % 2;
    int other_start = min((run ^ 1) * run_length, n);
    int low = other_start, high = min(other_start + run_length, n);
    while (low < high) {
        int middle = (low + high) / 2;
        /* Equal keys of the left run come first, so output indices are unique. */
        if (keys[middle] < key || (is_right_run && keys[middle] == key))
            low = middle + 1;
        else
            high = middle;
    }
    out[i - is_right_run * run_length + low - other_start] = key;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 2000000, 1, 100000000 });
    RandomGenerator random;
    auto keys = generate_tiled_integers(random, n, 1 << 30);
    DeviceArray<int> d_keys(keys), d_merged(n);

    for (int run_length = 1; run_length < n; run_length *= 2) {
        merge_runs<<<count_blocks(n, 512), 512>>>(d_merged.get(), d_keys.get(), n, run_length);
        d_keys.swap(d_merged);
    }
    wait_for_kernels();

    expect_sorted(d_keys, keys);
}
