#include "traces/locality/line_access_set.h"

#include <stdlib.h>

#include "base/arithmetic.h"

/* Progress is quantized to this many steps, which suffices to order accesses and compresses
 * well. */
enum { PROGRESS_STEPS = 256 };

uint64_t line_sample_get_index(struct line_sample sample, uint64_t address)
{
    return (address / LINE_BYTES >> sample.sample_shift) - sample.origin;
}

uint16_t compute_block_progress(uint64_t issued_count, uint64_t total_count)
{
    const uint64_t step =
        MIN(issued_count * PROGRESS_STEPS / MAX(total_count, 1U), PROGRESS_STEPS - 1U);

    return (uint16_t)(step * ((UINT16_MAX + 1) / PROGRESS_STEPS));
}

void line_access_set_reserve(struct line_access_set *set, size_t count)
{
    hash_map_reserve(set->scratch, &set->index_by_hash, count);
    set->accesses.items = ARENA_NEW(set->scratch, struct line_access, count);
    set->accesses.capacity = count;
}

void line_access_set_add(struct line_access_set *set, struct line_access access)
{
    const uint32_t slice =
        access.block_index /
        (uint32_t)divide_round_up(launch_get_block_count(set->launch), GRID_SLICE_COUNT);
    uint64_t *slot = hash_map_get_or_insert(
        set->scratch, &set->index_by_hash,
        hash_add(hash_add(hash_add(0, access.line), slice), access.profile_index));

    if (!*slot) {
        VEC_PUSH(set->scratch, &set->accesses, access);
        *slot = set->accesses.count;
    }
    set->accesses.items[*slot - 1].sector_mask |= access.sector_mask;
}

static int compare_by_block_and_progress(const void *a, const void *b)
{
    const struct line_access *x = a;
    const struct line_access *y = b;

    if (x->block_index != y->block_index)
        return COMPARE(x->block_index, y->block_index);
    if (x->progress != y->progress)
        return COMPARE(x->progress, y->progress);
    if (x->profile_index != y->profile_index)
        return COMPARE(x->profile_index, y->profile_index);
    return x->line != y->line ? COMPARE(x->line, y->line) : COMPARE(x->is_write, y->is_write);
}

/* Accesses that are already in block order only need sorting within each block. */
static void sort_accesses(struct line_access *accesses, size_t count)
{
    bool is_in_block_order = true;

    for (size_t i = 1; i < count; i++)
        is_in_block_order &= accesses[i - 1].block_index <= accesses[i].block_index;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               (!is_in_block_order || accesses[end].block_index == accesses[first].block_index))
            end++;
        qsort(accesses + first, end - first, sizeof *accesses, compare_by_block_and_progress);
    }
}

void line_access_set_finish(struct line_access_set *set, struct arena *arena)
{
    struct launch *launch = set->launch;

    launch->line_access_count = (uint32_t)set->accesses.count;
    launch->line_accesses = arena_copy(arena, set->accesses.items, launch->line_access_count,
                                       sizeof *launch->line_accesses);
    sort_accesses(launch->line_accesses, launch->line_access_count);
}
