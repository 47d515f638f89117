/* String utilities for user input. Numbers use a decimal point in every locale. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stddef.h>
#include <string.h>

struct error;

/* Returns false unless all of `text` is one finite number, such as 12, -0.5 or 1e6. */
bool text_parse_number(const char *text, double *number);

/* Fails, with both interpretations in the error, if the point in the leading number of `text` could
 * be a decimal or a thousands separator, as in 10.000. `key` names the value. */
bool text_check_count_unambiguous(const char *key, const char *text, struct error *err);

/* Uses up to 15 significant digits, so that a decimal literal of that length round-trips. */
void text_format_number(double number, char *text, size_t size);

/* Inline, because the injected libraries do not link text.c. */
static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* Whether `text` contains `pattern`, literally or as a shell glob. */
bool text_matches_pattern(const char *text, const char *pattern);

/* Whether a spreadsheet would evaluate `text` as a formula, even if quoted. A leading apostrophe
 * prevents that. */
bool text_is_formula(const char *text);

/* Appends `word` to a list such as "a, b, c", truncating at `size` bytes. */
void text_append_word(char *list, size_t size, const char *word);

enum { TEXT_DISTANCE_INFINITE = 1000 };

/* Returns the case-insensitive number of insertions, deletions, substitutions and transpositions
 * that turn `word` into `known`, or TEXT_DISTANCE_INFINITE above (strlen(known) + 1) / 3, which is
 * too many for a typo. */
int text_compute_edit_distance(const char *word, const char *known);

/* Whether `word` may be a typo for `known`, or either is a substring of the other. */
bool text_is_similar(const char *word, const char *known);

#endif
