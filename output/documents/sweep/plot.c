/* Plots a sweep: a time panel, and a speed-up or occupancy panel if the amount of work is
 * constant. */
#include <math.h>

#include "output/documents/refit.h"
#include "output/documents/result_format.h"
#include "output/documents/sweep/labels.h"
#include "output/text.h"

/* The x axis can be logarithmic only if its maximum exceeds its minimum by more than this ratio. */
enum { LOG_AXIS_X_RATIO = 30 };

/* A longer list, such as the default SM counts, has enough points throughout a linear axis. */
enum { LOG_AXIS_MAX_POINT_COUNT = 40 };

enum { PALETTE_SATURATION = PLOT_PALETTE_SIZE - 1 }; /* a black diamond */

/* The axis is logarithmic only for a geometric list such as 1,2,4,8,..., whose points would cluster
 * at the left of a linear axis. */
static struct plot_axis create_x_axis(struct arena *arena, const ws_curves *curves)
{
    const char *const labels[WS_DIMENSION_COUNT] = { "Blocks in the grid", "SMs",
                                                     "Threads per block", curves->parameter_key };
    const ws_curve_point *const *points = curves->items[0].sorted_points;
    const size_t point_count = curves->points_per_curve;
    const double low = points[0]->x;
    const double high = points[point_count - 1]->x;
    struct plot_axis axis = {
        .is_log = point_count <= LOG_AXIS_MAX_POINT_COUNT && low > 0 &&
                  high > LOG_AXIS_X_RATIO * low && points[point_count / 2]->x < high / 5,
        .is_integer = curves->x_dimension != WS_DIMENSION_PARAMETER,
    };

    axis.label = plot_format_axis_label(arena, labels[curves->x_dimension], axis.is_log);
    if (curves->has_categorical_x) {
        const char **names = ARENA_NEW(arena, const char *, point_count);

        for (size_t i = 0; i < point_count; i++)
            names[i] = points[i]->values[curves->x_dimension]->text;
        axis.category_names = names;
        axis.category_count = point_count;
    }
    return axis;
}

/* SERIES_STEPS requires consecutive grid sizes; otherwise the x position of each step is
 * unknown. */
static enum series_style select_series_style(const ws_curves *curves)
{
    const ws_curve_point *const *points = curves->items[0].sorted_points;

    if (curves->has_categorical_x || points[0]->x == points[curves->points_per_curve - 1]->x)
        return SERIES_MARKERS;
    for (size_t i = 1; i < curves->points_per_curve; i++)
        if (points[i]->x - points[i - 1]->x > 1)
            return SERIES_LINE;
    return curves->x_dimension == WS_DIMENSION_BLOCKS ? SERIES_STEPS : SERIES_LINE;
}

static const char *format_curve_label(struct arena *arena, const ws_curves *curves,
                                      const ws_curve *curve)
{
    const char *label = curve->input_label;

    if (curves->input_count == 1 && curves->curve_count > 1)
        return curves_format_fixed(arena, curves, curve, "");
    if (!curves_have_same_card(curves))
        label = arena_printf(arena, "%s on the %s", label,
                             ws_card_describe(curve->points[0].request->card).title);
    return arena_printf(arena, "%s%s", label, curves_format_fixed(arena, curves, curve, ", "));
}

static double get_time_us(const ws_curve_point *point)
{
    return point->time_us;
}

static double get_speedup(const ws_curve_point *point)
{
    return point->speedup;
}

static double count_resident_threads(const ws_curve_point *point)
{
    return point->result->blocks_per_sm * point->result->threads;
}

/* A panel's y value is get_value(point) / unit. */
struct curve_metric {
    double (*get_value)(const ws_curve_point *point);
    double unit_scale;
};

/* Marks each curve's knee or, in a grid sweep, the point whose size is exactly one wave. */
static void add_saturation_markers(struct arena *arena, const ws_curves *curves,
                                   struct curve_metric metric, struct plot_panel *panel)
{
    const bool is_grid_sweep = curves->x_dimension == WS_DIMENSION_BLOCKS;
    const char *label =
        is_grid_sweep ? "the card is full"
                      : arena_printf(arena, "knee: within %d%% of the fastest", WS_NEGLIGIBLE_PCT);
    VEC(struct plot_point) points = {};

    for (size_t curve_index = 0; curve_index < curves->curve_count; curve_index++) {
        const ws_curve *curve = &curves->items[curve_index];

        for (const ws_curve_point *point = curve->points;
             point < curve->points + curves->points_per_curve; point++)
            if (is_grid_sweep ? point->x == (double)point->blocks_per_wave
                              : point == curve->knee_point)
                VEC_PUSH(
                    arena, &points,
                    (struct plot_point){ point->x, metric.get_value(point) / metric.unit_scale });
    }
    if (points.count)
        VEC_PUSH(arena, &panel->series,
                 (struct plot_series){ label, SERIES_MARKERS, PALETTE_SATURATION, points.items,
                                       points.count });
}

/* Only the time panel labels its series for the legend. */
static struct plot_panel create_panel(struct arena *arena, const ws_curves *curves,
                                      struct curve_metric metric)
{
    const ws_card_info card = ws_card_describe(curves->items->points->request->card);
    struct plot_panel panel = { .x = create_x_axis(arena, curves) };

    for (size_t curve_index = 0; curve_index < curves->curve_count; curve_index++) {
        const ws_curve *curve = &curves->items[curve_index];
        struct plot_point *points = ARENA_NEW(arena, struct plot_point, curves->points_per_curve);
        const struct plot_series series = {
            metric.get_value == get_time_us ? format_curve_label(arena, curves, curve) : nullptr,
            select_series_style(curves), curve_index, points, curves->points_per_curve
        };

        for (size_t i = 0; i < curves->points_per_curve; i++) {
            const ws_curve_point *point = curve->sorted_points[i];

            points[i].x = point->x;
            points[i].y =
                result_get_value_or_nan(point->result, metric.get_value(point) / metric.unit_scale);
        }
        VEC_PUSH(arena, &panel.series, series);
    }
    add_saturation_markers(arena, curves, metric, &panel);
    if (curves->x_dimension == WS_DIMENSION_BLOCKS && curves->curve_count == 1) {
        const int64_t block_count = curves->items[0].valid_points[0]->blocks_per_wave;

        panel.reference_label = arena_printf(
            arena, "one wave: %s", text_format_quantity(arena, block_count, "block", "blocks"));
        panel.reference_x = (double)block_count;
    }
    if (curves->x_dimension == WS_DIMENSION_SMS && curves_have_same_card(curves)) {
        panel.reference_label =
            arena_printf(arena, "%s: %s", card.title, text_format_sm_count(arena, card.sms));
        panel.reference_x = card.sms;
    }
    return panel;
}

/* Adds a series for each curve with refitted grids: times in units of `unit_us`, or speed-ups if
 * `unit_us` is 0. */
static void add_refitted_series(ws_document *document, const ws_curves *curves, double unit_us,
                                struct plot_panel *panel)
{
    for (size_t curve_index = 0; curve_index < curves->curve_count; curve_index++) {
        const ws_curve *curve = &curves->items[curve_index];
        struct plot_point *points =
            ARENA_NEW(document->arena, struct plot_point, curves->points_per_curve);
        const char *label = arena_printf(document->arena, "%s, grids refitted",
                                         format_curve_label(document->arena, curves, curve));
        const double baseline_us = curve->baseline_point ? curve->baseline_point->time_us : NAN;

        for (size_t i = 0; i < curves->points_per_curve; i++) {
            const ws_curve_point *point = curve->sorted_points[i];
            const ws_result *refitted = refit_get_result(point->request, point->result);
            const double time_us = refitted ? result_get_time_us(document, refitted) : NAN;

            points[i] = (struct plot_point){ point->x, unit_us > 0 ? time_us / unit_us
                                                                   : baseline_us / time_us };
        }
        if (curve->max_refit_change_point)
            VEC_PUSH(document->arena, &panel->series,
                     (struct plot_series){
                         unit_us > 0 ? label : nullptr, select_series_style(curves),
                         curves->curve_count + curve_index, points, curves->points_per_curve });
    }
}

static struct plot_panel create_time_panel(ws_document *document, const ws_curves *curves)
{
    double min_us = INFINITY;
    double max_us = 0;

    for (size_t curve_index = 0; curve_index < curves->curve_count; curve_index++) {
        for (size_t i = 0; i < curves->points_per_curve; i++) {
            min_us = fmin(min_us, curves->items[curve_index].points[i].time_us);
            max_us = fmax(max_us, curves->items[curve_index].points[i].time_us);
        }
    }

    /* In a grid sweep, y is logarithmic only if x is, so that equal steps have equal heights. */
    const bool is_log =
        max_us > LOG_AXIS_TIME_RATIO * min_us && (curves->x_dimension != WS_DIMENSION_BLOCKS ||
                                                  create_x_axis(document->arena, curves).is_log);
    const struct time_unit unit = text_select_time_unit(is_log ? sqrt(min_us * max_us) : max_us);
    struct plot_panel panel = create_panel(document->arena, curves,
                                           (struct curve_metric){ get_time_us, unit.duration_us });

    add_refitted_series(document, curves, unit.duration_us, &panel);
    panel.y.is_log = is_log;
    panel.y.label = result_format_time_axis(document, unit.symbol, is_log);
    return panel;
}

static struct plot_series create_ideal_series(struct arena *arena, const ws_curve *curve)
{
    const double ends[] = { curve->valid_points[0]->x,
                            curve->valid_points[curve->shape.count - 1]->x };
    struct plot_point *points = ARENA_NEW(arena, struct plot_point, 2);

    for (size_t i = 0; i < 2; i++)
        points[i] = (struct plot_point){ ends[i], ends[i] / curve->baseline_point->x };
    return (struct plot_series){ "ideal linear speed-up", SERIES_GUIDE, .points = points,
                                 .point_count = 2 };
}

static struct plot_panel create_speedup_panel(ws_document *document, const ws_curves *curves)
{
    struct arena *arena = document->arena;
    const ws_curve *first = curves->items;
    struct plot_panel panel = create_panel(arena, curves, (struct curve_metric){ get_speedup, 1 });
    const char *label = "Speed-up over the first point";
    bool has_common_baseline = curves->curve_count == curves->input_count;

    add_refitted_series(document, curves, 0, &panel);
    while (first->shape.count == 0)
        first++;
    for (const ws_curve *curve = first; curve < curves->items + curves->curve_count; curve++)
        has_common_baseline &=
            !curve->baseline_point || curve->baseline_point->x == first->baseline_point->x;
    if (curves->x_dimension == WS_DIMENSION_SMS) {
        VEC_PUSH(arena, &panel.series, create_ideal_series(arena, first));
        panel.y.is_log = panel.x.is_log; /* keeps the ideal speed-up a straight line */
        if (has_common_baseline)
            label = arena_printf(
                arena, "Speed-up over %s",
                curves_format_value(arena, curves, first->baseline_point, WS_DIMENSION_SMS));
    }
    panel.y.label = plot_format_axis_label(arena, label, panel.y.is_log);
    return panel;
}

static struct plot_panel create_occupancy_panel(struct arena *arena, const ws_curves *curves)
{
    struct plot_panel panel =
        create_panel(arena, curves, (struct curve_metric){ count_resident_threads, 1 });

    panel.y.label = "Threads that an SM holds";
    return panel;
}

static const char *format_title(ws_document *document, const ws_curves *curves)
{
    const char *const dimension_names[WS_DIMENSION_COUNT] = { "grid size", "SM count", "block size",
                                                              curves->parameter_key };
    const char *subject = curves->items[0].input_label;

    if (curves->input_count > 1)
        subject = arena_printf(document->arena, "%zu programs", curves->input_count);
    subject = result_format_subject(document, curves->items->points->request, subject);
    return arena_printf(document->arena, "%s: %s against %s", subject,
                        result_get_time_name(document->options.uses_total_time),
                        dimension_names[curves->x_dimension]);
}

static const char *format_subtitle(ws_document *document, const ws_curves *curves)
{
    const char *mode = curves_get_mode_name(curves);
    const char *card = curves_have_same_card(curves)
                           ? result_format_card(document, curves->items->points->request)
                           : "several cards";
    int64_t unlaunchable_count = 0;

    for (size_t i = 0; i < curves->sweep.count; i++)
        unlaunchable_count += curves->sweep.results[i].unlaunchable;
    mode = reliability_format_label(document->arena, mode ? mode : "partly anchored",
                                    curves_get_coverages(document->arena, curves),
                                    curves->input_count);
    if (unlaunchable_count)
        mode = arena_printf(
            document->arena, "%s; unlaunchable at %s", mode,
            text_format_quantity(document->arena, unlaunchable_count, "point", "points"));
    return result_format_subtitle(document->arena, card, mode);
}

void curves_add_plot(ws_document *document, const ws_curves *curves)
{
    struct plot plot = { .title = format_title(document, curves),
                         .subtitle = format_subtitle(document, curves) };
    bool has_anchored = false;
    bool has_blind = false;

    for (size_t i = 0; i < curves->sweep.count; i++) {
        const ws_result *result = &curves->sweep.results[i];

        has_anchored |= !result->failure && result->anchored;
        has_blind |= !result->failure && !result->anchored;
    }
    result_add_mode_footnotes(document->arena, &plot, has_anchored, has_blind);
    VEC_PUSH(document->arena, &plot.panels, create_time_panel(document, curves));
    if (curves->x_dimension == WS_DIMENSION_THREADS)
        VEC_PUSH(document->arena, &plot.panels, create_occupancy_panel(document->arena, curves));
    else if (curves->x_dimension != WS_DIMENSION_BLOCKS &&
             select_series_style(curves) != SERIES_MARKERS)
        VEC_PUSH(document->arena, &plot.panels, create_speedup_panel(document, curves));
    document_add_plot(document, &plot);
}
