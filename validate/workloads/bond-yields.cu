/* Yields to maturity by Newton's method in FP64, with one thread per bond. */
#include "workload.cuh"

constexpr double FACE_VALUE = 100;
constexpr int MAX_PERIOD_COUNT = 60;
constexpr int MAX_ITERATIONS = 50;

__global__ void solve_yields(double *yields, const double *prices, const double *coupons,
                             const int *period_counts, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    double price = prices[i], coupon = coupons[i], discount = 1;
    int period_count = period_counts[i];
    /* The present value is a convex polynomial in the discount factor; Horner's rule gives it and
     * its derivative. */
    for (int iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
        double value = FACE_VALUE, derivative = 0;
        for (int period = 0; period < period_count; period++) {
            derivative = derivative * discount + value + coupon;
            value = (value + coupon) * discount;
        }
        if (fabs(value - price) < 1e-8)
            break;
        discount -= (value - price) / derivative;
    }
    yields[i] = 1 / discount - 1;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "bonds", 2500000, 1, 50000000 });
    RandomGenerator random;
    auto prices = generate_tiled_floats<double>(random, n, 80, 120),
         coupons = generate_tiled_floats<double>(random, n, 1, 5);
    auto period_counts = generate_tiled_integers(random, n, MAX_PERIOD_COUNT);
    for (int &period_count : period_counts.tile)
        period_count++;
    DeviceArray<double> d_prices(prices), d_coupons(coupons), d_yields(n);
    DeviceArray<int> d_period_counts(period_counts);

    solve_yields<<<count_blocks(n, 128), 128>>>(d_yields.get(), d_prices.get(), d_coupons.get(),
                                                d_period_counts.get(), n);
    wait_for_kernels();

    for (int i : sample_indices(n)) {
        double growth = 1 + d_yields.download_element(i);
        double value = FACE_VALUE / pow(growth, period_counts[i]);
        for (int period = 1; period <= period_counts[i]; period++)
            value += coupons[i] / pow(growth, period);
        expect_near("present value", i, value, prices[i], 1e-6);
    }
}
