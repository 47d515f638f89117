/* Traverses a linked list from many starting nodes. Each load depends on the previous load. */
#include "workload.cuh"

constexpr unsigned NODE_COUNT = 1 << 24;
constexpr int HOP_COUNT = 1024;

__host__ __device__ unsigned follow_links(const unsigned *next, unsigned node, int hop_count)
{
    for (int hop = 0; hop < hop_count; hop++)
        node = next[node];
    return node;
}

__global__ void traverse_list(unsigned *nodes, int chain_count, const unsigned *next, int hop_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < chain_count)
        nodes[i] = follow_links(next, nodes[i], hop_count);
}

/* A full-period congruential step: one scattered cycle through all nodes, without a shuffle. */
static unsigned get_successor(unsigned node)
{
    return (node * 1664525 + 1013904223) % NODE_COUNT;
}

int main(int argc, char **argv)
{
    int chain_count = parse_size_argument(argc, argv, { "walkers", 4096, 1, 1 << 20 });
    std::vector<unsigned> next(NODE_COUNT),
        starts = RandomGenerator().generate_integers<unsigned>(chain_count, NODE_COUNT);
    for (unsigned node = 0; node < NODE_COUNT; node++)
        next[node] = get_successor(node);
    DeviceArray<unsigned> d_next(next), d_nodes(starts);

    traverse_list<<<count_blocks(chain_count, 64), 64>>>(d_nodes.get(), chain_count, d_next.get(),
                                                         HOP_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(chain_count))
        expect_equal("node", i, d_nodes.download_element(i),
                     follow_links(next.data(), starts[i], HOP_COUNT));
}
