/* Histograms of the four channels of a dark image, counted in shared memory by each block. */
#include "workload.cuh"

constexpr int BIN_COUNT = 4 * 256;
constexpr int BLOCK_COUNT = 2048;
constexpr int THREAD_COUNT = 256;

__host__ __device__ int get_bin_index(unsigned pixel, int channel)
{
    return 256 * channel + (pixel >> 8 * channel & 255);
}

__global__ void count_levels(unsigned *counts, const unsigned *pixels, int n)
{
    __shared__ unsigned local[BIN_COUNT];
    for (int bin = threadIdx.x; bin < BIN_COUNT; bin += THREAD_COUNT)
        local[bin] = 0;
    __syncthreads();
    for (int i = blockIdx.x * THREAD_COUNT + threadIdx.x; i < n; i += gridDim.x * THREAD_COUNT) {
        unsigned pixel = pixels[i];
        for (int channel = 0; channel < 4; channel++)
            atomicAdd(&local[get_bin_index(pixel, channel)], 1);
    }
    __syncthreads();
    for (int bin = threadIdx.x; bin < BIN_COUNT; bin += THREAD_COUNT)
        atomicAdd(&counts[bin], local[bin]);
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "pixels", 90000000, 1, 300000000 });
    RandomGenerator random;
    auto pixels = generate_tiled_integers<unsigned>(random, n, UINT32_MAX);
    for (unsigned &pixel : pixels.tile)
        pixel &=
            random.sample_bits(); /* clearing bits at random makes low levels the common ones */
    DeviceArray<unsigned> d_pixels(pixels), d_counts(BIN_COUNT);

    d_counts.fill_with_zeros();
    count_levels<<<BLOCK_COUNT, THREAD_COUNT>>>(d_counts.get(), d_pixels.get(), n);
    wait_for_kernels();

    for (int bin : sample_indices(BIN_COUNT, 6))
        expect_equal("count", bin, d_counts.download_element(bin),
                     pixels.sum_prefix(n, [=](unsigned pixel) {
                         return get_bin_index(pixel, bin / 256) == bin;
                     }));
}
