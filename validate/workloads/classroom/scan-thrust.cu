/* Thrust's exclusive scan of 2^L integers. */
#include "scans.cuh"
#include <thrust/execution_policy.h>
#include <thrust/scan.h>

int main(int argc, char **argv)
{
    run_scans(argc, argv, [](int *data, int *scratch, int n) {
        thrust::exclusive_scan(thrust::device, data, data + n, scratch);
        return scratch;
    });
}
