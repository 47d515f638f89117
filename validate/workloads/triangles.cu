/* Counts the triangles at each node of a graph by merging sorted lists of neighbours. */
#include "sparse.cuh"

__host__ __device__ int count_node_triangles(int node, const int *starts, const int *neighbours)
{
    int first = starts[node], end = starts[node + 1], count = 0;
    for (int edge = first; edge < end; edge++) {
        int other = neighbours[edge];
        int i = first, j = starts[other], other_end = starts[other + 1];
        while (i < end && j < other_end) {
            int own_neighbour = neighbours[i], other_neighbour = neighbours[j];
            count += own_neighbour == other_neighbour;
            i += own_neighbour <= other_neighbour;
            j += other_neighbour <= own_neighbour;
        }
    }
    return count;
}

__global__ void count_triangles(int *counts, const int *starts, const int *neighbours,
                                int node_count)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node < node_count)
        counts[node] = count_node_triangles(node, starts, neighbours);
}

/* Each node links to some of the nodes just after it, so that adjacent nodes have neighbours in
 * common. */
static CsrPattern generate_clustered_graph(RandomGenerator &random, int node_count)
{
    CsrPattern graph = { { 0 }, {} };
    for (int node = 0; node < node_count; node++) {
        int other = node;
        for (int remaining_count = 2 + random.sample_integer(30); remaining_count > 0;
             remaining_count--) {
            other += 1 + random.sample_integer(12);
            if (other < node_count)
                graph.columns.push_back(other);
        }
        graph.starts.push_back(graph.columns.size());
    }
    return graph;
}

int main(int argc, char **argv)
{
    int node_count = parse_size_argument(argc, argv, { "nodes", 200000, 16, 10000000 });
    RandomGenerator random;
    CsrPattern graph = generate_clustered_graph(random, node_count);
    DeviceArray<int> d_starts(graph.starts), d_neighbours(graph.columns), d_counts(node_count);

    count_triangles<<<count_blocks(node_count, 128), 128>>>(d_counts.get(), d_starts.get(),
                                                            d_neighbours.get(), node_count);
    wait_for_kernels();

    for (int node : sample_indices(node_count))
        expect_equal("triangles", node, d_counts.download_element(node),
                     count_node_triangles(node, graph.starts.data(), graph.columns.data()));
}
