/* Evaluates two long power series in two streams, joins the streams with an event, and multiplies
 * the results. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 256;
constexpr int FIRST_TERM_COUNT = 40000, SECOND_TERM_COUNT = 24000;

__host__ __device__ float evaluate_polynomial(float x, const float *coefficients, int term_count)
{
    float sum = 0;
    for (int k = 0; k < term_count; k++)
        sum = fmaf(sum, x, coefficients[k]);
    return sum;
}

__global__ void evaluate_polynomials(float *out, const float *x, int n, const float *coefficients,
                                     int term_count)
{
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (i < n)
        out[i] = evaluate_polynomial(x[i], coefficients, term_count);
}

__global__ void multiply_elements(float *p, const float *q, int n)
{
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    if (i < n)
        p[i] *= q[i];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "points", 24576, 1, 10000000 });
    RandomGenerator random;
    auto x = random.generate_floats(n, 0.9999f, 1),
         first = random.generate_floats(FIRST_TERM_COUNT, -1, 1),
         second = random.generate_floats(SECOND_TERM_COUNT, -1, 1);
    DeviceArray<float> d_x(x), d_first(first), d_second(second), d_p(n), d_q(n);
    cudaStream_t main_stream, side_stream;
    cudaEvent_t side_done;
    CUDA_CHECK(cudaStreamCreate(&main_stream));
    CUDA_CHECK(cudaStreamCreate(&side_stream));
    CUDA_CHECK(cudaEventCreateWithFlags(&side_done, cudaEventDisableTiming));

    int block_count = count_blocks(n, THREAD_COUNT);
    evaluate_polynomials<<<block_count, THREAD_COUNT, 0, main_stream>>>(
        d_p.get(), d_x.get(), n, d_first.get(), FIRST_TERM_COUNT);
    evaluate_polynomials<<<block_count, THREAD_COUNT, 0, side_stream>>>(
        d_q.get(), d_x.get(), n, d_second.get(), SECOND_TERM_COUNT);
    CUDA_CHECK(cudaEventRecord(side_done, side_stream));
    CUDA_CHECK(cudaStreamWaitEvent(main_stream, side_done));
    multiply_elements<<<block_count, THREAD_COUNT, 0, main_stream>>>(d_p.get(), d_q.get(), n);
    wait_for_kernels();
    CUDA_CHECK(cudaEventDestroy(side_done));
    CUDA_CHECK(cudaStreamDestroy(side_stream));
    CUDA_CHECK(cudaStreamDestroy(main_stream));

    for (int i : sample_indices(n))
        expect_equal("product", i, d_p.download_element(i),
                     evaluate_polynomial(x[i], first.data(), FIRST_TERM_COUNT) *
                         evaluate_polynomial(x[i], second.data(), SECOND_TERM_COUNT));
}
