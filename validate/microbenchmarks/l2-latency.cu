/* The latency of one access by SM and address, in cycles, on an otherwise idle card. Each value is
 * the median of SAMPLE_COUNT, and includes a dependent shared-memory store and a clock read.
 *
 *   miss         a load of a line that is not in L2
 *   first_load   the first load of a line that SM 0 wrote
 *   reload       a load of a line that the same SM loaded before
 *   atomic       an atomic addition that returns its value */
#include "microbenchmark.cuh"

constexpr int ADDRESS_COUNT = 48;
constexpr int ADDRESS_STRIDE_WORDS = (4096 + 128) / 4;
constexpr int LINE_WORDS = 32;
constexpr int SAMPLE_COUNT = 5;
constexpr size_t EVICTION_BYTES = 256 << 20;

enum Access { MISS, FIRST_LOAD, RELOAD, ATOMIC };

__global__ void read_all(const uint4 *data, unsigned *sink)
{
    if (data[blockIdx.x * blockDim.x + threadIdx.x].x)
        *sink = 1;
}

__global__ void write_lines(unsigned *data)
{
    for (int i = 0; get_sm_id() == 0 && i <= ADDRESS_COUNT; i++)
        data[i * ADDRESS_STRIDE_WORDS + threadIdx.x] = 0;
}

/* Address 0 is not reported: it warms the TLB and the instruction cache. */
template <bool is_atomic> __global__ void time_accesses(unsigned sm, unsigned *data, int *cycles)
{
    __shared__ volatile unsigned sink;
    __shared__ int elapsed[ADDRESS_COUNT + 1];

    if (get_sm_id() != sm)
        return;
#pragma unroll 1
    for (int i = 0; i <= ADDRESS_COUNT; i++) {
        unsigned *address = &data[i * ADDRESS_STRIDE_WORDS + threadIdx.x];
        const unsigned start = clock();

        sink = is_atomic ? atomicAdd(address, 0) : __ldcg(address);
        elapsed[i] = (unsigned)clock() - start;
    }
    for (int i = 0; i < ADDRESS_COUNT; i++)
        cycles[i] = elapsed[i + 1] + sink;
}

int main()
{
    const char *const access_names[] = { "miss", "first_load", "reload", "atomic" };
    const int sm_count = get_sm_count();
    const LaunchShape one_thread_per_sm = { sm_count, 1, EXCLUSIVE_SHARED_BYTES };
    DeviceArray<unsigned> data((ADDRESS_COUNT + 1) * ADDRESS_STRIDE_WORDS);
    DeviceArray<uint4> eviction_data(EVICTION_BYTES / sizeof(uint4));
    DeviceArray<int> cycles(ADDRESS_COUNT);

    data.fill_with_zeros();
    eviction_data.fill_with_zeros();
    printf("access,sm_id");
    for (int i = 1; i <= ADDRESS_COUNT; i++)
        printf(",offset_%zu", i * ADDRESS_STRIDE_WORDS * sizeof(unsigned));
    putchar('\n');
    for (Access access : { MISS, FIRST_LOAD, RELOAD, ATOMIC })
        for (int sm = 0; sm < sm_count; sm += 2) {
            std::vector<int> samples[ADDRESS_COUNT];

            for (int sample = 0; sample < SAMPLE_COUNT; sample++) {
                read_all<<<EVICTION_BYTES / sizeof(uint4) / 256, 256>>>(eviction_data.get(),
                                                                        data.get());
                if (access == FIRST_LOAD)
                    launch_kernel(write_lines, { sm_count, LINE_WORDS, EXCLUSIVE_SHARED_BYTES },
                                  nullptr, data.get());
                cycles.fill_with_zeros();
                for (int pass = 0; pass < (access == RELOAD || access == ATOMIC ? 2 : 1); pass++)
                    launch_kernel(access == ATOMIC ? time_accesses<true> : time_accesses<false>,
                                  one_thread_per_sm, nullptr, sm, data.get(), cycles.get());
                for (int i = 0; int value : cycles.download())
                    samples[i++].push_back(value);
            }
            printf("%s,%d", access_names[access], sm);
            for (std::vector<int> &values : samples) {
                std::ranges::sort(values);
                printf(",%d", values[SAMPLE_COUNT / 2]);
            }
            putchar('\n');
        }
}
