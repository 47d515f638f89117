/* Random-access reads from a regular file of any size or from bytes in memory, so that one parser
 * serves both. */
#ifndef BASE_OS_BYTE_SOURCE_H
#define BASE_OS_BYTE_SOURCE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct byte_source {
    const char *name; /* the path, or the name that represents the bytes; borrowed */
    uint64_t byte_count;
    int fd;            /* -1 for bytes in memory */
    const char *bytes; /* borrowed; NULL for a file */
};

/* Rejects a pipe or a device without opening it, since that may block. The error names `path`. */
bool byte_source_open_file(struct byte_source *source, const char *path, struct error *err);
struct byte_source byte_source_wrap_memory(const char *name, const char *bytes, size_t byte_count);

/* Also accepts a source that failed to open. */
void byte_source_close(const struct byte_source *source);

/* Reads up to `*count` bytes at `offset` into `buffer`, and sets `*count` to the number read, which
 * is smaller only at the end of the source. The error does not name the source. */
bool byte_source_read(const struct byte_source *source, uint64_t offset, void *buffer,
                      size_t *count, struct error *err);

#endif
