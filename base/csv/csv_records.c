#include "base/csv/csv_records.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/csv/csv_rows.h"
#include "base/os/file.h"
#include "base/text.h"

#define NO_FIELD_INDEX SIZE_MAX

struct csv_record_parser {
    struct arena *arena;
    const struct param *columns;
    size_t required_column_count;
    csv_record_callback *callback;
    void *context;
    VEC(size_t) field_indices; /* the position of each of `columns` in a row */
    const char **selected_fields;
};

/* Formulas are escaped with an apostrophe, also if they already start with apostrophes, so that
 * reading can remove exactly one. */
static bool needs_formula_escape(const char *text)
{
    return text_is_formula(text + strspn(text, "'"));
}

static size_t find_column(const struct csv_row *names, const char *key, size_t *field_index)
{
    size_t match_count = 0;

    for (size_t i = 0; i < names->field_count; i++)
        if (strcasecmp(names->fields[i], key) == 0 && match_count++ == 0)
            *field_index = i;
    return match_count;
}

static int score_header(void *context, const struct csv_row *names)
{
    const struct csv_record_parser *parser = context;
    int match_count = 0;
    size_t field_index;

    for (const struct param *column = parser->columns; column->key; column++)
        match_count += find_column(names, column->key, &field_index) > 0;
    return match_count;
}

static bool handle_header(void *context, const struct csv_row *names, struct error *err)
{
    struct csv_record_parser *parser = context;

    for (const struct param *column = parser->columns; column->key; column++) {
        size_t field_index = NO_FIELD_INDEX;
        const size_t match_count = find_column(names, column->key, &field_index);

        if (match_count > 1 ||
            (match_count == 0 && parser->field_indices.count < parser->required_column_count))
            return error_set(err, "expected a header with one column named %s", column->key);
        VEC_PUSH(parser->arena, &parser->field_indices, field_index);
    }
    parser->selected_fields = ARENA_NEW(parser->arena, const char *, parser->field_indices.count);
    return true;
}

static bool handle_row(void *context, const struct csv_row *row, struct error *err)
{
    struct csv_record_parser *parser = context;

    for (size_t i = 0; i < parser->field_indices.count; i++) {
        const size_t field_index = parser->field_indices.items[i];
        const char *text = field_index == NO_FIELD_INDEX ? "" : row->fields[field_index];

        if (i >= parser->required_column_count && !*text)
            text = "0";
        parser->selected_fields[i] =
            arena_strdup(parser->arena, text + (*text == '\'' && needs_formula_escape(text)));
    }
    return parser->callback(parser->context, parser->selected_fields, err);
}

bool csv_records_read(struct arena *arena, const char *path, const struct param *columns,
                      csv_record_callback *callback, void *context, struct error *err)
{
    return csv_records_read_optional(arena, path, columns, SIZE_MAX, callback, context, err);
}

bool csv_records_read_optional(struct arena *arena, const char *path, const struct param *columns,
                               size_t required_count, csv_record_callback *callback, void *context,
                               struct error *err)
{
    struct csv_record_parser parser = { arena, columns, required_count, callback,
                                        .context = context };

    return csv_rows_read(
        path, &(struct csv_row_callbacks){ score_header, handle_header, handle_row, &parser }, err);
}

bool csv_records_parse(const struct param *columns, const char *const *fields, void *object,
                       struct error *err)
{
    for (size_t i = 0; columns[i].key; i++)
        if (!param_parse(&columns[i], fields[i], object, err))
            return false;
    return true;
}

static void write_field(struct arena *arena, FILE *out, const struct param *column, bool optional,
                        const void *object)
{
    char number[64];
    const char *text = number;

    if (!object)
        text = column->key;
    else if (column->type == PARAM_TEXT)
        text = *(const char *const *)((const char *)object + column->offset);
    else
        param_format(column, object, number, sizeof number);
    if (optional && strcmp(text, "0") == 0)
        text = "";
    if (column->type == PARAM_TEXT && needs_formula_escape(text))
        text = arena_printf(arena, "'%s", text);

    /* Readers trim the spaces around an unquoted field. */
    const size_t bytes = strlen(text);
    if (strpbrk(text, ",;\"\r\n\t") || (bytes && (text[0] == ' ' || text[bytes - 1] == ' ')))
        csv_fwrite(out, text, bytes);
    else
        (void)fputs(text, out);
    (void)fputc(column[1].key ? ',' : '\n', out);
}

bool csv_records_write(const char *path, const struct param *columns, size_t required_count,
                       const void *objects, size_t count, size_t size, struct error *err)
{
    struct arena *arena = arena_new();
    char *text = nullptr;
    size_t bytes = 0;
    FILE *out = open_memstream(&text, &bytes);

    if (!out)
        abort();
    for (size_t row = 0; row <= count; row++)
        for (size_t i = 0; columns[i].key; i++)
            write_field(arena, out, &columns[i], i >= required_count,
                        row ? (const char *)objects + (row - 1) * size : nullptr);
    if (fclose(out) != 0)
        abort();

    const bool ok = file_replace(path, text, bytes, err);
    free(text);
    arena_free(arena);
    return ok;
}
