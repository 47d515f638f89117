#include "analysis/bottleneck/shapley.h"

#include <assert.h>
#include <math.h>

/* Sets permutation_counts[set] to the number of orders of changes from `start` to start ^ set. */
static void count_permutations(const double *values, int change_count, unsigned start,
                               double *permutation_counts)
{
    for (unsigned set = 0; set < 1U << change_count; set++) {
        if (isnan(values[start ^ set]))
            continue;
        permutation_counts[set] = set == 0;
        for (int change = 0; change < change_count; change++)
            if (set >> change & 1)
                permutation_counts[set] += permutation_counts[set ^ 1U << change];
    }
}

bool shapley_compute_values(const double *values, int change_count, double *shapley_values)
{
    assert(change_count >= 0 && change_count <= SHAPLEY_MAX_CHANGES);

    const unsigned full_set = (1U << change_count) - 1;
    double prefix_counts[1 << SHAPLEY_MAX_CHANGES] = {};
    double suffix_counts[1 << SHAPLEY_MAX_CHANGES] = {};

    count_permutations(values, change_count, 0, prefix_counts);
    count_permutations(values, change_count, full_set, suffix_counts);
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the assertion bounds `full_set` */
    if (prefix_counts[full_set] == 0)
        return false;
    for (int change = 0; change < change_count; change++) {
        shapley_values[change] = 0;
        for (unsigned set = 0; set <= full_set; set++) {
            const unsigned next = set | 1U << change;
            const double permutation_count = prefix_counts[set] * suffix_counts[full_set ^ next];

            if (next != set && permutation_count > 0)
                shapley_values[change] +=
                    permutation_count / prefix_counts[full_set] * (values[next] - values[set]);
        }
    }
    return true;
}
