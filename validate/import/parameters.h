/* Detects workload parameters, such as a data type or a tile size, among the columns without a
 * role. Rows that differ in a parameter must not be merged as repeats. */
#ifndef VALIDATE_IMPORT_PARAMETERS_H
#define VALIDATE_IMPORT_PARAMETERS_H

#include "validate/import/columns.h"

struct unmatched_column {
    const char *name; /* #N if the header field is empty */
    size_t index;     /* in the header */
    enum column_class class;
};

typedef VEC(struct unmatched_column) unmatched_column_list;

/* A row's fields in the unmatched columns, each followed by a NUL. */
struct unmatched_fields {
    const char *texts;
    int line_number;
};

struct unmatched_fields parameters_copy_fields(struct arena *arena,
                                               const unmatched_column_list *columns,
                                               const struct csv_row *row);

/* Fails, naming the column, if `row` describes a different workload from `reference`. Unless
 * `same_point`, compares only COLUMN_CLASS_WORK_NAME columns. */
bool parameters_check_equal(const unmatched_column_list *columns, struct unmatched_fields reference,
                            struct unmatched_fields row, bool same_point, struct error *err);

#endif
