/* Adds a sweep to a document: its failures, notes, and rows for CSV and JSON. */
#include <math.h>

#include "output/documents/groups.h"
#include "output/documents/refit.h"
#include "output/documents/sweep/labels.h"

static void add_point_row(const ws_document *document, struct table *table, const ws_curves *curves,
                          const ws_curve *curve, const ws_curve_point *point)
{
    const ws_result *result = point->result;
    const ws_sweep_value *parameter_value = point->values[WS_DIMENSION_PARAMETER];
    const ws_curve_point *knee = curve->knee_point;

    table_add_row(table);
    result_add_time_columns(table, curve->input_label, point->request->card, result);
    table_add_float(table, "speedup", point->speedup, 6);
    table_add_text(table, "limiter", result_get_limiter_name(result));
    if (parameter_value && isnan(parameter_value->number))
        table_add_text(table, curves->parameter_key, parameter_value->text);
    else if (parameter_value)
        table_add_float(table, curves->parameter_key, parameter_value->number, TABLE_ANY_DECIMALS);
    table_add_float(table, "critical_kernel_us",
                    result_get_value_or_nan(result, result->critical_kernel_us), 4);
    result_add_count_column(table, "warp_instructions", result, result->warp_instructions);
    result_add_count_column(table, "threads", result, result->threads);
    result_add_count_column(table, "blocks_per_sm", result, result->blocks_per_sm);
    result_add_count_column(table, "full_blocks", result, point->blocks_per_wave);
    result_add_knee_column(table, knee ? knee->result->sms : 0);
    refit_add_time_columns(table, refit_get_result(point->request, point->result));
    result_add_context_columns(table, result, !document->options.uses_total_time);
    reliability_add_column(table, result);
    reliability_add_approximations(table, result->approximation_mask);
}

static void add_loss_rows(struct table *table, const ws_curves *curves, const ws_curve *curve)
{
    const ws_question *request = curve->points->request;
    struct short_names *names =
        short_names_from_trace(table->arena, request->trace, SHORT_NAME_WIDTH);
    ws_losses *losses = ws_curve_compute_losses(curve);

    for (size_t i = 0; losses && i < curves->points_per_curve; i++)
        groups_add_loss_rows(table, request, losses, curve->input_label,
                             curve->sorted_points[i]->result, names);
    ws_losses_free(losses);
}

static void add_result_rows(ws_document *document, const ws_curves *curves)
{
    struct table *table = table_new(document->arena);
    bool lists_groups = document->options.lists_groups;

    for (size_t i = 0; i < curves->curve_count; i++)
        lists_groups &= curves->items[i].points->request->group_by != WS_BY_NOTHING;
    for (const ws_curve *curve = curves->items; curve < curves->items + curves->curve_count;
         curve++) {
        if (curve->shape.count < curves->points_per_curve)
            document_add_note(document, curves_format_unlaunchable(document->arena, curves, curve));
        if (lists_groups)
            add_loss_rows(table, curves, curve);
        else
            for (size_t i = 0; i < curves->points_per_curve; i++)
                add_point_row(document, table, curves, curve, &curve->points[i]);
    }
    document_add_rows(document, table);
}

/* Fails if every point is unlaunchable or any point has another failure. The message identifies the
 * first failed point, unless all points failed. */
static bool check_results(struct arena *arena, const ws_curves *curves, ws_error *err)
{
    const ws_sweep *sweep = &curves->sweep;
    size_t unlaunchable_count = 0;
    size_t failure_count = 0;
    size_t first = 0;

    for (size_t i = 0; i < sweep->count; i++)
        if (sweep->results[i].unlaunchable)
            unlaunchable_count++;
        else if (sweep->results[i].failure && failure_count++ == 0)
            first = i;
    if (unlaunchable_count == sweep->count) {
        document_set_error(err, "%s", sweep->results[0].failure);
        ws_error_suggest_refit(err, curves->items->points->request);
        return false;
    }
    if (failure_count == 0)
        return true;

    const char *failure = sweep->results[first].failure;
    const ws_curve *curve = &curves->items[first / curves->points_per_curve];
    const ws_curve_point *point = &curve->points[first % curves->points_per_curve];
    if (failure_count == sweep->count)
        return document_set_error(err, "%s", failure);
    return document_set_error(err, "%zu of %zu points have no result; the first is %s at %s: %s",
                              failure_count, sweep->count, curve->input_label,
                              curves_format_values(arena, curves, point, WS_DIMENSION_COUNT),
                              failure);
}

static void add_notes(ws_document *document, const ws_curves *curves)
{
    const size_t curves_per_input = curves->curve_count / curves->input_count;

    for (size_t curve_index = 0; curve_index < curves->curve_count; curve_index++) {
        const ws_curve *curve = &curves->items[curve_index];

        if (curve_index % curves_per_input == 0)
            document_add_notes(document, curves->input_count > 1 ? curve->input_label : nullptr,
                               ws_trace_describe(curve->points->request->trace).notes);
        /* The notes of a result already include the input name. */
        for (size_t i = 0; i < curves->points_per_curve; i++)
            document_add_notes(document, nullptr, curve->points[i].result->notes);
    }
}

bool ws_document_add_curves(ws_document *document, const ws_curves *curves, ws_error *err)
{
    if (!curves->items)
        return document_set_error(err, "the curves have no results; call ws_curves_run() first");
    if (document->options.has_plot && curves->curve_count > WS_MAX_PLOTTED_CURVES)
        return document_set_error(err, "curve_count is %zu; a plot has at most %d curves",
                                  curves->curve_count, WS_MAX_PLOTTED_CURVES);
    if (!check_results(document->arena, curves, err))
        return false;
    add_notes(document, curves);
    if (document->options.has_plot)
        curves_add_plot(document, curves);
    if (document->options.format == WS_FORMAT_TABLE)
        curves_add_summary(document, curves);
    else
        add_result_rows(document, curves);
    return true;
}
