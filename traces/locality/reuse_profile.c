#include "traces/locality/reuse_profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/locality/request_clustering.h"

enum {
    MAX_WARPS = 32,
    /* Reuse is profiled in at least MIN_PROFILED_BLOCKS blocks, and then until SECTOR_BUDGET
     * sectors have been recorded. */
    MIN_PROFILED_BLOCKS = 4,
    SECTOR_BUDGET = 1 << 20,
    /* Fractions are quantized to this many steps, which makes a trace much smaller. */
    FRACTION_STEPS = 4096,
};

struct reuse_counts {
    double cold_weight, hit_on_miss_weight, distance_weights[REUSE_BUCKET_COUNT];
};

/* A block's first access to a sector, in request `round_index` of a warp. */
struct cold_access {
    uint64_t sector;
    size_t round_index;
};

struct instruction_counters {
    enum memory_space space;
    struct request_clustering clustering;
    struct reuse_counts reuse;
    VEC(struct cold_access) cold_accesses;
    double written_lane_count;
};

/* An aligned region of ATOMIC_UNIT_BYTES that the launch writes. */
struct atomic_unit {
    uint64_t index;
    double write_count;
    uint32_t block_count, last_block_index;
};

/* A request to global or local memory. */
struct recorded_request {
    uint32_t instruction_index, sector_count;
    size_t first_sector_index;
};

struct reuse_profiler {
    struct arena *arena;
    const struct instruction *code;
    VEC(struct instruction_counters *) counters;
    struct reuse_counts line_reuse;
    struct hash_map block_count_by_sector;
    struct hash_map block_count_by_cold_access; /* keyed by hash_cold_access() */
    VEC(struct atomic_unit) atomic_units;
    struct hash_map index_by_unit;
    struct hash_map lane_count_by_unit; /* keyed by instruction and unit */
    uint32_t profiled_block_count;
    size_t profiled_sector_count;

    double weight;
    struct arena *block_arena; /* NULL if the current block's reuse is not profiled */
    VEC(struct recorded_request) requests[MAX_WARPS];
    VEC(uint64_t) sectors;
};

struct reuse_profiler *reuse_profiler_new(struct arena *arena, const struct instruction *code,
                                          uint32_t count)
{
    struct reuse_profiler *profiler = ARENA_NEW(arena, struct reuse_profiler, 1);

    profiler->arena = arena;
    profiler->weight = 1;
    reuse_profiler_set_code(profiler, code, count);
    return profiler;
}

void reuse_profiler_set_code(struct reuse_profiler *profiler, const struct instruction *code,
                             uint32_t count)
{
    profiler->code = code;
    while (profiler->counters.count < count)
        VEC_PUSH(profiler->arena, &profiler->counters, nullptr);
}

void reuse_profiler_begin_block(struct reuse_profiler *profiler, double weight)
{
    profiler->weight = weight;
    if (profiler->profiled_block_count < MIN_PROFILED_BLOCKS ||
        profiler->profiled_sector_count < SECTOR_BUDGET)
        profiler->block_arena = arena_new();
}

static void record_writes(struct reuse_profiler *profiler, uint32_t instruction_index,
                          uint32_t lane_mask, const uint64_t *addresses)
{
    profiler->counters.items[instruction_index]->written_lane_count +=
        __builtin_popcount(lane_mask);
    while (lane_mask) {
        const uint64_t unit_index = addresses[__builtin_ctz(lane_mask)] / ATOMIC_UNIT_BYTES;
        uint64_t *slot =
            hash_map_get_or_insert(profiler->arena, &profiler->index_by_unit, unit_index);
        uint32_t unit_lane_mask = 0;

        FOR_EACH_LANE (lane, lane_mask)
            unit_lane_mask |= (uint32_t)(addresses[lane] / ATOMIC_UNIT_BYTES == unit_index) << lane;
        lane_mask &= ~unit_lane_mask;
        if (!*slot) {
            VEC_PUSH(profiler->arena, &profiler->atomic_units,
                     (struct atomic_unit){ .index = unit_index });
            *slot = profiler->atomic_units.count;
        }

        struct atomic_unit *unit = &profiler->atomic_units.items[*slot - 1];
        unit->write_count += profiler->code[instruction_index].op == OP_STORE
                                 ? 1
                                 : __builtin_popcount(unit_lane_mask);
        unit->block_count += unit->last_block_index != profiler->profiled_block_count + 1;
        unit->last_block_index = profiler->profiled_block_count + 1;
        *hash_map_get_or_insert(profiler->arena, &profiler->lane_count_by_unit,
                                hash_add(hash_add(0, instruction_index), unit_index)) +=
            (uint64_t)__builtin_popcount(unit_lane_mask);
    }
}

static void record_request(struct reuse_profiler *profiler, uint32_t warp_index,
                           uint32_t instruction_index, uint32_t lane_mask,
                           const uint64_t *addresses)
{
    const enum op_class op = profiler->code[instruction_index].op;
    const size_t first = profiler->sectors.count;

    FOR_EACH_LANE (lane, lane_mask) {
        const uint64_t sector = addresses[lane] / SECTOR_BYTES;
        size_t index = profiler->sectors.count;

        while (index > first && profiler->sectors.items[index - 1] != sector)
            index--;
        if (index == first)
            VEC_PUSH(profiler->block_arena, &profiler->sectors, sector);
    }
    if (op == OP_STORE || op == OP_ATOMIC || op == OP_REDUCE)
        record_writes(profiler, instruction_index, lane_mask, addresses);
    VEC_PUSH(profiler->block_arena, &profiler->requests[warp_index % MAX_WARPS],
             (struct recorded_request){ instruction_index,
                                        (uint32_t)(profiler->sectors.count - first), first });
}

void reuse_profiler_add_request(struct reuse_profiler *profiler, uint32_t warp_index,
                                uint32_t instruction_index, enum memory_space space,
                                uint32_t lane_mask, const uint64_t *addresses)
{
    struct instruction_counters **counters = &profiler->counters.items[instruction_index];
    uint64_t interleaved[WARP_LANES];

    if (!*counters) {
        *counters = ARENA_NEW(profiler->arena, struct instruction_counters, 1);
        (*counters)->space = space;
    }
    /* A generic instruction is profiled in the memory space of its first request. */
    if (space != (*counters)->space)
        return;
    if (space == SPACE_LOCAL) {
        const uint64_t bytes = MAX(profiler->code[instruction_index].bytes_per_lane, 4);
        const uint64_t region = 1ULL << 63 | (uint64_t)profiler->profiled_block_count << 40 |
                                (uint64_t)warp_index << 32;

        FOR_EACH_LANE (lane, lane_mask)
            interleaved[lane] =
                region + addresses[lane] % (1 << 24) / bytes * bytes * WARP_LANES + lane * bytes;
        addresses = interleaved;
    }
    request_clustering_add(profiler->arena, &(*counters)->clustering, lane_mask, addresses,
                           profiler->weight);
    if (profiler->block_arena && (space == SPACE_GLOBAL || space == SPACE_LOCAL))
        record_request(profiler, warp_index, instruction_index, lane_mask, addresses);
}

/* `last` and `now` hold a line timestamp above a 28-bit round index. Returns whether this is the
 * first access. */
static bool count_reuse(struct reuse_counts *counts, uint64_t *last, uint64_t now, double weight)
{
    const uint64_t distance = (now >> 28) - (*last >> 28);
    const bool is_cold = *last == 0;

    if (is_cold)
        counts->cold_weight += weight;
    else if (((now ^ *last) & ((1 << 28) - 1)) == 0)
        counts->hit_on_miss_weight += weight;
    else
        counts->distance_weights[MIN(floor_log2(distance | 1), REUSE_BUCKET_COUNT - 1)] += weight;
    *last = now;
    return is_cold;
}

static uint64_t hash_cold_access(struct cold_access access)
{
    return hash_add(hash_add(0, access.sector), access.round_index);
}

static void record_cold_access(struct reuse_profiler *profiler,
                               struct instruction_counters *counters, struct cold_access access)
{
    ++*hash_map_get_or_insert(profiler->arena, &profiler->block_count_by_sector, access.sector);
    ++*hash_map_get_or_insert(profiler->arena, &profiler->block_count_by_cold_access,
                              hash_cold_access(access));
    VEC_PUSH(profiler->arena, &counters->cold_accesses, access);
}

struct last_access_times {
    struct hash_map time_by_sector, time_by_line;
    uint64_t current_time;
};

static void profile_request_reuse(struct reuse_profiler *profiler,
                                  struct last_access_times *last_access,
                                  const struct recorded_request *request, size_t round_index)
{
    struct instruction_counters *counters = profiler->counters.items[request->instruction_index];
    const uint64_t now = (last_access->current_time + 1) << 28 | round_index % (1 << 28);

    for (uint32_t i = 0; i < request->sector_count; i++) {
        const uint64_t sector = profiler->sectors.items[request->first_sector_index + i];
        uint64_t *line = hash_map_get_or_insert(profiler->block_arena, &last_access->time_by_line,
                                                sector * SECTOR_BYTES / LINE_BYTES);

        if (*line != now) {
            count_reuse(&profiler->line_reuse, line, now, profiler->weight);
            last_access->current_time++;
        }
        if (count_reuse(
                &counters->reuse,
                hash_map_get_or_insert(profiler->block_arena, &last_access->time_by_sector, sector),
                now, profiler->weight))
            record_cold_access(profiler, counters, (struct cold_access){ sector, round_index });
    }
}

void reuse_profiler_end_block(struct reuse_profiler *profiler)
{
    struct last_access_times last_access = {};
    bool has_more = profiler->block_arena != nullptr;

    profiler->profiled_block_count += has_more;
    profiler->profiled_sector_count += profiler->sectors.count;
    for (size_t round_index = 0; has_more; round_index++) {
        has_more = false;
        for (int warp_index = 0; warp_index < MAX_WARPS; warp_index++)
            if (round_index < profiler->requests[warp_index].count) {
                profile_request_reuse(profiler, &last_access,
                                      &profiler->requests[warp_index].items[round_index],
                                      round_index);
                has_more = true;
            }
    }
    arena_free(profiler->block_arena);
    profiler->block_arena = nullptr;
    memset(profiler->requests, 0, sizeof profiler->requests);
    memset(&profiler->sectors, 0, sizeof profiler->sectors);
}

/* Rounds cumulative sums, so that the fractions sum to exactly 1. */
static struct reuse_histogram compute_reuse_histogram(const struct reuse_counts *counts)
{
    struct reuse_histogram reuse = { .cold_fraction = 1 };
    double total = counts->cold_weight + counts->hit_on_miss_weight;

    for (int k = 0; k < REUSE_BUCKET_COUNT; k++)
        total += counts->distance_weights[k];
    if (total == 0)
        return reuse;

    double sum = counts->hit_on_miss_weight;
    double rounded = floor(sum / total * FRACTION_STEPS + 0.5) / FRACTION_STEPS;
    reuse.hit_on_miss_fraction = (float)rounded;
    for (int k = 0; k < REUSE_BUCKET_COUNT; k++) {
        const double previous = rounded;

        sum += counts->distance_weights[k];
        rounded = floor(sum / total * FRACTION_STEPS + 0.5) / FRACTION_STEPS;
        reuse.distance_fractions[k] = (float)(rounded - previous);
    }
    reuse.cold_fraction = (float)(1 - rounded);
    return reuse;
}

static void compute_sharing_fractions(const struct reuse_profiler *profiler,
                                      const struct instruction_counters *counts,
                                      struct memory_profile *profile)
{
    double sector_counts[SHARING_BUCKET_COUNT] = {};
    double shared_count = 0, aligned_count = 0;

    VEC_FOR_EACH (access, &counts->cold_accesses) {
        const double other_block_count =
            (double)hash_map_get(&profiler->block_count_by_sector, access->sector) - 1;

        if (other_block_count <= 0)
            continue;
        sector_counts[MIN(lround(log2((profiler->profiled_block_count - 1) / other_block_count)),
                          SHARING_BUCKET_COUNT - 1)]++;
        shared_count += other_block_count;
        aligned_count +=
            (double)hash_map_get(&profiler->block_count_by_cold_access, hash_cold_access(*access)) -
            1;
    }
    if (shared_count > 0)
        profile->skewed_sharing_fraction =
            (float)(round((1 - aligned_count / shared_count) * FRACTION_STEPS) / FRACTION_STEPS);
    for (int k = 0; k < SHARING_BUCKET_COUNT && counts->cold_accesses.count; k++)
        profile->sharing_fractions[k] =
            (float)(floor(sector_counts[k] / (double)counts->cold_accesses.count * FRACTION_STEPS) /
                    FRACTION_STEPS);
}

/* Returns the ratio of the unit's fraction of all writes in the grid to that in the sample. A unit
 * that few sampled blocks write is assumed private to them, so its ratio is below 1. */
static double compute_sample_scale(const struct reuse_profiler *profiler,
                                   const struct atomic_unit *unit, int64_t block_count)
{
    const bool is_shared = unit->block_count >= MAX(profiler->profiled_block_count / 8, 3U);

    return is_shared ? 1 : MIN(profiler->profiled_block_count / (double)block_count, 1.0);
}

static struct atomic_unit find_hottest_unit(const struct reuse_profiler *profiler,
                                            int64_t block_count)
{
    struct atomic_unit hottest = {};

    VEC_FOR_EACH (unit, &profiler->atomic_units)
        if (unit->write_count * compute_sample_scale(profiler, unit, block_count) >
            hottest.write_count * compute_sample_scale(profiler, &hottest, block_count))
            hottest = *unit;
    return hottest;
}

void reuse_profiler_finish(struct reuse_profiler *profiler, struct arena *arena,
                           uint32_t max_request_count, struct launch *launch)
{
    const struct atomic_unit hottest = find_hottest_unit(profiler, launch_get_block_count(launch));
    uint32_t count = 0;

    for (uint32_t i = 0; i < profiler->counters.count; i++)
        count += profiler->counters.items[i] != nullptr;
    launch->memory_profiles = ARENA_NEW(arena, struct memory_profile, count);
    launch->line_reuse = compute_reuse_histogram(&profiler->line_reuse);
    for (uint32_t i = 0; i < profiler->counters.count; i++) {
        struct instruction_counters *counts = profiler->counters.items[i];

        if (!counts)
            continue;

        struct memory_profile *profile = &launch->memory_profiles[launch->memory_profile_count++];
        profile->instruction_index = i;
        profile->space = counts->space;
        request_clustering_finish(arena, &counts->clustering, max_request_count, profile);
        if (counts->space == SPACE_GLOBAL || counts->space == SPACE_LOCAL) {
            profile->sector_reuse = compute_reuse_histogram(&counts->reuse);
            compute_sharing_fractions(profiler, counts, profile);
            profile->hottest_unit_fraction =
                (float)((double)hash_map_get(&profiler->lane_count_by_unit,
                                             hash_add(hash_add(0, i), hottest.index)) /
                        MAX(counts->written_lane_count, 1.0) *
                        compute_sample_scale(profiler, &hottest, launch_get_block_count(launch)));
        }
    }
}
