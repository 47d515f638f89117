/* The features of a curve of time against a resource: its trend, knee, flat range and steps.
 *
 *     knee = the first point whose time is within CURVE_NEGLIGIBLE_PCT of the minimum
 *
 * A curve has at least one point, in ascending order of x. */
#ifndef ANALYSIS_SCALING_CURVE_FEATURES_H
#define ANALYSIS_SCALING_CURVE_FEATURES_H

#include <stddef.h>

/* Smaller differences in time are treated as equal. */
enum { CURVE_NEGLIGIBLE_PCT = 5 };

enum curve_trend {
    TREND_FLAT,
    TREND_UNEVEN,     /* fastest at the start, or slower again after the minimum */
    TREND_GAINING,    /* still improving at the last point */
    TREND_LEVELS_OFF, /* at the knee */
};

struct curve_features {
    enum curve_trend trend;
    size_t fastest_index, slowest_index;
    size_t knee_index;
    size_t flat_end_index; /* the last point of the flat range that starts at the first point */
};

struct curve_features curve_compute_features(const double *xs, const double *times, size_t count);

/* Whether the time rises between index - 1 and `index` far more steeply than on either side. */
bool curve_has_step_at(const double *xs, const double *times, size_t count, size_t fastest_index,
                       size_t index);

#endif
