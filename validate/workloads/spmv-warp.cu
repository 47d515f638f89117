/* Repeatedly multiplies a vector by a sparse matrix with long, uneven rows, one warp per row. */
#include "sparse.cuh"

constexpr int ITERATION_COUNT = 20;
constexpr int ROWS_PER_BLOCK = 8;

__global__ void multiply_sparse_rows(float *y, const int *starts, const int *columns,
                                     const float *values, const float *x, int row_count)
{
    int row = blockIdx.x * ROWS_PER_BLOCK + threadIdx.x / 32, lane = threadIdx.x % 32;
    if (row >= row_count)
        return;
    float sum = 0;
    for (int k = starts[row] + lane; k < starts[row + 1]; k += 32)
        sum += values[k] * x[columns[k]];
    sum = reduce_warp_sum(sum);
    if (lane == 0)
        y[row] = sum;
}

int main(int argc, char **argv)
{
    int row_count = parse_size_argument(argc, argv, { "rows", 60000, 1, 2000000 });
    RandomGenerator random;
    CsrPattern pattern = generate_skewed_rows(random, row_count, 20, 2048);
    auto values = generate_tiled_floats(random, pattern.columns.size(), 0, 0.04f);
    DeviceArray<int> d_starts(pattern.starts), d_columns(pattern.columns);
    DeviceArray<float> d_values(values), d_x(row_count),
        d_y(random.generate_floats(row_count, 0, 1));

    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        d_x.swap(d_y);
        multiply_sparse_rows<<<count_blocks(row_count, ROWS_PER_BLOCK), 32 * ROWS_PER_BLOCK>>>(
            d_y.get(), d_starts.get(), d_columns.get(), d_values.get(), d_x.get(), row_count);
    }
    wait_for_kernels();

    expect_sparse_product(d_y, pattern, values, d_x.download());
}
