/* Maps data values to pixel coordinates:
 *
 *     fraction = (f(value) - f(min_value)) / (f(max_value) - f(min_value))
 *     px = min_value_px + (max_value_px - min_value_px) * fraction
 *
 * where f is the identity, or the logarithm if is_log. */
#ifndef OUTPUT_PLOT_SCALE_H
#define OUTPUT_PLOT_SCALE_H

#include "output/plot/plot.h"
#include "output/plot/ticks.h"

struct axis_scale {
    bool is_log;
    double min_value, max_value;       /* data values at the ends of the axis */
    double min_value_px, max_value_px; /* pixel coordinates of the ends */
    struct axis_ticks ticks;           /* may extend beyond [low, high] */
};

/* The x range is the data range plus a small margin; the y range is extended to the outer ticks. */
struct axis_scale scale_create_x(const struct plot_panel *panel, double left_px, double right_px);
struct axis_scale scale_create_y(const struct plot_panel *panel, double bottom_px, double top_px);

/* The result is not finite if the scale cannot represent `value`. */
double scale_map_to_px(const struct axis_scale *scale, double value);
bool scale_contains(const struct axis_scale *scale, double value);

#endif
