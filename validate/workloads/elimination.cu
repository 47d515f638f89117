/* Solves a linear system by Gaussian elimination. The diagonal is large, so no rows are swapped. */
#include "workload.cuh"

/* Rows have n + 1 entries, the last being the right-hand side. The pivot's column is only read. */
__global__ void eliminate_column(float *a, int n, int pivot)
{
    int col = pivot + 1 + blockIdx.x * blockDim.x + threadIdx.x;
    int row = pivot + 1 + blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col > n)
        return;
    int pitch = n + 1;
    float factor = a[row * pitch + pivot] / a[pivot * pitch + pivot];
    a[row * pitch + col] -= factor * a[pivot * pitch + col];
}

static std::vector<double> substitute_back(const std::vector<float> &a, int n)
{
    std::vector<double> x(n);
    for (int row = n - 1; row >= 0; row--) {
        const float *entries = &a[row * (n + 1)];
        double residual = entries[n];
        for (int col = row + 1; col < n; col++)
            residual -= entries[col] * x[col];
        x[row] = residual / entries[row];
    }
    return x;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "equations", 576, 2, 8192 });
    RandomGenerator random;
    std::vector<float> a = random.generate_floats(n * (n + 1), -1, 1),
                       solution = random.generate_floats(n, -1, 1);
    for (int row = 0; row < n; row++) {
        float *entries = &a[row * (n + 1)];
        entries[row] = n;
        double sum = 0;
        for (int col = 0; col < n; col++)
            sum += (double)entries[col] * solution[col];
        entries[n] = sum;
    }
    DeviceArray<float> d_a(a);

    for (int pivot = 0; pivot < n - 1; pivot++) {
        dim3 grid(count_blocks(n - pivot, 32), count_blocks(n - pivot - 1, 8));
        eliminate_column<<<grid, dim3(32, 8)>>>(d_a.get(), n, pivot);
    }
    wait_for_kernels();

    std::vector<double> x = substitute_back(d_a.download(), n);
    for (int i = 0; i < n; i++)
        expect_near("x", i, x[i], solution[i], 1e-4);
}
