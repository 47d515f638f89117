#include "output/html_page.h"

#include <string.h>

/* The Content-Security-Policy blocks all external resources, whatever the page's text contains. */
static const char page_header[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'\"/>\n"
    "<style>\n"
    "body { max-width: 65rem; margin: 2rem auto; padding: 0 1rem; color: #222; background: #fff;\n"
    "  font: 16px/1.5 Helvetica, Arial, sans-serif; overflow-wrap: anywhere; }\n"
    "h1 { margin-bottom: 0; }\n"
    "h2 { margin-top: 3rem; border-bottom: 2px solid #0072b2; }\n"
    "h3 { margin: 2.2rem 0 0.4rem; font-size: 1.25rem; }\n"
    "p { margin: 0.5rem 0; max-width: 52rem; }\n"
    "a { color: #005a8e; }\n"
    "nav p { max-width: none; }\n"
    "nav a { margin-right: 1rem; display: inline-block; }\n"
    "nav a:first-child { font-weight: bold; }\n"
    ".aside { color: #555; font-size: 0.875rem; }\n"
    ".command { font: 0.8rem/1.4 monospace; background: #f4f4f4; padding: 0.4rem 0.6rem; }\n"
    ".failure { border-left: 4px solid #d55e00; padding-left: 0.6rem; }\n"
    "figure { margin: 1rem 0; }\n"
    "figure > svg { max-width: 100%; height: auto; }\n"
    ".table { display: inline-block; vertical-align: top; max-width: 100%; overflow-x: auto;\n"
    "  margin: 0.8rem 1.5rem 0.8rem 0; }\n"
    "table { border-collapse: collapse; font-size: 0.9rem; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: 0.2rem 0.7rem; text-align: left; white-space: nowrap;\n"
    "  border-bottom: 1px solid #ddd; }\n"
    "th { border-color: #444; }\n"
    "tbody tr:hover { background: #eef5fa; }\n"
    ".number { text-align: right; }\n"
    "#tip, #ring { position: fixed; pointer-events: none; }\n"
    "#tip { padding: 0.3rem 0.6rem; border-radius: 4px; color: #fff; background: #222;\n"
    "  font-size: 0.85rem; white-space: pre-line; width: max-content; max-width: 90vw; }\n"
    "#ring { width: 10px; height: 10px; margin: -7px; border: 2px solid #222;\n"
    "  border-radius: 50%; }\n"
    "@media print { nav { display: none; } figure, table { break-inside: avoid; }\n"
    "  h2, h3 { break-after: avoid; } }\n"
    "</style>\n";

/* The script shows the tooltip of the bar under the pointer, or else of the nearest point within
 * REACH pixels. */
static const char page_footer[] =
    "<div id=\"ring\" hidden=\"\"></div><div id=\"tip\" role=\"tooltip\" hidden=\"\"></div>\n"
    "<script>\n"
    "const tip = document.getElementById('tip'), ring = document.getElementById('ring');\n"
    "const REACH = 40, GAP = 14;\n"
    "function hide() { tip.hidden = ring.hidden = true; }\n"
    "function show(event) {\n"
    "  const x = event.clientX, y = event.clientY;\n"
    "  let found = event.target.closest('rect[data-value]'), spot = null, least = REACH;\n"
    "  const points = event.currentTarget.querySelectorAll('circle[data-value]');\n"
    "  for (const point of found ? [] : points) {\n"
    "    const box = point.getBoundingClientRect();\n"
    "    const at = [box.x + box.width / 2, box.y + box.height / 2];\n"
    "    const distance = Math.hypot(at[0] - x, at[1] - y);\n"
    "    if (least > distance) [found, spot, least] = [point, at, distance];\n"
    "  }\n"
    "  tip.hidden = !found;\n"
    "  ring.hidden = !spot;\n"
    "  if (spot) Object.assign(ring.style, { left: spot[0] + 'px', top: spot[1] + 'px' });\n"
    "  if (!found) return;\n"
    "  tip.textContent = found.dataset.value;\n"
    "  const room = document.documentElement.clientWidth - tip.offsetWidth;\n"
    "  tip.style.left = Math.max(0, Math.min(x + GAP, room)) + 'px';\n"
    "  tip.style.top = Math.max(0, y - GAP - tip.offsetHeight) + 'px';\n"
    "}\n"
    "for (const figure of document.querySelectorAll('figure')) {\n"
    "  figure.addEventListener('pointermove', show);\n"
    "  figure.addEventListener('pointerdown', show);\n"
    "  figure.addEventListener('mouseleave', hide);\n"
    "}\n"
    "addEventListener('scroll', hide);\n"
    "</script>\n</body>\n</html>\n";

struct html_page {
    const char *title, *subtitle;
    struct svg_buffer navigation, body;
    /* Buffers of the current section: its plots, and all markup from its first table or non-body
     * paragraph onwards. */
    struct svg_buffer plots, trailing_markup;
    int heading_count;
};

struct html_page *html_page_new(struct arena *arena, const char *title, const char *subtitle)
{
    struct html_page *page = ARENA_NEW(arena, struct html_page, 1);
    const struct svg_buffer empty = { .arena = arena };

    *page = (struct html_page){ title, subtitle, empty, empty, empty, empty, 0 };
    return page;
}

/* `attributes` is not escaped, so it must not contain user input. */
static void append_element(struct svg_buffer *out, const char *tag, const char *attributes,
                           const char *text)
{
    svg_printf(out, "<%s%s>", tag, attributes);
    svg_append_escaped(out, text);
    svg_printf(out, "</%s>", tag);
}

static void move_markup(struct svg_buffer *destination, struct svg_buffer *source)
{
    svg_append(destination, source->bytes.items, source->bytes.count);
    source->bytes.count = 0;
}

static void close_section(struct html_page *page)
{
    move_markup(&page->body, &page->plots);
    move_markup(&page->body, &page->trailing_markup);
}

static void add_heading(struct html_page *page, const char *tag, const char *heading)
{
    struct arena *arena = page->body.arena;
    const int number = ++page->heading_count;

    close_section(page);
    append_element(&page->body, tag, arena_printf(arena, " id=\"part%d\"", number), heading);
    svg_printf(&page->body, "\n");
    append_element(&page->navigation, "a", arena_printf(arena, " href=\"#part%d\"", number),
                   heading);
    svg_printf(&page->navigation, "\n");
}

void html_page_add_chapter(struct html_page *page, const char *heading)
{
    if (page->heading_count)
        svg_printf(&page->navigation, "</p><p>");
    add_heading(page, "h2", heading);
}

void html_page_add_section(struct html_page *page, const char *heading)
{
    add_heading(page, "h3", heading);
}

void html_page_add_paragraph(struct html_page *page, enum paragraph_kind kind, const char *text)
{
    static const char *const classes[] = { [PARAGRAPH_BODY] = "",
                                           [PARAGRAPH_ASIDE] = " class=\"aside\"",
                                           [PARAGRAPH_COMMAND] = " class=\"command\"",
                                           [PARAGRAPH_FAILURE] = " class=\"failure\"" };
    struct svg_buffer *out = kind == PARAGRAPH_BODY && !page->trailing_markup.bytes.count
                                 ? &page->body
                                 : &page->trailing_markup;

    append_element(out, "p", classes[kind], text);
    svg_printf(out, "\n");
}

static const char *get_alignment_attribute(const struct table *table, size_t column)
{
    return table_is_numeric_column(table, column) ? " class=\"number\"" : "";
}

void html_page_add_table(struct html_page *page, const struct table *table)
{
    struct svg_buffer *out = &page->trailing_markup;
    const char **alignments = ARENA_NEW(table->arena, const char *, table->columns.count);

    svg_printf(out, "<div class=\"table\"><table>\n<thead><tr>");
    for (size_t i = 0; i < table->columns.count; i++) {
        alignments[i] = get_alignment_attribute(table, i);
        append_element(out, "th", alignments[i], table->columns.items[i]);
    }
    svg_printf(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < table->row_count; row++) {
        svg_printf(out, "<tr>");
        for (size_t i = 0; i < table->columns.count; i++)
            append_element(out, "td", alignments[i],
                           table_format_cell(table->arena, table_get_cell(table, row, i)));
        svg_printf(out, "</tr>\n");
    }
    svg_printf(out, "</tbody></table></div>\n");
}

void html_page_add_plot(struct html_page *page, const struct plot *plot)
{
    struct plot interactive = *plot;

    interactive.has_tooltips = true;

    struct svg_buffer rendered = plot_draw(page->plots.arena, &interactive);
    svg_printf(&page->plots, "<figure>");
    move_markup(&page->plots, &rendered);
    svg_printf(&page->plots, "</figure>\n");
}

struct svg_buffer html_page_finish(struct html_page *page)
{
    struct svg_buffer out = { .arena = page->body.arena };

    close_section(page);
    svg_append(&out, page_header, strlen(page_header));
    append_element(&out, "title", "", page->title);
    svg_printf(&out, "\n</head>\n<body>\n");
    append_element(&out, "h1", "", page->title);
    append_element(&out, "p", " class=\"aside\"", page->subtitle);
    svg_printf(&out, "\n<nav><p>");
    move_markup(&out, &page->navigation);
    svg_printf(&out, "</p></nav>\n<main>\n");
    move_markup(&out, &page->body);
    svg_printf(&out, "</main>\n");
    svg_append(&out, page_footer, strlen(page_footer));
    return out;
}
