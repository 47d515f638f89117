/* What every reference program shares: error checks, the size argument, seeded inputs, device
 * buffers and result checks. A wrong result or a CUDA error exits 1; wrong usage exits 2. */
#ifndef VALIDATE_WORKLOADS_WORKLOAD_CUH
#define VALIDATE_WORKLOADS_WORKLOAD_CUH

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

#define CUDA_CHECK(call) check_cuda((call), #call)

inline void check_cuda(cudaError_t status, const char *call)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
    exit(1);
}

/* Reports a launch failure as well as a fault inside a kernel. */
inline void wait_for_kernels()
{
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
}

/* All 32 lanes must call this; lane 0 gets the sum. */
__device__ inline float reduce_warp_sum(float value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(0xffffffff, value, offset);
    return value;
}

inline int count_blocks(int items, int items_per_block)
{
    return (items + items_per_block - 1) / items_per_block;
}

struct SizeArgumentSpec {
    const char *description;
    int default_size, min_size, max_size;
    int multiple_of = 1;
};

[[noreturn]] inline void exit_with_usage(const char *program, const SizeArgumentSpec &spec)
{
    fprintf(stderr, "usage: %s [SIZE]\nSIZE is the number of %s: %d to %d", program,
            spec.description, spec.min_size, spec.max_size);
    if (spec.multiple_of > 1)
        fprintf(stderr, ", a multiple of %d", spec.multiple_of);
    fprintf(stderr, " (default %d)\n", spec.default_size);
    exit(2);
}

inline std::vector<int> parse_size_arguments(int argc, char **argv, const SizeArgumentSpec &spec)
{
    std::vector<int> sizes;
    for (int i = 1; i < argc; i++) {
        char *end;
        long size = strtol(argv[i], &end, 10);
        if (*end || size < spec.min_size || size > spec.max_size || size % spec.multiple_of)
            exit_with_usage(argv[0], spec);
        sizes.push_back(size);
    }
    if (sizes.empty())
        sizes.push_back(spec.default_size);
    return sizes;
}

inline int parse_size_argument(int argc, char **argv, const SizeArgumentSpec &spec)
{
    if (argc > 2)
        exit_with_usage(argv[0], spec);
    return parse_size_arguments(argc, argv, spec)[0];
}

/* The top half of a 64-bit linear congruential generator, with Knuth's MMIX constants. Unlike the
 * distributions of <random>, it gives the same inputs with every C++ library. */
class RandomGenerator
{
  public:
    uint32_t sample_bits()
    {
        state = state * 6364136223846793005u + 1442695040888963407u;
        return state >> 32;
    }
    uint32_t sample_integer(uint32_t limit)
    {
        return (uint64_t)sample_bits() * limit >> 32;
    }
    float sample_float(float low, float high)
    {
        return low + (high - low) * ((sample_bits() >> 8) * 0x1p-24f);
    }
    template <class T = float> std::vector<T> generate_floats(size_t count, float low, float high)
    {
        std::vector<T> values(count);
        for (T &value : values)
            value = sample_float(low, high);
        return values;
    }
    template <class T = int> std::vector<T> generate_integers(size_t count, uint32_t limit)
    {
        std::vector<T> values(count);
        for (T &value : values)
            value = sample_integer(limit);
        return values;
    }

  private:
    uint64_t state = 0x853c49e6748fea9b;
};

/* A prime, so that a repeated tile lines up with no row or block. */
constexpr size_t TILE_ITEM_COUNT = 1000003;

/* A large input made of one tile repeated: generating hundreds of megabytes would take the host
 * far longer than the kernels run. */
template <class T> struct TiledArray {
    size_t count;
    std::vector<T> tile;

    T operator[](size_t i) const
    {
        return tile[i % tile.size()];
    }
    template <class Term> double sum_prefix(size_t items, Term term) const
    {
        size_t whole_tile_count = items / tile.size(), remainder = items % tile.size();
        double total = 0;
        for (size_t j = 0; j < tile.size(); j++)
            total += (double)term(tile[j]) * (whole_tile_count + (j < remainder));
        return total;
    }
};

template <class T = float>
TiledArray<T> generate_tiled_floats(RandomGenerator &random, size_t count, float low, float high)
{
    return { count, random.generate_floats<T>(std::min(count, TILE_ITEM_COUNT), low, high) };
}

template <class T = int>
TiledArray<T> generate_tiled_integers(RandomGenerator &random, size_t count, uint32_t limit)
{
    return { count, random.generate_integers<T>(std::min(count, TILE_ITEM_COUNT), limit) };
}

template <class T> class DeviceArray
{
  public:
    explicit DeviceArray(size_t count) : count(count)
    {
        CUDA_CHECK(cudaMalloc(&items, count * sizeof(T)));
    }
    explicit DeviceArray(const std::vector<T> &host) : DeviceArray(host.size())
    {
        upload(0, host.data(), count);
    }
    explicit DeviceArray(const TiledArray<T> &host) : DeviceArray(host.count)
    {
        for (size_t first = 0; first < count; first += host.tile.size())
            upload(first, host.tile.data(), std::min(host.tile.size(), count - first));
    }
    DeviceArray(const DeviceArray &) = delete;
    DeviceArray &operator=(const DeviceArray &) = delete;
    ~DeviceArray()
    {
        CUDA_CHECK(cudaFree(items));
    }

    T *get() const
    {
        return items;
    }
    void swap(DeviceArray &other)
    {
        std::swap(items, other.items);
        std::swap(count, other.count);
    }
    void fill_with_zeros()
    {
        CUDA_CHECK(cudaMemset(items, 0, count * sizeof(T)));
    }
    void upload(size_t first, const T *host, size_t length)
    {
        CUDA_CHECK(cudaMemcpy(items + first, host, length * sizeof(T), cudaMemcpyHostToDevice));
    }
    std::vector<T> download(size_t first, size_t length) const
    {
        std::vector<T> host(length);
        CUDA_CHECK(
            cudaMemcpy(host.data(), items + first, length * sizeof(T), cudaMemcpyDeviceToHost));
        return host;
    }
    std::vector<T> download() const
    {
        return download(0, count);
    }
    T download_element(size_t i) const
    {
        return download(i, 1)[0];
    }

  private:
    T *items = nullptr;
    size_t count;
};

/* Returns indices to check: both ends, where indexing errors show, and random ones between. */
inline std::vector<int> sample_indices(int count, int sample_count = 12)
{
    std::vector<int> indices = RandomGenerator().generate_integers(sample_count, count);
    indices.front() = 0;
    indices.back() = count - 1;
    return indices;
}

inline void expect_near(const char *name, long index, double actual, double expected,
                        double tolerance)
{
    if (fabs(actual - expected) <= tolerance) /* written this way round so that NaN fails */
        return;
    fprintf(stderr, "wrong result: %s[%ld] is %.15g; expected %.15g within %g\n", name, index,
            actual, expected, tolerance);
    exit(1);
}

/* For floats, and integers of up to 53 bits. */
inline void expect_equal(const char *name, long index, double actual, double expected)
{
    expect_near(name, index, actual, expected, 0);
}

template <class T>
void expect_all_equal(const char *name, const std::vector<T> &actual,
                      const std::vector<T> &expected)
{
    for (size_t i = 0; i < expected.size(); i++)
        expect_equal(name, i, actual[i], expected[i]);
}

#endif
