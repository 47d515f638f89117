#include "models/memory/reuse_distance.h"

#include <math.h>

#include "base/arithmetic.h"

/* Returns the fraction of accesses whose reuse distance in their own block exceeds `distance`. */
static double compute_fraction_beyond(const struct reuse_histogram *reuse,
                                      struct reuse_distance_range range, double distance)
{
    double fraction = distance < 1 ? reuse->hit_on_miss_fraction : 0;

    for (int k = REUSE_BUCKET_COUNT - 1; k >= 0; k--) {
        const double from = (double)(1 << k);

        if (distance >= range.max * from)
            break;
        fraction += reuse->distance_fractions[k] *
                    MIN((range.max - distance / from) / (range.max - range.min), 1.0);
    }
    return fraction;
}

/* Each of `block_count` blocks accesses a line with `probability`. Returns the fraction of those
 * accesses that are the first to the line. */
static double compute_first_fetch_fraction(double probability, double block_count)
{
    return (1 - pow(1 - probability, block_count)) / (block_count * probability);
}

struct miss_fractions reuse_compute_misses(const struct reuse_histogram *reuse,
                                           const float *sharing, struct cache_clients clients,
                                           double lifetime, struct line_usage usage)
{
    struct miss_fractions own = {
        reuse->cold_fraction,
        MIN(compute_fraction_beyond(reuse, clients.distance_range, lifetime),
            compute_fraction_beyond(reuse, TRACED_DISTANCE_RANGE, usage.pinned_distance))
    };
    /* Each repeated miss of a block also refreshes the line for the other blocks. */
    const double visit_count =
        own.compulsory_fraction > 0 ? 1 + own.capacity_fraction / own.compulsory_fraction : 1;
    const double other_block_count =
        clients.resident_block_count - (clients.total_block_count <= clients.resident_block_count);
    const double other_access_count =
        other_block_count * visit_count * lifetime / clients.lines_per_block;
    struct miss_fractions misses = own;

    for (int k = 0; k < SHARING_BUCKET_COUNT; k++) {
        if (sharing[k] == 0)
            continue;

        const double sharing_probability = 1.0 / (1 << k);
        /* A sector stays resident while accesses to any part of its line refresh the line. */
        const double eviction_probability =
            exp(-sharing_probability * usage.part_count * other_access_count);
        const double absent_probability =
            eviction_probability /
            (eviction_probability + (1 - eviction_probability) / usage.part_count);
        /* Even with an unlimited lifetime, the first access to each line misses. */
        const double first_fetch_fraction =
            compute_first_fetch_fraction(sharing_probability, clients.total_block_count);

        misses.compulsory_fraction -= own.compulsory_fraction * sharing[k] *
                                      (1 - MAX(absent_probability, first_fetch_fraction));
        misses.capacity_fraction -= own.capacity_fraction * sharing[k] * (1 - absent_probability);
    }
    return (struct miss_fractions){ MAX(misses.compulsory_fraction, 0.0),
                                    MAX(misses.capacity_fraction, 0.0) };
}

double reuse_compute_lifetime(const struct reuse_histogram *line_reuse, const float *sharing,
                              struct cache_clients clients, double cache_lines)
{
    const double max_lifetime = clients.lines_per_block *
                                MAX(clients.total_block_count / clients.resident_block_count, 1.0);
    const double lines_per_resident_block = cache_lines / clients.resident_block_count;
    double filled_lines = 0;

    /* Integrate in steps that double, like the histogram's buckets. */
    double from = 0;
    while (from < max_lifetime) {
        const double to = MIN(MAX(2 * from, 1.0), max_lifetime);
        const struct miss_fractions misses = reuse_compute_misses(
            line_reuse, sharing, clients, (from + to) / 2, (struct line_usage){ .part_count = 1 });
        /* The buckets are coarse, so cap the sum at the block's exact count of distinct lines. */
        const double next = MIN(
            filled_lines + (misses.compulsory_fraction + misses.capacity_fraction) * (to - from),
            line_reuse->cold_fraction * MAX(to, clients.lines_per_block));

        if (next > lines_per_resident_block)
            return from +
                   (to - from) * (lines_per_resident_block - filled_lines) / (next - filled_lines);
        filled_lines = next;
        from = to;
    }
    return INFINITY;
}
