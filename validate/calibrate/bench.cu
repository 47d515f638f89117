#include "bench.h"

#include <algorithm>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#if CUDA_VERSION < 12060 /* the driver may support the flag nevertheless */
#define CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING 1
#endif

void check_status(int status, const char *call, const char *file, int line)
{
    if (status == 0)
        return;
    const cudaError_t last_error = cudaPeekAtLastError();
    fprintf(stderr, "%s:%d: %s returned %d%s%s\n", file, line, call, status, last_error ? ": " : "",
            last_error ? cudaGetErrorString(last_error) : "");
    exit(1);
}

int gpu_get_attribute(cudaDeviceAttr attribute)
{
    int value;

    CHECK(cudaDeviceGetAttribute(&value, attribute, 0));
    return value;
}

static __global__ void run_spin_loop(long long cycles)
{
    spin_for_cycles(cycles);
}

void stall_stream(long long cycles)
{
    run_spin_loop<<<1, 1>>>(cycles);
}

static double measure_cycles_per_ns(const struct gpu_context *gpu)
{
    const long long cycles = 20000000;

    stall_stream(3 * cycles); /* warms up an idle card, to raise its clock */
    return cycles / measure_once_ns(gpu, 0, [] { stall_stream(cycles); });
}

static __global__ void fill_with_random_bits(unsigned *memory)
{
    const unsigned word = blockIdx.x * blockDim.x + threadIdx.x;

    memory[word] = hash_seed(word);
}

struct gpu_context gpu_open(bool prints_curves)
{
    struct gpu_context gpu = {};
    size_t free_bytes, total_bytes;

    CHECK(cudaMemGetInfo(&free_bytes, &total_bytes));
    gpu.prints_curves = prints_curves;
    gpu.architecture = 10 * gpu_get_attribute(cudaDevAttrComputeCapabilityMajor) +
                       gpu_get_attribute(cudaDevAttrComputeCapabilityMinor);
    gpu.sm_count = gpu_get_attribute(cudaDevAttrMultiProcessorCount);
    gpu.threads_per_sm = gpu_get_attribute(cudaDevAttrMaxThreadsPerMultiProcessor);
    gpu.shared_bytes_per_block = gpu_get_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
    gpu.l2_bytes = gpu_get_attribute(cudaDevAttrL2CacheSize);
    gpu.memory_bytes = (size_t)2048 * MIB;
    while (gpu.memory_bytes > free_bytes / 2 && gpu.memory_bytes > 512 * MIB)
        gpu.memory_bytes /= 2;
    CHECK(cudaMalloc(&gpu.memory, gpu.memory_bytes));
    fill_with_random_bits<<<gpu.memory_bytes / sizeof(unsigned) / 256, 256>>>(
        (unsigned *)gpu.memory);
    CHECK(cudaMalloc(&gpu.results, RESULT_COUNT * sizeof *gpu.results));
    gpu.cycles_per_ns = measure_cycles_per_ns(&gpu);
    return gpu;
}

struct sm_partition partition_enter(const struct gpu_context *gpu, int sm_count,
                                    enum partition_layout layout)
{
    struct sm_partition partition = { gpu->sm_count, NULL, NULL };
    CUdevice device;
    CUdevResource whole, part;
    CUdevResourceDesc description;
    CUcontext inner_context;
    unsigned group_count = 1;

    if (sm_count >= gpu->sm_count)
        return partition;
    CHECK(cuCtxGetCurrent(&partition.outer_context));
    CHECK(cuCtxGetDevice(&device));
    CHECK(cuDeviceGetDevResource(device, &whole, CU_DEV_RESOURCE_TYPE_SM));
    CHECK(cuDevSmResourceSplitByCount(
        &part, &group_count, &whole, NULL,
        layout == PARTITION_SPREAD ? CU_DEV_SM_RESOURCE_SPLIT_IGNORE_SM_COSCHEDULING : 0,
        sm_count));
    CHECK(cuDevResourceGenerateDesc(&description, &part, 1));
    CHECK(cuGreenCtxCreate(&partition.green_context, description, device,
                           CU_GREEN_CTX_DEFAULT_STREAM));
    CHECK(cuCtxFromGreenCtx(&inner_context, partition.green_context));
    CHECK(cuCtxSetCurrent(inner_context));
    partition.sm_count = (int)part.sm.smCount;
    return partition;
}

void partition_leave(struct sm_partition partition)
{
    if (!partition.green_context)
        return;
    CHECK(cuCtxSetCurrent(partition.outer_context));
    CHECK(cuGreenCtxDestroy(partition.green_context));
}

void print_parameter(const char *key, double value, const char *method)
{
    printf(value >= 1000 ? "%s\t%.0f\t%s\n" : "%s\t%.3g\t%s\n", key, value, method);
}

double print_curve_point(const struct gpu_context *gpu, double x, double y, const char *format, ...)
{
    va_list arguments;

    if (!gpu->prints_curves)
        return y;
    printf("# ");
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\t%g\t%.5g\n", x, y);
    return y;
}

double round_to_power_of_two(double measured)
{
    const double power = exp2(round(log2(measured)));

    return fabs(measured / power - 1) < 0.06 ? power : measured;
}

double compute_median(double *values, int count)
{
    std::sort(values, values + count);
    return values[count / 2];
}

void clear_results(const struct gpu_context *gpu)
{
    CHECK(cudaMemset(gpu->results, 0, RESULT_COUNT * sizeof *gpu->results));
}

void fetch_results(const struct gpu_context *gpu, long long *results, int count)
{
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpy(results, gpu->results, count * sizeof *results, cudaMemcpyDeviceToHost));
}
