/* Gathers random rows from two columns of a table that is far larger than L2. */
#include "workload.cuh"

constexpr int TABLE_ROW_COUNT = 48000000;

__global__ void gather_rows(float *out, const float *column, const int *rows, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = column[rows[i]];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows picked", 5000000, 1, 80000000 });
    RandomGenerator random;
    auto price = generate_tiled_floats(random, TABLE_ROW_COUNT, 0, 1),
         weight = generate_tiled_floats(random, TABLE_ROW_COUNT, 0, 1);
    std::vector<int> rows = random.generate_integers(n, TABLE_ROW_COUNT);
    DeviceArray<float> d_price(price), d_weight(weight), d_picked_price(n), d_picked_weight(n);
    DeviceArray<int> d_rows(rows);

    gather_rows<<<count_blocks(n, 256), 256>>>(d_picked_price.get(), d_price.get(), d_rows.get(),
                                               n);
    gather_rows<<<count_blocks(n, 256), 256>>>(d_picked_weight.get(), d_weight.get(), d_rows.get(),
                                               n);
    wait_for_kernels();

    for (int i : sample_indices(n)) {
        expect_equal("price", i, d_picked_price.download_element(i), price[rows[i]]);
        expect_equal("weight", i, d_picked_weight.download_element(i), weight[rows[i]]);
    }
}
