#include "cli/list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "output/text.h"

struct list_parser {
    struct arena *arena;
    const struct list_constraints *constraints;
    struct value_list *list;
};

/* NAN unless the whole text is a decimal number: strtod() alone also takes " 1", "0x1", "inf". */
static double parse_number(const char *text, bool integers_only)
{
    char *end;
    const double number = strtod(text, &end);
    const bool is_plain =
        text[strspn(text, integers_only ? "0123456789" : "0123456789.eE+-")] == '\0';

    return is_plain && end != text && *end == '\0' && isfinite(number) ? number : NAN;
}

static const char *parse_bound(const struct list_parser *parser, const char *text, double *number)
{
    const struct list_constraints *rules = parser->constraints;
    const bool resembles_range = rules->max_value_count > 1 && *text && strpbrk(text + 1, "-:");

    *number = parse_number(text, rules->requires_integers);
    if (rules->requires_integers && !(*number >= rules->min && *number <= rules->max))
        return arena_printf(parser->arena, "'%s' is not a whole number from %s to %s%s", text,
                            number_format_count(parser->arena, (int64_t)rules->min),
                            number_format_count(parser->arena, (int64_t)rules->max),
                            resembles_range ? "; a range is written 1..8" : "");
    return isnan(*number) ? arena_printf(parser->arena, "'%s' is not a number", text) : nullptr;
}

static const char *check_capacity(const struct list_parser *parser, double added_count)
{
    if ((double)parser->list->count + added_count <= (double)parser->constraints->max_value_count)
        return nullptr;
    return arena_printf(parser->arena, "expected at most %s",
                        text_format_quantity(parser->arena,
                                             (int64_t)parser->constraints->max_value_count, "value",
                                             "values"));
}

static const char *add_value(const struct list_parser *parser, const char *text)
{
    ws_sweep_value value = { text, parse_number(text, false) };
    const char *error_message =
        parser->constraints->requires_integers ? parse_bound(parser, text, &value.number) : nullptr;

    if (!error_message)
        error_message = check_capacity(parser, 1);
    if (!error_message)
        VEC_PUSH(parser->arena, parser->list, value);
    return error_message;
}

static const char *add_range(const struct list_parser *parser, const char *from, char *rest)
{
    const char *to = strsep(&rest, ":");
    const double step = rest ? parse_number(rest, parser->constraints->requires_integers) : 1;
    double first;
    double last;
    const char *error_message = parse_bound(parser, from, &first);

    if (error_message)
        return error_message;
    error_message = parse_bound(parser, to, &last);
    if (error_message)
        return error_message;
    if (!(step > 0))
        return arena_printf(parser->arena, "the step '%s' is not a %snumber above 0", rest,
                            parser->constraints->requires_integers ? "whole " : "");
    if (last < first)
        return arena_printf(parser->arena, "%s..%s runs backwards; put the smaller end first", from,
                            to);

    /* Without the tolerance, 0.1..0.3:0.1 would stop at 0.2. */
    const double count =
        floor((last - first) / step + (parser->constraints->requires_integers ? 0 : 1e-9)) + 1;
    error_message = check_capacity(parser, count);
    for (size_t i = 0; !error_message && i < (size_t)count; i++)
        error_message =
            add_value(parser, arena_printf(parser->arena, "%.15g", first + (double)i * step));
    return error_message;
}

const char *list_parse(struct arena *arena, const char *text, const struct list_constraints *rules,
                       struct value_list *list)
{
    const struct list_parser parser = { arena, rules, list };
    char *rest = arena_strdup(arena, text);
    const char *error_message = nullptr;

    *list = (struct value_list){};
    while (rest && !error_message) {
        char *item = strsep(&rest, ",");
        char *dots = strstr(item, "..");

        if (!*item)
            return "a value is missing";
        if (dots && dots[2] == '.')
            return "a range has two dots, as in 1..264";
        if (dots)
            *dots = '\0';
        error_message = dots ? add_range(&parser, item, dots + 2) : add_value(&parser, item);
    }
    return error_message;
}

const int64_t *list_to_integers(struct arena *arena, const struct value_list *list)
{
    int64_t *integers = ARENA_NEW(arena, int64_t, list->count);

    for (size_t i = 0; i < list->count; i++)
        integers[i] = (int64_t)list->items[i].number;
    return integers;
}
