/* Imports a user's table of time against size or SM count, in the format of docs/timings.md. */
#ifndef VALIDATE_IMPORT_TABLE_H
#define VALIDATE_IMPORT_TABLE_H

#include "validate/import/parameters.h"
#include "validate/measure/database.h"

/* A field that is zero or NULL is inferred from the table. */
struct timing_table_options {
    const char *workload_name, *card_name;
    struct string_pair_span column_overrides; /* ROLE=COLUMN */
    struct string_pair_span filters;          /* COLUMN=VALUE; selects the matching rows */
    const char *time_unit;
    char decimal_mark;
    int64_t sm_count, size_per_block;
};

struct timing_table {
    struct arena *arena;
    VEC(struct measurement) runs; /* the repeats of a point are consecutive */
    size_t point_count;
    const char *column_names[ROLE_COUNT]; /* NULL for a role without a column */
    unmatched_column_list unmatched_columns;
    VEC(const char *) notes;
};

bool timing_table_read(struct timing_table *table, const char *path,
                       const struct timing_table_options *options, struct error *err);

#endif
