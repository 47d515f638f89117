#include "output/plot/scale.h"

#include <math.h>

static struct axis_scale compute_data_range(const struct plot_panel *panel,
                                            const struct plot_axis *axis)
{
    struct axis_scale scale = { .is_log = axis->is_log,
                                .min_value = INFINITY,
                                .max_value = -INFINITY };

    for (size_t series_index = 0; series_index < panel->series.count; series_index++) {
        const struct plot_series *series = &panel->series.items[series_index];

        for (size_t i = 0; i < series->point_count && series->style != SERIES_GUIDE; i++) {
            const double value = axis == &panel->x ? series->points[i].x : series->points[i].y;

            if (isfinite(value) && (value > 0 || !axis->is_log)) {
                scale.min_value = fmin(scale.min_value, value);
                scale.max_value = fmax(scale.max_value, value);
            }
        }
    }
    if (scale.min_value > scale.max_value)
        scale.min_value = scale.max_value = 1;
    return scale;
}

static void compute_ticks(struct axis_scale *scale, const struct plot_axis *axis)
{
    scale->ticks = axis->is_log
                       ? ticks_compute_log(scale->min_value, scale->max_value)
                       : ticks_compute_linear(scale->min_value, scale->max_value, axis->is_integer);
}

static void extend_to_ticks(struct axis_scale *scale)
{
    scale->min_value = scale->ticks.values[0];
    scale->max_value = scale->ticks.values[scale->ticks.value_count - 1];
}

struct axis_scale scale_create_x(const struct plot_panel *panel, double left_px, double right_px)
{
    struct axis_scale scale = compute_data_range(panel, &panel->x);
    const double margin = 0.025; /* separates the last marker from the frame */

    compute_ticks(&scale, &panel->x);
    if (panel->x.category_names) {
        scale.min_value = -0.5;
        scale.max_value = (double)panel->x.category_count - 0.5;
    } else if (scale.min_value == scale.max_value) {
        extend_to_ticks(&scale);
    } else if (scale.is_log) {
        const double factor = pow(scale.max_value / scale.min_value, margin);

        scale.min_value /= factor;
        scale.max_value *= factor;
    } else {
        scale.min_value = scale.ticks.values[0];
        scale.max_value += margin * (scale.max_value - scale.min_value);
    }
    scale.min_value_px = left_px;
    scale.max_value_px = right_px;
    return scale;
}

struct axis_scale scale_create_y(const struct plot_panel *panel, double bottom_px, double top_px)
{
    struct axis_scale scale = compute_data_range(panel, &panel->y);

    /* Pad the range, so that a constant segment does not coincide with the frame. */
    scale.min_value = scale.is_log ? scale.min_value / 1.1 : fmin(scale.min_value, 0);
    scale.max_value *= 1.02;
    compute_ticks(&scale, &panel->y);
    extend_to_ticks(&scale);
    scale.min_value_px = bottom_px;
    scale.max_value_px = top_px;
    return scale;
}

double scale_map_to_px(const struct axis_scale *scale, double value)
{
    const double fraction =
        scale->is_log ? log(value / scale->min_value) / log(scale->max_value / scale->min_value)
                      : (value - scale->min_value) / (scale->max_value - scale->min_value);

    return scale->min_value_px + fraction * (scale->max_value_px - scale->min_value_px);
}

bool scale_contains(const struct axis_scale *scale, double value)
{
    return value >= scale->min_value && value <= scale->max_value;
}
