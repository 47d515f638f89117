#include "sweep.h"

constexpr int UNROLL_COUNT = 4, THREAD_COUNT = 256, ITERATION_COUNT = 2;

struct sweep_parameters {
    char *memory;
    unsigned line_mask;
    int lane_shift; /* log2 of the lanes on one line */
    int iteration_count;
    bool is_scrambled;
};

/* Each step is a permutation of the values under `mask`, so no line repeats. */
static __device__ unsigned scramble_line(unsigned line, unsigned mask)
{
    line = line * 0x9e3779b1 & mask;
    line ^= line >> 11;
    return line * 0x85ebca6b;
}

template <class Word>
static __device__ Word *get_word_address(const struct sweep_parameters &parameters, unsigned access)
{
    unsigned line = access >> parameters.lane_shift;

    if (parameters.is_scrambled)
        line = scramble_line(line, parameters.line_mask);
    return (Word *)(parameters.memory + (size_t)(line & parameters.line_mask) * LINE_BYTES) +
           (access & ((1U << parameters.lane_shift) - 1));
}

static __device__ unsigned xor_words(unsigned word)
{
    return word;
}

static __device__ unsigned xor_words(uint4 word)
{
    return word.x ^ word.y ^ word.z ^ word.w;
}

static __device__ void generate_word(unsigned *word, unsigned seed)
{
    *word = seed;
}

static __device__ void generate_word(uint4 *word, unsigned seed)
{
    *word = make_uint4(seed, seed * 0x2c1b3c6d, seed * 0x297a2d39, seed * 0x7feb352d);
}

template <enum sweep_operation operation, class Word>
static __global__ void __launch_bounds__(MAX_BLOCK_THREADS)
    access_lines(struct sweep_parameters parameters, long long *results)
{
    const size_t half_words = (parameters.line_mask + (size_t)1) * LINE_BYTES / sizeof(Word);
    unsigned access =
                 blockIdx.x * parameters.iteration_count * UNROLL_COUNT * blockDim.x + threadIdx.x,
             sum = 0;

#pragma unroll 1
    for (int iteration = 0; iteration < parameters.iteration_count; iteration++) {
        Word *addresses[UNROLL_COUNT], words[UNROLL_COUNT];
        for (int i = 0; i < UNROLL_COUNT; i++, access += blockDim.x) {
            addresses[i] = get_word_address<Word>(parameters, access);
            if (operation == READ || operation == COPY)
                words[i] = *addresses[i];
            else
                generate_word(&words[i], hash_seed(access));
        }
        for (int i = 0; i < UNROLL_COUNT; i++) {
            if (operation == READ)
                sum ^= xor_words(words[i]);
            else if (operation == ADD_FLOAT)
                atomicAdd((float *)addresses[i], 1.0F);
            else if (operation == ADD_INTEGER)
                atomicAdd((unsigned *)addresses[i], access);
            else
                addresses[i][operation == COPY ? half_words : 0] = words[i];
        }
    }
    keep_value_live(sum, results);
}

struct memory_sweep make_l2_sweep(const struct gpu_context *gpu, enum sweep_operation operation)
{
    struct memory_sweep sweep = make_dram_sweep(gpu, operation);

    sweep.footprint_bytes = (size_t)exp2(floor(log2(gpu->l2_bytes / 3.0)));
    return sweep;
}

struct memory_sweep make_dram_sweep(const struct gpu_context *gpu, enum sweep_operation operation)
{
    return { operation, gpu->memory_bytes, gpu->memory_bytes / LINE_BYTES, LINE_BYTES, false, false,
             false };
}

void sweep_launch(const struct gpu_context *gpu, struct memory_sweep sweep)
{
    void (*const narrow[])(struct sweep_parameters, long long *) = {
        access_lines<READ, unsigned>, access_lines<WRITE, unsigned>, access_lines<COPY, unsigned>,
        access_lines<ADD_FLOAT, unsigned>, access_lines<ADD_INTEGER, unsigned>
    };
    void (*const wide[])(struct sweep_parameters, long long *) = { access_lines<READ, uint4>,
                                                                   access_lines<WRITE, uint4>,
                                                                   access_lines<COPY, uint4> };
    const bool is_wide = sweep.operation <= COPY && sweep.bytes_per_line >= 16;
    const int lanes_per_line = sweep.bytes_per_line / (is_wide ? 16 : 4);
    const int region_count = sweep.operation == COPY ? 2 : 1;
    const int thread_count = sweep.uses_one_sm ? (int)MAX_BLOCK_THREADS : THREAD_COUNT;
    const int total_iteration_count =
        (int)(sweep.line_count / region_count * lanes_per_line / (thread_count * UNROLL_COUNT));
    const struct sweep_parameters parameters = {
        gpu->memory, (unsigned)(sweep.footprint_bytes / region_count / LINE_BYTES - 1),
        __builtin_ctz(lanes_per_line), sweep.uses_one_sm ? total_iteration_count : ITERATION_COUNT,
        sweep.is_scrambled
    };
    const auto kernel = (is_wide ? wide : narrow)[sweep.operation];

    CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                               sweep.uses_min_l1 ? 100 : cudaSharedmemCarveoutDefault));
    kernel<<<total_iteration_count / parameters.iteration_count, thread_count>>>(parameters,
                                                                                 gpu->results);
}

double sweep_measure_lines_per_ns(const struct gpu_context *gpu, struct memory_sweep sweep)
{
    return sweep.line_count / measure_ns(gpu, [&] { sweep_launch(gpu, sweep); });
}

void flush_l2(const struct gpu_context *gpu)
{
    struct gpu_context upper = *gpu;

    upper.memory_bytes /= 2;
    upper.memory += upper.memory_bytes;
    sweep_launch(&upper, make_dram_sweep(&upper, READ));
}
