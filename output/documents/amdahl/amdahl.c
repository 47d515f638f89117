/* Adds a program's Amdahl analysis to a document, with its rows for CSV and JSON. */
#include <math.h>

#include "output/documents/amdahl/law.h"
#include "output/documents/amdahl/summary.h"
#include "output/documents/result_format.h"

static void add_point_row(struct table *table, const ws_question *request, const ws_amdahl *amdahl,
                          const ws_amdahl_point *point)
{
    static const char *const fraction_columns[WS_PARTS] = { [WS_KERNELS] = "kernel_share",
                                                            [WS_COPIES] = "copy_share",
                                                            [WS_HOST] = "host_share",
                                                            [WS_LAUNCH_COST] = "launch_share" };

    table_add_row(table);
    result_add_time_columns(table, ws_trace_describe(request->trace).name, request->card,
                            point->result);
    for (int part = 0; part < WS_PARTS; part++)
        table_add_float(table, fraction_columns[part],
                        point->part_us[part] / point->result->total_us, 8);
    table_add_float(table, "serial", point->serial, 8);
    table_add_unbounded(table, "ceiling", point->ceiling, 6);
    table_add_float(table, "speedup", point->speedup, 6);
    table_add_float(table, "amdahl_speedup", point->amdahl, 6);
    table_add_float(table, "gustafson_speedup", point->gustafson, 6);
    table_add_float(table, "cpu_serial", amdahl->cpu_serial, 8);
    table_add_float(table, "kernels_over_cpu", point->kernels_over_cpu, 6);
    table_add_float(table, "speedup_over_cpu", point->over_cpu, 6);
    table_add_float(table, "amdahl_over_cpu", point->amdahl_over_cpu, 6);
    table_add_text(table, "limiter", result_get_limiter_name(point->result));
    result_add_context_columns(table, point->result, false);
    reliability_add_column(table, point->result);
    reliability_add_approximations(table, point->result->approximation_mask);
}

static void add_result_rows(ws_document *document, const ws_question *request,
                            const ws_amdahl *amdahl, ws_value_list observed)
{
    struct table *table = table_new(document->arena);
    const ws_amdahl_point *next = amdahl->points;

    for (size_t i = 0; i < amdahl->tried.count; i++) {
        const ws_result *result = &amdahl->tried.results[i];
        const ws_amdahl_point unlaunchable_point = {
            result, { NAN, NAN, NAN, NAN }, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN
        };

        if (!result->failure || result->unlaunchable)
            add_point_row(table, request, amdahl, result->failure ? &unlaunchable_point : next++);
    }
    document_add_rows(document, table);
    VEC_FOR_EACH (value, &observed)
        document_add_note(document,
                          law_format_verdict(document->arena, amdahl->cpu_serial,
                                             amdahl->asked->kernels_over_cpu, value->number));
}

void ws_document_add_amdahl(ws_document *document, const ws_question *question,
                            const ws_amdahl *amdahl, ws_value_list observed)
{
    result_add_notes(document, question, amdahl->asked->result);
    if (amdahl->left_out)
        document_add_note(document, amdahl->left_out);
    if (document->options.has_plot) {
        const struct plot plot = amdahl_create_plot(document, question, amdahl, observed);

        document_add_plot(document, &plot);
    }
    if (document->options.format == WS_FORMAT_TABLE)
        amdahl_add_summary(document, question, amdahl, observed);
    else
        add_result_rows(document, question, amdahl, observed);
}
