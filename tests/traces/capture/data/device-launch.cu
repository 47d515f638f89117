/* Work that kernels launch: a child grid, or with the argument "graph" a graph. Tests identify a
 * launch by its grid size. Build with:
 * nvcc -O3 -arch=sm_90 -rdc=true -o device-launch device-launch.cu
 */
#include "../../../../validate/workloads/workload.cuh"

#include <cstring>

constexpr int THREAD_COUNT = 64;
constexpr int TRIP_COUNT = 50000;

__global__ void compute(float *output)
{
    float value = threadIdx.x;

#pragma unroll 1
    for (int i = 0; i < TRIP_COUNT; i++)
        value = value * 0.5f + 1;
    output[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void launch_child(float *output)
{
    if (threadIdx.x == 0)
        compute<<<20, THREAD_COUNT>>>(output);
}

__global__ void launch_graph(cudaGraphExec_t graph)
{
    if (blockIdx.x == 0 && threadIdx.x == 0)
        cudaGraphLaunch(graph, cudaStreamGraphTailLaunch);
}

template <class Launch> cudaGraphExec_t instantiate_graph(cudaStream_t stream, Launch launch)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    CUDA_CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch();
    CUDA_CHECK(cudaStreamEndCapture(stream, &graph));
    CUDA_CHECK(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagDeviceLaunch));
    CUDA_CHECK(cudaGraphUpload(executable, stream));
    return executable;
}

int main(int argc, char **argv)
{
    DeviceArray<float> buffer(1 << 18);
    cudaStream_t stream;

    CUDA_CHECK(cudaStreamCreate(&stream));
    compute<<<1, THREAD_COUNT, 0, stream>>>(buffer.get());
    if (argc > 1 && strcmp(argv[1], "graph") == 0) {
        const auto child = instantiate_graph(
            stream, [&] { compute<<<30, THREAD_COUNT, 0, stream>>>(buffer.get()); });
        const auto parent =
            instantiate_graph(stream, [&] { launch_graph<<<3, THREAD_COUNT, 0, stream>>>(child); });

        CUDA_CHECK(cudaGraphLaunch(parent, stream));
    } else {
        launch_child<<<2, THREAD_COUNT, 0, stream>>>(buffer.get());
    }
    compute<<<4, THREAD_COUNT, 0, stream>>>(buffer.get());
    wait_for_kernels();
}
