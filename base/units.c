#include "base/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

struct unit_definition {
    const char *name;
    double scale;
};

/* As in coreutils, a letter alone is a power of two. */
static const struct unit_definition byte_units[] = {
    { "", 1 },
    { "B", 1 },
    { "byte", 1 },
    { "bytes", 1 },
    { "kB", 1e3 },
    { "MB", 1e6 },
    { "GB", 1e9 },
    { "TB", 1e12 },
    { "KiB", 0x1p10 },
    { "MiB", 0x1p20 },
    { "GiB", 0x1p30 },
    { "TiB", 0x1p40 },
    { "K", 0x1p10 },
    { "M", 0x1p20 },
    { "G", 0x1p30 },
    { "T", 0x1p40 },
    {},
};

/* The micro sign and the Greek letter mu look the same, and keyboards produce either. */
static const struct unit_definition time_units[] = {
    { "ns", 1 },        { "nsec", 1 },           { "nsecond", 1 },   { "nanoseconds", 1 },
    { "us", 1e3 },      { "\u00b5s", 1e3 },      { "\u03bcs", 1e3 }, { "usec", 1e3 },
    { "usecond", 1e3 }, { "microseconds", 1e3 }, { "ms", 1e6 },      { "msec", 1e6 },
    { "msecond", 1e6 }, { "milliseconds", 1e6 }, { "s", 1e9 },       { "sec", 1e9 },
    { "secs", 1e9 },    { "second", 1e9 },       { "seconds", 1e9 }, {},
};

static double find_unit_scale(const char *name, const struct unit_definition *units)
{
    while (units->name && strcasecmp(name, units->name) != 0)
        units++;
    return units->scale;
}

static bool parse_quantity(const char *text, const struct unit_definition *units, double *value)
{
    char number[64];
    const size_t length = strspn(text, "0123456789.eE+-");
    const char *name = text + length + strspn(text + length, " ");

    if (strncmp(name, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
        name += strlen(NO_BREAK_SPACE);
    if (length >= sizeof number)
        return false;
    (void)snprintf(number, sizeof number, "%.*s", (int)length, text);

    const double scale = find_unit_scale(name, units);
    if (!scale || !text_parse_number(number, value))
        return false;
    /* Round 0.1 MiB to whole bytes, but leave 0.1 bytes for the caller to reject. */
    *value = scale > 1 ? round(*value * scale) : *value;
    return true;
}

bool units_parse_bytes(const char *text, double *bytes)
{
    return parse_quantity(text, byte_units, bytes);
}

bool units_parse_ns(const char *text, double *ns)
{
    return parse_quantity(text, time_units, ns);
}

double units_get_ns_per_unit(const char *unit)
{
    return find_unit_scale(unit, time_units);
}
