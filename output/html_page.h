/* Builds a self-contained HTML page from a sequence of headings, paragraphs, tables and plots. Text
 * arguments may contain any bytes, and are escaped. */
#ifndef OUTPUT_HTML_PAGE_H
#define OUTPUT_HTML_PAGE_H

#include "output/plot/plot.h"
#include "output/table/table.h"

struct html_page;

struct html_page *html_page_new(struct arena *arena, const char *title, const char *subtitle);

/* Chapters and sections are both linked from the navigation list. */
void html_page_add_chapter(struct html_page *page, const char *heading);
void html_page_add_section(struct html_page *page, const char *heading);

enum paragraph_kind { PARAGRAPH_BODY, PARAGRAPH_ASIDE, PARAGRAPH_COMMAND, PARAGRAPH_FAILURE };

/* These functions copy their arguments. Regardless of call order, a plot follows the leading body
 * paragraphs of its section. Plots have tooltips. */
void html_page_add_paragraph(struct html_page *page, enum paragraph_kind kind, const char *text);
void html_page_add_table(struct html_page *page, const struct table *table);
void html_page_add_plot(struct html_page *page, const struct plot *plot);

struct svg_buffer html_page_finish(struct html_page *page);

#endif
