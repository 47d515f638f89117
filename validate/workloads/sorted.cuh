/* Checks a sort without sorting on the host. */
#ifndef VALIDATE_WORKLOADS_SORTED_CUH
#define VALIDATE_WORKLOADS_SORTED_CUH

#include "workload.cuh"

/* A key's index must be after all smaller keys and before all larger keys. */
inline void expect_sorted(const DeviceArray<int> &d_sorted, const TiledArray<int> &keys)
{
    for (int i : sample_indices(keys.count, 5)) {
        int key = d_sorted.download_element(i);
        double first = keys.sum_prefix(keys.count, [=](int other) { return other < key; });
        double last = keys.sum_prefix(keys.count, [=](int other) { return other <= key; }) - 1;
        expect_near("index", i, i, (first + last) / 2, (last - first) / 2);
    }
}

#endif
