/* The distance of each table row from a query, one thread per row, so a warp's accesses have a
 * stride of one row. */
#include "workload.cuh"

constexpr int COLUMN_COUNT = 2500;

__global__ void compute_query_distances(float *out, const float *table, const float *query,
                                        int row_count, int column_count)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= row_count)
        return;
    float sum = 0;
    for (int column = 0; column < column_count; column++)
        sum += fabsf(table[row * column_count + column] - query[column]);
    out[row] = sum;
}

int main(int argc, char **argv)
{
    int row_count = parse_size_argument(argc, argv, { "rows", 14000, 1, 200000 });
    RandomGenerator random;
    auto table = generate_tiled_floats(random, row_count * COLUMN_COUNT, 0, 1);
    auto query = random.generate_floats(COLUMN_COUNT, 0, 1);
    DeviceArray<float> d_table(table), d_query(query), d_out(row_count);

    compute_query_distances<<<count_blocks(row_count, 256), 256>>>(
        d_out.get(), d_table.get(), d_query.get(), row_count, COLUMN_COUNT);
    wait_for_kernels();

    for (int row : sample_indices(row_count)) {
        double sum = 0;
        for (int column = 0; column < COLUMN_COUNT; column++)
            sum += fabs(table[row * COLUMN_COUNT + column] - query[column]);
        expect_near("distance", row, d_out.download_element(row), sum, 1e-4 * sum);
    }
}
