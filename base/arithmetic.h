/* Arithmetic helpers. The macros evaluate their arguments twice. */
#ifndef BASE_ARITHMETIC_H
#define BASE_ARITHMETIC_H

#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* A three-way comparison, as qsort() expects. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Lower bound on a divisor that can be 0. */
#define DIVISION_EPSILON 1e-9

static inline int64_t divide_round_up(int64_t value, int64_t unit)
{
    return (value + unit - 1) / unit;
}

static inline int64_t round_up(int64_t value, int64_t unit)
{
    return divide_round_up(value, unit) * unit;
}

/* `value` must not be 0. */
static inline int floor_log2(uint64_t value)
{
    return 63 - __builtin_clzll(value);
}

#endif
