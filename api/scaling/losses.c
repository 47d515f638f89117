/* The time that each kernel or range loses on fewer SMs, and its knee. */
#include <math.h>

#include "api/handles.h"
#include "base/arena.h"
#include "base/number_format.h"
#include "warpstep/curves.h"

enum { MAX_GROUP_RESULTS = 1000000 };

/* Of the reference's kernel time. */
static constexpr double NEGLIGIBLE_LOSS_FRACTION = 0.001;

struct owned_losses {
    ws_losses losses; /* first, since the caller holds its address */
    struct arena *arena;
};

/* The results that are not failures, by ascending SM count. */
typedef VEC(const ws_result *) result_list;

bool ws_groups_check_size(const ws_question *questions, size_t question_count, size_t point_count,
                          ws_error *err)
{
    size_t group_count = 0;
    bool is_by_range = false;

    for (size_t i = 0; i < question_count; i++) {
        const ws_trace_info trace = ws_trace_describe(questions[i].trace);

        is_by_range = questions[i].group_by == WS_BY_RANGE;
        if (questions[i].group_by != WS_BY_NOTHING)
            group_count += point_count * (is_by_range ? trace.ranges + 1 : trace.kernels);
    }
    if (group_count <= MAX_GROUP_RESULTS)
        return true;

    struct arena *arena = arena_new();
    struct error cause;
    error_set(&cause, "the SM counts times the %s make %s; --by takes at most %s",
              is_by_range ? "ranges" : "kernels", number_format_count(arena, (int64_t)group_count),
              number_format_count(arena, MAX_GROUP_RESULTS));
    arena_free(arena);
    return export_error(err, &cause);
}

static ws_losses *compute_losses(struct arena *arena, const result_list *results,
                                 const ws_result *reduced, const ws_result *reference)
{
    struct owned_losses *owned = ARENA_NEW(arena, struct owned_losses, 1);
    ws_group_loss *groups = ARENA_NEW(arena, ws_group_loss, reference->group_count);
    double *sm_counts = ARENA_NEW(arena, double, results->count);
    double *times_us = ARENA_NEW(arena, double, results->count);
    const double lost_us = reduced->kernel_us - reference->kernel_us;
    const bool is_negligible =
        reduced->kernel_us <= (1 + NEGLIGIBLE_LOSS_FRACTION) * reference->kernel_us;

    for (size_t group = 0; group < reference->group_count; group++) {
        for (size_t i = 0; i < results->count; i++) {
            sm_counts[i] = results->items[i]->sms;
            times_us[i] = results->items[i]->groups[group].kernel_us;
        }

        const ws_shape shape = ws_shape_of(sm_counts, times_us, results->count);
        const double group_lost_us =
            reduced->groups[group].kernel_us - reference->groups[group].kernel_us;
        groups[group] = (ws_group_loss){
            .lost_us = group_lost_us,
            .lost_fraction = is_negligible ? NAN : group_lost_us / lost_us,
            .knee_sm_count = ws_shape_has_knee(&shape) ? (int)sm_counts[shape.knee] : 0,
        };
    }
    *owned = (struct owned_losses){ { reduced, reference, lost_us, is_negligible, groups }, arena };
    return &owned->losses;
}

ws_losses *ws_curve_compute_losses(const ws_curve *curve)
{
    if (curve->shape.count == 0 || curve->points->request->group_by == WS_BY_NOTHING)
        return nullptr;

    struct arena *arena = arena_new();
    const int card_sms = ws_card_describe(curve->points->request->card).sms;
    const ws_result *reduced = curve->valid_points[0]->result;
    const ws_result *reference = curve->valid_points[curve->shape.count - 1]->result;
    result_list results = {};

    for (size_t i = 0; i < curve->shape.count; i++) {
        const ws_result *result = curve->valid_points[i]->result;

        VEC_PUSH(arena, &results, result);
        if (card_sms > reduced->sms && result->sms == card_sms)
            reference = result;
    }
    return compute_losses(arena, &results, reduced, reference);
}

ws_losses *ws_fit_compute_losses(const ws_fit *fit)
{
    if (!fit->fewest || fit->fewest->result->group_count == 0)
        return nullptr;

    struct arena *arena = arena_new();
    const ws_fit_point *largest = &fit->points[fit->count - 1];
    const ws_result *reduced = fit->fewest->result;
    result_list results = {};

    for (const ws_fit_point *point = fit->points; point <= largest; point++)
        if (!point->result->failure)
            VEC_PUSH(arena, &results, point->result);
    if (fit->fewest == largest && results.count > 1)
        reduced = results.items[results.count - 2];
    return compute_losses(arena, &results, reduced, largest->result);
}

void ws_losses_free(ws_losses *losses)
{
    if (losses)
        arena_free(((struct owned_losses *)losses)->arena);
}
