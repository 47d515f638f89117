/* The gravitational acceleration of each body by all others, read in tiles through shared
 * memory. */
#include "workload.cuh"

constexpr int THREAD_COUNT = 128;
constexpr float SOFTENING = 0.01f;

/* A body's w is its mass. */
__global__ void compute_accelerations(float4 *out, const float4 *bodies, int n)
{
    __shared__ float4 tile[THREAD_COUNT];
    int i = blockIdx.x * THREAD_COUNT + threadIdx.x;
    float4 own_body = bodies[i], acceleration = make_float4(0, 0, 0, 0);

    for (int base = 0; base < n; base += THREAD_COUNT) {
        tile[threadIdx.x] = bodies[base + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < THREAD_COUNT; j++) {
            float dx = tile[j].x - own_body.x, dy = tile[j].y - own_body.y,
                  dz = tile[j].z - own_body.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + SOFTENING);
            float strength = tile[j].w * inverse * inverse * inverse;
            acceleration.x += dx * strength;
            acceleration.y += dy * strength;
            acceleration.z += dz * strength;
        }
        __syncthreads();
    }
    out[i] = acceleration;
}

static void expect_acceleration(int i, float4 actual, const std::vector<float4> &bodies)
{
    double x = 0, y = 0, z = 0;
    for (float4 other : bodies) {
        double dx = other.x - bodies[i].x, dy = other.y - bodies[i].y, dz = other.z - bodies[i].z;
        double squared = dx * dx + dy * dy + dz * dz + SOFTENING;
        double strength = other.w / (squared * sqrt(squared));
        x += dx * strength;
        y += dy * strength;
        z += dz * strength;
    }
    expect_near("pull.x", i, actual.x, x, 2e-4);
    expect_near("pull.y", i, actual.y, y, 2e-4);
    expect_near("pull.z", i, actual.z, z, 2e-4);
}

int main(int argc, char **argv)
{
    int n =
        parse_size_argument(argc, argv, { "bodies", 32768, THREAD_COUNT, 1 << 18, THREAD_COUNT });
    RandomGenerator random;
    std::vector<float4> bodies(n);
    for (float4 &body : bodies)
        body = { random.sample_float(-1, 1), random.sample_float(-1, 1), random.sample_float(-1, 1),
                 random.sample_float(0, 2) / n };
    DeviceArray<float4> d_bodies(bodies), d_accelerations(n);

    compute_accelerations<<<n / THREAD_COUNT, THREAD_COUNT>>>(d_accelerations.get(), d_bodies.get(),
                                                              n);
    wait_for_kernels();

    for (int i : sample_indices(n))
        expect_acceleration(i, d_accelerations.download_element(i), bodies);
}
