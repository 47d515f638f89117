/* Types and functions shared by the summary, the plot and the rows of a bottleneck explanation. */
#ifndef OUTPUT_DOCUMENTS_EXPLAIN_FINDINGS_H
#define OUTPUT_DOCUMENTS_EXPLAIN_FINDINGS_H

#include "output/documents/result_format.h"

/* An explanation, with its request and the destination document. */
struct explanation_view {
    ws_document *document;
    const ws_question *request;
    const ws_explanation *explanation;
};

void findings_add_summary(const struct explanation_view *view);

void findings_add_plot(const struct explanation_view *view);

/* Returns the figures whose value is at least `min_value`, in descending order. */
ws_figures findings_rank_figures(struct arena *arena, ws_figures figures, double min_value);

/* NULL if no figure has that name. */
const ws_figure *findings_find_figure(ws_figures figures, const char *name);

/* "is compute-bound", or "has no verdict" if the limiter is WS_NOT_SIMULATED. */
const char *findings_format_verdict(struct arena *arena, const ws_finding *finding);

/* Summary tables omit smaller fractions. */
#define MIN_LISTED_FRACTION 0.005

/* "GFLOPS" and "FLOP", or "GOPS" and "operations" for integer arithmetic. */
struct operation_unit_names {
    const char *rate_unit, *count_unit;
};

struct operation_unit_names findings_get_operation_unit_names(const ws_explanation *explanation);

#endif
