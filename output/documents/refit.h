/* Reports the times of persistent launches with refitted grids alongside those with the captured
 * grids. */
#ifndef OUTPUT_DOCUMENTS_REFIT_H
#define OUTPUT_DOCUMENTS_REFIT_H

#include "output/documents/result_format.h"

/* Returns the result that `request` would give with refit_grid set, which may be `result` itself.
 * NULL if request->compare_refit is false, or if the refitted simulation also fails. */
const ws_result *refit_get_result(const ws_question *request, const ws_result *result);

/* "NAME has 3 launches with persistent grids, ... If the program fits them to the SMs ...,
 * FINAL_CLAUSE" */
const char *refit_format_sentence(struct arena *arena, const ws_question *request,
                                  const char *final_clause);

/* Adds refit_kernel_us, refit_critical_kernel_us and refit_total_us; empty if `refitted` is
 * NULL. */
void refit_add_time_columns(struct table *table, const ws_result *refitted);

/* Adds the human-readable column "Refitted", with the time that options.total_time selects. */
void refit_add_formatted_time(const ws_document *document, struct table *table,
                              const ws_result *refitted);

#endif
