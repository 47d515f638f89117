/* Reads the rows of a timing table that pass its filters, and parses the cells that have a role. */
#ifndef VALIDATE_IMPORT_CELLS_H
#define VALIDATE_IMPORT_CELLS_H

#include "validate/import/table.h"

struct parsed_row {
    int line_number;
    const char *texts[ROLE_COUNT];      /* NULL if no column has the role */
    double numbers[NUMERIC_ROLE_COUNT]; /* 0 if no column has the role; times in ns */
    struct unmatched_fields unmatched_fields;
};

typedef VEC(struct parsed_row) parsed_row_list;

/* On success, `rows` is not empty, and the column_names and unmatched_columns of `table` are
 * set. */
bool cells_read_rows(struct timing_table *table, const char *path,
                     const struct timing_table_options *options, parsed_row_list *rows,
                     struct error *err);

#endif
