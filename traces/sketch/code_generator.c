/* Generates code and paths from a sketch's items. In the simulator, an instruction waits for every
 * outstanding write to a register that it reads, so one register can represent all loads. With L
 * for LOAD_REGISTER and R for RESULT_REGISTER:
 *
 *                      reads           writes
 *     load             -               L
 *     dependent load   L, R            L
 *     arithmetic       L, its chain    R, its chain
 *     store, atomic    L, R            L, if it returns a value
 */
#include "base/arithmetic.h"
#include "traces/sketch/stages.h"

enum { LOAD_REGISTER = REG_GENERAL, RESULT_REGISTER, FIRST_CHAIN_REGISTER };

/* Longer runs of arithmetic become a repeat of about this many instructions. */
enum { UNROLLED_INSTRUCTION_COUNT = 64 };

struct sketch_compiler {
    struct arena *arena, *scratch;
    uint32_t thread_count;
    bool has_barrier;
    bool has_float_result; /* RESULT_REGISTER was last written by FP32 or FP64 arithmetic */
    VEC(struct instruction) code;
    access_pattern_list patterns;
    double line_count; /* lines that a block has requested so far */
};

/* The unrolled length is a multiple of chain_count, so that each iteration starts at the first
 * chain. */
static uint32_t get_code_length(const struct sketch_item *item)
{
    return item->kind == ITEM_ARITHMETIC
               ? MIN(item->count, round_up(UNROLLED_INSTRUCTION_COUNT, item->chain_count))
               : 1;
}

static struct instruction build_instruction(const struct sketch_item *item, uint32_t index)
{
    struct instruction instruction = {
        .op = item->op,
        .bytes_per_lane = item->bytes_per_lane,
        .control = { .write_scoreboard = NO_SCOREBOARD, .read_scoreboard = NO_SCOREBOARD },
    };

    if (item->kind == ITEM_ARITHMETIC) {
        const uint16_t chain = FIRST_CHAIN_REGISTER + index % item->chain_count;

        instruction.read_registers[instruction.read_count++] = LOAD_REGISTER;
        instruction.read_registers[instruction.read_count++] = chain;
        instruction.written_registers[instruction.write_count++] = chain;
        instruction.written_registers[instruction.write_count++] = RESULT_REGISTER;
    }
    if (item->kind == ITEM_MEMORY && (item->op != OP_LOAD || item->is_dependent)) {
        instruction.read_registers[instruction.read_count++] = LOAD_REGISTER;
        instruction.read_registers[instruction.read_count++] = RESULT_REGISTER;
    }
    if (item->op == OP_LOAD || item->op == OP_ATOMIC)
        instruction.written_registers[instruction.write_count++] = LOAD_REGISTER;
    return instruction;
}

static bool is_global_atomic(const struct sketch_item *item)
{
    return item->space == SPACE_GLOBAL && (item->op == OP_ATOMIC || item->op == OP_REDUCE);
}

static void add_access_pattern(struct sketch_compiler *compiler, const struct sketch_item *item,
                               double iteration_count)
{
    struct access_pattern pattern =
        access_pattern_create(item, iteration_count, compiler->thread_count);

    pattern.preceding_line_count = compiler->line_count;
    compiler->line_count += access_pattern_count_lines(&pattern);
    if (pattern.iteration_bytes > 0)
        VEC_PUSH(compiler->scratch, &compiler->patterns, pattern);
}

/* Returns the instruction count of one execution of `item`, which executes `iteration_count`
 * times. */
static double generate_item_code(struct sketch_compiler *compiler, struct sketch_item *item,
                                 double iteration_count)
{
    if (item->kind == ITEM_GROUP) {
        const double preceding_line_count = compiler->line_count;
        double issued_count = 0;

        for (size_t i = 0; i < item->item_count; i++)
            issued_count +=
                generate_item_code(compiler, &item->items[i], iteration_count * item->count);
        compiler->line_count += (compiler->line_count - preceding_line_count) * (item->count - 1);
        return issued_count * item->count;
    }
    item->first_instruction = compiler->code.count;
    for (uint32_t i = 0; i < get_code_length(item); i++) {
        struct instruction instruction = build_instruction(item, i);

        if (i == 0 && is_global_atomic(item) && compiler->has_float_result)
            instruction.amount = ATOMIC_FLOAT;
        VEC_PUSH(compiler->arena, &compiler->code, instruction);
    }
    if (item->kind == ITEM_ARITHMETIC)
        compiler->has_float_result = item->op == OP_FP32 || item->op == OP_FP64;
    if (item->kind == ITEM_MEMORY)
        add_access_pattern(compiler, item, iteration_count);
    compiler->has_barrier |= item->kind == ITEM_BARRIER;
    return item->count;
}

static void generate_body_code(struct sketch_compiler *compiler, struct sketch_item *body)
{
    double issued_count = 0;

    for (size_t i = 0; i < body->item_count; i++) {
        const size_t first_pattern = compiler->patterns.count;
        const double start = issued_count, preceding_line_count = compiler->line_count;

        issued_count += generate_item_code(compiler, &body->items[i], 1);
        for (size_t w = first_pattern; w < compiler->patterns.count; w++) {
            compiler->patterns.items[w].start_fraction = start;
            compiler->patterns.items[w].end_fraction = issued_count;
            compiler->patterns.items[w].loop_line_count =
                compiler->line_count - preceding_line_count;
        }
    }
    VEC_FOR_EACH (pattern, &compiler->patterns) {
        pattern->start_fraction /= issued_count;
        pattern->end_fraction /= issued_count;
    }
}

struct sketch_path_builder {
    struct arena *arena;
    int lane_count; /* of the warp */
    VEC(struct path_step) steps;
    size_t loop_start_index; /* step index across which runs must not merge */
};

static void add_run(struct sketch_path_builder *path, uint32_t first, uint32_t count)
{
    if (path->steps.count > path->loop_start_index) {
        struct path_step *last = &path->steps.items[path->steps.count - 1];

        if (last->kind == STEP_RUN && last->first + last->count == first) {
            last->count += count;
            return;
        }
    }
    VEC_PUSH(path->arena, &path->steps, (struct path_step){ STEP_RUN, first, count, 0 });
}

static void add_steps(struct sketch_path_builder *path, const struct sketch_item *item)
{
    const bool is_group = item->kind == ITEM_GROUP;
    const uint32_t length = get_code_length(item), iteration_count = item->count / length;
    const size_t start = path->steps.count;

    if (item->first_lane >= path->lane_count)
        return;
    if (iteration_count > 1)
        path->loop_start_index = start;
    for (size_t i = 0; i < item->item_count; i++)
        add_steps(path, &item->items[i]);
    if (!is_group)
        add_run(path, item->first_instruction, length);
    if (iteration_count > 1) {
        const struct path_step repeat = { STEP_REPEAT, path->steps.count - start, iteration_count,
                                          0 };

        VEC_PUSH(path->arena, &path->steps, repeat);
    }
    if (item->count % length)
        add_run(path, item->first_instruction, item->count % length);
}

static struct warp_path build_path(struct arena *arena, const struct sketch_item *body,
                                   int lane_count)
{
    struct sketch_path_builder path = { .arena = arena, .lane_count = lane_count };

    add_steps(&path, body);
    return (struct warp_path){ path.steps.items, path.steps.count };
}

/* A partial last warp has its own path if it has no lane on some side of a branch. */
static void add_paths(struct arena *arena, const struct sketch_item *body, struct kernel *kernel,
                      struct launch *launch)
{
    const uint32_t thread_count = launch_get_threads_per_block(launch),
                   warp_count = launch_get_warps_per_block(launch);
    struct warp_path *paths = ARENA_NEW(arena, struct warp_path, 2);

    paths[0] = build_path(arena, body, MIN(thread_count, WARP_LANES));
    paths[1] = build_path(arena, body, thread_count - (warp_count - 1) * WARP_LANES);

    const bool differs = path_count_instructions(&paths[0], 0, nullptr) !=
                         path_count_instructions(&paths[1], 0, nullptr);
    kernel->paths = paths;
    kernel->path_count = 1 + differs;
    launch->class_path_indices = ARENA_NEW(arena, uint32_t, warp_count);
    launch->class_path_indices[warp_count - 1] = differs;
    launch->class_count = 1;
    launch->block_class_map = ARENA_NEW(arena, uint32_t, 1);
    launch->block_class_map_length = 1;
}

access_pattern_list sketch_compile(struct arena *arena, struct arena *scratch,
                                   struct sketch_item *body, struct kernel *kernel,
                                   struct launch *launch)
{
    struct sketch_compiler compiler = { .arena = arena,
                                        .scratch = scratch,
                                        .thread_count = launch_get_threads_per_block(launch) };

    generate_body_code(&compiler, body);
    kernel->code = compiler.code.items;
    kernel->instruction_count = compiler.code.count;
    kernel->barrier_count = compiler.has_barrier;
    add_paths(arena, body, kernel, launch);
    return compiler.patterns;
}

/* Sums over all warps of a block. */
static double count_block_instructions(struct arena *scratch, const struct sketch_item *item,
                                       uint32_t thread_count)
{
    double total = 0;

    for (uint32_t first = 0; first < thread_count; first += WARP_LANES) {
        const struct warp_path path =
            build_path(scratch, item, (int)MIN(thread_count - first, (uint32_t)WARP_LANES));

        total += path_count_instructions(&path, 0, nullptr);
    }
    return total;
}

struct persistent_loop sketch_build_persistent_loop(struct arena *scratch,
                                                    const struct sketch_item *body,
                                                    const struct launch *launch)
{
    const double max_count = 0x1p62, block_count = (double)launch_get_block_count(launch);
    const struct sketch_item *loop = body;
    double max_instruction_count = 0;

    for (const struct sketch_item *item = body->items; item < body->items + body->item_count;
         item++) {
        const double item_instruction_count =
            item->kind == ITEM_GROUP && item->count > 1
                ? count_block_instructions(scratch, item, launch_get_threads_per_block(launch))
                : 0;

        loop = item_instruction_count > max_instruction_count ? item : loop;
        max_instruction_count = MAX(max_instruction_count, item_instruction_count);
    }
    return (struct persistent_loop){
        .entry_count = 1,
        .iteration_count = (int64_t)MIN(block_count * (double)loop->count, max_count),
        .instruction_count =
            (int64_t)MIN(block_count * count_block_instructions(
                                           scratch, loop, launch_get_threads_per_block(launch)),
                         max_count),
    };
}
