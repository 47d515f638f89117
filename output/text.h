/* Human-readable text: UTF-8 escaping, display width, truncation, line wrapping, and quantities
 * with units. */
#ifndef OUTPUT_TEXT_H
#define OUTPUT_TEXT_H

#include <stdint.h>
#include <stdio.h>

#include "base/number_format.h"

enum { TEXT_LINE_WIDTH = 100 };

/* Returns valid UTF-8, in which each invalid byte is escaped as \xNN. */
const char *text_escape_invalid(struct arena *arena, const char *text);

/* As text_escape_invalid(), but also escapes control characters and bidirectional overrides. */
const char *text_make_printable(struct arena *arena, const char *text);

/* Widths are in terminal columns, and `text` must be printable. Truncated text ends in "...". */
size_t text_measure_width(const char *text);
const char *text_truncate(struct arena *arena, const char *text, size_t width);

/* Prints `prefix`, then `text` escaped and wrapped to TEXT_LINE_WIDTH, with continuation lines
 * indented by the length of `prefix`. */
void text_print_wrapped(FILE *out, const char *prefix, const char *text);

/* "1 block", "2,048 blocks" */
const char *text_format_quantity(struct arena *arena, int64_t count, const char *singular,
                                 const char *plural);

/* "1 SM", "132 SMs" */
const char *text_format_sm_count(struct arena *arena, int64_t count);

/* 0.256 as "26%" */
const char *text_format_percent(struct arena *arena, double fraction);

struct time_unit {
    const char *ascii_symbol, *symbol;
    double duration_us;
};

/* Returns the largest unit in which `time_us` is at least 1, or else microseconds. */
struct time_unit text_select_time_unit(double time_us);

/* "12.3 ms" */
const char *text_format_time(struct arena *arena, double time_us);

#endif
