#include "output/text.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic.h"

struct utf8_character {
    uint32_t code_point;
    size_t byte_count;
    bool is_valid; /* if false, code_point is the invalid byte */
};

/* RFC 3629: overlong forms, surrogates and codes past U+10FFFF are invalid. */
static struct utf8_character decode_character(const char *text)
{
    static const uint32_t min_code_points[] = { 0, 0, 0x80, 0x800, 0x10000 };
    const unsigned char *cursor = (const unsigned char *)text;
    const struct utf8_character single_byte = { cursor[0], 1, cursor[0] < 0x80 };

    if (cursor[0] < 0xc0 || cursor[0] >= 0xf8)
        return single_byte;

    const size_t byte_count = 2 + (cursor[0] >= 0xe0) + (cursor[0] >= 0xf0);
    uint32_t code_point = cursor[0] & (0x7fU >> byte_count);
    for (size_t i = 1; i < byte_count; i++) {
        if ((cursor[i] & 0xc0) != 0x80)
            return single_byte;
        code_point = code_point << 6 | (cursor[i] & 0x3f);
    }
    if (code_point < min_code_points[byte_count] || code_point > 0x10ffff ||
        (code_point >= 0xd800 && code_point <= 0xdfff))
        return single_byte;
    return (struct utf8_character){ code_point, byte_count, true };
}

/* Control characters, line separators, bidirectional overrides, and the two code points that XML
 * forbids. */
static bool is_control_character(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069) || code_point == 0xfffe ||
           code_point == 0xffff;
}

static bool is_copied_verbatim(struct utf8_character character, bool keep_controls)
{
    return character.is_valid && (keep_controls || !is_control_character(character.code_point));
}

static const char *escape_text(struct arena *arena, const char *text, bool keep_controls)
{
    const char *cursor = text;

    while (*cursor && is_copied_verbatim(decode_character(cursor), keep_controls))
        cursor += decode_character(cursor).byte_count;
    if (!*cursor)
        return text;

    char *escaped = arena_alloc(arena, strlen(text) + 1, strlen("\\xNN"));
    char *end = escaped;
    for (cursor = text; *cursor; cursor += decode_character(cursor).byte_count) {
        const struct utf8_character character = decode_character(cursor);

        if (is_copied_verbatim(character, keep_controls))
            end = mempcpy(end, cursor, character.byte_count);
        else
            end += sprintf(end, character.byte_count == 1 ? "\\x%02x" : "\\u%04x",
                           character.code_point);
    }
    return escaped;
}

const char *text_escape_invalid(struct arena *arena, const char *text)
{
    return escape_text(arena, text, true);
}

const char *text_make_printable(struct arena *arena, const char *text)
{
    return escape_text(arena, text, false);
}

/* wcwidth() would make the output depend on the locale. East Asian scripts and emoji, which take
 * two columns, start at U+2E80. */
static size_t get_character_width(struct utf8_character character)
{
    return character.code_point >= 0x2e80 ? 2 : 1;
}

size_t text_measure_width(const char *text)
{
    size_t width = 0;

    for (; *text; text += decode_character(text).byte_count)
        width += get_character_width(decode_character(text));
    return width;
}

static size_t count_fitting_bytes(const char *text, size_t width)
{
    size_t byte_count = 0;

    while (text[byte_count] && get_character_width(decode_character(text + byte_count)) <= width) {
        width -= get_character_width(decode_character(text + byte_count));
        byte_count += decode_character(text + byte_count).byte_count;
    }
    return byte_count;
}

const char *text_truncate(struct arena *arena, const char *text, size_t width)
{
    if (text_measure_width(text) <= width)
        return text;
    return arena_printf(arena, "%.*s...", (int)count_fitting_bytes(text, MAX(width, 3) - 3), text);
}

void text_print_wrapped(FILE *out, const char *prefix, const char *text)
{
    struct arena *arena = arena_new();
    const size_t indent = MIN(strlen(prefix), TEXT_LINE_WIDTH / 2);

    text = text_make_printable(arena, text);
    do {
        size_t byte_count = count_fitting_bytes(text, TEXT_LINE_WIDTH - indent);
        const char *space = text[byte_count] ? memrchr(text, ' ', byte_count + 1) : nullptr;

        if (space)
            byte_count = space - text;
        (void)fprintf(out, "%-*s%.*s\n", (int)indent, prefix, (int)byte_count, text);
        text += byte_count + strspn(text + byte_count, " ");
        prefix = "";
    } while (*text);
    arena_free(arena);
}

const char *text_format_quantity(struct arena *arena, int64_t count, const char *singular,
                                 const char *plural)
{
    return arena_printf(arena, "%s %s", number_format_count(arena, count),
                        count == 1 ? singular : plural);
}

const char *text_format_sm_count(struct arena *arena, int64_t count)
{
    return text_format_quantity(arena, count, "SM", "SMs");
}

const char *text_format_percent(struct arena *arena, double fraction)
{
    return arena_printf(arena, "%ld%%", lround(100 * fraction));
}

struct time_unit text_select_time_unit(double time_us)
{
    if (time_us >= 1e6)
        return (struct time_unit){ "s", "s", 1e6 };
    if (time_us >= 1e3)
        return (struct time_unit){ "ms", "ms", 1e3 };
    return (struct time_unit){ "us", "\u00b5s", 1 };
}

const char *text_format_time(struct arena *arena, double time_us)
{
    const struct time_unit unit = text_select_time_unit(time_us);

    return arena_printf(arena, "%s %s", number_format_decimal(arena, time_us / unit.duration_us),
                        unit.ascii_symbol);
}
