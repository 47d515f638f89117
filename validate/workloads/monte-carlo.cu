/* Simulates share prices by random daily moves, and averages each path, as for an Asian option. */
#include "workload.cuh"

constexpr int DAY_COUNT = 365;
constexpr float DRIFT = 0.0001f, VOLATILITY = 0.01f;

/* Marsaglia's xorshift, scaled to (0, 1]. */
__host__ __device__ float sample_uniform(unsigned &state)
{
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    return ((state >> 8) + 1) * 0x1p-24f;
}

__host__ __device__ float simulate_average_price(unsigned seed, int day_count)
{
    unsigned state = seed | 1;
    float price = 1, sum = 0;
    for (int day = 0; day < day_count; day++) {
        float radius = sqrtf(-2 * logf(sample_uniform(state)));
        float normal = radius * cosf(6.2831853f * sample_uniform(state));
        price *= expf(DRIFT + VOLATILITY * normal);
        sum += price;
    }
    return sum / day_count;
}

__global__ void simulate_paths(float *averages, const unsigned *seeds, int path_count,
                               int day_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < path_count)
        averages[i] = simulate_average_price(seeds[i], day_count);
}

int main(int argc, char **argv)
{
    int path_count = parse_size_argument(argc, argv, { "paths", 400000, 1, 50000000 });
    auto seeds = RandomGenerator().generate_integers<unsigned>(path_count, UINT32_MAX);
    DeviceArray<unsigned> d_seeds(seeds);
    DeviceArray<float> d_averages(path_count);

    simulate_paths<<<count_blocks(path_count, 256), 256>>>(d_averages.get(), d_seeds.get(),
                                                           path_count, DAY_COUNT);
    wait_for_kernels();

    /* The device's expf may be two units in the last place off, on each of the days. */
    for (int i : sample_indices(path_count))
        expect_near("average", i, d_averages.download_element(i),
                    simulate_average_price(seeds[i], DAY_COUNT), 3e-4);
}
