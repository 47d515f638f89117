#include "output/documents/refit.h"

#include <math.h>

#include "output/text.h"

const ws_result *refit_get_result(const ws_question *request, const ws_result *result)
{
    if (result->refitted)
        return result->refitted;
    return request->compare_refit && !result->failure && !result->refit_launches ? result : nullptr;
}

const char *refit_format_sentence(struct arena *arena, const ws_question *request,
                                  const char *final_clause)
{
    const ws_trace_info trace = ws_trace_describe(request->trace);
    const bool is_singular = trace.persistent_launches == 1;
    /* persistent_launches counts the whole trace, so omit it if a filter is set or if anchors may
     * have resized some of them. */
    const char *launches = (request->kernel || request->range || trace.anchor_count) && !is_singular
                               ? "launches with persistent grids"
                               : text_format_quantity(arena, (int64_t)trace.persistent_launches,
                                                      "launch with a persistent grid",
                                                      "launches with persistent grids");

    return arena_printf(
        arena,
        "%s has %s, sized to the card and kept here as captured. If the program fits %s to the "
        "SMs (--refit-grid), %s",
        trace.name, launches, is_singular ? "it" : "them", final_clause);
}

void refit_add_time_columns(struct table *table, const ws_result *refitted)
{
    table_add_float(table, "refit_kernel_us", refitted ? refitted->kernel_us : NAN, 4);
    table_add_float(table, "refit_critical_kernel_us",
                    refitted ? refitted->critical_kernel_us : NAN, 4);
    table_add_float(table, "refit_total_us", refitted ? refitted->total_us : NAN, 4);
}

void refit_add_formatted_time(const ws_document *document, struct table *table,
                              const ws_result *refitted)
{
    table_add_formatted(
        table, "Refitted",
        refitted ? text_format_time(document->arena, result_get_time_us(document, refitted))
                 : nullptr);
}

void ws_error_suggest_refit(ws_error *err, const ws_question *question)
{
    ws_question refitted = *question;

    refitted.refit_grid = true;

    ws_result *result =
        err && ws_question_can_refit(question) ? ws_run(&refitted, nullptr) : nullptr;
    if (!result)
        return;

    struct arena *arena = arena_new();
    document_set_error(err, "%s; with --refit-grid it runs, in %s of kernel time", err->message,
                       text_format_time(arena, result->critical_kernel_us));
    arena_free(arena);
    ws_result_free(result);
}
