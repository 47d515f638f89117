/* Generates a sketch's accesses to sampled lines. Two kinds of access are omitted and counted in
 * omitted_weight, so that a few thousand accesses sample any launch finely:
 *
 *   - In each traversal of an array, the lines beyond MAX_SAMPLED_BYTES, which exceeds any L2.
 *   - Of many traversals, all but the first few and the last; see compute_traversal_weight().
 *
 * An array that ends within a group of 2^shift lines gives that group's sample a weight below 1.
 */
#include <math.h>
#include <stdlib.h>

#include "base/arithmetic.h"
#include "traces/sketch/stages.h"

enum { LINE_ACCESS_BUDGET = 4096, MAX_SAMPLED_TRAVERSALS = 8, MAX_SAMPLED_BYTES = 1 << 30 };

struct line_sampling_plan {
    double traversal_count; /* at least 1 */
    double line_count;      /* sampled lines per traversal; fractional if the last is partial */
    int kept_line_count, kept_traversal_count;
};

static double get_bytes_per_sample(uint32_t shift)
{
    return ldexp(LINE_BYTES, (int)shift);
}

static int count_kept_lines(double bytes, uint32_t shift)
{
    return (int)ceil(fmin(bytes, MAX_SAMPLED_BYTES) / get_bytes_per_sample(shift));
}

static struct line_sampling_plan plan_line_sampling(const struct access_pattern *pattern,
                                                    const struct launch *launch, uint32_t shift)
{
    const double accessed_bytes =
        launch_get_block_count(launch) * pattern->iteration_count * pattern->iteration_bytes;
    const double traversal_bytes = fmin(accessed_bytes, pattern->wrap_bytes);

    if (pattern->item->space != SPACE_GLOBAL)
        return (struct line_sampling_plan){};
    return (struct line_sampling_plan){
        .traversal_count = accessed_bytes / traversal_bytes,
        .line_count = ldexp(ceil(traversal_bytes / LINE_BYTES), -(int)shift),
        .kept_line_count = count_kept_lines(traversal_bytes, shift),
        .kept_traversal_count =
            (int)fmin(ceil(accessed_bytes / traversal_bytes), MAX_SAMPLED_TRAVERSALS)
    };
}

static size_t count_max_accesses(access_pattern_list patterns, const struct launch *launch,
                                 uint32_t shift)
{
    size_t count = 0;

    VEC_FOR_EACH (pattern, &patterns) {
        const struct line_sampling_plan sampling = plan_line_sampling(pattern, launch, shift);

        count += (size_t)sampling.kept_line_count * sampling.kept_traversal_count;
    }
    return count;
}

uint32_t sketch_compute_launch_shift(access_pattern_list patterns, const struct launch *launch)
{
    uint32_t shift = 0;

    /* At any shift, each pattern needs one access per traversal. */
    while (count_max_accesses(patterns, launch, shift) >
           LINE_ACCESS_BUDGET + MAX_SAMPLED_TRAVERSALS * patterns.count)
        shift++;
    return shift;
}

uint32_t sketch_compute_copy_shift(int64_t bytes)
{
    uint32_t shift = 0;

    while (count_kept_lines(bytes, shift) > LINE_ACCESS_BUDGET)
        shift++;
    return shift;
}

/* A line access and its position in its pattern, from 0 to 1, which breaks ties in sorting. */
struct ordered_line_access {
    struct line_access access;
    double pattern_fraction;
};

typedef VEC(struct ordered_line_access) ordered_line_access_list;

/* A streaming pattern assigns each access to the block and progress at which it occurs. In a
 * pattern that wraps, block_index and progress increase together, so that the traversals stay in
 * order however many blocks run concurrently. */
static struct ordered_line_access assign_block_and_progress(struct line_access access,
                                                            const struct access_pattern *pattern,
                                                            bool wraps, double block_count,
                                                            double pattern_fraction)
{
    const double block = fmin(floor(pattern_fraction * block_count), block_count - 1);
    const double loop_fraction = wraps ? pattern_fraction : pattern_fraction * block_count - block;
    const double progress =
        pattern->start_fraction + loop_fraction * (pattern->end_fraction - pattern->start_fraction);

    access.block_index = (uint32_t)block;
    access.progress = (uint16_t)fmin(progress * (UINT16_MAX + 1), UINT16_MAX);
    return (struct ordered_line_access){ access, pattern_fraction };
}

/* Only the sector count matters, so a strided pattern uses the first sectors of the line. */
static uint8_t compute_sector_mask(const struct access_pattern *pattern)
{
    const int64_t stride = MAX(pattern->item->stride_bytes, SECTOR_BYTES);
    const double sector_count =
        fmin(divide_round_up(LINE_BYTES, stride), pattern->wrap_bytes / SECTOR_BYTES);

    return (1 << (int)sector_count) - 1;
}

/* Returns the number of traversals that the kept traversal `index` represents. The first is cold
 * and counts once. The next ones have the true reuse distance, and represent the omitted ones. The
 * last two are separated by the omitted ones, so an eviction between them is an artefact: the
 * write-back of the first and the read miss of the second have no weight. The last one leaves the
 * cache in the launch's final state. */
static double compute_traversal_weight(double traversal_count, int index, bool is_write)
{
    enum { STEADY_TRAVERSAL_COUNT = MAX_SAMPLED_TRAVERSALS - 3 };
    const double last_weight = is_write ? 1 : 0;

    if (traversal_count <= MAX_SAMPLED_TRAVERSALS || index == 0)
        return 1;
    if (index <= STEADY_TRAVERSAL_COUNT)
        return (traversal_count - 1 - last_weight) / STEADY_TRAVERSAL_COUNT;
    return index == MAX_SAMPLED_TRAVERSALS - 1 ? last_weight : 0;
}

/* Returns the number of groups of 2^shift lines that the kept line `index` represents. */
static double compute_line_weight(const struct line_sampling_plan *plan, int index)
{
    return plan->line_count > plan->kept_line_count ? plan->line_count / plan->kept_line_count
                                                    : fmin(plan->line_count - index, 1);
}

static void sample_access_pattern(struct arena *arena, const struct access_pattern *pattern,
                                  uint32_t profile_index, const struct launch *launch,
                                  uint32_t shift, ordered_line_access_list *accesses)
{
    const struct line_sampling_plan plan = plan_line_sampling(pattern, launch, shift);
    const double spacing = fmax((double)pattern->item->stride_bytes / LINE_BYTES, 1);
    struct line_access access = { .profile_index = profile_index,
                                  .sector_mask = compute_sector_mask(pattern),
                                  .is_write = pattern->item->op != OP_LOAD };

    for (int i = 0; i < plan.kept_traversal_count; i++) {
        const bool omits_traversals = plan.traversal_count > MAX_SAMPLED_TRAVERSALS,
                   is_last = i == MAX_SAMPLED_TRAVERSALS - 1;
        const double traversal = omits_traversals && is_last ? plan.traversal_count - 1 : i;
        const double weight = compute_traversal_weight(plan.traversal_count, i, access.is_write);
        const int count = (int)ceil(plan.kept_line_count * fmin(plan.traversal_count - i, 1));

        for (int k = 0; k < count; k++) {
            const double pattern_fraction =
                fmin((traversal + (k + 0.5) / ceil(plan.line_count)) / plan.traversal_count, 1);

            /* trace_verify() rejects any launch large enough to reach this bound. */
            access.omitted_weight = fmin(weight * compute_line_weight(&plan, k) - 1, 1e30);
            access.line =
                sketch_get_array_base_line(pattern->item->array_number) + (uint64_t)(k * spacing);
            VEC_PUSH(arena, accesses,
                     assign_block_and_progress(access, pattern, plan.traversal_count > 1,
                                               launch_get_block_count(launch), pattern_fraction));
        }
    }
}

static int compare_by_block_and_progress(const void *left, const void *right)
{
    const struct ordered_line_access *a = left, *b = right;

    if (a->access.block_index != b->access.block_index)
        return COMPARE(a->access.block_index, b->access.block_index);
    if (a->access.progress != b->access.progress)
        return COMPARE(a->access.progress, b->access.progress);
    if (a->pattern_fraction != b->pattern_fraction)
        return COMPARE(a->pattern_fraction, b->pattern_fraction);
    if (a->access.profile_index != b->access.profile_index)
        return COMPARE(a->access.profile_index, b->access.profile_index);
    return COMPARE(a->access.line, b->access.line);
}

/* Returns the sum of the arrays' footprints, plus one iteration of the widest item without a
 * footprint. Such items describe accesses that miss, for which a real kernel could reuse one buffer
 * in every iteration. */
static struct data_extent compute_data_extent(struct arena *scratch, access_pattern_list patterns,
                                              const struct launch *launch)
{
    struct hash_map array_bytes = {};
    double footprint_bytes = 0;
    double stream_bytes = 0;

    VEC_FOR_EACH (pattern, &patterns) {
        if (pattern->item->space != SPACE_GLOBAL)
            continue;

        uint64_t *bytes =
            hash_map_get_or_insert(scratch, &array_bytes, hash_add(0, pattern->item->array_number));
        const uint64_t new_bytes = MAX(*bytes, (uint64_t)pattern->item->footprint_bytes);
        footprint_bytes += (double)(new_bytes - *bytes);
        *bytes = new_bytes;
    }
    VEC_FOR_EACH (pattern, &patterns)
        if (pattern->item->space == SPACE_GLOBAL &&
            *hash_map_get_or_insert(scratch, &array_bytes,
                                    hash_add(0, pattern->item->array_number)) == 0)
            stream_bytes = fmax(stream_bytes,
                                (double)launch_get_block_count(launch) * pattern->iteration_bytes);
    return (struct data_extent){ footprint_bytes + stream_bytes, stream_bytes };
}

void sketch_add_line_accesses(struct arena *arena, access_pattern_list patterns,
                              uint32_t sample_shift, struct launch *launch)
{
    struct arena *scratch = arena_new();
    ordered_line_access_list accesses = {};

    for (uint32_t profile_index = 0; profile_index < patterns.count; profile_index++)
        sample_access_pattern(scratch, &patterns.items[profile_index], profile_index, launch,
                              sample_shift, &accesses);
    if (accesses.count)
        qsort(accesses.items, accesses.count, sizeof *accesses.items,
              compare_by_block_and_progress);
    launch->sketch_extent = compute_data_extent(scratch, patterns, launch);
    launch->line_accesses = ARENA_NEW(arena, struct line_access, accesses.count);
    VEC_FOR_EACH (ordered, &accesses)
        launch->line_accesses[launch->line_access_count++] = ordered->access;
    arena_free(scratch);
}
