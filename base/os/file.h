/* Whole-file I/O: size-limited reads, and atomic replacement through a temporary file. */
#ifndef BASE_OS_FILE_H
#define BASE_OS_FILE_H

#include <stddef.h>

#include "base/error.h"
#include "base/file_format.h"

struct arena;

/* Returns the NUL-terminated contents and sets `count`, or returns NULL. `path` may be a pipe. */
char *file_read(struct arena *arena, const char *path, size_t max_bytes, size_t *count,
                struct error *err);

/* The size check of file_read(), for contents that are already in memory. */
bool file_check_size(const char *path, size_t byte_count, size_t max_bytes, struct error *err);

/* Returns the last `tail_bytes` of a text file without trailing newlines, or "" if it cannot be
 * read. */
const char *file_read_tail(struct arena *arena, const char *path, size_t max_bytes,
                           size_t tail_bytes);

/* Returns NULL if the file cannot be read. A missing file, a pipe or a device is not read, and
 * yields FILE_KIND_EMPTY. */
const struct file_format *file_read_format(const char *path, struct error *err);

/* file_format_explain_mismatch() for the format of the file at `path`. Returns false. */
bool file_explain_wrong_kind(const char *path, enum file_kind expected_kind, const char *expected,
                             struct error *err);

/* Whether both paths name one existing file. Either may be NULL. */
bool file_is_same(const char *path, const char *other_path);

/* Writes the empty file at `temporary_path`, and closes it before returning. */
typedef bool file_writer(const char *temporary_path, void *context, struct error *err);

/* Calls `writer` on a temporary file in the directory of `path`, then renames it, so that a failure
 * leaves `path` unchanged. Follows a symbolic link, and preserves an existing file's permissions. A
 * target that cannot be replaced (a pipe, a device, this process's standard output) receives a copy
 * of the finished bytes. Fails if the old file is not empty, the old and new contents differ in
 * kind, and either kind is a warpstep format. */
bool file_replace_with(const char *path, file_writer *writer, void *context, struct error *err);
bool file_replace(const char *path, const void *bytes, size_t count, struct error *err);

/* Checks that file_replace() could create its temporary file for `path`. Leaves no file behind. */
bool file_check_writable(const char *path, struct error *err);

/* As file_check_writable(), and checks that contents of `kind` may replace the existing file. */
bool file_check_output(const char *path, enum file_kind kind, struct error *err);

/* Returns the directory part of `path` including its last slash, or "" if there is none. */
char *file_get_directory(struct arena *arena, const char *path);

/* Returns the name without directory or extension: "app" for "runs/app.wst". */
char *file_get_stem(struct arena *arena, const char *path);

#endif
