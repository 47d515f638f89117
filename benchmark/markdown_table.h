/* Markdown tables of numbers: a row per input, then rows with summary statistics of each column. */
#ifndef BENCHMARK_MARKDOWN_TABLE_H
#define BENCHMARK_MARKDOWN_TABLE_H

#include "base/arena.h"

enum { MAX_COLUMN_COUNT = 12 };

#define STRINGS(...) ((const char *const[]){ __VA_ARGS__, nullptr })
#define ROW(...) ((const double[]){ __VA_ARGS__ })

enum summary_kind {
    SUMMARY_GEOMETRIC_MEAN = 1,
    SUMMARY_MEAN = 2,
    SUMMARY_MEDIAN = 4,
    SUMMARY_MIN = 8,
    SUMMARY_MAX = 16,
};

struct markdown_cell {
    double value;
    const char *row_name;
};

/* The caller sets the first five fields and zeroes the rest. */
struct markdown_table {
    struct arena *arena;
    const char *title;
    const char *const *headings; /* NULL-terminated; the first is for the row names */
    int summary_mask;
    bool is_brief; /* prints only the summaries, with the row names of the minimum and maximum */
    int column_count;
    VEC(struct markdown_cell) values[MAX_COLUMN_COUNT];
};

/* Prints the row immediately, after the title and headings if it is the first. A NAN in `values`
 * prints an empty cell. `name` is borrowed. */
void markdown_table_add_row(struct markdown_table *table, const char *name, const double *values);
void markdown_table_print_summaries(struct markdown_table *table);

#endif
