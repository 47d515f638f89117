#include "analysis/corun/split.h"

#include <math.h>

#include "api/results.h"
#include "warpstep/scaling.h"

enum { DEFAULT_PART_COUNT = 16 };

/* The caller holds a pointer to the first member. */
struct owned_split {
    ws_split split;
    struct sweep *sweep;
};

static double compute_slowdown(const ws_split_side *side, bool total_time)
{
    return ws_result_get_time_us(&side->shared, total_time) /
           ws_result_get_time_us(&side->alone, total_time);
}

static ws_split_side export_side(struct arena *arena, const struct simulation_request *own_request,
                                 const struct simulation_request *other_request,
                                 const struct corunner_result *corunner,
                                 const struct error_band_table *bands)
{
    struct simulation_request request = *own_request;

    request.sm_count = corunner->isolated_result.sm_count;

    ws_split_side side = { .shared =
                               export_result(arena, &request, &corunner->contended_result, bands),
                           .alone =
                               export_result(arena, &request, &corunner->isolated_result, bands),
                           .dram_share = corunner->dram_utilisation,
                           .l2_share = corunner->l2_occupied_fraction };
    side.shared.error_pct =
        error_bands_find_split_pct(bands, &request, other_request, &corunner->contended_result);
    side.kernel_slowdown = compute_slowdown(&side, false);
    side.total_slowdown = compute_slowdown(&side, true);
    return side;
}

/* Multiples of 1 / DEFAULT_PART_COUNT of the card, which are fewer than twice that many. */
static size_t list_default_sms(const ws_card *card, int64_t sms[2 * DEFAULT_PART_COUNT])
{
    const int card_sms = ws_card_describe(card).sms;
    const int step = MAX(card_sms / DEFAULT_PART_COUNT, 1);
    size_t count = 0;

    for (int sm_count = step; sm_count < card_sms; sm_count += step)
        sms[count++] = sm_count;
    return count;
}

ws_split *ws_split_run(const ws_question *first, const ws_question *second, const int64_t *sms,
                       size_t count, const ws_sweep_options *options, ws_error *err)
{
    const struct simulation_request requests[CORUNNER_COUNT] = { import_question(first),
                                                                 import_question(second) };
    const struct sweep_options inner_options = import_sweep_options(options);
    struct split_analysis split;
    int64_t default_sms[2 * DEFAULT_PART_COUNT];
    struct error cause;

    if (count == 0) {
        count = list_default_sms(first->card, default_sms);
        sms = default_sms;
    }
    if (!split_run(requests, sms, count, &inner_options, &split, &cause)) {
        sweep_free(split.sweep);
        export_error(err, &cause);
        return nullptr;
    }

    struct arena *arena = split.sweep->arena;
    struct owned_split *owned = ARENA_NEW(arena, struct owned_split, 1);
    ws_split_point *points = ARENA_NEW(arena, ws_split_point, count);
    const struct error_band_table bands = error_bands_read_bundled(arena);
    for (size_t i = 0; i < count; i++)
        for (int side = 0; side < CORUNNER_COUNT; side++)
            points[i].sides[side] = export_side(arena, &requests[side], &requests[1 - side],
                                                &split.points[i].corunner_results[side], &bands);
    *owned = (struct owned_split){ { points, count }, split.sweep };
    return &owned->split;
}

void ws_split_free(ws_split *split)
{
    if (split)
        sweep_free(((struct owned_split *)split)->sweep);
}

const ws_split_point *ws_split_find_balanced(const ws_split *split, bool total_time)
{
    const ws_split_point *balanced = split->points;
    double min_us = INFINITY;

    for (const ws_split_point *point = split->points; point < split->points + split->count;
         point++) {
        const double longer_us = fmax(ws_result_get_time_us(&point->sides[0].shared, total_time),
                                      ws_result_get_time_us(&point->sides[1].shared, total_time));

        if (longer_us < min_us ||
            (longer_us == min_us && point->sides[0].shared.sms < balanced->sides[0].shared.sms)) {
            balanced = point;
            min_us = longer_us;
        }
    }
    return balanced;
}
