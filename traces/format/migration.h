/* How .wst files of earlier format versions differ from the current one. Fields that a version
 * lacks are marked in traces/format/schema.c and read as 0; everything else is here. */
#ifndef TRACES_FORMAT_MIGRATION_H
#define TRACES_FORMAT_MIGRATION_H

#include "traces/format/schema.h"

struct trace;

/* Returns the minimum column count of `table` in a file of `version`. */
size_t wst_get_min_column_count(const struct wst_table *table, uint32_t version);

/* Whether a file of `version` must have `table`. `trace` has the counts of the head table. */
bool wst_has_table(const struct wst_table *table, uint32_t version, const struct trace *trace);

/* Converts a trace that has been read but not verified to the current meaning of its fields. */
void wst_migrate_trace(struct trace *trace, uint32_t version);

#endif
