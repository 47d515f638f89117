/* The tensor cores' mma.sync rate for each operand type, as a ratio to that of FP16 with FP32
 * accumulation. One block runs several independent accumulator chains per warp, on zeros. */
#include "bench.h"

#include <stdio.h>

constexpr int THREAD_COUNT = 512, CHAIN_COUNT = 4, UNROLL_COUNT = 64, ITERATION_COUNT = 64;

/* Registers for the largest operand of any shape, as 32-bit words or as doubles. */
struct mma_fragment {
    unsigned words[4];
    double doubles[4];
};

/* PTX operand lists. D is the accumulator, of 2 or 4 registers; A and B have 1, 2 or 4. */
#define D2 "{%0, %1}"
#define D4 "{%0, %1, %2, %3}"
#define A1 "{%4}"
#define A2 "{%4, %5}"
#define A4 "{%4, %5, %6, %7}"
#define B1 "{%8}"
#define B2 "{%8, %9}"
#define B4 "{%8, %9, %10, %11}"
#define OPERANDS(d, a, b) " " d ", " a ", " b ", " d
#define FOUR(constraint, x) constraint(x[0]), constraint(x[1]), constraint(x[2]), constraint(x[3])

#ifdef __CUDA_ARCH__
constexpr int COMPILED_ARCHITECTURE = __CUDA_ARCH__ / 10;
#else
constexpr int COMPILED_ARCHITECTURE = 0;
#endif

/* Defines one instruction, which exists from `architecture` on. */
#define MMA(name, architecture, m, k, member, constraint, text)                                    \
    struct name {                                                                                  \
        static constexpr int multiply_add_count = (m) * 8 * (k);                                   \
        static __device__ void execute_mma(mma_fragment &d, const mma_fragment &a,                 \
                                           const mma_fragment &b)                                  \
        {                                                                                          \
            if constexpr (COMPILED_ARCHITECTURE >= (architecture))                                 \
                asm volatile(text                                                                  \
                             : FOUR("+" constraint, d.member)                                      \
                             : FOUR(constraint, a.member), FOUR(constraint, b.member));            \
        }                                                                                          \
    }
#define DENSE_PTX(m, k, types) "mma.sync.aligned.m" #m "n8k" #k ".row.col." types
#define WORD_MMA(name, architecture, m, k, types, d, a, b)                                         \
    MMA(name, architecture, m, k, words, "r", DENSE_PTX(m, k, types) OPERANDS(d, a, b) ";")
#define FP64_MMA(name, architecture, m, k, d, a, b)                                                \
    MMA(name, architecture, m, k, doubles, "d",                                                    \
        DENSE_PTX(m, k, "f64.f64.f64.f64") OPERANDS(d, a, b) ";")

WORD_MMA(turing_fp16, 75, 16, 8, "f32.f16.f16.f32", D4, A2, B1);
WORD_MMA(turing_fp16_accumulator, 75, 16, 8, "f16.f16.f16.f16", D2, A2, B1);
WORD_MMA(turing_int8, 75, 8, 16, "s32.s8.s8.s32", D2, A1, B1);
WORD_MMA(fp16, 80, 16, 16, "f32.f16.f16.f32", D4, A4, B2);
WORD_MMA(fp16_accumulator, 80, 16, 16, "f16.f16.f16.f16", D2, A4, B2);
WORD_MMA(bf16, 80, 16, 16, "f32.bf16.bf16.f32", D4, A4, B2);
WORD_MMA(tf32, 80, 16, 8, "f32.tf32.tf32.f32", D4, A4, B2);
WORD_MMA(fp8, 89, 16, 32, "f32.e4m3.e4m3.f32", D4, A4, B2);
WORD_MMA(int8, 80, 16, 32, "s32.s8.s8.s32", D4, A4, B2);
WORD_MMA(int4_operands, 80, 16, 64, "s32.s4.s4.s32", D4, A4, B2);
WORD_MMA(binary, 80, 16, 256, "s32.b1.b1.s32.and.popc", D4, A4, B2);
FP64_MMA(fp64_8_rows, 80, 8, 4, D2, A1, B1);
FP64_MMA(fp64_16_rows, 90, 16, 8, D4, A4, B2);
#if CUDA_VERSION >= 12050
#define SPARSE_PTX "mma.sp::ordered_metadata"
#else
#define SPARSE_PTX "mma.sp"
#endif
/* The metadata selects the first two elements of every four. */
MMA(sparse_fp16, 80, 16, 32, words, "r",
    "{ .reg .b32 e; mov.b32 e, 0x44444444; " SPARSE_PTX ".sync.aligned.m16n8k32.row.col."
    "f32.f16.f16.f32" OPERANDS(D4, A4, B4) ", e, 0; }");

template <class Mma>
static __global__ void __launch_bounds__(THREAD_COUNT)
    run_mma_chains(mma_fragment *zeros, int iteration_count, long long *results)
{
    mma_fragment *own = zeros + threadIdx.x * (CHAIN_COUNT + 2);
    const mma_fragment a = own[CHAIN_COUNT], b = own[CHAIN_COUNT + 1];
    mma_fragment accumulators[CHAIN_COUNT];

    for (int i = 0; i < CHAIN_COUNT; i++)
        accumulators[i] = own[i];
    const long long start = start_clock();
#pragma unroll 1
    for (int iteration = 0; iteration < iteration_count; iteration++) {
#pragma unroll
        for (int i = 0; i < UNROLL_COUNT; i++)
            Mma::execute_mma(accumulators[i % CHAIN_COUNT], a, b);
    }
    stop_clock(start, results);
    for (int i = 0; i < CHAIN_COUNT; i++)
        own[i] = accumulators[i];
}

/* Returns multiply-adds per SM per cycle. */
template <class Mma> static double measure_lanes(const struct gpu_context *gpu, const char *name)
{
    const auto launch = [&](int iteration_count) {
        run_mma_chains<Mma>
            <<<1, THREAD_COUNT>>>((mma_fragment *)gpu->memory, iteration_count, gpu->results);
    };
    const double instruction_count = THREAD_COUNT / WARP_LANES * UNROLL_COUNT * ITERATION_COUNT;

    CHECK(cudaMemset(gpu->memory, 0, MIB));
    const double cycles = measure_cycles(gpu, [&] { launch(ITERATION_COUNT); });
    if (gpu->prints_curves) {
        const double ns = measure_ns(gpu, [&] { launch(32 * ITERATION_COUNT); });

        print_curve_point(gpu, 1, 32 * cycles / ns / gpu->cycles_per_ns,
                          "fraction of the clock: %s", name);
    }
    return print_curve_point(gpu, THREAD_COUNT / WARP_LANES,
                             instruction_count * Mma::multiply_add_count / cycles,
                             "multiply-adds per cycle by warps: %s", name);
}

template <class Mma>
static void report_ratio(const struct gpu_context *gpu, const char *key, const char *name,
                         double fp16_lanes)
{
    char method[128];

    snprintf(method, sizeof method, "independent %s mma.sync against FP16, from 16 warps on one SM",
             name);
    print_parameter(key, round_to_power_of_two(measure_lanes<Mma>(gpu, name) / fp16_lanes), method);
}

static void measure_fp64(const struct gpu_context *gpu)
{
    const double fp64_lanes = measure_fp64_lanes(gpu);
    const double short_lanes = measure_lanes<fp64_8_rows>(gpu, "FP64 m8n8k4");
    const double lanes =
        gpu->architecture >= 90 ? measure_lanes<fp64_16_rows>(gpu, "FP64 m16n8k8") : short_lanes;

    print_parameter("tensor.fp64_ratio", round_to_power_of_two(lanes / fp64_lanes),
                    "independent FP64 mma.sync against DFMA, from 16 warps on one SM");
    print_parameter("tensor.fp64_min_rows", round(8 * round_to_power_of_two(lanes / short_lanes)),
                    "the rate of FP64 m8n8k4 against that of the largest shape");
}

void measure_tensor(const struct gpu_context *gpu)
{
    if (gpu->architecture < 80) {
        const double lanes = measure_lanes<turing_fp16>(gpu, "FP16");

        report_ratio<turing_fp16_accumulator>(gpu, "tensor.fp16_accumulator_ratio",
                                              "FP16-accumulating", lanes);
        report_ratio<turing_int8>(gpu, "tensor.int8_ratio", "INT8", lanes);
        return;
    }

    const double lanes = measure_lanes<fp16>(gpu, "FP16");
    report_ratio<fp16_accumulator>(gpu, "tensor.fp16_accumulator_ratio", "FP16-accumulating",
                                   lanes);
    report_ratio<bf16>(gpu, "tensor.bf16_ratio", "BF16", lanes);
    report_ratio<tf32>(gpu, "tensor.tf32_ratio", "TF32", lanes);
    report_ratio<int8>(gpu, "tensor.int8_ratio", "INT8", lanes);
    report_ratio<sparse_fp16>(gpu, "tensor.sparse_ratio", "sparse FP16", lanes);
    /* On other architectures the compiler emulates these three types, and hoists most of that work
     * out of the loop. */
    if (gpu->architecture == 89 || gpu->architecture >= 120)
        report_ratio<fp8>(gpu, "tensor.fp8_ratio", "FP8", lanes);
    if (gpu->architecture < 90)
        report_ratio<int4_operands>(gpu, "tensor.int4_ratio", "INT4", lanes);
    if (gpu->architecture < 100)
        report_ratio<binary>(gpu, "tensor.binary_ratio", "binary", lanes);
    measure_fp64(gpu);
}
