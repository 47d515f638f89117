/* Streaming kernels with one double per thread, launched once at each of 36 block sizes. The
 * program does not limit the resident blocks, since the shared memory size that would do so depends
 * on the card; a replay sets limits.blocks instead. */
#include "case_filter.cuh"

constexpr int ITEM_COUNT = (1 << 24) + 2;

/* Every kernel takes the same arguments: a is written, b, c and d are read, and k is a constant. */
#define STREAM_KERNEL(name)                                                                        \
    __global__ void name(double *a, const double *b, const double *c, const double *d, double k,   \
                         int n)

__device__ int get_element_index()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

STREAM_KERNEL(stream_init)
{
    if (int i = get_element_index(); i < n)
        a[i] = k;
}

/* k is larger than any input, so nothing is stored. */
STREAM_KERNEL(stream_read)
{
    if (int i = get_element_index(); i < n && b[i] == k)
        a[i] = k;
}

STREAM_KERNEL(stream_scale)
{
    if (int i = get_element_index(); i < n)
        a[i] = b[i] * k;
}

STREAM_KERNEL(stream_triad3)
{
    if (int i = get_element_index(); i < n)
        a[i] = b[i] * k + c[i];
}

STREAM_KERNEL(stream_triad4)
{
    if (int i = get_element_index(); i < n)
        a[i] = b[i] * d[i] + c[i];
}

STREAM_KERNEL(stream_stencil3)
{
    if (int i = get_element_index(); i >= 1 && i < n - 1)
        a[i] = 0.5 * b[i - 1] - k * b[i] + 0.5 * b[i + 1];
}

STREAM_KERNEL(stream_stencil5)
{
    if (int i = get_element_index(); i >= 2 && i < n - 2)
        a[i] = 0.25 * b[i - 2] + 0.5 * b[i - 1] - k * b[i] + 0.5 * b[i + 1] + 0.25 * b[i + 2];
}

/* One thread's inputs: b[2] is its own element, and `old` is its element of a before the launch. */
struct StreamOperands {
    double old, b[5], c, d, k;
};

struct StreamBenchmark {
    const char *name;
    void (*kernel)(double *, const double *, const double *, const double *, double, int);
    double (*compute_expected)(const StreamOperands &);
};

static const StreamBenchmark STREAMS[] = {
    { "init", stream_init, [](const StreamOperands &x) { return x.k; } },
    { "read", stream_read, [](const StreamOperands &x) { return x.old; } },
    { "scale", stream_scale, [](const StreamOperands &x) { return x.b[2] * x.k; } },
    { "triad3", stream_triad3, [](const StreamOperands &x) { return x.b[2] * x.k + x.c; } },
    { "triad4", stream_triad4, [](const StreamOperands &x) { return x.b[2] * x.d + x.c; } },
    { "stencil3", stream_stencil3,
      [](const StreamOperands &x) { return (x.b[1] + x.b[3]) / 2 - x.k * x.b[2]; } },
    { "stencil5", stream_stencil5,
      [](const StreamOperands &x) {
          return (x.b[0] + x.b[4]) / 4 + (x.b[1] + x.b[3]) / 2 - x.k * x.b[2];
      } },
};

int main(int argc, char **argv)
{
    std::vector<StreamBenchmark> streams = select_entries(argc, argv, STREAMS);
    RandomGenerator random;
    TiledArray<double> inputs[3];
    for (auto &input : inputs)
        input = generate_tiled_floats<double>(random, ITEM_COUNT, -1, 1);
    DeviceArray<double> d_a(ITEM_COUNT), d_0(inputs[0]), d_1(inputs[1]), d_2(inputs[2]);
    const double *d_inputs[] = { d_0.get(), d_1.get(), d_2.get() };
    d_a.fill_with_zeros();

    /* The inputs rotate and k changes, so that no launch's check can pass on the previous launch's
     * output. */
    int launch_index = 0;
    for (const StreamBenchmark &stream : streams)
        for (int thread_count = 16; thread_count <= 1024;
             thread_count += thread_count < 128 ? 16 : 32, launch_index++) {
            int b = launch_index % 3, c = (launch_index + 1) % 3, d = (launch_index + 2) % 3;
            int i = launch_index % 2 ? ITEM_COUNT - 3 : 2 + random.sample_integer(ITEM_COUNT - 4);
            StreamOperands x = {
                d_a.download_element(i), {}, inputs[c][i], inputs[d][i], 2.0 + launch_index
            };
            for (int j = 0; j < 5; j++)
                x.b[j] = inputs[b][i - 2 + j];

            stream.kernel<<<ITEM_COUNT / thread_count + 1, thread_count>>>(
                d_a.get(), d_inputs[b], d_inputs[c], d_inputs[d], x.k, ITEM_COUNT);
            wait_for_kernels();
            expect_near(stream.name, i, d_a.download_element(i), stream.compute_expected(x), 1e-9);
        }
}
