/* The time of 2^24 reads of pseudorandom words of a table that all SMs share, by table size. The
 * reads bypass L1, or are plain loads. */
#include "microbenchmark.cuh"

constexpr int BLOCK_COUNT = 8192;
constexpr int THREAD_COUNT = 256;
constexpr int READS_PER_THREAD = 8;
constexpr unsigned MAX_WORD_COUNT = 16 << 20;

/* `table` holds zeros. */
template <bool bypasses_l1> __global__ void read_table(unsigned *table, unsigned word_count)
{
    unsigned sum = 0;

    for (int i = 0; i < READS_PER_THREAD; i++) {
        const unsigned index = (i * BLOCK_COUNT + blockIdx.x) * THREAD_COUNT + threadIdx.x;
        const unsigned *word = &table[hash_index(index) & (word_count - 1)];

        sum += bypasses_l1 ? __ldcg(word) : *word;
    }
    if (sum)
        table[0] = sum;
}

int main()
{
    DeviceArray<unsigned> table(MAX_WORD_COUNT);

    table.fill_with_zeros();
    puts("sm_count,load,table_bytes,event_us_1,event_us_2,event_us_3");
    for (int sm_count : { 8, 14, 16, 30, 32, 64, 66, 96, 132 }) {
        const GreenContext context(sm_count);

        for (bool bypasses_l1 : { true, false })
            for (unsigned word_count = 1024; word_count <= MAX_WORD_COUNT; word_count *= 2) {
                printf("%d,%s,%u", sm_count, bypasses_l1 ? "ld.cg" : "plain", 4 * word_count);
                print_event_times(context.streams[0], [&] {
                    launch_kernel(bypasses_l1 ? read_table<true> : read_table<false>,
                                  { BLOCK_COUNT, THREAD_COUNT }, context.streams[0], table.get(),
                                  word_count);
                });
            }
    }
}
