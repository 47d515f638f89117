#include "base/os/byte_source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arithmetic.h"

static bool open_regular_file(struct byte_source *source, struct error *err)
{
    struct stat status;

    if (stat(source->name, &status) != 0)
        return error_set(err, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(err, "not a regular file");
    source->byte_count = (uint64_t)status.st_size;
    source->fd = open(source->name, O_RDONLY | O_CLOEXEC);
    return source->fd >= 0 || error_set(err, "%s", strerror(errno));
}

bool byte_source_open_file(struct byte_source *source, const char *path, struct error *err)
{
    *source = (struct byte_source){ .name = path, .fd = -1 };
    return open_regular_file(source, err) || error_prefix(err, "%s", path);
}

struct byte_source byte_source_wrap_memory(const char *name, const char *bytes, size_t byte_count)
{
    return (struct byte_source){ .name = name, .byte_count = byte_count, .fd = -1, .bytes = bytes };
}

void byte_source_close(const struct byte_source *source)
{
    if (source->fd >= 0)
        (void)close(source->fd);
}

bool byte_source_read(const struct byte_source *source, uint64_t offset, void *buffer,
                      size_t *count, struct error *err)
{
    const size_t available_count =
        offset < source->byte_count ? MIN(*count, source->byte_count - offset) : 0;

    if (source->fd < 0) {
        if (available_count)
            memcpy(buffer, source->bytes + offset, available_count);
        *count = available_count;
        return true;
    }
    for (*count = 0; *count < available_count;) {
        const ssize_t read_count = pread(source->fd, (char *)buffer + *count,
                                         available_count - *count, (off_t)(offset + *count));

        if (read_count == 0) /* the file shrank after it was opened */
            break;
        if (read_count > 0)
            *count += (size_t)read_count;
        else if (errno != EINTR)
            return error_set(err, "cannot be read: %s", strerror(errno));
    }
    return true;
}
