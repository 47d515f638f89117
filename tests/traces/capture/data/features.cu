/* A kernel for each thing that makes a path hard to reconstruct. features.tar.gz holds the raw
 * records of this program on an H100, and ncu-records.csv the counts of Nsight Compute. */
#include <cuda_pipeline.h>
#include <vector>

__constant__ int choices[64];

__device__ int get_thread_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__noinline__ __device__ float iterate_square_root(float x, int iteration_count)
{
    for (int i = 0; i < iteration_count; i++)
        x = sqrtf(x + 3) / (x + 2);
    return x;
}

/* A jump table indexed by constant memory, calls, and a trip count from a 64-bit division. */
__global__ void switches(float *data, long long modulus, int iteration_count)
{
    long long i = get_thread_index();
    float x = data[i];
    switch (choices[i % 64]) {
    case 0:
        x += 1;
        break;
    case 1:
        x = iterate_square_root(x, iteration_count);
        break;
    case 2:
        x = iterate_square_root(x + 1, 2 * iteration_count);
        break;
    case 3:
        x = logf(x + 2);
        break;
    case 4:
        x = x * x + 5;
        break;
    }
    for (long long k = 0; k < i * i * 977777 % modulus / 1000000007; k++)
        x = x * 1.01f + 1;
    data[i] = x;
}

/* The trip count comes from a texture, whose values are not logged. */
__global__ void textured(float *data, cudaTextureObject_t trip_counts)
{
    float x = get_thread_index();
    for (int k = tex1Dfetch<int>(trip_counts, get_thread_index()); k > 0; k--)
        x = x * 1.0001f + 0.5f;
    data[get_thread_index()] = x;
}

__global__ void pipelined(float *data)
{
    __shared__ float tile[2][64];
    float sum = 0;
    for (int k = 0; k < 4; k++) {
        __pipeline_memcpy_async(&tile[k % 2][threadIdx.x], data + 64 * k + threadIdx.x, 4);
        __pipeline_commit();
        __pipeline_wait_prior(0);
        __syncthreads();
        sum += tile[k % 2][63 - threadIdx.x];
    }
    data[1024 + get_thread_index()] = sum;
}

/* An insertion sort in local memory, whose result is a trip count. */
__global__ void sorts(int *out, int count)
{
    int values[12];
    for (int k = 0; k < 12; k++)
        values[k] = (get_thread_index() * 31 + k * k * 17) % 101;
    for (int k = 1; k < count; k++) {
        int value = values[k], index = k;
        for (; index > 0 && values[index - 1] > value; index--)
            values[index] = values[index - 1];
        values[index] = value;
    }
    int hash = 0;
    for (int k = 0; k < values[count / 2]; k++)
        hash = hash * 3 + k;
    out[get_thread_index()] = hash;
}

__device__ int compute_fibonacci(int n)
{
    return n < 2 ? n : compute_fibonacci(n - 1) + compute_fibonacci(n - 2);
}

__global__ void recurses(int *out)
{
    out[get_thread_index()] = compute_fibonacci(threadIdx.x % 7);
}

__global__ void votes(int *out, const short *shorts)
{
    int x = (get_thread_index() * 2654435761u >> 24) + shorts[get_thread_index()], count = 0;
    while (__any_sync(~0u, x > 1)) {
        x = x % 2 ? x / 3 : x / 2;
        count += __popc(__ballot_sync(~0u, x % 2));
        x = max(x, __shfl_xor_sync(~0u, x, 1) / 4);
    }
    out[get_thread_index()] = count;
}

/* One block in thousands does nearly all the work, so that only a second path run finds it. */
__global__ void lone_block(float *data)
{
    if (blockIdx.x != 3777)
        return;
    float x = 0;
    for (int k = 0; k < 1000; k++)
        x = x * 0.5f + data[k];
    data[2048 + threadIdx.x] = x;
}

__global__ void squares(float *data, int iteration_count)
{
    float x = 0;
    for (int k = 0; k < iteration_count; k++)
        x = x * x + 0.1f;
    data[get_thread_index()] = x;
}

static cudaTextureObject_t create_texture(const std::vector<int> &values)
{
    cudaResourceDesc resource = {};
    cudaTextureDesc description = {};
    cudaTextureObject_t texture;
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear.desc = cudaCreateChannelDesc<int>();
    resource.res.linear.sizeInBytes = values.size() * sizeof(int);
    cudaMalloc(&resource.res.linear.devPtr, resource.res.linear.sizeInBytes);
    cudaMemcpy(resource.res.linear.devPtr, values.data(), resource.res.linear.sizeInBytes,
               cudaMemcpyHostToDevice);
    cudaCreateTextureObject(&texture, &resource, &description, nullptr);
    return texture;
}

/* Three kernels replayed five times, after an event of another stream. */
static void replay_graph(float *data)
{
    cudaStream_t main_stream, side_stream;
    cudaEvent_t side_done;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamCreateWithFlags(&main_stream, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&side_stream, cudaStreamNonBlocking);
    cudaEventCreate(&side_done);
    cudaStreamBeginCapture(main_stream, cudaStreamCaptureModeGlobal);
    for (int k = 1; k <= 3; k++)
        squares<<<k, 32, 0, main_stream>>>(data, 400 * k);
    cudaStreamEndCapture(main_stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);

    squares<<<4, 32, 0, side_stream>>>(data, 40000);
    cudaEventRecord(side_done, side_stream);
    cudaStreamWaitEvent(main_stream, side_done);
    for (int k = 0; k < 5; k++)
        cudaGraphLaunch(executable, main_stream);
}

int main()
{
    float *data;
    int table[64];
    std::vector<int> trip_counts(128);
    for (int i = 0; i < 64; i++)
        table[i] = i * 7 % 6;
    for (int i = 0; i < 128; i++)
        trip_counts[i] = 10000 * (1 + i / 32);
    cudaMalloc(&data, 1 << 16);
    cudaMemset(data, 0, 1 << 16);
    cudaMemcpyToSymbol(choices, table, sizeof table);

    votes<<<4, 64>>>((int *)data + 4096, (short *)data);
    switches<<<4, 64>>>(data, 100000000003, 3);
    textured<<<4, 32>>>(data, create_texture(trip_counts));
    pipelined<<<4, 64>>>(data);
    sorts<<<2, 48>>>((int *)data, 12);
    recurses<<<2, 32>>>((int *)data);
    lone_block<<<6000, 32>>>(data);
    cudaDeviceSynchronize();
    replay_graph(data);
    return cudaDeviceSynchronize() != cudaSuccess;
}
