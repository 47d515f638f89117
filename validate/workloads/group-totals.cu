/* Counts and totals of orders by customer, in shared memory tables. A few customers have most
 * orders. */
#include "workload.cuh"

constexpr int CUSTOMER_COUNT = 512, THREAD_COUNT = 256, BLOCK_COUNT = 2048;

__global__ void sum_orders(int *counts, int *totals, const int *orders, int n)
{
    __shared__ int block_counts[CUSTOMER_COUNT], block_totals[CUSTOMER_COUNT];

    for (int i = threadIdx.x; i < CUSTOMER_COUNT; i += THREAD_COUNT)
        block_counts[i] = block_totals[i] = 0;
    __syncthreads();
    for (int i = blockIdx.x * THREAD_COUNT + threadIdx.x; i < n; i += gridDim.x * THREAD_COUNT) {
        atomicAdd(&block_counts[orders[i] % CUSTOMER_COUNT], 1);
        atomicAdd(&block_totals[orders[i] % CUSTOMER_COUNT], orders[i] / CUSTOMER_COUNT);
    }
    __syncthreads();
    for (int i = threadIdx.x; i < CUSTOMER_COUNT; i += THREAD_COUNT) {
        atomicAdd(&counts[i], block_counts[i]);
        atomicAdd(&totals[i], block_totals[i]);
    }
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "orders", 40000000, 1, 200000000 });
    RandomGenerator random;
    auto orders = generate_tiled_integers(random, n, 8);
    for (int &order : orders.tile)
        order = order * CUSTOMER_COUNT +
                (int)(CUSTOMER_COUNT * powf(random.sample_float(0, 0.999f), 4));
    DeviceArray<int> d_orders(orders), d_counts(CUSTOMER_COUNT), d_totals(CUSTOMER_COUNT);

    d_counts.fill_with_zeros();
    d_totals.fill_with_zeros();
    sum_orders<<<BLOCK_COUNT, THREAD_COUNT>>>(d_counts.get(), d_totals.get(), d_orders.get(), n);
    wait_for_kernels();

    for (int customer : sample_indices(CUSTOMER_COUNT, 3)) {
        auto is_customer_order = [=](int order) { return order % CUSTOMER_COUNT == customer; };
        expect_equal("count", customer, d_counts.download_element(customer),
                     orders.sum_prefix(n, is_customer_order));
        expect_equal("total", customer, d_totals.download_element(customer),
                     orders.sum_prefix(n, [=](int order) {
                         return is_customer_order(order) * (order / CUSTOMER_COUNT);
                     }));
    }
}
