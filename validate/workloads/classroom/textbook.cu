/* Six textbook kernels on n by n row-major matrices, at the sizes that were timed on seven GeForce
 * cards. Small cases are captured apart from large ones, since a trace samples all its memory at
 * one rate. Each case starts from a flushed L2; a small one is then launched again on a warm one.
 */
#include "case_filter.cuh"

/* More than the L2 of any of those cards. */
constexpr int FLUSH_BYTES = 8 << 20;
constexpr int MAX_SMALL_SIZE = 1024;
constexpr int SIDE = 16;
constexpr int ROWS_PER_BLOCK = 512;

extern __shared__ unsigned staged[];

__device__ int get_global_x()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ int get_global_y()
{
    return blockIdx.y * blockDim.y + threadIdx.y;
}

__device__ void add_element(float *c, const float *a, const float *b, int n, int row, int col)
{
    if (row < n && col < n)
        c[row * n + col] = a[row * n + col] + b[row * n + col];
}

__global__ void add2d_coalesced(float *c, const float *a, const float *b, int n)
{
    add_element(c, a, b, n, get_global_y(), get_global_x());
}

__global__ void add2d_strided(float *c, const float *a, const float *b, int n)
{
    add_element(c, a, b, n, get_global_x(), get_global_y());
}

/* The template arguments only give each case a distinct name, which --kernel can select. */
template <int, int>
__global__ void matmul_naive(unsigned *c, const unsigned *a, const unsigned *b, int n)
{
    int row = get_global_y(), col = get_global_x();
    if (row >= n || col >= n)
        return;
    unsigned sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

template <int, int>
__global__ void matmul_tiled(unsigned *c, const unsigned *a, const unsigned *b, int n)
{
    int side = blockDim.x, x = threadIdx.x, y = threadIdx.y, row = get_global_y(),
        col = get_global_x();
    unsigned *a_tile = staged, *b_tile = staged + side * side;
    unsigned sum = 0;

    for (int base = 0; base < n; base += side) {
        a_tile[y * side + x] = row < n && base + x < n ? a[row * n + base + x] : 0;
        b_tile[y * side + x] = base + y < n && col < n ? b[(base + y) * n + col] : 0;
        __syncthreads();
        for (int k = 0; k < side; k++)
            sum += a_tile[y * side + k] * b_tile[k * side + x];
        __syncthreads();
    }
    if (row < n && col < n)
        c[row * n + col] = sum;
}

__global__ void matvec_naive(unsigned *c, const unsigned *a, const unsigned *b, int n)
{
    int row = get_global_x();
    if (row >= n)
        return;
    unsigned sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k];
    c[row] = sum;
}

__global__ void matvec_shared(unsigned *c, const unsigned *a, const unsigned *b, int n)
{
    int width = blockDim.x, t = threadIdx.x, row = get_global_x();
    unsigned sum = 0;

    for (int base = 0; base < n; base += width) {
        if (base + t < n)
            staged[t] = b[base + t];
        __syncthreads();
        if (row < n)
            for (int k = 0; k < min(width, n - base); k++)
                sum += a[row * n + base + k] * staged[k];
        __syncthreads();
    }
    if (row < n)
        c[row] = sum;
}

struct LaunchShape {
    dim3 grid, block;
    int shared_bytes;
};

/* The arrays for every case of up to max_size rows. Small integers are exact as floats too. */
template <class T> class MatrixBenchmark
{
  public:
    using Kernel = void (*)(T *, const T *, const T *, int);

    explicit MatrixBenchmark(int max_size)
        : a(generate_tiled_integers<T>(random, max_size * max_size, 100)),
          b(generate_tiled_integers<T>(random, max_size * max_size, 100)), d_a(a), d_b(b),
          d_c(max_size * max_size), d_flush(FLUSH_BYTES)
    {
    }

    void run_addition(Kernel kernel, int n)
    {
        int block_count = count_blocks(n, SIDE);
        run_kernel(kernel, { dim3(block_count, block_count), dim3(SIDE, SIDE), 0 }, n, n * n,
                   [&](int i) { return a[i] + b[i]; });
    }

    /* Computes only the first block_row_count rows of blocks. */
    void run_matmul(Kernel kernel, int n, int side, int block_row_count, int shared_bytes)
    {
        run_kernel(kernel,
                   { dim3(count_blocks(n, side), block_row_count), dim3(side, side), shared_bytes },
                   n, std::min(block_row_count * side, n) * n,
                   [&](int i) { return compute_dot_product(i / n, i % n, n, n); });
    }

    void run_matvec(Kernel kernel, int n, int thread_count, int shared_bytes)
    {
        run_kernel(kernel,
                   { dim3(count_blocks(n, thread_count)), dim3(thread_count), shared_bytes }, n, n,
                   [&](int i) { return compute_dot_product(i, 0, 1, n); });
    }

  private:
    T compute_dot_product(int row, int first, int stride, int n) const
    {
        T sum = 0;
        for (int k = 0; k < n; k++)
            sum += a[row * n + k] * b[first + k * stride];
        return sum;
    }

    template <class Expected>
    void run_kernel(Kernel kernel, LaunchShape shape, int n, int output_count, Expected expected)
    {
        CUDA_CHECK(cudaMemset(d_c.get(), 0xff, output_count * sizeof(T)));
        d_flush.fill_with_zeros();
        for (int launch = 0; launch < (n <= MAX_SMALL_SIZE ? 2 : 1); launch++)
            kernel<<<shape.grid, shape.block, shape.shared_bytes>>>(d_c.get(), d_a.get(), d_b.get(),
                                                                    n);
        wait_for_kernels();
        for (int i : sample_indices(output_count, 4))
            expect_equal("c", i, d_c.download_element(i), expected(i));
    }

    RandomGenerator random;
    TiledArray<T> a, b;
    DeviceArray<T> d_a, d_b, d_c;
    DeviceArray<char> d_flush;
};

static void run_sums(MatrixBenchmark<float> &bench, std::initializer_list<int> sizes)
{
    for (auto kernel : { add2d_strided, add2d_coalesced })
        for (int n : sizes)
            bench.run_addition(kernel, n);
}

template <int n, int side>
static void run_tiled_matmul(MatrixBenchmark<unsigned> &bench, int block_row_count)
{
    bench.run_matmul(matmul_tiled<n, side>, n, side, block_row_count,
                     2 * side * side * sizeof(unsigned));
}

template <int n> static void run_matmuls(MatrixBenchmark<unsigned> &bench, int block_row_count)
{
    bench.run_matmul(matmul_naive<n, SIDE>, n, SIDE, block_row_count, 0);
    run_tiled_matmul<n, SIDE>(bench, block_row_count);
}

static void run_shared_matvec(MatrixBenchmark<unsigned> &bench, int n, int thread_count)
{
    bench.run_matvec(matvec_shared, n, thread_count, thread_count * sizeof(unsigned));
}

static void run_matvecs(MatrixBenchmark<unsigned> &bench, std::initializer_list<int> sizes)
{
    for (int n : sizes)
        bench.run_matvec(matvec_naive, n, ROWS_PER_BLOCK, 0);
    for (int n : sizes)
        run_shared_matvec(bench, n, ROWS_PER_BLOCK);
}

static void run_small_cases()
{
    MatrixBenchmark<float> float_bench(MAX_SMALL_SIZE);
    MatrixBenchmark<unsigned> integer_bench(MAX_SMALL_SIZE);
    run_sums(float_bench, { 2, 256, 512, 1024 });
    run_matmuls<2>(integer_bench, 1);
    run_matmuls<512>(integer_bench, 512 / SIDE);
    run_matvecs(integer_bench, { 2, 256, 512, 1024 });
}

static void run_large_sums()
{
    MatrixBenchmark<float> bench(8192);
    run_sums(bench, { 2048, 4096, 8192 });
}

/* Whole grids would take minutes to capture. Rows of blocks are equivalent, so a few represent all,
 * and a replay restores the rest with --blocks. */
static void run_large_matmuls()
{
    MatrixBenchmark<unsigned> bench(4096);
    run_matmuls<2048>(bench, 8);
    run_tiled_matmul<4096, 2>(bench, 4);
    run_tiled_matmul<4096, 4>(bench, 4);
    run_tiled_matmul<4096, 8>(bench, 4);
    run_tiled_matmul<4096, 16>(bench, 4);
    run_tiled_matmul<4096, 32>(bench, 4);
}

static void run_large_matvecs()
{
    MatrixBenchmark<unsigned> bench(8192);
    run_matvecs(bench, { 2048, 4096, 8192 });
    for (int thread_count : { 2, 4, 8, 16, 32, 64, 128, 256, 1024 })
        run_shared_matvec(bench, 4096, thread_count);
}

struct CaseGroup {
    const char *name;
    void (*run)();
};

int main(int argc, char **argv)
{
    const CaseGroup groups[] = { { "small", run_small_cases },
                                 { "add2d", run_large_sums },
                                 { "matmul", run_large_matmuls },
                                 { "matvec", run_large_matvecs } };
    for (const CaseGroup &group : select_entries(argc, argv, groups))
        group.run();
}
