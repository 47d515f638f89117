/* The stair-step programs take any number of block counts and launch their one kernel once for
 * each, in order, so that a single process gives a whole staircase. */
#ifndef VALIDATE_WORKLOADS_STEPS_CUH
#define VALIDATE_WORKLOADS_STEPS_CUH

#include "workload.cuh"

inline std::vector<int> parse_block_counts(int argc, char **argv)
{
    return parse_size_arguments(argc, argv,
                                { "blocks, given once for each launch", 600, 1, 65535 });
}

inline int find_max_count(const std::vector<int> &counts)
{
    return *std::max_element(counts.begin(), counts.end());
}

#endif
