/* All-pairs shortest paths (Floyd-Warshall) in shared memory, with one block of 1024 threads per
 * graph and a barrier for each intermediate node. */
#include "workload.cuh"

constexpr int NODE_COUNT = 32;
constexpr int PAIR_COUNT = NODE_COUNT * NODE_COUNT;

__global__ void find_all_distances(int *graphs, int node_count)
{
    __shared__ int distances[NODE_COUNT][NODE_COUNT];
    int source = threadIdx.y, target = threadIdx.x;
    int i = blockIdx.x * PAIR_COUNT + source * NODE_COUNT + target;
    distances[source][target] = graphs[i];
    __syncthreads();

    /* No length is negative, so step k writes neither row k nor column k. */
    for (int k = 0; k < node_count; k++) {
        int candidate = distances[source][k] + distances[k][target];
        if (candidate < distances[source][target])
            distances[source][target] = candidate;
        __syncthreads();
    }
    graphs[i] = distances[source][target];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "graphs", 16000, 1, 250000 });
    RandomGenerator random;
    auto lengths = generate_tiled_integers(random, n * PAIR_COUNT, 1000);
    DeviceArray<int> d_graphs(lengths);

    find_all_distances<<<n, dim3(NODE_COUNT, NODE_COUNT)>>>(d_graphs.get(), NODE_COUNT);
    wait_for_kernels();

    for (int graph : sample_indices(n)) {
        std::vector<int> expected(PAIR_COUNT);
        for (int i = 0; i < PAIR_COUNT; i++)
            expected[i] = lengths[graph * PAIR_COUNT + i];
        for (int k = 0; k < NODE_COUNT; k++)
            for (int i = 0; i < PAIR_COUNT; i++)
                expected[i] = std::min(expected[i], expected[i - i % NODE_COUNT + k] +
                                                        expected[k * NODE_COUNT + i % NODE_COUNT]);
        expect_all_equal("distance", d_graphs.download(graph * PAIR_COUNT, PAIR_COUNT), expected);
    }
}
