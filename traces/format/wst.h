/* .wst files: a trace as an SQLite database, as docs/trace-format.md explains. */
#ifndef TRACES_FORMAT_WST_H
#define TRACES_FORMAT_WST_H

#include <stddef.h>

struct error;
struct trace;

enum {
    WST_APPLICATION_ID = 0x57535450 /* "WSTP" */,
    WST_VERSION = 2,
    WST_MAX_FILE_BYTES = 1 << 30
};

/* Rejects a trace that could not be read back. Equal traces serialize to equal bytes. */
bool wst_write(const struct trace *trace, const char *path, struct error *err);

/* Both return a verified trace, which the caller releases with trace_free(), or NULL. A file of an
 * earlier version is migrated in memory. */
struct trace *wst_read(const char *path, struct error *err);
struct trace *wst_parse(const char *path, const char *bytes, size_t count, struct error *err);

/* Whether `bytes` starts like an SQLite database, and so belongs to wst_parse(). */
bool wst_has_signature(const char *bytes, size_t count);

#endif
