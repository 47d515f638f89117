/* Colours a random undirected graph by independent sets: in each launch, a node takes the current
 * colour if no uncoloured neighbour has a higher priority. Colour 0 means uncoloured. */
#include "workload.cuh"

constexpr int EDGES_PER_NODE = 4;

__device__ unsigned compute_priority(unsigned node)
{
    return node * 2654435761u; /* an odd multiplier, so priorities are unique */
}

__global__ void colour_nodes(int *next, int *has_uncoloured, const int *colours, const int *starts,
                             const int *neighbours, int node_count, int colour)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= node_count)
        return;
    if (colours[node]) {
        next[node] = colours[node];
        return;
    }
    bool is_maximum = true;
    for (int k = starts[node]; k < starts[node + 1] && is_maximum; k++)
        is_maximum =
            colours[neighbours[k]] || compute_priority(neighbours[k]) <= compute_priority(node);
    next[node] = is_maximum ? colour : 0;
    if (!is_maximum)
        *has_uncoloured = 1;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "nodes", 300000, 1, 10000000 });
    RandomGenerator random;
    /* Edge e joins endpoints[2e] and endpoints[2e + 1]. */
    auto endpoints = random.generate_integers(2 * EDGES_PER_NODE * n, n);
    std::vector<int> starts(n + 1), neighbours(endpoints.size());
    for (int node : endpoints)
        starts[node]++;
    for (int node = 0; node < n; node++)
        starts[node + 1] += starts[node];
    for (size_t k = 0; k < endpoints.size(); k++)
        neighbours[--starts[endpoints[k]]] = endpoints[k ^ 1];
    DeviceArray<int> d_starts(starts), d_neighbours(neighbours), d_colours(n), d_next(n),
        d_has_uncoloured(1);

    d_colours.fill_with_zeros();
    int colour = 0;
    do {
        d_has_uncoloured.fill_with_zeros();
        colour_nodes<<<count_blocks(n, 256), 256>>>(d_next.get(), d_has_uncoloured.get(),
                                                    d_colours.get(), d_starts.get(),
                                                    d_neighbours.get(), n, ++colour);
        d_colours.swap(d_next);
    } while (d_has_uncoloured.download_element(0));
    wait_for_kernels();

    auto colours = d_colours.download();
    for (int k : sample_indices(endpoints.size(), 10000)) {
        int node = endpoints[k], other = endpoints[k ^ 1];
        expect_equal("is coloured", node, colours[node] > 0, true);
        expect_equal("has its neighbour's colour", node, colours[node] == colours[other],
                     node == other);
    }
}
