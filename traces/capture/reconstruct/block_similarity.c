#include "traces/capture/reconstruct/block_similarity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

/* Error diffusion applies only if the heavier sample has at most this multiple of the block's event
 * count. */
static constexpr double MAX_DIFFUSION_EVENT_RATIO = 1.5;

/* Instrumentation makes a block's cycle count vary by nearly this factor. */
static constexpr double CYCLE_NOISE_FACTOR = 8;

int similarity_list_neighbours(const struct sorted_log *log, uint32_t index, uint32_t *neighbours)
{
    uint64_t stride = 1;
    int count = 0;

    for (int axis = 0; axis < 3; stride *= log->grid_dimensions[axis++]) {
        const uint64_t coordinate = index / stride % log->grid_dimensions[axis];

        if (coordinate > 0)
            neighbours[count++] = (uint32_t)(index - stride);
        if (coordinate + 1 < log->grid_dimensions[axis] && index + stride < log->summary_count)
            neighbours[count++] = (uint32_t)(index + stride);
    }
    return count;
}

/* A multi-source breadth-first search from all samples. */
struct voronoi_regions similarity_compute_regions(struct arena *arena, const struct sorted_log *log,
                                                  const struct block_features *samples,
                                                  uint32_t sample_count)
{
    const struct voronoi_regions regions = { ARENA_NEW(arena, uint32_t, log->summary_count),
                                             ARENA_NEW(arena, uint32_t, log->summary_count) };
    uint32_t *queue = ARENA_NEW(arena, uint32_t, log->summary_count);
    uint32_t end = 0;

    memset(regions.distances, 0xff, log->summary_count * sizeof *regions.distances);
    /* A tie goes to the sample that is earlier in the queue, so the queue is in grid order, which
     * does not follow the samples' event counts. */
    for (uint32_t i = 0; i < sample_count; i++) {
        regions.nearest_sample_indices[samples[i].summary_index] = i;
        regions.distances[samples[i].summary_index] = 0;
    }
    for (uint32_t index = 0; index < log->summary_count; index++)
        if (regions.distances[index] == 0)
            queue[end++] = index;
    for (uint32_t next = 0; next < end; next++) {
        uint32_t neighbours[MAX_NEIGHBOURS];

        for (int i = similarity_list_neighbours(log, queue[next], neighbours); i-- > 0;)
            if (regions.distances[neighbours[i]] == UINT32_MAX) {
                regions.nearest_sample_indices[neighbours[i]] =
                    regions.nearest_sample_indices[queue[next]];
                regions.distances[neighbours[i]] = regions.distances[queue[next]] + 1;
                queue[end++] = neighbours[i];
            }
    }
    return regions;
}

static bool are_equivalent(const struct block_features *a, const struct block_features *b)
{
    return a->event_hash == b->event_hash &&
           (double)MAX(a->lane_cycles, b->lane_cycles) <=
               CYCLE_NOISE_FACTOR * (double)MIN(a->lane_cycles, b->lane_cycles);
}

int compare_by_event_count(const void *a, const void *b)
{
    const struct block_features *x = a;
    const struct block_features *y = b;

    if (x->event_count != y->event_count)
        return COMPARE(x->event_count, y->event_count);
    return x->lane_cycles != y->lane_cycles ? COMPARE(x->lane_cycles, y->lane_cycles)
                                            : COMPARE(x->summary_index, y->summary_index);
}

static int compare_by_hash(const void *a, const void *b)
{
    const struct block_features *x = a;
    const struct block_features *y = b;

    if (x->event_hash != y->event_hash)
        return COMPARE(x->event_hash, y->event_hash);
    return x->lane_cycles != y->lane_cycles ? COMPARE(x->lane_cycles, y->lane_cycles)
                                            : COMPARE(x->summary_index, y->summary_index);
}

struct hash_map similarity_count_hashes(struct arena *arena, const struct sorted_log *log)
{
    struct hash_map counts = {};

    for (uint32_t i = 0; i < log->summary_count; i++)
        ++*hash_map_get_or_insert(arena, &counts, log->features[i].event_hash);
    return counts;
}

struct bracketing_samples {
    /* equal if the block is outside the samples' range */
    const struct block_features *lower_sample, *upper_sample;
};

static struct bracketing_samples find_bracketing_samples(const struct block_features *sorted,
                                                         uint32_t count,
                                                         const struct block_features *block,
                                                         int (*compare)(const void *, const void *))
{
    uint32_t low = 0;

    for (uint32_t high = count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;

        if (compare(&sorted[middle], block) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct bracketing_samples){ &sorted[low ? low - 1 : 0], &sorted[MIN(low, count - 1)] };
}

static const struct block_features *select_nearest_by_cycles(struct bracketing_samples pair,
                                                             const struct block_features *block)
{
    if (pair.lower_sample->event_hash != block->event_hash)
        return pair.upper_sample->event_hash == block->event_hash ? pair.upper_sample : nullptr;
    if (pair.upper_sample->event_hash != block->event_hash)
        return pair.lower_sample;
    return fabs((double)pair.upper_sample->lane_cycles - (double)block->lane_cycles) <
                   fabs((double)pair.lower_sample->lane_cycles - (double)block->lane_cycles)
               ? pair.upper_sample
               : pair.lower_sample;
}

/* Error diffusion: `rounding_error` carries the events that earlier blocks lost or gained, so that
 * the grid's total event count is preserved. */
static const struct block_features *
select_nearest_by_event_count(struct bracketing_samples pair, const struct block_features *block,
                              double *rounding_error)
{
    const bool is_close =
        pair.upper_sample->event_count <= MAX_DIFFUSION_EVENT_RATIO * block->event_count;
    const double target_event_count = block->event_count + (is_close ? *rounding_error : 0);
    const struct block_features *selected =
        2 * target_event_count >
                (double)pair.lower_sample->event_count + pair.upper_sample->event_count
            ? pair.upper_sample
            : pair.lower_sample;

    *rounding_error += (double)block->event_count - selected->event_count;
    return selected;
}

uint32_t *similarity_match_blocks(struct arena *arena, const struct sorted_log *log,
                                  const struct block_features *samples, uint32_t sample_count)
{
    struct block_features *sorted_by_hash =
        arena_copy(arena, samples, sample_count, sizeof *samples);
    struct block_features *sorted_by_event_count =
        arena_copy(arena, samples, sample_count, sizeof *samples);
    uint32_t *matches = ARENA_NEW(arena, uint32_t, log->summary_count);
    const struct voronoi_regions regions =
        similarity_compute_regions(arena, log, samples, sample_count);
    struct hash_map indices = {};
    double rounding_error = 0;

    qsort(sorted_by_hash, sample_count, sizeof *samples, compare_by_hash);
    qsort(sorted_by_event_count, sample_count, sizeof *samples, compare_by_event_count);
    for (uint32_t i = 0; i < sample_count; i++)
        *hash_map_get_or_insert(arena, &indices, samples[i].summary_index) = i + 1ULL;
    for (uint32_t i = 0; i < log->summary_count; i++) {
        const struct block_features *block = &log->features[i];
        const struct block_features *match = &samples[regions.nearest_sample_indices[i]];

        if (!are_equivalent(match, block))
            match = select_nearest_by_cycles(
                find_bracketing_samples(sorted_by_hash, sample_count, block, compare_by_hash),
                block);
        if (!match)
            match = select_nearest_by_event_count(find_bracketing_samples(sorted_by_event_count,
                                                                          sample_count, block,
                                                                          compare_by_event_count),
                                                  block, &rounding_error);
        matches[i] = (uint32_t)hash_map_get(&indices, match->summary_index) - 1;
    }
    return matches;
}

/* Each block is matched with a completely logged block. A refinement run is needed if the
 * differences in event count add up to more than MAX_MISMATCH_FRACTION of all events, if their
 * signed sum exceeds MAX_BIAS_FRACTION, or if the block with the most events or cycles exceeds its
 * match by more than the respective ratio. */
static constexpr double MAX_MISMATCH_FRACTION = 0.05;
static constexpr double MAX_BIAS_FRACTION = 0.01;
static constexpr double MAX_EVENT_RATIO = 1.15;
static constexpr double MAX_CYCLE_RATIO = 8;

bool similarity_is_sample_representative(struct arena *arena, const struct sorted_log *log)
{
    VEC(struct block_features) complete_blocks = {};
    double total_events = 0;
    double matched_events = 0;
    double mismatched_events = 0;
    uint32_t largest = 0;
    uint32_t slowest = 0;

    VEC_FOR_EACH (block, &log->blocks)
        if (logged_block_is_complete(block))
            VEC_PUSH(arena, &complete_blocks, block->features);
    if (complete_blocks.count == 0)
        return false;

    const uint32_t *matches =
        similarity_match_blocks(arena, log, complete_blocks.items, (uint32_t)complete_blocks.count);
    for (uint32_t i = 0; i < log->summary_count; i++) {
        total_events += log->features[i].event_count;
        matched_events += complete_blocks.items[matches[i]].event_count;
        mismatched_events += fabs((double)log->features[i].event_count -
                                  complete_blocks.items[matches[i]].event_count);
        largest = log->features[i].event_count > log->features[largest].event_count ? i : largest;
        slowest = log->features[i].lane_cycles > log->features[slowest].lane_cycles ? i : slowest;
    }
    return mismatched_events <= MAX_MISMATCH_FRACTION * total_events &&
           fabs(matched_events - total_events) <= MAX_BIAS_FRACTION * total_events &&
           log->features[largest].event_count <=
               MAX_EVENT_RATIO * complete_blocks.items[matches[largest]].event_count &&
           (double)log->features[slowest].lane_cycles <=
               MAX_CYCLE_RATIO * (double)complete_blocks.items[matches[slowest]].lane_cycles;
}
