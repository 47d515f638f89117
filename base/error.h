/* Errors caused by input. A function that can fail returns false or NULL and sets the caller's
 * error once, at the level that has the most context. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

enum { ERROR_MESSAGE_BYTES = 1024 };

struct error {
    char message[ERROR_MESSAGE_BYTES];
};

/* A position in a text file. Lines and columns count from 1; 0 omits that part from messages. */
struct text_location {
    const char *file;
    int line_number;
    int column_number;
};

/* All functions below return false, so that `return error_set(...)` ends a failing function. */
[[gnu::format(printf, 2, 3)]]
bool error_set(struct error *err, const char *format, ...);

/* "my-gpu.yaml:14:17: message" */
[[gnu::format(printf, 3, 4)]]
bool error_at(struct error *err, struct text_location location, const char *format, ...);

/* Prefixes the message in `err` with `location`. */
bool error_prefix_location(struct error *err, struct text_location location);

/* Prefixes the message in `err` with the formatted context and ": ". */
[[gnu::format(printf, 2, 3)]]
bool error_prefix(struct error *err, const char *format, ...);

#endif
