/* The human-readable summary of a sweep: a sentence per curve, and a table of selected points. */
#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/groups.h"
#include "output/documents/refit.h"
#include "output/documents/sweep/labels.h"
#include "output/text.h"

enum { MAX_UNSAMPLED_ROWS = 24, MAX_LISTED_STEPS = 5, MAX_LIMITER_CHANGES = 4 };

struct curve_view {
    struct arena *arena;
    const ws_curves *curves;
    const ws_curve_point *const *points; /* launchable points, in ascending order of x */
    ws_shape shape;
};

static const char *format_x_value(const struct curve_view *view, size_t index)
{
    return curves_format_value(view->arena, view->curves, view->points[index],
                               view->curves->x_dimension);
}

static const char *format_time(const struct curve_view *view, size_t index)
{
    return text_format_time(view->arena, view->points[index]->time_us);
}

static const char *format_limiter(const struct curve_view *view, size_t index)
{
    const ws_curve_point *point = view->points[index];

    return result_format_limiter(point->result, point->time_us);
}

static const char *format_speedup(const struct curve_view *view, size_t index)
{
    const double gain = view->points[0]->time_us / view->points[index]->time_us;

    return arena_printf(view->arena, "%s, %s times as fast as with %s", format_time(view, index),
                        number_format_decimal(view->arena, gain), format_x_value(view, 0));
}

/* For a sweep of the SM count, the block size or a card parameter. */
static const char *format_resource_trend(const struct curve_view *view)
{
    const ws_shape *shape = &view->shape;
    const size_t last = shape->count - 1;

    if (shape->trend == WS_FLAT)
        return arena_printf(view->arena,
                            "takes %s with %s and within %d%% of that throughout, "
                            "limited by %s.",
                            format_time(view, 0), format_x_value(view, 0), WS_NEGLIGIBLE_PCT,
                            format_limiter(view, last));
    if (view->curves->has_categorical_x || view->curves->x_dimension == WS_DIMENSION_THREADS ||
        shape->trend == WS_UNEVEN)
        return arena_printf(view->arena,
                            "is fastest with %s (%s, limited by %s) and slowest with %s "
                            "(%s).",
                            format_x_value(view, shape->fastest), format_time(view, shape->fastest),
                            format_limiter(view, shape->fastest),
                            format_x_value(view, shape->slowest),
                            format_time(view, shape->slowest));
    if (shape->trend == WS_GAINING)
        return arena_printf(
            view->arena, "keeps gaining up to %s, where it takes %s, limited by %s.",
            format_x_value(view, shape->fastest), format_speedup(view, shape->fastest),
            format_limiter(view, shape->fastest));
    return arena_printf(view->arena,
                        "stops gaining at %s, where it takes %s. Going on to %s gains "
                        "under %d%%: it is limited by %s.",
                        format_x_value(view, shape->knee), format_speedup(view, shape->knee),
                        format_x_value(view, last), WS_NEGLIGIBLE_PCT, format_limiter(view, last));
}

/* "33, 65", or "33-40, 65-72" where the list skips sizes; "" if there is no step. */
static const char *format_steps(const struct curve_view *view)
{
    const char *text = "";
    size_t step_count = 0;

    for (size_t i = 1; i < view->shape.count; i++) {
        if (!ws_shape_steps_at(&view->shape, i))
            continue;
        if (step_count++ == MAX_LISTED_STEPS)
            return arena_printf(view->arena, "%s and so on", text);

        const double from = view->points[i - 1]->x + 1;
        const double to = view->points[i]->x;
        text = arena_printf(view->arena, "%s%s%.0f", text, *text ? ", " : "", from);
        if (to > from)
            text = arena_printf(view->arena, "%s-%.0f", text, to);
    }
    return text;
}

/* "about 3.05 us", or "3.05 us to 3.25 us" if the ends of the flat range differ noticeably. */
static const char *format_flat_time(const struct curve_view *view)
{
    const size_t end = view->shape.flat_end;

    return fabs(view->shape.times[end] / view->shape.times[0] - 1) <= WS_NEGLIGIBLE_PCT / 100.0
               ? arena_printf(view->arena, "about %s", format_time(view, 0))
               : arena_printf(view->arena, "%s to %s", format_time(view, 0),
                              format_time(view, end));
}

/* For a sweep of the grid size. */
static const char *format_grid_trend(const struct curve_view *view)
{
    const size_t last = view->shape.count - 1;
    const char *steps = format_steps(view);
    const size_t flat_end = view->shape.flat_end;
    const char *start = arena_printf(view->arena, "takes %s with %s", format_time(view, 0),
                                     format_x_value(view, 0));
    if (flat_end > 0)
        start = arena_printf(view->arena, "is flat from %s to %s, at %s", format_x_value(view, 0),
                             format_x_value(view, flat_end), format_flat_time(view));
    if (flat_end == last)
        return arena_printf(view->arena, "%s, limited by %s.", start, format_limiter(view, last));
    if (*steps)
        start = arena_printf(view->arena, "%s, and steps up at block%s %s", start,
                             strchr(steps, ',') ? "s" : "", steps);
    return arena_printf(view->arena, "%s. With %s it takes %s, limited by %s.", start,
                        format_x_value(view, last), format_time(view, last),
                        format_limiter(view, last));
}

static const char *format_full_wave(const struct curve_view *view)
{
    const ws_result *result = view->points[0]->result;
    const int64_t block_count = view->points[0]->blocks_per_wave;

    if (view->curves->x_dimension != WS_DIMENSION_BLOCKS)
        return "";
    return arena_printf(
        view->arena, " The card is full from %s (%s): one wave, of %d on each SM.",
        text_format_quantity(view->arena, block_count, "block", "blocks"),
        text_format_quantity(view->arena, block_count * result->threads, "thread", "threads"),
        result->blocks_per_sm);
}

static void add_trend_sentence(ws_document *document, const struct curve_view *view,
                               const ws_curve *curve)
{
    const char *card = result_format_card(document, curve->points[0].request);
    const bool is_grid_trend =
        view->curves->x_dimension == WS_DIMENSION_BLOCKS || view->shape.count == 1;

    document_add_sentences(
        document,
        arena_printf(view->arena, "On %s%s, %s %s%s", card,
                     curves_format_fixed(view->arena, view->curves, curve, " with "),
                     result_format_subject(document, curve->points->request, curve->input_label),
                     is_grid_trend ? format_grid_trend(view) : format_resource_trend(view),
                     format_full_wave(view)));
}

static void add_refit_sentence(ws_document *document, const ws_curves *curves,
                               const ws_curve_point *point)
{
    struct arena *arena = document->arena;
    const char *captured =
        point->result->failure
            ? ", where the captured grid cannot run"
            : arena_printf(arena, " in place of %s", text_format_time(arena, point->time_us));

    document_add_sentences(
        document,
        refit_format_sentence(
            arena, point->request,
            arena_printf(arena, "the largest change is with %s: %s%s.",
                         curves_format_value(arena, curves, point, curves->x_dimension),
                         text_format_time(
                             arena, result_get_time_us(
                                        document, refit_get_result(point->request, point->result))),
                         captured)));
}

/* " outside 8 to 132 SMs" if exactly the points outside one range of SM counts have no band. */
static const char *format_covered_sms(struct arena *arena, const ws_curves *curves)
{
    const ws_result *results = curves->sweep.results;
    const ws_result *end = results + curves->sweep.count;
    int min_sms = WS_MAX_SMS;
    int max_sms = 0;

    for (const ws_result *result = results; result < end; result++)
        if (!isnan(result->error_pct)) {
            min_sms = MIN(min_sms, result->sms);
            max_sms = MAX(max_sms, result->sms);
        }
    for (const ws_result *result = results; result < end; result++)
        if (!result->failure && isnan(result->error_pct) && result->sms >= min_sms &&
            result->sms <= max_sms)
            return "";
    return min_sms < max_sms ? arena_printf(arena, " outside %d to %d SMs", min_sms, max_sms) : "";
}

/* States the maximum error band over all points, and which points have no band. */
static const char *format_band(const ws_document *document, const ws_curves *curves)
{
    struct arena *arena = document->arena;
    double max_error_pct = NAN;
    bool has_overlap = false;
    const char *first = nullptr;
    int64_t unvalidated_count = 0;

    for (const ws_curve *curve = curves->items; curve < curves->items + curves->curve_count;
         curve++)
        for (size_t i = 0; i < curve->shape.count; i++) {
            const ws_curve_point *point = curve->valid_points[i];

            max_error_pct = fmax(max_error_pct, point->result->error_pct);
            has_overlap |= reliability_has_overlap(point->result);
            if (isnan(point->result->error_pct) && unvalidated_count++ == 0)
                first = arena_printf(arena, "%s with %s%s", curve->input_label,
                                     curves_format_value(arena, curves, point, curves->x_dimension),
                                     curves_format_fixed(arena, curves, curve, ", "));
        }

    const char *sentence = reliability_format_band(
        document, has_overlap ? "the summed kernel times" : "the kernel times", max_error_pct);
    if (!first || !*sentence)
        return sentence;
    return arena_printf(arena, "%s That does not cover %s%s; the first is %s.", sentence,
                        text_format_quantity(arena, unvalidated_count, "point", "points"),
                        format_covered_sms(arena, curves), first);
}

static void add_reliability_sentences(ws_document *document, const ws_curves *curves)
{
    const struct input_coverage *inputs = curves_get_coverages(document->arena, curves);
    const char *mode = curves_get_mode_name(curves);

    document_add_sentences(
        document,
        arena_printf(document->arena, "These are %ss. %s%s%s",
                     result_get_time_name(document->options.uses_total_time),
                     mode ? reliability_format_mode(document->arena, strcmp(mode, "anchored") == 0,
                                                    inputs, curves->input_count)
                          : "Some points are anchored to measured times and some are blind.",
                     reliability_format_coverage(document->arena, inputs, curves->input_count),
                     format_band(document, curves)));
}

/* Selects the last point at or below `x`, or else the first point. */
static void select_point_at(const ws_shape *shape, double x, bool *selected)
{
    size_t index = shape->count - 1;

    while (index > 0 && shape->xs[index] > x)
        index--;
    selected[index] = true;
}

/* Samples by value and not by index, since a list of SM counts may be unevenly spaced. */
static void select_sampled_sm_counts(const ws_shape *shape, bool *selected)
{
    const int max_sm_count = (int)shape->xs[shape->count - 1];

    for (int sm_count = 1; sm_count <= max_sm_count / 5; sm_count *= 2)
        select_point_at(shape, sm_count, selected);
    for (int quarter = 1; quarter <= 4; quarter++)
        select_point_at(shape, ceil(max_sm_count * quarter / 4.0), selected);
}

/* Selects the endpoints, the knee, the card's own SM count, both sides of the first steps, the
 * limiter changes, and sample points between them. */
static bool *select_rows(const struct curve_view *view)
{
    const ws_shape *shape = &view->shape;
    const ws_dimension x_dimension = view->curves->x_dimension;
    const int card_sms = ws_card_describe(view->points[0]->request->card).sms;
    bool *selected = ARENA_NEW(view->arena, bool, shape->count);
    size_t step_count = 0;
    size_t change_count = 0;

    for (size_t i = 1; i < shape->count; i++) {
        if (x_dimension == WS_DIMENSION_BLOCKS && ws_shape_steps_at(shape, i) &&
            step_count++ < MAX_LISTED_STEPS)
            selected[i - 1] = selected[i] = true;
        if (strcmp(view->points[i]->result->limiter, view->points[i - 1]->result->limiter) != 0)
            selected[i] |= change_count++ < MAX_LIMITER_CHANGES;
        selected[i] |= shape->count <= MAX_UNSAMPLED_ROWS;
        selected[i] |= x_dimension == WS_DIMENSION_SMS && view->points[i]->x == card_sms;
        selected[i] |= x_dimension == WS_DIMENSION_BLOCKS &&
                       shape->xs[i] == (double)view->points[i]->blocks_per_wave;
    }
    if (x_dimension == WS_DIMENSION_SMS) {
        select_sampled_sm_counts(shape, selected);
    } else {
        for (size_t ordinal = 1; ordinal <= shape->count / 5; ordinal *= 2)
            selected[ordinal - 1] |= step_count == 0;
        for (size_t quarter = 1; quarter <= 4; quarter++)
            selected[(shape->count * quarter - 1) / 4] = true;
    }
    selected[0] = selected[shape->knee] = true;
    if (x_dimension == WS_DIMENSION_THREADS)
        selected[shape->fastest] = selected[shape->slowest] = true;
    return selected;
}

static void add_formatted_count(struct table *table, const char *column, const ws_result *result,
                                int64_t count)
{
    table_add_formatted(table, column,
                        result->failure ? nullptr : number_format_count(table->arena, count));
}

static void add_formatted_row(const ws_document *document, struct table *table,
                              const ws_curves *curves, const ws_curve *curve,
                              const ws_curve_point *point)
{
    struct arena *arena = table->arena;
    const ws_result *result = point->result;

    table_add_row(table);
    if (curves->input_count > 1)
        table_add_text(table, "Input", curve->input_label);
    if (curves->parameter_key)
        table_add_formatted(table, curves->parameter_key,
                            point->values[WS_DIMENSION_PARAMETER]->text);
    table_add_formatted(table, "SMs", number_format_count(arena, result->sms));
    if (point->values[WS_DIMENSION_THREADS]) {
        table_add_formatted(
            table, "Threads",
            number_format_count(arena, (int64_t)point->values[WS_DIMENSION_THREADS]->number));
        add_formatted_count(table, "Per SM", result, result->blocks_per_sm);
    }
    if (point->values[WS_DIMENSION_BLOCKS])
        table_add_formatted(table, "Blocks", number_format_count(arena, point->request->blocks));
    else if (point->values[WS_DIMENSION_THREADS])
        add_formatted_count(table, "Blocks", result, result->blocks);
    else
        table_add_formatted(table, "Cores", number_format_count(arena, result->cores));
    result_add_formatted_time(table, "Kernel time", result, result->critical_kernel_us);
    result_add_formatted_time(table, "Total time", result, result->total_us);
    if (curves->x_dimension != WS_DIMENSION_BLOCKS)
        table_add_formatted(table, "Speed-up",
                            result->failure ? nullptr
                                            : number_format_decimal(arena, point->speedup));
    table_add_text(table, "Limiter", result_get_limiter_name(result));
    if (curves->has_refitted_results)
        refit_add_formatted_time(document, table, refit_get_result(point->request, point->result));
}

/* If a curve has more than MAX_UNSAMPLED_ROWS points, only the first and last of each run of
 * unlaunchable points get a row. */
static void add_curve_summary(ws_document *document, struct table *table, const ws_curves *curves,
                              const ws_curve *curve)
{
    const struct curve_view view = { document->arena, curves, curve->valid_points, curve->shape };
    const bool *selected = curve->shape.count ? select_rows(&view) : nullptr;
    const ws_curve_point *const *points = curve->sorted_points;
    const size_t point_count = curves->points_per_curve;
    const ws_curve_point *refitted = curve->max_refit_change_point;

    if (selected)
        add_trend_sentence(document, &view, curve);
    if (curve->shape.count < point_count)
        document_add_sentences(
            document, arena_printf(document->arena, "%s.",
                                   curves_format_unlaunchable(document->arena, curves, curve)));
    if (refitted)
        add_refit_sentence(document, curves, refitted);
    for (size_t i = 0; i < point_count; i++)
        if (selected && !points[i]->result->failure
                ? *selected++ || points[i] == refitted
                : point_count <= MAX_UNSAMPLED_ROWS || i == 0 || i + 1 == point_count ||
                      !points[i - 1]->result->failure || !points[i + 1]->result->failure)
            add_formatted_row(document, table, curves, curve, points[i]);
}

void curves_add_summary(ws_document *document, const ws_curves *curves)
{
    struct table *table = table_new(document->arena);

    for (size_t curve_index = 0; curve_index < curves->curve_count; curve_index++)
        add_curve_summary(document, table, curves, &curves->items[curve_index]);
    add_reliability_sentences(document, curves);
    document_add_table(document, table);
    result_add_truncation_remark(document, table, curves->sweep.count, "points", "--format csv");
    for (const ws_curve *curve = curves->items; curve < curves->items + curves->curve_count;
         curve++) {
        ws_losses *losses = ws_curve_compute_losses(curve);

        if (losses)
            groups_add_loss_summary(document, curve->points->request, losses, curve->input_label);
        ws_losses_free(losses);
    }
}
