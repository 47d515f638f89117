/* Adds and scales vectors that are together several times larger than any L2. */
#include "workload.cuh"

/* out = a + scale * b, with four floats per thread. */
__global__ void triad(float4 *out, const float4 *a, const float4 *b, float scale, int quad_count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < quad_count) {
        float4 x = a[i], y = b[i];
        out[i] =
            make_float4(x.x + scale * y.x, x.y + scale * y.y, x.z + scale * y.z, x.w + scale * y.w);
    }
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "floats in a vector", 1 << 25, 4, 100000000, 4 });
    RandomGenerator random;
    auto a = generate_tiled_floats(random, n, -1, 1), b = generate_tiled_floats(random, n, -1, 1);
    DeviceArray<float> d_a(a), d_b(b), d_c(n);
    float4 *a4 = (float4 *)d_a.get(), *b4 = (float4 *)d_b.get(), *c4 = (float4 *)d_c.get();

    int quad_count = n / 4;
    triad<<<count_blocks(quad_count, 256), 256>>>(c4, a4, b4, 3.0f, quad_count);
    triad<<<count_blocks(quad_count, 256), 256>>>(a4, b4, c4, 0.5f, quad_count);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_near("a", i, d_a.download_element(i), b[i] + 0.5 * (a[i] + 3.0 * b[i]), 1e-5);
}
