#include "output/table/table.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "output/text.h"

struct table *table_new(struct arena *arena)
{
    struct table *table = ARENA_NEW(arena, struct table, 1);

    table->arena = arena;
    return table;
}

void table_add_row(struct table *table)
{
    assert(table->cells.count == table->row_count * table->columns.count);
    table->row_count++;
}

static void add_cell(struct table *table, const char *column, struct table_cell cell)
{
    if (table->row_count == 1)
        VEC_PUSH(table->arena, &table->columns, column);
    assert(table->columns.count > 0 &&
           strcmp(column, table->columns.items[table->cells.count % table->columns.count]) == 0);
    VEC_PUSH(table->arena, &table->cells, cell);
}

void table_add_text(struct table *table, const char *column, const char *text)
{
    add_cell(table, column,
             (struct table_cell){ text && *text ? CELL_TEXT : CELL_EMPTY, .text = text });
}

void table_add_formatted(struct table *table, const char *column, const char *text)
{
    add_cell(table, column,
             (struct table_cell){ text ? CELL_FORMATTED : CELL_EMPTY, .text = text });
}

void table_add_integer(struct table *table, const char *column, int64_t value)
{
    add_cell(table, column, (struct table_cell){ CELL_INTEGER, .integer_value = value });
}

void table_add_float(struct table *table, const char *column, double value, int decimal_count)
{
    add_cell(table, column,
             (struct table_cell){ isfinite(value) ? CELL_FLOAT : CELL_EMPTY, decimal_count,
                                  .float_value = value });
}

void table_add_unbounded(struct table *table, const char *column, double value, int decimal_count)
{
    if (value == INFINITY)
        table_add_formatted(table, column, "inf");
    else
        table_add_float(table, column, value, decimal_count);
}

const struct table_cell *table_get_cell(const struct table *table, size_t row, size_t column)
{
    return &table->cells.items[row * table->columns.count + column];
}

bool table_is_numeric_column(const struct table *table, size_t column)
{
    for (size_t row = 0; row < table->row_count; row++) {
        const enum table_cell_kind kind = table_get_cell(table, row, column)->kind;

        if (kind != CELL_TEXT && kind != CELL_EMPTY)
            return true;
    }
    return false;
}

const char *table_format_cell(struct arena *arena, const struct table_cell *cell)
{
    switch (cell->kind) {
    case CELL_TEXT:
    case CELL_FORMATTED:
        return text_make_printable(arena, cell->text);
    case CELL_INTEGER:
        return arena_printf(arena, "%" PRId64, cell->integer_value);
    case CELL_FLOAT:
        if (cell->decimal_count == TABLE_ANY_DECIMALS)
            return arena_printf(arena, "%.15g", cell->float_value);
        return arena_printf(arena, "%.*f", cell->decimal_count, cell->float_value);
    default:
        return "";
    }
}

void table_print(const struct table *table, ws_format format, FILE *out)
{
    if (format == WS_FORMAT_CSV)
        table_print_csv(table, out);
    else if (format == WS_FORMAT_JSON)
        table_print_json(table, out);
    else if (format == WS_FORMAT_MARKDOWN)
        table_print_markdown(table, out);
    else
        table_print_aligned(table, out);
}
