/* Simulates a planned sweep, and finds each curve's speed-ups, shape and knee. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "api/scaling/sweep_plan.h"
#include "base/arithmetic.h"

const char *ws_inputs_get_label(const ws_question *inputs, size_t input_count,
                                const char *const *paths, size_t index)
{
    const char *name = ws_trace_describe(inputs[index].trace).name;

    for (size_t i = 0; paths && i < input_count; i++)
        if (i != index && strcmp(name, ws_trace_describe(inputs[i].trace).name) == 0)
            return paths[index];
    return name;
}

static int compare_by_x(const void *left, const void *right)
{
    const ws_curve_point *a = *(const ws_curve_point *const *)left;
    const ws_curve_point *b = *(const ws_curve_point *const *)right;

    return a->x != b->x ? COMPARE(a->x, b->x) : COMPARE(a, b);
}

static void sort_points(struct arena *arena, ws_curve *curve, size_t point_count)
{
    const ws_curve_point **sorted = ARENA_NEW(arena, const ws_curve_point *, point_count);

    for (size_t i = 0; i < point_count; i++)
        sorted[i] = &curve->points[i];
    qsort(sorted, point_count, sizeof *sorted, compare_by_x);
    curve->sorted_points = sorted;
}

static void compute_curve_shape(struct arena *arena, ws_curve *curve, size_t point_count)
{
    const ws_curve_point **valid = ARENA_NEW(arena, const ws_curve_point *, point_count);
    double *xs = ARENA_NEW(arena, double, point_count);
    double *times_us = ARENA_NEW(arena, double, point_count);
    size_t valid_count = 0;

    for (size_t i = 0; i < point_count; i++) {
        const ws_curve_point *point = curve->sorted_points[i];

        if (point->result->failure)
            continue;
        valid[valid_count] = point;
        xs[valid_count] = point->x;
        times_us[valid_count++] = point->time_us;
    }
    curve->valid_points = valid;
    if (valid_count)
        curve->shape = ws_shape_of(xs, times_us, valid_count);
}

static const ws_curve_point *find_max_refit_change(const ws_curve *curve, size_t point_count)
{
    const ws_curve_point *found = nullptr;
    double max_change = 0;

    for (size_t i = 0; i < point_count; i++) {
        const ws_result *result = curve->sorted_points[i]->result;

        if (!result->refitted)
            continue;

        const double change =
            result->failure ? INFINITY : fabs(log(result->kernel_us / result->refitted->kernel_us));
        if (change >= max_change) {
            found = curve->sorted_points[i];
            max_change = change;
        }
    }
    return found;
}

/* The curve's `input` and `baseline` come from the input's previous curve, if there is one. */
static void analyze_curve(struct owned_curves *owned, ws_curve *curve, size_t curve_index)
{
    ws_curves *curves = &owned->curves;
    const size_t point_count = curves->points_per_curve;
    ws_curve_point *points = &owned->points[curve_index * point_count];

    curve->points = points;
    for (size_t i = 0; i < point_count; i++) {
        ws_curve_point *point = &points[i];
        const ws_result *result = &curves->sweep.results[curve_index * point_count + i];

        if (!curve->baseline_point && !result->failure)
            curve->baseline_point = point;
        curves->has_refitted_results |= result->refitted != nullptr;
        point->result = result;
        point->time_us = ws_result_get_time_us(result, curves->uses_total_time);
        point->speedup =
            curve->baseline_point ? curve->baseline_point->time_us / point->time_us : NAN;
        point->blocks_per_wave = (int64_t)result->sms * result->blocks_per_sm;
    }
    sort_points(owned->arena, curve, point_count);
    compute_curve_shape(owned->arena, curve, point_count);
    if (curves->x_dimension == WS_DIMENSION_SMS && ws_shape_has_knee(&curve->shape))
        curve->knee_point = curve->valid_points[curve->shape.knee];
    curve->max_refit_change_point = find_max_refit_change(curve, point_count);
}

bool ws_curves_run(ws_curves *curves, const ws_sweep_options *options, ws_error *err)
{
    struct owned_curves *owned = (struct owned_curves *)curves;
    const ws_sweep_plan *plan = &owned->plan;
    const size_t curves_per_input = curves->curve_count / curves->input_count;

    if (owned->sweep || owned->cards.count || owned->traces.count)
        return export_error(err, &(struct error){ "ws_curves_run() was already called" });
    if (!sweep_plan_build_points(owned, err))
        return false;
    owned->sweep =
        ws_sweep_run(owned->requests, curves->curve_count * curves->points_per_curve, options);
    for (size_t i = 0; i < plan->input_count; i++)
        if (ws_cancel_token_is_set(plan->inputs[i].cancel_token) ||
            (options && ws_cancel_token_is_set(options->cancel_token)))
            return export_error(err, &(struct error){ "cancelled" });
    curves->sweep = *owned->sweep;

    ws_curve *items = ARENA_NEW(owned->arena, ws_curve, curves->curve_count);
    for (size_t i = 0; i < curves->curve_count; i++) {
        if (i % curves_per_input == 0)
            items[i].input_label = ws_inputs_get_label(plan->inputs, plan->input_count,
                                                       plan->input_paths, i / curves_per_input);
        else
            items[i] = (ws_curve){ items[i - 1].input_label,
                                   .baseline_point = items[i - 1].baseline_point };
        analyze_curve(owned, &items[i], i);
    }
    curves->items = items;
    return true;
}

void ws_curves_free(ws_curves *curves)
{
    struct owned_curves *owned = (struct owned_curves *)curves;

    if (!owned)
        return;
    ws_sweep_free(owned->sweep);
    VEC_FOR_EACH (card, &owned->cards)
        ws_card_free(*card);
    VEC_FOR_EACH (trace, &owned->traces)
        ws_trace_free(*trace);
    arena_free(owned->arena);
}
