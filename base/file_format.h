/* Identifies a file's format from its content, so that no output replaces a file of another kind
 * and errors can name what an input is. */
#ifndef BASE_FILE_FORMAT_H
#define BASE_FILE_FORMAT_H

#include <stddef.h>

/* A prefix of this size identifies every format; a longer one only refines FILE_KIND_SQLITE. */
enum { FILE_FORMAT_PREFIX_BYTES = 1 << 20 };

enum file_kind {
    FILE_KIND_EMPTY, /* or only white space */
    FILE_KIND_UNKNOWN_TEXT,
    FILE_KIND_UNKNOWN_BINARY,
    FILE_KIND_SQLITE, /* a database without a warpstep application id */
    FILE_KIND_CSV,    /* a table from a user or a profiler */
    FILE_KIND_FOREIGN,

    /* Formats that warpstep defines */
    FILE_KIND_TRACE,
    FILE_KIND_SKETCH,
    FILE_KIND_CARD,
    FILE_KIND_DATABASE,
    FILE_KIND_EXPORT,
    FILE_KIND_BANDS,
    FILE_KIND_PLOT,
    FILE_KIND_REPORT,
    FILE_KIND_TIMELINE,
    FILE_KIND_FIRST_NATIVE = FILE_KIND_TRACE,
};

struct file_format {
    enum file_kind kind;
    const char *description; /* a noun phrase, such as "a cubin" */
    const char *advice;      /* how to use such a file with warpstep, or NULL */
};

/* The result is static and never NULL. */
const struct file_format *file_format_detect(const char *bytes, size_t count);

struct error;

/* Sets "PATH: DESCRIPTION, not EXPECTED; ADVICE" and returns false. */
bool file_format_reject(const struct file_format *format, const char *path, const char *expected,
                        struct error *err);

/* Call after a reader has failed. If `format` is recognized and is not `expected_kind`, replaces
 * the reader's error with that of file_format_reject(). Returns false. */
bool file_format_explain_mismatch(const struct file_format *format, const char *path,
                                  enum file_kind expected_kind, const char *expected,
                                  struct error *err);

#endif
