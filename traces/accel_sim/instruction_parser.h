/* One instruction line:
 *
 *     [prefix] [line] PC mask count {register} opcode count {register} width [addresses] [tail]
 *
 * The prefix has the block's x, y and z and the warp (raw files and version 1.2), 7 numbers for the
 * cluster (newer raw files), and the SM and warp slot (with TOOL_TRACE_CORE=1, grouped files too).
 * Addresses are a mode, then one for each active lane (0), a base and a stride (1), or a base and
 * the distance from each lane to the next (2). The tail is up to two immediates, then register
 * values. */
#ifndef TRACES_ACCEL_SIM_INSTRUCTION_PARSER_H
#define TRACES_ACCEL_SIM_INSTRUCTION_PARSER_H

#include "traces/accel_sim/code_builder.h"
#include "traces/accel_sim/header_parser.h"
#include "traces/accel_sim/line_reader.h"

enum { RECORD_POSITION_WORD_COUNT = 4, MAX_CACHED_PREFIX_BYTES = 64 };

struct instruction_record {
    uint64_t position[RECORD_POSITION_WORD_COUNT]; /* in a raw file: x, y, z, warp */
    struct imported_instruction *instruction;
    uint32_t lane_mask;
    uint64_t addresses[WARP_LANES]; /* of the active lanes, if the instruction has any */
};

/* Set the first two fields and zero the rest. The first line determines prefix_word_count. */
struct instruction_parser {
    const struct kernel_header *header;
    struct code_builder *code_builder;
    int prefix_word_count;
    struct instruction_record record;
    size_t prefix_length;                        /* of the previous line's text before the PC */
    char cached_prefix[MAX_CACHED_PREFIX_BYTES]; /* that text, unless it is longer */
};

/* Parses `line` into parser->record. */
bool instruction_parser_read_line(struct instruction_parser *parser, const char *line,
                                  struct error *err);

/* Most lines repeat the previous line's prefix, and the line that last followed its instruction. If
 * the next line of `reader` does, skips it, updates parser->record and returns true. */
static inline bool instruction_parser_skip_predicted_line(struct instruction_parser *parser,
                                                          struct line_reader *reader)
{
    struct instruction_record *record = &parser->record;
    struct imported_instruction *predicted =
        record->instruction ? record->instruction->successor : nullptr;

    if (!predicted || !predicted->cached_line || parser->prefix_length > MAX_CACHED_PREFIX_BYTES ||
        !line_reader_skip_expected(
            reader, (struct text_span){ parser->cached_prefix, parser->prefix_length },
            (struct text_span){ predicted->cached_line, predicted->cached_line_length }))
        return false;
    record->instruction = predicted;
    record->lane_mask = predicted->cached_lane_mask;
    return true;
}

#endif
