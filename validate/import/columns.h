/* Infers the role of each column of a user's timing table from its name. docs/timings.md lists the
 * recognized names. */
#ifndef VALIDATE_IMPORT_COLUMNS_H
#define VALIDATE_IMPORT_COLUMNS_H

#include "base/arena.h"
#include "base/csv/csv_rows.h"

enum column_role {
    ROLE_TIME,
    ROLE_SIZE,
    ROLE_SMS,
    ROLE_BLOCKS,
    ROLE_GRID_Y,
    ROLE_GRID_Z,
    ROLE_THREADS,
    ROLE_BLOCK_Y,
    ROLE_BLOCK_Z,
    ROLE_CLOCK,
    ROLE_CARD,
    ROLE_KERNEL,
    ROLE_UNIT,
    ROLE_COUNT,
    NUMERIC_ROLE_COUNT = ROLE_CARD,
};

enum { NO_COLUMN = -1 };

/* The kind of values in a column without a role, inferred from its name. */
enum column_class {
    COLUMN_CLASS_IGNORED,
    COLUMN_CLASS_REPEAT_INDEX, /* such as run */
    COLUMN_CLASS_MEASUREMENT,  /* such as std or GB/s */
    COLUMN_CLASS_WORK_NAME,    /* such as benchmark */
    COLUMN_CLASS_UNKNOWN,
};

struct string_pair {
    const char *key, *value;
};

struct string_pair_span {
    const struct string_pair *items;
    size_t count;
};

const char *columns_get_role_name(enum column_role role);

/* `overrides` holds the user's ROLE=COLUMN pairs. The score is the number of recognized names. */
int columns_score_header(const struct csv_row *header, struct string_pair_span overrides);
bool columns_assign_roles(const struct csv_row *header, struct string_pair_span overrides,
                          int columns[ROLE_COUNT], struct error *err);

/* Finds the first column named `name`, ignoring case and punctuation, or column N for "#N". */
bool columns_find_by_name(const struct csv_row *header, const char *name, int *column,
                          struct error *err);

/* The index of the column that a name such as "#3" selects, or NO_COLUMN for any other name. */
int columns_parse_position(const char *name);

/* `columns` is the result of columns_assign_roles(). A column with a role is COLUMN_CLASS_IGNORED.
 */
enum column_class columns_classify(const struct csv_row *header, size_t column,
                                   struct string_pair_span overrides,
                                   const int columns[ROLE_COUNT]);

/* Returns the nanoseconds per unit of the time unit that ends `name`, or 0 if there is none. */
double columns_get_unit_ns(const char *name);

#endif
