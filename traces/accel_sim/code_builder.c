#include "traces/accel_sim/code_builder.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "traces/accel_sim/line_reader.h"
#include "traces/accel_sim/scanner.h"
#include "traces/sass/decode/opcodes.h"
#include "traces/sass/decode/operands.h"
#include "traces/verifier.h"

/* A PC is relative to its function, so the PCs of a kernel and its callees overlap. Each additional
 * instruction text at one PC goes in an additional layer of slots. */
enum { PC_BITS = 24, LAYER_BITS = PC_BITS - 2, MAX_LAYERS = 256 };
enum { MAX_WORD_BYTES = 128, MAX_INSTRUCTIONS = 1 << 20 };

static const struct opcode_family {
    const char *names; /* each enclosed in spaces */
    enum memory_space space;
    enum opcode_handling handling;
} opcode_families[] = {
    { " LDG STG ATOMG REDG ", SPACE_GLOBAL, HANDLING_NORMAL },
    { " LDS STS ATOMS LDSM STSM ", SPACE_SHARED, HANDLING_NORMAL },
    { " LDL STL ", SPACE_LOCAL, HANDLING_NORMAL },
    { " LDGSTS ", SPACE_GLOBAL, HANDLING_TWO_LINES },
    { " EXIT ", SPACE_NONE, HANDLING_EXIT },
    { " HGMMA IGMMA BGMMA QGMMA UTMALDG UTMASTG UTMAPF UTMAREDG UBLKCP UBLKPF UBLKRED ", SPACE_NONE,
      HANDLING_OPAQUE_OPERANDS },
    { " REPLAY_START REPLAY_END ", SPACE_NONE, HANDLING_MARKER },
};

static struct opcode_family find_opcode_family(const char *mnemonic)
{
    const size_t length = strcspn(mnemonic, ".");
    char name[MAX_WORD_BYTES + 2] = " ";

    memcpy(name + 1, mnemonic, length);
    name[length + 1] = ' ';
    for (size_t i = 0; i < COUNT_OF(opcode_families); i++)
        if (strstr(opcode_families[i].names, name))
            return opcode_families[i];
    return (struct opcode_family){};
}

/* Code before sm_70 has a word of control bits before every few instructions. */
static uint32_t compute_slot(uint64_t architecture, uint64_t pc)
{
    if (architecture >= 70)
        return (uint32_t)(pc / SASS_INSTRUCTION_BYTES);
    return (uint32_t)(pc / 8 - pc / (architecture >= 50 ? 32 : 64));
}

/* Opcodes and registers both start with a capital. */
static bool read_name(const char **cursor, char *word)
{
    const char *end = *cursor;
    const size_t length = scan_word(&end);

    if (length >= MAX_WORD_BYTES || *(end - length) < 'A' || *(end - length) > 'Z' || !length)
        return false;
    memcpy(word, end - length, length);
    word[length] = '\0';
    *cursor = end;
    return true;
}

static bool read_registers(const char **cursor, struct sass_instruction *sass, struct error *err)
{
    const char *start = *cursor;
    char word[MAX_WORD_BYTES];
    uint64_t count;

    if (!scan_integer(cursor, &count) || count > (uint64_t)MAX_OPERANDS - sass->operand_count)
        return report_unexpected_text(start, "a count of registers, up to 10 in all", err);
    while (count-- > 0) {
        struct sass_operand *operand = &sass->operands[sass->operand_count++];

        start = *cursor;
        *operand = operand_parse(read_name(cursor, word) ? word : "");
        if (operand->kind != OPERAND_REGISTER && operand->kind != OPERAND_PREDICATE)
            return report_unexpected_text(start, "a register", err);
    }
    return true;
}

/* The trace lists only registers, so this synthesizes the operands that classification depends
 * on. */
static struct instruction classify_instruction(const char *mnemonic, struct sass_instruction *sass,
                                               bool has_addresses, const char *tail)
{
    struct sass_operand *first_source = &sass->operands[MIN(sass->result_count, MAX_OPERANDS - 1)];
    struct instruction instruction = {};
    uint64_t immediate = 0;

    for (int i = sass->operand_count; i < MAX_OPERANDS; i++)
        sass->operands[i].kind = OPERAND_FLOAT;
    if (has_addresses && first_source->kind == OPERAND_REGISTER) {
        first_source->kind = OPERAND_ADDRESS;
        first_source->word_count = strstr(mnemonic, ".E") ? 2 : 1;
    }
    if (strstr(mnemonic, "DEPBAR.LE") && scan_integer(&tail, &immediate)) {
        sass->operands[1] =
            (struct sass_operand){ .kind = OPERAND_INTEGER, .value = (int64_t)immediate };
        sass->operand_count = 2;
    }
    opcode_classify(mnemonic, sass, &instruction);
    /* The operand that commits a group is not listed, so each warpgroup MMA is its own group. */
    if (instruction.op == OP_WARPGROUP_MMA)
        instruction.op = OP_WARPGROUP_MMA_COMMIT;
    /* These operations cannot be modelled without operand values. */
    if (instruction.op == OP_MBARRIER || instruction_is_bulk(&instruction)) {
        instruction.op = OP_UNKNOWN;
        instruction.amount = instruction.bytes_per_lane = instruction.bypasses_l1 = 0;
    }
    instruction.control = (struct control_bits){ .write_scoreboard = NO_SCOREBOARD,
                                                 .read_scoreboard = NO_SCOREBOARD };
    if (instruction.bytes_per_lane)
        instruction.bytes_per_lane =
            (uint8_t)(1 << floor_log2(MIN(instruction.bytes_per_lane, TRACE_MAX_LANE_BYTES)));
    return instruction;
}

static struct imported_instruction *decode_instruction(struct code_builder *code, const char *text,
                                                       struct error *err)
{
    struct sass_instruction sass = { .has_explicit_result_count = true,
                                     .guard = operand_parse("PT") };
    char mnemonic[MAX_WORD_BYTES];
    const char *cursor = text;
    uint64_t width = 0;

    if (!read_registers(&cursor, &sass, err))
        return nullptr;
    sass.result_count = sass.operand_count;
    if (!(read_name(&cursor, mnemonic) || report_unexpected_text(cursor, "an opcode", err)) ||
        !read_registers(&cursor, &sass, err))
        return nullptr;

    const struct opcode_family family = find_opcode_family(mnemonic);
    if (family.handling < HANDLING_OPAQUE_OPERANDS && !scan_integer(&cursor, &width)) {
        report_unexpected_text(cursor, "the bytes per lane", err);
        return nullptr;
    }

    const struct instruction instruction = classify_instruction(mnemonic, &sass, width > 0, cursor);
    if (sass.is_untimed_mma) {
        error_set(err, "%s cannot be timed: the trace does not give the shape of this MMA",
                  mnemonic);
        return nullptr;
    }

    struct imported_instruction *decoded = ARENA_NEW(code->arena, struct imported_instruction, 1);
    *decoded = (struct imported_instruction){
        .text = arena_copy(code->arena, text, (size_t)(cursor - text), 1),
        .text_length = (uint32_t)(cursor - text),
        .id = (uint32_t)code->decoded_instructions.count,
        .space = family.space,
        .handling = family.handling,
        .has_addresses = width > 0,
        .accesses_memory = width > 0 && instruction.bytes_per_lane > 0 &&
                           instruction.op != OP_CONSTANT && instruction.op != OP_TEXTURE,
    };
    VEC_PUSH(code->arena, &code->decoded_instructions, decoded);
    VEC_PUSH(code->arena, &code->instructions, instruction);
    return decoded;
}

static bool matches_instruction(const struct imported_instruction *decoded, uint64_t pc,
                                const char *text)
{
    return decoded->pc == pc && strncmp(text, decoded->text, decoded->text_length) == 0 &&
           is_word_end(text[decoded->text_length]);
}

static struct imported_instruction *find_or_decode_instruction(struct code_builder *code,
                                                               uint64_t pc, const char *text,
                                                               struct error *err)
{
    const uint32_t slot = compute_slot(code->architecture, pc);
    const uint64_t first = hash_map_get(&code->id_by_slot, slot);
    struct imported_instruction *last = nullptr;
    uint32_t layer = 0;

    for (struct imported_instruction *known = first ? code->decoded_instructions.items[first - 1]
                                                    : nullptr;
         known; known = known->next_at_same_pc, layer++) {
        if (matches_instruction(known, pc, text))
            return known;
        last = known;
    }
    if (pc >> PC_BITS || layer == MAX_LAYERS ||
        code->decoded_instructions.count == MAX_INSTRUCTIONS) {
        error_set(err,
                  "exceeds a kernel's limits: PCs below 0x%x, %d instructions at one PC, %d in all",
                  1 << PC_BITS, MAX_LAYERS, MAX_INSTRUCTIONS);
        return nullptr;
    }

    struct imported_instruction *decoded = decode_instruction(code, text, err);
    if (!decoded)
        return nullptr;
    decoded->pc = pc;
    decoded->slot_index = layer << LAYER_BITS | slot;
    if (last)
        last->next_at_same_pc = decoded;
    else
        *hash_map_get_or_insert(code->arena, &code->id_by_slot, slot) = decoded->id + 1ULL;
    return decoded;
}

struct imported_instruction *code_builder_find_instruction(struct code_builder *code,
                                                           struct imported_instruction *previous,
                                                           uint64_t pc, const char **cursor,
                                                           struct error *err)
{
    const char *text = scan_spaces(*cursor);
    struct imported_instruction *decoded = previous ? previous->successor : nullptr;

    if (!decoded || !matches_instruction(decoded, pc, text))
        decoded = find_or_decode_instruction(code, pc, text, err);
    if (previous)
        previous->successor = decoded;
    *cursor = decoded ? text + decoded->text_length : text;
    return decoded;
}

static int compare_by_slot(const void *a, const void *b)
{
    return COMPARE((*(struct imported_instruction *const *)a)->slot_index,
                   (*(struct imported_instruction *const *)b)->slot_index);
}

static void copy_paths(const struct code_builder *code, const struct hash_map *index_by_slot,
                       struct arena *arena, struct kernel *kernel)
{
    kernel->path_count = (uint32_t)code->path_table.paths.count;
    kernel->paths =
        arena_copy(arena, code->path_table.paths.items, kernel->path_count, sizeof *kernel->paths);
    for (struct warp_path *path = kernel->paths; path < kernel->paths + kernel->path_count;
         path++) {
        path->steps = arena_copy(arena, path->steps, path->step_count, sizeof *path->steps);
        for (struct path_step *step = path->steps; step < path->steps + path->step_count; step++)
            if (step->kind != STEP_REPEAT)
                step->first = (uint32_t)hash_map_get(index_by_slot, step->first);
    }
}

/* A filler NOP represents each range that no warp executed, so that a branch over the range is
 * still a taken branch. IDLE_SLOT is in no map, so it resolves to the filler at index 0. */
const uint32_t *code_builder_finish(const struct code_builder *code, struct arena *arena,
                                    struct kernel *kernel)
{
    const struct instruction filler = { .op = OP_NOP,
                                        .control = { .write_scoreboard = NO_SCOREBOARD,
                                                     .read_scoreboard = NO_SCOREBOARD } };
    const size_t count = code->decoded_instructions.count;
    struct imported_instruction **sorted =
        arena_copy(code->arena, code->decoded_instructions.items, count, sizeof *sorted);
    struct instruction *instructions = ARENA_NEW(code->arena, struct instruction, 2 * count + 1);
    uint32_t *index_by_id = ARENA_NEW(code->arena, uint32_t, count);
    struct hash_map index_by_slot = {};
    uint32_t end = 0;

    qsort(sorted, count, sizeof *sorted, compare_by_slot);
    instructions[end++] = filler;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && sorted[i]->slot_index != sorted[i - 1]->slot_index + 1)
            instructions[end++] = filler;
        instructions[end] = code->instructions.items[sorted[i]->id];
        kernel->barrier_count |=
            instructions[end].op == OP_BARRIER || instructions[end].op == OP_BARRIER_ARRIVE;
        *hash_map_get_or_insert(code->arena, &index_by_slot, sorted[i]->slot_index) = end;
        index_by_id[sorted[i]->id] = end++;
    }
    kernel->code = arena_copy(arena, instructions, end, sizeof *instructions);
    kernel->instruction_count = end;
    copy_paths(code, &index_by_slot, arena, kernel);
    return index_by_id;
}
