/* Two kernels with coalesced loads and uncoalesced stores: one converts images from planar to
 * interleaved channels, and the other permutes the pixels of every plane. */
#include "workload.cuh"

constexpr int CHANNEL_COUNT = 24;
constexpr int PIXEL_COUNT = 128 * 128;
constexpr int IMAGE_SIZE = CHANNEL_COUNT * PIXEL_COUNT;

__global__ void interleave_channels(float *out, const float *in)
{
    int pixel = blockIdx.x * blockDim.x + threadIdx.x, channel = blockIdx.y;
    int first = blockIdx.z * IMAGE_SIZE;
    out[first + pixel * CHANNEL_COUNT + channel] = in[first + channel * PIXEL_COUNT + pixel];
}

__global__ void permute_pixels(float *out, const float *in, const int *destinations)
{
    int pixel = blockIdx.x * blockDim.x + threadIdx.x;
    int first = blockIdx.z * IMAGE_SIZE + blockIdx.y * PIXEL_COUNT;
    out[first + destinations[pixel]] = in[first + pixel];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "images", 40, 1, 1000 });
    RandomGenerator random;
    auto images = generate_tiled_floats(random, n * IMAGE_SIZE, 0, 1);
    std::vector<int> destinations(PIXEL_COUNT);
    for (int i = 0; i < PIXEL_COUNT; i++) { /* Fisher-Yates shuffle */
        destinations[i] = i;
        std::swap(destinations[i], destinations[random.sample_integer(i + 1)]);
    }
    DeviceArray<float> d_images(images), d_interleaved(images.count), d_permuted(images.count);
    DeviceArray<int> d_destinations(destinations);

    dim3 grid(PIXEL_COUNT / 256, CHANNEL_COUNT, n);
    interleave_channels<<<grid, 256>>>(d_interleaved.get(), d_images.get());
    permute_pixels<<<grid, 256>>>(d_permuted.get(), d_images.get(), d_destinations.get());
    wait_for_kernels();

    for (int i : sample_indices(images.count)) {
        int pixel = i % PIXEL_COUNT, channel = i / PIXEL_COUNT % CHANNEL_COUNT;
        int interleaved = i - i % IMAGE_SIZE + pixel * CHANNEL_COUNT + channel;
        int permuted = i - pixel + destinations[pixel];
        expect_equal("interleaved", interleaved, d_interleaved.download_element(interleaved),
                     images[i]);
        expect_equal("permuted", permuted, d_permuted.download_element(permuted), images[i]);
    }
}
