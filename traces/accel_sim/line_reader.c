#include "traces/accel_sim/line_reader.h"

#include <assert.h>
#include <inttypes.h>
#include <lzma.h>

#include "base/arena.h"
#include "base/text.h"
#include "traces/accel_sim/scanner.h"
#include "traces/accel_sim/tracez.h"

enum {
    MAX_LINE_BYTES = 64 << 10,
    MAX_SKIPPED_LINES = 10000,   /* consecutive */
    XZ_MEMORY_BYTES = 256 << 20, /* xz -9 needs 65 MiB */
    COMPRESSED_BUFFER_BYTES = 16 << 10,
    MAX_PASSAGE_BYTES = 16 << 10,
    QUOTED_BYTES = 40,
};

struct line_reader {
    const struct byte_source *source;
    uint64_t source_offset;
    bool is_source_at_end;
    struct tracez_reader *tracez_reader;
    uint8_t *compressed_buffer; /* NULL unless the file is .xz */
    lzma_stream xz_stream;
    bool is_xz_at_end;

    uint64_t line_number;
    bool is_at_end;
    char replaced_byte;              /* by the terminator at line_end */
    char *unread_start, *unread_end; /* the unread part of `buffer` */
    char *line_end;                  /* the terminator of the current line, or NULL */

    const char *passage_start; /* in `buffer`, or NULL */
    uint64_t passage_line_number, saved_line_count;
    size_t saved_byte_count;
    char saved_passage[MAX_PASSAGE_BYTES];
    char buffer[2 * MAX_LINE_BYTES + 1];
};

static bool read_source(struct line_reader *reader, void *bytes, size_t *count, struct error *err)
{
    const size_t requested_count = *count;

    if (!byte_source_read(reader->source, reader->source_offset, bytes, count, err))
        return false;
    reader->source_offset += *count;
    reader->is_source_at_end = *count < requested_count;
    return true;
}

static bool read_xz(struct line_reader *reader, char *bytes, size_t *count, struct error *err)
{
    lzma_stream *xz = &reader->xz_stream;

    xz->next_out = (uint8_t *)bytes;
    xz->avail_out = *count;
    while (xz->avail_out && !reader->is_xz_at_end) {
        if (!xz->avail_in) {
            xz->next_in = reader->compressed_buffer;
            xz->avail_in = COMPRESSED_BUFFER_BYTES;
            if (!read_source(reader, reader->compressed_buffer, &xz->avail_in, err))
                return false;
        }

        const lzma_ret status = lzma_code(xz, reader->is_source_at_end ? LZMA_FINISH : LZMA_RUN);
        if (status == LZMA_MEMLIMIT_ERROR)
            return error_set(err, "decompression needs over %d MiB", XZ_MEMORY_BYTES >> 20);
        if (status != LZMA_OK && status != LZMA_STREAM_END)
            return error_set(err, "%s",
                             status == LZMA_FORMAT_ERROR ? "not an xz file"
                             : status == LZMA_BUF_ERROR  ? "the xz stream is truncated"
                                                         : "the xz stream is damaged");
        reader->is_xz_at_end = status == LZMA_STREAM_END;
    }
    *count -= xz->avail_out;
    return true;
}

static bool start_decompression(struct arena *arena, struct line_reader *reader, struct error *err)
{
    if (text_ends_with(reader->source->name, ".tracez")) {
        reader->tracez_reader = tracez_open(arena, reader->source, err);
        return reader->tracez_reader != nullptr;
    }
    if (!text_ends_with(reader->source->name, ".xz"))
        return true;
    reader->compressed_buffer = ARENA_NEW(arena, uint8_t, COMPRESSED_BUFFER_BYTES);
    return lzma_stream_decoder(&reader->xz_stream, XZ_MEMORY_BYTES, LZMA_CONCATENATED) == LZMA_OK ||
           error_set(err, "cannot initialize the xz decoder");
}

struct line_reader *line_reader_open(struct arena *arena, const struct byte_source *source,
                                     struct error *err)
{
    struct line_reader *reader = ARENA_NEW(arena, struct line_reader, 1);

    reader->source = source;
    reader->unread_start = reader->unread_end = reader->buffer;
    if (start_decompression(arena, reader, err))
        return reader;
    line_reader_close(reader);
    line_reader_prefix_location(reader, err);
    return nullptr;
}

void line_reader_close(struct line_reader *reader)
{
    tracez_close(reader->tracez_reader);
    lzma_end(&reader->xz_stream);
}

static bool refill_buffer(struct line_reader *reader, struct error *err)
{
    const size_t kept_bytes = (size_t)(reader->unread_end - reader->unread_start);
    char *new_bytes = reader->buffer + kept_bytes;
    size_t count = MAX_LINE_BYTES;

    assert(kept_bytes <= MAX_LINE_BYTES);
    reader->passage_start = nullptr;
    memmove(reader->buffer, reader->unread_start, kept_bytes);
    if (!(reader->tracez_reader       ? tracez_read(reader->tracez_reader, new_bytes, &count, err)
          : reader->compressed_buffer ? read_xz(reader, new_bytes, &count, err)
                                      : read_source(reader, new_bytes, &count, err)))
        return false;
    if (memchr(new_bytes, '\0', count))
        return error_set(
            err, "binary data follows; expected plain text, or a name that ends in .xz or .tracez");
    reader->is_at_end = count == 0;
    if (reader->is_at_end && kept_bytes)
        new_bytes[count++] = '\n';
    reader->unread_start = reader->buffer;
    reader->unread_end = new_bytes + count;
    return true;
}

static void restore_line_end(struct line_reader *reader)
{
    if (reader->line_end)
        *reader->line_end = reader->replaced_byte;
    reader->line_end = nullptr;
}

static bool read_next_line(struct line_reader *reader, const char **line, struct error *err)
{
    char *end;

    *line = nullptr;
    restore_line_end(reader);
    if (reader->unread_start < reader->unread_end && *reader->unread_start == '\n') {
        reader->unread_start++;
        reader->line_number++;
        *line = "";
        return true;
    }
    while ((end = memchr(reader->unread_start, '\n',
                         (size_t)(reader->unread_end - reader->unread_start))) == nullptr) {
        if (reader->is_at_end)
            return true;
        if (reader->unread_end - reader->unread_start > MAX_LINE_BYTES) {
            reader->line_number++;
            return error_set(err, "the line is longer than %d KiB", MAX_LINE_BYTES >> 10);
        }
        if (!refill_buffer(reader, err))
            return false;
    }

    const char *start = reader->unread_start;
    reader->unread_start = end + 1;
    while (end > start && (end[-1] == '\r' || is_word_end(end[-1])))
        end--;
    reader->line_end = end;
    reader->replaced_byte = *end;
    *end = '\0';
    if (++reader->line_number == 1)
        scan_literal(&start, "\xef\xbb\xbf");
    *line = scan_spaces(start);
    return true;
}

bool line_reader_next(struct line_reader *reader, const char **line, struct error *err)
{
    for (int skipped_count = 0; skipped_count < MAX_SKIPPED_LINES; skipped_count++) {
        if (!read_next_line(reader, line, err))
            return false;
        if (!*line || (**line != '#' && **line != '\0') || strcmp(*line, "#BEGIN_TB") == 0 ||
            strcmp(*line, "#END_TB") == 0)
            return true;
    }
    return error_set(err, "%d lines in a row are blank or comments", MAX_SKIPPED_LINES);
}

bool line_reader_skip_expected(struct line_reader *reader, struct text_span prefix,
                               struct text_span rest)
{
    char *start = reader->unread_start;

    if ((size_t)(reader->unread_end - start) < prefix.length + rest.length + strlen(" \n") ||
        (prefix.length && memcmp(start, prefix.text, prefix.length) != 0) ||
        memcmp(start + prefix.length, rest.text, rest.length) != 0)
        return false;

    char *end = start + prefix.length + rest.length;
    end += *end == ' '; /* the tracer ends every word with a space */
    if (*end != '\n')
        return false;
    reader->unread_start = end + 1;
    reader->line_number++;
    return true;
}

void line_reader_start_passage(struct line_reader *reader)
{
    reader->passage_start = reader->unread_start;
    reader->passage_line_number = reader->line_number;
}

bool line_reader_save_passage(struct line_reader *reader)
{
    if (!reader->passage_start || reader->unread_start - reader->passage_start > MAX_PASSAGE_BYTES)
        return false;
    reader->saved_byte_count = (size_t)(reader->unread_start - reader->passage_start);
    reader->saved_line_count = reader->line_number - reader->passage_line_number;
    memcpy(reader->saved_passage, reader->passage_start, reader->saved_byte_count);
    if (reader->line_end && reader->line_end >= reader->passage_start)
        reader->saved_passage[reader->line_end - reader->passage_start] = reader->replaced_byte;
    return true;
}

bool line_reader_skip_passage(struct line_reader *reader)
{
    if (reader->saved_byte_count == 0 ||
        (size_t)(reader->unread_end - reader->unread_start) < reader->saved_byte_count ||
        memcmp(reader->unread_start, reader->saved_passage, reader->saved_byte_count) != 0)
        return false;
    reader->unread_start += reader->saved_byte_count;
    reader->line_number += reader->saved_line_count;
    return true;
}

bool line_reader_prefix_location(const struct line_reader *reader, struct error *err)
{
    return reader->line_number
               ? error_prefix(err, "%s:%" PRIu64, reader->source->name, reader->line_number)
               : error_prefix(err, "%s", reader->source->name);
}

bool report_unexpected_text(const char *cursor, const char *expected, struct error *err)
{
    if (!cursor)
        return error_set(err, "the file is truncated; expected %s", expected);
    if (is_line_end(cursor))
        return error_set(err, "the line ends early; expected %s", expected);
    return error_set(err, "found '%.*s'; expected %s", QUOTED_BYTES, scan_spaces(cursor), expected);
}
