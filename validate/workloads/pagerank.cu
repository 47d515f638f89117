/* PageRank in the push style: each page adds a fraction of its rank to the pages that it links
 * to. */
#include "sparse.cuh"

constexpr int ROUND_COUNT = 16;
constexpr float DAMPING = 0.85f;

__global__ void reset_ranks(float *rank, int page_count)
{
    int page = blockIdx.x * blockDim.x + threadIdx.x;
    if (page < page_count)
        rank[page] = 1 - DAMPING;
}

__global__ void push_ranks(float *next, const float *rank, const int *starts, const int *links,
                           int page_count)
{
    int page = blockIdx.x * blockDim.x + threadIdx.x;
    if (page >= page_count)
        return;
    int first = starts[page], end = starts[page + 1];
    float contribution = DAMPING * rank[page] / (end - first);
    for (int link = first; link < end; link++)
        atomicAdd(&next[links[link]], contribution);
}

int main(int argc, char **argv)
{
    int page_count = parse_size_argument(argc, argv, { "pages", 300000, 1, 10000000 });
    RandomGenerator random;
    CsrPattern web = generate_skewed_rows(random, page_count, 4, 256);
    DeviceArray<int> d_starts(web.starts), d_links(web.columns);
    DeviceArray<float> d_before(page_count), d_rank(std::vector<float>(page_count, 1));

    int block_count = count_blocks(page_count, 256);
    for (int round = 0; round < ROUND_COUNT; round++) {
        d_before.swap(d_rank);
        reset_ranks<<<block_count, 256>>>(d_rank.get(), page_count);
        push_ranks<<<block_count, 256>>>(d_rank.get(), d_before.get(), d_starts.get(),
                                         d_links.get(), page_count);
    }
    wait_for_kernels();

    std::vector<float> before = d_before.download();
    std::vector<double> rank(page_count, 1 - DAMPING);
    for (int page = 0; page < page_count; page++) {
        int first = web.starts[page], end = web.starts[page + 1];
        double contribution = (double)DAMPING * before[page] / (end - first);
        for (int link = first; link < end; link++)
            rank[web.columns[link]] += contribution;
    }
    for (int page : sample_indices(page_count))
        expect_near("rank", page, d_rank.download_element(page), rank[page], 1e-4 * rank[page]);
}
