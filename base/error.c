#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static bool is_utf8_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* An overlong message contains a long name, so the middle is elided and the cause is preserved. */
static void format_message(struct error *err, const char *format, va_list args)
{
    enum { KEPT_BYTES = ERROR_MESSAGE_BYTES / 2 - 4 };
    char *full_message;
    const int length = vasprintf(&full_message, format, args);

    if (length < 0)
        abort();
    if (length < ERROR_MESSAGE_BYTES) {
        (void)snprintf(err->message, sizeof err->message, "%s", full_message);
    } else {
        int head_length = KEPT_BYTES;
        const char *tail = full_message + length - KEPT_BYTES;

        while (head_length > 0 && is_utf8_continuation(full_message[head_length]))
            head_length--;
        while (is_utf8_continuation(*tail))
            tail++;
        (void)snprintf(err->message, sizeof err->message, "%.*s...%s", head_length, full_message,
                       tail);
    }
    free(full_message);
}

#define FORMAT_MESSAGE(err, format)                                                                \
    do {                                                                                           \
        va_list args;                                                                              \
        va_start(args, format);                                                                    \
        format_message(err, format, args);                                                         \
        va_end(args);                                                                              \
    } while (0)

bool error_set(struct error *err, const char *format, ...)
{
    FORMAT_MESSAGE(err, format);
    return false;
}

bool error_at(struct error *err, struct text_location location, const char *format, ...)
{
    FORMAT_MESSAGE(err, format);
    return error_prefix_location(err, location);
}

bool error_prefix_location(struct error *err, struct text_location location)
{
    if (location.line_number > 0 && location.column_number > 0)
        return error_prefix(err, "%s:%d:%d", location.file, location.line_number,
                            location.column_number);
    if (location.line_number > 0)
        return error_prefix(err, "%s:%d", location.file, location.line_number);
    return error_prefix(err, "%s", location.file);
}

bool error_prefix(struct error *err, const char *format, ...)
{
    const struct error cause = *err;
    struct error context;

    FORMAT_MESSAGE(&context, format);
    /* The context, such as a kernel name, is truncated so that the cause fits in the message. */
    return error_set(err, "%.*s: %s", ERROR_MESSAGE_BYTES / 3, context.message, cause.message);
}
