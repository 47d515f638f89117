/* Two kinds of division: greatest common divisors, and tangents by a continued fraction. */
#include "workload.cuh"
#include <numeric>

constexpr int FRACTION_TERM_COUNT = 24;

__global__ void compute_common_divisors(unsigned *out, const unsigned *first,
                                        const unsigned *second, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned a = first[i], b = second[i];
    while (b != 0) {
        unsigned remainder = a % b;
        a = b;
        b = remainder;
    }
    out[i] = a;
}

/* Lambert: tan x = x / (1 - x^2 / (3 - x^2 / (5 - ...))). */
__global__ void compute_tangents(float *angles, int n, int term_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float x = angles[i], denominator = 2 * term_count + 1;
    for (int k = term_count; k > 0; k--)
        denominator = (2 * k - 1) - x * x / denominator;
    angles[i] = x / denominator;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "problems of each kind", 8000000, 1, 80000000 });
    RandomGenerator random;
    auto a = generate_tiled_integers<unsigned>(random, n, UINT32_MAX),
         b = generate_tiled_integers<unsigned>(random, n, UINT32_MAX);
    auto angles = generate_tiled_floats(random, n, -1, 1);
    DeviceArray<unsigned> d_a(a), d_b(b), d_divisors(n);
    DeviceArray<float> d_angles(angles);

    compute_common_divisors<<<count_blocks(n, 256), 256>>>(d_divisors.get(), d_a.get(), d_b.get(),
                                                           n);
    compute_tangents<<<count_blocks(n, 256), 256>>>(d_angles.get(), n, FRACTION_TERM_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(n)) {
        expect_equal("divisor", i, d_divisors.download_element(i), std::gcd(a[i], b[i]));
        expect_near("tangent", i, d_angles.download_element(i), tan((double)angles[i]), 1e-5);
    }
}
