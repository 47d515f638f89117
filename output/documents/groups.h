/* Tables of time by kernel or range: at one SM count, and the time lost with fewer SMs. */
#ifndef OUTPUT_DOCUMENTS_GROUPS_H
#define OUTPUT_DOCUMENTS_GROUPS_H

#include "output/document.h"
#include "output/short_names.h"

/* The table is human-readable, in descending order of time, with each range above its nested
 * ranges. The rows cover every group, in options.format. */
void groups_add_time_table(ws_document *document, const ws_question *request,
                           const ws_result *result);
void groups_add_time_rows(ws_document *document, const ws_question *request,
                          const ws_result *result);

/* Adds a sentence and a table in descending order of lost time. Adds nothing for a single kernel,
 * unless options.lists_groups is set. */
void groups_add_loss_summary(ws_document *document, const ws_question *request,
                             const ws_losses *losses, const char *input_name);

/* Adds a row for each group of `result`, compared with losses->reference. */
void groups_add_loss_rows(struct table *table, const ws_question *request, const ws_losses *losses,
                          const char *input_name, const ws_result *result,
                          struct short_names *names);

#endif
