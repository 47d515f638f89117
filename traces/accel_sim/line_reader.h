/* Reads the lines of a text file of any size, which may be compressed. */
#ifndef TRACES_ACCEL_SIM_LINE_READER_H
#define TRACES_ACCEL_SIM_LINE_READER_H

#include "base/os/byte_source.h"

struct arena;
struct line_reader;

/* The suffix of source->name selects the decompressor: .xz, .tracez or none. Borrows `source`. */
struct line_reader *line_reader_open(struct arena *arena, const struct byte_source *source,
                                     struct error *err);
void line_reader_close(struct line_reader *reader);

/* Sets `line` to the next line that is neither blank nor a comment, or to NULL at the end of the
 * file. The line is trimmed, and is valid until the next call. */
bool line_reader_next(struct line_reader *reader, const char **line, struct error *err);

struct text_span {
    const char *text;
    size_t length;
};

/* Skips the next line if it is `prefix` followed by `rest`, which is faster than reading and
 * comparing it. May also return false for such a line, and then line_reader_next() returns it. */
bool line_reader_skip_expected(struct line_reader *reader, struct text_span prefix,
                               struct text_span rest);

/* Marks the start of a passage: the lines that are read until line_reader_save_passage(). */
void line_reader_start_passage(struct line_reader *reader);

/* Replaces the saved passage and returns true, unless the new one is no longer in the buffer. */
bool line_reader_save_passage(struct line_reader *reader);

/* Skips the following lines if they repeat the saved passage. May also return false for a repeat.
 */
bool line_reader_skip_passage(struct line_reader *reader);

/* Prefixes the message in `err` with the file name and current line number. Returns false. */
bool line_reader_prefix_location(const struct line_reader *reader, struct error *err);

/* Sets an error that quotes the text at `cursor`, which is NULL at the end of the file, and names
 * `expected`. Returns false. */
bool report_unexpected_text(const char *cursor, const char *expected, struct error *err);

#endif
