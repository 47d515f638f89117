#include "output/document.h"

#include <stdarg.h>
#include <stdlib.h>

#include "output/html_page.h"
#include "output/text.h"

/* A memory stream fails only for lack of memory. */
static void check_allocation(bool has_memory)
{
    if (has_memory)
        return;
    arena_report_exhaustion();
    abort();
}

static void open_stream(struct memory_stream *stream)
{
    stream->file = open_memstream(&stream->data, &stream->byte_count);
    check_allocation(stream->file);
}

static ws_bytes flush_stream(const struct memory_stream *stream)
{
    check_allocation(fflush(stream->file) == 0 && !ferror(stream->file));
    return (ws_bytes){ stream->data, stream->byte_count };
}

static void close_stream(struct memory_stream *stream)
{
    (void)fclose(stream->file);
    free(stream->data);
}

ws_document *ws_document_new(const ws_document_options *options)
{
    struct arena *arena = arena_new();
    ws_document *document = ARENA_NEW(arena, ws_document, 1);

    document->arena = arena;
    if (options)
        document->options = *options;
    open_stream(&document->text);
    open_stream(&document->attachment);
    return document;
}

void ws_document_free(ws_document *document)
{
    if (!document)
        return;
    close_stream(&document->text);
    close_stream(&document->attachment);
    arena_free(document->arena);
}

ws_bytes ws_document_get_text(const ws_document *document)
{
    return flush_stream(&document->text);
}

ws_bytes ws_document_get_file(const ws_document *document)
{
    return flush_stream(&document->attachment);
}

ws_strings ws_document_get_notes(const ws_document *document)
{
    return (ws_strings){ document->notes.count, document->notes.items };
}

FILE *document_open_file(ws_document *document)
{
    close_stream(&document->attachment);
    open_stream(&document->attachment);
    return document->attachment.file;
}

static void add_text(ws_document *document, enum paragraph_kind kind, const char *separator,
                     const char *text)
{
    if (document->page) {
        html_page_add_paragraph(document->page, kind, text);
        return;
    }
    (void)fputs(separator, document->text.file);
    text_print_wrapped(document->text.file, "", text);
}

void document_add_sentences(ws_document *document, const char *text)
{
    add_text(document, PARAGRAPH_BODY, "", text);
}

void document_add_paragraph(ws_document *document, const char *text)
{
    add_text(document, PARAGRAPH_BODY, "\n", text);
}

void document_add_remark(ws_document *document, const char *text)
{
    add_text(document, PARAGRAPH_ASIDE, "\n", text);
}

void document_add_table(ws_document *document, const struct table *table)
{
    if (document->page) {
        html_page_add_table(document->page, table);
        return;
    }
    (void)fputc('\n', document->text.file);
    document_add_rows(document, table);
}

void document_add_rows(ws_document *document, const struct table *table)
{
    table_print(table, document->options.format, document->text.file);
}

void document_add_plot(ws_document *document, const struct plot *plot)
{
    if (document->page) {
        html_page_add_plot(document->page, plot);
        return;
    }

    const struct svg_buffer svg = plot_draw(document->arena, plot);
    (void)fwrite(svg.bytes.items, 1, svg.bytes.count, document_open_file(document));
}

void document_add_note(ws_document *document, const char *text)
{
    notes_add(document->arena, &document->notes, text);
}

void document_add_notes(ws_document *document, const char *input_name, ws_strings notes)
{
    notes_add_all(document->arena, &document->notes, input_name, notes);
}

bool document_set_error(ws_error *err, const char *format, ...)
{
    ws_error formatted;
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
    va_end(arguments);
    if (err)
        *err = formatted;
    return false;
}
