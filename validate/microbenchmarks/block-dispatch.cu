/* Where and when blocks run. `block-dispatch blocks` prints each block's SM and its start and end,
 * from the first start of its case. `block-dispatch times` prints event times of the same kernels
 * without that instrumentation, over SM counts and grid sizes. */
#include <chrono>
#include <cstring>
#include <thread>

#include "microbenchmark.cuh"

constexpr int COMPUTE_BLOCK_COUNT = 1056;
constexpr int STREAM_LOAD_COUNT = 256;
constexpr int MAX_STREAM_BLOCK_COUNT = 264;
constexpr int ALL_SHARED_BYTES = 227 << 10; /* leaves no room for any other block */

struct BlockRecord {
    unsigned long long start_ns, end_ns;
    unsigned sm_id;
};

using Kernel = void (*)(float4 *data, BlockRecord *records);

/* A block starts with its first warp and ends with its last one. `records` may be null. */
template <class Body> __device__ void run_and_record_block(BlockRecord *records, Body body)
{
    if (records && threadIdx.x == 0) {
        records[blockIdx.x].start_ns = get_time_ns();
        records[blockIdx.x].sm_id = get_sm_id();
    }
    body();
    if (records && threadIdx.x % WARP_SIZE == 0)
        atomicMax(&records[blockIdx.x].end_ns, get_time_ns());
}

/* traces/examples/sketch-compute.yaml: a load, 20,000 FFMAs in four chains, and a store. */
__global__ void run_fma_chains(float4 *data, BlockRecord *records)
{
    run_and_record_block(records, [=] {
        float *element = (float *)data + blockIdx.x * blockDim.x + threadIdx.x;
        const float value = *element;
        float chains[] = { value, value + 1, value + 2, value + 3 };

#pragma unroll 100
        for (int i = 0; i < 5000; i++)
            for (float &chain : chains)
                chain = fmaf(chain, 0.5f, value);
        *element = chains[0] + chains[1] + chains[2] + chains[3];
    });
}

/* Each thread reads 256 times 16 bytes, all from DRAM. */
__global__ void __launch_bounds__(MAX_BLOCK_THREADS, 2)
    stream_memory(float4 *data, BlockRecord *records)
{
    run_and_record_block(records, [=] {
        float4 *first = data + blockIdx.x * MAX_BLOCK_THREADS * STREAM_LOAD_COUNT + threadIdx.x;
        float sum = 0;

#pragma unroll 4
        for (int i = 0; i < STREAM_LOAD_COUNT; i++) {
            const float4 value = first[i * MAX_BLOCK_THREADS];

            sum += value.x + value.y + value.z + value.w;
        }
        first->x = sum;
    });
}

__global__ void occupy_sm(unsigned long long duration_ns)
{
    wait_until_ns(get_time_ns() + duration_ns);
}

/* A green context has an even SM count. For an odd one, a block on its second stream holds all
 * shared memory of one SM for the next 20 ms. */
static void exclude_surplus_sm(const GreenContext &context, int sm_count)
{
    if (context.sm_count == sm_count)
        return;
    launch_kernel(occupy_sm, { 1, 1, ALL_SHARED_BYTES }, context.streams[1], 20000000);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

/* Launches one grid for each of `shapes`, on its own stream, and prints the second run. */
static void print_blocks(const char *name, int sm_count, Kernel kernel,
                         const std::vector<LaunchShape> &shapes, float4 *data)
{
    const GreenContext context(sm_count + sm_count % 2);
    DeviceArray<BlockRecord> device_records(shapes.size() * COMPUTE_BLOCK_COUNT);

    device_records.fill_with_zeros();
    wait_for_kernels();
    for (int run = 0; run < 2; run++) {
        exclude_surplus_sm(context, sm_count);
        for (size_t grid = 0; grid < shapes.size(); grid++)
            launch_kernel(kernel, shapes[grid], context.streams[grid], data,
                          device_records.get() + grid * COMPUTE_BLOCK_COUNT);
        context.synchronize_streams();
    }

    const std::vector<BlockRecord> records = device_records.download();
    unsigned long long origin_ns = UINT64_MAX;
    for (const BlockRecord &record : records)
        if (record.start_ns)
            origin_ns = std::min(origin_ns, record.start_ns);
    for (size_t grid = 0; grid < shapes.size(); grid++)
        for (int block = 0; block < shapes[grid].block_count; block++) {
            const BlockRecord &record = records[grid * COMPUTE_BLOCK_COUNT + block];

            printf("%s,%d,%zu,%d,%u,%llu,%llu\n", name, sm_count, grid, block, record.sm_id,
                   record.start_ns - origin_ns, record.end_ns - origin_ns);
        }
}

static void print_all_blocks(float4 *data)
{
    const int all_sms = get_sm_count();
    const LaunchShape half_of_the_sms = { all_sms / 2, 1024, EXCLUSIVE_SHARED_BYTES };

    puts("case,sm_count,grid,block,sm_id,start_ns,end_ns");
    for (int sm_count : { 66, 90, 95, 96, all_sms })
        print_blocks("compute", sm_count, run_fma_chains, { { COMPUTE_BLOCK_COUNT, 256 } }, data);
    print_blocks("extra_block", all_sms, stream_memory, { { all_sms + 1, MAX_BLOCK_THREADS } },
                 data);
    print_blocks("two_exclusive", all_sms, run_fma_chains, { half_of_the_sms, half_of_the_sms },
                 data);
    print_blocks("two_small", all_sms, run_fma_chains, { { all_sms / 2, 512 }, { all_sms, 256 } },
                 data);
    for (int cluster_size : { 2, 4, 8 })
        print_blocks(("cluster_" + std::to_string(cluster_size)).c_str(), all_sms, run_fma_chains,
                     { { 2 * all_sms, 256, EXCLUSIVE_SHARED_BYTES, cluster_size } }, data);
}

static void print_times(const char *name, int sm_count, Kernel kernel, LaunchShape shape,
                        float4 *data)
{
    const GreenContext context(sm_count + sm_count % 2);
    const auto launch = [&] { launch_kernel(kernel, shape, context.streams[0], data, nullptr); };

    launch(); /* loading the kernel would wait for occupy_sm */
    context.synchronize_streams();
    exclude_surplus_sm(context, sm_count);
    printf("%s,%d,%d", name, sm_count, shape.block_count);
    print_event_times(context.streams[0], launch);
}

static void print_all_times(float4 *data)
{
    puts("kernel,sm_count,block_count,event_us_1,event_us_2,event_us_3");
    for (int sm_count : { 16, 32, 48, 64, 66, 72, 80, 88, 90, 94, 95, 96, 104, 112, 120, 128, 132 })
        print_times("compute", sm_count, run_fma_chains, { COMPUTE_BLOCK_COUNT, 256 }, data);
    for (int block_count : { 1, 66, 131, 132, 133, 140, 165, 198, MAX_STREAM_BLOCK_COUNT })
        print_times("stream", get_sm_count(), stream_memory, { block_count, MAX_BLOCK_THREADS },
                    data);
}

int main(int argc, char **argv)
{
    if (argc != 2 || (strcmp(argv[1], "blocks") && strcmp(argv[1], "times"))) {
        fprintf(stderr, "usage: %s blocks|times\n", argv[0]);
        return 2;
    }

    DeviceArray<float4> data(MAX_STREAM_BLOCK_COUNT * MAX_BLOCK_THREADS * STREAM_LOAD_COUNT);
    data.fill_with_zeros();
    (strcmp(argv[1], "blocks") ? print_all_times : print_all_blocks)(data.get());
}
