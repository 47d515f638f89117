/* Reads the lines of a disassembly:
 *
 *     .L_x_3:
 *         //## File "/home/user/scan.cu", line 12
 *         / *0110* /   @P0 BRA `(.L_x_1) ;   / * 0x0000000c007c0947 * /
 *                                            / * 0x000fea0003800000 * /
 */
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "traces/sass/analysis/control_flow.h"
#include "traces/sass/decode/opcodes.h"
#include "traces/sass/decode/operands.h"
#include "traces/sass/decode/source_files.h"

enum { MAX_INSTRUCTIONS = 1 << 20 };

struct instruction_line {
    char *text; /* the instruction, without its semicolon */
    uint64_t high_word;
    struct source_location source;
};

struct disassembly_parser {
    struct arena *arena, *scratch;
    struct sass_function *sass;
    VEC(struct instruction_line) lines;
    struct hash_map index_by_label; /* the hash of a label -> instruction index + 1 */
    VEC(uint32_t) return_points;
    struct source_file_table files;
    struct source_location source; /* of the instructions that follow */
};

/* The control bits are bits 105 to 121 of the 128-bit instruction. */
static struct control_bits decode_control_bits(uint64_t high_word)
{
    const uint64_t bits = high_word >> (105 - 64);
    const uint8_t write_scoreboard = bits >> 5 & 7;
    const uint8_t read_scoreboard = bits >> 8 & 7;

    return (struct control_bits){
        .stall_cycles = bits & 15,
        .yields = !(bits >> 4 & 1),
        .write_scoreboard = write_scoreboard < SCOREBOARD_COUNT ? write_scoreboard : NO_SCOREBOARD,
        .read_scoreboard = read_scoreboard < SCOREBOARD_COUNT ? read_scoreboard : NO_SCOREBOARD,
        .wait_mask = bits >> 11 & 63,
    };
}

/* `path` starts after the opening quote of: //## File "PATH", line NUMBER */
static struct source_location parse_source_location(struct disassembly_parser *parser, char *path)
{
    static const char separator[] = "\", line ";
    char *end = strstr(path, separator);
    const unsigned long line = end ? strtoul(end + strlen(separator), nullptr, 10) : 0;

    if (line == 0 || line > INT32_MAX)
        return (struct source_location){};
    *end = '\0';

    /* A cubin that was built on Windows has backslashes. */
    const char *base_name = end;
    while (base_name > path && base_name[-1] != '/' && base_name[-1] != '\\')
        base_name--;
    if (!*base_name)
        return (struct source_location){};
    return (struct source_location){ source_files_intern(parser->arena, &parser->files, base_name),
                                     (uint32_t)line };
}

static bool parse_line(struct disassembly_parser *parser, char *line, struct text_location location,
                       struct error *err)
{
    static const char source_prefix[] = "//## File \"";
    const size_t length = strcspn(line, "\r");
    char *rest = line + strspn(line, " \t");

    if (rest == line && length > 1 && line[length - 1] == ':') {
        *hash_map_get_or_insert(parser->scratch, &parser->index_by_label,
                                hash_bytes(0, line, length - 1)) = parser->lines.count + 1;
    } else if (strncmp(rest, source_prefix, strlen(source_prefix)) == 0) {
        parser->source = parse_source_location(parser, rest + strlen(source_prefix));
    } else if (strncmp(rest, "/* 0x", 5) == 0 && parser->lines.count) {
        parser->lines.items[parser->lines.count - 1].high_word = strtoull(rest + 3, nullptr, 16);
    } else if (strncmp(rest, "/*", 2) == 0 && strchr(rest, ';')) {
        const uint64_t offset = strtoull(rest + 2, &rest, 16);

        if (offset != parser->lines.count * SASS_INSTRUCTION_BYTES || strncmp(rest, "*/", 2) != 0)
            return error_at(err, location,
                            "expected the instruction at offset 0x%zx; code from sm_70 on has one "
                            "every 16 bytes",
                            parser->lines.count * SASS_INSTRUCTION_BYTES);
        if (parser->lines.count == MAX_INSTRUCTIONS)
            return error_at(err, location, "the function has more than %d instructions",
                            MAX_INSTRUCTIONS);
        rest[strcspn(rest, ";")] = '\0';
        VEC_PUSH(parser->scratch, &parser->lines,
                 (struct instruction_line){ rest + 2, 0, parser->source });
    }
    return true;
}

/* Resolves the labels at the end of `text` to instruction->targets, and truncates `text` before
 * them. */
static void parse_jump_targets(struct disassembly_parser *parser, char *text,
                               struct sass_instruction *instruction)
{
    VEC(uint32_t) targets = {};
    char *names = text + strcspn(text, "`(");
    char *token_state;

    if (!*names)
        return;
    *names++ = '\0';
    for (char *name = strtok_r(names, "`()*\", ", &token_state); name;
         name = strtok_r(nullptr, "`()*\", ", &token_state)) {
        const uint64_t label =
            hash_map_get(&parser->index_by_label, hash_bytes(0, name, strlen(name)));

        if (label && label <= parser->lines.count)
            VEC_PUSH(parser->arena, &targets, (uint32_t)label - 1);
    }
    instruction->target_indices = targets.items;
    instruction->target_count = (uint32_t)targets.count;
}

/* Whether `previous`, which may be NULL, has `reg` as an operand with the .reuse flag. */
static bool is_in_reuse_cache(const struct sass_instruction *previous, uint16_t reg)
{
    for (int i = 0; previous && i < previous->operand_count; i++)
        if (previous->operands[i].has_reuse_flag && previous->operands[i].reg == reg)
            return true;
    return false;
}

static void count_bank_reads(const struct sass_instruction *instruction,
                             const struct sass_instruction *previous, struct control_bits *control)
{
    uint16_t previous_reg = REG_ZERO;

    for (int i = instruction->result_count; i < instruction->operand_count; i++) {
        const struct sass_operand *source = &instruction->operands[i];

        if (source->kind != OPERAND_REGISTER || source->reg >= REG_ZERO ||
            source->reg == previous_reg || is_in_reuse_cache(previous, source->reg))
            continue;
        previous_reg = source->reg;
        for (int word = 0; word < source->word_count; word++)
            ++*((source->reg + word) % 2 ? &control->odd_bank_read_count
                                         : &control->even_bank_read_count);
    }
}

/* Before compute capability 8.0, only the .E modifier shows that an address is a register pair. */
static void widen_address(const char *mnemonic, struct sass_instruction *instruction)
{
    for (int i = 0; strstr(mnemonic, ".E.") && i < instruction->operand_count; i++) {
        struct sass_operand *operand = &instruction->operands[i];

        if (operand->kind == OPERAND_ADDRESS && operand->second_reg == REG_ZERO)
            operand->word_count = 2;
    }
}

static void parse_instruction(struct disassembly_parser *parser, uint32_t index)
{
    struct sass_instruction *instruction = &parser->sass->code[index];
    struct instruction *trace_instruction = &parser->sass->trace_code[index];
    char *text = parser->lines.items[index].text;
    /* A call of a plain label is a jump that never returns. */
    const bool is_call = strstr(text, "CALL.REL") && !strstr(text, "(.L");
    char *token_state;

    parse_jump_targets(parser, text, instruction);

    const char *mnemonic = strtok_r(text, " \t", &token_state);
    instruction->guard = operand_parse("PT");
    if (mnemonic && mnemonic[0] == '@') {
        const struct sass_operand guard = operand_parse(mnemonic + 1);

        instruction->guard = guard.kind == OPERAND_PREDICATE ? guard : instruction->guard;
        mnemonic = strtok_r(nullptr, " \t", &token_state);
    }
    for (char *word; instruction->operand_count < MAX_OPERANDS &&
                     (word = strtok_r(nullptr, ", \t", &token_state));)
        instruction->operands[instruction->operand_count++] = operand_parse(word);
    if (mnemonic && parser->sass->architecture < 80)
        widen_address(mnemonic, instruction);
    opcode_classify(mnemonic ? mnemonic : "", instruction, trace_instruction);
    trace_instruction->control = decode_control_bits(parser->lines.items[index].high_word);
    trace_instruction->source = parser->lines.items[index].source;
    /* A bulk store counts as complete once it has read its source data. */
    if (trace_instruction->op == OP_ASYNC_COMMIT &&
        trace_instruction->control.write_scoreboard == NO_SCOREBOARD) {
        trace_instruction->control.write_scoreboard = trace_instruction->control.read_scoreboard;
        trace_instruction->control.read_scoreboard = NO_SCOREBOARD;
    }
    parser->sass->has_sync_ops |= sass_is_sync_op(instruction);
    parser->sass->has_untimed_mma |= instruction->is_untimed_mma;
    count_bank_reads(instruction, index ? instruction - 1 : nullptr, &trace_instruction->control);
    if (trace_instruction->op == OP_BARRIER || trace_instruction->op == OP_BARRIER_ARRIVE)
        parser->sass->barrier_count =
            MAX(parser->sass->barrier_count, trace_instruction->amount + 1);
    if (is_call && index + 1 < parser->sass->instruction_count)
        VEC_PUSH(parser->arena, &parser->return_points, index + 1);
}

static void link_control_flow(const struct disassembly_parser *parser,
                              struct sass_instruction *instruction)
{
    if (instruction->operation == SASS_RETURN) {
        instruction->target_indices = parser->return_points.items;
        instruction->target_count = (uint32_t)parser->return_points.count;
    }

    const bool is_jump = instruction->operation == SASS_JUMP ||
                         instruction->operation == SASS_JUMP_INDIRECT ||
                         instruction->operation == SASS_RETURN;
    if (!is_jump)
        instruction->target_count = 0;
    /* A call of an external function, such as printf, is assumed to return immediately. */
    else if (instruction->target_count == 0)
        instruction->operation = SASS_UNKNOWN;
}

static bool parse_function(struct disassembly_parser *parser, const char *listing, const char *name,
                           const char *origin, struct error *err)
{
    const char *target = strstr(listing, ".target");
    const char *architecture = target ? strstr(target, "sm_") : strstr(listing, "EF_CUDA_SM");
    const char *start = strstr(listing, arena_printf(parser->scratch, "\n%s:", name));
    struct text_location location = { origin, 1, 0 };

    if (!architecture || !start)
        return error_at(err, (struct text_location){ origin, 0, 0 }, "not a disassembly of %s",
                        name);
    parser->sass->architecture =
        (int32_t)(strtol(architecture + strcspn(architecture, "0123456789"), nullptr, 10) & 0xfff);
    for (const char *c = listing; c < start; c++)
        location.line_number += *c == '\n';

    const char *end = strstr(start, "\t.section\t");
    const size_t length = end ? (size_t)(end - start) : strlen(start);
    char *text = memcpy(arena_alloc(parser->scratch, length + 1, 1), start, length);
    for (char *line; (line = strsep(&text, "\n")); location.line_number++)
        if (!parse_line(parser, line, location, err))
            return false;
    return parser->lines.count > 0 || error_at(err, location, "%s has no instructions", name);
}

struct sass_function *sass_decode(struct arena *arena, const char *listing, const char *name,
                                  const char *origin, struct error *err)
{
    struct sass_function *sass = ARENA_NEW(arena, struct sass_function, 1);
    struct disassembly_parser parser = { .arena = arena, .scratch = arena_new(), .sass = sass };
    const bool ok = parse_function(&parser, listing, name, origin, err);

    if (ok) {
        sass->instruction_count = (uint32_t)parser.lines.count;
        sass->source_files = parser.files.names.items;
        sass->source_file_count = (uint32_t)parser.files.names.count;
        sass->code = ARENA_NEW(arena, struct sass_instruction, sass->instruction_count);
        sass->trace_code = ARENA_NEW(arena, struct instruction, sass->instruction_count);
        for (uint32_t i = 0; i < sass->instruction_count; i++)
            parse_instruction(&parser, i);
        for (uint32_t i = 0; i < sass->instruction_count; i++)
            link_control_flow(&parser, &sass->code[i]);
        flow_mark_path_slice(sass);
        flow_mark_remainder_loops(sass);
        flow_mark_spin_loops(sass);
        flow_detect_loops(sass);
    }
    arena_free(parser.scratch);
    return ok ? sass : nullptr;
}
