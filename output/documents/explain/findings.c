/* Adds an explanation to a document, with its rows for CSV and JSON and the helpers that its
 * renderers share. */
#include "output/documents/explain/findings.h"

#include <math.h>
#include <string.h>

ws_figures findings_rank_figures(struct arena *arena, ws_figures figures, double min_value)
{
    ws_figure *ranked = ARENA_NEW(arena, ws_figure, figures.count);
    size_t ranked_count = 0;

    for (size_t i = 0; i < figures.count; i++) {
        if (!(figures.items[i].value >= min_value))
            continue;

        size_t index = ranked_count++;
        for (; index > 0 && ranked[index - 1].value < figures.items[i].value; index--)
            ranked[index] = ranked[index - 1];
        ranked[index] = figures.items[i];
    }
    return (ws_figures){ ranked_count, ranked };
}

const ws_figure *findings_find_figure(ws_figures figures, const char *name)
{
    for (size_t i = 0; i < figures.count; i++)
        if (strcmp(figures.items[i].name, name) == 0)
            return &figures.items[i];
    return nullptr;
}

const char *findings_format_verdict(struct arena *arena, const ws_finding *finding)
{
    return strcmp(finding->limiter, WS_NOT_SIMULATED) == 0
               ? "has no verdict"
               : arena_printf(arena, "is %s-bound", finding->verdict);
}

struct operation_unit_names findings_get_operation_unit_names(const ws_explanation *explanation)
{
    if (strcmp(explanation->arithmetic, "integer") == 0)
        return (struct operation_unit_names){ "GOPS", "operations" };
    return (struct operation_unit_names){ "GFLOPS", "FLOP" };
}

/* Adds a column per figure, named like busy_sm_port_pct. */
static void add_figure_columns(struct table *table, const char *prefix, ws_figures figures,
                               bool is_percent)
{
    for (size_t i = 0; i < figures.count; i++) {
        char *column = arena_printf(table->arena, "%s_%s%s", prefix, figures.items[i].name,
                                    is_percent ? "_pct" : "");

        for (char *hyphen = column; (hyphen = strchr(hyphen, '-'));)
            *hyphen = '_';
        table_add_float(table, column, figures.items[i].value * (is_percent ? 100 : 1),
                        is_percent ? 2 : 4);
    }
}

static void add_finding_row(struct table *table, const struct explanation_view *view,
                            const ws_finding *finding)
{
    const ws_explanation *explanation = view->explanation;
    const bool is_simulated = finding->simulated_us > 0;

    table_add_row(table);
    table_add_text(table, "input", ws_trace_describe(view->request->trace).name);
    table_add_text(table, "kernel", finding->kernel);
    table_add_text(table, "verdict", finding->verdict);
    table_add_text(table, "limiter", finding->limiter);
    table_add_float(table, "verdict_pct", 100 * finding->verdict_share, 2);
    table_add_integer(table, "launches", finding->launches);
    table_add_float(table, "kernel_us", finding->kernel_us, 4);
    table_add_integer(table, "blocks_per_sm", finding->occupancy.blocks_per_sm);
    table_add_float(table, "occupancy_pct", result_compute_occupancy_pct(&finding->occupancy), 2);
    table_add_text(table, "occupancy_limiter", finding->occupancy.limiter);
    table_add_float(table, "busy_sms", finding->busy_sms, 2);
    table_add_float(table, "first_wave_warps_per_sm", finding->warps_per_sm, 2);
    table_add_float(table, "l1_hit_pct", 100 * finding->l1_hit_rate, 2);
    table_add_float(table, "l2_hit_pct", 100 * finding->l2_hit_rate, 2);
    table_add_text(table, "arithmetic", explanation->arithmetic);
    table_add_float(table, "operations", is_simulated ? finding->operations : NAN, 0);
    table_add_float(table, "dram_bytes", is_simulated ? finding->dram_bytes : NAN, 0);
    table_add_float(table, "operations_per_byte", finding->operations_per_byte, 6);
    table_add_float(table, "gops", finding->goperations_per_s, 4);
    table_add_float(table, "peak_gops", explanation->peak_goperations_per_s, 4);
    table_add_float(table, "dram_gbytes_per_s", finding->dram_gbytes_per_s, 4);
    table_add_float(table, "peak_dram_gbytes_per_s", explanation->peak_dram_gbytes_per_s, 4);
    add_figure_columns(table, "cycles", finding->cycles, true);
    add_figure_columns(table, "busy", finding->busy, true);
    add_figure_columns(table, "gain", finding->gains, false);
    table_add_text(table, "card", ws_card_describe(view->request->card).name);
    table_add_integer(table, "sms", explanation->result.sms);
    result_add_context_columns(table, &explanation->result,
                               !finding->kernel && !view->document->options.uses_total_time);
    reliability_add_column(table, &explanation->result);
    reliability_add_approximations(table, explanation->result.approximation_mask);
}

static void add_result_rows(const struct explanation_view *view)
{
    struct table *table = table_new(view->document->arena);

    add_finding_row(table, view, &view->explanation->whole);
    for (size_t i = 0; i < view->explanation->kernel_count; i++)
        add_finding_row(table, view, &view->explanation->kernels[i]);
    document_add_rows(view->document, table);
}

void ws_document_add_explanation(ws_document *document, const ws_question *question,
                                 const ws_explanation *explanation)
{
    const struct explanation_view view = { document, question, explanation };

    result_add_notes(document, question, &explanation->result);
    document_add_notes(document, nullptr, explanation->notes);
    if (document->options.has_plot)
        findings_add_plot(&view);
    if (document->options.format == WS_FORMAT_TABLE)
        findings_add_summary(&view);
    else
        add_result_rows(&view);
}
