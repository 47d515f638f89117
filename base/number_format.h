/* Decimal formatting of numbers for messages and tables, with commas as thousands separators. */
#ifndef BASE_NUMBER_FORMAT_H
#define BASE_NUMBER_FORMAT_H

#include <stdint.h>

#include "base/arena.h"

/* "1,048,576" */
const char *number_format_count(struct arena *arena, int64_t count);

/* At least three significant digits and no exponent: "0.0123", "12.3", "1,235". */
const char *number_format_decimal(struct arena *arena, double value);

#endif
