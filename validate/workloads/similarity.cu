/* Scores each query against every vector of a collection that fits in L2, one block per query. */
#include "workload.cuh"

constexpr int VECTOR_COUNT = 4096;
constexpr int DIMENSION_COUNT = 512;
constexpr int THREAD_COUNT = 256;

__global__ void compute_dot_products(float *scores, const float *queries, const float *vectors,
                                     int count)
{
    __shared__ float query[DIMENSION_COUNT];
    for (int d = threadIdx.x; d < DIMENSION_COUNT; d += THREAD_COUNT)
        query[d] = queries[blockIdx.x * DIMENSION_COUNT + d];
    __syncthreads();

    int lane = threadIdx.x % 32;
    for (int v = threadIdx.x / 32; v < count; v += THREAD_COUNT / 32) {
        float sum = 0;
        for (int d = lane; d < DIMENSION_COUNT; d += 32)
            sum += query[d] * vectors[v * DIMENSION_COUNT + d];
        sum = reduce_warp_sum(sum);
        if (lane == 0)
            scores[blockIdx.x * count + v] = sum;
    }
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "queries", 500, 1, 60000 });
    RandomGenerator random;
    auto vectors = random.generate_floats(VECTOR_COUNT * DIMENSION_COUNT, -1, 1),
         queries = random.generate_floats(n * DIMENSION_COUNT, -1, 1);
    DeviceArray<float> d_vectors(vectors), d_queries(queries), d_scores(n * VECTOR_COUNT);

    compute_dot_products<<<n, THREAD_COUNT>>>(d_scores.get(), d_queries.get(), d_vectors.get(),
                                              VECTOR_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(n * VECTOR_COUNT)) {
        double sum = 0;
        for (int d = 0; d < DIMENSION_COUNT; d++)
            sum += (double)queries[i / VECTOR_COUNT * DIMENSION_COUNT + d] *
                   vectors[i % VECTOR_COUNT * DIMENSION_COUNT + d];
        expect_near("score", i, d_scores.download_element(i), sum, 1e-4);
    }
}
