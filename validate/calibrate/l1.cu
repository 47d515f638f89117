/* The cost of one request in the data path that L1 and shared memory have in common, when 32 warps
 * on one SM repeat one address pattern. */
#include "bench.h"

constexpr int UNROLL_COUNT = 16, ITERATION_COUNT = 100, STEP_BYTES = 512, PATTERN_BYTES = 16 * KIB;
constexpr int REGION_BYTES = PATTERN_BYTES + UNROLL_COUNT * STEP_BYTES;

struct lane_offsets {
    unsigned offset_bytes[WARP_LANES];
};

/* An access is one instruction on an address, which may read x and write r. */
#define ACCESS(name, space, text)                                                                  \
    struct name {                                                                                  \
        static constexpr enum access_space access_space = space;                                   \
        static __device__ unsigned access_memory(size_t address, unsigned x)                       \
        {                                                                                          \
            unsigned r = 0;                                                                        \
            asm volatile("{ .reg .b32 a, b, c; " text " }" : "+r"(r) : "l"(address), "r"(x));      \
            return r;                                                                              \
        }                                                                                          \
    }
#define XOR_2_WORDS " xor.b32 %0, %0, a;"
#define XOR_4_WORDS " lop3.b32 %0, %0, a, b, 0x96; xor.b32 %0, %0, c;"

/* Stores go through to L2, where warps that shared lines would wait for each other. */
enum access_space { SHARED, GLOBAL, GLOBAL_PER_WARP };

ACCESS(lds_4, SHARED, "ld.volatile.shared.b32 %0, [%1];");
ACCESS(lds_8, SHARED, "ld.volatile.shared.v2.b32 {%0, a}, [%1];");
ACCESS(lds_16, SHARED, "ld.volatile.shared.v4.b32 {%0, a, b, c}, [%1];");
ACCESS(sts_4, SHARED, "st.volatile.shared.b32 [%1], %2;");
ACCESS(sts_8, SHARED, "st.volatile.shared.v2.b32 [%1], {%2, %2};");
ACCESS(sts_16, SHARED, "st.volatile.shared.v4.b32 [%1], {%2, %2, %2, %2};");
ACCESS(atoms_add, SHARED, "red.shared.add.u32 [%1], %2;");
ACCESS(atoms_fetch, SHARED, "atom.shared.add.u32 %0, [%1], %2;");
ACCESS(atoms_one, SHARED, "red.shared.add.u32 [%1], 1;");
ACCESS(lds_shfl, SHARED, "ld.volatile.shared.b32 a, [%1]; shfl.sync.bfly.b32 %0, a, 1, 31, -1;");
ACCESS(ldg_4, GLOBAL, "ld.global.b32 %0, [%1];");
ACCESS(ldg_8, GLOBAL, "ld.global.v2.b32 {%0, a}, [%1];" XOR_2_WORDS);
ACCESS(ldg_16, GLOBAL, "ld.global.v4.b32 {%0, a, b, c}, [%1];" XOR_4_WORDS);
ACCESS(stg_4, GLOBAL_PER_WARP, "st.global.b32 [%1], %2;");
ACCESS(stg_8, GLOBAL_PER_WARP, "st.global.v2.b32 [%1], {%2, %2};");
ACCESS(stg_16, GLOBAL_PER_WARP, "st.global.v4.b32 [%1], {%2, %2, %2, %2};");

/* Enough L1 hits that the port keeps up with a store among them. */
#define LOAD_2(x, y)                                                                               \
    "ld.global.b32 a, [%1+" #x "]; ld.global.b32 b, [%1+" #y "]; lop3.b32 %0, %0, a, b, 0x96; "
#define LOAD_6 LOAD_2(128, 256) LOAD_2(136, 264) LOAD_2(144, 272)
ACCESS(hits, GLOBAL_PER_WARP, LOAD_6);
ACCESS(hits_stg, GLOBAL_PER_WARP, LOAD_6 "st.global.b32 [%1], %2;");

/* Adding `zero` to the address stops the compiler from hoisting accesses out of the loop. */
template <class Access>
static __global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    repeat_access(char *memory, const __grid_constant__ struct lane_offsets pattern,
                  int iteration_count, unsigned zero, long long *results)
{
    extern __shared__ uint4 shared[];
    size_t address = pattern.offset_bytes[threadIdx.x % WARP_LANES];
    unsigned sum = 0;

    address += Access::access_space == SHARED ? __cvta_generic_to_shared(shared) : (size_t)memory;
    if (Access::access_space == GLOBAL_PER_WARP)
        address += threadIdx.x / WARP_LANES * REGION_BYTES;
    const long long start = start_clock();
#pragma unroll 1
    for (int iteration = 0; iteration < iteration_count; iteration++, address += zero) {
#pragma unroll
        for (int i = 0; i < UNROLL_COUNT; i++)
            sum ^= Access::access_memory(address + i * STEP_BYTES, threadIdx.x);
    }
    stop_clock(start, results);
    keep_value_live(sum, results);
}

template <class Access>
static double measure_request_cycles(const struct gpu_context *gpu, struct lane_offsets pattern,
                                     int thread_count = MAX_BLOCK_THREADS)
{
    const int shared_bytes = Access::access_space == SHARED ? REGION_BYTES : 0;
    const auto measure_loop_cycles = [&](int iteration_count) {
        return measure_cycles(gpu, [&] {
            repeat_access<Access><<<1, thread_count, shared_bytes>>>(
                gpu->memory, pattern, iteration_count, 0, gpu->results);
        });
    };

    /* The difference cancels the first iteration's misses. */
    return (measure_loop_cycles(2 * ITERATION_COUNT) - measure_loop_cycles(ITERATION_COUNT)) /
           (ITERATION_COUNT * UNROLL_COUNT * thread_count / WARP_LANES);
}

static struct lane_offsets make_strided_pattern(unsigned stride_bytes,
                                                unsigned lanes_per_address = 1)
{
    struct lane_offsets pattern;

    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        pattern.offset_bytes[lane] = lane / lanes_per_address * stride_bytes;
    return pattern;
}

/* Each lane accesses a different line, at a pseudorandom offset. */
static struct lane_offsets make_scattered_pattern(unsigned width_bytes, unsigned seed)
{
    struct lane_offsets pattern;

    for (unsigned lane = 0; lane < WARP_LANES; lane++) {
        const unsigned bytes_per_lane = PATTERN_BYTES / WARP_LANES;
        seed = seed * 1664525 + 1013904223;
        pattern.offset_bytes[lane] =
            lane * bytes_per_lane + (seed >> 16) % bytes_per_lane / width_bytes * width_bytes;
    }
    return pattern;
}

template <class Access>
static void print_access_curves(const struct gpu_context *gpu, const char *name, int width_bytes)
{
    if (!gpu->prints_curves)
        return;
    for (int stride = 0; stride <= 256; stride = stride ? 2 * stride : width_bytes)
        print_curve_point(gpu, stride,
                          measure_request_cycles<Access>(gpu, make_strided_pattern(stride)),
                          "request cycles by stride: %s", name);
    print_curve_point(
        gpu, LINE_BYTES + width_bytes,
        measure_request_cycles<Access>(gpu, make_strided_pattern(LINE_BYTES + width_bytes)),
        "request cycles by stride: %s", name);
    for (int lane_count = 2; lane_count <= 16; lane_count *= 2)
        print_curve_point(
            gpu, lane_count,
            measure_request_cycles<Access>(gpu, make_strided_pattern(width_bytes, lane_count)),
            "request cycles by lanes on each address: %s", name);
    for (int seed = 1; seed <= 2; seed++)
        print_curve_point(
            gpu, seed,
            measure_request_cycles<Access>(gpu, make_scattered_pattern(width_bytes, seed)),
            "request cycles on random lines by seed: %s", name);
    for (int stride : { 0, width_bytes, 32, 128 })
        print_curve_point(
            gpu, stride,
            measure_request_cycles<Access>(gpu, make_strided_pattern(stride), WARP_LANES),
            "one warp's request cycles by stride: %s", name);
}

void measure_l1(const struct gpu_context *gpu)
{
    print_parameter("l1.cycles_per_request",
                    measure_request_cycles<lds_4>(gpu, make_strided_pattern(0)),
                    "LDS of one address, from 32 warps");
    print_parameter("l1.cycles_per_line",
                    measure_request_cycles<ldg_4>(gpu, make_strided_pattern(LINE_BYTES + 4)) /
                        WARP_LANES,
                    "L1 hits with every lane in its own line and bank");
    print_parameter("l1.bytes_per_cycle",
                    WARP_LANES * 16 / measure_request_cycles<ldg_16>(gpu, make_strided_pattern(16)),
                    "L1 hits of consecutive 16-byte words");
    print_parameter("shared.cycles_per_pass",
                    measure_request_cycles<lds_4>(gpu, make_strided_pattern(LINE_BYTES)) /
                        WARP_LANES,
                    "LDS with a 32-way bank conflict");
    print_parameter(
        "l1.scheduler_slowdown",
        measure_request_cycles<lds_4>(gpu, make_strided_pattern(LINE_BYTES), WARP_LANES) /
            measure_request_cycles<lds_4>(gpu, make_strided_pattern(LINE_BYTES)),
        "that from one warp, over the same from 32");
    print_parameter("shared.atomic_cycles_per_pass",
                    measure_request_cycles<atoms_add>(gpu, make_strided_pattern(0)) / WARP_LANES,
                    "integer ATOMS.ADD of 32 lanes on one address");

    print_parameter("l1.store_cycles_per_sector",
                    fmax(measure_request_cycles<hits_stg>(gpu, make_strided_pattern(4)) -
                             measure_request_cycles<hits>(gpu, make_strided_pattern(4)) - 1,
                         0) /
                        (LINE_BYTES / SECTOR_BYTES),
                    "a store of a line among L1 hits, less its one pass");

    print_access_curves<lds_4>(gpu, "LDS.32", 4);
    print_access_curves<lds_8>(gpu, "LDS.64", 8);
    print_access_curves<lds_16>(gpu, "LDS.128", 16);
    print_access_curves<sts_4>(gpu, "STS.32", 4);
    print_access_curves<sts_8>(gpu, "STS.64", 8);
    print_access_curves<sts_16>(gpu, "STS.128", 16);
    print_access_curves<atoms_add>(gpu, "ATOMS.ADD", 4);
    print_access_curves<atoms_fetch>(gpu, "ATOMS.ADD with its result", 4);
    print_access_curves<atoms_one>(gpu, "ATOMS adding 1", 4);
    print_access_curves<lds_shfl>(gpu, "LDS.32 and SHFL", 4);
    print_access_curves<ldg_4>(gpu, "LDG.32", 4);
    print_access_curves<ldg_8>(gpu, "LDG.64", 8);
    print_access_curves<ldg_16>(gpu, "LDG.128", 16);
    print_access_curves<stg_4>(gpu, "STG.32", 4);
    print_access_curves<stg_8>(gpu, "STG.64", 8);
    print_access_curves<stg_16>(gpu, "STG.128", 16);
}
