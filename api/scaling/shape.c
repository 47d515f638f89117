#include "analysis/scaling/curve_features.h"
#include "warpstep/scaling.h"

static_assert((int)WS_NEGLIGIBLE_PCT == (int)CURVE_NEGLIGIBLE_PCT, "the public figure is ours");

ws_shape ws_shape_of(const double *xs, const double *times, size_t count)
{
    static const ws_trend trends[] = { [TREND_FLAT] = WS_FLAT,
                                       [TREND_UNEVEN] = WS_UNEVEN,
                                       [TREND_GAINING] = WS_GAINING,
                                       [TREND_LEVELS_OFF] = WS_LEVELS_OFF };
    const struct curve_features shape = curve_compute_features(xs, times, count);

    return (ws_shape){ xs,
                       times,
                       count,
                       trends[shape.trend],
                       shape.fastest_index,
                       shape.slowest_index,
                       shape.knee_index,
                       shape.flat_end_index };
}

bool ws_shape_steps_at(const ws_shape *shape, size_t index)
{
    return curve_has_step_at(shape->xs, shape->times, shape->count, shape->fastest, index);
}

bool ws_shape_has_knee(const ws_shape *shape)
{
    return shape->trend != WS_GAINING && shape->count > 1;
}
