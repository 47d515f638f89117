/* Writes a table as text within TEXT_LINE_WIDTH, with text left-aligned and numbers
 * right-aligned. */

#include "base/arithmetic.h"
#include "output/table/table.h"
#include "output/text.h"

enum { COLUMN_GAP = 2, MIN_TEXT_WIDTH = 8 };

struct column_layout {
    size_t width;
    bool is_numeric;
    const char **lines; /* the heading, then each row */
};

static struct column_layout measure_column(const struct table *table, size_t column)
{
    struct column_layout layout = { .lines = ARENA_NEW(table->arena, const char *,
                                                       table->row_count + 1) };

    layout.is_numeric = table_is_numeric_column(table, column);
    layout.lines[0] = text_make_printable(table->arena, table->columns.items[column]);
    layout.width = text_measure_width(layout.lines[0]);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct table_cell *cell = table_get_cell(table, row, column);

        layout.lines[row + 1] = table_format_cell(table->arena, cell);
        layout.width = MAX(layout.width, text_measure_width(layout.lines[row + 1]));
    }
    return layout;
}

size_t table_get_available_width(const struct table *table, size_t column)
{
    size_t used_width = 0;

    for (size_t i = 0; i < table->columns.count; i++)
        used_width += i == column ? 0 : measure_column(table, i).width + COLUMN_GAP;
    return TEXT_LINE_WIDTH - MIN(used_width, (size_t)TEXT_LINE_WIDTH);
}

/* Narrows the widest text column repeatedly, until the table fits in TEXT_LINE_WIDTH. */
static void shrink_columns(struct column_layout *layouts, size_t column_count)
{
    size_t total_width = COLUMN_GAP * (column_count - 1);

    for (size_t i = 0; i < column_count; i++)
        total_width += layouts[i].width;
    for (; total_width > TEXT_LINE_WIDTH; total_width--) {
        struct column_layout *widest = nullptr;

        for (size_t i = 0; i < column_count; i++)
            if (!layouts[i].is_numeric &&
                layouts[i].width > (widest ? widest->width : MIN_TEXT_WIDTH))
                widest = &layouts[i];
        if (!widest)
            return;
        widest->width--;
    }
}

void table_print_aligned(const struct table *table, FILE *out)
{
    const size_t column_count = table->columns.count;
    struct column_layout *layouts = ARENA_NEW(table->arena, struct column_layout, column_count);

    for (size_t i = 0; i < column_count; i++)
        layouts[i] = measure_column(table, i);
    shrink_columns(layouts, column_count);

    for (size_t line = 0; line <= table->row_count; line++) {
        size_t pending_space_count = 0; /* deferred, to avoid trailing whitespace */

        for (size_t i = 0; i < column_count; i++) {
            const char *text =
                text_truncate(table->arena, layouts[i].lines[line], layouts[i].width);
            const size_t padding = layouts[i].width - text_measure_width(text);

            pending_space_count += layouts[i].is_numeric ? padding : 0;
            if (*text) {
                (void)fprintf(out, "%*s%s", (int)pending_space_count, "", text);
                pending_space_count = 0;
            }
            pending_space_count += COLUMN_GAP + (layouts[i].is_numeric ? 0 : padding);
        }
        (void)fputc('\n', out);
    }
}
