/* A table of named columns, written as aligned text, CSV, JSON or Markdown.
 *
 *     table_add_row(table);
 *     table_add_text(table, "kernel", name);
 *     table_add_float(table, "kernel_us", us, 4);
 *
 * The first row defines the columns, and later rows must add the same columns in the same order.
 * Strings are borrowed. The caller checks the stream for write errors.
 */
#ifndef OUTPUT_TABLE_TABLE_H
#define OUTPUT_TABLE_TABLE_H

#include <stdint.h>
#include <stdio.h>
#include <warpstep/document.h>

#include "base/arena.h"

enum table_cell_kind { CELL_EMPTY, CELL_TEXT, CELL_FORMATTED, CELL_INTEGER, CELL_FLOAT };

struct table_cell {
    enum table_cell_kind kind;
    int decimal_count; /* for CELL_FLOAT */
    union {
        const char *text;
        int64_t integer_value;
        double float_value;
    };
};

struct table {
    struct arena *arena;
    VEC(const char *) columns;
    VEC(struct table_cell) cells; /* in row-major order */
    size_t row_count;
};

/* For table_add_float(): up to 15 significant digits, without trailing zeros. */
enum { TABLE_ANY_DECIMALS = -1 };

struct table *table_new(struct arena *arena);
void table_add_row(struct table *table);

/* NULL or empty text, or a non-finite value, adds an empty cell. */
void table_add_text(struct table *table, const char *column, const char *text);
void table_add_integer(struct table *table, const char *column, int64_t value);
void table_add_float(struct table *table, const char *column, double value, int decimal_count);

/* As table_add_float(), but positive infinity is written as "inf". */
void table_add_unbounded(struct table *table, const char *column, double value, int decimal_count);

/* A preformatted number, such as "12.3 ms", which is right-aligned and never truncated. */
void table_add_formatted(struct table *table, const char *column, const char *text);

void table_print(const struct table *table, ws_format format, FILE *out);

/* Returns the width that the other columns leave for `column` in WS_FORMAT_TABLE. */
size_t table_get_available_width(const struct table *table, size_t column);

/* Used by the per-format writers. */

const struct table_cell *table_get_cell(const struct table *table, size_t row, size_t column);
bool table_is_numeric_column(const struct table *table, size_t column);
const char *table_format_cell(struct arena *arena, const struct table_cell *cell);

void table_print_aligned(const struct table *table, FILE *out);
void table_print_csv(const struct table *table, FILE *out);
void table_print_json(const struct table *table, FILE *out);
void table_print_markdown(const struct table *table, FILE *out);

#endif
