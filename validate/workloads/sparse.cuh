/* The irregular structure that the sparse-matrix and graph programs work on. */
#ifndef VALIDATE_WORKLOADS_SPARSE_CUH
#define VALIDATE_WORKLOADS_SPARSE_CUH

#include "workload.cuh"

/* Compressed sparse rows: row r holds columns[starts[r]] up to columns[starts[r + 1]]. */
struct CsrPattern {
    std::vector<int> starts, columns;
};

/* A square pattern with random columns. Row lengths follow a power law, as links between web pages
 * do: the mean is near 3 x min_length, and a few rows reach max_length. */
inline CsrPattern generate_skewed_rows(RandomGenerator &random, int row_count, int min_length,
                                       int max_length)
{
    std::vector<int> starts(row_count + 1);
    for (int row = 0; row < row_count; row++) {
        double length = min_length * pow(1.0 - random.sample_float(0, 1), -0.7);
        starts[row + 1] = starts[row] + (int)fmin(length, max_length);
    }
    return { starts, random.generate_integers(starts[row_count], row_count) };
}

/* For positive terms, whose FP32 sum has a small relative error. */
inline void expect_sparse_product(const DeviceArray<float> &d_y, const CsrPattern &pattern,
                                  const TiledArray<float> &values, const std::vector<float> &x)
{
    for (int row : sample_indices(x.size())) {
        double sum = 0;
        for (int k = pattern.starts[row]; k < pattern.starts[row + 1]; k++)
            sum += (double)values[k] * x[pattern.columns[k]];
        expect_near("y", row, d_y.download_element(row), sum, 1e-4 * sum);
    }
}

#endif
