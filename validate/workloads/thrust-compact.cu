/* Compacts readings with Thrust: first by one threshold, then the result by a higher threshold. */
#include "workload.cuh"
#include <thrust/copy.h>
#include <thrust/execution_policy.h>

struct Above {
    float threshold;
    __host__ __device__ bool operator()(float reading) const
    {
        return reading > threshold;
    }
};

static int copy_above(float *out, const float *in, int n, Above predicate)
{
    return thrust::copy_if(thrust::device, in, in + n, out, predicate) - out;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "readings", 64000000, 1, 120000000 });
    RandomGenerator random;
    auto readings = generate_tiled_floats(random, n, 0, 1);
    DeviceArray<float> d_readings(readings), d_warm(n), d_hot(n);

    Above warm = { 0.25f }, hot = { 0.75f };
    int warm_count = copy_above(d_warm.get(), d_readings.get(), n, warm);
    int hot_count = copy_above(d_hot.get(), d_warm.get(), warm_count, hot);
    wait_for_kernels();

    expect_equal("warm count", 0, warm_count, readings.sum_prefix(n, warm));
    expect_equal("hot count", 0, hot_count, readings.sum_prefix(n, hot));
    for (int i : sample_indices(n, 6)) {
        while (i < n && !hot(readings[i]))
            i++;
        if (i < n)
            expect_equal("reading", i, d_hot.download_element(readings.sum_prefix(i, hot)),
                         readings[i]);
    }
}
