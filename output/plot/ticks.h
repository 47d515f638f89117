/* Selects round tick values for an axis. There are at least two ticks; the first is <= `low` and
 * the last is >= `high`. */
#ifndef OUTPUT_PLOT_TICKS_H
#define OUTPUT_PLOT_TICKS_H

#include "base/arena.h"

enum { MAX_TICK_COUNT = 16 };

struct axis_ticks {
    size_t value_count;
    double values[MAX_TICK_COUNT];
};

/* The interval is 1, 2 or 5 times a power of ten, and at least 1 if `is_integer`. */
struct axis_ticks ticks_compute_linear(double low, double high, bool is_integer);

/* 1, 2, 5, 10 over a narrow range, and powers of ten over a wide one. `low` must be above 0. */
struct axis_ticks ticks_compute_log(double low, double high);

/* "0.25", "20,000", "1.5M" */
const char *ticks_format_label(struct arena *arena, double value);

#endif
