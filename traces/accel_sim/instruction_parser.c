#include "traces/accel_sim/instruction_parser.h"

#include "base/arithmetic.h"
#include "traces/accel_sim/scanner.h"

enum { MASK_DIGITS = 8, MAX_IMMEDIATES = 2, MAX_CACHED_LINE_BYTES = 128 };
enum { CLUSTER_WORD_COUNT = 7, CORE_ID_WORD_COUNT = 2 };
enum address_mode { ADDRESS_MODE_LIST, ADDRESS_MODE_STRIDE, ADDRESS_MODE_DELTA };

/* The header does not give the prefix length, so this locates the mask: the first word of 8
 * characters. */
static bool detect_prefix_length(struct instruction_parser *parser, const char *line,
                                 struct error *err)
{
    static const int prefix_lengths[] = { 0, RECORD_POSITION_WORD_COUNT,
                                          RECORD_POSITION_WORD_COUNT + CLUSTER_WORD_COUNT };
    const char *cursor = line;
    int word_count = -(int)parser->header->has_line_numbers;

    scan_word(&cursor);
    for (size_t length; (length = scan_word(&cursor)) != MASK_DIGITS && length;)
        word_count++;
    parser->prefix_word_count = word_count;
    for (size_t i = 0; *cursor && i < COUNT_OF(prefix_lengths); i++)
        if (word_count == prefix_lengths[i] || word_count == prefix_lengths[i] + CORE_ID_WORD_COUNT)
            return true;
    return report_unexpected_text(
        line, "an instruction: a PC and a mask of 8 digits, after 0, 2, 4, 6, 11 or 13 numbers",
        err);
}

static bool read_addresses(const char **cursor, struct instruction_record *record,
                           struct error *err)
{
    const char *start = *cursor;
    uint64_t mode, address = 0, delta = 0;

    if (!scan_integer(cursor, &mode) || mode > ADDRESS_MODE_DELTA)
        return report_unexpected_text(start, "an address mode: 0, 1 or 2", err);
    if (mode != ADDRESS_MODE_LIST && !scan_hex(cursor, &address))
        return report_unexpected_text(*cursor, "a base address", err);
    if (mode == ADDRESS_MODE_STRIDE && !scan_integer(cursor, &delta))
        return report_unexpected_text(*cursor, "a stride", err);
    address -= delta;
    if (mode == ADDRESS_MODE_STRIDE) {
        FOR_EACH_LANE (lane, record->lane_mask)
            record->addresses[lane] = address += delta;
        return true;
    }
    FOR_EACH_LANE (lane, record->lane_mask) {
        if (mode == ADDRESS_MODE_LIST &&
            !(scan_literal(cursor, "0x") && scan_hex(cursor, &address)))
            return report_unexpected_text(*cursor, "an address for each active lane", err);
        if (mode == ADDRESS_MODE_DELTA && lanes_left != record->lane_mask &&
            !scan_integer(cursor, &delta))
            return report_unexpected_text(*cursor, "a distance for each active lane but the first",
                                          err);
        address += delta;
        record->addresses[lane] = address;
    }
    return true;
}

static bool skip_trailing_immediates(const char *cursor, struct error *err)
{
    uint64_t immediate;

    for (int i = 0; i < MAX_IMMEDIATES && *cursor && scan_integer(&cursor, &immediate);)
        i++;
    return !*cursor || scan_literal(&cursor, "NoVal") || scan_literal(&cursor, "Val") ||
           report_unexpected_text(cursor, "the end of the instruction", err);
}

static bool read_instruction(struct code_builder *code, const char *line,
                             struct instruction_record *record, struct error *err)
{
    const char *cursor = line;
    uint64_t pc, mask;

    if (!scan_hex(&cursor, &pc))
        return report_unexpected_text(cursor, "an instruction's PC", err);

    const char *start = scan_spaces(cursor);
    if (!scan_hex(&cursor, &mask) || cursor - start != MASK_DIGITS)
        return report_unexpected_text(start, "a mask of 8 hexadecimal digits", err);

    struct imported_instruction *decoded =
        code_builder_find_instruction(code, record->instruction, pc, &cursor, err);
    record->instruction = decoded;
    record->lane_mask = (uint32_t)mask;
    if (!decoded || decoded->handling >= HANDLING_OPAQUE_OPERANDS)
        return decoded != nullptr;
    if (decoded->has_addresses)
        return read_addresses(&cursor, record, err) && skip_trailing_immediates(cursor, err);
    if (!decoded->cached_line && strlen(line) <= MAX_CACHED_LINE_BYTES) {
        decoded->cached_line = arena_strdup(code->arena, line);
        decoded->cached_line_length = (uint32_t)strlen(line);
        decoded->cached_lane_mask = record->lane_mask;
    }
    return skip_trailing_immediates(cursor, err);
}

bool instruction_parser_read_line(struct instruction_parser *parser, const char *line,
                                  struct error *err)
{
    struct instruction_record *record = &parser->record;
    struct imported_instruction *predicted =
        record->instruction ? record->instruction->successor : nullptr;
    const char *cursor = line;
    uint64_t unused;

    if (!record->instruction && !detect_prefix_length(parser, line, err))
        return false;
    for (int i = 0; i < parser->prefix_word_count + (int)parser->header->has_line_numbers; i++)
        if (!scan_integer(&cursor, i < RECORD_POSITION_WORD_COUNT ? &record->position[i] : &unused))
            return report_unexpected_text(
                cursor, "an instruction, with as many numbers before its PC as the first", err);

    parser->prefix_length = (size_t)(cursor - line);
    if (parser->prefix_length && parser->prefix_length <= MAX_CACHED_PREFIX_BYTES)
        memcpy(parser->cached_prefix, line, parser->prefix_length);
    /* A line with a new prefix usually has the predicted instruction too. */
    if (!predicted || !predicted->cached_line || strcmp(cursor, predicted->cached_line) != 0)
        return read_instruction(parser->code_builder, cursor, record, err);
    record->instruction = predicted;
    record->lane_mask = predicted->cached_lane_mask;
    return true;
}
