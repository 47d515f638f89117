#include "output/documents/result_format.h"

#include <math.h>

#include "output/text.h"

const char *result_format_card(ws_document *document, const ws_question *request)
{
    const char *changes = "";

    for (size_t i = 0; i < document->options.card_override_count; i++)
        changes = arena_printf(document->arena, "%s, %s=%s", changes,
                               document->options.card_overrides[i].key,
                               document->options.card_overrides[i].value);
    if (request->scale_memory)
        changes = arena_printf(document->arena, "%s, memory scaled with the SMs", changes);
    if (request->refit_grid)
        changes = arena_printf(document->arena, "%s, grids refitted", changes);
    if (*changes)
        changes = arena_printf(document->arena, " (%s)", changes + 2);
    return arena_printf(document->arena, "the %s%s", ws_card_describe(request->card).title,
                        changes);
}

const char *result_format_sms_and_card(ws_document *document, const ws_question *request,
                                       int sm_count)
{
    return arena_printf(document->arena, "%s of %s",
                        text_format_sm_count(document->arena, sm_count),
                        result_format_card(document, request));
}

void result_add_notes(ws_document *document, const ws_question *request, const ws_result *result)
{
    document_add_notes(document, nullptr, ws_trace_describe(request->trace).notes);
    document_add_notes(document, nullptr, result->notes);
}

const char *result_format_subtitle(struct arena *arena, const char *card, const char *mode)
{
    return arena_printf(arena, "Simulated on %s; %s; warpstep %s", card, mode, ws_version());
}

const char *result_format_subject(ws_document *document, const ws_question *request,
                                  const char *name)
{
    const char *kernel = request->kernel;
    const char *range = request->range;

    if (kernel && range)
        return arena_printf(document->arena, "%s (%s in %s)", name, kernel, range);
    return kernel || range ? arena_printf(document->arena, "%s (%s)", name, kernel ? kernel : range)
                           : name;
}

const char *result_format_input_name(ws_document *document, const ws_question *request)
{
    return result_format_subject(document, request, ws_trace_describe(request->trace).name);
}

struct plot result_create_plot(ws_document *document, const ws_question *request,
                               const ws_result *result, const char *topic)
{
    struct plot plot = {
        .title = arena_printf(document->arena, "%s: %s",
                              result_format_input_name(document, request), topic),
        .subtitle = result_format_subtitle(document->arena, result_format_card(document, request),
                                           result_format_mode_label(document->arena, result)),
    };

    result_add_mode_footnotes(document->arena, &plot, result->anchored, !result->anchored);
    return plot;
}

void result_add_mode_footnotes(struct arena *arena, struct plot *plot, bool has_anchored,
                               bool has_blind)
{
    if (has_anchored)
        VEC_PUSH(arena, &plot->footnotes,
                 "Anchored: the simulation is corrected by the times measured when the program was "
                 "captured.");
    if (has_blind)
        VEC_PUSH(arena, &plot->footnotes,
                 "Blind: the simulation alone, not corrected by measured times.");
}

/* result->limiter describes only the kernels, which may be less than half of a total time. */
const char *result_format_limiter(const ws_result *result, double time_us)
{
    if (time_us > 2 * result->critical_kernel_us)
        return "copies, launch cost and host time";
    return ws_limiter_meaning(result->limiter);
}

const char *result_get_mode_name(const ws_result *result)
{
    return result->anchored ? "anchored" : "blind";
}

const char *result_get_time_name(bool total_time)
{
    return total_time ? "total time" : "kernel time";
}

const char *result_get_time_heading(bool total_time)
{
    return total_time ? "Total time" : "Kernel time";
}

const char *result_format_time_axis(ws_document *document, const char *unit, bool is_log)
{
    const char *name = result_get_time_heading(document->options.uses_total_time);

    return plot_format_axis_label(document->arena,
                                  arena_printf(document->arena, "%s (%s)", name, unit), is_log);
}

double result_get_time_us(const ws_document *document, const ws_result *result)
{
    return ws_result_get_time_us(result, document->options.uses_total_time);
}

const char *result_format_mode_label(struct arena *arena, const ws_result *result)
{
    const struct input_coverage input = reliability_get_coverage(nullptr, result);

    return reliability_format_label(arena, result_get_mode_name(result), &input, 1);
}

double result_compute_occupancy_pct(const ws_occupancy *occupancy)
{
    return 100.0 * occupancy->warps_per_sm / occupancy->max_warps_per_sm;
}

void result_add_truncation_remark(ws_document *document, const struct table *table,
                                  size_t total_count, const char *plural_noun, const char *option)
{
    if (table->row_count < total_count)
        document_add_remark(
            document, arena_printf(document->arena, "Showing %zu of %zu %s; %s gives every one.",
                                   table->row_count, total_count, plural_noun, option));
}

const char *result_get_limiter_name(const ws_result *result)
{
    return result->failure ? "unlaunchable" : result->limiter;
}

double result_get_value_or_nan(const ws_result *result, double value)
{
    return result->failure ? NAN : value;
}

void result_add_count_column(struct table *table, const char *column, const ws_result *result,
                             int64_t count)
{
    if (result->failure)
        table_add_text(table, column, nullptr);
    else
        table_add_integer(table, column, count);
}

void result_add_formatted_time(struct table *table, const char *column, const ws_result *result,
                               double time_us)
{
    table_add_formatted(table, column,
                        result->failure ? nullptr : text_format_time(table->arena, time_us));
}

void result_add_knee_column(struct table *table, int knee_sms)
{
    if (knee_sms)
        table_add_integer(table, "knee_sms", knee_sms);
    else
        table_add_text(table, "knee_sms", nullptr);
}

void result_add_time_columns(struct table *table, const char *input, const ws_card *card,
                             const ws_result *result)
{
    table_add_text(table, "input", input);
    table_add_text(table, "card", ws_card_describe(card).name);
    table_add_integer(table, "sms", result->sms);
    table_add_integer(table, "cores", result->cores);
    result_add_count_column(table, "blocks", result, result->blocks);
    table_add_float(table, "kernel_us", result_get_value_or_nan(result, result->kernel_us), 4);
    table_add_float(table, "total_us", result_get_value_or_nan(result, result->total_us), 4);
}

void result_add_context_columns(struct table *table, const ws_result *result, bool has_band)
{
    table_add_text(table, "version", ws_version());
    table_add_text(table, "mode", result->failure ? nullptr : result_get_mode_name(result));
    table_add_float(table, "clock_mhz", result->clock_mhz, 1);
    table_add_float(table, "error_pct", has_band ? result->error_pct : NAN, 2);
}
