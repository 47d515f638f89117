/* The time of 2^24 four-byte stores by the stride between lanes. Store i goes to i * stride, modulo
 * a footprint that L2 holds or one that it does not. */
#include "microbenchmark.cuh"

constexpr int BLOCK_COUNT = 8192;
constexpr int THREAD_COUNT = 256;
constexpr int STORES_PER_THREAD = 8;
constexpr size_t MAX_FOOTPRINT_BYTES = 4ull << 30;

/* Each pass over the footprint starts one line later, modulo the stride, so that strides above a
 * line also touch every line. */
__global__ void store_strided(char *data, size_t stride_bytes, int footprint_bits)
{
    for (int i = 0; i < STORES_PER_THREAD; i++) {
        const size_t index = (blockIdx.x * STORES_PER_THREAD + i) * THREAD_COUNT + threadIdx.x;
        const size_t offset = index * stride_bytes;
        const size_t shift = (offset >> footprint_bits) * 128 & (stride_bytes - 1);

        *(unsigned *)&data[(offset & ((1ull << footprint_bits) - 1)) + shift] = index;
    }
}

int main()
{
    DeviceArray<char> data(MAX_FOOTPRINT_BYTES);

    data.fill_with_zeros();
    puts("sm_count,footprint_mib,stride_bytes,event_us_1,event_us_2,event_us_3");
    for (int sm_count : SCALING_SM_COUNTS) {
        const GreenContext context(sm_count);

        for (int footprint_bits : { 23, 32 })
            for (int stride_bytes = 4; stride_bytes <= 4096; stride_bytes *= 2) {
                printf("%d,%d,%d", sm_count, 1 << (footprint_bits - 20), stride_bytes);
                print_event_times(context.streams[0], [&] {
                    store_strided<<<BLOCK_COUNT, THREAD_COUNT, 0, context.streams[0]>>>(
                        data.get(), stride_bytes, footprint_bits);
                });
            }
    }
}
