/* K-means clustering. Features are small integers, so the sums do not depend on their order. */
#include "workload.cuh"

constexpr int CLUSTER_COUNT = 32;
constexpr int FEATURE_COUNT = 8;
constexpr int SUMS_PER_CLUSTER =
    FEATURE_COUNT + 1; /* for each cluster: its features, then its size */
constexpr int ROUND_COUNT = 5;
constexpr int THREAD_COUNT = 256;

/* Feature f of point i is at points[f * n + i]. */
__global__ void assign_labels(int *labels, const int *points, int n, const float *centres,
                              int cluster_count)
{
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (i >= n)
        return;
    float nearest = INFINITY;
    int label = 0;
    for (int c = 0; c < cluster_count; c++) {
        float distance = 0;
        for (int f = 0; f < FEATURE_COUNT; f++) {
            float difference = points[f * n + i] - centres[c * FEATURE_COUNT + f];
            distance += difference * difference;
        }
        if (distance < nearest) {
            nearest = distance;
            label = c;
        }
    }
    labels[i] = label;
}

__global__ void accumulate_points(int *sums, const int *labels, const int *points, int n)
{
    __shared__ int local[CLUSTER_COUNT * SUMS_PER_CLUSTER];
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    for (int k = threadIdx.x; k < CLUSTER_COUNT * SUMS_PER_CLUSTER; k += THREAD_COUNT)
        local[k] = 0;
    __syncthreads();
    if (i < n) {
        int *cluster_sums = &local[labels[i] * SUMS_PER_CLUSTER];
        for (int f = 0; f < FEATURE_COUNT; f++)
            atomicAdd(&cluster_sums[f], points[f * n + i]);
        atomicAdd(&cluster_sums[FEATURE_COUNT], 1);
    }
    __syncthreads();
    for (int k = threadIdx.x; k < CLUSTER_COUNT * SUMS_PER_CLUSTER; k += THREAD_COUNT)
        atomicAdd(&sums[k], local[k]);
}

__global__ void move_centres(float *centres, const int *sums)
{
    int f = threadIdx.x, c = threadIdx.y, size = sums[c * SUMS_PER_CLUSTER + FEATURE_COUNT];
    if (size > 0)
        centres[c * FEATURE_COUNT + f] = (float)sums[c * SUMS_PER_CLUSTER + f] / size;
}

static void expect_nearest(int i, int label, const TiledArray<int> &points, int n,
                           const std::vector<float> &centres)
{
    std::vector<double> distances(CLUSTER_COUNT);
    for (int k = 0; k < CLUSTER_COUNT * FEATURE_COUNT; k++)
        distances[k / FEATURE_COUNT] +=
            pow(points[k % FEATURE_COUNT * n + i] - (double)centres[k], 2);
    expect_near("distance", i, distances.at(label),
                *std::min_element(distances.begin(), distances.end()), 0.1);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "points", 1000000, 1, 8000000 });
    RandomGenerator random;
    auto points = generate_tiled_integers(random, n * FEATURE_COUNT, 256);
    DeviceArray<int> d_points(points), d_labels(n), d_sums(CLUSTER_COUNT * SUMS_PER_CLUSTER);
    DeviceArray<float> d_centres(random.generate_floats(CLUSTER_COUNT * FEATURE_COUNT, 0, 255));

    int block_count = count_blocks(n, THREAD_COUNT);
    assign_labels<<<block_count, THREAD_COUNT>>>(d_labels.get(), d_points.get(), n, d_centres.get(),
                                                 CLUSTER_COUNT);
    for (int round = 0; round < ROUND_COUNT; round++) {
        d_sums.fill_with_zeros();
        accumulate_points<<<block_count, THREAD_COUNT>>>(d_sums.get(), d_labels.get(),
                                                         d_points.get(), n);
        move_centres<<<1, dim3(FEATURE_COUNT, CLUSTER_COUNT)>>>(d_centres.get(), d_sums.get());
        assign_labels<<<block_count, THREAD_COUNT>>>(d_labels.get(), d_points.get(), n,
                                                     d_centres.get(), CLUSTER_COUNT);
    }
    wait_for_kernels();

    std::vector<int> sums = d_sums.download();
    int point_count = 0;
    for (int c = 0; c < CLUSTER_COUNT; c++)
        point_count += sums[c * SUMS_PER_CLUSTER + FEATURE_COUNT];
    expect_equal("points counted", 0, point_count, n);
    std::vector<float> centres = d_centres.download();
    for (int i : sample_indices(n))
        expect_nearest(i, d_labels.download_element(i), points, n, centres);
}
