#include "validate/import/parameters.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "validate/import/numerals.h"

#define DIGITS "0123456789"
#define MAX_NOISE_RATIO 1.25

enum { MIN_MEASURED_DIGIT_COUNT = 3 };

struct unmatched_fields parameters_copy_fields(struct arena *arena,
                                               const unmatched_column_list *columns,
                                               const struct csv_row *row)
{
    size_t byte_count = 1;

    VEC_FOR_EACH (column, columns)
        byte_count += strlen(row->fields[column->index]) + 1;

    char *texts = arena_alloc(arena, byte_count, 1);
    char *end = texts;
    VEC_FOR_EACH (column, columns)
        end = stpcpy(end, row->fields[column->index]) + 1;
    return (struct unmatched_fields){ texts, row->line_number };
}

/* Accepts either decimal mark. Returns NAN if `text` does not start with a number. */
static double parse_leading_number(const char *text)
{
    const char *rest;

    return numeral_parse(text, strchr(text, '.') ? '.' : ',', &rest);
}

static bool is_numeric_or_missing(const char *text)
{
    return numeral_is_missing(text) || !isnan(parse_leading_number(text));
}

/* For example, "run1" and "run12". */
static bool is_equal_without_digits(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, DIGITS);
        b += strspn(b, DIGITS);
        if (*a != *b || !*a)
            return *a == *b;
    }
}

static bool has_measured_precision(const char *text)
{
    const double number = parse_leading_number(text);
    int digit_count = 0;

    for (text += strspn(text, "+-0.,"); *text && strchr(DIGITS ".,", *text); text++)
        digit_count += isdigit((unsigned char)*text) != 0;
    return number != floor(number) && digit_count >= MIN_MEASURED_DIGIT_COUNT;
}

/* Parameter values are round or far apart, whereas 412.7 and 409.3 are samples of one quantity. */
static bool is_measurement_noise(const char *a, const char *b)
{
    const double ratio = parse_leading_number(a) / parse_leading_number(b);

    return ratio < MAX_NOISE_RATIO && ratio > 1 / MAX_NOISE_RATIO &&
           (has_measured_precision(a) || has_measured_precision(b));
}

static bool indicates_different_workload(enum column_class class, const char *a, const char *b,
                                         bool same_point)
{
    if (strcmp(a, b) == 0)
        return false;

    const bool numeric = is_numeric_or_missing(a) && is_numeric_or_missing(b);
    if (!same_point)
        return class == COLUMN_CLASS_WORK_NAME && !numeric;
    switch (class) {
    case COLUMN_CLASS_REPEAT_INDEX:
        return !is_equal_without_digits(a, b);
    case COLUMN_CLASS_MEASUREMENT:
        return !numeric;
    default:
        return !is_measurement_noise(a, b);
    }
}

bool parameters_check_equal(const unmatched_column_list *columns, struct unmatched_fields reference,
                            struct unmatched_fields row, bool same_point, struct error *err)
{
    VEC_FOR_EACH (column, columns) {
        if (indicates_different_workload(column->class, reference.texts, row.texts, same_point))
            return error_set(
                err,
                "column '%.80s' is '%.80s', but '%.80s' on line %d, so the rows may "
                "time different work; choose one with --where '%.80s=VALUE'%s, or merge "
                "the rows with --column 'ignore=%.80s'",
                column->name, row.texts, reference.texts, reference.line_number, column->name,
                isnan(parse_leading_number(row.texts))
                    ? ""
                    : ", give the column a role such as size with --column",
                column->name);
        reference.texts += strlen(reference.texts) + 1;
        row.texts += strlen(row.texts) + 1;
    }
    return true;
}
