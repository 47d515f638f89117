/* Repeatedly multiplies a vector by a sparse matrix with skewed row lengths, one thread per row. */
#include "sparse.cuh"

constexpr int ITERATION_COUNT = 12;

__global__ void spmv_csr(float *y, const int *starts, const int *columns, const float *values,
                         const float *x, int row_count)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= row_count)
        return;
    float sum = 0;
    for (int k = starts[row]; k < starts[row + 1]; k++)
        sum += values[k] * x[columns[k]];
    y[row] = sum;
}

int main(int argc, char **argv)
{
    int row_count = parse_size_argument(argc, argv, { "rows", 300000, 1, 10000000 });
    RandomGenerator random;
    CsrPattern pattern = generate_skewed_rows(random, row_count, 4, 512);
    auto values = generate_tiled_floats(random, pattern.columns.size(), 0, 0.2f);
    DeviceArray<int> d_starts(pattern.starts), d_columns(pattern.columns);
    DeviceArray<float> d_values(values), d_x(row_count),
        d_y(random.generate_floats(row_count, 0, 1));

    for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        d_x.swap(d_y);
        spmv_csr<<<count_blocks(row_count, 128), 128>>>(d_y.get(), d_starts.get(), d_columns.get(),
                                                        d_values.get(), d_x.get(), row_count);
    }
    wait_for_kernels();

    expect_sparse_product(d_y, pattern, values, d_x.download());
}
