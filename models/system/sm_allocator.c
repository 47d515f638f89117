#include "models/system/sm_allocator.h"

#include "models/system/dispatch_policy.h"
#include "traces/trace.h"

static constexpr double ROUNDING_TOLERANCE = 1e-9;

struct block_size compute_block_size(const struct card *card, struct block_resources resources,
                                     const struct occupancy *occupancy)
{
    const double warp_count = (double)occupancy->warps_per_sm / occupancy->blocks_per_sm;
    const double registers_per_warp =
        (double)round_up(resources.registers_per_thread * WARP_LANES, card->limits.register_unit);
    struct block_size size = {
        occupancy->blocks_per_sm,
        { [CAPACITY_WARPS] = warp_count / (double)card->limits.warps,
          [CAPACITY_BLOCKS] = 1 / (double)card->limits.blocks,
          [CAPACITY_REGISTERS] = warp_count * registers_per_warp / (double)card->limits.registers,
          [CAPACITY_SHARED] = (double)occupancy->shared_bytes / occupancy->blocks_per_sm /
                              (double)MAX(card->limits.shared_bytes, 1) }
    };

    /* A card that allocates registers by block rounds them less than this. */
    size.fractions[CAPACITY_REGISTERS] =
        MIN(size.fractions[CAPACITY_REGISTERS], 1.0 / occupancy->blocks_per_sm);
    return size;
}

struct sm_allocator sm_allocator_new(struct arena *arena, const struct card *card)
{
    return (struct sm_allocator){
        arena, card, arena_alloc(arena, (size_t)card->chip.sms, sizeof(double[CAPACITY_COUNT])),
        .rooms = ARENA_NEW(arena, int, card->chip.sms)
    };
}

static int compute_room(const double *used_fractions, const struct block_size *size,
                        int resident_count)
{
    double room = size->blocks_per_sm - resident_count;

    for (int i = 0; i < CAPACITY_COUNT; i++)
        if (size->fractions[i] > 0)
            room = MIN(room, (1 - used_fractions[i] + ROUNDING_TOLERANCE) / size->fractions[i]);
    return (int)room;
}

/* A negative `count` removes blocks. */
static void add_blocks(struct sm_allocator *allocator, const struct block_size *size, int64_t sm,
                       int count, struct sm_allocation *allocation)
{
    allocation->block_counts[sm] += count;
    allocation->block_count += count;
    for (int i = 0; i < CAPACITY_COUNT; i++)
        allocator->used_fractions[sm][i] += count * size->fractions[i];
}

void sm_allocator_place_blocks(struct sm_allocator *allocator, const struct block_size *size,
                               int64_t block_count, struct sm_allocation *allocation)
{
    const int64_t sm_count = allocator->card->chip.sms;
    const bool fills_first = allocator->card->dispatch.policy == DISPATCH_FILL_FIRST;
    int max_room = 0;

    if (allocation->block_count >= block_count)
        return;
    for (int64_t sm = 0; sm < sm_count; sm++) {
        allocator->rooms[sm] =
            compute_room(allocator->used_fractions[sm], size,
                         allocation->block_counts ? allocation->block_counts[sm] : 0);
        max_room = MAX(max_room, allocator->rooms[sm]);
    }
    if (max_room > 0 && !allocation->block_counts)
        allocation->block_counts =
            allocator->free_arrays.count
                ? allocator->free_arrays.items[--allocator->free_arrays.count]
                : ARENA_NEW(allocator->arena, int, sm_count);
    /* Each round lowers the room of every SM to kept_room. */
    for (int kept_room = fills_first ? MIN(max_room - 1, 0) : max_room - 1; kept_room >= 0;
         kept_room--) {
        for (int64_t sm = 0; sm < sm_count && allocation->block_count < block_count; sm++) {
            const int count = (int)MIN(MAX(allocator->rooms[sm] - kept_room, 0),
                                       block_count - allocation->block_count);

            add_blocks(allocator, size, sm, count, allocation);
            allocator->rooms[sm] -= count;
        }
    }
}

void sm_allocator_release_blocks(struct sm_allocator *allocator, const struct block_size *size,
                                 struct sm_allocation *allocation)
{
    if (!allocation->block_counts)
        return;
    for (int64_t sm = 0; allocation->block_count > 0; sm++)
        add_blocks(allocator, size, sm, -allocation->block_counts[sm], allocation);
    VEC_PUSH(allocator->arena, &allocator->free_arrays, allocation->block_counts);
    allocation->block_counts = nullptr;
}
