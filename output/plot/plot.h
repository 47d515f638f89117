/* Lays out an SVG plot: a title, a row of panels, and one shared legend below the panels. More than
 * three panels are arranged in two columns. */
#ifndef OUTPUT_PLOT_PLOT_H
#define OUTPUT_PLOT_PLOT_H

#include "base/arena.h"
#include "output/plot/svg.h"

/* A palette_index selects a colour, dash pattern and marker; the styles repeat with this period. */
enum { PLOT_PALETTE_SIZE = 28 };

enum series_style {
    SERIES_LINE,    /* also has markers if there are few points */
    SERIES_PLAIN,   /* a line that never has markers */
    SERIES_STEPS,   /* each value holds until the next point */
    SERIES_MARKERS, /* markers without a line */
    SERIES_GUIDE,   /* a grey dashed line, excluded from the axis ranges */
};

/* Points that an axis cannot represent, such as NaN or 0 on a log axis, are skipped. */
struct plot_series {
    const char *label; /* NULL: not in the legend */
    enum series_style style;
    size_t palette_index;
    const struct plot_point *points;
    size_t point_count;
};

struct plot_axis {
    const char *label;
    bool is_log;
    bool is_integer;                   /* restricts ticks to integers */
    const char *const *category_names; /* tick labels for the values 0, 1, 2, ...; or NULL */
    size_t category_count;
};

struct plot_bar {
    const char *name;
    double value;            /* finite, and above 0 on a log axis */
    const char *value_label; /* the formatted value, in a few characters */
    const char *tooltip;     /* replaces value_label in the tooltip; or NULL */
    size_t palette_index;
};

/* A linear y axis starts at 0. If `bars` is not empty, only the bars and the x axis are drawn; bars
 * start at 0, or at 1 on a log axis. */
struct plot_panel {
    struct plot_axis x, y;
    VEC(struct plot_series) series;
    const char *reference_label; /* labels a vertical line at reference_x, if in range; or NULL */
    double reference_x;
    const char *heading; /* drawn at the position of reference_label, so set only one; or NULL */
    VEC(struct plot_bar) bars;
    struct {
        double min, max;
    } min_bar_range; /* the x axis covers at least this range; 0 for no bound */
};

struct plot {
    const char *title, *subtitle;
    VEC(struct plot_panel) panels;
    VEC(const char *) footnotes; /* one line each, below the legend */
    bool has_tooltips; /* adds transparent shapes with the data for an HTML page's tooltips */
};

const char *plot_get_colour(size_t palette_index);

/* Returns `label`, with ", log scale" appended if `is_log`. */
const char *plot_format_axis_label(struct arena *arena, const char *label, bool is_log);

/* Adds a dashed horizontal line at `y` over the x range of the panel's first series. */
void plot_add_horizontal_line(struct arena *arena, struct plot_panel *panel, size_t palette_index,
                              const char *label, double y);

struct svg_buffer plot_draw(struct arena *arena, const struct plot *plot);

#endif
