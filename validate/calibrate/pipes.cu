/* The arithmetic pipes. Latency: one warp runs one dependent chain. Lanes: a full block runs
 * several chains per warp. Operands are zeros from memory, which the compiler cannot fold. */
#include "bench.h"

#include <stdio.h>

constexpr int UNROLL_COUNT = 256, ITERATION_COUNT = 64, CHAIN_COUNT = 8;

/* An operation is a type and one instruction x = f(x, a, b). The last parameter is the chain index,
 * by which a mixture selects its instruction. */
#define OPERATION(name, Type, constraint, text)                                                    \
    struct name {                                                                                  \
        typedef Type type;                                                                         \
        static __device__ void execute_step(type &x, type a, type b, int)                          \
        {                                                                                          \
            asm volatile(text : "+" constraint(x) : constraint(a), constraint(b));                 \
        }                                                                                          \
    }

OPERATION(fma32, unsigned, "r", "fma.rn.f32 %0, %1, %2, %0;");
OPERATION(fmul32, unsigned, "r", "mul.rn.f32 %0, %0, 1.5;");
OPERATION(fma64, uint64_t, "l", "fma.rn.f64 %0, %1, %2, %0;");
/* Reading three 64-bit registers can take longer than the pipe does. */
OPERATION(fma64_of_two, uint64_t, "l", "fma.rn.f64 %0, %0, %1, %0;");
OPERATION(hfma2, unsigned, "r", "fma.rn.f16x2 %0, %1, %2, %0;");
OPERATION(shf, unsigned, "r", "shf.l.wrap.b32 %0, %0, %1, %2;");
OPERATION(imad, unsigned, "r", "mad.lo.u32 %0, %0, %1, %2;");
OPERATION(imad_wide, uint64_t, "l",
          "{ .reg .u32 l, h; mov.b64 {l, h}, %0; mul.wide.u32 %0, l, h; }");
OPERATION(mufu, unsigned, "r", "ex2.approx.ftz.f32 %0, %0;");
OPERATION(f2i, unsigned, "r", "cvt.rzi.ftz.s32.f32 %0, %0;");
OPERATION(i2f, unsigned, "r", "cvt.rn.f32.s32 %0, %0;");
OPERATION(f2i_64, uint64_t, "l", "cvt.rzi.s64.f64 %0, %0;");
OPERATION(popc, unsigned, "r", "popc.b32 %0, %0;");
OPERATION(shfl, unsigned, "r", "shfl.sync.bfly.b32 %0, %0, 1, 31, -1;");
/* %smid is a special register that the compiler must read again for each use. */
OPERATION(s2r, unsigned, "r", "{ .reg .u32 s; mov.u32 s, %%smid; shf.l.wrap.b32 %0, %0, s, s; }");

static __constant__ unsigned constant_zeros[64];

struct ldc {
    typedef unsigned type;
    static __device__ void execute_step(type &x, type, type, int)
    {
        x = *(const unsigned *)((const char *)constant_zeros + x);
    }
};

struct hmma {
    typedef uint4 type;
    static __device__ void execute_step(type &x, type a, type b, int)
    {
#if __CUDA_ARCH__ >= 800
        asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                     : "+r"(x.x), "+r"(x.y), "+r"(x.z), "+r"(x.w)
                     : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y));
#else
        asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, "
                     "{%4, %5}, {%6}, {%0, %1, %2, %3};"
                     : "+r"(x.x), "+r"(x.y), "+r"(x.z), "+r"(x.w)
                     : "r"(a.x), "r"(a.y), "r"(b.x));
#endif
    }
};

/* One instruction in every `period` is Interleaved. The rest are FMULs of one register, which have
 * no register bank conflicts. */
template <class Interleaved, int period> struct fmul_mix {
    typedef typename Interleaved::type type;
    static __device__ void execute_step(type &x, type a, type b, int chain)
    {
        unsigned low = (unsigned)x;

        if (chain % period == 0)
            return Interleaved::execute_step(x, a, b, chain);
        fmul32::execute_step(low, (unsigned)a, (unsigned)b, chain);
        x = low;
    }
};

/* The reuse cache supplies the operands if pair_count is 1, and cannot with one pair per chain. */
template <class Op, int chain_count, int pair_count>
static __global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    run_chains(typename Op::type *zeros, int iteration_count, long long *results)
{
    typename Op::type x[chain_count], a[pair_count], b[pair_count],
        *thread_data = zeros + threadIdx.x * 3 * CHAIN_COUNT;

    for (int i = 0; i < chain_count; i++)
        x[i] = thread_data[i];
    for (int i = 0; i < pair_count; i++) {
        a[i] = thread_data[CHAIN_COUNT + i];
        b[i] = thread_data[2 * CHAIN_COUNT + i];
    }
    const long long start = start_clock();
#pragma unroll 1
    for (int iteration = 0; iteration < iteration_count; iteration++) {
#pragma unroll
        for (int i = 0; i < UNROLL_COUNT; i++)
            Op::execute_step(x[i % chain_count], a[i % pair_count], b[i % pair_count],
                             i % chain_count);
    }
    stop_clock(start, results);
    for (int i = 0; i < chain_count; i++)
        thread_data[MAX_BLOCK_THREADS * 3 * CHAIN_COUNT + i] = x[i];
}

template <class Op, int chain_count, int pair_count>
static double measure_cycles_per_step(const struct gpu_context *gpu, int thread_count)
{
    CHECK(cudaMemset(gpu->memory, 0, MIB));
    return measure_cycles(gpu,
                          [&] {
                              run_chains<Op, chain_count, pair_count><<<1, thread_count>>>(
                                  (typename Op::type *)gpu->memory, ITERATION_COUNT, gpu->results);
                          }) /
           (UNROLL_COUNT * ITERATION_COUNT);
}

template <class Op, int pair_count = 1>
static double measure_lanes(const struct gpu_context *gpu, const char *name)
{
    const double cycles =
        measure_cycles_per_step<Op, CHAIN_COUNT, pair_count>(gpu, MAX_BLOCK_THREADS);

    return print_curve_point(gpu, MAX_BLOCK_THREADS / WARP_LANES, MAX_BLOCK_THREADS / cycles,
                             "lanes by warps: %s", name);
}

template <class Op>
static double measure_latency_cycles(const struct gpu_context *gpu, const char *name)
{
    print_curve_point(gpu, CHAIN_COUNT,
                      measure_cycles_per_step<Op, CHAIN_COUNT, 1>(gpu, WARP_LANES),
                      "one warp's cycles per instruction by chains: %s", name);
    return print_curve_point(gpu, 1, measure_cycles_per_step<Op, 1, 1>(gpu, WARP_LANES),
                             "one warp's cycles per instruction by chains: %s", name);
}

double measure_fp64_lanes(const struct gpu_context *gpu)
{
    return round_to_power_of_two(measure_lanes<fma64_of_two>(gpu, "DFMA"));
}

static void report_pipe(const char *pipe, const char *name, double lane_count,
                        double latency_cycles)
{
    char key[64], method[128];

    snprintf(key, sizeof key, "%s.lanes", pipe);
    snprintf(method, sizeof method, "independent %s from 32 warps on one SM", name);
    print_parameter(key, round_to_power_of_two(lane_count), method);
    snprintf(key, sizeof key, "%s.latency_cycles", pipe);
    snprintf(method, sizeof method, "one warp waiting for each %s in turn", name);
    print_parameter(key, round(latency_cycles), method);
}

template <class Op>
static double measure_pipe(const struct gpu_context *gpu, const char *pipe, const char *name)
{
    const double rate = measure_lanes<Op>(gpu, name);

    report_pipe(pipe, name, rate, measure_latency_cycles<Op>(gpu, name));
    return rate;
}

/* S2R has no input for a dependence chain, but cannot move out of the loop iteration that uses its
 * result. */
template <bool read>
static __global__ void run_special_register_loop(int iteration_count, long long *results)
{
    unsigned x = threadIdx.x;
    const long long start = start_clock();

#pragma unroll 1
    do {
        if (read)
            s2r::execute_step(x, x, x, 0);
#pragma unroll
        for (int i = read; i < 16; i++)
            shf::execute_step(x, x, x, 0);
    } while (--iteration_count);
    stop_clock(start, results);
    keep_value_live(x, results);
}

template <bool read> static double measure_special_loop_cycles(const struct gpu_context *gpu)
{
    const double cycles = measure_cycles(gpu, [&] {
        run_special_register_loop<read><<<1, WARP_LANES>>>(ITERATION_COUNT, gpu->results);
    });

    return print_curve_point(gpu, read, cycles / ITERATION_COUNT, "cycles per loop trip by S2Rs");
}

static void measure_pipe_sharing(const struct gpu_context *gpu, double fp32_lanes,
                                 double int_mul_lanes)
{
    const int issue_lanes = 4 * WARP_LANES; /* four schedulers, on every card that this runs on */
    const double separate_pipe_lanes = fmin(issue_lanes, 2 * fmin(fp32_lanes, int_mul_lanes));

    print_parameter("sm.int_mul_on_fp32",
                    measure_lanes<fmul_mix<imad, 2>>(gpu, "1 IMAD to 1 FMUL") <
                        0.9 * separate_pipe_lanes,
                    "whether IMAD and FMUL in turn are slower than two separate pipes would be");
    measure_lanes<fmul_mix<imad_wide, 4>>(gpu, "1 IMAD.WIDE to 3 FMUL");
    measure_lanes<fmul_mix<imad, 4>>(gpu, "1 IMAD to 3 FMUL");
    measure_lanes<fmul_mix<shf, 2>>(gpu, "1 SHF to 1 FMUL");
    measure_lanes<fmul_mix<hfma2, 2>>(gpu, "1 HFMA2 to 1 FMUL");
    measure_lanes<fmul_mix<fma64, 2>>(gpu, "1 DFMA to 1 FMUL");
}

void measure_pipes(const struct gpu_context *gpu)
{
    const int multiply_adds_per_lane = 16 * 8 * (gpu->architecture >= 80 ? 16 : 8) / WARP_LANES;
    const double fp32_lanes = measure_pipe<fma32>(gpu, "fp32", "FFMA");

    measure_pipe_sharing(gpu, fp32_lanes, measure_pipe<imad>(gpu, "int_mul", "IMAD"));
    measure_pipe<fma64_of_two>(gpu, "fp64", "DFMA");
    measure_pipe<hfma2>(gpu, "fp16", "HFMA2");
    measure_pipe<shf>(gpu, "integer", "SHF");
    measure_pipe<mufu>(gpu, "sfu", "MUFU.EX2");
    measure_pipe<f2i>(gpu, "convert", "F2I");
    measure_pipe<shfl>(gpu, "shuffle", "SHFL");
    measure_pipe<ldc>(gpu, "constant", "LDC");
    report_pipe("special", "S2R", measure_lanes<s2r>(gpu, "S2R"),
                measure_special_loop_cycles<true>(gpu) - measure_special_loop_cycles<false>(gpu));
    report_pipe("tensor", "HMMA", measure_lanes<hmma>(gpu, "HMMA") * multiply_adds_per_lane,
                measure_latency_cycles<hmma>(gpu, "HMMA"));

    measure_lanes<fma32, CHAIN_COUNT>(gpu, "FFMA of three fresh registers");
    measure_lanes<fma64, CHAIN_COUNT>(gpu, "DFMA of three fresh registers");
    measure_lanes<imad_wide>(gpu, "IMAD.WIDE");
    measure_latency_cycles<imad_wide>(gpu, "IMAD.WIDE");
    measure_lanes<f2i_64>(gpu, "F2I.S64.F64");
    measure_latency_cycles<f2i_64>(gpu, "F2I.S64.F64");
    measure_lanes<i2f>(gpu, "I2F");
    measure_lanes<popc>(gpu, "POPC");
}
