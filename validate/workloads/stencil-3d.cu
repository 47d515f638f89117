/* Jacobi sweeps of a cube in FP64. Each thread iterates along z; the faces keep their values. */
#include "workload.cuh"

constexpr int SWEEP_COUNT = 4;

__global__ void run_jacobi_step(double *out, const double *in, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1)
        return;
    int plane = n * n, i = plane + y * n + x;
    double below = in[i - plane], here = in[i];
    for (int z = 1; z < n - 1; z++, i += plane) {
        double above = in[i + plane];
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + below + above) * (1.0 / 6);
        below = here;
        here = above;
    }
}

static double compute_expected_value(const TiledArray<double> &start, int n, int i, int sweep_count)
{
    for (int coordinate : { i % n, i / n % n, i / n / n })
        if (sweep_count == 0 || coordinate == 0 || coordinate == n - 1)
            return start[i];
    double sum = 0;
    for (int offset : { -1, 1, -n, n, -n * n, n * n })
        sum += compute_expected_value(start, n, i + offset, sweep_count - 1);
    return sum / 6;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "points along an edge", 256, 3, 448 });
    RandomGenerator random;
    auto start = generate_tiled_floats<double>(random, n * n * n, 0, 1);
    DeviceArray<double> d_current(start), d_next(start);

    dim3 block(32, 4), grid(count_blocks(n, 32), count_blocks(n, 4));
    for (int sweep = 0; sweep < SWEEP_COUNT; sweep++) {
        run_jacobi_step<<<grid, block>>>(d_next.get(), d_current.get(), n);
        d_current.swap(d_next);
    }
    wait_for_kernels();

    for (int i : sample_indices(n * n * n))
        expect_near("value", i, d_current.download_element(i),
                    compute_expected_value(start, n, i, SWEEP_COUNT), 1e-12);
}
