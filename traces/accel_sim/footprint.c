#include "traces/accel_sim/footprint.h"

#include "base/arithmetic.h"

/* Added to the budget per launch, so that a program with very many launches keeps accesses of
 * each. */
enum { EXTRA_ACCESSES_PER_LAUNCH = 64 };

enum { LINES_PER_ENTRY = 64 / SECTORS_PER_LINE }; /* of recorded_sector_masks */

/* Marks the sectors of `access` as seen, and returns the mask of those not seen before. */
static uint8_t mark_new_sectors(struct footprint_sampler *footprint,
                                const struct sampled_access *access)
{
    const uint64_t slice = access->block_index / footprint->blocks_per_slice;
    uint64_t *seen = hash_map_get_or_insert(
        footprint->dedup_arena, &footprint->recorded_sector_masks,
        (access->line_address / LINES_PER_ENTRY * GRID_SLICE_COUNT + slice) * 2 + access->is_write);
    const uint64_t shift = access->line_address % LINES_PER_ENTRY * SECTORS_PER_LINE;
    const uint8_t sector_mask = access->sector_mask & ~(*seen >> shift);

    *seen |= (uint64_t)sector_mask << shift;
    return sector_mask;
}

static void clear_seen_sectors(struct footprint_sampler *footprint)
{
    arena_free(footprint->dedup_arena);
    footprint->dedup_arena = arena_new();
    footprint->recorded_sector_masks = (struct hash_map){};
}

void footprint_begin_launch(struct footprint_sampler *footprint, uint32_t launch_index,
                            int64_t block_count)
{
    footprint->launch_index = launch_index;
    footprint->blocks_per_slice = (uint32_t)divide_round_up(block_count, GRID_SLICE_COUNT);
    footprint->first_access_index = footprint->accesses.count;
    clear_seen_sectors(footprint);
}

static void halve_sampling_rate(struct footprint_sampler *footprint)
{
    size_t kept_count = 0;

    footprint->sample_shift++;
    footprint->first_access_index = 0;
    clear_seen_sectors(footprint);
    VEC_FOR_EACH (access, &footprint->accesses) {
        if (!line_is_sampled(access->line_address, footprint->sample_shift))
            continue;
        if (access->launch_index == footprint->launch_index)
            mark_new_sectors(footprint, access);
        else
            footprint->first_access_index++;
        footprint->accesses.items[kept_count++] = *access;
    }
    footprint->accesses.count = kept_count;
}

static void add_line(struct footprint_sampler *footprint, struct sampled_access access,
                     uint64_t line, uint32_t sector_mask)
{
    const size_t max_access_count = MAX_SAMPLED_SECTORS / SECTORS_PER_LINE +
                                    (size_t)footprint->launch_index * EXTRA_ACCESSES_PER_LAUNCH;

    while (footprint->accesses.count >= max_access_count &&
           footprint->sample_shift < MAX_SAMPLE_SHIFT)
        halve_sampling_rate(footprint);
    if (!line_is_sampled(line, footprint->sample_shift))
        return;
    access.line_address = line;
    access.sector_mask = (uint8_t)sector_mask;
    access.sector_mask = mark_new_sectors(footprint, &access);
    if (access.sector_mask)
        VEC_PUSH(footprint->arena, &footprint->accesses, access);
}

void footprint_add_request(struct footprint_sampler *footprint, struct sampled_access access,
                           uint32_t lane_mask, const uint64_t *addresses)
{
    uint64_t line = addresses[__builtin_ctz(lane_mask)] / LINE_BYTES;
    uint32_t sector_mask = 0;

    access.launch_index = footprint->launch_index;
    FOR_EACH_LANE (lane, lane_mask) {
        if (addresses[lane] / LINE_BYTES != line) {
            add_line(footprint, access, line, sector_mask);
            line = addresses[lane] / LINE_BYTES;
            sector_mask = 0;
        }
        sector_mask |= 1U << addresses[lane] / SECTOR_BYTES % SECTORS_PER_LINE;
    }
    add_line(footprint, access, line, sector_mask);
}

void footprint_end_launch(struct footprint_sampler *footprint, bool keep)
{
    arena_free(footprint->dedup_arena);
    footprint->dedup_arena = nullptr;
    if (!keep)
        footprint->accesses.count = footprint->first_access_index;
}
