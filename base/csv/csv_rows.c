#include "base/csv/csv_rows.h"

#include <csv.h>
#include <string.h>

#include "base/os/data_directory.h"
#include "base/os/file.h"
#include "base/units.h"

enum { MAX_FILE_BYTES = 256 << 20, MAX_COLUMN_COUNT = 1000 };
enum { MAX_TITLE_LINE_COUNT = 50, MAX_HEADER_BYTES = 64 << 10 };

struct csv_row_parser {
    struct arena *arena, *row_arena;
    const struct csv_row_callbacks *callbacks;
    bool (*process_row)(struct csv_row_parser *state, const struct csv_row *row);
    struct error *err;
    bool has_failed;
    char separator;
    int line_number;
    name_list fields, header;
    size_t unnamed_column_count; /* trailing columns with empty names */
    int header_score;
};

/* Tables pasted from web pages contain no-break spaces. */
static const char *replace_no_break_spaces(struct arena *arena, const char *text)
{
    char *copy = arena_alloc(arena, strlen(text) + 1, 1);

    for (char *next = copy; *text; text++) {
        const bool is_no_break_space = strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0;

        *next++ = (char)(is_no_break_space ? ' ' : *text);
        text += is_no_break_space;
    }
    return copy;
}

static void handle_field_end(void *text, size_t bytes, void *context)
{
    struct csv_row_parser *state = context;

    if (state->has_failed)
        return;
    if (state->fields.count == MAX_COLUMN_COUNT)
        state->has_failed = !error_set(state->err, "has more than %d columns", MAX_COLUMN_COUNT);
    VEC_PUSH(state->row_arena, &state->fields,
             bytes ? replace_no_break_spaces(state->row_arena, text) : "");
}

static void handle_row_end([[maybe_unused]] int terminator, void *context)
{
    struct csv_row_parser *state = context;
    const struct csv_row row = { state->fields.items, state->fields.count, state->line_number,
                                 state->separator };

    state->has_failed = state->has_failed || !state->process_row(state, &row);
    state->fields = (name_list){};
    arena_free(state->row_arena);
    state->row_arena = arena_new();
}

/* Includes the terminator: LF, CRLF or CR. */
static size_t get_line_length(const char *text)
{
    size_t bytes = strcspn(text, "\r\n");

    bytes += text[bytes] == '\r';
    return bytes + (text[bytes] == '\n');
}

/* Passes libcsv one line at a time, so that errors have a line number. */
static bool parse_lines(struct csv_row_parser *state, const char *text, const char *end)
{
    struct csv_parser parser;
    bool parsed = csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL) == 0;

    csv_set_delim(&parser, state->separator);
    csv_set_blk_size(&parser, MAX_HEADER_BYTES);
    state->row_arena = arena_new();
    for (size_t bytes; parsed && !state->has_failed && text < end; text += bytes) {
        bytes = get_line_length(text);
        state->line_number++;
        parsed = csv_parse(&parser, text, bytes, handle_field_end, handle_row_end, state) == bytes;
    }
    parsed = parsed &&
             (state->has_failed || csv_fini(&parser, handle_field_end, handle_row_end, state) == 0);
    csv_free(&parser);
    arena_free(state->row_arena);
    return !state->has_failed &&
           (parsed || error_set(state->err, "is not CSV: a quote is misplaced or not closed"));
}

/* Excludes trailing empty fields, which spreadsheets add or drop arbitrarily. */
static size_t count_filled_fields(const struct csv_row *row)
{
    size_t count = row->field_count;

    while (count > 0 && !*row->fields[count - 1])
        count--;
    return count;
}

/* A title line may contain a few column names, so ties are broken by the field count. */
static bool score_header_candidate(struct csv_row_parser *state, const struct csv_row *row)
{
    state->header_score =
        state->callbacks->score_header(state->callbacks->context, row) * (MAX_COLUMN_COUNT + 1) +
        (int)count_filled_fields(row);
    return true;
}

/* Returns the start of the header line. Sets state->separator, and state->line to the number of
 * preceding lines. */
static const char *find_header(struct csv_row_parser *state, const char *text)
{
    const char *header = text;
    int best_score = 0;

    for (int line = 0; line <= MAX_TITLE_LINE_COUNT && *text; line++, text += get_line_length(text))
        for (const char *separator = ",;\t";
             *separator && get_line_length(text) <= MAX_HEADER_BYTES; separator++) {
            struct csv_row_parser candidate = { .callbacks = state->callbacks,
                                                .process_row = score_header_candidate,
                                                .err = state->err,
                                                .separator = *separator };

            if (parse_lines(&candidate, text, text + get_line_length(text)) &&
                candidate.header_score > best_score) {
                best_score = candidate.header_score;
                header = text;
                state->separator = *separator;
                state->line_number = line;
            }
        }
    return header;
}

static bool is_repeated_header(const struct csv_row_parser *state, const struct csv_row *row)
{
    for (size_t i = 0; i < state->header.count; i++)
        if (strcmp(row->fields[i], state->header.items[i]) != 0)
            return false;
    return true;
}

/* Adds or drops trailing empty fields to reach `field_count`. */
static struct csv_row pad_row(struct arena *arena, const struct csv_row *row, size_t field_count)
{
    const char **fields = ARENA_NEW(arena, const char *, field_count);

    for (size_t i = 0; i < field_count; i++)
        fields[i] = i < row->field_count ? row->fields[i] : "";
    return (struct csv_row){ fields, field_count, row->line_number, row->separator };
}

static bool dispatch_row(struct csv_row_parser *state, const struct csv_row *row)
{
    const struct csv_row_callbacks *callbacks = state->callbacks;
    const size_t filled_count = count_filled_fields(row);
    const size_t width = state->header.count ? state->header.count : filled_count;

    if (filled_count == 0)
        return true;
    if (state->header.count == 0) {
        for (size_t i = 0; i < width; i++)
            VEC_PUSH(state->arena, &state->header, arena_strdup(state->arena, row->fields[i]));
        state->unnamed_column_count = row->field_count - width;
        return callbacks->handle_header(callbacks->context, row, state->err);
    }
    if (filled_count == 1 && *row->fields[0] == '#')
        return true;
    if (row->field_count < width ||
        (filled_count > width && row->field_count != width + state->unnamed_column_count))
        return error_set(state->err, "has %zu field%s, and the header has %zu%s", row->field_count,
                         row->field_count == 1 ? "" : "s", width + state->unnamed_column_count,
                         filled_count > width && row->separator == ','
                             ? "; a number that holds a comma needs quotes"
                             : "");

    const struct csv_row padded =
        pad_row(state->row_arena, row, width + state->unnamed_column_count);
    return is_repeated_header(state, row) ||
           callbacks->handle_row(callbacks->context, &padded, state->err);
}

static bool read_text(struct csv_row_parser *state, const char *text, size_t bytes)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    const char *end = text + bytes;

    if (strlen(text) != bytes)
        return error_set(state->err,
                         "is not CSV in UTF-8: it holds a zero byte; save it as 'CSV UTF-8'");
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    return parse_lines(state, find_header(state, text), end);
}

bool csv_rows_read(const char *path, const struct csv_row_callbacks *callbacks, struct error *err)
{
    struct csv_row_parser state = { .arena = arena_new(),
                                    .callbacks = callbacks,
                                    .process_row = dispatch_row,
                                    .err = err,
                                    .separator = ',' };
    size_t bytes;
    const char *text = file_read(state.arena, path, MAX_FILE_BYTES, &bytes, err);
    const bool ok =
        text && (read_text(&state, text, bytes) ||
                 error_prefix_location(err, (struct text_location){ path, state.line_number, 0 }));

    arena_free(state.arena);
    return ok;
}
