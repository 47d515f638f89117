/* The time of 2^22 global atomic additions whose results are unused, by bin count. Thread t updates
 * bin t modulo the count, or a pseudorandom bin. Bins are adjacent words, or one to a line. */
#include "microbenchmark.cuh"

constexpr int BLOCK_COUNT = 2048;
constexpr int THREAD_COUNT = 256;
constexpr int ATOMICS_PER_THREAD = 8;
constexpr int MAX_BIN_COUNT = 4096;
constexpr int LINE_WORDS = 32;

__global__ void add_to_bins(unsigned *bins, unsigned bin_count, int stride_words, bool is_random)
{
    for (int i = 0; i < ATOMICS_PER_THREAD; i++) {
        const unsigned index = (i * BLOCK_COUNT + blockIdx.x) * THREAD_COUNT + threadIdx.x;
        const unsigned bin = (is_random ? hash_index(index) : index) & (bin_count - 1);

        atomicAdd(&bins[bin * stride_words], 1);
    }
}

int main()
{
    DeviceArray<unsigned> bins(MAX_BIN_COUNT * LINE_WORDS);

    puts("sm_count,bin_choice,bin_stride_bytes,bin_count,event_us_1,event_us_2,event_us_3");
    for (int sm_count : SCALING_SM_COUNTS) {
        const GreenContext context(sm_count);

        for (bool is_random : { false, true })
            for (int stride_words : { 1, LINE_WORDS })
                for (int bin_count = 1; bin_count <= MAX_BIN_COUNT; bin_count *= 2) {
                    printf("%d,%s,%d,%d", sm_count, is_random ? "random" : "modulo",
                           4 * stride_words, bin_count);
                    print_event_times(context.streams[0], [&] {
                        add_to_bins<<<BLOCK_COUNT, THREAD_COUNT, 0, context.streams[0]>>>(
                            bins.get(), bin_count, stride_words, is_random);
                    });
                }
    }
}
