/* Solves a screened Poisson equation on a square grid by conjugate gradients. Each iteration has
 * three launches, and its dot products stay on the device. */
#include "workload.cuh"

constexpr int ITERATION_COUNT = 30;
constexpr int THREAD_COUNT = 256;

/* The condition number is under 8.5 / 0.5, so the error bound falls by 0.61 per iteration. */
__host__ __device__ float apply_operator(const float *v, int i, int side)
{
    int x = i % side, y = i / side;
    return 4.5f * v[i] - (x > 0 ? v[i - 1] : 0) - (x + 1 < side ? v[i + 1] : 0) -
           (y > 0 ? v[i - side] : 0) - (y + 1 < side ? v[i + side] : 0);
}

__device__ void add_block_sum(float *total, float value)
{
    __shared__ float warp_sums[THREAD_COUNT / 32];
    value = reduce_warp_sum(value);
    if (threadIdx.x % 32 == 0)
        warp_sums[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x < 32)
        value = reduce_warp_sum(threadIdx.x < THREAD_COUNT / 32 ? warp_sums[threadIdx.x] : 0);
    if (threadIdx.x == 0)
        atomicAdd(total, value);
}

__global__ void multiply_direction(float *q, float *pq, const float *p, int side)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    q[i] = apply_operator(p, i, side);
    add_block_sum(pq, p[i] * q[i]);
}

/* rr[0] is the squared norm of the residual before this iteration, and rr[1] after it. */
__global__ void update_solution(float *x, float *r, float *rr, const float *p, const float *q,
                                const float *pq)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float alpha = rr[0] / *pq;
    x[i] += alpha * p[i];
    r[i] -= alpha * q[i];
    add_block_sum(&rr[1], r[i] * r[i]);
}

__global__ void update_direction(float *p, const float *r, const float *rr)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    p[i] = r[i] + rr[1] / rr[0] * p[i];
}

int main(int argc, char **argv)
{
    int side = parse_size_argument(argc, argv, { "points on a side", 768, 16, 4096, 16 });
    int n = side * side, block_count = n / THREAD_COUNT;
    auto b = RandomGenerator().generate_floats(n, -1, 1);
    double squared_norm = 0;
    for (float value : b)
        squared_norm += value * value;
    std::vector<float> rr(ITERATION_COUNT + 1);
    rr[0] = squared_norm;
    DeviceArray<float> d_x(n), d_r(b), d_p(b), d_q(n), d_rr(rr), d_pq(ITERATION_COUNT);

    d_x.fill_with_zeros();
    d_pq.fill_with_zeros();
    for (int k = 0; k < ITERATION_COUNT; k++) {
        multiply_direction<<<block_count, THREAD_COUNT>>>(d_q.get(), d_pq.get() + k, d_p.get(),
                                                          side);
        update_solution<<<block_count, THREAD_COUNT>>>(d_x.get(), d_r.get(), d_rr.get() + k,
                                                       d_p.get(), d_q.get(), d_pq.get() + k);
        update_direction<<<block_count, THREAD_COUNT>>>(d_p.get(), d_r.get(), d_rr.get() + k);
    }
    wait_for_kernels();

    auto x = d_x.download();
    for (int i : sample_indices(n))
        expect_near("Ax", i, apply_operator(x.data(), i, side), b[i], 1e-3);
}
