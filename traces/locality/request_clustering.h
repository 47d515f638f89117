/* Reduces the warp requests of one memory instruction to a few weighted representatives. Requests
 * with equal cost features form a cluster. The clusters of each lane bucket are sorted by cost and
 * split into partitions of equal weight, and error diffusion selects one request per partition so
 * that the mean of each feature is preserved. */
#ifndef TRACES_LOCALITY_REQUEST_CLUSTERING_H
#define TRACES_LOCALITY_REQUEST_CLUSTERING_H

#include "base/arena.h"
#include "base/hash_map.h"
#include "traces/trace.h"

enum { FEATURE_SECTORS, FEATURE_LINES, FEATURE_CONFLICTS, FEATURE_SAME_ADDRESS, FEATURE_COUNT };

struct request_cluster {
    struct warp_request request;
    double weight;
    uint8_t features[FEATURE_COUNT]; /* the counts that determine the cost; each at least 1 */
    uint32_t cost_key; /* increases with the request's sectors, lines and bank conflicts */
};

/* All zeroes is empty. */
struct request_clustering {
    VEC(struct request_cluster) clusters;
    struct hash_map index_by_shape, index_by_cost_key; /* values are index + 1 */
};

void request_clustering_add(struct arena *arena, struct request_clustering *clustering,
                            uint32_t lane_mask, const uint64_t *addresses, double weight);

/* Sets profile->requests, in `arena`, to about `max_request_count` requests, with at least one for
 * each lane bucket that occurred. `clustering` must not be empty. */
void request_clustering_finish(struct arena *arena, struct request_clustering *clustering,
                               uint32_t max_request_count, struct memory_profile *profile);

#endif
