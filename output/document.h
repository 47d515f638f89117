/* The target of every renderer: a text stream in one format, or a section of an HTML page. */
#ifndef OUTPUT_DOCUMENT_H
#define OUTPUT_DOCUMENT_H

#include <stdio.h>
#include <warpstep/document.h>

#include "output/notes.h"
#include "output/plot/plot.h"
#include "output/table/table.h"

struct html_page;

/* An open_memstream() stream. The struct must not be moved while the stream is open. */
struct memory_stream {
    FILE *file;
    char *data;
    size_t byte_count;
};

struct ws_document {
    struct arena *arena;
    ws_document_options options;
    struct memory_stream text, attachment;
    note_list notes;
    struct html_page *page; /* if not NULL, receives all paragraphs, tables and plots */
};

/* Discards the attachment (see ws_document_get_file()), and returns a stream for a new one. */
FILE *document_open_file(ws_document *document);

/* Content for WS_FORMAT_TABLE. These functions write to document->page if it is set, so report
 * sections must not write to document->text directly. All except document_add_sentences() start
 * with an empty line. */
void document_add_sentences(ws_document *document, const char *text);
void document_add_paragraph(ws_document *document, const char *text);
void document_add_remark(ws_document *document, const char *text);
void document_add_table(ws_document *document, const struct table *table);

/* Writes only the table, in options.format. */
void document_add_rows(ws_document *document, const struct table *table);

void document_add_plot(ws_document *document, const struct plot *plot);

void document_add_note(ws_document *document, const char *text);

/* Each note is prefixed with `input_name`, unless that is NULL. */
void document_add_notes(ws_document *document, const char *input_name, ws_strings notes);

/* Sets err->message unless `err` is NULL, and returns false. An argument may alias err->message. */
[[gnu::format(printf, 2, 3)]]
bool document_set_error(ws_error *err, const char *format, ...);

#endif
