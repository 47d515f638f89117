/* Reads and writes CSV files whose columns are described by a parameter table. */
#ifndef BASE_CSV_CSV_RECORDS_H
#define BASE_CSV_CSV_RECORDS_H

#include "base/arena.h"
#include "base/schema.h"

/* Receives a row's fields in the order of `columns`, allocated in the arena. The reader prefixes an
 * error with the file and line. */
typedef bool csv_record_callback(void *context, const char *const *fields, struct error *err);

/* Matches `columns` to the header by name, and ignores other columns. */
bool csv_records_read(struct arena *arena, const char *path, const struct param *columns,
                      csv_record_callback *callback, void *context, struct error *err);

/* Columns after the first `required_count` are numeric and optional: a missing or empty field is
 * read as 0. */
bool csv_records_read_optional(struct arena *arena, const char *path, const struct param *columns,
                               size_t required_count, csv_record_callback *callback, void *context,
                               struct error *err);

/* Parses a callback's `fields` into `object`. */
bool csv_records_parse(const struct param *columns, const char *const *fields, void *object,
                       struct error *err);

/* Replaces `path` with a row for each of `count` objects of `size` bytes. After the first
 * `required_count` columns, 0 is written as an empty field. */
bool csv_records_write(const char *path, const struct param *columns, size_t required_count,
                       const void *objects, size_t count, size_t size, struct error *err);

#endif
