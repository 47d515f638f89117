/* Renders the search for the minimum SM count that meets a goal: a summary, a plot, and a row for
 * CSV and JSON. */
#include <math.h>

#include "output/documents/groups.h"
#include "output/documents/refit.h"
#include "output/text.h"

enum { MAX_NAMED_EXCEPTIONS = 5 };

static const ws_fit_point *get_last_point(const ws_fit *fit)
{
    return &fit->points[fit->count - 1];
}

static const char *format_goal(struct arena *arena, const ws_fit *fit)
{
    if (fit->goal.target_us > 0)
        return arena_printf(arena, "a %s of %s", result_get_time_name(fit->goal.total),
                            text_format_time(arena, fit->goal_us));
    return arena_printf(arena, "a %s within %g%% of that on %s",
                        result_get_time_name(fit->goal.total), fit->goal.within_pct,
                        text_format_sm_count(arena, get_last_point(fit)->sms));
}

static const char *format_missed_goal(ws_document *document, const ws_question *request,
                                      const ws_fit *fit)
{
    struct arena *arena = document->arena;
    const ws_fit_point *last = get_last_point(fit);

    return arena_printf(
        arena, "On %s, %s misses %s: even with %s it takes %s, limited by %s.",
        result_format_card(document, request), result_format_input_name(document, request),
        format_goal(arena, fit), text_format_sm_count(arena, last->sms),
        text_format_time(arena, last->time_us), result_format_limiter(last->result, last->time_us));
}

/* States why the next smaller tested SM count does not meet the goal. */
static const char *format_preceding_point(struct arena *arena, const ws_fit *fit)
{
    if (fit->fewest == fit->points)
        return "";

    const ws_fit_point *preceding = fit->fewest - 1;
    return preceding->result->failure
               ? arena_printf(arena, " With %d it is unlaunchable (%s).", preceding->sms,
                              preceding->result->failure)
               : arena_printf(
                     arena, " With %d it takes %s, which misses the goal of %s by %s%%.",
                     preceding->sms, text_format_time(arena, preceding->time_us),
                     text_format_time(arena, fit->goal_us),
                     number_format_decimal(arena, 100 * (preceding->time_us / fit->goal_us - 1)));
}

/* Lists the SM counts above fit->fewest that miss the goal. */
static const char *format_failing_sm_counts(struct arena *arena, const ws_fit *fit)
{
    const char *list = "";
    size_t exception_count = 0;
    double max_time_us = 0;

    for (const ws_fit_point *point = fit->fewest; point <= get_last_point(fit); point++) {
        if (point->meets)
            continue;
        if (exception_count++ < MAX_NAMED_EXCEPTIONS)
            list = arena_printf(arena, "%s%s%d", list, *list ? ", " : "", point->sms);
        max_time_us = fmax(max_time_us, point->time_us);
    }
    if (exception_count == 0)
        return "";
    if (exception_count > MAX_NAMED_EXCEPTIONS)
        list = arena_printf(arena, "%s and %zu more", list, exception_count - MAX_NAMED_EXCEPTIONS);

    const char *margin =
        isfinite(max_time_us)
            ? arena_printf(arena, ", by %s%s%%", exception_count > 1 ? "up to " : "",
                           number_format_decimal(arena, 100 * (max_time_us / fit->goal_us - 1)))
            : "";
    if (exception_count == 1)
        return arena_printf(arena, " Of the larger counts, only %s misses the goal%s.", list,
                            margin);
    return arena_printf(arena, " Of the larger counts, %s miss the goal%s%s.", list, margin,
                        fit->first_stable_point ? arena_printf(arena, "; all from %d meet it",
                                                               fit->first_stable_point->sms)
                                                : "");
}

static const char *format_met_goal(ws_document *document, const ws_question *request,
                                   const ws_fit *fit)
{
    struct arena *arena = document->arena;
    const ws_fit_point *smallest = fit->fewest;

    return arena_printf(arena, "On %s, %s needs %s for %s. It then takes %s, limited by %s.%s%s",
                        result_format_card(document, request),
                        result_format_input_name(document, request),
                        text_format_sm_count(arena, smallest->sms), format_goal(arena, fit),
                        text_format_time(arena, smallest->time_us),
                        result_format_limiter(smallest->result, smallest->time_us),
                        format_preceding_point(arena, fit), format_failing_sm_counts(arena, fit));
}

static const char *format_refitted(struct arena *arena, const ws_fit *fit)
{
    if (!fit->fewest)
        return arena_printf(arena, "it takes %s with %s, which misses the goal.",
                            text_format_time(arena, get_last_point(fit)->time_us),
                            text_format_sm_count(arena, get_last_point(fit)->sms));
    return arena_printf(
        arena, "it needs %s, and then takes %s.%s", text_format_sm_count(arena, fit->fewest->sms),
        text_format_time(arena, fit->fewest->time_us), format_failing_sm_counts(arena, fit));
}

/* Selects the endpoints, the quartiles, two points on each side of fit->fewest, and fit->lasting
 * with its predecessor. */
static bool is_key_point(const ws_fit *fit, size_t index)
{
    const ws_fit_point *selected = fit->fewest ? fit->fewest : get_last_point(fit);
    const size_t selected_index = selected - fit->points;
    const int max_sms = get_last_point(fit)->sms;

    return index == 0 || &fit->points[index] == fit->first_stable_point ||
           &fit->points[index + 1] == fit->first_stable_point ||
           4 * fit->points[index - 1].sms / max_sms != 4 * fit->points[index].sms / max_sms ||
           (index + 2 >= selected_index && index <= selected_index + 2);
}

static const char *format_tested_counts(struct arena *arena, const ws_fit *fit)
{
    const char *text =
        arena_printf(arena, "Counts were tried in steps of %d up to %s", fit->goal.step,
                     text_format_sm_count(arena, get_last_point(fit)->sms));
    const ws_fit_point *first = get_last_point(fit);

    while (first > fit->points && first->sms - first[-1].sms <= fit->goal.step)
        first--;
    return first->sms <= fit->min_sm_count
               ? text
               : arena_printf(arena, "%s, but only a few below %d", text, first->sms);
}

static void add_point_row(struct table *table, const ws_fit *fit, const ws_fit_point *point)
{
    struct arena *arena = table->arena;
    const double added_pct = 100 * (point->time_us / get_last_point(fit)->time_us - 1);
    const bool is_launchable = !point->result->failure;
    const char *verdict = point->meets ? "met" : "missed";

    table_add_row(table);
    table_add_formatted(table, "SMs", number_format_count(arena, point->sms));
    result_add_formatted_time(table, result_get_time_heading(fit->goal.total), point->result,
                              point->time_us);
    table_add_formatted(
        table,
        arena_printf(arena, "Against %s", text_format_sm_count(arena, get_last_point(fit)->sms)),
        is_launchable ? arena_printf(arena, "%+.1f%%", added_pct) : nullptr);
    table_add_text(table, "Goal", point == fit->first_stable_point ? "met from here on" : verdict);
    table_add_text(table, "Limiter", result_get_limiter_name(point->result));
}

static void add_summary(ws_document *document, const ws_question *request, const ws_fit *fit)
{
    struct arena *arena = document->arena;
    const ws_fit *refitted = fit->refitted;
    struct table *table = table_new(arena);
    const ws_result *result = (fit->fewest ? fit->fewest : get_last_point(fit))->result;

    for (size_t i = 0; i < fit->count; i++) {
        const ws_fit_point *refitted_point = refitted ? &refitted->points[i] : nullptr;

        if (!is_key_point(fit, i) && !(refitted_point && refitted_point == refitted->fewest))
            continue;
        add_point_row(table, fit, &fit->points[i]);
        if (refitted_point)
            refit_add_formatted_time(document, table,
                                     isfinite(refitted_point->time_us) ? refitted_point->result
                                                                       : nullptr);
    }

    document_add_sentences(
        document, (fit->fewest ? format_met_goal : format_missed_goal)(document, request, fit));
    if (refitted)
        document_add_sentences(
            document, refit_format_sentence(arena, request, format_refitted(arena, refitted)));
    document_add_table(document, table);
    document_add_remark(document, arena_printf(arena, "%s. %s", format_tested_counts(arena, fit),
                                               reliability_format_with_band(document, result)));
}

static struct plot_series create_series(struct arena *arena, const ws_fit *fit, const char *label,
                                        size_t palette_index, double unit_us)
{
    struct plot_point *points = ARENA_NEW(arena, struct plot_point, fit->count);

    for (size_t i = 0; i < fit->count; i++)
        points[i] = (struct plot_point){ fit->points[i].sms, fit->points[i].time_us / unit_us };
    return (struct plot_series){ label, SERIES_LINE, palette_index, points, fit->count };
}

static struct plot create_plot(ws_document *document, const ws_question *request, const ws_fit *fit)
{
    struct arena *arena = document->arena;
    const ws_fit *refitted = fit->refitted;
    const ws_fit_point *last = get_last_point(fit);
    const struct time_unit unit = text_select_time_unit(last->time_us);
    struct plot_panel panel = { .x = { "SMs", .is_integer = true } };
    struct plot plot =
        result_create_plot(document, request, last->result,
                           arena_printf(arena, "SMs for %s", format_goal(arena, fit)));

    for (size_t i = 0; i < fit->count; i++) {
        const double time_us = (refitted ? refitted : fit)->points[i].time_us;

        panel.y.is_log |= isfinite(time_us) && time_us > LOG_AXIS_TIME_RATIO * last->time_us;
    }
    panel.y.label = result_format_time_axis(document, unit.symbol, panel.y.is_log);
    VEC_PUSH(
        arena, &panel.series,
        create_series(arena, fit, refitted ? "captured grids" : "simulated", 0, unit.duration_us));
    if (refitted)
        VEC_PUSH(arena, &panel.series,
                 create_series(arena, refitted, "refitted grids", 2, unit.duration_us));
    plot_add_horizontal_line(arena, &panel, 1,
                             arena_printf(arena, "goal: %s", text_format_time(arena, fit->goal_us)),
                             fit->goal_us / unit.duration_us);
    if (fit->fewest) {
        panel.reference_label = arena_printf(
            arena, fit->fewest == fit->first_stable_point ? "met from %s on" : "first met with %s",
            text_format_sm_count(arena, fit->fewest->sms));
        panel.reference_x = fit->fewest->sms;
    }
    VEC_PUSH(arena, &plot.panels, panel);
    return plot;
}

static void add_result_row(ws_document *document, const ws_question *request, const ws_fit *fit)
{
    struct table *table = table_new(document->arena);
    const ws_fit_point *last = get_last_point(fit);
    const ws_result *result = fit->fewest->result;
    const ws_fit_point *refitted_point = fit->refitted ? fit->refitted->fewest : nullptr;

    table_add_row(table);
    result_add_time_columns(table, ws_trace_describe(request->trace).name, request->card, result);
    table_add_float(table, "time_us", fit->fewest->time_us, 4);
    table_add_float(table, "goal_us", fit->goal_us, 4);
    table_add_integer(table, "step", fit->goal.step);
    table_add_integer(table, "most_sms", last->sms);
    table_add_float(table, "most_sms_us", last->time_us, 4);
    table_add_text(table, "limiter", result->limiter);
    table_add_float(table, "refit_sms", refitted_point ? (double)refitted_point->sms : NAN, 0);
    table_add_float(table, "refit_time_us", refitted_point ? refitted_point->time_us : NAN, 4);
    result_add_context_columns(table, result, !fit->goal.total);
    reliability_add_column(table, result);
    table_add_float(table, "lasting_sms",
                    fit->first_stable_point ? (double)fit->first_stable_point->sms : NAN, 0);
    reliability_add_approximations(table, result->approximation_mask);
    document_add_rows(document, table);
}

static void add_losses(ws_document *document, const ws_question *request, const ws_fit *fit)
{
    const char *input_name = ws_trace_describe(request->trace).name;
    ws_losses *losses = ws_fit_compute_losses(fit);

    if (losses && document->options.format == WS_FORMAT_TABLE) {
        groups_add_loss_summary(document, request, losses, input_name);
    } else if (losses && fit->fewest && document->options.lists_groups) {
        struct table *table = table_new(document->arena);

        groups_add_loss_rows(
            table, request, losses, input_name, fit->fewest->result,
            short_names_from_trace(document->arena, request->trace, SHORT_NAME_WIDTH));
        document_add_rows(document, table);
    }
    ws_losses_free(losses);
}

bool ws_document_add_fit(ws_document *document, const ws_question *question, const ws_fit *fit,
                         ws_error *err)
{
    const ws_fit_point *last = get_last_point(fit);

    result_add_notes(document, question, last->result);
    if (document->options.has_plot) {
        const struct plot plot = create_plot(document, question, fit);

        document_add_plot(document, &plot);
    }
    if (document->options.format == WS_FORMAT_TABLE)
        add_summary(document, question, fit);
    else if (fit->fewest && !(document->options.lists_groups && fit->fewest->result->group_count))
        add_result_row(document, question, fit);
    add_losses(document, question, fit);
    return fit->fewest ||
           document_set_error(
               err, "the target of %s is out of reach: %s take%s %s; --sms N tries a larger card",
               text_format_time(document->arena, fit->goal_us),
               text_format_sm_count(document->arena, last->sms), last->sms == 1 ? "s" : "",
               text_format_time(document->arena, last->time_us));
}
