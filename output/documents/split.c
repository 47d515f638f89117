/* Renders two programs on disjoint SMs of one card: the balanced split, a table and a plot. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/documents/result_format.h"
#include "output/text.h"

enum { SIDE_COUNT = 2, MAX_UNSAMPLED_ROWS = 24, SAMPLED_ROW_COUNT = 12 };

static const char *const side_letters[SIDE_COUNT] = { "A", "B" };

struct split_view {
    ws_document *document;
    const ws_question *requests;
    const char *names[SIDE_COUNT];
    const ws_split *split;
    const ws_split_point **sorted_points; /* by the SM count of side A */
    const ws_split_point *balanced_point; /* minimizes the larger of the two times */
    struct input_coverage coverages[SIDE_COUNT];
    const ws_split_point *baseline_point; /* the first launchable point */
};

static bool is_launchable(const ws_split_point *point)
{
    return !point->sides[0].shared.failure;
}

static double get_time_us(const struct split_view *view, const ws_split_point *point, int side)
{
    return result_get_time_us(view->document, &point->sides[side].shared);
}

static double get_isolated_time_us(const struct split_view *view, const ws_split_point *point,
                                   int side)
{
    return result_get_time_us(view->document, &point->sides[side].alone);
}

static double get_slowdown(const struct split_view *view, const ws_split_point *point, int side)
{
    return view->document->options.uses_total_time ? point->sides[side].total_slowdown
                                                   : point->sides[side].kernel_slowdown;
}

static double get_max_time_us(const struct split_view *view, const ws_split_point *point)
{
    return fmax(get_time_us(view, point, 0), get_time_us(view, point, 1));
}

static int compare_by_sm_count(const void *a, const void *b)
{
    return COMPARE((*(const ws_split_point *const *)a)->sides[0].shared.sms,
                   (*(const ws_split_point *const *)b)->sides[0].shared.sms);
}

static void initialize_view(struct split_view *view)
{
    view->sorted_points =
        ARENA_NEW(view->document->arena, const ws_split_point *, view->split->count);
    for (size_t i = 0; i < view->split->count; i++)
        view->sorted_points[i] = &view->split->points[i];
    qsort(view->sorted_points, view->split->count, sizeof *view->sorted_points,
          compare_by_sm_count);
    for (view->baseline_point = view->split->points; !is_launchable(view->baseline_point);)
        view->baseline_point++;
    view->balanced_point =
        ws_split_find_balanced(view->split, view->document->options.uses_total_time);
    for (int side = 0; side < SIDE_COUNT; side++)
        view->coverages[side] =
            reliability_get_coverage(view->names[side], &view->balanced_point->sides[side].shared);
}

static void add_side_row(struct table *table, const struct split_view *view,
                         const ws_split_point *point, int side)
{
    const ws_split_side *side_result = &point->sides[side];

    table_add_row(table);
    result_add_time_columns(table, view->names[side], view->requests[side].card,
                            &side_result->shared);
    table_add_float(table, "speedup",
                    get_time_us(view, view->baseline_point, side) / get_time_us(view, point, side),
                    6);
    table_add_text(table, "limiter", result_get_limiter_name(&side_result->shared));
    table_add_float(
        table, "critical_kernel_us",
        result_get_value_or_nan(&side_result->shared, side_result->shared.critical_kernel_us), 4);
    table_add_text(table, "side", side_letters[side]);
    table_add_text(table, "other_input", view->names[1 - side]);
    table_add_integer(table, "other_sms", point->sides[1 - side].shared.sms);
    table_add_float(table, "alone_us", get_isolated_time_us(view, point, side), 4);
    table_add_float(table, "slowdown", get_slowdown(view, point, side), 6);
    table_add_float(table, "dram_share",
                    result_get_value_or_nan(&side_result->shared, side_result->dram_share), 4);
    table_add_float(table, "l2_share",
                    result_get_value_or_nan(&side_result->shared, side_result->l2_share), 4);
    result_add_context_columns(table, &side_result->shared,
                               !view->document->options.uses_total_time);
    reliability_add_column(table, &side_result->shared);
    reliability_add_approximations(table, side_result->shared.approximation_mask);
}

static void add_result_rows(const struct split_view *view)
{
    struct table *table = table_new(view->document->arena);

    for (size_t i = 0; i < view->split->count; i++)
        for (int side = 0; side < SIDE_COUNT; side++)
            add_side_row(table, view, &view->split->points[i], side);
    document_add_rows(view->document, table);
}

static const char *get_mode_name(const struct split_view *view)
{
    const ws_split_side *sides = view->balanced_point->sides;

    return sides[0].shared.anchored == sides[1].shared.anchored
               ? result_get_mode_name(&sides[0].shared)
               : "partly anchored";
}

static const char *format_band(const struct split_view *view)
{
    const ws_result *first = &view->balanced_point->sides[0].shared;
    const ws_result *second = &view->balanced_point->sides[1].shared;

    if (isnan(first->error_pct) || isnan(second->error_pct))
        return " Such splits have not been validated on hardware.";
    return reliability_format_band(
        view->document,
        arena_printf(view->document->arena, "the %skernel times on %d and %d SMs",
                     reliability_has_overlap(first) || reliability_has_overlap(second) ? "summed "
                                                                                       : "",
                     first->sms, second->sms),
        fmax(first->error_pct, second->error_pct));
}

static const char *format_side(const struct split_view *view, int side)
{
    struct arena *arena = view->document->arena;
    const long added_pct = lround(100 * (get_slowdown(view, view->balanced_point, side) - 1));

    return arena_printf(
        arena, "%s (%s) takes %s on %s, %s", view->names[side], side_letters[side],
        text_format_time(arena, get_time_us(view, view->balanced_point, side)),
        text_format_sm_count(arena, view->balanced_point->sides[side].shared.sms),
        added_pct > 0
            ? arena_printf(arena, "%ld%% longer than with the rest of the card idle", added_pct)
            : "undisturbed");
}

static void add_split_row(struct table *table, const struct split_view *view,
                          const ws_split_point *point)
{
    struct arena *arena = table->arena;

    table_add_row(table);
    for (int side = 0; side < SIDE_COUNT; side++) {
        const ws_result *result = &point->sides[side].shared;

        table_add_formatted(table, arena_printf(arena, "SMs of %s", side_letters[side]),
                            number_format_count(arena, result->sms));
        result_add_formatted_time(table, arena_printf(arena, "Time of %s", side_letters[side]),
                                  result, get_time_us(view, point, side));
        table_add_formatted(
            table, "Slowed",
            is_launchable(point)
                ? arena_printf(arena, "%+ld%%", lround(100 * (get_slowdown(view, point, side) - 1)))
                : nullptr);
        table_add_text(table, "Limiter", result_get_limiter_name(result));
    }
}

static void add_summary(const struct split_view *view)
{
    struct arena *arena = view->document->arena;
    struct table *table = table_new(arena);
    const size_t point_count = view->split->count;

    for (size_t i = 0; i < point_count; i++)
        if (point_count <= MAX_UNSAMPLED_ROWS || i == 0 ||
            view->sorted_points[i] == view->balanced_point ||
            SAMPLED_ROW_COUNT * i / point_count != SAMPLED_ROW_COUNT * (i + 1) / point_count)
            add_split_row(table, view, view->sorted_points[i]);
    document_add_sentences(
        view->document,
        arena_printf(arena, "On %s, %s%s, and %s.",
                     result_format_card(view->document, &view->requests[0]),
                     point_count > 1 ? "the longer of the two times is least where " : "",
                     format_side(view, 0), format_side(view, 1)));
    document_add_sentences(
        view->document,
        arena_printf(
            arena, "These are %ss, %s, each while the other's kernels keep running.%s%s",
            result_get_time_name(view->document->options.uses_total_time), get_mode_name(view),
            reliability_format_coverage(arena, view->coverages, SIDE_COUNT), format_band(view)));
    if (view->coverages[0].simulated_fraction < 1 || view->coverages[1].simulated_fraction < 1)
        document_add_sentences(
            view->document,
            "Such launches neither slow the other program nor are slowed by it here.");
    document_add_table(view->document, table);
    result_add_truncation_remark(view->document, table, point_count, "splits", "--format csv");
}

typedef double split_metric_getter(const struct split_view *view, const ws_split_point *point,
                                   int side);

static struct plot_series create_series(const struct split_view *view, int side,
                                        split_metric_getter *get_metric, double unit)
{
    const size_t point_count = view->split->count;
    struct plot_point *points = ARENA_NEW(view->document->arena, struct plot_point, point_count);

    for (size_t i = 0; i < point_count; i++)
        points[i] = (struct plot_point){ view->sorted_points[i]->sides[0].shared.sms,
                                         get_metric(view, view->sorted_points[i], side) / unit };
    return (struct plot_series){ nullptr, SERIES_LINE, (size_t)side, points, point_count };
}

static void add_plot(const struct split_view *view)
{
    struct arena *arena = view->document->arena;
    const ws_card *card = view->requests[0].card;
    const struct time_unit unit =
        text_select_time_unit(get_max_time_us(view, view->balanced_point));
    const struct plot_axis x = { arena_printf(arena, "SMs of A; B has the rest of %d",
                                              ws_card_describe(card).sms),
                                 .is_integer = true };
    struct plot_panel times = { x, .reference_label = "the longer time is least",
                                .reference_x = view->balanced_point->sides[0].shared.sms };
    struct plot_panel slowdowns = { x, .y.label = "Time over that with the other's SMs idle" };
    struct plot plot = {
        .title = arena_printf(arena, "%s beside %s: %s against the split", view->names[0],
                              view->names[1],
                              result_get_time_name(view->document->options.uses_total_time)),
        .subtitle = result_format_subtitle(
            arena, result_format_card(view->document, view->requests),
            reliability_format_label(arena, get_mode_name(view), view->coverages, SIDE_COUNT)),
    };
    double min_us = INFINITY;
    double max_us = 0;

    for (int side = 0; side < SIDE_COUNT; side++) {
        struct plot_series shared = create_series(view, side, get_time_us, unit.duration_us);

        shared.label = arena_printf(arena, "%s: %s", side_letters[side], view->names[side]);
        VEC_PUSH(arena, &times.series, shared);
        VEC_PUSH(arena, &slowdowns.series, create_series(view, side, get_slowdown, 1));
        for (size_t i = 0; i < view->split->count; i++) {
            min_us = fmin(min_us, get_time_us(view, view->sorted_points[i], side));
            max_us = fmax(max_us, get_time_us(view, view->sorted_points[i], side));
        }
    }
    times.y.is_log = max_us > LOG_AXIS_TIME_RATIO * min_us;
    times.y.label = result_format_time_axis(view->document, unit.symbol, times.y.is_log);

    const int anchored_count = view->balanced_point->sides[0].shared.anchored +
                               view->balanced_point->sides[1].shared.anchored;
    result_add_mode_footnotes(arena, &plot, anchored_count > 0, anchored_count < SIDE_COUNT);
    VEC_PUSH(arena, &plot.panels, times);
    VEC_PUSH(arena, &plot.panels, slowdowns);
    document_add_plot(view->document, &plot);
}

static void add_unlaunchable_note(const struct split_view *view)
{
    const char *first_failure = nullptr;
    size_t unlaunchable_count = 0;

    for (size_t i = 0; i < view->split->count; i++)
        if (!is_launchable(view->sorted_points[i]) && unlaunchable_count++ == 0)
            first_failure = view->sorted_points[i]->sides[0].shared.failure;
    if (first_failure)
        document_add_note(view->document,
                          arena_printf(view->document->arena,
                                       "%zu of %zu splits are unlaunchable; the first has %s",
                                       unlaunchable_count, view->split->count, first_failure));
}

void ws_document_add_split(ws_document *document, const ws_question questions[SIDE_COUNT],
                           const char *const *paths, const ws_split *split)
{
    struct split_view view = { .document = document, .requests = questions, .split = split };

    for (int side = 0; side < SIDE_COUNT; side++)
        view.names[side] =
            ws_inputs_get_label(questions, SIDE_COUNT,
                                paths && strcmp(paths[0], paths[1]) != 0 ? paths : nullptr, side);
    initialize_view(&view);
    add_unlaunchable_note(&view);
    for (int side = 0; side < SIDE_COUNT; side++) {
        document_add_notes(document, view.names[side],
                           ws_trace_describe(questions[side].trace).notes);
        document_add_notes(document, nullptr, view.balanced_point->sides[side].shared.notes);
    }
    if (document->options.has_plot)
        add_plot(&view);
    if (document->options.format == WS_FORMAT_TABLE)
        add_summary(&view);
    else
        add_result_rows(&view);
}
