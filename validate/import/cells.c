#include "validate/import/cells.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/os/file.h"
#include "base/units.h"
#include "sim/config/parameter_table.h"
#include "traces/verifier.h"
#include "validate/import/numerals.h"

enum { MAX_ROW_COUNT = 100000, MAX_CELL_BYTES = 64 << 10 };

static const double max_value_by_role[NUMERIC_ROLE_COUNT] = {
    [ROLE_TIME] = TRACE_MAX_TOTAL_NS,   [ROLE_SIZE] = 1e15,
    [ROLE_SMS] = CARD_MAX_SMS,          [ROLE_BLOCKS] = TRACE_MAX_GRID_X,
    [ROLE_GRID_Y] = TRACE_MAX_GRID_YZ,  [ROLE_GRID_Z] = TRACE_MAX_GRID_YZ,
    [ROLE_THREADS] = TRACE_MAX_THREADS, [ROLE_BLOCK_Y] = TRACE_MAX_THREADS,
    [ROLE_BLOCK_Z] = TRACE_MAX_BLOCK_Z, [ROLE_CLOCK] = 1e5,
};

/* Two columns with the same name; the first is used. */
struct duplicate_column {
    const char *name;
    int first_index, second_index;
};

struct cell_parser {
    struct timing_table *table;
    const struct timing_table_options *options;
    const char *path;
    parsed_row_list *rows;
    int column_by_role[ROLE_COUNT];
    int *filter_column_indices; /* the column index of each filter */
    VEC(struct duplicate_column) duplicate_columns;
    char separator;
    double unit_ns; /* for times without a unit suffix; 0 while unknown */
    int untimed_row_count, first_untimed_line_number;
    size_t filtered_row_count;
};

static int score_header(void *context, const struct csv_row *names)
{
    return columns_score_header(names, ((struct cell_parser *)context)->options->column_overrides);
}

static bool set_time_unit(struct cell_parser *parser, double unit_ns, const char *text,
                          struct error *err)
{
    if (unit_ns && parser->unit_ns && unit_ns != parser->unit_ns)
        return error_set(err, "'%.80s' gives another unit than %s", text,
                         parser->options->time_unit ? "--unit" : "the header");
    parser->unit_ns = unit_ns ? unit_ns : parser->unit_ns;
    return true;
}

static void record_duplicates(struct cell_parser *parser, const struct csv_row *header, int column)
{
    struct arena *arena = parser->table->arena;

    for (int i = column + 1; i < (int)header->field_count; i++)
        if (strcmp(header->fields[i], header->fields[column]) == 0)
            VEC_PUSH(
                arena, &parser->duplicate_columns,
                (struct duplicate_column){ arena_strdup(arena, header->fields[i]), column, i });
}

static bool is_selected_by_position(struct string_pair_span overrides, int column)
{
    for (size_t i = 0; i < overrides.count; i++)
        if (columns_parse_position(overrides.items[i].value) == column)
            return true;
    return false;
}

static void record_unmatched_columns(const struct cell_parser *parser, const struct csv_row *header)
{
    struct timing_table *table = parser->table;

    for (size_t i = 0; i < header->field_count; i++) {
        const struct unmatched_column column = {
            *header->fields[i] ? arena_strdup(table->arena, header->fields[i])
                               : arena_printf(table->arena, "#%zu", i + 1),
            i,
            columns_classify(header, i, parser->options->column_overrides, parser->column_by_role),
        };

        if (column.class != COLUMN_CLASS_IGNORED)
            VEC_PUSH(table->arena, &table->unmatched_columns, column);
    }
}

static bool handle_header(void *context, const struct csv_row *header, struct error *err)
{
    struct cell_parser *parser = context;
    struct timing_table *table = parser->table;
    const struct string_pair_span filters = parser->options->filters;

    parser->separator = header->separator;
    if (!columns_assign_roles(header, parser->options->column_overrides, parser->column_by_role,
                              err))
        return false;
    /* If the time column's name has a unit, a unit column describes another quantity. */
    if (columns_get_unit_ns(header->fields[parser->column_by_role[ROLE_TIME]]))
        parser->column_by_role[ROLE_UNIT] = NO_COLUMN;
    for (int role = 0; role < ROLE_COUNT; role++) {
        const int column = parser->column_by_role[role];

        if (column == NO_COLUMN)
            continue;
        table->column_names[role] = arena_strdup(table->arena, header->fields[column]);
        if (!is_selected_by_position(parser->options->column_overrides, column))
            record_duplicates(parser, header, column);
    }
    parser->filter_column_indices = ARENA_NEW(table->arena, int, filters.count);
    for (size_t i = 0; i < filters.count; i++) {
        if (!columns_find_by_name(header, filters.items[i].key, &parser->filter_column_indices[i],
                                  err))
            return false;
        if (columns_parse_position(filters.items[i].key) == NO_COLUMN)
            record_duplicates(parser, header, parser->filter_column_indices[i]);
    }
    record_unmatched_columns(parser, header);
    return set_time_unit(parser, columns_get_unit_ns(table->column_names[ROLE_TIME]),
                         table->column_names[ROLE_TIME], err);
}

static bool check_duplicate_columns(const struct cell_parser *parser, const struct csv_row *row,
                                    struct error *err)
{
    VEC_FOR_EACH (duplicate, &parser->duplicate_columns)
        if (strcmp(row->fields[duplicate->first_index], row->fields[duplicate->second_index]) != 0)
            return error_set(
                err,
                "columns #%d and #%d are both named '%.80s', but hold '%.80s' and "
                "'%.80s'; give one by position, as in --column 'ROLE=#%d' or --where '#%d=VALUE'",
                duplicate->first_index + 1, duplicate->second_index + 1, duplicate->name,
                row->fields[duplicate->first_index], row->fields[duplicate->second_index],
                duplicate->first_index + 1, duplicate->first_index + 1);
    return true;
}

static bool handle_row(void *context, const struct csv_row *row, struct error *err)
{
    struct cell_parser *parser = context;
    struct arena *arena = parser->table->arena;
    const struct string_pair_span filters = parser->options->filters;
    const char *time = row->fields[parser->column_by_role[ROLE_TIME]];
    struct parsed_row parsed_row = { .line_number = row->line_number };

    /* nvprof writes the units in a separate row below the header. */
    if (parser->rows->count == 0 && units_get_ns_per_unit(time))
        return set_time_unit(parser, units_get_ns_per_unit(time), time, err);
    if (!check_duplicate_columns(parser, row, err))
        return false;
    for (size_t i = 0; i < filters.count; i++)
        if (strcasecmp(row->fields[parser->filter_column_indices[i]], filters.items[i].value) !=
            0) {
            parser->filtered_row_count++;
            return true;
        }
    if (numeral_is_missing(time)) {
        if (parser->untimed_row_count++ == 0)
            parser->first_untimed_line_number = row->line_number;
        return true;
    }
    if (parser->rows->count == MAX_ROW_COUNT)
        return error_set(err, "there are more than %d timings; choose some with --where",
                         MAX_ROW_COUNT);
    for (int role = 0; role < ROLE_COUNT; role++)
        if (parser->column_by_role[role] != NO_COLUMN)
            parsed_row.texts[role] = arena_printf(arena, "%.*s", MAX_CELL_BYTES,
                                                  row->fields[parser->column_by_role[role]]);
    if (parsed_row.texts[ROLE_BLOCKS])
        numeral_split_dimensions(arena, parsed_row.texts[ROLE_BLOCKS],
                                 &parsed_row.texts[ROLE_BLOCKS]);
    if (parsed_row.texts[ROLE_THREADS])
        numeral_split_dimensions(arena, parsed_row.texts[ROLE_THREADS],
                                 &parsed_row.texts[ROLE_THREADS]);
    parsed_row.unmatched_fields =
        parameters_copy_fields(arena, &parser->table->unmatched_columns, row);
    VEC_PUSH(arena, parser->rows, parsed_row);
    return true;
}

/* Returns NAN unless `text` is a valid number for `role` with `decimal_mark`. Sets `unit_ns` from a
 * time's unit suffix, or to 0. */
static double parse_cell_number(const char *text, enum column_role role, char decimal_mark,
                                double *unit_ns)
{
    const char *rest;
    const double number = numeral_parse(text, decimal_mark, &rest);

    *unit_ns = role == ROLE_TIME ? units_get_ns_per_unit(rest) : 0;
    if (*rest && !*unit_ns)
        return NAN;
    return role == ROLE_TIME || role == ROLE_CLOCK || number == floor(number) ? number : NAN;
}

struct cell_reference {
    const char *text;
    int line_number;
};

/* The first cell that parses only with a decimal point, only with a decimal comma, and to different
 * values with each. */
struct decimal_mark_cells {
    struct cell_reference point_cell, comma_cell, ambiguous_cell;
};

static void classify_decimal_mark(struct decimal_mark_cells *marks,
                                  const struct parsed_row *parsed_row, enum column_role role)
{
    double unit_ns;
    const double point = parse_cell_number(parsed_row->texts[role], role, '.', &unit_ns);
    const double comma = parse_cell_number(parsed_row->texts[role], role, ',', &unit_ns);
    struct cell_reference *reference = &marks->ambiguous_cell;

    if (point == comma || (isnan(point) && isnan(comma)))
        return;
    if (isnan(point) || isnan(comma))
        reference = isnan(comma) ? &marks->point_cell : &marks->comma_cell;
    if (!reference->text)
        *reference = (struct cell_reference){ parsed_row->texts[role], parsed_row->line_number };
}

static bool detect_decimal_mark(const struct cell_parser *parser, char *decimal_mark,
                                struct error *err)
{
    struct decimal_mark_cells found = {};

    VEC_FOR_EACH (parsed_row, parser->rows)
        for (int role = 0; role < NUMERIC_ROLE_COUNT; role++)
            if (parsed_row->texts[role])
                classify_decimal_mark(&found, parsed_row, role);
    *decimal_mark = found.comma_cell.text ? ',' : '.';
    if (found.point_cell.text && found.comma_cell.text)
        return error_at(err,
                        (struct text_location){ parser->path, found.comma_cell.line_number, 0 },
                        "'%s' needs a decimal comma, but '%s' on line %d needs a decimal point",
                        found.comma_cell.text, found.point_cell.text, found.point_cell.line_number);

    /* With comma or tab separators, 1.234 has a decimal point. Semicolons suggest a locale with a
     * decimal comma, where it is ambiguous. */
    if (found.point_cell.text || found.comma_cell.text || !found.ambiguous_cell.text ||
        (parser->separator != ';' && !strchr(found.ambiguous_cell.text, ',')))
        return true;
    return error_at(
        err, (struct text_location){ parser->path, found.ambiguous_cell.line_number, 0 },
        "'%s' is ambiguous: its separator may be a decimal mark or a thousands separator; add "
        "--decimal point or --decimal comma",
        found.ambiguous_cell.text);
}

static bool read_unit_column(const struct cell_parser *parser, const char *text, double *unit_ns,
                             struct error *err)
{
    const char *name = parser->table->column_names[ROLE_UNIT];

    *unit_ns = units_get_ns_per_unit(text);
    if (!*unit_ns)
        return error_set(err,
                         "%.80s is '%.80s'; expected ns, us, ms or s, so choose the rows of times "
                         "with --where, or give --column unit=none",
                         name, text);
    return !parser->unit_ns || parser->unit_ns == *unit_ns ||
           error_set(err, "%.80s is '%.80s', which is another unit than --unit gives", name, text);
}

static bool read_number(const struct cell_parser *parser, struct parsed_row *parsed_row,
                        enum column_role role, char decimal_mark, struct error *err)
{
    /* A dimension that was split from a tuple has no column name. */
    const char *name = parser->table->column_names[role] ? parser->table->column_names[role]
                                                         : columns_get_role_name(role);
    const char *text = parsed_row->texts[role];
    double unit_ns;
    double number = parse_cell_number(text, role, decimal_mark, &unit_ns);

    if (role == ROLE_TIME && !isnan(number)) {
        if (!unit_ns && parsed_row->texts[ROLE_UNIT] &&
            !read_unit_column(parser, parsed_row->texts[ROLE_UNIT], &unit_ns, err))
            return false;
        if (!unit_ns && !parser->unit_ns)
            return error_set(err,
                             "neither '%.80s' nor its value '%s' gives the unit of time; add "
                             "--unit ns, us, ms or s",
                             name, text);
        number = round(number * (unit_ns ? unit_ns : parser->unit_ns));
    }
    parsed_row->numbers[role] = number;
    if (number >= 1 && number <= max_value_by_role[role])
        return true;
    if (role == ROLE_TIME)
        return error_set(err, "%.80s is '%.80s'; expected a time from 1 ns to %g s", name, text,
                         max_value_by_role[role] / 1e9);
    return error_set(err, "%.80s is '%.80s'; expected %s from 1 to %.0f, or give --column %s=none",
                     name, text, role == ROLE_CLOCK ? "a number" : "a whole number",
                     max_value_by_role[role], columns_get_role_name(role));
}

static bool read_numbers(const struct cell_parser *parser, struct error *err)
{
    char decimal_mark = parser->options->decimal_mark;

    if (!decimal_mark && !detect_decimal_mark(parser, &decimal_mark, err))
        return false;
    VEC_FOR_EACH (parsed_row, parser->rows)
        for (int role = 0; role < NUMERIC_ROLE_COUNT; role++)
            if (parsed_row->texts[role] &&
                !read_number(parser, parsed_row, role, decimal_mark, err))
                return error_prefix_location(
                    err, (struct text_location){ parser->path, parsed_row->line_number, 0 });
    return true;
}

bool cells_read_rows(struct timing_table *table, const char *path,
                     const struct timing_table_options *options, parsed_row_list *rows,
                     struct error *err)
{
    struct cell_parser parser = { table, options, path, rows,
                                  .unit_ns = options->time_unit
                                                 ? units_get_ns_per_unit(options->time_unit)
                                                 : 0 };

    if (options->time_unit && !parser.unit_ns)
        return error_set(err, "the unit is '%.80s'; expected ns, us, ms or s", options->time_unit);
    if (!csv_rows_read(
            path, &(struct csv_row_callbacks){ score_header, handle_header, handle_row, &parser },
            err))
        return !table->column_names[ROLE_TIME] &&
               file_explain_wrong_kind(path, FILE_KIND_CSV, "a CSV table of timings", err);
    if (rows->count == 0)
        return error_set(err, "%s: %s", path,
                         parser.filtered_row_count ? "no row with a time matches --where"
                                                   : "holds no timings");
    if (parser.untimed_row_count)
        VEC_PUSH(table->arena, &table->notes,
                 arena_printf(table->arena,
                              "rows with no time were skipped: %d, the first on line %d",
                              parser.untimed_row_count, parser.first_untimed_line_number));
    return read_numbers(&parser, err);
}
