/* Looks up random keys in a sorted table: its top levels stay in L1 and the rest in L2. */
#include "workload.cuh"

constexpr int TABLE_ITEM_COUNT = 4000000;

__global__ void find_lower_bounds(int *indices, const int *keys, int n, const int *table,
                                  int table_item_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    int key = keys[i], low = 0, high = table_item_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (table[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    indices[i] = low;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "keys", 8000000, 1, 150000000 });
    RandomGenerator random;
    std::vector<int> table = random.generate_integers(TABLE_ITEM_COUNT, 100);
    for (int i = 1; i < TABLE_ITEM_COUNT; i++)
        table[i] += table[i - 1];
    auto keys = generate_tiled_integers(random, n, table.back());
    DeviceArray<int> d_table(table), d_keys(keys), d_indices(n);

    find_lower_bounds<<<count_blocks(n, 256), 256>>>(d_indices.get(), d_keys.get(), n,
                                                     d_table.get(), TABLE_ITEM_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_equal("index", i, d_indices.download_element(i),
                     std::lower_bound(table.begin(), table.end(), keys[i]) - table.begin());
}
