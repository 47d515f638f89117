/* Miss rates of a cache that several blocks share, from each block's reuse-distance histogram and
 * the data that it shares with other blocks. An LRU cache keeps a line for a nearly constant
 * lifetime T, in which the blocks access as many distinct lines as the cache holds:
 *
 *     lines = resident blocks x integral from 0 to T of miss(t) dt
 *     miss(t) = P(the block's last access is older than t) x P(no other block's access since)
 *
 * Accesses of other blocks are a Poisson process. Not modelled: set conflicts. */
#ifndef MODELS_MEMORY_REUSE_DISTANCE_H
#define MODELS_MEMORY_REUSE_DISTANCE_H

#include "traces/trace.h"

/* The reuse distances in a bucket are uniform on this range, in units of the bucket's lower
 * bound. */
struct reuse_distance_range {
    double min, max;
};

#define TRACED_DISTANCE_RANGE ((struct reuse_distance_range){ 1, 2 })

/* The blocks that use one cache. */
struct cache_clients {
    double resident_block_count; /* concurrent */
    double total_block_count;    /* over the whole launch */
    double lines_per_block;      /* lines that one block requests */
    struct reuse_distance_range distance_range;
};

/* How one instruction uses its lines. */
struct line_usage {
    double part_count;      /* parts of a line that different blocks access, from 1 to 4 */
    double pinned_distance; /* within this distance, a pending load prevents eviction */
};

struct miss_fractions {
    double compulsory_fraction; /* misses on the block's first access to the data */
    double capacity_fraction;   /* misses on data that the block accessed before */
};

/* Returns T, in lines requested per block. `sharing` is memory_profile.sharing_fractions, averaged
 * over the launch. */
double reuse_compute_lifetime(const struct reuse_histogram *line_reuse, const float *sharing,
                              struct cache_clients clients, double cache_lines);

struct miss_fractions reuse_compute_misses(const struct reuse_histogram *reuse,
                                           const float *sharing, struct cache_clients clients,
                                           double lifetime, struct line_usage usage);

#endif
