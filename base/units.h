/* Parses sizes and times with units: 4096, 64 MiB, 1.5GB, 2 ms. A time requires a unit. The parsers
 * return false unless the quantity is all of `text`; the caller checks the range. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#define NO_BREAK_SPACE "\u00a0"

bool units_parse_bytes(const char *text, double *bytes);
bool units_parse_ns(const char *text, double *ns);

/* Returns the nanoseconds per `unit`, or 0 if it is not a unit of time. */
double units_get_ns_per_unit(const char *unit);

#endif
