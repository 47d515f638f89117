/* An index of the cache lines that a trace samples, with the properties of each that do not depend
 * on a card. The L2 model (l2_cache.h) keeps its state in arrays with these indices. */
#ifndef MODELS_MEMORY_SAMPLED_LINES_H
#define MODELS_MEMORY_SAMPLED_LINES_H

#include "traces/trace.h"

struct arena;

struct sampled_lines {
    const struct trace *trace;
    uint64_t *addresses; /* sorted; a line's index is its position here */
    uint32_t count;
    uint32_t **line_indices; /* for each line access of each launch */
    bool *is_grid_wide;      /* accessed by blocks more than half a grid apart */
    float *group_fractions;  /* of a line's group of 2^sample_shift lines that holds data */
    uint32_t max_access_count;
    struct data_extent *extents; /* one per launch */
};

/* Assigns an index to each line that the trace samples. Independent of any card. */
const struct sampled_lines *l2_index_lines(struct arena *arena, const struct trace *trace);

/* Returns the bytes of all lines that the sampled lines represent. */
double l2_get_footprint_bytes(const struct sampled_lines *lines);

/* Returns a lower bound on the global memory that one launch accesses. */
struct data_extent l2_get_launch_extent(const struct sampled_lines *lines, uint32_t launch_index);

/* Returns the index of the first sampled line whose address is at least `line`. */
uint32_t sampled_lines_find_lower_bound(const struct sampled_lines *lines, uint64_t line);

#endif
