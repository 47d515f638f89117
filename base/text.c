#include "base/text.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/os/c_locale.h"

bool text_parse_number(const char *text, double *number)
{
    locale_t previous = enter_c_locale();
    char *end;

    *number = strtod(text, &end);
    leave_c_locale(previous);
    return end != text && !*end && isfinite(*number);
}

bool text_check_count_unambiguous(const char *key, const char *text, struct error *err)
{
    enum { GROUP_DIGIT_COUNT = 3 };
    static const char digits[] = "0123456789";
    const int integer_length = (int)strspn(text, digits);
    const char *group = text + integer_length + 1;

    if (integer_length < 1 || integer_length > GROUP_DIGIT_COUNT || *text == '0' ||
        text[integer_length] != '.' || strspn(group, digits) != GROUP_DIGIT_COUNT ||
        strspn(group + GROUP_DIGIT_COUNT, ".eE") > 0)
        return true;
    if (strncmp(group, "000", GROUP_DIGIT_COUNT) != 0)
        return error_set(err,
                         "%s is %.80s, which is not a whole number; for %.*s,%.3s write %.*s%.3s",
                         key, text, integer_length, text, group, integer_length, text, group);
    return error_set(err, "%s is %.80s, which could mean %.*s or %.*s,000; write %.*s or %.*s000",
                     key, text, integer_length, text, integer_length, text, integer_length, text,
                     integer_length, text);
}

void text_format_number(double number, char *text, size_t size)
{
    locale_t previous = enter_c_locale();

    (void)snprintf(text, size, "%.15g", number);
    leave_c_locale(previous);
}

bool text_ends_with(const char *text, const char *suffix)
{
    const size_t length = strlen(text);

    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

bool text_matches_pattern(const char *text, const char *pattern)
{
    struct arena *arena = arena_new();
    const bool matches =
        strstr(text, pattern) || fnmatch(arena_printf(arena, "*%s*", pattern), text, 0) == 0;

    arena_free(arena);
    return matches;
}

bool text_is_formula(const char *text)
{
    return strspn(text + strspn(text, " \t\r\n"), "=+-@") > 0;
}

void text_append_word(char *list, size_t size, const char *word)
{
    const size_t used_length = strlen(list);

    (void)snprintf(list + used_length, size - used_length, "%s%s", used_length ? ", " : "", word);
}

static bool is_same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

int text_compute_edit_distance(const char *word, const char *known)
{
    enum { MAX_WORD_LENGTH = 64, ROW_COUNT = 4 };
    const size_t word_length = strlen(word);
    const size_t known_length = strlen(known);
    const int max_distance = (int)(known_length + 1) / 3;

    if (word_length > MAX_WORD_LENGTH || known_length > MAX_WORD_LENGTH ||
        abs((int)word_length - (int)known_length) > max_distance)
        return TEXT_DISTANCE_INFINITE;

    /* Between prefixes of lengths i and j, at [i % ROW_COUNT][j]. */
    uint8_t distances[ROW_COUNT][MAX_WORD_LENGTH + 1] = {};
    for (size_t i = 0; i <= word_length; i++) {
        uint8_t *row = distances[i % ROW_COUNT];
        const uint8_t *previous_row = distances[(i - 1) % ROW_COUNT];
        int row_min_distance = TEXT_DISTANCE_INFINITE;

        for (size_t j = 0; j <= known_length; j++) {
            int min_distance = (int)(i + j);

            if (i > 0 && j > 0) {
                min_distance = 1 + MIN(previous_row[j], row[j - 1]);
                min_distance = MIN(min_distance, previous_row[j - 1] +
                                                     !is_same_letter(word[i - 1], known[j - 1]));
            }
            if (i > 1 && j > 1 && is_same_letter(word[i - 1], known[j - 2]) &&
                is_same_letter(word[i - 2], known[j - 1]))
                min_distance = MIN(min_distance, distances[(i - 2) % ROW_COUNT][j - 2] + 1);
            row[j] = (uint8_t)min_distance;
            row_min_distance = MIN(row_min_distance, min_distance);
        }
        if (row_min_distance > max_distance)
            return TEXT_DISTANCE_INFINITE;
    }

    const int distance = distances[word_length % ROW_COUNT][known_length];
    return distance <= max_distance ? distance : TEXT_DISTANCE_INFINITE;
}

bool text_is_similar(const char *word, const char *known)
{
    return text_compute_edit_distance(word, known) < TEXT_DISTANCE_INFINITE ||
           strcasestr(word, known) || (strlen(word) > 2 && strcasestr(known, word));
}
