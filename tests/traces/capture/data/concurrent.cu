/* What a framework does around its kernels: NVTX ranges, the profiler's start and stop, a worker
 * thread, priorities, a graph with branches, clusters, a cooperative launch and a fork. Each launch
 * has a distinct grid size, by which tests and the comments here identify it. */
#include <cooperative_groups.h>
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

__global__ void squares(float *data, int iteration_count)
{
    float x = 0;
    for (int k = 0; k < iteration_count; k++)
        x = x * x + 0.1f;
    data[threadIdx.x] = x;
}

__global__ void doubles(float *data)
{
    data[threadIdx.x] *= 2;
}

__global__ void halves(float *data)
{
    data[64 + threadIdx.x] /= 2;
}

__global__ void meets(float *data)
{
    cooperative_groups::this_grid().sync();
    data[threadIdx.x] = 1;
}

static cudaStream_t create_stream(int priority)
{
    cudaStream_t stream;
    cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority);
    return stream;
}

static void add_stream_dependency(cudaStream_t later, cudaStream_t earlier)
{
    cudaEvent_t event;
    cudaEventCreate(&event);
    cudaEventRecord(event, earlier);
    cudaStreamWaitEvent(later, event);
}

/* The graph has 11, then 12 and 13 in parallel with a memset and 14, then 15 in parallel with 16.
 * It is launched twice, after 10 and before 17. */
static void replay_graph(float *data)
{
    const cudaStream_t main_stream = create_stream(0), side_stream = create_stream(0),
                       third_stream = create_stream(0);
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    cudaStreamBeginCapture(main_stream, cudaStreamCaptureModeGlobal);
    doubles<<<11, 32, 0, main_stream>>>(data);
    add_stream_dependency(side_stream, main_stream);
    squares<<<12, 32, 0, main_stream>>>(data, 100);
    halves<<<13, 32, 0, main_stream>>>(data);
    cudaMemsetAsync(data + 1024, 0, 4096, side_stream);
    squares<<<14, 32, 0, side_stream>>>(data, 20000);
    add_stream_dependency(main_stream, side_stream);
    add_stream_dependency(side_stream, main_stream);
    doubles<<<15, 32, 0, main_stream>>>(data);
    squares<<<16, 32, 0, side_stream>>>(data, 10000);
    add_stream_dependency(main_stream, side_stream);
    cudaStreamEndCapture(main_stream, &graph);
    cudaGraphInstantiate(&executable, graph, 0);
    cudaGraphDestroy(graph);

    squares<<<10, 32, 0, third_stream>>>(data, 400000);
    add_stream_dependency(main_stream, third_stream);
    for (int k = 0; k < 2; k++)
        cudaGraphLaunch(executable, main_stream);
    halves<<<17, 32, 0, main_stream>>>(data);
    cudaDeviceSynchronize();
}

/* While this thread waits for 20, a worker launches 21 three times at high priority, and waits for
 * each. */
static void use_two_threads(float *data)
{
    const cudaStream_t default_priority = create_stream(0), high_priority = create_stream(-2);

    squares<<<20, 32, 0, default_priority>>>(data, 2000000);
    std::thread worker([=] {
        usleep(500);
        for (int k = 0; k < 3; k++) {
            nvtxRangePushA("request");
            doubles<<<21, 32, 0, high_priority>>>(data);
            cudaStreamSynchronize(high_priority);
            nvtxRangePop();
        }
    });
    cudaStreamSynchronize(default_priority);
    worker.join();
}

static void launch_clustered_and_cooperative(float *data)
{
    cudaLaunchAttribute cluster = { cudaLaunchAttributeClusterDimension };
    cluster.val.clusterDim = { 4, 1, 1 };
    const cudaLaunchConfig_t config = { 8, 32, 0, nullptr, &cluster, 1 };
    void *arguments[] = { &data };

    cudaLaunchKernelEx(&config, doubles, data);
    cudaLaunchCooperativeKernel(meets, 200, 1024, arguments);
}

/* A child process initializes CUDA and launches 30. */
static void run_child()
{
    float *data;

    if (fork() != 0) {
        wait(nullptr);
        return;
    }
    cudaMalloc(&data, 4096);
    doubles<<<30, 32>>>(data);
    exit(cudaDeviceSynchronize() != cudaSuccess);
}

int main()
{
    float *data;

    run_child();
    nvtxRangePushA("all");
    cudaMalloc(&data, 1 << 16);
    cudaMemset(data, 0, 1 << 16);
    doubles<<<1, 32>>>(data);
    /* A child that inherits CUDA, as a data loader's does, and ends without using it. */
    if (fork() == 0)
        exit(0);
    wait(nullptr);

    cudaProfilerStart();
    for (int k = 0; k < 2; k++) {
        nvtxRangePushA("step");
        halves<<<2, 32>>>(data);
        nvtxRangePushA("backward");
        std::thread([=] { doubles<<<3, 32>>>(data); }).join();
        nvtxRangePop();
        nvtxRangePop();
    }
    cudaProfilerStop();
    nvtxRangePop();

    launch_clustered_and_cooperative(data);
    cudaDeviceSynchronize();
    replay_graph(data);
    use_two_threads(data);
    return cudaDeviceSynchronize() != cudaSuccess;
}
