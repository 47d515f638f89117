#include "base/number_format.h"

#include <inttypes.h>
#include <math.h>

const char *number_format_count(struct arena *arena, int64_t count)
{
    if (count < 1000)
        return arena_printf(arena, "%" PRId64, count);
    return arena_printf(arena, "%s,%03d", number_format_count(arena, count / 1000),
                        (int)(count % 1000));
}

const char *number_format_decimal(struct arena *arena, double value)
{
    if (!(value > 0 && value < 1e18))
        return arena_printf(arena, "%g", value);
    if (value >= 99.95)
        return number_format_count(arena, llround(value));
    return arena_printf(arena, "%.*f", 2 - (int)floor(log10(value * 1.0005)), value);
}
