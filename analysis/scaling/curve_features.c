#include "analysis/scaling/curve_features.h"

#include <math.h>

static constexpr double NEGLIGIBLE_FRACTION = CURVE_NEGLIGIBLE_PCT / 100.0;

/* Even linear scaling gains only 5% over the last 5% of x, so a curve levels off only if it extends
 * beyond its knee by four times that fraction. */
static constexpr double MIN_PLATEAU_FRACTION = 4 * NEGLIGIBLE_FRACTION;

/* The variation in time that is allowed on a plateau that ends in a step. */
static constexpr double MAX_PLATEAU_VARIATION = 3 * NEGLIGIBLE_FRACTION;

/* A step's slope exceeds the slopes on both sides by this factor. */
static constexpr double STEP_SLOPE_RATIO = 4;

static bool is_close(double slower, double faster)
{
    return slower <= faster * (1 + NEGLIGIBLE_FRACTION);
}

static enum curve_trend classify_trend(const struct curve_features *features, const double *xs,
                                       const double *times, size_t last_index)
{
    if (is_close(times[features->slowest_index], times[features->fastest_index]))
        return TREND_FLAT;
    if (features->knee_index == 0)
        return TREND_UNEVEN;
    if (xs[last_index] <= xs[features->knee_index] * (1 + MIN_PLATEAU_FRACTION))
        return TREND_GAINING;
    return is_close(times[last_index], times[features->fastest_index]) ? TREND_LEVELS_OFF
                                                                       : TREND_UNEVEN;
}

/* Blocks on separate SMs contend slightly for memory, so the first plateau has a small slope. A
 * range that ends in a step may therefore vary more than one that does not. */
static size_t find_flat_end(const double *xs, const double *times, size_t count,
                            size_t fastest_index)
{
    const double max_level_ratio = (1 + NEGLIGIBLE_FRACTION) / (1 - NEGLIGIBLE_FRACTION);
    const double max_plateau_ratio = 1 + MAX_PLATEAU_VARIATION;
    double min_time = times[0];
    double max_time = times[0];
    size_t flat_end_index = 0;

    for (size_t i = 1; i < count && max_time <= max_plateau_ratio * min_time; i++) {
        if (curve_has_step_at(xs, times, count, fastest_index, i))
            return i - 1;
        min_time = fmin(min_time, times[i]);
        max_time = fmax(max_time, times[i]);
        if (max_time <= max_level_ratio * min_time)
            flat_end_index = i;
    }
    return flat_end_index;
}

struct curve_features curve_compute_features(const double *xs, const double *times, size_t count)
{
    struct curve_features features = {};

    for (size_t i = 0; i < count; i++) {
        if (times[i] < times[features.fastest_index])
            features.fastest_index = i;
        if (times[i] > times[features.slowest_index])
            features.slowest_index = i;
    }
    while (features.knee_index < features.fastest_index &&
           !is_close(times[features.knee_index], times[features.fastest_index]))
        features.knee_index++;
    features.flat_end_index = find_flat_end(xs, times, count, features.fastest_index);
    features.trend = classify_trend(&features, xs, times, count - 1);
    return features;
}

static double compute_slope(const double *xs, const double *times, size_t index)
{
    const double delta_x = xs[index] - xs[index - 1];

    return delta_x > 0 ? fabs(times[index] - times[index - 1]) / delta_x : 0;
}

bool curve_has_step_at(const double *xs, const double *times, size_t count, size_t fastest_index,
                       size_t index)
{
    if (index < 2 || times[index] - times[index - 1] < times[fastest_index] * NEGLIGIBLE_FRACTION)
        return false;
    return compute_slope(xs, times, index) >
               STEP_SLOPE_RATIO * compute_slope(xs, times, index - 1) &&
           (index + 1 == count || compute_slope(xs, times, index) >
                                      STEP_SLOPE_RATIO * compute_slope(xs, times, index + 1));
}
