/* Writing files without losing data. The rules of warpstep.h apply. */
#ifndef WARPSTEP_FILE_H
#define WARPSTEP_FILE_H

#include "warpstep/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a temporary file beside `path` and renames it, so a failure leaves `path` as it was.
 * Like every function that writes a file, it refuses to replace one of another kind, judged by
 * content, unless that is empty or neither is in a format of warpstep's. */
bool ws_file_replace(const char *path, const void *bytes, size_t count, ws_error *err);

/* Whether ws_file_replace() or ws_trace_save() could create `path`. Call it before long work. */
bool ws_file_check_writable(const char *path, ws_error *err);

typedef enum ws_file_kind {
    WS_FILE_TRACE,
    WS_FILE_CARD,
    WS_FILE_EXPORT, /* of measurements */
    WS_FILE_BANDS,
    WS_FILE_PLOT,     /* SVG */
    WS_FILE_REPORT,   /* HTML */
    WS_FILE_TIMELINE, /* JSON */
} ws_file_kind;

/* Like ws_file_check_writable(), and checks that a file of that kind may replace the one at `path`.
 */
bool ws_file_check_output(const char *path, ws_file_kind kind, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif
