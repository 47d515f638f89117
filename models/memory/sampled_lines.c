#include "models/memory/sampled_lines.h"

#include <math.h>

#include "base/arena.h"
#include "base/arithmetic.h"

uint32_t sampled_lines_find_lower_bound(const struct sampled_lines *lines, uint64_t line)
{
    uint32_t low = 0;

    for (uint32_t high = lines->count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;

        if (lines->addresses[middle] < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The address of an accessed line, and the destination for its index. */
struct line_reference {
    uint64_t line;
    uint32_t *line_index;
};

/* A radix sort that skips the digits in which no two lines differ. Returns the sorted copy. */
static struct line_reference *sort_line_references(struct arena *arena, struct line_reference *from,
                                                   size_t count)
{
    enum { DIGIT_BITS = 10, RADIX = 1 << DIGIT_BITS };
    struct line_reference *to = ARENA_NEW(arena, struct line_reference, count);
    uint64_t varying_bits = 0;

    for (size_t i = 0; i < count; i++)
        varying_bits |= from[i].line ^ from[0].line;
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((varying_bits >> shift) % RADIX == 0)
            continue;

        size_t starts[RADIX + 1] = {};
        struct line_reference *const sorted = to;

        for (size_t i = 0; i < count; i++)
            starts[(from[i].line >> shift) % RADIX + 1]++;
        for (int digit = 0; digit < RADIX; digit++)
            starts[digit + 1] += starts[digit];
        for (size_t i = 0; i < count; i++)
            sorted[starts[(from[i].line >> shift) % RADIX]++] = from[i];
        to = from;
        from = sorted;
    }
    return from;
}

/* `first_blocks` is scratch for 1 + a block index per line. It is all zeroes on entry and exit. */
static void mark_grid_wide_lines(struct sampled_lines *lines, uint32_t launch_index,
                                 uint32_t *first_blocks)
{
    const struct launch *launch = &lines->trace->launches[launch_index];
    const uint32_t *line_indices = lines->line_indices[launch_index];

    for (uint32_t i = 0; i < launch->line_access_count; i++) {
        const uint32_t block = launch->line_accesses[i].block_index + 1;
        uint32_t *first = &first_blocks[line_indices[i]];

        if (!*first)
            *first = block;
        lines->is_grid_wide[line_indices[i]] |=
            2 * (int64_t)(block - *first) > launch_get_block_count(launch);
    }
    for (uint32_t i = 0; i < launch->line_access_count; i++)
        first_blocks[line_indices[i]] = 0;
}

static void find_partial_groups(struct sampled_lines *lines)
{
    for (uint32_t i = 0; i < lines->count; i++)
        lines->group_fractions[i] = 1;
    for (uint32_t i = 0; i < lines->trace->launch_count; i++) {
        const struct launch *launch = &lines->trace->launches[i];

        for (uint32_t j = 0; j < launch->line_access_count; j++) {
            const float weight = 1 + launch->line_accesses[j].omitted_weight;
            float *fraction = &lines->group_fractions[lines->line_indices[i][j]];

            *fraction = weight > 0 ? MIN(*fraction, weight) : *fraction;
        }
    }
}

/* `last_launches` holds, for each line, 1 + the index of the last launch that counted the line. */
static struct data_extent measure_extent(const struct sampled_lines *lines, uint32_t launch_index,
                                         uint32_t *last_launches)
{
    const struct launch *launch = &lines->trace->launches[launch_index];
    const uint32_t mark = launch_index + 1;
    double line_count = 0;
    double scaling_line_count = 0;
    double interval_count = 0; /* runs of consecutive sampled lines */

    for (uint32_t i = 0; i < launch->line_access_count; i++) {
        const uint32_t line_index = lines->line_indices[launch_index][i];
        const uint64_t line = lines->addresses[line_index];

        if (last_launches[line_index] == mark ||
            launch->memory_profiles[launch->line_accesses[i].profile_index].space != SPACE_GLOBAL)
            continue;
        last_launches[line_index] = mark;
        line_count++;
        scaling_line_count += !lines->is_grid_wide[line_index];
        interval_count += 1 -
                          (line_index > 0 && last_launches[line_index - 1] == mark &&
                           lines->addresses[line_index - 1] == line - 1) -
                          (line_index + 1 < lines->count && last_launches[line_index + 1] == mark &&
                           lines->addresses[line_index + 1] == line + 1);
    }

    /* A dense array is overcounted by at most one sample at each end, and scattered lines by at
     * most three standard deviations of their count. */
    const double excess_count = fmin(2 * interval_count, 3 * sqrt(line_count));
    const double bytes_per_line = ldexp(LINE_BYTES, (int)lines->trace->sample_shift) *
                                  fmax(1 - excess_count / fmax(line_count, 1), 0);
    return (struct data_extent){ line_count * bytes_per_line, scaling_line_count * bytes_per_line };
}

const struct sampled_lines *l2_index_lines(struct arena *arena, const struct trace *trace)
{
    struct sampled_lines *lines = ARENA_NEW(arena, struct sampled_lines, 1);
    struct arena *scratch = arena_new();
    size_t total = 0;

    for (uint32_t i = 0; i < trace->launch_count; i++)
        total += trace->launches[i].line_access_count;

    struct line_reference *references = ARENA_NEW(scratch, struct line_reference, total);
    lines->trace = trace;
    lines->line_indices = ARENA_NEW(arena, uint32_t *, trace->launch_count);
    total = 0;
    for (uint32_t i = 0; i < trace->launch_count; i++) {
        const struct launch *launch = &trace->launches[i];

        lines->line_indices[i] = ARENA_NEW(arena, uint32_t, launch->line_access_count);
        lines->max_access_count = MAX(lines->max_access_count, launch->line_access_count);
        for (uint32_t j = 0; j < launch->line_access_count; j++)
            references[total++] = (struct line_reference){ launch->line_accesses[j].line,
                                                           &lines->line_indices[i][j] };
    }
    references = sort_line_references(scratch, references, total);
    lines->addresses = ARENA_NEW(arena, uint64_t, total);
    for (size_t i = 0; i < total; i++) {
        lines->count += i == 0 || references[i].line != references[i - 1].line;
        lines->addresses[lines->count - 1] = references[i].line;
        *references[i].line_index = lines->count - 1;
    }

    lines->group_fractions = ARENA_NEW(arena, float, lines->count);
    find_partial_groups(lines);

    uint32_t *first_blocks = ARENA_NEW(scratch, uint32_t, lines->count);
    lines->is_grid_wide = ARENA_NEW(arena, bool, lines->count);
    for (uint32_t i = 0; i < trace->launch_count; i++)
        mark_grid_wide_lines(lines, i, first_blocks);

    uint32_t *last_launches = ARENA_NEW(scratch, uint32_t, lines->count);
    lines->extents = ARENA_NEW(arena, struct data_extent, trace->launch_count);
    for (uint32_t i = 0; i < trace->launch_count; i++)
        lines->extents[i] = measure_extent(lines, i, last_launches);
    arena_free(scratch);
    return lines;
}

double l2_get_footprint_bytes(const struct sampled_lines *lines)
{
    return ldexp((double)lines->count * LINE_BYTES, (int)lines->trace->sample_shift);
}

struct data_extent l2_get_launch_extent(const struct sampled_lines *lines, uint32_t launch_index)
{
    return lines->extents[launch_index];
}
