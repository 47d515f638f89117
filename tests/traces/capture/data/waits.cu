/* Blocks that wait for each other: a decoupled look-back scan, a lock, and the slices of a split-K
 * sum, which a semaphore orders. Usage: waits BLOCKS, a multiple of 8. */
#include <cstdlib>

enum {
    THREAD_COUNT = 128,
    ITEMS_PER_THREAD = 8,
    SLICE_COUNT = 8,
    STATUS_PARTIAL = 1 << 29,
    STATUS_INCLUSIVE = 1 << 30
};

__device__ int count_block_items(const float *data, int block)
{
    int count = 0;
    for (int k = 0; k < ITEMS_PER_THREAD; k++)
        count += data[(block * ITEMS_PER_THREAD + k) * THREAD_COUNT + threadIdx.x] > 0.5f;
    return __syncthreads_count(count);
}

__global__ void looks_back(const float *data, volatile int *states, int *out)
{
    __shared__ int before;
    const int count = count_block_items(data, blockIdx.x);

    if (threadIdx.x < 32) {
        int sum = 0;
        if (threadIdx.x == 0)
            states[32 + blockIdx.x] = STATUS_PARTIAL | count;
        for (int index = 31 + blockIdx.x - threadIdx.x, inclusive_lanes = 0; !inclusive_lanes;
             index -= 32) {
            int state;
            do
                state = states[index];
            while (__any_sync(~0u, state == 0 && index >= 32));
            inclusive_lanes = __ballot_sync(~0u, state >= STATUS_INCLUSIVE || index < 32);
            sum += __reduce_add_sync(~0u, inclusive_lanes && threadIdx.x >= __ffs(inclusive_lanes)
                                              ? 0
                                              : state % STATUS_PARTIAL);
        }
        if (threadIdx.x == 0) {
            states[32 + blockIdx.x] = STATUS_INCLUSIVE | (sum + count);
            before = sum;
        }
    }
    __syncthreads();
    out[blockIdx.x * THREAD_COUNT + threadIdx.x] = before;
}

__global__ void locks(const float *data, int *lock, volatile int *total)
{
    const int count = count_block_items(data, blockIdx.x);

    if (threadIdx.x != 0)
        return;
    while (atomicCAS(lock, 0, 1) != 0)
        ;
    *total += count;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void takes_turns(const float *data, volatile int *semaphores, volatile int *tiles)
{
    const int count = count_block_items(data, blockIdx.z * gridDim.x + blockIdx.x);

    for (int current_slice = -1; __syncthreads_and(current_slice != blockIdx.z);)
        if (threadIdx.x == 0)
            current_slice = semaphores[blockIdx.x];
    tiles[blockIdx.x * THREAD_COUNT + threadIdx.x] += count;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        semaphores[blockIdx.x] = blockIdx.z + 1;
}

template <class T> static T *allocate_zeroed(size_t count)
{
    T *array;
    cudaMalloc(&array, count * sizeof(T));
    cudaMemset(array, 0, count * sizeof(T));
    return array;
}

int main(int argc, char **argv)
{
    const int block_count = argc > 1 ? atoi(argv[1]) : 64;
    float *data = allocate_zeroed<float>((size_t)block_count * ITEMS_PER_THREAD * THREAD_COUNT);

    looks_back<<<block_count, THREAD_COUNT>>>(data, allocate_zeroed<int>(32 + block_count),
                                              allocate_zeroed<int>(block_count * THREAD_COUNT));
    locks<<<min(block_count, 512), THREAD_COUNT>>>(data, allocate_zeroed<int>(1),
                                                   allocate_zeroed<int>(1));
    takes_turns<<<dim3(block_count / SLICE_COUNT, 1, SLICE_COUNT), THREAD_COUNT>>>(
        data, allocate_zeroed<int>(block_count), allocate_zeroed<int>(block_count * THREAD_COUNT));
    return cudaDeviceSynchronize() != cudaSuccess;
}
