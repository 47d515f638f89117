#include "models/memory/coalescer.h"

#include "models/memory/bank_conflicts.h"
#include "models/memory/lane_masks.h"

/* Capability 1.0 and 1.1: lane k must access word k of an aligned segment. Otherwise each lane is a
 * separate transaction. */
static void coalesce_half_warp_strict(const struct warp_request *request, uint32_t half_mask,
                                      uint32_t bytes, struct request_cost *cost)
{
    const uint32_t run_bytes = HALF_WARP_LANES * bytes;
    bool in_order = bytes >= WORD_BYTES && count_units(request, half_mask, run_bytes) == 1;

    FOR_EACH_LANE (lane, half_mask)
        in_order &= request->offsets[lane] % run_bytes == lane % HALF_WARP_LANES * bytes;
    cost->line_count +=
        in_order ? (double)divide_round_up(run_bytes, LINE_BYTES) : __builtin_popcount(half_mask);
    cost->bytes += in_order ? run_bytes : (uint32_t)__builtin_popcount(half_mask) * SECTOR_BYTES;
}

/* Capability 1.2 and 1.3: one transaction per segment, halved while it still covers the lanes. */
static void coalesce_half_warp_segments(const struct warp_request *request, uint32_t half_mask,
                                        uint32_t bytes, struct request_cost *cost)
{
    const uint32_t segment_bytes = MIN(SECTOR_BYTES * bytes, (uint32_t)LINE_BYTES);

    FOR_EACH_LANE (lane, find_leader_lanes(request, half_mask, segment_bytes)) {
        const uint32_t served_mask = find_lanes_in_unit(request, half_mask, lane, segment_bytes);
        uint32_t size = segment_bytes;

        while (size > SECTOR_BYTES && count_units(request, served_mask, size / 2) == 1)
            size /= 2;
        cost->line_count++;
        cost->bytes += size;
    }
}

struct request_cost coalescer_compute_cost(const struct card *card,
                                           const struct instruction *instruction,
                                           enum memory_space space,
                                           const struct warp_request *request)
{
    const uint32_t bytes = get_lane_bytes(instruction);
    struct request_cost cost = {
        .lane_count = __builtin_popcount(request->lane_mask),
        .wavefront_count = bank_count_wavefronts(card, instruction, space, request),
    };

    if (space == SPACE_CONSTANT || space == SPACE_SHARED)
        return cost;
    if (instruction->op == OP_ATOMIC || instruction->op == OP_REDUCE)
        cost.serial_ns = bank_compute_serial_ns(card, instruction, request);
    if (card->l1.coalescing == COALESCE_SECTORS) {
        cost.line_count = count_units(request, request->lane_mask, LINE_BYTES);
        cost.tag_lookup_count = bank_count_tag_lookups(card, request);
        cost.bytes = count_units(request, request->lane_mask, SECTOR_BYTES) * SECTOR_BYTES;
        cost.used_bytes = count_units(request, request->lane_mask, bytes) * bytes;
        cost.partial_line_count = cost.used_bytes < cost.bytes ? cost.line_count : 0;
        cost.wavefront_count = bank_combine_conflicts(card, cost.wavefront_count, cost.line_count,
                                                      cost.tag_lookup_count);
        return cost;
    }
    for (uint32_t first = 0; first < WARP_LANES; first += HALF_WARP_LANES) {
        const uint32_t half_mask = request->lane_mask & make_lane_mask(first, HALF_WARP_LANES);

        if (card->l1.coalescing == COALESCE_HALF_WARP_STRICT)
            coalesce_half_warp_strict(request, half_mask, bytes, &cost);
        else
            coalesce_half_warp_segments(request, half_mask, bytes, &cost);
    }
    cost.tag_lookup_count = cost.line_count;
    return cost;
}

static double get_bucket_weight(const struct warp_request *request, uint32_t lane_bucket)
{
    return lane_bucket == ANY_LANE_BUCKET || lane_bucket == get_lane_bucket(request->lane_mask)
               ? request->weight
               : 0;
}

struct request_cost coalescer_compute_mean_cost(const struct card *card,
                                                const struct instruction *instruction,
                                                const struct memory_profile *profile,
                                                uint32_t lane_bucket)
{
    struct request_cost mean = {};
    double total_weight = 0;

    for (uint32_t i = 0; i < profile->request_count; i++)
        total_weight += get_bucket_weight(&profile->requests[i], lane_bucket);
    if (total_weight == 0)
        return coalescer_compute_mean_cost(card, instruction, profile, ANY_LANE_BUCKET);
    for (uint32_t i = 0; i < profile->request_count; i++) {
        const struct warp_request *request = &profile->requests[i];

        if (get_bucket_weight(request, lane_bucket) == 0)
            continue;

        const struct request_cost cost =
            coalescer_compute_cost(card, instruction, profile->space, request);
        const double fraction = request->weight / total_weight;

        mean.lane_count += fraction * cost.lane_count;
        mean.wavefront_count += fraction * cost.wavefront_count;
        mean.line_count += fraction * cost.line_count;
        mean.tag_lookup_count += fraction * cost.tag_lookup_count;
        mean.partial_line_count += fraction * cost.partial_line_count;
        mean.used_bytes += fraction * cost.used_bytes;
        mean.bytes += fraction * cost.bytes;
        mean.serial_ns += fraction * cost.serial_ns;
    }
    return mean;
}
