/* Host-side result checks for the programs that multiply square row-major matrices. */
#ifndef VALIDATE_WORKLOADS_MATRICES_CUH
#define VALIDATE_WORKLOADS_MATRICES_CUH

#include "workload.cuh"

template <class Matrix>
void expect_product(const DeviceArray<float> &d_c, const Matrix &a, const Matrix &b, int n,
                    double tolerance)
{
    for (int i : sample_indices(n * n)) {
        int row = i / n, col = i % n;
        double sum = 0;
        for (int k = 0; k < n; k++)
            sum += (double)(float)a[row * n + k] * (float)b[k * n + col];
        expect_near("c", i, d_c.download_element(i), sum, tolerance);
    }
}

/* The row or column of `a` that starts at `first`, times x. */
inline double compute_dot_product(const TiledArray<float> &a, int first, int stride,
                                  const std::vector<float> &x)
{
    double sum = 0;
    for (size_t k = 0; k < x.size(); k++)
        sum += (double)a[first + k * stride] * x[k];
    return sum;
}

/* Entry i of the given power of the n by n matrix whose entry k is entry(k). */
template <class Entry> double compute_power_entry(Entry entry, int n, int power, int i)
{
    std::vector<double> row(n);
    row[i / n] = 1;
    for (int p = 0; p < power; p++) {
        std::vector<double> next(n);
        for (int k = 0; k < n * n; k++)
            next[k % n] += row[k / n] * entry(k);
        row = next;
    }
    return row[i % n];
}

#endif
