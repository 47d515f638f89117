/* Writes SVG elements to a buffer. Coordinates are in pixels from the top left corner. */
#ifndef OUTPUT_PLOT_SVG_H
#define OUTPUT_PLOT_SVG_H

#include "base/arena.h"

struct svg_buffer {
    struct arena *arena;
    VEC(char) bytes;
};

struct plot_point {
    double x, y;
};

#define SVG_CENTRED "text-anchor=\"middle\""
#define SVG_GRID_STROKE "stroke=\"#e4e4e4\""

/* These two functions do not escape, so their arguments must not contain user input. */
void svg_append(struct svg_buffer *svg, const char *markup, size_t byte_count);
[[gnu::format(printf, 2, 3)]]
void svg_printf(struct svg_buffer *svg, const char *format, ...);

/* Escapes arbitrary bytes for use as character data or in a double-quoted attribute. */
void svg_append_escaped(struct svg_buffer *svg, const char *text);

/* `attributes` is not escaped, so it must not contain user input. */
void svg_draw_text(struct svg_buffer *svg, struct plot_point position, const char *attributes,
                   const char *text);
void svg_draw_line(struct svg_buffer *svg, struct plot_point from, struct plot_point to,
                   const char *attributes);

/* Closes an open tag as a transparent shape whose tooltip is `lines`. NULL lines are skipped. */
void svg_close_with_tooltip(struct svg_buffer *svg, const char *const *lines, size_t line_count);

/* shape_index modulo 4 selects a circle, a square, a triangle or a diamond. */
void svg_draw_marker(struct svg_buffer *svg, struct plot_point position, size_t shape_index,
                     const char *colour);

#endif
