#include "traces/sass/decode/operands.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/text.h"

static bool skip_prefix(const char **text, const char *prefix)
{
    const size_t length = strlen(prefix);
    const bool found = strncmp(*text, prefix, length) == 0;

    *text += found ? length : 0;
    return found;
}

static bool parse_register(const char **text, struct sass_operand *operand)
{
    static const struct {
        const char *prefix;
        char constant_letter; /* Z or T, which names the zero register or true predicate */
        uint16_t first_reg, last_reg;
        enum operand_kind kind;
    } register_files[] = {
        { "R", 'Z', REG_GENERAL, REG_ZERO, OPERAND_REGISTER },
        { "UR", 'Z', REG_UNIFORM, REG_UNIFORM_ZERO, OPERAND_REGISTER },
        { "P", 'T', REG_PREDICATE, REG_TRUE, OPERAND_PREDICATE },
        { "UP", 'T', REG_UNIFORM_PREDICATE, REG_UNIFORM_TRUE, OPERAND_PREDICATE },
    };

    for (size_t i = 0; i < COUNT_OF(register_files); i++) {
        const char *rest = *text;

        if (!skip_prefix(&rest, register_files[i].prefix) ||
            (*rest != register_files[i].constant_letter && !isdigit((unsigned char)*rest)))
            continue;

        const unsigned long number =
            *rest == register_files[i].constant_letter ? REG_COUNT : strtoul(rest, nullptr, 10);
        operand->kind = register_files[i].kind;
        operand->reg = (uint16_t)MIN(register_files[i].first_reg + MIN(number, REG_COUNT),
                                     register_files[i].last_reg);
        *text = rest + 1 + strspn(rest + 1, "0123456789");
        return true;
    }
    return false;
}

/* Parses the text inside brackets: registers and an offset, joined by plus signs. */
static void parse_address_terms(const char *text, struct sass_operand *operand)
{
    for (const char *term = text; term; term = strchr(term, '+')) {
        struct sass_operand part = {};

        term += *term == '+';
        if (!parse_register(&term, &part)) {
            operand->value = strtoll(term, nullptr, 16);
        } else if (operand->reg == REG_ZERO) {
            operand->reg = part.reg;
            operand->word_count = skip_prefix(&term, ".64") ? 2 : 1;
        } else {
            operand->second_reg = part.reg;
        }
    }
}

static bool parse_special_register(const char *text, struct sass_operand *operand)
{
    static const char *const names[] = {
        "SR_TID.X",  "SR_TID.Y",    "SR_TID.Z",  "SR_CTAID.X", "SR_CTAID.Y", "SR_CTAID.Z",
        "SR_LANEID", "SR_EQMASK",   "SR_LTMASK", "SR_LEMASK",  "SR_GTMASK",  "SR_GEMASK",
        "SRZ",       "SR_CgaCtaId", "SR_SWINHI", "SR_CgaSize",
    };

    static_assert(COUNT_OF(names) == SPECIAL_COUNT, "a name for each enum special");
    for (operand->value = 0; operand->value < SPECIAL_COUNT; operand->value++)
        if (strcmp(text, names[operand->value]) == 0)
            return true;
    return false;
}

static enum operand_kind parse_immediate(const char *text, struct sass_operand *operand)
{
    const bool is_negative = operand->is_negated;

    operand->is_negated = false;
    if (strncmp(text, "0x", 2) == 0) {
        const uint64_t magnitude = strtoull(text, nullptr, 16);

        operand->value = (int64_t)(is_negative ? -magnitude : magnitude);
        return OPERAND_INTEGER;
    }
    if (strcmp(text, "INF") == 0 || strcmp(text, "QNAN") == 0)
        operand->float_value = text[0] == 'I' ? INFINITY : NAN;
    else if (!isdigit((unsigned char)*text) || !text_parse_number(text, &operand->float_value))
        return OPERAND_OTHER;
    operand->float_value = is_negative ? -operand->float_value : operand->float_value;
    return OPERAND_FLOAT;
}

struct sass_operand operand_parse(const char *text)
{
    struct sass_operand operand = { .word_count = 1, .reg = REG_ZERO, .second_reg = REG_ZERO };

    skip_prefix(&text, "+");
    operand.is_negated = skip_prefix(&text, "-");
    operand.is_inverted = skip_prefix(&text, "!") || skip_prefix(&text, "~");
    operand.is_absolute = skip_prefix(&text, "|");
    if (parse_register(&text, &operand)) {
        const char *byte = strstr(text, ".B");

        operand.word_count = strstr(text, ".F32x2") ? 2 : 1;
        operand.has_reuse_flag = strstr(text, ".reuse") != nullptr;
        operand.selected_byte = strstr(text, ".H1") ? 2 : byte ? byte[2] & 3 : 0;
    } else if (strcmp(text, "Rpc.LO") == 0 || strcmp(text, "Rpc.HI") == 0) {
        /* The compiler saves registers in the return PC, and never allocates R253 or R254. */
        operand.kind = OPERAND_REGISTER;
        operand.reg = strcmp(text, "Rpc.LO") == 0 ? REG_ZERO - 2 : REG_ZERO - 1;
    } else if (skip_prefix(&text, "c[") && strchr(text, '[')) {
        operand.kind = OPERAND_CONSTANT;
        operand.constant_bank = (uint8_t)strtoul(text, nullptr, 16);
        parse_address_terms(strchr(text, '[') + 1, &operand);
    } else if (strchr(text, '[')) {
        operand.kind = OPERAND_ADDRESS;
        parse_address_terms(strrchr(text, '[') + 1, &operand);
    } else if (strcmp(text, "PR") == 0 || strcmp(text, "UPR") == 0) {
        operand.kind = OPERAND_ALL_PREDICATES;
        operand.reg = text[0] == 'U' ? REG_UNIFORM_PREDICATE : REG_PREDICATE;
    } else if (parse_special_register(text, &operand)) {
        operand.kind = OPERAND_SPECIAL;
    } else if ((skip_prefix(&text, "SB") || skip_prefix(&text, "gsb") || skip_prefix(&text, "B")) &&
               isdigit((unsigned char)*text)) {
        operand.kind = OPERAND_BARRIER_INDEX;
        operand.value = strtol(text, nullptr, 10);
    } else {
        operand.kind = parse_immediate(text, &operand);
    }
    return operand;
}
