#include "output/plot/svg.h"

#include <assert.h>
#include <stdarg.h>

#include "base/arithmetic.h"
#include "base/os/c_locale.h"
#include "output/text.h"

void svg_append(struct svg_buffer *svg, const char *markup, size_t byte_count)
{
    for (size_t i = 0; i < byte_count; i++)
        VEC_PUSH(svg->arena, &svg->bytes, markup[i]);
}

void svg_printf(struct svg_buffer *svg, const char *format, ...)
{
    char markup[512];
    va_list args;

    va_start(args, format);
    locale_t previous_locale = enter_c_locale();
    const int length = vsnprintf(markup, sizeof markup, format, args);
    leave_c_locale(previous_locale);
    va_end(args);
    assert(length >= 0 &&
           (size_t)length < sizeof markup); /* user input uses svg_append_escaped() */
    svg_append(svg, markup, (size_t)length);
}

void svg_append_escaped(struct svg_buffer *svg, const char *text)
{
    for (text = text_make_printable(svg->arena, text); *text; text++) {
        if (*text == '<')
            svg_printf(svg, "&lt;");
        else if (*text == '>')
            svg_printf(svg, "&gt;");
        else if (*text == '&')
            svg_printf(svg, "&amp;");
        else if (*text == '"')
            svg_printf(svg, "&quot;");
        else
            VEC_PUSH(svg->arena, &svg->bytes, *text);
    }
}

void svg_draw_text(struct svg_buffer *svg, struct plot_point position, const char *attributes,
                   const char *text)
{
    svg_printf(svg, "<text x=\"%.1f\" y=\"%.1f\" %s>", position.x, position.y, attributes);
    svg_append_escaped(svg, text);
    svg_printf(svg, "</text>\n");
}

void svg_draw_line(struct svg_buffer *svg, struct plot_point from, struct plot_point to,
                   const char *attributes)
{
    svg_printf(svg, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" %s/>\n", from.x, from.y,
               to.x, to.y, attributes);
}

void svg_close_with_tooltip(struct svg_buffer *svg, const char *const *lines, size_t line_count)
{
    const char *separator = "";

    svg_printf(svg, " fill=\"transparent\" data-value=\"");
    for (size_t i = 0; i < line_count; i++) {
        if (!lines[i])
            continue;
        svg_printf(svg, "%s", separator);
        svg_append_escaped(svg, lines[i]);
        separator = "&#10;";
    }
    svg_printf(svg, "\"/>\n");
}

void svg_draw_marker(struct svg_buffer *svg, struct plot_point position, size_t shape_index,
                     const char *colour)
{
    static const char *const outlines[] = {
        "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
        "m-3.2-3.2h6.4v6.4h-6.4z",
        "m0-4.6l4.3 7.6h-8.6z",
        "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z",
    };

    svg_printf(svg, "<path d=\"M%.1f %.1f%s\" fill=\"%s\"/>\n", position.x, position.y,
               outlines[shape_index % COUNT_OF(outlines)], colour);
}
