/* Squared distances between all pairs of points, read directly from global memory. The lanes of a
 * warp have one point in common, and each has a different second point. */
#include "workload.cuh"

constexpr int DIMENSION_COUNT = 256;

__global__ void compute_distances(float *out, const float *points, int n, int dimension_count)
{
    int j = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y * blockDim.y + threadIdx.y;
    if (i >= n || j >= n)
        return;
    float sum = 0;
    for (int k = 0; k < dimension_count; k++) {
        float difference = points[i * dimension_count + k] - points[j * dimension_count + k];
        sum += difference * difference;
    }
    out[i * n + j] = sum;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "points", 1280, 1, 16384 });
    auto points = RandomGenerator().generate_floats(n * DIMENSION_COUNT, 0, 1);
    DeviceArray<float> d_points(points), d_out(n * n);

    dim3 block(32, 8), grid(count_blocks(n, 32), count_blocks(n, 8));
    compute_distances<<<grid, block>>>(d_out.get(), d_points.get(), n, DIMENSION_COUNT);
    wait_for_kernels();

    for (int index : sample_indices(n * n)) {
        double sum = 0;
        for (int k = 0; k < DIMENSION_COUNT; k++)
            sum += pow(points[index / n * DIMENSION_COUNT + k] -
                           points[index % n * DIMENSION_COUNT + k],
                       2);
        expect_near("distance", index, d_out.download_element(index), sum, 1e-3);
    }
}
