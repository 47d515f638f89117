#include "validate/import/numerals.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/text.h"

#define DIGITS "0123456789"

enum { GROUP_DIGIT_COUNT = 3, MAX_NUMERAL_BYTES = 64 };

static size_t get_space_length(const char *text)
{
    static const char *const spaces[] = { " ", "\u202f", "\u2009" };

    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        if (strncmp(text, spaces[i], strlen(spaces[i])) == 0)
            return strlen(spaces[i]);
    return 0;
}

/* Returns the byte length of the thousands separator at `text` if three digits follow it, or else
 * 0. */
static size_t get_group_separator_length(const char *text, char decimal_mark)
{
    size_t bytes = get_space_length(text);

    if (*text == '\'' || *text == (decimal_mark == '.' ? ',' : '.'))
        bytes = 1;
    else if (strncmp(text, "\u2019", strlen("\u2019")) == 0)
        bytes = strlen("\u2019");
    return bytes && strspn(text + bytes, DIGITS) == GROUP_DIGIT_COUNT ? bytes : 0;
}

static const char *append_span(const char *text, const char *characters, char *normalized)
{
    const size_t bytes = strspn(text, characters);

    strncat(normalized, text, bytes);
    return text + bytes;
}

double numeral_parse(const char *text, char decimal_mark, const char **rest)
{
    char normalized[MAX_NUMERAL_BYTES + 1] = "";
    double number;

    *rest = "";
    if (strlen(text) > MAX_NUMERAL_BYTES)
        return NAN;
    text = append_span(text + get_space_length(text), "+-", normalized);

    const bool may_group =
        strspn(text, DIGITS) <= GROUP_DIGIT_COUNT && *text >= '1' && *text <= '9';
    text = append_span(text, DIGITS, normalized);
    for (const char separator = *text;
         may_group && *text == separator && get_group_separator_length(text, decimal_mark);)
        text =
            append_span(text + get_group_separator_length(text, decimal_mark), DIGITS, normalized);
    if (*text == decimal_mark) {
        normalized[strlen(normalized)] = '.';
        text++;
    }
    text = append_span(text, DIGITS "eE+-", normalized);
    while (get_space_length(text))
        text += get_space_length(text);
    *rest = text;
    return text_parse_number(normalized, &number) ? number : NAN;
}

bool numeral_is_missing(const char *text)
{
    static const char *const placeholders[] = {
        "", "-", "NA", "N/A", "#N/A", "NaN", "null", "None"
    };

    for (size_t i = 0; i < COUNT_OF(placeholders); i++)
        if (strcasecmp(text, placeholders[i]) == 0)
            return true;
    return false;
}

bool numeral_split_dimensions(struct arena *arena, const char *text,
                              const char *dimensions[NUMERAL_DIMENSION_COUNT])
{
    const char *parts[NUMERAL_DIMENSION_COUNT];
    const bool has_brackets = strspn(text, "([{") == 1;
    const char *cursor = text + has_brackets + strspn(text + has_brackets, " ");
    int count = 0;

    for (; count < NUMERAL_DIMENSION_COUNT && strspn(cursor, DIGITS); count++) {
        parts[count] = cursor;
        cursor += strspn(cursor, DIGITS);
        cursor += strspn(cursor, " ,;xX*\u00d7");
    }
    if (count == 0 || strspn(cursor, ")]}") != (size_t)has_brackets || cursor[has_brackets])
        return false;
    /* Without brackets or a multiplication sign, 1,024 and 1 048 576 are single numbers. */
    if (!has_brackets && !(count > 1 && strpbrk(text, "xX*\u00d7")) &&
        (count < NUMERAL_DIMENSION_COUNT || strspn(parts[count - 1], DIGITS) == GROUP_DIGIT_COUNT))
        return false;
    for (int i = 0; i < NUMERAL_DIMENSION_COUNT; i++)
        dimensions[i] =
            i < count ? arena_printf(arena, "%.*s", (int)strspn(parts[i], DIGITS), parts[i]) : "1";
    return true;
}
