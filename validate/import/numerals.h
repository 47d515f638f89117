/* Parses locale-dependent numbers, such as 1234.5, 1,234.5, 1.234,5 or 1 234,5, with an optional
 * unit. */
#ifndef VALIDATE_IMPORT_NUMERALS_H
#define VALIDATE_IMPORT_NUMERALS_H

struct arena;

/* Parses the number at the start of `text` with `decimal_mark`, '.' or ','. Returns NAN if there is
 * none. The thousands separator may be the other mark, a space or an apostrophe. Sets `rest` to the
 * text after the number and any spaces. */
double numeral_parse(const char *text, char decimal_mark, const char **rest);

/* Whether `text` is empty or a placeholder for a missing value, such as NA. */
bool numeral_is_missing(const char *text);

enum { NUMERAL_DIMENSION_COUNT = 3 };

/* Splits dimensions such as "(64, 32, 1)", "[64 32]", "64x32" or "64,32,1" into strings in `arena`;
 * a missing dimension is "1". For any other text, returns false and leaves `dimensions`
 * unchanged. */
bool numeral_split_dimensions(struct arena *arena, const char *text,
                              const char *dimensions[NUMERAL_DIMENSION_COUNT]);

#endif
