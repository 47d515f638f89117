#include "output/documents/sweep/labels.h"

#include <string.h>

#include "output/documents/result_format.h"
#include "output/text.h"

const char *curves_format_value(struct arena *arena, const ws_curves *curves,
                                const ws_curve_point *point, ws_dimension dimension)
{
    const ws_sweep_value *value = point->values[dimension];

    if (dimension == WS_DIMENSION_SMS)
        return text_format_sm_count(arena, (int64_t)value->number);
    if (dimension == WS_DIMENSION_BLOCKS)
        return text_format_quantity(arena, (int64_t)value->number, "block", "blocks");
    if (dimension == WS_DIMENSION_THREADS)
        return text_format_quantity(arena, (int64_t)value->number, "thread a block",
                                    "threads a block");
    return arena_printf(arena, "%s=%s", curves->parameter_key, value->text);
}

const char *curves_format_values(struct arena *arena, const ws_curves *curves,
                                 const ws_curve_point *point, ws_dimension omitted_dimension)
{
    const char *text = "";

    for (ws_dimension dimension = 0; dimension < WS_DIMENSION_COUNT; dimension++)
        if (point->values[dimension] && dimension != omitted_dimension)
            text = arena_printf(arena, "%s%s%s", text, *text ? ", " : "",
                                curves_format_value(arena, curves, point, dimension));
    return text;
}

const char *curves_format_fixed(struct arena *arena, const ws_curves *curves, const ws_curve *curve,
                                const char *prefix)
{
    const char *values = curves_format_values(arena, curves, curve->points, curves->x_dimension);

    return *values ? arena_printf(arena, "%s%s", prefix, values) : "";
}

const char *curves_format_unlaunchable(struct arena *arena, const ws_curves *curves,
                                       const ws_curve *curve)
{
    const ws_curve_point *const *points = curve->sorted_points;
    const size_t unlaunchable_count = curves->points_per_curve - curve->shape.count;
    size_t first = 0;
    size_t last = curves->points_per_curve - 1;

    while (!points[first]->result->failure)
        first++;
    while (!points[last]->result->failure)
        last--;

    const char *location = curves_format_value(arena, curves, points[first], curves->x_dimension);
    if (unlaunchable_count > 1)
        location =
            arena_printf(arena, "%zu points from %s to %s", unlaunchable_count, location,
                         curves_format_value(arena, curves, points[last], curves->x_dimension));
    /* Report the failure of the point that is adjacent to a launchable point. */
    return arena_printf(arena, "%s%s is unlaunchable at %s (%s)", curve->input_label,
                        curves_format_fixed(arena, curves, curve, " with "), location,
                        points[first ? first : last]->result->failure);
}

bool curves_have_same_card(const ws_curves *curves)
{
    const char *first = ws_card_describe(curves->items->points->request->card).title;

    for (size_t i = 1; i < curves->curve_count; i++)
        if (strcmp(first, ws_card_describe(curves->items[i].points[0].request->card).title) != 0)
            return false;
    return true;
}

const char *curves_get_mode_name(const ws_curves *curves)
{
    const ws_result *first = nullptr;

    for (size_t i = 0; i < curves->sweep.count; i++) {
        const ws_result *result = &curves->sweep.results[i];

        if (result->failure)
            continue;
        first = first ? first : result;
        if (result->anchored != first->anchored)
            return nullptr;
    }
    return result_get_mode_name(first);
}

const struct input_coverage *curves_get_coverages(struct arena *arena, const ws_curves *curves)
{
    struct input_coverage *inputs = ARENA_NEW(arena, struct input_coverage, curves->input_count);
    const size_t curves_per_input = curves->curve_count / curves->input_count;

    for (size_t i = 0; i < curves->input_count; i++) {
        const ws_curve *last = &curves->items[(i + 1) * curves_per_input - 1];

        inputs[i] = reliability_get_coverage(
            last->input_label,
            (last->baseline_point ? last->baseline_point : last->points)->result);
    }
    return inputs;
}
