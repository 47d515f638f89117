/* The time of stores to one word. Each of 2^19 warps makes coalesced loads from DRAM or from L2,
 * and one warp in every `store_period` then stores the flag, from all lanes or from one. */
#include "microbenchmark.cuh"

constexpr int BLOCK_COUNT = 32768;
constexpr int THREAD_COUNT = 512;
constexpr int MAX_LOAD_COUNT = 4;
constexpr unsigned WORD_COUNT = BLOCK_COUNT * THREAD_COUNT * MAX_LOAD_COUNT;
constexpr unsigned L2_WORD_COUNT = 2 << 20;

/* The loads form a dependent chain. `words` holds zeros. */
__global__ void load_and_store_flag(const unsigned *words, unsigned index_mask, int load_count,
                                    unsigned store_period, unsigned lane_count, unsigned *flag)
{
    const unsigned thread = blockIdx.x * THREAD_COUNT + threadIdx.x;
    unsigned value = 0;

#pragma unroll 1
    for (int i = 0; i < load_count; i++)
        value = words[(i * BLOCK_COUNT * THREAD_COUNT + thread + value) & index_mask];
    if (value || (store_period && (hash_index(thread / WARP_SIZE) & (store_period - 1)) == 0 &&
                  thread % WARP_SIZE < lane_count))
        *flag = value + 1;
}

int main()
{
    DeviceArray<unsigned> words(WORD_COUNT), flag(1);

    words.fill_with_zeros();
    puts("sm_count,level,load_count,store_period,lane_count,event_us_1,event_us_2,event_us_3");
    for (int sm_count : { 8, 16, 32, 64, 132 }) {
        const GreenContext context(sm_count);

        for (unsigned word_count : { WORD_COUNT, L2_WORD_COUNT })
            for (int load_count : { 0, 1, MAX_LOAD_COUNT })
                for (auto [store_period, lane_count] :
                     { std::pair{ 0, 0 }, { 16, 1 }, { 4, 1 }, { 2, 1 }, { 1, 1 }, { 1, 32 } }) {
                    printf("%d,%s,%d,%d,%d", sm_count, word_count == WORD_COUNT ? "dram" : "l2",
                           load_count, store_period, lane_count);
                    print_event_times(context.streams[0], [&] {
                        load_and_store_flag<<<BLOCK_COUNT, THREAD_COUNT, 0, context.streams[0]>>>(
                            words.get(), word_count - 1, load_count, store_period, lane_count,
                            flag.get());
                    });
                }
    }
}
