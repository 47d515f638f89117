/* Smooths values over a graph with uneven degrees: a warp averages each node's neighbours, with
 * weights that fall with their difference to the node. */
#include "sparse.cuh"

constexpr int ROUND_COUNT = 2;
constexpr int NODES_PER_BLOCK = 4;

__host__ __device__ float compute_weight(float own, float other)
{
    return 1 - 0.5f * fabsf(own - other);
}

__global__ void average_neighbours(float *next, const float *values, const int *starts,
                                   const int *targets, int node_count)
{
    int node = blockIdx.x * NODES_PER_BLOCK + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (node >= node_count)
        return;
    float own = values[node], sum = 0, weight_sum = 0;
    for (int edge = starts[node] + lane; edge < starts[node + 1]; edge += 32) {
        float other = values[targets[edge]];
        sum += compute_weight(own, other) * other;
        weight_sum += compute_weight(own, other);
    }
    sum = reduce_warp_sum(sum);
    weight_sum = reduce_warp_sum(weight_sum);
    if (lane == 0)
        next[node] = sum / weight_sum;
}

int main(int argc, char **argv)
{
    int node_count = parse_size_argument(argc, argv, { "nodes", 250000, 1, 2000000 });
    RandomGenerator random;
    CsrPattern graph = generate_skewed_rows(random, node_count, 16, 1024);
    DeviceArray<int> d_starts(graph.starts), d_targets(graph.columns);
    DeviceArray<float> d_values(node_count), d_next(random.generate_floats(node_count, 0, 1));

    for (int round = 0; round < ROUND_COUNT; round++) {
        d_values.swap(d_next);
        average_neighbours<<<count_blocks(node_count, NODES_PER_BLOCK), 32 * NODES_PER_BLOCK>>>(
            d_next.get(), d_values.get(), d_starts.get(), d_targets.get(), node_count);
    }
    wait_for_kernels();

    auto values = d_values.download();
    for (int node : sample_indices(node_count)) {
        double sum = 0, weight_sum = 0;
        for (int edge = graph.starts[node]; edge < graph.starts[node + 1]; edge++) {
            float other = values[graph.columns[edge]];
            sum += compute_weight(values[node], other) * other;
            weight_sum += compute_weight(values[node], other);
        }
        expect_near("mean", node, d_next.download_element(node), sum / weight_sum, 1e-4);
    }
}
