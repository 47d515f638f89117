/* Closed-form memory profiles for a sketch's memory items. Every request starts at a new sector,
 * and the lanes on one side of a branch access consecutive elements. */
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/sketch/stages.h"

/* Lanes more than 2 x GAP_BYTES apart access neither the same nor adjacent 256-byte blocks; see
 * struct warp_request. */
enum { GAP_BYTES = 256 };

/* The bytes by which each lane advances the pattern, excluding skipped lines. */
static int64_t get_lane_pitch_bytes(const struct sketch_item *item)
{
    return MIN(item->stride_bytes, LINE_BYTES);
}

/* The number of distinct addresses before the pattern wraps. */
static int64_t count_distinct_addresses(const struct sketch_item *item)
{
    return item->footprint_bytes && item->stride_bytes
               ? divide_round_up(item->footprint_bytes, item->stride_bytes)
               : INT64_MAX;
}

static double compute_wrap_bytes(const struct sketch_item *item)
{
    if (!item->footprint_bytes)
        return INFINITY;
    return round_up(item->stride_bytes ? count_distinct_addresses(item) * get_lane_pitch_bytes(item)
                                       : item->footprint_bytes,
                    SECTOR_BYTES);
}

struct access_pattern access_pattern_create(const struct sketch_item *item, double iteration_count,
                                            uint32_t thread_count)
{
    const int last_lane_count =
        MIN((int)(thread_count % WARP_LANES) - item->first_lane, item->lane_count);
    struct access_pattern pattern = {
        .item = item,
        .iteration_count = iteration_count,
        .warp_shapes = { { .warp_count = thread_count / WARP_LANES,
                           .lane_count = item->lane_count },
                         { .warp_count = last_lane_count > 0, .lane_count = last_lane_count } },
        .wrap_bytes = compute_wrap_bytes(item),
    };

    for (size_t i = 0; i < COUNT_OF(pattern.warp_shapes); i++) {
        const int64_t bytes =
            MAX(pattern.warp_shapes[i].lane_count * get_lane_pitch_bytes(item), 1);

        pattern.warp_shapes[i].span_bytes = fmin(round_up(bytes, SECTOR_BYTES), pattern.wrap_bytes);
        pattern.iteration_bytes +=
            pattern.warp_shapes[i].warp_count * pattern.warp_shapes[i].span_bytes;
    }
    return pattern;
}

/* The number of sectors or lines that a block requests in one iteration. */
static double count_iteration_units(const struct access_pattern *pattern, int unit_bytes)
{
    double unit_count = 0;

    for (size_t i = 0; i < COUNT_OF(pattern->warp_shapes); i++)
        unit_count += pattern->warp_shapes[i].warp_count *
                      ceil(pattern->warp_shapes[i].span_bytes / unit_bytes);
    return unit_count;
}

double access_pattern_count_lines(const struct access_pattern *pattern)
{
    return pattern->item->space == SPACE_GLOBAL ? count_iteration_units(pattern, LINE_BYTES) : 0;
}

static struct warp_request build_request(const struct sketch_item *item, int warp_count,
                                         int lane_count)
{
    const int64_t stride =
        MIN(item->stride_bytes, GAP_BYTES + GAP_BYTES + item->stride_bytes % GAP_BYTES);
    struct warp_request request = { .weight = warp_count };

    for (int i = 0; i < lane_count; i++) {
        request.lane_mask |= 1U << (item->first_lane + i);
        request.offsets[item->first_lane + i] = i % count_distinct_addresses(item) * stride;
    }
    return request;
}

static void add_reuse_distance(struct reuse_histogram *reuse, double line_count, double fraction)
{
    reuse->distance_fractions[(int)fmin(log2(fmax(line_count, 1)), REUSE_BUCKET_COUNT - 1)] +=
        fraction;
}

/* Adds the pattern's reuse fractions, times `weight`. `predecessor` is an earlier pattern over the
 * same bytes, or NULL. */
static void add_reuse(struct reuse_histogram *reuse, const struct access_pattern *pattern,
                      const struct access_pattern *predecessor, int unit_bytes, double weight)
{
    const double block_bytes = pattern->iteration_count * pattern->iteration_bytes;
    const double requested_count = count_iteration_units(pattern, unit_bytes);
    const double distinct_per_iteration =
        ceil(fmin(pattern->iteration_bytes, pattern->wrap_bytes) / unit_bytes);
    const double distinct_per_block = ceil(fmin(block_bytes, pattern->wrap_bytes) / unit_bytes);
    const double cold_fraction = distinct_per_block / (pattern->iteration_count * requested_count),
                 hit_on_miss_fraction = 1 - distinct_per_iteration / requested_count;
    /* The remaining accesses reuse either the previous traversal or the line that the previous
     * iteration partly accessed. */
    const double reuse_iteration_count =
        block_bytes > pattern->wrap_bytes ? fmax(pattern->wrap_bytes / pattern->iteration_bytes, 1)
                                          : 1;

    reuse->hit_on_miss_fraction += weight * hit_on_miss_fraction;
    add_reuse_distance(reuse,
                       reuse_iteration_count * pattern->loop_line_count / pattern->iteration_count,
                       weight * fmax(1 - cold_fraction - hit_on_miss_fraction, 0));
    if (predecessor)
        add_reuse_distance(reuse, pattern->preceding_line_count - predecessor->preceding_line_count,
                           weight * cold_fraction);
    else
        reuse->cold_fraction += weight * cold_fraction;
}

/* Blocks start at multiples of g = gcd(a block's bytes, the array's bytes), so two of them access a
 * sector in the same iteration with probability max(g, an iteration's bytes) / the array's bytes.
 */
static double compute_skewed_sharing_fraction(const struct access_pattern *pattern)
{
    const double block_bytes = pattern->iteration_count * pattern->iteration_bytes;
    double divisor = pattern->wrap_bytes;

    for (double remainder = fmod(block_bytes, divisor); remainder > 0;) {
        const double next_remainder = fmod(divisor, remainder);

        divisor = remainder;
        remainder = next_remainder;
    }
    return 1 -
           fmin(fmax(divisor, pattern->iteration_bytes) / fmin(block_bytes, pattern->wrap_bytes),
                1);
}

/* If the grid traverses the array p times, about p blocks access each sector. For p < 2, two blocks
 * access the part that the second traversal covers. */
static void add_sharing(struct memory_profile *profile, const struct access_pattern *pattern,
                        double block_count)
{
    const double traversal_count =
        block_count * pattern->iteration_count * pattern->iteration_bytes / pattern->wrap_bytes;

    if (block_count < 2 || traversal_count <= 1)
        return;

    profile->skewed_sharing_fraction = compute_skewed_sharing_fraction(pattern);

    const double bucket = round(-log2(fmin(fmax(traversal_count - 1, 1) / (block_count - 1), 1)));
    if (bucket < SHARING_BUCKET_COUNT)
        profile->sharing_fractions[(int)bucket] =
            fmin(2 * (traversal_count - 1) / traversal_count, 1);
}

static double compute_hottest_unit_fraction(const struct access_pattern *pattern,
                                            double block_count)
{
    const struct sketch_item *item = pattern->item;
    const double accessed_bytes = fmin(
        block_count * pattern->iteration_count * pattern->iteration_bytes, pattern->wrap_bytes);
    const bool wraps = accessed_bytes == pattern->wrap_bytes && item->stride_bytes;

    return fmin(ATOMIC_UNIT_BYTES /
                    (wraps ? (double)count_distinct_addresses(item) * get_lane_pitch_bytes(item)
                           : accessed_bytes),
                1);
}

static struct memory_profile build_memory_profile(struct arena *arena,
                                                  const struct access_pattern *pattern,
                                                  const struct access_pattern *predecessor,
                                                  double block_count)
{
    const struct sketch_item *item = pattern->item;
    struct memory_profile profile = { .instruction_index = item->first_instruction,
                                      .space = item->space,
                                      .requests = ARENA_NEW(arena, struct warp_request,
                                                            COUNT_OF(pattern->warp_shapes)) };

    for (size_t i = 0; i < COUNT_OF(pattern->warp_shapes); i++)
        if (pattern->warp_shapes[i].warp_count)
            profile.requests[profile.request_count++] = build_request(
                item, pattern->warp_shapes[i].warp_count, pattern->warp_shapes[i].lane_count);
    if (item->space != SPACE_GLOBAL)
        return profile;
    add_reuse(&profile.sector_reuse, pattern, predecessor, SECTOR_BYTES, 1);
    add_sharing(&profile, pattern, block_count);
    if (item->op == OP_ATOMIC || item->op == OP_REDUCE ||
        (item->op == OP_STORE && item->footprint_bytes))
        profile.hottest_unit_fraction = compute_hottest_unit_fraction(pattern, block_count);
    return profile;
}

/* Equal for patterns in which each block accesses the same bytes. */
static uint64_t hash_access_pattern(const struct access_pattern *pattern)
{
    const double key[] = { pattern->item->array_number, pattern->item->stride_bytes,
                           pattern->iteration_count, pattern->iteration_bytes,
                           pattern->wrap_bytes };
    uint64_t words[COUNT_OF(key)], hash = 0;

    memcpy(words, key, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        hash = hash_add(hash, words[i]);
    return hash;
}

void sketch_add_memory_profiles(struct arena *arena, access_pattern_list patterns,
                                struct launch *launch)
{
    struct hash_map latest_by_hash = {}; /* from hash_access_pattern() to 1 + an index */
    double line_count = 0;

    VEC_FOR_EACH (pattern, &patterns)
        line_count += pattern->iteration_count * access_pattern_count_lines(pattern);
    launch->memory_profiles = ARENA_NEW(arena, struct memory_profile, patterns.count);
    VEC_FOR_EACH (pattern, &patterns) {
        uint64_t *slot =
            hash_map_get_or_insert(arena, &latest_by_hash, hash_access_pattern(pattern));
        const struct access_pattern *predecessor = *slot ? &patterns.items[*slot - 1] : nullptr;

        launch->memory_profiles[launch->memory_profile_count++] =
            build_memory_profile(arena, pattern, predecessor, launch_get_block_count(launch));
        *slot = launch->memory_profile_count;
        if (pattern->item->space == SPACE_GLOBAL)
            add_reuse(&launch->line_reuse, pattern, predecessor, LINE_BYTES,
                      pattern->iteration_count * access_pattern_count_lines(pattern) / line_count);
    }
}
