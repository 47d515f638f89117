/* Multiplies a vector by a sparse matrix whose longest rows are 400 times the mean, first with one
 * thread per row and then with eight. The longest rows determine when each launch ends. */
#include "sparse.cuh"

constexpr int MAX_ROW_LENGTH = 4000;
constexpr int THREAD_COUNT = 256;

template <int LANE_COUNT>
__global__ void multiply_skewed_rows(float *y, const int *starts, const int *columns,
                                     const float *values, const float *x, int row_count)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / LANE_COUNT, lane = threadIdx.x % LANE_COUNT;
    float sum = 0;
    if (row < row_count)
        for (int k = starts[row] + lane; k < starts[row + 1]; k += LANE_COUNT)
            sum += values[k] * x[columns[k]];
    for (int offset = LANE_COUNT / 2; offset > 0; offset /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (row < row_count && lane == 0)
        y[row] = sum;
}

int main(int argc, char **argv)
{
    int row_count = parse_size_argument(argc, argv, { "rows", 500000, 1, 10000000 });
    RandomGenerator random;
    CsrPattern pattern = generate_skewed_rows(random, row_count, 3, MAX_ROW_LENGTH);
    auto values = generate_tiled_floats(random, pattern.columns.size(), 0, 0.2f);
    auto x = random.generate_floats(row_count, 0, 1);
    DeviceArray<int> d_starts(pattern.starts), d_columns(pattern.columns);
    DeviceArray<float> d_values(values), d_x(x), d_y(row_count), d_z(row_count);

    multiply_skewed_rows<1><<<count_blocks(row_count, THREAD_COUNT), THREAD_COUNT>>>(
        d_y.get(), d_starts.get(), d_columns.get(), d_values.get(), d_x.get(), row_count);
    multiply_skewed_rows<8><<<count_blocks(8 * row_count, THREAD_COUNT), THREAD_COUNT>>>(
        d_z.get(), d_starts.get(), d_columns.get(), d_values.get(), d_y.get(), row_count);
    wait_for_kernels();

    expect_sparse_product(d_y, pattern, values, x);
    expect_sparse_product(d_z, pattern, values, d_y.download());
}
