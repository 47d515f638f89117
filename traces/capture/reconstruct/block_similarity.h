/* Nearest-neighbour matching of a grid's blocks to a few sampled blocks. Blocks with the same event
 * hash differ at most in unlogged work. A block is matched with the first that exists of:
 *
 * 1. the nearest sample in the grid, if it has the same hash and a similar cycle count;
 * 2. the sample with the same hash and the nearest cycle count;
 * 3. the sample with the nearest event count.
 */
#ifndef TRACES_CAPTURE_RECONSTRUCT_BLOCK_SIMILARITY_H
#define TRACES_CAPTURE_RECONSTRUCT_BLOCK_SIMILARITY_H

#include "traces/capture/records/path_run.h"

/* Returns an index into `samples` for each block summary in `log`. `sample_count` is at least 1. */
uint32_t *similarity_match_blocks(struct arena *arena, const struct sorted_log *log,
                                  const struct block_features *samples, uint32_t sample_count);

/* Whether the completely logged blocks represent the whole grid. If not, capture logs others in a
 * refinement run. */
bool similarity_is_sample_representative(struct arena *arena, const struct sorted_log *log);

/* The nearest sample to each block summary, and its Manhattan distance in the grid. */
struct voronoi_regions {
    uint32_t *nearest_sample_indices, *distances;
};

struct voronoi_regions similarity_compute_regions(struct arena *arena, const struct sorted_log *log,
                                                  const struct block_features *samples,
                                                  uint32_t sample_count);

enum { MAX_NEIGHBOURS = 6 };

/* Fills `neighbours` with the summaries adjacent to summary `index`, and returns their count. */
int similarity_list_neighbours(const struct sorted_log *log, uint32_t index, uint32_t *neighbours);

/* Orders structures that start with a struct block_features by event count, then by cycles. */
int compare_by_event_count(const void *a, const void *b);

/* Returns a map from each event hash to its block count. */
struct hash_map similarity_count_hashes(struct arena *arena, const struct sorted_log *log);

#endif
