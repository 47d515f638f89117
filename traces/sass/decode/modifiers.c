#include "traces/sass/decode/modifiers.h"

#include <stdlib.h>
#include <string.h>

int find_word_index(const char *words, const char *word, size_t length)
{
    for (const char *match = length ? strchr(words, *word) : nullptr; match;
         match = strchr(match + 1, *word)) {
        int index = 0;

        if ((match > words && match[-1] != ' ') || strncmp(match, word, length) != 0 ||
            (match[length] != ' ' && match[length] != '\0'))
            continue;
        for (; words < match; words++)
            index += *words == ' ';
        return index;
    }
    return -1;
}

static bool is_power_of_two_between(long value, long min, long max)
{
    return value >= min && value <= max && (value & (value - 1)) == 0;
}

/* Parses an optional kind, a width in bits, and an optional vector length: 128, S64, F32x4, 16x2 or
 * BF16_V2. Other words are ignored. */
static void parse_type(const char *word, size_t length, struct sass_instruction *instruction)
{
    const size_t kind_length = strspn(word, "USFB");
    char *end;
    const long bit_count = strtol(word + kind_length, &end, 10);
    const size_t separator_length = *end == 'x' ? 1 : strncmp(end, "_V", 2) == 0 ? 2 : 0;
    const long vector_length = separator_length ? strtol(end + separator_length, &end, 10) : 1;

    if (end != word + length || !is_power_of_two_between(bit_count, 8, 256) ||
        !is_power_of_two_between(vector_length, 1, 256 / bit_count))
        return;
    instruction->types[instruction->types[0].bit_count != 0] =
        (struct number_type){ (char)(kind_length ? word[0] : 0), (uint16_t)bit_count };
    if (vector_length > 1)
        instruction->vector_length = (uint8_t)vector_length;
}

static void parse_modifier(const char *word, size_t length, struct sass_instruction *instruction)
{
#define MODIFIER_NAME(name) #name " "
    const int modifier = find_word_index(SASS_MODIFIERS(MODIFIER_NAME), word, length);
    /* The index of each name is its mask of enum comparison_relation bits. */
    const int relation_mask =
        find_word_index("F LT EQ LE GT NE GE NUM NAN LTU EQU LEU GTU NEU GEU T", word, length);
    const int scale = find_word_index("D8 D4 D2 - M2 M4 M8", word, length);

    if (modifier >= 0)
        instruction->modifier_mask |= 1ULL << modifier;
    else if (relation_mask >= 0)
        instruction->relation_mask = (uint8_t)relation_mask;
    else if (scale >= 0)
        instruction->scale_log2 = (int8_t)(scale - 3);
    else if (find_word_index("F4E B4E RC8 ECL ECR RC16 ISAT XORSIGN", word, length) >= 0)
        instruction->has_unsupported_modifier = true;
    else
        parse_type(word, length, instruction);
}

void modifiers_parse(const char *mnemonic, struct sass_instruction *instruction)
{
    instruction->vector_length = 1;
    for (const char *dot = strchr(mnemonic, '.'); dot; dot = strchr(dot + 1, '.'))
        parse_modifier(dot + 1, strcspn(dot + 1, "."), instruction);
}
