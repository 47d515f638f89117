#include "output/plot/plot.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "output/plot/bars.h"
#include "output/plot/scale.h"
#include "output/text.h"

/* In pixels. Each panel's grid cell contains its frame, with tick and axis labels to the left and
 * below. */
enum {
    ONE_PANEL_WIDTH = 760,
    CELL_WIDTH = 520,
    Y_LABEL_BASELINE = 22,
    FRAME_LEFT = 84, /* minimum; increased for long tick labels */
    TICK_GAP = 7,
    FRAME_RIGHT = 28,
    FRAME_TOP = 88,
    FRAME_BOTTOM = 428,
    ROW_HEIGHT = 430,
    LEGEND_TOP = 502, /* with one row of panels */
    LEGEND_ROW_HEIGHT = 22,
    LEGEND_SWATCH_WIDTH = 32,
    MARGIN = 24,
    CHARACTER_WIDTH = 8, /* slightly above the mean at body size in the widest common font */
};

enum { MAX_MARKED_POINTS = 32 };

/* The Okabe-Ito palette without yellow, distinguishable under all common colour vision
 * deficiencies. */
static const char *const colours[] = { "#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                       "#e69f00", "#56b4e9", "#000000" };
static const char *const dashes[] = { "none", "8 3", "2 3", "8 3 2 3" };

static_assert(PLOT_PALETTE_SIZE == COUNT_OF(colours) * COUNT_OF(dashes),
              "the palette has one entry per combination of colour and dash pattern");

struct panel_frame {
    struct axis_scale x, y;
};

const char *plot_get_colour(size_t palette_index)
{
    return colours[palette_index % COUNT_OF(colours)];
}

static const char *format_stroke(struct svg_buffer *svg, const struct plot_series *series)
{
    if (series->style == SERIES_GUIDE)
        return "stroke=\"#777777\" stroke-width=\"1.2\" stroke-dasharray=\"6 4\"";
    return arena_printf(svg->arena, "stroke=\"%s\" stroke-width=\"2\" stroke-dasharray=\"%s\"",
                        plot_get_colour(series->palette_index),
                        dashes[series->palette_index / COUNT_OF(colours) % COUNT_OF(dashes)]);
}

static void draw_marker(struct svg_buffer *svg, const struct plot_series *series,
                        struct plot_point position)
{
    if (series->style == SERIES_MARKERS ||
        (series->style == SERIES_LINE && series->point_count <= MAX_MARKED_POINTS))
        svg_draw_marker(svg, position, series->palette_index,
                        plot_get_colour(series->palette_index));
}

static bool map_to_pixels(const struct panel_frame *frame, struct plot_point value,
                          struct plot_point *position)
{
    *position = (struct plot_point){ scale_map_to_px(&frame->x, value.x),
                                     scale_map_to_px(&frame->y, value.y) };
    return isfinite(position->x) && isfinite(position->y);
}

static void draw_line(struct svg_buffer *svg, const struct panel_frame *frame,
                      const struct plot_series *series)
{
    struct plot_point position;
    double last_y = NAN;

    svg_printf(svg, "<polyline fill=\"none\" stroke-linejoin=\"round\" %s points=\"",
               format_stroke(svg, series));
    for (size_t i = 0; i < series->point_count; i++) {
        if (!map_to_pixels(frame, series->points[i], &position))
            continue;
        if (series->style == SERIES_STEPS && !isnan(last_y))
            svg_printf(svg, "%.1f,%.1f ", position.x, last_y);
        svg_printf(svg, "%.1f,%.1f ", position.x, position.y);
        last_y = position.y;
    }
    svg_printf(svg, "\"/>\n");
}

/* A nested svg element clips its content. Unlike clipPath, it needs no id, which could collide in
 * an HTML page. */
static void draw_guide(struct svg_buffer *svg, const struct panel_frame *frame,
                       const struct plot_series *series)
{
    const double left = frame->x.min_value_px;
    const double width = frame->x.max_value_px - left;
    const int height = FRAME_BOTTOM - FRAME_TOP;

    svg_printf(svg, "<svg x=\"%g\" y=\"%d\" width=\"%g\" height=\"%d\" viewBox=\"%g %d %g %d\">\n",
               left, FRAME_TOP, width, height, left, FRAME_TOP, width, height);
    draw_line(svg, frame, series);
    svg_printf(svg, "</svg>\n");
}

static void draw_series(struct svg_buffer *svg, const struct panel_frame *frame,
                        const struct plot_series *series)
{
    struct plot_point position;

    if (series->style != SERIES_MARKERS)
        draw_line(svg, frame, series);
    for (size_t i = 0; i < series->point_count; i++)
        if (map_to_pixels(frame, series->points[i], &position))
            draw_marker(svg, series, position);
}

/* Truncates `text` to `available_px`, for a font of `font_scale` times the body size. */
static const char *truncate_to_px(struct svg_buffer *svg, const char *text, double available_px,
                                  double font_scale)
{
    return text_truncate(svg->arena, text_make_printable(svg->arena, text),
                         (size_t)(available_px / (0.9 * CHARACTER_WIDTH * font_scale)));
}

static void draw_x_tick(struct svg_buffer *svg, const struct axis_scale *scale, double value,
                        const char *label)
{
    const double x = scale_map_to_px(scale, value);

    svg_draw_line(svg, (struct plot_point){ x, FRAME_TOP }, (struct plot_point){ x, FRAME_BOTTOM },
                  SVG_GRID_STROKE);
    svg_draw_text(svg, (struct plot_point){ x, FRAME_BOTTOM + 19 }, SVG_CENTRED, label);
}

static void draw_x_axis(struct svg_buffer *svg, const struct axis_scale *scale,
                        const struct plot_axis *axis)
{
    const double width = scale->max_value_px - scale->min_value_px;

    for (size_t i = 0; i < axis->category_count; i++)
        draw_x_tick(
            svg, scale, (double)i,
            truncate_to_px(svg, axis->category_names[i], width / (double)axis->category_count, 1));
    for (size_t i = 0; i < scale->ticks.value_count && !axis->category_names; i++) {
        const double value = scale->ticks.values[i];

        if (scale_contains(scale, value))
            draw_x_tick(svg, scale, value, ticks_format_label(svg->arena, value));
    }
    svg_draw_text(svg, (struct plot_point){ scale->min_value_px + width / 2, FRAME_BOTTOM + 43 },
                  SVG_CENTRED " font-size=\"14\"", axis->label);
}

static void draw_y_axis(struct svg_buffer *svg, const struct panel_frame *frame,
                        const struct plot_axis *axis, double cell_left)
{
    const double left = frame->x.min_value_px;
    const struct plot_point middle = { cell_left + Y_LABEL_BASELINE,
                                       (FRAME_TOP + FRAME_BOTTOM) / 2.0 };

    for (size_t i = 0; i < frame->y.ticks.value_count; i++) {
        const double value = frame->y.ticks.values[i];
        const double y = scale_map_to_px(&frame->y, value);

        svg_draw_line(svg, (struct plot_point){ left, y },
                      (struct plot_point){ frame->x.max_value_px, y }, SVG_GRID_STROKE);
        svg_draw_text(svg, (struct plot_point){ left - TICK_GAP, y + 4.5 }, "text-anchor=\"end\"",
                      ticks_format_label(svg->arena, value));
    }
    svg_draw_text(svg, middle,
                  arena_printf(svg->arena,
                               SVG_CENTRED " font-size=\"14\" transform=\"rotate(-90 %g %g)\"",
                               middle.x, middle.y),
                  axis->label);
}

static void draw_reference_line(struct svg_buffer *svg, const struct axis_scale *scale,
                                const struct plot_panel *panel)
{
    const char *label =
        truncate_to_px(svg, panel->reference_label, scale->max_value_px - scale->min_value_px, 1.2);
    const double half_label_width = (double)text_measure_width(label) * CHARACTER_WIDTH * 0.4;
    const double x = scale_map_to_px(scale, panel->reference_x);
    const double label_x = fmax(scale->min_value_px + half_label_width,
                                fmin(x, scale->max_value_px - half_label_width));

    svg_draw_line(svg, (struct plot_point){ x, FRAME_TOP - 4 },
                  (struct plot_point){ x, FRAME_BOTTOM },
                  "stroke=\"#444444\" stroke-dasharray=\"2 3\"");
    svg_draw_text(svg, (struct plot_point){ label_x, FRAME_TOP - 9 },
                  SVG_CENTRED " font-size=\"12\"", label);
}

/* Returns a tooltip line such as "Kernel time (ms): 12.3", without the ", log scale" suffix. */
static const char *format_axis_value(struct arena *arena, const struct plot_axis *axis,
                                     double value)
{
    const char *scale_suffix = strstr(axis->label, ", log scale");
    const int length =
        (int)(scale_suffix ? (size_t)(scale_suffix - axis->label) : strlen(axis->label));
    const char *text = number_format_decimal(arena, value);

    if (axis->category_names)
        text = axis->category_names[(size_t)value];
    else if (value == floor(value) && fabs(value) < 1e15)
        text = number_format_count(arena, (int64_t)value);
    return arena_printf(arena, "%.*s: %s", length, axis->label, text);
}

/* A series that appears in several panels has a label in only one of them. */
static const char *find_series_label(const struct plot *plot, const struct plot_series *target)
{
    VEC_FOR_EACH (panel, &plot->panels)
        VEC_FOR_EACH (series, &panel->series)
            if (!target->label && series->label && series->palette_index == target->palette_index &&
                series->style == target->style)
                return series->label;
    return target->label;
}

static void draw_tooltips(struct svg_buffer *svg, const struct panel_frame *frame,
                          const struct plot *plot, const struct plot_panel *panel)
{
    struct plot_point position;

    VEC_FOR_EACH (series, &panel->series) {
        for (size_t i = 0; i < series->point_count && series->style != SERIES_GUIDE; i++) {
            if (!map_to_pixels(frame, series->points[i], &position))
                continue;

            const char *const lines[] = {
                find_series_label(plot, series),
                format_axis_value(svg->arena, &panel->x, series->points[i].x),
                format_axis_value(svg->arena, &panel->y, series->points[i].y)
            };
            svg_printf(svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"1\"", position.x, position.y);
            svg_close_with_tooltip(svg, lines, COUNT_OF(lines));
        }
    }
}

/* Returns the distance in pixels from the left edge of the grid cell to the frame. */
static double compute_left_margin(struct arena *arena, const struct axis_ticks *ticks)
{
    size_t max_label_width = 0;

    for (size_t i = 0; i < ticks->value_count; i++)
        max_label_width =
            MAX(max_label_width, text_measure_width(ticks_format_label(arena, ticks->values[i])));
    return fmax(FRAME_LEFT,
                Y_LABEL_BASELINE + 2 * TICK_GAP + (double)max_label_width * CHARACTER_WIDTH);
}

static void draw_curves(struct svg_buffer *svg, const struct plot *plot,
                        const struct plot_panel *panel, double cell_left, double right)
{
    const struct axis_scale y = scale_create_y(panel, FRAME_BOTTOM, FRAME_TOP);
    const double left = cell_left + compute_left_margin(svg->arena, &y.ticks);
    const struct panel_frame frame = { scale_create_x(panel, left, right), y };

    draw_x_axis(svg, &frame.x, &panel->x);
    draw_y_axis(svg, &frame, &panel->y, cell_left);
    svg_printf(svg,
               "<rect x=\"%g\" y=\"%d\" width=\"%g\" height=\"%d\" fill=\"none\" "
               "stroke=\"#444444\"/>\n",
               left, FRAME_TOP, right - left, FRAME_BOTTOM - FRAME_TOP);
    if (panel->reference_label && scale_contains(&frame.x, panel->reference_x))
        draw_reference_line(svg, &frame.x, panel);
    for (size_t i = 0; i < panel->series.count; i++) /* guides are drawn behind the data */
        if (panel->series.items[i].style == SERIES_GUIDE)
            draw_guide(svg, &frame, &panel->series.items[i]);
    for (size_t i = 0; i < panel->series.count; i++)
        if (panel->series.items[i].style != SERIES_GUIDE)
            draw_series(svg, &frame, &panel->series.items[i]);
    if (plot->has_tooltips)
        draw_tooltips(svg, &frame, plot, panel);
}

static void draw_panel(struct svg_buffer *svg, const struct plot *plot,
                       const struct plot_panel *panel, double left, double width)
{
    const double right = left + width - FRAME_RIGHT;

    if (panel->heading)
        svg_draw_text(svg, (struct plot_point){ left + width / 2, FRAME_TOP - 9 },
                      SVG_CENTRED " font-size=\"14\" font-weight=\"bold\"",
                      truncate_to_px(svg, panel->heading, width, 1.1));
    if (panel->bars.count)
        bars_draw(svg, panel, (struct plot_point){ left + MARGIN / 2.0, FRAME_TOP },
                  (struct plot_point){ right, FRAME_BOTTOM }, plot->has_tooltips);
    else
        draw_curves(svg, plot, panel, left, right);
}

static void draw_legend_entry(struct svg_buffer *svg, const struct plot_series *series,
                              struct plot_point position)
{
    const double y = position.y - 4.5;

    if (series->style != SERIES_MARKERS)
        svg_draw_line(svg, (struct plot_point){ position.x, y },
                      (struct plot_point){ position.x + LEGEND_SWATCH_WIDTH, y },
                      format_stroke(svg, series));
    draw_marker(svg, series, (struct plot_point){ position.x + LEGEND_SWATCH_WIDTH / 2.0, y });
    svg_draw_text(svg, (struct plot_point){ position.x + LEGEND_SWATCH_WIDTH + 8, position.y }, "",
                  series->label);
}

static bool is_in_legend(const struct plot_series *entries, size_t entry_count,
                         const struct plot_series *series)
{
    for (size_t i = 0; i < entry_count; i++)
        if (entries[i].palette_index == series->palette_index &&
            strcmp(entries[i].label, series->label) == 0)
            return true;
    return false;
}

/* Uses as many columns as fit in `width`. Returns the baseline of the last row. */
static double draw_legend(struct svg_buffer *svg, const struct plot *plot, double width, double top)
{
    const double available_width = width - FRAME_LEFT;
    const double entry_padding = LEGEND_SWATCH_WIDTH + MARGIN;
    VEC(struct plot_series) entries = {};
    double column_width = 0;

    for (size_t i = 0; i < plot->panels.count; i++)
        VEC_FOR_EACH (series, &plot->panels.items[i].series)
            if (series->label && !is_in_legend(entries.items, entries.count, series))
                VEC_PUSH(svg->arena, &entries, *series);
    VEC_FOR_EACH (entry, &entries) {
        entry->label = truncate_to_px(svg, entry->label, available_width - entry_padding, 1);
        column_width = fmax(column_width, entry_padding + (double)text_measure_width(entry->label) *
                                                              CHARACTER_WIDTH);
    }

    struct plot_point position = { INFINITY, top - LEGEND_ROW_HEIGHT };
    VEC_FOR_EACH (entry, &entries) {
        if (position.x + column_width > width)
            position = (struct plot_point){ FRAME_LEFT, position.y + LEGEND_ROW_HEIGHT };
        draw_legend_entry(svg, entry, position);
        position.x += column_width;
    }
    return position.y;
}

const char *plot_format_axis_label(struct arena *arena, const char *label, bool is_log)
{
    return is_log ? arena_printf(arena, "%s, log scale", label) : label;
}

void plot_add_horizontal_line(struct arena *arena, struct plot_panel *panel, size_t palette_index,
                              const char *label, double y)
{
    const struct plot_series *first = &panel->series.items[0];
    const struct plot_point ends[] = { { first->points[0].x, y },
                                       { first->points[first->point_count - 1].x, y } };

    VEC_PUSH(arena, &panel->series,
             (struct plot_series){ .label = label,
                                   .style = SERIES_PLAIN,
                                   .palette_index =
                                       COUNT_OF(colours) +
                                       palette_index % (PLOT_PALETTE_SIZE - COUNT_OF(colours)),
                                   .points = arena_copy(arena, ends, 2, sizeof *ends),
                                   .point_count = 2 });
}

struct svg_buffer plot_draw(struct arena *arena, const struct plot *plot)
{
    const size_t column_count = plot->panels.count > 3 ? 2 : MAX(plot->panels.count, 1);
    const size_t row_count = divide_round_up((int64_t)plot->panels.count, (int64_t)column_count);
    const double width = fmax(ONE_PANEL_WIDTH, (double)column_count * CELL_WIDTH);
    const double cell_width = width / (double)column_count;
    const double legend_top = LEGEND_TOP + ((double)row_count - 1) * ROW_HEIGHT;
    struct svg_buffer scratch = { .arena = arena }; /* for a layout pass that measures the legend */
    const double legend_bottom = draw_legend(&scratch, plot, width, legend_top);
    const double height =
        legend_bottom + (double)plot->footnotes.count * LEGEND_ROW_HEIGHT + MARGIN - 6;
    struct svg_buffer svg = { .arena = arena };

    svg_printf(&svg,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%g\" height=\"%g\" "
               "viewBox=\"0 0 %g %g\" font-family=\"Helvetica, Arial, sans-serif\" "
               "font-size=\"13\" fill=\"#222222\"",
               width, height, width, height);
    /* A browser shows a title element as a tooltip, which would cover the data tooltips. */
    svg_printf(&svg, plot->has_tooltips ? " role=\"img\" aria-label=\"" : ">\n<title>");
    svg_append_escaped(&svg, plot->title);
    svg_printf(&svg, plot->has_tooltips ? "\">" : "</title>");
    svg_printf(&svg, "\n<rect width=\"%g\" height=\"%g\" fill=\"#ffffff\"/>\n", width, height);
    svg_draw_text(&svg, (struct plot_point){ width / 2, 30 }, SVG_CENTRED " font-size=\"18\"",
                  truncate_to_px(&svg, plot->title, width - MARGIN, 18 / 13.0));
    if (plot->subtitle)
        svg_draw_text(&svg, (struct plot_point){ width / 2, 52 }, SVG_CENTRED " fill=\"#555555\"",
                      truncate_to_px(&svg, plot->subtitle, width - MARGIN, 1));
    for (size_t i = 0; i < plot->panels.count; i++) {
        svg_printf(&svg, "<g transform=\"translate(0 %zu)\">\n", i / column_count * ROW_HEIGHT);
        draw_panel(&svg, plot, &plot->panels.items[i], cell_width * (double)(i % column_count),
                   cell_width);
        svg_printf(&svg, "</g>\n");
    }
    draw_legend(&svg, plot, width, legend_top);
    for (size_t i = 0; i < plot->footnotes.count; i++)
        svg_draw_text(
            &svg,
            (struct plot_point){ FRAME_LEFT, legend_bottom + (double)(i + 1) * LEGEND_ROW_HEIGHT },
            "font-size=\"12\" fill=\"#555555\"", plot->footnotes.items[i]);
    svg_printf(&svg, "</svg>\n");
    return svg;
}
