/* Tables of a validation's error statistics, by topic and by workload. */
#ifndef OUTPUT_DOCUMENTS_VALIDATE_ERRORS_H
#define OUTPUT_DOCUMENTS_VALIDATE_ERRORS_H

#include "base/text.h"
#include "output/document.h"
#include "output/table/table.h"

struct validation_view {
    struct arena *arena;
    const ws_validation *validation;
    ws_document *document;
    /* Set if the validation has a tuning set, so that tuning does not reveal held-out programs. */
    bool hides_check_workloads;
};

struct validation_view validation_view_create(ws_document *document,
                                              const ws_validation *validation);

void errors_add_topic_tables(const struct validation_view *view);
void errors_add_workload_tables(const struct validation_view *view);

/* Adds nothing if `table` has no rows. */
void errors_add_section(const struct validation_view *view, const char *title,
                        const struct table *table);
void errors_add_percent_column(struct table *table, const char *column, double pct);

static inline bool is_point_hidden(const struct validation_view *view, const ws_point *point)
{
    return view->hides_check_workloads && point->set && text_ends_with(point->set, "check");
}

#endif
