/* The embedding layer of a recommender: the mean of a variable number of table rows for each bag,
 * with one thread per feature. Rows with low indices are the most frequent. */
#include "workload.cuh"

constexpr int ROW_COUNT = 400000;
constexpr int FEATURE_COUNT = 64;
constexpr int MAX_BAG_SIZE = 60;
constexpr int BAGS_PER_BLOCK = 4;

__global__ void average_embeddings(float *means, const float *table, const int *starts,
                                   const int *rows, int bag_count)
{
    int bag = blockIdx.x * blockDim.y + threadIdx.y;
    if (bag >= bag_count)
        return;
    int first = starts[bag], end = starts[bag + 1];
    float sum = 0;
    for (int k = first; k < end; k++)
        sum += table[rows[k] * FEATURE_COUNT + threadIdx.x];
    means[bag * FEATURE_COUNT + threadIdx.x] = sum / (end - first);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "bags", 100000, 1, 2000000 });
    RandomGenerator random;
    auto table = generate_tiled_floats(random, ROW_COUNT * FEATURE_COUNT, -1, 1);
    std::vector<int> starts(n + 1);
    for (int bag = 0; bag < n; bag++)
        starts[bag + 1] = starts[bag] + 1 + random.sample_integer(MAX_BAG_SIZE);
    auto rows = random.generate_integers(starts[n], ROW_COUNT);
    for (int &row : rows)
        row = random.sample_integer(row + 1);
    DeviceArray<float> d_table(table), d_means(n * FEATURE_COUNT);
    DeviceArray<int> d_starts(starts), d_rows(rows);

    average_embeddings<<<count_blocks(n, BAGS_PER_BLOCK), dim3(FEATURE_COUNT, BAGS_PER_BLOCK)>>>(
        d_means.get(), d_table.get(), d_starts.get(), d_rows.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n * FEATURE_COUNT)) {
        int bag = i / FEATURE_COUNT;
        double sum = 0;
        for (int k = starts[bag]; k < starts[bag + 1]; k++)
            sum += table[rows[k] * FEATURE_COUNT + i % FEATURE_COUNT];
        expect_near("mean", i, d_means.download_element(i), sum / (starts[bag + 1] - starts[bag]),
                    1e-5);
    }
}
