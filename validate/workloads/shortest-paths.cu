/* Three rounds of Bellman-Ford from many sources: each node relaxes its outgoing edges. */
#include "sparse.cuh"

constexpr int ROUND_COUNT = 3;
constexpr int INFINITE_DISTANCE = 1 << 20;

__global__ void relax_edges(int *next, int *changed, const int *distances, const int *starts,
                            const int *targets, const int *lengths, int node_count)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= node_count || distances[node] == INFINITE_DISTANCE)
        return;
    for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
        int candidate = distances[node] + lengths[edge];
        if (candidate < distances[targets[edge]]) {
            atomicMin(&next[targets[edge]], candidate);
            *changed = 1;
        }
    }
}

int main(int argc, char **argv)
{
    int node_count = parse_size_argument(argc, argv, { "nodes", 600000, 1, 10000000 });
    RandomGenerator random;
    CsrPattern graph = generate_skewed_rows(random, node_count, 3, 64);
    auto lengths = random.generate_integers(graph.columns.size(), 100);
    std::vector<int> distances(node_count);
    for (int &distance : distances)
        distance = random.sample_integer(10) ? INFINITE_DISTANCE : 0;
    DeviceArray<int> d_starts(graph.starts), d_targets(graph.columns), d_lengths(lengths),
        d_distances(distances), d_next(distances), d_changed(1);

    for (int round = 0; round < ROUND_COUNT; round++) {
        d_changed.fill_with_zeros();
        relax_edges<<<count_blocks(node_count, 256), 256>>>(
            d_next.get(), d_changed.get(), d_distances.get(), d_starts.get(), d_targets.get(),
            d_lengths.get(), node_count);
        CUDA_CHECK(cudaMemcpy(d_distances.get(), d_next.get(), node_count * sizeof(int),
                              cudaMemcpyDeviceToDevice));
    }
    wait_for_kernels();

    for (int round = 0; round < ROUND_COUNT; round++) {
        auto before = distances;
        for (int node = 0; node < node_count; node++)
            for (int edge = graph.starts[node]; edge < graph.starts[node + 1]; edge++) {
                int &distance = distances[graph.columns[edge]];
                distance = std::min(distance, before[node] + lengths[edge]);
            }
    }
    expect_all_equal("distance", d_distances.download(), distances);
}
