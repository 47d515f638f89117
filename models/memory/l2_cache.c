#include "models/memory/l2_cache.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"

enum {
    MAX_LIST_COUNT = 8, /* the resolution of the curve of hit rate against footprint */
    MIN_LIST_LINES = 8, /* a shorter list would evict by conflict what the whole cache keeps */
    LINE_SECTOR_COUNT = LINE_BYTES / SECTOR_BYTES,
    ALL_SECTORS = (1 << LINE_SECTOR_COUNT) - 1,
    PROGRESS_RANGE = UINT16_MAX + 1, /* a block's duration, in units of line_access.progress */
};

static constexpr uint32_t FIBONACCI_MULTIPLIER = 0x9e3779b9; /* 2^32 / the golden ratio */

/* A node of an LRU list. The entries after the last line are the list heads. */
struct l2_line {
    uint32_t lru_newer_index, lru_older_index;
    uint8_t valid_sectors,
        dirty_sectors;           /* sector masks; a line with no valid sector is in no list */
    uint32_t last_launch_number; /* 1-based number of the last launch that accessed the line */
    uint32_t last_block_index;   /* the accessing block of that launch */
    uint16_t last_progress;
    bool is_unread;     /* not read since it was fetched or written */
    bool is_host_copy;  /* copied from the host, and not accessed since */
    float write_weight; /* number of writes that the latest write represents */
};

struct l2_cache {
    const struct sampled_lines *lines;
    struct l2_line *entries;
    uint32_t list_count;               /* a power of two */
    double free_lines[MAX_LIST_COUNT]; /* in sampled lines */
    double grid_scale;
    uint32_t launch_count;
    int64_t copy_bytes;
    double open_row_progress;
    uint8_t fetched_sectors[ALL_SECTORS + 1]; /* sector mask fetched for each mask requested */
    uint32_t *access_order, *bucket_starts;   /* scratch for sort_accesses_by_time() */
    struct dram_traffic writebacks;
};

static double get_lines_per_sample(const struct l2_cache *l2)
{
    return (double)(1ULL << l2->lines->trace->sample_shift);
}

struct l2_cache *l2_new(struct arena *arena, const struct card *card,
                        const struct sampled_lines *lines, double grid_scale)
{
    struct l2_cache *l2 = ARENA_NEW(arena, struct l2_cache, 1);
    const double spread = card->l2.keeps_none_share - card->l2.keeps_all_share;
    const int sectors_per_access =
        (int)MIN(divide_round_up(card->dram.access_bytes, SECTOR_BYTES), LINE_SECTOR_COUNT);

    l2->lines = lines;
    l2->list_count = MAX_LIST_COUNT;
    while (l2->list_count > 1 && (card->l2.bytes / LINE_BYTES >> lines->trace->sample_shift) <
                                     (int64_t)l2->list_count * MIN_LIST_LINES)
        l2->list_count /= 2;
    l2->grid_scale = grid_scale;
    l2->copy_bytes = card->l2.copy_bytes;
    l2->open_row_progress = card->model.dram.open_row_progress * PROGRESS_RANGE;
    l2->entries = ARENA_NEW(arena, struct l2_line, lines->count + l2->list_count);
    l2->access_order = ARENA_NEW(arena, uint32_t, lines->max_access_count);
    l2->bucket_starts = ARENA_NEW(arena, uint32_t, lines->max_access_count + 2);
    for (uint32_t list = 0; list < l2->list_count; list++) {
        const uint32_t head = lines->count + list;
        const double capacity_fraction =
            card->l2.keeps_all_share + spread * (list + 0.5) / l2->list_count;

        l2->entries[head] = (struct l2_line){ .lru_newer_index = head, .lru_older_index = head };
        l2->free_lines[list] = capacity_fraction * (double)card->l2.bytes / LINE_BYTES /
                               get_lines_per_sample(l2) / l2->list_count;
    }
    for (int mask = 0; mask <= ALL_SECTORS; mask++)
        for (int first = 0; first < LINE_SECTOR_COUNT; first += sectors_per_access)
            if (mask & ((1 << sectors_per_access) - 1) << first)
                l2->fetched_sectors[mask] |= ((1 << sectors_per_access) - 1) << first & ALL_SECTORS;
    return l2;
}

static double get_line_weight(const struct l2_cache *l2, uint32_t line_index)
{
    return l2->lines->is_grid_wide[line_index] ? 1 : l2->grid_scale;
}

/* Returns the capacity that a line occupies, in sampled lines. */
static double get_line_size(const struct l2_cache *l2, uint32_t line_index)
{
    return get_line_weight(l2, line_index) * l2->lines->group_fractions[line_index];
}

/* Fibonacci hashing rotates the assignment for each group of lines, so that strided accesses do not
 * concentrate on one list. */
static uint32_t get_list_index(const struct l2_cache *l2, uint32_t line_index)
{
    return (line_index + (line_index / MAX_LIST_COUNT * FIBONACCI_MULTIPLIER >> 24)) &
           (l2->list_count - 1);
}

/* Without a target option, __builtin_popcount() is a library call. */
static int count_sectors(uint8_t sector_mask)
{
    static const uint8_t counts[ALL_SECTORS + 1] = {
        0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4
    };

    return counts[sector_mask];
}

static inline void add_traffic(const struct l2_cache *l2, struct dram_traffic *traffic,
                               uint32_t line_index, uint8_t sectors, double weight)
{
    const double line_count = weight * get_line_weight(l2, line_index) * get_lines_per_sample(l2);

    traffic->line_count += line_count;
    traffic->bytes += line_count * SECTOR_BYTES * count_sectors(l2->fetched_sectors[sectors]);
    traffic->used_bytes += line_count * SECTOR_BYTES * count_sectors(sectors);
}

static inline void unlink_line(struct l2_cache *l2, uint32_t line_index)
{
    const struct l2_line *entry = &l2->entries[line_index];

    l2->entries[entry->lru_newer_index].lru_older_index = entry->lru_older_index;
    l2->entries[entry->lru_older_index].lru_newer_index = entry->lru_newer_index;
    l2->free_lines[get_list_index(l2, line_index)] += get_line_size(l2, line_index);
}

static inline void evict_lines(struct l2_cache *l2, uint32_t list, double required_lines)
{
    const uint32_t head = l2->lines->count + list;

    while (l2->free_lines[list] < required_lines && l2->entries[head].lru_newer_index != head) {
        const uint32_t oldest = l2->entries[head].lru_newer_index;
        struct l2_line *entry = &l2->entries[oldest];

        if (entry->dirty_sectors)
            add_traffic(l2, &l2->writebacks, oldest, entry->dirty_sectors, entry->write_weight);
        unlink_line(l2, oldest);
        entry->valid_sectors = entry->dirty_sectors = 0;
    }
}

[[gnu::always_inline]]
static inline void access_line(struct l2_cache *l2, uint32_t line_index, uint8_t sectors,
                               bool is_write, float weight)
{
    const uint32_t list = get_list_index(l2, line_index);
    const uint32_t head = l2->lines->count + list;
    struct l2_line *entry = &l2->entries[line_index];

    if (entry->valid_sectors)
        unlink_line(l2, line_index);
    entry->valid_sectors |= sectors;
    entry->is_host_copy = false;
    if (is_write) {
        entry->dirty_sectors |= sectors;
        entry->is_unread = true;
        entry->write_weight = weight;
    }
    entry->lru_newer_index = head;
    entry->lru_older_index = l2->entries[head].lru_older_index;
    l2->entries[entry->lru_older_index].lru_newer_index = line_index;
    l2->entries[head].lru_older_index = line_index;
    l2->free_lines[list] -= get_line_size(l2, line_index);
    evict_lines(l2, list, 0);
}

/* Counting sort of the launch's line accesses into l2->access_order, by time in units of a block's
 * duration. The blocks of a single wave start together; in a larger grid, block starts are uniform
 * at one wave per block duration. */
static void sort_accesses_by_time(struct l2_cache *l2, const struct launch *launch,
                                  double resident_block_count)
{
    const uint32_t count = launch->line_access_count;
    const double block_count = (double)launch_get_block_count(launch);
    const double wave_count = block_count * l2->grid_scale / resident_block_count;
    const double last_start = wave_count * MIN(MAX(wave_count - 1, 0.0), 1.0);
    const double per_block = last_start / block_count * count / (last_start + 1);
    const double per_progress = count / (last_start + 1) / PROGRESS_RANGE;

    memset(l2->bucket_starts, 0, (count + 2) * sizeof *l2->bucket_starts);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            const struct line_access *access = &launch->line_accesses[i];
            const uint32_t slot =
                (uint32_t)(access->block_index * per_block + access->progress * per_progress);

            if (pass == 0)
                l2->bucket_starts[slot + 1]++;
            else
                l2->access_order[l2->bucket_starts[slot]++] = i;
        }
        for (uint32_t slot = 0; pass == 0 && slot < count; slot++)
            l2->bucket_starts[slot + 1] += l2->bucket_starts[slot];
    }
}

static void read_line(struct l2_cache *l2, uint32_t line_index, const struct line_access *access,
                      struct dram_traffic *reads)
{
    struct l2_line *entry = &l2->entries[line_index];
    const uint8_t absent = access->sector_mask & ~entry->valid_sectors;

    if (absent) {
        const double line_count = reads->line_count;

        add_traffic(l2, reads, line_index, absent, 1 + access->omitted_weight);
        /* The DRAM row is still open if the same block has just fetched other sectors of the line,
         * so the access does not count as another line. */
        if (entry->is_unread && entry->valid_sectors &&
            entry->last_launch_number == l2->launch_count &&
            entry->last_block_index == access->block_index &&
            abs(access->progress - entry->last_progress) < l2->open_row_progress)
            reads->line_count = line_count;
        access_line(l2, line_index, l2->fetched_sectors[absent], false, 0);
    } else if (entry->is_unread) {
        const double line_count = get_line_size(l2, line_index) * get_lines_per_sample(l2);

        reads->first_hit_count += line_count;
        reads->host_copy_hit_count += entry->is_host_copy ? line_count : 0;
    }
    entry->is_unread = absent != 0;
}

/* A line that is dirty at the end of a launch occupies the capacity of one group, so the omitted
 * lines that it represents have been evicted. */
static void write_back_omitted_lines(struct l2_cache *l2, uint32_t launch_index)
{
    const struct launch *launch = &l2->lines->trace->launches[launch_index];

    for (uint32_t i = 0; i < launch->line_access_count; i++) {
        if (launch->line_accesses[i].omitted_weight <= 0)
            continue;

        const uint32_t line_index = l2->lines->line_indices[launch_index][i];
        struct l2_line *entry = &l2->entries[line_index];
        if (entry->dirty_sectors && entry->write_weight > 1) {
            add_traffic(l2, &l2->writebacks, line_index, entry->dirty_sectors,
                        entry->write_weight - 1);
            entry->write_weight = 1;
        }
    }
}

void l2_simulate_launch(struct l2_cache *l2, uint32_t launch_index, double resident_block_count,
                        struct launch_misses *misses)
{
    const struct launch *launch = &l2->lines->trace->launches[launch_index];
    const struct instruction *code = l2->lines->trace->kernels[launch->kernel_index].code;
    double first_read_count = 0, cold_read_count = 0;

    memset(misses->reads, 0, launch->memory_profile_count * sizeof *misses->reads);
    misses->store_misses = l2->writebacks = (struct dram_traffic){};
    l2->launch_count++;
    sort_accesses_by_time(l2, launch, resident_block_count);
    for (uint32_t i = 0; i < launch->line_access_count; i++) {
        const struct line_access *access = &launch->line_accesses[l2->access_order[i]];
        const uint32_t line_index = l2->lines->line_indices[launch_index][l2->access_order[i]];
        struct l2_line *entry = &l2->entries[line_index];

        if (code[launch->memory_profiles[access->profile_index].instruction_index].op != OP_STORE) {
            first_read_count += entry->last_launch_number != l2->launch_count;
            cold_read_count +=
                entry->last_launch_number != l2->launch_count && !entry->valid_sectors;
            read_line(l2, line_index, access, &misses->reads[access->profile_index]);
        } else if (access->sector_mask & ~entry->valid_sectors) {
            add_traffic(l2, &misses->store_misses, line_index,
                        access->sector_mask & ~entry->valid_sectors, 1 + access->omitted_weight);
        }
        entry->last_launch_number = l2->launch_count;
        entry->last_block_index = access->block_index;
        entry->last_progress = access->progress;
        access_line(l2, line_index, access->sector_mask, access->is_write,
                    1 + access->omitted_weight);
    }
    write_back_omitted_lines(l2, launch_index);
    misses->writebacks = l2->writebacks;
    misses->cold_fraction = cold_read_count / MAX(first_read_count, 1.0);
}

struct line_range {
    uint32_t first, end;          /* line indices */
    double unaccessed_line_count; /* in sampled lines; no kernel accesses them */
};

static struct line_range find_line_range(const struct l2_cache *l2, uint64_t first_line,
                                         int64_t bytes)
{
    const double span = (double)bytes / LINE_BYTES / get_lines_per_sample(l2);

    if (first_line == NO_LINE)
        return (struct line_range){};

    const uint32_t first = sampled_lines_find_lower_bound(l2->lines, first_line);
    const uint32_t end =
        MAX(sampled_lines_find_lower_bound(l2->lines, first_line + (uint64_t)ceil(span)), first);
    return (struct line_range){ first, end, span - (end - first) };
}

static void access_range(struct l2_cache *l2, struct line_range range, bool writes)
{
    for (uint32_t list = 0; list < l2->list_count; list++)
        evict_lines(l2, list, range.unaccessed_line_count * l2->grid_scale / l2->list_count);
    for (uint32_t line_index = range.first; line_index < range.end; line_index++)
        access_line(l2, line_index, ALL_SECTORS, writes, l2->lines->group_fractions[line_index]);
}

/* Unless `is_small`, lines from the host only use free capacity or evict other host copies. */
static void insert_host_copy(struct l2_cache *l2, struct line_range range, bool is_small)
{
    for (uint32_t line_index = range.first; line_index < range.end; line_index++) {
        const uint32_t list = get_list_index(l2, line_index);
        struct l2_line *entry = &l2->entries[line_index];

        if (entry->valid_sectors)
            unlink_line(l2, line_index);
        entry->valid_sectors = entry->dirty_sectors = 0;
        if (is_small || l2->free_lines[list] >= get_line_size(l2, line_index) ||
            l2->entries[l2->entries[l2->lines->count + list].lru_newer_index].is_host_copy) {
            access_line(l2, line_index, ALL_SECTORS, false, 0);
            entry->is_unread = entry->is_host_copy = true;
        }
    }
}

void l2_simulate_transfer(struct l2_cache *l2, const struct trace_node *node)
{
    const struct line_range target = find_line_range(l2, node->destination_line, node->bytes);

    if (node->kind == NODE_COPY_ON_DEVICE)
        access_range(l2, find_line_range(l2, node->source_line, node->bytes), false);
    if (node->kind == NODE_COPY_TO_DEVICE || node->kind == NODE_COPY_FROM_PEER)
        insert_host_copy(l2, target,
                         (double)node->bytes * l2->grid_scale <= (double)l2->copy_bytes);
    else
        access_range(l2, target, true);
}
