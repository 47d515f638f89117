/* The softmax cross-entropy loss of a classifier and its gradient, with one block per sample. */
#include "workload.cuh"

constexpr int CLASS_COUNT = 10000;
constexpr int THREAD_COUNT = 256;

/* All threads of the block must call this, and all get the result. */
template <bool IS_MAX> __device__ float reduce_block(float value)
{
    __shared__ float partials[THREAD_COUNT];
    partials[threadIdx.x] = value;
    __syncthreads();
    for (int stride = THREAD_COUNT / 2; stride > 0; stride /= 2) {
        if (threadIdx.x < stride) {
            float own = partials[threadIdx.x], other = partials[threadIdx.x + stride];
            partials[threadIdx.x] = IS_MAX ? fmaxf(own, other) : own + other;
        }
        __syncthreads();
    }
    return partials[0];
}

__global__ void compute_losses(float *losses, float *gradients, const float *logits,
                               const int *labels, int class_count)
{
    const float *row = logits + blockIdx.x * class_count;
    float max_logit = -INFINITY, sum = 0;
    for (int c = threadIdx.x; c < class_count; c += THREAD_COUNT)
        max_logit = fmaxf(max_logit, row[c]);
    max_logit = reduce_block<true>(max_logit);
    for (int c = threadIdx.x; c < class_count; c += THREAD_COUNT)
        sum += expf(row[c] - max_logit);
    float log_sum = max_logit + logf(reduce_block<false>(sum));

    int label = labels[blockIdx.x];
    for (int c = threadIdx.x; c < class_count; c += THREAD_COUNT)
        gradients[blockIdx.x * class_count + c] = expf(row[c] - log_sum) - (c == label);
    if (threadIdx.x == 0)
        losses[blockIdx.x] = log_sum - row[label];
}

int main(int argc, char **argv)
{
    int n = parse_size_argument(argc, argv, { "samples", 4096, 1, 40000 });
    RandomGenerator random;
    auto logits = generate_tiled_floats(random, n * CLASS_COUNT, -4, 4);
    auto labels = random.generate_integers(n, CLASS_COUNT);
    DeviceArray<float> d_logits(logits), d_gradients(logits.count), d_losses(n);
    DeviceArray<int> d_labels(labels);

    compute_losses<<<n, THREAD_COUNT>>>(d_losses.get(), d_gradients.get(), d_logits.get(),
                                        d_labels.get(), CLASS_COUNT);
    wait_for_kernels();

    for (int sample : sample_indices(n)) {
        int first = sample * CLASS_COUNT, i = first + labels[sample];
        double sum = 0;
        for (int c = 0; c < CLASS_COUNT; c++)
            sum += exp(logits[first + c]);
        expect_near("loss", sample, d_losses.download_element(sample), log(sum) - logits[i], 1e-4);
        expect_near("gradient", i, d_gradients.download_element(i), exp(logits[i]) / sum - 1, 1e-6);
    }
}
