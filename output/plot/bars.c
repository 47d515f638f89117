#include "output/plot/bars.h"

#include <math.h>
#include <string.h>

#include "output/plot/scale.h"
#include "output/text.h"

/* MAX_NAME_WIDTH is in characters. */
enum {
    NAME_CHARACTER_WIDTH_PX = 7,
    NAME_GAP_PX = 8,
    NAME_LINE_HEIGHT_PX = 14,
    VALUE_LABEL_WIDTH_PX = 48,
    MAX_BAR_HEIGHT_PX = 34,
    MAX_NAME_WIDTH = 32
};

/* lines[1] is empty unless the name is wrapped. */
struct bar_label {
    const char *lines[2];
};

static struct bar_label wrap_bar_name(struct arena *arena, const struct plot_bar *bar)
{
    const char *text = text_make_printable(arena, bar->name);
    const char *space = strchr(text + strlen(text) / 2, ' ');
    struct bar_label name = { { text, "" } };

    if (space && text_measure_width(text) > MAX_NAME_WIDTH)
        name = (struct bar_label){ { arena_printf(arena, "%.*s", (int)(space - text), text),
                                     space + 1 } };
    for (int i = 0; i < 2; i++)
        name.lines[i] = text_truncate(arena, name.lines[i], MAX_NAME_WIDTH);
    return name;
}

static void draw_name(struct svg_buffer *svg, struct bar_label name, struct plot_point end)
{
    const int line_count = *name.lines[1] ? 2 : 1;

    for (int i = 0; i < line_count; i++)
        svg_draw_text(svg,
                      (struct plot_point){ end.x, end.y + NAME_LINE_HEIGHT_PX *
                                                              (i - (line_count - 1) / 2.0) },
                      "text-anchor=\"end\"", name.lines[i]);
}

/* Reserves VALUE_LABEL_WIDTH_PX to the right of the longest bar. */
static struct axis_scale create_bar_scale(const struct plot_panel *panel, double base, double left,
                                          double right)
{
    struct axis_scale scale = { .is_log = panel->x.is_log,
                                .min_value = panel->min_bar_range.min > 0
                                                 ? fmin(panel->min_bar_range.min, base)
                                                 : base,
                                .max_value = fmax(panel->min_bar_range.max, base),
                                .min_value_px = left,
                                .max_value_px = right - VALUE_LABEL_WIDTH_PX };

    VEC_FOR_EACH (bar, &panel->bars) {
        scale.min_value = fmin(scale.min_value, bar->value);
        scale.max_value = fmax(scale.max_value, bar->value);
    }
    if (scale.max_value == scale.min_value)
        scale.max_value += 1;
    /* A log range of at most a factor of 4 contains too few log ticks, so use linear ticks. */
    scale.ticks = scale.is_log && scale.max_value > 4 * scale.min_value
                      ? ticks_compute_log(scale.min_value, scale.max_value)
                      : ticks_compute_linear(scale.min_value, scale.max_value, panel->x.is_integer);
    return scale;
}

static void draw_axis(struct svg_buffer *svg, const struct axis_scale *scale, const char *label,
                      double top, double bottom)
{
    double last_x = -INFINITY;

    for (size_t i = 0; i < scale->ticks.value_count; i++) {
        const char *text = ticks_format_label(svg->arena, scale->ticks.values[i]);
        const double x = scale_map_to_px(scale, scale->ticks.values[i]);

        if (!scale_contains(scale, scale->ticks.values[i]))
            continue;
        svg_draw_line(svg, (struct plot_point){ x, top }, (struct plot_point){ x, bottom },
                      SVG_GRID_STROKE);
        if (x - last_x < (double)(text_measure_width(text) + 1) * NAME_CHARACTER_WIDTH_PX)
            continue;
        svg_draw_text(svg, (struct plot_point){ x, bottom + 19 }, SVG_CENTRED, text);
        last_x = x;
    }
    svg_draw_text(
        svg, (struct plot_point){ (scale->min_value_px + scale->max_value_px) / 2, bottom + 43 },
        SVG_CENTRED " font-size=\"14\"", label);
}

void bars_draw(struct svg_buffer *svg, const struct plot_panel *panel, struct plot_point top_left,
               struct plot_point bottom_right, bool has_tooltips)
{
    const double base = panel->x.is_log ? 1 : 0;
    const double row_height = (bottom_right.y - top_left.y) / (double)panel->bars.count;
    const double height = fmin(0.68 * row_height, MAX_BAR_HEIGHT_PX);
    double left = top_left.x;

    VEC_FOR_EACH (bar, &panel->bars)
        left =
            fmax(left, top_left.x + NAME_GAP_PX +
                           NAME_CHARACTER_WIDTH_PX *
                               (double)text_measure_width(wrap_bar_name(svg->arena, bar).lines[0]));

    const struct axis_scale scale = create_bar_scale(panel, base, left, bottom_right.x);
    const double base_x = scale_map_to_px(&scale, base);
    draw_axis(svg, &scale, panel->x.label, top_left.y, bottom_right.y);
    for (size_t i = 0; i < panel->bars.count; i++) {
        const struct plot_bar *bar = &panel->bars.items[i];
        const double y = top_left.y + row_height * ((double)i + 0.5);
        const double x = scale_map_to_px(&scale, bar->value);

        draw_name(svg, wrap_bar_name(svg->arena, bar),
                  (struct plot_point){ left - NAME_GAP_PX, y + 4.5 });
        svg_printf(svg,
                   "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\"/>\n",
                   fmin(x, base_x), y - height / 2, fabs(x - base_x), height,
                   plot_get_colour(bar->palette_index));
        svg_draw_text(svg, (struct plot_point){ fmax(x, base_x) + 5, y + 4.5 }, "",
                      bar->value_label);
        if (!has_tooltips)
            continue;
        svg_printf(svg, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\"", top_left.x,
                   y - row_height / 2, bottom_right.x - top_left.x, row_height);
        svg_close_with_tooltip(
            svg, (const char *const[]){ bar->name, bar->tooltip ? bar->tooltip : bar->value_label },
            2);
    }
    svg_draw_line(svg, (struct plot_point){ base_x, top_left.y },
                  (struct plot_point){ base_x, bottom_right.y }, "stroke=\"#444444\"");
}
