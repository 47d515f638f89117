/* Moves particles that are kept as an array of structures, so every access uses part of a sector.
 */
#include "workload.cuh"

constexpr int FIELD_COUNT = 7, STEP_COUNT = 3;
constexpr float TIME_STEP = 0.125f;

struct Particle {
    float x, y, z, vx, vy, vz, mass;
};

__global__ void move_particles(Particle *particles, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    particles[i].x += TIME_STEP * particles[i].vx;
    particles[i].y += TIME_STEP * particles[i].vy;
    particles[i].z += TIME_STEP * particles[i].vz;
}

__global__ void read_heights(float *heights, const Particle *particles, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        heights[i] = particles[i].z;
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "particles", 5000000, 1, 50000000 });
    RandomGenerator random;
    auto fields = generate_tiled_floats(random, (size_t)n * FIELD_COUNT, -1, 1);
    DeviceArray<float> d_fields(fields), d_heights(n);

    for (int step = 0; step < STEP_COUNT; step++)
        move_particles<<<count_blocks(n, 256), 256>>>((Particle *)d_fields.get(), n);
    read_heights<<<count_blocks(n, 256), 256>>>(d_heights.get(), (Particle *)d_fields.get(), n);
    wait_for_kernels();

    for (size_t i : sample_indices(n))
        expect_near("height", i, d_heights.download_element(i),
                    fields[i * FIELD_COUNT + 2] +
                        STEP_COUNT * TIME_STEP * fields[i * FIELD_COUNT + 5],
                    1e-5);
}
