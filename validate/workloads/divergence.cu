/* Grows populations under four different laws. Neighbours differ, so each warp takes every branch.
 */
#include "workload.cuh"

constexpr int STEP_COUNT = 200;
constexpr float DT = 0.01f;

enum GrowthLaw { LOGISTIC, GOMPERTZ, HARVESTED, SATURATING, LAW_COUNT };

__host__ __device__ float grow_population(float size, int law, int step_count)
{
    switch (law) {
    case LOGISTIC:
        for (int step = 0; step < step_count; step++)
            size += DT * size * (1 - size);
        break;
    case GOMPERTZ:
        for (int step = 0; step < step_count; step++)
            size -= DT * size * logf(size);
        break;
    case HARVESTED:
        for (int step = 0; step < step_count; step++)
            size += DT * (sqrtf(size) - size);
        break;
    default:
        for (int step = 0; step < step_count; step++)
            size += DT * size / (1 + size);
    }
    return size;
}

__global__ void grow_populations(float *sizes, const int *laws, int n, int step_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        sizes[i] = grow_population(sizes[i], laws[i], step_count);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "populations", 1000000, 1, 100000000 });
    RandomGenerator random;
    auto sizes = generate_tiled_floats(random, n, 0.1f, 0.9f);
    auto laws = generate_tiled_integers(random, n, LAW_COUNT);
    DeviceArray<float> d_sizes(sizes);
    DeviceArray<int> d_laws(laws);

    grow_populations<<<count_blocks(n, 256), 256>>>(d_sizes.get(), d_laws.get(), n, STEP_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(n, 24))
        expect_near("size", i, d_sizes.download_element(i),
                    grow_population(sizes[i], laws[i], STEP_COUNT), 1e-4);
}
