/* A database join: one launch builds a hash table with linear probing, and another probes it. */
#include "workload.cuh"

constexpr int BUILD_ROW_COUNT = 2000000;
constexpr unsigned SLOT_COUNT = 1 << 22;
constexpr unsigned EMPTY_KEY = 0;

struct Slot {
    unsigned key;
    int row;
};

__device__ unsigned hash_key(unsigned key)
{
    key = (key ^ key >> 16) * 0x85ebca6b;
    key = (key ^ key >> 13) * 0xc2b2ae35;
    return (key ^ key >> 16) % SLOT_COUNT;
}

__global__ void insert_keys(Slot *table, const unsigned *keys, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    unsigned key = keys[row], slot = hash_key(key);
    while (atomicCAS(&table[slot].key, EMPTY_KEY, key) != EMPTY_KEY)
        slot = (slot + 1) % SLOT_COUNT;
    table[slot].row = row;
}

__global__ void probe_keys(int *matches, const Slot *table, const unsigned *keys, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned key = keys[i], slot = hash_key(key);
    while (table[slot].key != EMPTY_KEY && table[slot].key != key)
        slot = (slot + 1) % SLOT_COUNT;
    matches[i] = table[slot].key == EMPTY_KEY ? -1 : table[slot].row;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "probe rows", 8000000, 1, 100000000 });
    RandomGenerator random;
    std::vector<unsigned> build_keys(BUILD_ROW_COUNT);
    for (int row = 0; row < BUILD_ROW_COUNT; row++)
        build_keys[row] = 2 * row + 1;
    auto keys = generate_tiled_integers<unsigned>(random, n, 2 * BUILD_ROW_COUNT);
    DeviceArray<unsigned> d_build_keys(build_keys), d_keys(keys);
    DeviceArray<Slot> d_table(SLOT_COUNT);
    DeviceArray<int> d_matches(n);

    d_table.fill_with_zeros();
    insert_keys<<<count_blocks(BUILD_ROW_COUNT, 256), 256>>>(d_table.get(), d_build_keys.get(),
                                                             BUILD_ROW_COUNT);
    probe_keys<<<count_blocks(n, 256), 256>>>(d_matches.get(), d_table.get(), d_keys.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n, 40))
        expect_equal("match", i, d_matches.download_element(i),
                     keys[i] % 2 ? (int)keys[i] / 2 : -1);
}
