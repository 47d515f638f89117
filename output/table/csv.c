/* Writes a table as CSV (RFC 4180). Control characters are escaped, so each row is one line. */
#include <string.h>

#include "base/text.h"
#include "output/table/table.h"

static void print_text(const char *text, FILE *out)
{
    const char *quote = strpbrk(text, "\",;") ? "\"" : "";

    (void)fprintf(out, "%s%s", quote, text_is_formula(text) ? "'" : "");
    for (; *text; text++) {
        if (*text == '"')
            (void)fputc('"', out);
        (void)fputc(*text, out);
    }
    (void)fputs(quote, out);
}

static void print_field(struct arena *arena, const struct table_cell *cell, bool is_last, FILE *out)
{
    const char *text = table_format_cell(arena, cell);

    if (cell->kind == CELL_INTEGER || cell->kind == CELL_FLOAT)
        (void)fputs(text, out);
    else
        print_text(text, out);
    (void)fputs(is_last ? "\r\n" : ",", out);
}

void table_print_csv(const struct table *table, FILE *out)
{
    const size_t column_count = table->columns.count;

    for (size_t i = 0; i < column_count; i++) {
        const struct table_cell heading = { CELL_TEXT, .text = table->columns.items[i] };

        print_field(table->arena, &heading, i + 1 == column_count, out);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        struct arena *scratch = arena_new();

        for (size_t i = 0; i < column_count; i++)
            print_field(scratch, table_get_cell(table, row, i), i + 1 == column_count, out);
        arena_free(scratch);
    }
}
