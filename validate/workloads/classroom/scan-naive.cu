/* An exclusive scan of 2^L integers in L passes over the whole array, and one more to shift it. */
#include "scans.cuh"

__global__ void add_earlier(int *out, const int *in, int n, int distance)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i >= distance ? in[i] + in[i - distance] : in[i];
}

__global__ void shift_right(int *out, const int *in, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = i > 0 ? in[i - 1] : 0;
}

int main(int argc, char **argv)
{
    run_scans(argc, argv, [](int *data, int *scratch, int n) {
        for (int distance = 1; distance < n; distance *= 2) {
            add_earlier<<<count_blocks(n, THREAD_COUNT), THREAD_COUNT>>>(scratch, data, n,
                                                                         distance);
            std::swap(data, scratch);
        }
        shift_right<<<count_blocks(n, THREAD_COUNT), THREAD_COUNT>>>(scratch, data, n);
        return scratch;
    });
}
