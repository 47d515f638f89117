/* Finds the connected components of a graph by label propagation: in each round, every node takes
 * the min label of its neighbours. */
#include "sparse.cuh"

__global__ void spread_labels(int *next, int *changed, const int *labels, const int *starts,
                              const int *targets, int node_count)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= node_count)
        return;
    int own = labels[node];
    for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
        int target = targets[edge], other = labels[target];
        if (other != own) {
            atomicMin(&next[other < own ? node : target], min(own, other));
            *changed = 1;
        }
    }
}

static int find_root(std::vector<int> &parent, int node)
{
    while (parent[node] != node)
        node = parent[node] = parent[parent[node]];
    return node;
}

int main(int argc, char **argv)
{
    int node_count = parse_size_argument(argc, argv, { "nodes", 400000, 1, 10000000 });
    RandomGenerator random;
    CsrPattern graph = generate_skewed_rows(random, node_count, 2, 96);
    std::vector<int> labels(node_count);
    for (int node = 0; node < node_count; node++)
        labels[node] = node;
    DeviceArray<int> d_starts(graph.starts), d_targets(graph.columns), d_labels(labels),
        d_next(labels), d_changed(1);

    do {
        d_changed.fill_with_zeros();
        spread_labels<<<count_blocks(node_count, 128), 128>>>(d_next.get(), d_changed.get(),
                                                              d_labels.get(), d_starts.get(),
                                                              d_targets.get(), node_count);
        wait_for_kernels();
        CUDA_CHECK(cudaMemcpy(d_labels.get(), d_next.get(), node_count * sizeof(int),
                              cudaMemcpyDeviceToDevice));
    } while (d_changed.download_element(0));

    for (int node = 0; node < node_count; node++)
        for (int edge = graph.starts[node]; edge < graph.starts[node + 1]; edge++) {
            int a = find_root(labels, node), b = find_root(labels, graph.columns[edge]);
            labels[std::max(a, b)] = std::min(a, b);
        }
    for (int node = 0; node < node_count; node++)
        labels[node] = find_root(labels, node);
    expect_all_equal("label", d_labels.download(), labels);
}
