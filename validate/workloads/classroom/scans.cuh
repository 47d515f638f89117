/* The host code of the exclusive scans: sizes, input, one upload, one download and the check. */
#ifndef VALIDATE_WORKLOADS_CLASSROOM_SCANS_CUH
#define VALIDATE_WORKLOADS_CLASSROOM_SCANS_CUH

#include "../workload.cuh"

constexpr int THREAD_COUNT = 1024;

/* Small enough for the sum of the longest input to fit an int. */
constexpr int VALUE_LIMIT = 50;

/* Each argument L requests one run on 2^L elements. */
inline std::vector<int> parse_element_counts(int argc, char **argv)
{
    std::vector<int> counts = parse_size_arguments(argc, argv, { "bits in an index", 21, 1, 25 });
    for (int &count : counts)
        count = 1 << count;
    return counts;
}

/* Downloads over the input, so that the trace has no host time for an allocation. */
inline void download_into(std::vector<int> &host, const int *device)
{
    CUDA_CHECK(cudaMemcpy(host.data(), device, host.size() * sizeof(int), cudaMemcpyDeviceToHost));
}

/* scan(data, scratch, n) may use both arrays, and returns the one that holds the sums. */
template <class Scan> void run_scans(int argc, char **argv, Scan scan)
{
    for (int n : parse_element_counts(argc, argv)) {
        std::vector<int> values = RandomGenerator().generate_integers(n, VALUE_LIMIT);
        DeviceArray<int> d_scratch(n), d_data(values);

        const int *sums = scan(d_data.get(), d_scratch.get(), n);
        wait_for_kernels();
        download_into(values, sums);

        RandomGenerator replayed_random;
        for (int i = 0, sum = 0; i < n; i++) {
            expect_equal("sum", i, values[i], sum);
            sum += replayed_random.sample_integer(VALUE_LIMIT);
        }
    }
}

#endif
