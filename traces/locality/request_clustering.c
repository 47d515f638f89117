#include "traces/locality/request_clustering.h"

#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"

enum { ALIGNMENT_BYTES = 256, MAX_CACHED_SHAPES = 512, WEIGHT_TOTAL = 4096 };

/* Sets `order` to the active lanes sorted by address, and returns their count. */
static int sort_lanes(uint32_t lane_mask, const uint64_t *addresses, uint8_t *order)
{
    int count = 0;

    FOR_EACH_LANE (lane, lane_mask) {
        int index = count++;

        for (; index > 0 && addresses[order[index - 1]] > addresses[lane]; index--)
            order[index] = order[index - 1];
        order[index] = (uint8_t)lane;
    }
    return count;
}

/* Requests with equal cost_key cost about the same on any card. From its most significant bits, the
 * key holds the lane bucket; a sum of the sector count, conflict degree (words requested from one
 * of 32 banks) and duplicate count (further lanes on one address); the line count; the conflict
 * degree; and the duplicate count. */
static struct request_cluster compute_request_features(uint32_t lane_mask,
                                                       const uint64_t *addresses)
{
    struct request_cluster cluster = { .request.lane_mask = lane_mask };
    uint8_t order[WARP_LANES];
    uint8_t bank_words[WARP_LANES] = {};
    const int count = sort_lanes(lane_mask, addresses, order);
    uint32_t block = 0, sector_count = 0, line_count = 0, conflict_degree = 0, duplicate_count = 0,
             max_duplicate_count = 0;

    for (int i = 0; i < count; i++) {
        const uint64_t address = addresses[order[i]];
        const uint64_t previous = i ? addresses[order[i - 1]] : ~address;

        block += i ? (uint32_t)MIN(address / ALIGNMENT_BYTES - previous / ALIGNMENT_BYTES, 2U) : 0;
        cluster.request.offsets[order[i]] =
            block * ALIGNMENT_BYTES + (uint32_t)(address % ALIGNMENT_BYTES);
        sector_count += address / SECTOR_BYTES != previous / SECTOR_BYTES;
        line_count += address / LINE_BYTES != previous / LINE_BYTES;
        bank_words[address / 4 % WARP_LANES] += address / 4 != previous / 4;
        conflict_degree = MAX(conflict_degree, bank_words[address / 4 % WARP_LANES]);
        duplicate_count = address == previous ? duplicate_count + 1 : 0;
        max_duplicate_count = MAX(max_duplicate_count, duplicate_count);
    }
    cluster.features[FEATURE_SECTORS] = (uint8_t)sector_count;
    cluster.features[FEATURE_LINES] = (uint8_t)line_count;
    cluster.features[FEATURE_CONFLICTS] = (uint8_t)conflict_degree;
    cluster.features[FEATURE_SAME_ADDRESS] = (uint8_t)(max_duplicate_count + 1);
    cluster.cost_key = get_lane_bucket(lane_mask) << 27 |
                       (sector_count + 4 * conflict_degree + max_duplicate_count) << 18 |
                       line_count << 12 | conflict_degree << 6 | max_duplicate_count;
    return cluster;
}

void request_clustering_add(struct arena *arena, struct request_clustering *clustering,
                            uint32_t lane_mask, const uint64_t *addresses, double weight)
{
    const uint64_t origin = addresses[__builtin_ctz(lane_mask)] / LINE_BYTES * LINE_BYTES;
    uint64_t shape = lane_mask;

    FOR_EACH_LANE (lane, lane_mask)
        shape = shape * 0x9e3779b97f4a7c15U + (addresses[lane] - origin);

    uint64_t index = hash_map_get(&clustering->index_by_shape, shape);
    if (!index) {
        const struct request_cluster cluster = compute_request_features(lane_mask, addresses);
        uint64_t *slot =
            hash_map_get_or_insert(arena, &clustering->index_by_cost_key, cluster.cost_key);

        if (!*slot) {
            VEC_PUSH(arena, &clustering->clusters, cluster);
            *slot = clustering->clusters.count;
        }
        index = *slot;
        if (clustering->index_by_shape.count < MAX_CACHED_SHAPES)
            *hash_map_get_or_insert(arena, &clustering->index_by_shape, shape) = index;
    }
    clustering->clusters.items[index - 1].weight += weight;
}

static int compare_by_cost_key(const void *a, const void *b)
{
    return COMPARE(((const struct request_cluster *)a)->cost_key,
                   ((const struct request_cluster *)b)->cost_key);
}

static double sum_weights(const struct request_cluster *clusters, size_t count)
{
    double weight = 0;

    for (size_t i = 0; i < count; i++)
        weight += clusters[i].weight;
    return weight;
}

/* Returns the cluster whose features are nearest the weighted mean of `clusters`, with their total
 * weight. `residuals` carries each feature's weighted error to the next selection (error
 * diffusion), so that the selected clusters preserve the overall mean even if a feature has a long
 * tail. */
static struct request_cluster select_representative(const struct request_cluster *clusters,
                                                    size_t count, double residuals[FEATURE_COUNT])
{
    const double weight = sum_weights(clusters, count);
    double means[FEATURE_COUNT] = {};
    double min_distance = INFINITY;
    struct request_cluster best = clusters[0];

    for (size_t i = 0; i < count; i++)
        for (int feature = 0; feature < FEATURE_COUNT; feature++)
            means[feature] += clusters[i].weight / weight * clusters[i].features[feature];
    for (size_t i = 0; i < count; i++) {
        double distance = 0;

        for (int feature = 0; feature < FEATURE_COUNT; feature++) {
            const double error =
                (clusters[i].features[feature] - residuals[feature] / weight) / means[feature] - 1;

            distance += error * error;
        }
        if (distance < min_distance) {
            min_distance = distance;
            best = clusters[i];
        }
    }
    for (int feature = 0; feature < FEATURE_COUNT; feature++)
        residuals[feature] += weight * (means[feature] - best.features[feature]);
    best.weight = weight;
    return best;
}

/* Adds at most `max_request_count` requests, each representing adjacent clusters with an equal
 * fraction of the weight. */
static void add_requests(const struct request_cluster *clusters, size_t count,
                         uint32_t max_request_count, double total_weight,
                         struct memory_profile *profile)
{
    double remaining_weight = sum_weights(clusters, count);
    double residuals[FEATURE_COUNT] = {};

    for (size_t first = 0, end = 0; first < count; first = end, max_request_count--) {
        for (double weight = 0; end < count && (end == first || max_request_count == 1 ||
                                                (count - end >= max_request_count &&
                                                 weight + clusters[end].weight / 2 <
                                                     remaining_weight / max_request_count));)
            weight += clusters[end++].weight;

        struct request_cluster representative =
            select_representative(clusters + first, end - first, residuals);
        representative.request.weight =
            (uint32_t)MAX(round(representative.weight / total_weight * WEIGHT_TOTAL), 1.0);
        profile->requests[profile->request_count++] = representative.request;
        remaining_weight -= representative.weight;
    }
}

void request_clustering_finish(struct arena *arena, struct request_clustering *clustering,
                               uint32_t max_request_count, struct memory_profile *profile)
{
    struct request_cluster *clusters = clustering->clusters.items;
    const size_t count = clustering->clusters.count;
    const double total_weight = sum_weights(clusters, count);

    qsort(clusters, count, sizeof *clusters, compare_by_cost_key);
    profile->requests = ARENA_NEW(arena, struct warp_request,
                                  MIN(count, max_request_count + 2 * LANE_BUCKET_COUNT));
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && get_lane_bucket(clusters[end].request.lane_mask) ==
                                  get_lane_bucket(clusters[first].request.lane_mask))
            end++;

        const double fraction = sum_weights(clusters + first, end - first) / total_weight;
        add_requests(clusters + first, end - first,
                     (uint32_t)(fraction * (max_request_count - 1)) + 1 + (fraction < 0.99),
                     total_weight, profile);
    }
}
