/* Spreads heat over a square plate with a five-point stencil; the edges keep their temperature. */
#include "workload.cuh"

constexpr int STEP_COUNT = 6;
constexpr float RATE = 0.2f;

__global__ void diffuse(float *out, const float *in, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n)
        return;
    int i = y * n + x;
    float heat = in[i];
    if (x > 0 && x < n - 1 && y > 0 && y < n - 1)
        heat += RATE * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] - 4 * heat);
    out[i] = heat;
}

static double compute_expected_heat(const TiledArray<float> &start, int n, int i, int step_count)
{
    int x = i % n, y = i / n;
    if (step_count == 0 || x == 0 || x == n - 1 || y == 0 || y == n - 1)
        return start[i];
    double heat = (1 - 4.0 * RATE) * compute_expected_heat(start, n, i, step_count - 1);
    for (int offset : { -1, 1, -n, n })
        heat += RATE * compute_expected_heat(start, n, i + offset, step_count - 1);
    return heat;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "rows", 4096, 3, 12288 });
    RandomGenerator random;
    auto start = generate_tiled_floats(random, n * n, 0, 1);
    DeviceArray<float> d_current(start), d_next(n * n);

    dim3 block(32, 8), grid(count_blocks(n, 32), count_blocks(n, 8));
    for (int step = 0; step < STEP_COUNT; step++) {
        diffuse<<<grid, block>>>(d_next.get(), d_current.get(), n);
        d_current.swap(d_next);
    }
    wait_for_kernels();

    for (int i : sample_indices(n * n))
        expect_near("heat", i, d_current.download_element(i),
                    compute_expected_heat(start, n, i, STEP_COUNT), 1e-5);
}
