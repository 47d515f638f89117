/* The norm of each row of a matrix, then the projection onto it of the same row of a second matrix.
 * Each thread iterates over one row, so a warp's accesses have a stride of one row. */
#include "workload.cuh"

__global__ void compute_row_norms(float *lengths, const float *a, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    float squares = 0;
    for (int k = 0; k < n; k++)
        squares += a[row * n + k] * a[row * n + k];
    lengths[row] = sqrtf(squares);
}

__global__ void project_rows(float *projections, const float *a, const float *b,
                             const float *lengths, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n)
        return;
    projections[row] = 0;
    for (int k = 0; k < n; k++)
        projections[row] += a[row * n + k] * b[row * n + k];
    projections[row] /= lengths[row];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 4096, 1, 16384 });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n * n, 0.5, 1),
         b = generate_tiled_floats(random, n * n, 0, 1);
    DeviceArray<float> d_a(a), d_b(b), d_lengths(n), d_projections(n);

    compute_row_norms<<<count_blocks(n, 128), 128>>>(d_lengths.get(), d_a.get(), n);
    project_rows<<<count_blocks(n, 128), 128>>>(d_projections.get(), d_a.get(), d_b.get(),
                                                d_lengths.get(), n);
    wait_for_kernels();

    for (int row : sample_indices(n)) {
        double squares = 0, product = 0;
        for (int i = row * n; i < (row + 1) * n; i++) {
            squares += a[i] * a[i];
            product += a[i] * b[i];
        }
        expect_near("shadow", row, d_projections.download_element(row), product / sqrt(squares),
                    1e-2);
    }
}
