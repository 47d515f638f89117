/* The work-efficient exclusive scan, in place in global memory, with a launch for each level of its
 * tree. At each level the array is cut into spans, and a thread owns the last element of one. */
#ifndef VALIDATE_WORKLOADS_CLASSROOM_SWEEPS_CUH
#define VALIDATE_WORKLOADS_CLASSROOM_SWEEPS_CUH

#include "scans.cuh"

__global__ void sweep_up(int *data, int span, int span_count)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < span_count) {
        int owned = (t + 1) * span - 1;
        data[owned] += data[owned - span / 2];
    }
}

__global__ void clear_root(int *data, int n)
{
    if (threadIdx.x == 0)
        data[n - 1] = 0;
}

__global__ void sweep_down(int *data, int span, int span_count)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < span_count) {
        int owned = (t + 1) * span - 1;
        int left_total = data[owned - span / 2], before = data[owned];
        data[owned - span / 2] = before;
        data[owned] = before + left_total;
    }
}

/* n is a power of two. */
inline void scan_by_sweeps(int *data, int n)
{
    for (int span = 2; span < n; span *= 2)
        sweep_up<<<count_blocks(n / span, THREAD_COUNT), THREAD_COUNT>>>(data, span, n / span);
    clear_root<<<1, THREAD_COUNT>>>(data, n);
    for (int span = n; span >= 2; span /= 2)
        sweep_down<<<count_blocks(n / span, THREAD_COUNT), THREAD_COUNT>>>(data, span, n / span);
}

#endif
