#include "base/os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/arithmetic.h"

enum { BUFFER_BYTES = 16 << 10 };

static bool set_errno_error(const char *verb, const char *path, struct error *err)
{
    error_set(err, "cannot %s: %s", verb, strerror(errno));
    return error_prefix(err, "%s", *path ? path : "''");
}

/* On failure, returns NULL with errno set or with `*count` above max_bytes. */
static char *read_stream(struct arena *arena, FILE *file, size_t max_bytes, size_t *count)
{
    struct stat status;
    /* The size is only a hint: a pipe has none, and a file can grow. */
    const size_t size = fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = nullptr;

    *count = size > max_bytes && S_ISREG(status.st_mode) ? size : 0;
    for (size_t capacity = MIN(size, max_bytes) + 1; *count <= max_bytes;
         capacity = MIN(2 * capacity, max_bytes + 1)) {
        char *new_bytes = arena_try_alloc(arena, capacity, 1);

        if (!new_bytes)
            return nullptr;
        bytes = bytes ? memcpy(new_bytes, bytes, *count) : new_bytes;
        *count += fread(bytes + *count, 1, capacity - *count, file);
        if (*count < capacity)
            return ferror(file) ? nullptr : bytes;
    }
    return nullptr;
}

bool file_check_size(const char *path, size_t byte_count, size_t max_bytes, struct error *err)
{
    return byte_count <= max_bytes ||
           error_set(err, "%s: larger than the limit of %zu bytes", path, max_bytes);
}

char *file_read(struct arena *arena, const char *path, size_t max_bytes, size_t *count,
                struct error *err)
{
    FILE *file = fopen(path, "rbe");

    if (!file) {
        set_errno_error("read", path, err);
        return nullptr;
    }

    char *bytes = read_stream(arena, file, max_bytes, count);
    if (file_check_size(path, *count, max_bytes, err) && !bytes)
        set_errno_error("read", path, err);
    (void)fclose(file);
    return bytes;
}

const struct file_format *file_read_format(const char *path, struct error *err)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return file_format_detect("", 0);

    FILE *file = fopen(path, "rbe");
    if (!file) {
        set_errno_error("read", path, err);
        return nullptr;
    }

    struct arena *arena = arena_new();
    const size_t capacity = MIN((size_t)status.st_size, FILE_FORMAT_PREFIX_BYTES);
    char *prefix = arena_alloc(arena, capacity + 1, 1);
    const size_t count = fread(prefix, 1, capacity, file);
    const bool ok = !ferror(file) || set_errno_error("read", path, err);
    const struct file_format *format = ok ? file_format_detect(prefix, count) : nullptr;

    (void)fclose(file);
    arena_free(arena);
    return format;
}

bool file_explain_wrong_kind(const char *path, enum file_kind expected_kind, const char *expected,
                             struct error *err)
{
    struct error ignored;
    const struct file_format *format = file_read_format(path, &ignored);

    return format && file_format_explain_mismatch(format, path, expected_kind, expected, err);
}

bool file_is_same(const char *path, const char *other_path)
{
    struct stat first;
    struct stat second;

    return path && other_path && stat(path, &first) == 0 && stat(other_path, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

char *file_get_directory(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');

    return arena_printf(arena, "%.*s", slash ? (int)(slash - path) + 1 : 0, path);
}

char *file_get_stem(struct arena *arena, const char *path)
{
    char *name = arena_strdup(arena, path + strlen(file_get_directory(arena, path)));
    char *dot = strrchr(name, '.');

    if (dot && dot != name)
        *dot = '\0';
    return name;
}

struct file_replacement {
    struct arena *arena;
    const char *path;        /* as the user gave it */
    const char *target_path; /* the file to rename over; NULL if the bytes are copied to `path` */
    const char *temporary_path;
    bool target_exists;
    struct stat old_status;
};

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static const char *resolve_symlinks(struct arena *arena, const char *path)
{
    enum { MAX_LINKS = 40 }; /* the kernel's limit, which stat() has already applied */
    char link[PATH_MAX];

    for (int i = 0; i < MAX_LINKS; i++) {
        const ssize_t length = readlink(path, link, sizeof link);

        if (length <= 0)
            break;
        path = arena_printf(arena, "%s%.*s", *link == '/' ? "" : file_get_directory(arena, path),
                            (int)length, link);
    }
    return path;
}

/* Returns the descriptor of standard output or standard error if it refers to `file`; else -1. */
static int find_standard_stream(const struct stat *file)
{
    struct stat stream;

    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino)
            return fd;
    return -1;
}

/* mkstemp() would ignore the umask, which must determine a new file's permissions. */
static bool create_temporary_file(struct file_replacement *replacement, const char *directory)
{
    for (int attempt = 0;; attempt++) {
        const char *name = arena_printf(replacement->arena, "%s.warpstep-%d-%d.tmp", directory,
                                        (int)getpid(), attempt);
        const int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                            replacement->target_exists ? 0600 : 0666);

        if (fd >= 0) {
            replacement->temporary_path = name;
            return close(fd) == 0;
        }
        if (errno != EEXIST)
            return false;
    }
}

/* Like the other functions here that take no `err`, fails with errno set. */
static bool begin_replacement(struct file_replacement *replacement)
{
    replacement->target_exists = stat(replacement->path, &replacement->old_status) == 0;
    if (!replacement->target_exists && (errno != ENOENT || !*replacement->path))
        return false;
    if (replacement->target_exists && S_ISDIR(replacement->old_status.st_mode)) {
        errno = EISDIR;
        return false;
    }

    const bool is_standard_stream =
        replacement->target_exists && find_standard_stream(&replacement->old_status) >= 0;
    if (replacement->target_exists && !is_standard_stream && access(replacement->path, W_OK) != 0)
        return false;
    if (is_standard_stream ||
        (replacement->target_exists && !S_ISREG(replacement->old_status.st_mode))) {
        const char *directory = getenv("TMPDIR");

        return create_temporary_file(replacement,
                                     arena_printf(replacement->arena, "%s/",
                                                  directory && *directory ? directory : P_tmpdir));
    }
    replacement->target_path = resolve_symlinks(replacement->arena, replacement->path);
    return create_temporary_file(replacement,
                                 file_get_directory(replacement->arena, replacement->target_path));
}

static FILE *open_duplicate(int stream)
{
    const int copy = dup(stream);
    if (copy < 0)
        return nullptr;

    FILE *file = fdopen(copy, "wb");
    if (!file)
        close(copy);
    return file;
}

static bool copy_to_stream(const struct file_replacement *replacement, int source_fd)
{
    const int stream = find_standard_stream(&replacement->old_status);
    /* Reopening standard output by path would overwrite its existing contents. */
    FILE *destination = stream >= 0 ? open_duplicate(stream) : fopen(replacement->path, "wbe");
    char buffer[BUFFER_BYTES];
    ssize_t count;

    if (!destination)
        return false;
    do
        count = read(source_fd, buffer, sizeof buffer);
    while (count > 0 && fwrite(buffer, (size_t)count, 1, destination) == 1);
    return fclose(destination) == 0 && count == 0;
}

static bool rename_over_target(struct file_replacement *replacement, int fd)
{
    /* File systems without permissions reject fchmod(), which must not fail the write. */
    if (replacement->target_exists)
        (void)fchmod(fd, replacement->old_status.st_mode & 0777);
    if (fsync(fd) != 0 || rename(replacement->temporary_path, replacement->target_path) != 0)
        return false;
    replacement->temporary_path = nullptr;
    return true;
}

static bool commit_replacement(struct file_replacement *replacement)
{
    const int fd = open(replacement->temporary_path, O_RDONLY | O_CLOEXEC);

    if (fd < 0)
        return false;

    const bool ok = replacement->target_path ? rename_over_target(replacement, fd)
                                             : copy_to_stream(replacement, fd);
    return close(fd) == 0 && ok;
}

static void end_replacement(struct file_replacement *replacement)
{
    if (replacement->temporary_path)
        (void)unlink(replacement->temporary_path);
    arena_free(replacement->arena);
}

/* A stream is appended to, so only a file that a rename would destroy is checked. */
static bool check_kind(const struct file_replacement *replacement, enum file_kind new_kind,
                       struct error *err)
{
    if (!replacement->target_exists || !replacement->target_path)
        return true;

    const struct file_format *old_format = file_read_format(replacement->path, err);
    if (!old_format)
        return false;
    if (old_format->kind == FILE_KIND_EMPTY || old_format->kind == new_kind ||
        MAX(old_format->kind, new_kind) < FILE_KIND_FIRST_NATIVE)
        return true;
    error_set(err,
              "refusing to overwrite %s with another kind of file; choose another name, or delete "
              "it first",
              old_format->description);
    return error_prefix(err, "%s", replacement->path);
}

static bool check_written_kind(const struct file_replacement *replacement, struct error *err)
{
    const struct file_format *format = file_read_format(replacement->temporary_path, err);

    return format && check_kind(replacement, format->kind, err);
}

bool file_replace_with(const char *path, file_writer *writer, void *context, struct error *err)
{
    struct file_replacement replacement = { .arena = arena_new(), .path = path };
    const bool ok = (begin_replacement(&replacement) || set_errno_error("write", path, err)) &&
                    writer(replacement.temporary_path, context, err) &&
                    check_written_kind(&replacement, err) &&
                    (commit_replacement(&replacement) || set_errno_error("write", path, err));

    end_replacement(&replacement);
    return ok;
}

bool file_check_writable(const char *path, struct error *err)
{
    struct file_replacement replacement = { .arena = arena_new(), .path = path };
    const bool ok = begin_replacement(&replacement) || set_errno_error("write", path, err);

    end_replacement(&replacement);
    return ok;
}

bool file_check_output(const char *path, enum file_kind kind, struct error *err)
{
    struct file_replacement replacement = { .arena = arena_new(), .path = path };
    const bool ok = (begin_replacement(&replacement) || set_errno_error("write", path, err)) &&
                    check_kind(&replacement, kind, err);

    end_replacement(&replacement);
    return ok;
}

struct file_contents {
    const char *path;
    const void *bytes;
    size_t byte_count;
};

static bool write_file_contents(const char *temporary_path, void *context, struct error *err)
{
    const struct file_contents *contents = context;
    FILE *file = fopen(temporary_path, "wbe");

    if (!file)
        return set_errno_error("write", contents->path, err);

    const bool written =
        !contents->byte_count || fwrite(contents->bytes, contents->byte_count, 1, file) == 1;
    return (fclose(file) == 0 && written) || set_errno_error("write", contents->path, err);
}

bool file_replace(const char *path, const void *bytes, size_t count, struct error *err)
{
    struct file_contents contents = { path, bytes, count };

    return file_replace_with(path, write_file_contents, &contents, err);
}

const char *file_read_tail(struct arena *arena, const char *path, size_t max_bytes,
                           size_t tail_bytes)
{
    struct error ignored;
    size_t count = 0;
    char *text = file_read(arena, path, max_bytes, &count, &ignored);

    if (!text)
        return "";
    /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): count is the length of the text */
    while (count > 0 && text[count - 1] == '\n')
        text[--count] = '\0';
    return text + count - MIN(count, tail_bytes);
}
