#include "traces/accel_sim/body_parser.h"

#include <inttypes.h>

#include "traces/accel_sim/scanner.h"

enum { CLUSTER_LINE_COUNT = 3 };

static bool read_next_line(struct body_parser *parser, struct error *err)
{
    return line_reader_next(parser->line_reader, &parser->line, err);
}

static bool is_current_line(const struct body_parser *parser, const char *text)
{
    return parser->line && strcmp(parser->line, text) == 0;
}

/* Returns the text after "key =" in the current line, or NULL. */
static inline const char *find_value(const struct body_parser *parser, const char *key)
{
    const char *cursor = parser->line;

    return cursor && scan_literal(&cursor, key) && scan_literal(&cursor, "=") ? cursor : nullptr;
}

static inline bool parse_number_line(const struct body_parser *parser, const char *key,
                                     uint64_t *number)
{
    const char *cursor = find_value(parser, key);

    return cursor && scan_digits(&cursor, number) && !*cursor;
}

static bool read_warp(struct body_parser *parser, struct open_block *block, uint32_t warp,
                      struct error *err)
{
    uint64_t count;

    if (!parse_number_line(parser, "insts", &count))
        return report_unexpected_text(parser->line, "'insts = N'", err);
    for (uint64_t read_count = 0; read_count < count; read_count++) {
        if (!instruction_parser_skip_predicted_line(&parser->instruction_parser,
                                                    parser->line_reader)) {
            if (!read_next_line(parser, err))
                return false;
            if (!parser->line || *parser->line == '#' || *parser->line == 'w')
                return error_set(
                    err, "warp %u is truncated: it has %" PRIu64 " of its %" PRIu64 " instructions",
                    warp, read_count, count);
            if (!instruction_parser_read_line(&parser->instruction_parser, parser->line, err))
                return false;
        }
        if (!launch_builder_add_instruction(parser->launch_builder, block, warp,
                                            &parser->instruction_parser.record, err))
            return false;
    }
    return read_next_line(parser, err);
}

static bool read_warps(struct body_parser *parser, struct open_block *block, struct error *err)
{
    uint64_t seen_mask = 0;

    for (uint32_t read_count = 0; read_count < parser->warp_count; read_count++) {
        uint64_t warp;

        if (!parse_number_line(parser, "warp", &warp))
            return report_unexpected_text(parser->line, "'warp = N' for each of the block's warps",
                                          err);
        if (warp >= parser->warp_count || seen_mask >> warp & 1)
            return error_set(err, "warp %" PRIu64 " is repeated, or outside a block of %u", warp,
                             parser->warp_count);
        seen_mask |= 1ULL << warp;
        if (!read_next_line(parser, err) || !read_warp(parser, block, (uint32_t)warp, err))
            return false;
    }
    return true;
}

static bool read_block(struct body_parser *parser, struct error *err)
{
    uint64_t position[3];

    if (!is_current_line(parser, "#BEGIN_TB"))
        return report_unexpected_text(parser->line, "#BEGIN_TB", err);
    if (!read_next_line(parser, err))
        return false;

    const char *cursor = find_value(parser, "thread block");
    if (!cursor || !scan_triple(&cursor, position) || *cursor)
        return report_unexpected_text(parser->line, "'thread block = x,y,z'", err);

    struct open_block *block = launch_builder_open_block(parser->launch_builder, position, err);
    if (!block)
        return false;
    if (line_reader_skip_passage(parser->line_reader)) {
        launch_builder_close_repeated_block(parser->launch_builder, block,
                                            parser->saved_class_index);
        return read_next_line(parser, err);
    }
    line_reader_start_passage(parser->line_reader);
    if (!read_next_line(parser, err))
        return false;
    for (int i = 0; i < CLUSTER_LINE_COUNT && (cursor = parser->line) != nullptr &&
                    scan_literal(&cursor, "cluster ");
         i++)
        if (!read_next_line(parser, err))
            return false;
    if (!read_warps(parser, block, err))
        return false;
    if (!is_current_line(parser, "#END_TB"))
        return report_unexpected_text(parser->line, "#END_TB", err);

    const bool is_repeatable = launch_builder_is_block_repeatable(parser->launch_builder, block);
    const uint32_t class_index = launch_builder_close_block(parser->launch_builder, block);
    if (is_repeatable && line_reader_save_passage(parser->line_reader))
        parser->saved_class_index = class_index;
    return read_next_line(parser, err);
}

static bool read_raw_line(struct body_parser *parser, struct error *err)
{
    return instruction_parser_read_line(&parser->instruction_parser, parser->line, err) &&
           (parser->instruction_parser.prefix_word_count >= RECORD_POSITION_WORD_COUNT ||
            report_unexpected_text(parser->line, "#BEGIN_TB, or a block and a warp before the PC",
                                   err)) &&
           launch_builder_add_raw_instruction(parser->launch_builder,
                                              &parser->instruction_parser.record, err) &&
           read_next_line(parser, err);
}

bool body_parser_read(struct body_parser *parser, struct error *err)
{
    const bool is_grouped = is_current_line(parser, "#BEGIN_TB");

    while (parser->line)
        if (!(is_grouped ? read_block(parser, err) : read_raw_line(parser, err)))
            return false;
    launch_builder_close_exited_blocks(parser->launch_builder);
    return true;
}
