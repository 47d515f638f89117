/* Writes and reads the record files that records.h describes. */
#ifndef TRACES_CAPTURE_RECORDS_RECORD_FILE_H
#define TRACES_CAPTURE_RECORDS_RECORD_FILE_H

#include <stdio.h>

#include "base/arena.h"
#include "traces/capture/records/records.h"

struct byte_span {
    const void *data;
    size_t size;
};

#define OBJECT_SPAN(object) ((struct byte_span){ &(object), sizeof(object) })

static inline struct byte_span span_from_string(const char *text)
{
    return (struct byte_span){ text, __builtin_strlen(text) + 1 };
}

/* Appends one record made of `parts`, each padded to 8 bytes. Thread-safe. Check ferror() for
 * failure. */
void record_file_write(FILE *file, enum record_kind kind, const struct byte_span *parts,
                       size_t part_count);

#define WRITE_RECORD(file, kind, ...)                                                              \
    record_file_write(file, kind, (const struct byte_span[]){ __VA_ARGS__ },                       \
                      sizeof((const struct byte_span[]){ __VA_ARGS__ }) /                          \
                          sizeof(struct byte_span))

/* Writes RECORD_FINISHED and closes `file`. Sets errno on failure. */
bool record_file_finish(FILE *file);

struct raw_record {
    enum record_kind kind;
    struct byte_span unread_payload;
};

typedef VEC(struct raw_record) record_list;

/* Reads a whole file. Fails on a RECORD_FAILURE, on a corrupt header, and on a missing
 * RECORD_FINISHED unless the process never used a device. */
bool record_file_read(struct arena *arena, const char *path, record_list *records,
                      struct error *err);

/* Whether the file has a RECORD_FAILURE. If so, `failure` receives its text. */
bool record_file_find_failure(struct arena *arena, const char *path, struct error *failure);

/* Copies the record's next part into `object`. Bytes past the end of a corrupt record are zero. */
void record_read_part(struct raw_record *record, void *object, size_t bytes);

/* As record_read_part(), without copying. The span is truncated at the end of the record. */
struct byte_span record_read_span(struct raw_record *record, size_t bytes);

/* The unread part of the record as a string. */
const char *record_get_text(const struct raw_record *record);

#endif
