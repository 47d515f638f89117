/* CUDA's ordering and synchronization rules, one per argument. Tests identify a launch by its grid
 * size. Build with: nvcc -O3 -arch=sm_90 -lineinfo -o semantics semantics.cu -lcuda */
#include "../../../../validate/workloads/workload.cuh"

#include <chrono>
#include <cooperative_groups.h>
#include <cuda.h>
#include <map>
#include <string>

constexpr int THREAD_COUNT = 64;
constexpr int LONG_TRIP_COUNT = 200000; /* about 0.4 ms */

__device__ float run_chain(int trip_count)
{
    float value = threadIdx.x;

#pragma unroll 1
    for (int i = 0; i < trip_count; i++)
        value = value * 0.5f + 1;
    return value;
}

__global__ void compute(float *output, int trip_count)
{
    output[blockIdx.x * blockDim.x + threadIdx.x] = run_chain(trip_count);
}

__global__ void compute_dependent(float *output, int trip_count)
{
    cudaTriggerProgrammaticLaunchCompletion();
    cudaGridDependencySynchronize();
    output[blockIdx.x * blockDim.x + threadIdx.x] = run_chain(trip_count);
}

__global__ void __cluster_dims__(2) read_neighbour(float *output, int trip_count)
{
    __shared__ float values[THREAD_COUNT];
    const auto cluster = cooperative_groups::this_cluster();
    volatile float *remote = cluster.map_shared_rank(values, cluster.block_rank() ^ 1);
    float sum = 0;

    values[threadIdx.x] = threadIdx.x;
    cluster.sync();
#pragma unroll 1
    for (int i = 0; i < trip_count; i++)
        sum += remote[(threadIdx.x + i) % THREAD_COUNT];
    cluster.sync();
    output[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}

__global__ void count_down(cudaGraphConditionalHandle condition, int *remaining_count)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        cudaGraphSetConditional(condition, --*remaining_count > 0);
}

static void launch_compute(float *buffer, int block_count, int trip_count,
                           cudaStream_t stream = nullptr)
{
    compute<<<block_count, THREAD_COUNT, 0, stream>>>(buffer, trip_count);
}

static cudaStream_t create_stream(unsigned flags)
{
    cudaStream_t stream;

    CUDA_CHECK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

static void work_on_host(int microseconds)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);

    while (std::chrono::steady_clock::now() < end)
        ;
}

/* 11 and 12 have ended when 13 starts, which follows only 12. The host waits only for 15. */
static void order_streams(float *buffer)
{
    cudaStream_t non_blocking = create_stream(cudaStreamNonBlocking);
    cudaStream_t blocking = create_stream(cudaStreamDefault);

    launch_compute(buffer, 11, 10, non_blocking);
    launch_compute(buffer, 12, 10, blocking);
    work_on_host(500);
    launch_compute(buffer, 13, 10);
    work_on_host(500);
    launch_compute(buffer, 14, 10, non_blocking);
    launch_compute(buffer, 15, LONG_TRIP_COUNT / 10, blocking);
    CUDA_CHECK(cudaStreamSynchronize(blocking));
    launch_compute(buffer, 16, 10, blocking);
}

static void poll_completion(float *buffer)
{
    cudaStream_t stream = create_stream(cudaStreamNonBlocking);
    cudaEvent_t event;

    CUDA_CHECK(cudaEventCreate(&event));
    launch_compute(buffer, 21, LONG_TRIP_COUNT / 10, stream);
    CUDA_CHECK(cudaEventRecord(event, stream));
    while (cudaEventQuery(event) == cudaErrorNotReady)
        work_on_host(5);
    launch_compute(buffer, 22, LONG_TRIP_COUNT / 10, stream);
    while (cudaStreamQuery(stream) == cudaErrorNotReady)
        work_on_host(5);
    launch_compute(buffer, 23, LONG_TRIP_COUNT / 10, stream);
    work_on_host(100);
    CUDA_CHECK(cudaStreamSynchronize(stream));
    launch_compute(buffer, 24, 10, stream);
}

/* Neither call waits for 31, which has ended when they return. */
static void copy_on_device(float *buffer)
{
    cudaGraph_t graph;
    cudaGraphNode_t node;

    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    launch_compute(buffer, 31, 10);
    work_on_host(200);
    CUDA_CHECK(cudaMemcpy(buffer, buffer + 1024, 4096, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, buffer, buffer + 1024, 4096,
                                        cudaMemcpyDeviceToDevice));
    launch_compute(buffer, 32, 10);
}

static void launch_dependent(float *buffer, int block_count, cudaStream_t stream)
{
    cudaLaunchAttribute attribute = { .id = cudaLaunchAttributeProgrammaticStreamSerialization };
    const cudaLaunchConfig_t config = { block_count, THREAD_COUNT, 0, stream, &attribute, 1 };

    attribute.val.programmaticStreamSerializationAllowed = 1;
    CUDA_CHECK(cudaLaunchKernelEx(&config, compute_dependent, buffer, LONG_TRIP_COUNT / 10));
}

static void launch_graph(cudaGraph_t graph, cudaStream_t stream)
{
    cudaGraphExec_t executable;

    CUDA_CHECK(cudaGraphInstantiate(&executable, graph));
    CUDA_CHECK(cudaGraphLaunch(executable, stream));
}

/* Three launches of equal work in a stream, and three in a graph. */
static void overlap_launches(float *buffer)
{
    cudaStream_t stream = create_stream(cudaStreamNonBlocking);
    cudaGraph_t graph;

    for (int block_count = 41; block_count <= 43; block_count++)
        launch_dependent(buffer, block_count, stream);
    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int block_count = 44; block_count <= 46; block_count++)
        launch_dependent(buffer, block_count, stream);
    CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
    launch_graph(graph, stream);
}

/* Three buffers of 64 MiB, at most two at a time. */
static void allocate_from_pool(float *)
{
    float *buffers[3];

    for (int i = 0; i < 3; i++) {
        if (i == 2)
            CUDA_CHECK(cudaFreeAsync(buffers[0], nullptr));
        CUDA_CHECK(cudaMallocAsync(&buffers[i], 64 << 20, nullptr));
        launch_compute(buffers[i], 51, 1000);
    }
}

static void access_cluster(float *buffer)
{
    read_neighbour<<<62, THREAD_COUNT>>>(buffer, 100);
}

/* A loop node whose body, 71 and then 72, runs five times. */
static void loop_in_graph(float *buffer)
{
    DeviceArray<int> remaining_count(std::vector<int>{ 5 });
    cudaStream_t stream = create_stream(cudaStreamNonBlocking);
    cudaGraphNodeParams loop = { cudaGraphNodeTypeConditional };
    cudaGraph_t graph;
    cudaGraphNode_t node;

    CUDA_CHECK(cudaGraphCreate(&graph, 0));
    CUDA_CHECK(cudaGraphConditionalHandleCreate(&loop.conditional.handle, graph, 1,
                                                cudaGraphCondAssignDefault));
    loop.conditional.type = cudaGraphCondTypeWhile;
    loop.conditional.size = 1;
    CUDA_CHECK(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
    CUDA_CHECK(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr,
                                             nullptr, 0, cudaStreamCaptureModeGlobal));
    launch_compute(buffer, 71, LONG_TRIP_COUNT / 10, stream);
    count_down<<<72, THREAD_COUNT, 0, stream>>>(loop.conditional.handle, remaining_count.get());
    CUDA_CHECK(cudaStreamEndCapture(stream, nullptr));
    launch_graph(graph, stream);
    CUDA_CHECK(cudaStreamSynchronize(stream));
    launch_compute(buffer, 73, 10);
}

/* Tries two candidates, and selects a different one when its kernels are instrumented. With --skip
 * 3, only the selected launch is captured. */
static void run_autotuner(float *buffer)
{
    const char *run = getenv("WARPSTEP_RUN");

    launch_compute(buffer, 91, 1000);
    launch_compute(buffer, 92, 1000);
    launch_compute(buffer, run && *run != '0' ? 92 : 91, 1000);
}

/* Launch 81 is still running at exit, in a context that is not current. */
static void exit_with_other_context(float *)
{
    CUcontext context;
    float *buffer;

    expect_equal("cuCtxCreate", 0, cuCtxCreate(&context, nullptr, 0, 0), CUDA_SUCCESS);
    CUDA_CHECK(cudaMalloc(&buffer, 1 << 20));
    launch_compute(buffer, 81, 20 * LONG_TRIP_COUNT);
    expect_equal("cuCtxPopCurrent", 0, cuCtxPopCurrent(&context), CUDA_SUCCESS);
    exit(0);
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)(float *)> cases = {
        { "streams", order_streams },     { "polling", poll_completion },
        { "copies", copy_on_device },     { "dependent", overlap_launches },
        { "pool", allocate_from_pool },   { "cluster", access_cluster },
        { "conditional", loop_in_graph }, { "context", exit_with_other_context },
        { "autotune", run_autotuner },
    };
    DeviceArray<float> buffer(1 << 18);

    launch_compute(buffer.get(), 1, 10);
    for (int i = 1; i < argc; i++) {
        wait_for_kernels();
        cases.at(argv[i])(buffer.get());
    }
    wait_for_kernels();
}
