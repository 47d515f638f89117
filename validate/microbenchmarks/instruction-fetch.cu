/* The cycles that one warp takes for its first and its second pass through straight-line code, and
 * for its first read of a kernel parameter, in successive launches on every SM. The code is a chain
 * of dependent FFMAs, or eight independent chains. */
#include "microbenchmark.cuh"

constexpr int PASS_COUNT = 2;

struct Cycles {
    long long parameter, passes[PASS_COUNT];
    float result;
};

template <int instruction_count, int chain_count>
__global__ void run_straight_code(Cycles *cycles, float factor)
{
    float values[chain_count];
    const long long start = clock64();
    Cycles *own;

    asm volatile("add.u64 %0, %1, %2;" : "=l"(own) : "l"(cycles), "l"(blockIdx.x * sizeof *own));
    own->result = 0;
    own->parameter = clock64() - start;
    for (int i = 0; i < chain_count; i++)
        values[i] = threadIdx.x + i;
#pragma unroll 1
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        const long long pass_start = clock64();

#pragma unroll
        for (int i = 0; i < instruction_count; i++)
            asm volatile("fma.rn.f32 %0, %0, %1, %1;"
                         : "+f"(values[i % chain_count])
                         : "f"(factor));
        own->passes[pass] = clock64() - pass_start;
    }
    for (float value : values)
        own->result += value;
}

template <int instruction_count, int chain_count> static void measure_code()
{
    const int sm_count = get_sm_count();
    DeviceArray<char> eviction(256 << 20);
    DeviceArray<Cycles> cycles(sm_count);

    for (const char *previous : { "nothing", "same_kernel", "same_kernel", "other_kernel",
                                  "other_kernel", "l2_eviction", "l2_eviction" }) {
        double sums[1 + PASS_COUNT] = {};

        if (*previous == 's')
            run_straight_code<instruction_count, chain_count>
                <<<sm_count, WARP_SIZE>>>(cycles.get(), 0.5f);
        else if (*previous == 'o')
            run_straight_code<16, 2><<<sm_count, WARP_SIZE>>>(cycles.get(), 0.5f);
        else if (*previous == 'l')
            eviction.fill_with_zeros();
        run_straight_code<instruction_count, chain_count>
            <<<sm_count, WARP_SIZE>>>(cycles.get(), 0.5f);
        for (const Cycles &sm : cycles.download()) {
            sums[0] += sm.parameter;
            sums[1] += sm.passes[0];
            sums[2] += sm.passes[1];
        }
        printf("%d,%d,%s,%.0f,%.0f,%.0f\n", instruction_count, chain_count, previous,
               sums[0] / sm_count, sums[1] / sm_count, sums[2] / sm_count);
    }
}

template <int... instruction_counts> static void measure_lengths()
{
    (measure_code<instruction_counts, 1>(), ...);
    (measure_code<instruction_counts, 8>(), ...);
}

int main()
{
    puts("instruction_count,chain_count,previous,parameter_cycles,first_pass_cycles,"
         "second_pass_cycles");
    measure_lengths<64, 256, 1024, 4096>();
}
