/* Adding your own table of times to a database of measurements, for ws_validate(). */
#ifndef WARPSTEP_TIMINGS_H
#define WARPSTEP_TIMINGS_H

#include "warpstep/warpstep.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A field that is zero comes from the table; docs/timings.md has the roles and their usual names.
 */
typedef struct ws_timings_options {
    const char *database, *name; /* both needed */
    const char *card;
    const ws_setting *columns; /* a role, such as "time", and the column that has it or "none" */
    const ws_setting *filters; /* a column, and the value that the selected rows hold */
    size_t column_count, filter_count;
    const char *unit;       /* "ns", "us", "ms" or "s" */
    char decimal;           /* '.' or ',' */
    int sms;                /* of every row; with no column either, the whole card */
    int64_t size_per_block; /* gives the grid where the table has only sizes */
} ws_timings_options;

typedef struct ws_timings {
    size_t rows, points;
    size_t replaced_rows;      /* from an earlier import of the same points */
    const ws_setting *columns; /* each role that was found, and its column */
    size_t column_count;
    ws_strings notes;
} ws_timings;

/* Adds every row of a CSV file or, on failure, none. */
ws_timings *ws_timings_import(const char *path, const ws_timings_options *options, ws_error *err);
void ws_timings_free(ws_timings *timings);

#ifdef __cplusplus
}
#endif

#endif
