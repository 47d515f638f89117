#include "output/plot/ticks.h"

#include <math.h>

#include "base/number_format.h"

enum { MAX_INTERVAL_COUNT = 7 };

/* Absorbs floating-point error, such as 0.3 / 0.1 evaluating to slightly less than 3. */
static constexpr double ROUNDING_TOLERANCE = 1e-9;

/* Returns element `index` of the sequence ..., 0.5, 1, 2, 5, 10, ..., where element 0 is 1. */
static double get_round_value(int index)
{
    static const double mantissas[] = { 1, 2, 5 };
    const int decade = (int)floor(index / 3.0);

    return mantissas[index - 3 * decade] * pow(10, decade);
}

static int find_round_value_index(double value)
{
    int index = 3 * (int)floor(log10(value));

    while (get_round_value(index) < value * (1 - ROUNDING_TOLERANCE))
        index++;
    return index;
}

struct axis_ticks ticks_compute_linear(double low, double high, bool is_integer)
{
    if (high - low <= ROUNDING_TOLERANCE * fabs(high)) {
        const double margin = high != 0 ? fabs(high) / 10 : 1;

        low -= margin;
        high += margin;
    }

    const double step = fmax(
        get_round_value(find_round_value_index((high - low) / MAX_INTERVAL_COUNT)), is_integer);
    const double first = floor(low / step + ROUNDING_TOLERANCE);
    struct axis_ticks ticks = { .value_count =
                                    (size_t)(ceil(high / step - ROUNDING_TOLERANCE) - first) + 1 };

    for (size_t i = 0; i < ticks.value_count; i++)
        ticks.values[i] = (first + (double)i) * step;
    return ticks;
}

struct axis_ticks ticks_compute_log(double low, double high)
{
    int first = find_round_value_index(low * (1 + 2 * ROUNDING_TOLERANCE)) - 1;
    const int last = find_round_value_index(high);
    int stride = 1;
    struct axis_ticks ticks = {};

    if (last - first > 10) {
        first = 3 * (int)floor(first / 3.0);
        stride = 3 * (int)ceil((last - first) / 3.0 / MAX_INTERVAL_COUNT);
    }
    for (int index = first; ticks.value_count < 2 || index - stride < last; index += stride)
        ticks.values[ticks.value_count++] = get_round_value(index);
    return ticks;
}

const char *ticks_format_label(struct arena *arena, double value)
{
    if (value >= 1e9)
        return arena_printf(arena, "%.10gG", value / 1e9);
    if (value >= 1e6)
        return arena_printf(arena, "%.10gM", value / 1e6);
    if (value >= 1e3 && fabs(value - round(value)) < 1e-6)
        return number_format_count(arena, llround(value));
    return arena_printf(arena, "%.10g", value);
}
