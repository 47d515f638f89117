/* Depth from a stereo pair: each pixel takes the disparity that minimises the sum of absolute
 * differences over a 7 by 7 window. */
#include "workload.cuh"

constexpr int WIDTH = 1280;
constexpr int RADIUS = 3;
constexpr int DISPARITY_COUNT = 32;

__host__ __device__ bool is_interior(int x, int y, int height)
{
    return x >= RADIUS + DISPARITY_COUNT && x < WIDTH - RADIUS && y >= RADIUS &&
           y < height - RADIUS;
}

__global__ void match_windows(int *disparities, const uint8_t *left, const uint8_t *right,
                              int height, int disparity_count)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (!is_interior(x, y, height))
        return;
    int min_cost = INT32_MAX, best_disparity = 0;
    for (int disparity = 0; disparity < disparity_count; disparity++) {
        int cost = 0;
        for (int dy = -RADIUS; dy <= RADIUS; dy++)
            for (int dx = -RADIUS; dx <= RADIUS; dx++) {
                int i = (y + dy) * WIDTH + x + dx;
                cost += abs(left[i] - right[i - disparity]);
            }
        if (cost < min_cost) {
            min_cost = cost;
            best_disparity = disparity;
        }
    }
    disparities[y * WIDTH + x] = best_disparity;
}

int main(int argc, char **argv)
{
    int height = parse_size_argument(argc, argv, { "image rows", 720, 8, 20000 });
    constexpr int SHIFT = 11;
    RandomGenerator random;
    auto right = random.generate_integers<uint8_t>(height * WIDTH, 240);
    auto left = random.generate_integers<uint8_t>(height * WIDTH, 16); /* noise */
    for (int i = SHIFT; i < height * WIDTH; i++)
        left[i] += right[i - SHIFT];
    DeviceArray<uint8_t> d_left(left), d_right(right);
    DeviceArray<int> d_disparities(height * WIDTH);

    d_disparities.fill_with_zeros();
    match_windows<<<dim3(WIDTH / 32, count_blocks(height, 8)), dim3(32, 8)>>>(
        d_disparities.get(), d_left.get(), d_right.get(), height, DISPARITY_COUNT);
    wait_for_kernels();

    for (int i : sample_indices(height * WIDTH))
        expect_equal("disparity", i, d_disparities.download_element(i),
                     is_interior(i % WIDTH, i / WIDTH, height) ? SHIFT : 0);
}
