/* The human-readable tables and the plot of a validation. */
#ifndef OUTPUT_DOCUMENTS_VALIDATE_TABLES_H
#define OUTPUT_DOCUMENTS_VALIDATE_TABLES_H

#include <math.h>
#include <string.h>

#include "output/document.h"

/* As aligned text or Markdown. */
void validation_add_tables(ws_document *document, const ws_validation *validation);

/* Plots the curves of a single workload, or simulated against measured times for several. */
void validation_add_plot(ws_document *document, const ws_validation *validation);

#define FRAMEWORK_SET_PREFIX "frameworks"

static inline bool is_framework_point(const ws_point *point)
{
    return point->set &&
           strncmp(point->set, FRAMEWORK_SET_PREFIX, strlen(FRAMEWORK_SET_PREFIX)) == 0;
}

static inline bool is_split_point(const ws_point *point)
{
    return strcmp(point->question, "split") == 0;
}

/* Whether the error statistics of `method` include `point`. */
static inline bool is_counted_for_method(const ws_point *point, ws_method method)
{
    return !point->apart && !isnan(point->predicted_us[method]) &&
           (method == WS_BLIND ? point->counts_blind || is_split_point(point)
                               : strcmp(point->question, "as-captured") != 0);
}

#endif
