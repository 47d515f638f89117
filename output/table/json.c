/* Writes a table as a JSON array, with one single-line object per row. */
#include <jansson.h>
#include <stdlib.h>

#include "output/table/table.h"
#include "output/text.h"

static json_t *convert_cell_to_json(struct arena *arena, const struct table_cell *cell)
{
    switch (cell->kind) {
    case CELL_TEXT:
    case CELL_FORMATTED:
        return json_string(text_escape_invalid(arena, cell->text));
    case CELL_INTEGER:
        return json_integer(cell->integer_value);
    case CELL_FLOAT: /* rounded as in CSV, so that both formats give the same value */
        return json_real(strtod(table_format_cell(arena, cell), nullptr));
    default:
        return json_null();
    }
}

void table_print_json(const struct table *table, FILE *out)
{
    (void)fputs("[\n", out);
    for (size_t row = 0; row < table->row_count; row++) {
        struct arena *scratch = arena_new();
        json_t *object = json_object();

        for (size_t i = 0; i < table->columns.count; i++)
            json_object_set_new(object, table->columns.items[i],
                                convert_cell_to_json(scratch, table_get_cell(table, row, i)));
        (void)fputs("  ", out);
        json_dumpf(object, out, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
        (void)fputs(row + 1 < table->row_count ? ",\n" : "\n", out);
        json_decref(object);
        arena_free(scratch);
    }
    (void)fputs("]\n", out);
}
