/* Integrates many trajectories of the Lorenz system in FP64 by the midpoint rule. */
#include "workload.cuh"

constexpr int STEP_COUNT = 2000;
constexpr double DT = 0.001;

/* Advances `from` by the time dt, along the derivative at `slope_point`. */
__host__ __device__ double3 advance_point(double3 from, double3 slope_point, double dt)
{
    return make_double3(from.x + dt * 10 * (slope_point.y - slope_point.x),
                        from.y + dt * (slope_point.x * (28 - slope_point.z) - slope_point.y),
                        from.z + dt * (slope_point.x * slope_point.y - 8.0 / 3 * slope_point.z));
}

__host__ __device__ double3 integrate_path(double3 point, int step_count)
{
    for (int step = 0; step < step_count; step++)
        point = advance_point(point, advance_point(point, point, DT / 2), DT);
    return point;
}

__global__ void integrate_paths(double3 *points, int n, int step_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        points[i] = integrate_path(points[i], step_count);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "paths", 200000, 1, 20000000 });
    RandomGenerator random;
    std::vector<double3> starts(n);
    for (double3 &start : starts)
        start = { random.sample_float(-10, 10), random.sample_float(-10, 10),
                  random.sample_float(10, 30) };
    DeviceArray<double3> d_points(starts);

    integrate_paths<<<count_blocks(n, 128), 128>>>(d_points.get(), n, STEP_COUNT);
    wait_for_kernels();

    /* Two time units are too short for chaos to amplify rounding errors to the tolerance. */
    for (int i : sample_indices(n)) {
        double3 actual = d_points.download_element(i),
                expected = integrate_path(starts[i], STEP_COUNT);
        expect_near("x", i, actual.x, expected.x, 1e-6);
        expect_near("y", i, actual.y, expected.y, 1e-6);
        expect_near("z", i, actual.z, expected.z, 1e-6);
    }
}
