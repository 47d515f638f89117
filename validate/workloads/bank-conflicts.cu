/* Smooths short records forwards and backwards in shared memory. Each thread processes one unpadded
 * row of 32 floats, so every access is a 32-way bank conflict. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 128;
constexpr int RECORD_LENGTH = 32;

__host__ __device__ void smooth_record(float *record, int length)
{
    for (int k = 1; k < length; k++)
        record[k] = 0.5f * (record[k] + record[k - 1]);
    for (int k = length - 2; k >= 0; k--)
        record[k] = 0.5f * (record[k] + record[k + 1]);
}

__global__ void smooth_records(float *records, int length)
{
    __shared__ float rows[THREAD_COUNT * RECORD_LENGTH];
    float *block_records = records + blockIdx.x * THREAD_COUNT * length;

    for (int i = threadIdx.x; i < THREAD_COUNT * length; i += THREAD_COUNT)
        rows[i] = block_records[i];
    __syncthreads();
    smooth_record(&rows[threadIdx.x * length], length);
    __syncthreads();
    for (int i = threadIdx.x; i < THREAD_COUNT * length; i += THREAD_COUNT)
        block_records[i] = rows[i];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv,
                                { "records", 1 << 20, THREAD_COUNT, 10 << 20, THREAD_COUNT });
    RandomGenerator random;
    auto records = generate_tiled_floats(random, n * RECORD_LENGTH, 0, 1);
    DeviceArray<float> d_records(records);

    smooth_records<<<n / THREAD_COUNT, THREAD_COUNT>>>(d_records.get(), RECORD_LENGTH);
    wait_for_kernels();

    for (int i : sample_indices(n * RECORD_LENGTH)) {
        float record[RECORD_LENGTH];
        for (int k = 0; k < RECORD_LENGTH; k++)
            record[k] = records[i - i % RECORD_LENGTH + k];
        smooth_record(record, RECORD_LENGTH);
        expect_near("sample", i, d_records.download_element(i), record[i % RECORD_LENGTH], 1e-6);
    }
}
