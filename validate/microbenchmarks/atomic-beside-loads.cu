/* The time of 65,536 one-warp blocks that each stream `load_count` 512-byte loads and then add to
 * one float, or to a float of their own. */
#include "microbenchmark.cuh"

constexpr int BLOCK_COUNT = 65536;
constexpr int MAX_LOAD_COUNT = 16;

template <int load_count> __global__ void sum_block(const float4 *values, float *sums, int stride)
{
    float sum = 0;

    for (int i = 0; i < load_count; i++) {
        const float4 value = values[(blockIdx.x * load_count + i) * WARP_SIZE + threadIdx.x];

        sum += value.x + value.y + value.z + value.w;
    }
    if (threadIdx.x == 0 || sum != 0)
        atomicAdd(&sums[blockIdx.x * stride], sum + 1);
}

int main()
{
    DeviceArray<float4> values((size_t)BLOCK_COUNT * MAX_LOAD_COUNT * WARP_SIZE);
    DeviceArray<float> sums(BLOCK_COUNT);

    values.fill_with_zeros();
    puts("sm_count,load_count,sum,event_us_1,event_us_2,event_us_3");
    for (int sm_count : { 32, 64, 132 }) {
        const GreenContext context(sm_count);

        for (auto [load_count, kernel] : { std::pair{ 0, &sum_block<0> },
                                           { 2, &sum_block<2> },
                                           { 4, &sum_block<4> },
                                           { 8, &sum_block<8> },
                                           { 12, &sum_block<12> },
                                           { 16, &sum_block<16> } })
            for (int stride : { 1, 0 }) {
                printf("%d,%d,%s", sm_count, load_count, stride ? "private" : "shared");
                print_event_times(context.streams[0], [&] {
                    launch_kernel(kernel, { BLOCK_COUNT, WARP_SIZE }, context.streams[0],
                                  values.get(), sums.get(), stride);
                });
            }
    }
}
