/* Draws a horizontal bar chart, with a name and a value label for each bar. */
#ifndef OUTPUT_PLOT_BARS_H
#define OUTPUT_PLOT_BARS_H

#include "output/plot/plot.h"

/* Draws the bars between `top_left` and `bottom_right`, and the x axis below them. `has_tooltips`
 * is as in struct plot. */
void bars_draw(struct svg_buffer *svg, const struct plot_panel *panel, struct plot_point top_left,
               struct plot_point bottom_right, bool has_tooltips);

#endif
