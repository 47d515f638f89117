/* Writes a table in GitHub Flavored Markdown. */
#include <string.h>

#include "output/table/table.h"

static void print_cell(const char *text, FILE *out)
{
    (void)fputs("| ", out);
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~$", *text))
            (void)fputc('\\', out);
        (void)fputc(*text, out);
    }
    (void)fputc(' ', out);
}

void table_print_markdown(const struct table *table, FILE *out)
{
    VEC_FOR_EACH (column, &table->columns)
        print_cell(*column, out);
    (void)fputs("|\n", out);
    for (size_t i = 0; i < table->columns.count; i++)
        (void)fputs(table_get_cell(table, 0, i)->kind == CELL_TEXT ? "|---" : "|--:", out);
    (void)fputs("|\n", out);
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t i = 0; i < table->columns.count; i++)
            print_cell(table_format_cell(table->arena, table_get_cell(table, row, i)), out);
        (void)fputs("|\n", out);
    }
}
