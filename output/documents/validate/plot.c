/* Plots simulated and measured kernel times of a validation. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/result_format.h"
#include "output/documents/validate/tables.h"
#include "output/text.h"

/* Pseudo ws_method values that select the measured time. */
enum { METHOD_MEASURED = -1, METHOD_MEASURED_OTHER_LAUNCHES = -2 };

typedef VEC(struct plot_point) point_list;

static int compare_by_x(const void *a, const void *b)
{
    return COMPARE(((const struct plot_point *)a)->x, ((const struct plot_point *)b)->x);
}

/* Consecutive points that differ only in the x dimension. */
struct validation_curve {
    const ws_point *points;
    size_t point_count;
    bool is_grid_sweep;
    double unit_us;
};

static double get_time_us(const ws_point *point, int method)
{
    if (method >= 0)
        return point->predicted_us[method];
    return (method == METHOD_MEASURED) == (point->launches == WS_SAME_LAUNCHES) ? point->measured_us
                                                                                : NAN;
}

static void add_curve(struct arena *arena, struct plot_panel *panel,
                      const struct validation_curve *curve, int method, struct plot_series series)
{
    point_list points = {};

    for (size_t i = 0; i < curve->point_count; i++) {
        const ws_point *point = &curve->points[i];
        const double time_us = get_time_us(point, method);

        if (!isnan(time_us))
            VEC_PUSH(arena, &points,
                     (struct plot_point){ curve->is_grid_sweep ? (double)point->blocks : point->sms,
                                          time_us / curve->unit_us });
    }
    if (points.count == 0)
        return;
    qsort(points.items, points.count, sizeof *points.items, compare_by_x);
    series.points = points.items;
    series.point_count = points.count;
    VEC_PUSH(arena, &panel->series, series);
}

static struct plot_panel create_curve_panel(struct arena *arena, struct validation_curve curve,
                                            bool has_legend)
{
    double max_us = 0;

    for (size_t i = 0; i < curve.point_count; i++)
        max_us = fmax(max_us, curve.points[i].measured_us);

    const struct time_unit unit = text_select_time_unit(max_us);
    const char *card = curve.points->card_title;
    struct plot_panel panel = {
        .x = { curve.is_grid_sweep
                   ? arena_printf(arena, "Blocks, on %d SMs of the %s", curve.points->sms, card)
                   : arena_printf(arena, "SMs of the %s", card),
               .is_integer = true },
        .y = { arena_printf(arena, "Kernel time (%s)", unit.symbol) },
    };

    curve.unit_us = unit.duration_us;
    add_curve(arena, &panel, &curve, METHOD_MEASURED,
              (struct plot_series){ has_legend ? "Measured" : nullptr, SERIES_MARKERS,
                                    .palette_index = 4 });
    add_curve(arena, &panel, &curve, METHOD_MEASURED_OTHER_LAUNCHES,
              (struct plot_series){ has_legend ? "Measured, other launches" : nullptr,
                                    SERIES_MARKERS, .palette_index = 1 });
    add_curve(arena, &panel, &curve, WS_BLIND,
              (struct plot_series){ has_legend ? "Simulated, blind" : nullptr, SERIES_PLAIN,
                                    .palette_index = 9 });
    add_curve(arena, &panel, &curve, WS_ANCHORED,
              (struct plot_series){ has_legend ? "Simulated, anchored" : nullptr, SERIES_PLAIN,
                                    .palette_index = 0 });
    if (!curve.is_grid_sweep)
        add_curve(
            arena, &panel, &curve, WS_LINEAR,
            (struct plot_series){ has_legend ? "Linear scaling" : nullptr, .style = SERIES_GUIDE });
    add_curve(arena, &panel, &curve, WS_ALONE,
              (struct plot_series){ has_legend ? "Ignoring the neighbour" : nullptr,
                                    .style = SERIES_GUIDE });
    return panel;
}

static bool is_same_curve(const ws_point *a, const ws_point *b, bool is_grid_sweep)
{
    return a->captured_sms == b->captured_sms && strcmp(a->card, b->card) == 0 &&
           (!is_grid_sweep || a->sms == b->sms);
}

/* Adds a panel per card or, in a grid sweep, per card and SM count. */
static void add_curve_panels(ws_document *document, const ws_validation *validation,
                             struct plot *plot)
{
    enum { MAX_PANEL_COUNT = 3 };
    const ws_point *points = validation->points;
    bool is_grid_sweep = false;

    for (size_t i = 1; i < validation->point_count; i++)
        is_grid_sweep |= is_same_curve(&points[i - 1], &points[i], true) && points[i].size >= 0 &&
                         !is_split_point(&points[i]);
    for (size_t first = 0, end = 0; first < validation->point_count; first = end) {
        while (end < validation->point_count &&
               is_same_curve(&points[first], &points[end], is_grid_sweep))
            end++;
        if (points[first].captured_sms != points->captured_sms)
            continue;
        if (plot->panels.count == MAX_PANEL_COUNT) {
            document_add_note(
                document, "the plot shows the first three curves; --format csv gives every one");
            break;
        }

        const struct plot_panel panel = create_curve_panel(
            document->arena,
            (struct validation_curve){ &points[first], end - first, is_grid_sweep, 1 }, first == 0);
        VEC_PUSH(document->arena, &plot->panels, panel);
    }
    plot->title = arena_printf(document->arena, "%s: measured and simulated", points->workload);
}

static void add_correlation_panel(struct arena *arena, const ws_validation *validation,
                                  ws_method method, struct plot *plot)
{
    static const struct {
        const char *name, *label;
        size_t palette_index;
    } sets[] = {
        { "steps", "Staircases", 2 },
        { "tuning", "Tuning set", 0 },
        { "check", "Check set", 1 },
        { FRAMEWORK_SET_PREFIX "-tuning", "Frameworks, tuning", 3 },
        { FRAMEWORK_SET_PREFIX "-check", "Frameworks, check", 4 },
        { "split", "Splits", 6 },
    };
    const bool has_legend = plot->panels.count == 0;
    struct plot_point *diagonal = ARENA_NEW(arena, struct plot_point, 2);
    struct plot_panel panel = {
        .x = { "Measured kernel time (µs)", .is_log = true },
        .y = { method == WS_BLIND ? "Simulated, blind (µs)" : "Simulated, anchored (µs)",
               .is_log = true },
    };

    for (size_t set = 0; set < COUNT_OF(sets); set++) {
        point_list points = {};

        for (size_t i = 0; i < validation->point_count; i++) {
            const ws_point *point = &validation->points[i];
            const char *name = is_split_point(point) ? point->question : point->set;

            if (strcmp(name, sets[set].name) == 0 && is_counted_for_method(point, method))
                VEC_PUSH(arena, &points,
                         (struct plot_point){ point->measured_us, point->predicted_us[method] });
        }
        if (points.count)
            VEC_PUSH(arena, &panel.series,
                     (struct plot_series){ has_legend ? sets[set].label : nullptr, SERIES_MARKERS,
                                           sets[set].palette_index, points.items, points.count });
    }
    if (panel.series.count == 0)
        return;
    diagonal[0] = (struct plot_point){ 1e-3, 1e-3 };
    diagonal[1] = (struct plot_point){ 1e9, 1e9 };
    VEC_PUSH(arena, &panel.series,
             (struct plot_series){ has_legend ? "Equal" : nullptr, SERIES_GUIDE, 0, diagonal, 2 });
    VEC_PUSH(arena, &plot->panels, panel);
}

void validation_add_plot(ws_document *document, const ws_validation *validation)
{
    struct plot plot = {
        .title = "Simulated against measured kernel time",
        .subtitle = arena_printf(
            document->arena, "Measured times are medians of repeats; warpstep %s", ws_version()),
    };
    bool has_anchored = false;

    for (size_t i = 0; i < validation->point_count; i++)
        has_anchored |= !isnan(validation->points[i].predicted_us[WS_ANCHORED]);
    result_add_mode_footnotes(document->arena, &plot, has_anchored, true);
    if (ws_validation_has_one_workload(validation)) {
        add_curve_panels(document, validation, &plot);
    } else {
        add_correlation_panel(document->arena, validation, WS_ANCHORED, &plot);
        add_correlation_panel(document->arena, validation, WS_BLIND, &plot);
    }
    document_add_plot(document, &plot);
}
