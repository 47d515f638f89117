#include "models/memory/bank_conflicts.h"

#include <math.h>

#include "models/memory/lane_masks.h"

enum { MAX_BANKS = 32 }; /* the upper limit of shared.banks */

/* Whether every lane has the same address as lane ^ `distance`, so that each pair shares a slot. */
static bool has_paired_lanes(const struct warp_request *request, uint32_t distance)
{
    FOR_EACH_LANE (lane, request->lane_mask)
        if (request->lane_mask >> (lane ^ distance) & 1 &&
            request->offsets[lane] != request->offsets[lane ^ distance])
            return false;
    return true;
}

/* Lanes that access the same word share a wavefront, unless `is_atomic`. If `may_pair`, paired
 * lanes double the group size. */
static double count_group_wavefronts(const struct card *card, const struct warp_request *request,
                                     uint32_t bytes, bool is_atomic, bool may_pair)
{
    const uint32_t width = MAX(bytes, (uint32_t)WORD_BYTES);
    const uint32_t slot_count = MAX((uint32_t)card->shared.banks * WORD_BYTES / width, 1U);
    const bool paired = may_pair && width > WORD_BYTES &&
                        (has_paired_lanes(request, 1) || has_paired_lanes(request, 2));
    const uint32_t group_size = MIN(paired ? 2 * slot_count : slot_count, (uint32_t)WARP_LANES);
    int wavefront_count = 0;

    for (uint32_t first = 0; first < WARP_LANES; first += group_size) {
        const uint32_t active = request->lane_mask & make_lane_mask(first, group_size);
        const uint32_t requested_mask =
            is_atomic ? active : find_leader_lanes(request, active, width);
        uint8_t word_counts[MAX_BANKS] = {};
        int max_word_count = 0;

        FOR_EACH_LANE (lane, requested_mask) {
            const int count = ++word_counts[request->offsets[lane] / width % slot_count];

            max_word_count = MAX(max_word_count, count);
        }
        wavefront_count += max_word_count;
    }
    return wavefront_count;
}

/* Capability 1.x, whose banks serve a half-warp. A wavefront broadcasts one word, and serves one
 * lane from each other bank. A wide access is one such request per word. */
static double count_half_warp_wavefronts(const struct card *card,
                                         const struct warp_request *request, uint32_t bytes)
{
    int wavefront_count = 0;

    for (uint32_t first = 0; first < WARP_LANES; first += HALF_WARP_LANES)
        for (uint32_t pending_mask = request->lane_mask & make_lane_mask(first, HALF_WARP_LANES);
             pending_mask; wavefront_count++) {
            uint32_t served_mask = find_lanes_in_unit(
                request, pending_mask, (uint32_t)__builtin_ctz(pending_mask), WORD_BYTES);
            uint32_t busy_banks = 0;

            FOR_EACH_LANE (lane, pending_mask) {
                const uint32_t bank = 1U
                                      << request->offsets[lane] / WORD_BYTES % card->shared.banks;

                served_mask |= (uint32_t)!(busy_banks & bank) << lane;
                busy_banks |= bank;
            }
            pending_mask &= ~served_mask;
        }
    return (double)(wavefront_count * divide_round_up(bytes, WORD_BYTES));
}

double bank_count_wavefronts(const struct card *card, const struct instruction *instruction,
                             enum memory_space space, const struct warp_request *request)
{
    const bool is_shared = space == SPACE_SHARED;
    const bool is_atomic = instruction->op == OP_ATOMIC || instruction->op == OP_REDUCE;
    const uint32_t bytes = get_lane_bytes(instruction);

    if (space == SPACE_CONSTANT)
        return count_units(request, request->lane_mask, bytes);
    if (is_shared && !is_atomic && card->shared.banks <= HALF_WARP_LANES)
        return count_half_warp_wavefronts(card, request, bytes);
    return count_group_wavefronts(card, request, bytes,
                                  is_shared && is_atomic && instruction->amount != ATOMIC_INCREMENT,
                                  is_shared && instruction->op == OP_LOAD);
}

/* Whether the leader lanes have a constant stride, modulo two lines, which is all that the offsets
 * preserve. */
static bool has_constant_line_stride(const struct warp_request *request, uint32_t leader_mask)
{
    uint32_t previous_offset = 0, stride = 0;
    int count = 0;

    FOR_EACH_LANE (lane, leader_mask) {
        const uint32_t gap = (request->offsets[lane] - previous_offset) % (2 * LINE_BYTES);

        if (count++ > 1 && gap != stride)
            return false;
        stride = gap;
        previous_offset = request->offsets[lane];
    }
    return true;
}

/* bank count = round_cycles / l1.cycles_per_line, where a round of lookups takes as long as a data
 * wavefront and at most one cycle. The count is not rounded, so that a faster rate never makes a
 * request slower. */
static double count_tag_banks(const struct card *card)
{
    const double round_cycles =
        card->l1.bytes_per_cycle > LINE_BYTES ? LINE_BYTES / card->l1.bytes_per_cycle : 1;

    return MIN(MAX(round_cycles / card->l1.cycles_per_line, 1.0), (double)WARP_LANES);
}

/* The tolerance keeps a small error in a measured rate from adding a round. */
static double count_balanced_rounds(const struct card *card, double line_count)
{
    const double rounds = line_count / count_tag_banks(card);

    return MAX(ceil(rounds - card->model.l1.tag_round_tolerance), MAX(rounds, 1.0));
}

double bank_count_tag_lookups(const struct card *card, const struct warp_request *request)
{
    const uint32_t leader_mask = find_leader_lanes(request, request->lane_mask, LINE_BYTES);
    const double line_count = __builtin_popcount(leader_mask);
    const double bank_count = count_tag_banks(card);
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;

    FOR_EACH_LANE (lane, leader_mask) {
        first = MIN(first, request->offsets[lane] / LINE_BYTES);
        last = MAX(last, request->offsets[lane] / LINE_BYTES);
    }

    const double min_rounds = count_balanced_rounds(card, line_count);
    const double max_rounds = line_count <= (double)card->model.l1.max_regular_lines &&
                                      has_constant_line_stride(request, leader_mask)
                                  ? min_rounds
                                  : MIN(count_balanced_rounds(card, last - first + 1), line_count);
    return bank_count *
           MIN(MAX(line_count / bank_count + sqrt(line_count / bank_count), min_rounds),
               max_rounds);
}

double bank_combine_conflicts(const struct card *card, double wavefront_count, double line_count,
                              double tag_lookup_count)
{
    const double bank_count = count_tag_banks(card);

    if (line_count <= (double)card->model.l1.max_regular_lines ||
        tag_lookup_count <= bank_count * count_balanced_rounds(card, line_count))
        return wavefront_count;
    return MIN(hypot(wavefront_count, tag_lookup_count / bank_count),
               MAX(wavefront_count, (double)WARP_LANES));
}

static int count_max_collisions(const struct warp_request *request, uint32_t lane_mask,
                                uint32_t bytes)
{
    int max_count = 1;

    FOR_EACH_LANE (lane, find_leader_lanes(request, lane_mask, bytes))
        max_count =
            MAX(max_count, __builtin_popcount(find_lanes_in_unit(request, lane_mask, lane, bytes)));
    return max_count;
}

static double compute_line_serial_ns(const struct card *card, const struct instruction *instruction,
                                     const struct warp_request *request, uint32_t line_mask)
{
    const uint32_t bytes = get_lane_bytes(instruction);
    const double full_pass_ns = card->atomics.same_line_ns * SECTOR_BYTES / LINE_BYTES;
    const double lane_ns = instruction->amount == ATOMIC_FLOAT ? card->atomics.same_address_ns
                                                               : card->atomics.same_integer_ns;
    double sector_sum_ns = 0;
    int max_pass_count = 1;

    FOR_EACH_LANE (leader, find_leader_lanes(request, line_mask, SECTOR_BYTES)) {
        const uint32_t sector_mask = find_lanes_in_unit(request, line_mask, leader, SECTOR_BYTES);
        const int pass_count = count_max_collisions(request, sector_mask, bytes);
        const bool is_full =
            __builtin_popcount(sector_mask) * (int)bytes == pass_count * SECTOR_BYTES;

        sector_sum_ns += pass_count * (is_full ? full_pass_ns : card->atomics.same_integer_ns);
        max_pass_count = MAX(max_pass_count, pass_count);
    }
    return MAX(sector_sum_ns, max_pass_count * lane_ns);
}

double bank_compute_serial_ns(const struct card *card, const struct instruction *instruction,
                              const struct warp_request *request)
{
    double total_ns = 0;

    FOR_EACH_LANE (leader, find_leader_lanes(request, request->lane_mask, LINE_BYTES))
        total_ns += compute_line_serial_ns(
            card, instruction, request,
            find_lanes_in_unit(request, request->lane_mask, leader, LINE_BYTES));
    return total_ns;
}
