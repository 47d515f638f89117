/* Breadth-first search of a directed graph, one launch for each level. */
#include "sparse.cuh"

constexpr int UNVISITED = -1;

/* Threads that reach a node concurrently all store the same depth, so no atomic is needed. */
__global__ void visit_level(int *depth, int *changed, const int *starts, const int *targets,
                            int node_count, int level)
{
    int node = blockIdx.x * blockDim.x + threadIdx.x;
    if (node >= node_count || depth[node] != level)
        return;
    for (int edge = starts[node]; edge < starts[node + 1]; edge++) {
        int target = targets[edge];
        if (depth[target] == UNVISITED) {
            depth[target] = level + 1;
            *changed = 1;
        }
    }
}

static void search_on_host(const CsrPattern &graph, std::vector<int> &depth)
{
    std::vector<int> queue = { 0 };
    for (size_t head = 0; head < queue.size(); head++) {
        int node = queue[head];
        for (int edge = graph.starts[node]; edge < graph.starts[node + 1]; edge++) {
            int target = graph.columns[edge];
            if (depth[target] == UNVISITED) {
                depth[target] = depth[node] + 1;
                queue.push_back(target);
            }
        }
    }
}

int main(int argc, char **argv)
{
    int node_count = parse_size_argument(argc, argv, { "nodes", 250000, 1, 10000000 });
    RandomGenerator random;
    CsrPattern graph = generate_skewed_rows(random, node_count, 3, 256);
    std::vector<int> depth(node_count, UNVISITED);
    depth[0] = 0;
    DeviceArray<int> d_starts(graph.starts), d_targets(graph.columns), d_depth(depth), d_changed(1);

    int level = 0;
    do {
        d_changed.fill_with_zeros();
        visit_level<<<count_blocks(node_count, 256), 256>>>(
            d_depth.get(), d_changed.get(), d_starts.get(), d_targets.get(), node_count, level);
        level++;
        wait_for_kernels();
    } while (d_changed.download_element(0));

    search_on_host(graph, depth);
    expect_all_equal("depth", d_depth.download(), depth);
}
