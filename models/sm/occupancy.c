#include "models/sm/occupancy.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>

#include "base/arithmetic.h"
#include "traces/trace.h"

enum { LIMIT_WARPS, LIMIT_BLOCKS, LIMIT_REGISTERS, LIMIT_SHARED, LIMIT_BARRIERS };

/* One SM resource: max_blocks = available / required. */
struct occupancy_limit {
    const char *limiter, *unit;
    int64_t max_block_count, required_count, available_count;
};

static struct occupancy_limit make_limit(const char *limiter, const char *unit, int64_t required,
                                         int64_t available)
{
    return (struct occupancy_limit){ limiter, unit, required ? available / required : INT64_MAX,
                                     required, available };
}

static int64_t count_warps_by_registers(const struct card *card, int64_t per_thread)
{
    const int64_t per_warp = round_up(per_thread * WARP_LANES, card->limits.register_unit);
    const int64_t partition_count = card->limits.register_parts;

    return per_warp ? card->limits.registers / partition_count / per_warp * partition_count
                    : INT64_MAX;
}

static struct occupancy_limit compute_register_limit(const struct card *card, int64_t warp_count,
                                                     int64_t per_thread)
{
    const int64_t unit = card->limits.register_unit;
    const int64_t per_warp = round_up(per_thread * WARP_LANES, unit);
    const bool by_block = card->limits.register_owner == REGISTERS_PER_BLOCK;
    /* Capability 1.x allocates registers for rounded_warps. Later cards use rounded_warps only to
     * check a launch. */
    const int64_t rounded_warps = round_up(warp_count, card->limits.warp_unit);
    const int64_t required = by_block ? round_up(rounded_warps * WARP_LANES * per_thread, unit)
                                      : rounded_warps * per_warp;
    struct occupancy_limit limit =
        make_limit("registers", "registers", required,
                   MIN(card->limits.registers, card->limits.registers_per_block));

    if (required && limit.max_block_count)
        limit.max_block_count = by_block ? card->limits.registers / required
                                         : count_warps_by_registers(card, per_thread) / warp_count;
    return limit;
}

static bool check_requirement(const struct card *card, int64_t required, int64_t min_value,
                              int64_t max_value, const char *unit, struct error *err)
{
    return (required >= min_value && required <= max_value) ||
           error_set(err, "a block requests %" PRId64 " %s; %s allows %" PRId64 " to %" PRId64,
                     required, unit, card->name, min_value, max_value);
}

struct block_resources occupancy_get_block_resources(const struct card *card,
                                                     const struct kernel *kernel,
                                                     const struct launch *launch)
{
    const double register_fraction =
        kernel->architecture > card->chip.architecture ? card->code.register_share : 1;

    return (
        struct block_resources){ launch_get_threads_per_block(launch),
                                 (int64_t)ceil(register_fraction * kernel->registers_per_thread),
                                 launch->shared_bytes, kernel->barrier_count };
}

bool occupancy_compute(const struct card *card, struct block_resources resources,
                       struct occupancy *occupancy, struct error *err)
{
    if (!check_requirement(card, resources.thread_count, 1, card->limits.threads_per_block,
                           "threads", err) ||
        !check_requirement(card, resources.registers_per_thread, 0,
                           card->limits.registers_per_thread, "registers per thread", err) ||
        !check_requirement(card, resources.shared_bytes, 0, card->limits.shared_bytes_per_block,
                           "bytes of shared memory", err))
        return false;

    const int64_t warp_count = divide_round_up(resources.thread_count, WARP_LANES);
    const int64_t shared_bytes =
        round_up(resources.shared_bytes + card->limits.reserved_shared_bytes,
                 card->limits.shared_unit_bytes);
    const int64_t barrier_count = card->limits.barriers ? MAX(resources.barrier_count, 0) : 0;
    /* A tie goes to the earlier limit, since using less of the later resource would gain
     * nothing. */
    const struct occupancy_limit limits[] = {
        [LIMIT_WARPS] = make_limit("warps", "warps", warp_count, card->limits.warps),
        [LIMIT_BLOCKS] = make_limit("blocks", "block slots", 1, card->limits.blocks),
        [LIMIT_REGISTERS] =
            compute_register_limit(card, warp_count, resources.registers_per_thread),
        [LIMIT_SHARED] =
            make_limit("shared", "bytes of shared memory", shared_bytes, card->limits.shared_bytes),
        [LIMIT_BARRIERS] = make_limit("barriers", "barriers", barrier_count, card->limits.barriers),
    };
    const struct occupancy_limit *tightest = limits;

    for (size_t i = 1; i < COUNT_OF(limits); i++)
        if (limits[i].max_block_count < tightest->max_block_count)
            tightest = &limits[i];
    if (!tightest->max_block_count)
        return error_set(err,
                         "a block of %" PRId64 " threads takes %" PRId64 " %s; %s allows %" PRId64,
                         resources.thread_count, tightest->required_count, tightest->unit,
                         card->name, tightest->available_count);
    *occupancy =
        (struct occupancy){ .blocks_per_sm = (int)tightest->max_block_count,
                            .warps_per_sm = (int)(tightest->max_block_count * warp_count),
                            .shared_bytes = tightest->max_block_count * shared_bytes,
                            .warp_slot_count = (int)(tightest->max_block_count * warp_count),
                            .block_slot_count = (int)tightest->max_block_count,
                            .limiter = tightest->limiter };
    if (card->dispatch.frees_warps && card->limits.register_owner == REGISTERS_PER_WARP) {
        occupancy->warp_slot_count = (int)MIN(
            card->limits.warps, count_warps_by_registers(card, resources.registers_per_thread));
        occupancy->block_slot_count = (int)MIN(
            limits[LIMIT_BLOCKS].max_block_count,
            MIN(limits[LIMIT_SHARED].max_block_count, limits[LIMIT_BARRIERS].max_block_count));
    }
    return true;
}
