#include "benchmark/markdown_table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arithmetic.h"

static void print_headings(struct markdown_table *table)
{
    printf("\n### %s\n\n| %s |", table->title, table->headings[0]);
    while (table->headings[table->column_count + 1])
        printf(" %s |", table->headings[++table->column_count]);
    printf("\n|---|");
    for (int i = 0; i < table->column_count; i++)
        printf("--:|");
    printf("\n");
}

/* Prints three significant digits without an exponent, and integers without decimals. */
static void print_cell(struct markdown_cell cell)
{
    const double value = fabs(cell.value) < 5e-5 ? 0 : cell.value;

    if (!isnan(value))
        printf(" %.*f",
               value == floor(value) ? 0 : (int)MIN(MAX(2 - floor(log10(value)), 0.0), 4.0), value);
    if (cell.row_name)
        printf(" (%s)", cell.row_name);
    printf(" |");
}

void markdown_table_add_row(struct markdown_table *table, const char *name, const double *values)
{
    if (!table->column_count)
        print_headings(table);
    for (int i = 0; i < table->column_count; i++)
        if (!isnan(values[i]))
            VEC_PUSH(table->arena, &table->values[i], (struct markdown_cell){ values[i], name });
    if (table->is_brief)
        return;
    printf("| %s |", name);
    for (int i = 0; i < table->column_count; i++)
        print_cell((struct markdown_cell){ .value = values[i] });
    printf("\n");
    (void)fflush(stdout);
}

static int compare_by_value(const void *a, const void *b)
{
    return COMPARE(((const struct markdown_cell *)a)->value,
                   ((const struct markdown_cell *)b)->value);
}

static struct markdown_cell summarize_column(enum summary_kind summary,
                                             struct markdown_cell *column, size_t count,
                                             bool with_row_name)
{
    double sum = 0;

    if (!count)
        return (struct markdown_cell){ .value = NAN };
    qsort(column, count, sizeof *column, compare_by_value);
    if (summary == SUMMARY_MEDIAN)
        return (struct markdown_cell){
            .value = (column[(count - 1) / 2].value + column[count / 2].value) / 2
        };
    if (summary == SUMMARY_MIN || summary == SUMMARY_MAX) {
        const size_t index = summary == SUMMARY_MIN ? 0 : count - 1;
        const bool is_unique =
            count == 1 || column[index].value != column[index ? index - 1 : 1].value;

        return (struct markdown_cell){ column[index].value, with_row_name && is_unique
                                                                ? column[index].row_name
                                                                : nullptr };
    }
    for (size_t i = 0; i < count; i++)
        sum += summary == SUMMARY_MEAN ? column[i].value : log(column[i].value);
    sum /= (double)count;
    return (struct markdown_cell){ .value = summary == SUMMARY_MEAN ? sum : exp(sum) };
}

void markdown_table_print_summaries(struct markdown_table *table)
{
    static const char *const names[] = { "**geometric mean**", "**mean**", "**median**", "**min**",
                                         "**max**" };

    for (size_t bit = 0; bit < COUNT_OF(names) && table->column_count; bit++) {
        if (!(table->summary_mask >> bit & 1))
            continue;
        printf("| %s |", names[bit]);
        for (int i = 0; i < table->column_count; i++)
            print_cell(summarize_column(1 << bit, table->values[i].items, table->values[i].count,
                                        table->is_brief));
        printf("\n");
    }
}
