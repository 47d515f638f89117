/* A CSV reader for the dialects of spreadsheets: UTF-8, with comma, semicolon or tab separators,
 * any line terminator, and optional title lines above the header. Skips empty rows, comments and
 * repeated headers. */
#ifndef BASE_CSV_CSV_ROWS_H
#define BASE_CSV_CSV_ROWS_H

#include <stddef.h>

#include "base/error.h"

/* Valid only during the callback that receives it. */
struct csv_row {
    const char *const *fields; /* padded to the header's field count */
    size_t field_count;
    int line_number;
    char separator;
};

/* The reader prefixes a callback's error with the file and line. */
struct csv_row_callbacks {
    /* Returns the number of recognized column names. Of the first lines of the file, the one with
     * the highest score is the header. */
    int (*score_header)(void *context, const struct csv_row *names);
    bool (*handle_header)(void *context, const struct csv_row *names, struct error *err);
    bool (*handle_row)(void *context, const struct csv_row *row, struct error *err);
    void *context;
};

bool csv_rows_read(const char *path, const struct csv_row_callbacks *callbacks, struct error *err);

#endif
