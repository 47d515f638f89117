/* Tokenizes a NUL-terminated line. Each scan function skips leading spaces, and advances `cursor`
 * only on success. They run for every line of a trace, so they avoid the slower strtol(). */
#ifndef TRACES_ACCEL_SIM_SCANNER_H
#define TRACES_ACCEL_SIM_SCANNER_H

#include <stdint.h>
#include <string.h>

static inline const char *scan_spaces(const char *cursor)
{
    while (*cursor == ' ' || *cursor == '\t')
        cursor++;
    return cursor;
}

static inline bool is_word_end(char c)
{
    return c == ' ' || c == '\0' || c == '\t';
}

static inline bool is_line_end(const char *cursor)
{
    return *scan_spaces(cursor) == '\0';
}

static inline bool scan_literal(const char **cursor, const char *literal)
{
    const char *text = scan_spaces(*cursor);

    for (; *literal; literal++, text++)
        if (*text != *literal)
            return false;
    *cursor = text;
    return true;
}

/* Advances `cursor` to the end of the next word and returns its length: 0 at the end of the
 * line. */
static inline size_t scan_word(const char **cursor)
{
    const char *start = scan_spaces(*cursor);

    for (*cursor = start; !is_word_end(**cursor);)
        ++*cursor;
    return (size_t)(*cursor - start);
}

/* Up to 19 digits, followed by any character. */
static inline bool scan_digits(const char **cursor, uint64_t *value)
{
    const char *start = scan_spaces(*cursor);
    const char *end = start;
    uint64_t sum = 0;

    for (; *end >= '0' && *end <= '9'; end++)
        sum = 10 * sum + (uint64_t)(*end - '0');
    if (end == start || end - start > 19)
        return false;
    *value = sum;
    *cursor = end;
    return true;
}

/* Up to 16 digits, with or without 0x, followed by any character. */
static inline bool scan_hex_digits(const char **cursor, uint64_t *value)
{
    /* Each digit's value + 1; 0 for other characters. */
    static const uint8_t digits[256] = {
        ['0'] = 1, 2,  3,  4,  5,  6,          7,  8,  9,  10, ['a'] = 11,
        12,        13, 14, 15, 16, ['A'] = 11, 12, 13, 14, 15, 16,
    };
    const char *start = scan_spaces(*cursor);
    uint64_t sum = 0;

    start += start[0] == '0' && start[1] == 'x' ? 2 : 0;

    const char *end = start;
    for (uint8_t digit; (digit = digits[(uint8_t)*end]) != 0; end++)
        sum = 16 * sum + digit - 1;
    if (end == start || end - start > 16)
        return false;
    *value = sum;
    *cursor = end;
    return true;
}

/* A whole word. */
static inline bool scan_hex(const char **cursor, uint64_t *value)
{
    const char *end = *cursor;

    if (!scan_hex_digits(&end, value) || !is_word_end(*end))
        return false;
    *cursor = end;
    return true;
}

/* A whole word. A negative number wraps modulo 2^64, so that adding it subtracts. */
static inline bool scan_integer(const char **cursor, uint64_t *value)
{
    const char *end = scan_spaces(*cursor);
    const bool is_negative = *end == '-';

    end += is_negative;
    if (!scan_digits(&end, value) || !is_word_end(*end))
        return false;
    *value = is_negative ? -*value : *value;
    *cursor = end;
    return true;
}

/* x,y,z */
static inline bool scan_triple(const char **cursor, uint64_t *values)
{
    const char *end = *cursor;

    for (int i = 0; i < 3; i++)
        if ((i > 0 && !scan_literal(&end, ",")) || !scan_digits(&end, &values[i]))
            return false;
    *cursor = end;
    return true;
}

#endif
