#include "traces/sass/analysis/grid_stride_loops.h"

#include <string.h>

#include "base/arithmetic.h"
#include "traces/sass/analysis/control_flow.h"
#include "traces/sass/decode/register_lists.h"

/* The taint bits: the inputs that a value depends on. */
enum {
    TAINT_GRID_SIZE = 1,
    TAINT_BLOCK_INDEX = 2,
    TAINT_WORK_COUNTER = 4,
    TAINT_GRID_STRIDE = TAINT_GRID_SIZE | TAINT_BLOCK_INDEX
};

enum { MAX_NESTING_DEPTH = 4 };

struct register_taints {
    uint8_t taint_masks[REG_COUNT];
};

struct loop_finder {
    struct arena *arena;
    const struct loop_search_input *search_input;
    const struct sass_function *sass;
    struct warp_state *state;
    bool *was_executed, *is_work_counter;
    struct register_taints *entry_taints; /* before each instruction */
    uint8_t shared_memory_taint;
    struct grid_stride_loops *loops;
};

static uint32_t count_successors(const struct sass_instruction *instruction)
{
    return instruction->target_count + flow_can_fall_through(instruction);
}

/* May return instruction_count, as the successor of the last instruction. */
static uint32_t get_successor(const struct sass_function *sass, uint32_t index,
                              uint32_t successor_index)
{
    const struct sass_instruction *instruction = &sass->code[index];

    return successor_index < instruction->target_count
               ? instruction->target_indices[successor_index]
               : index + 1;
}

#define EACH_SUCCESSOR(next, sass, index)                                                          \
    for (uint32_t which = 0, next; which < count_successors(&(sass)->code[index]) &&               \
                                   ((next) = get_successor(sass, index, which), true);             \
         which++)

/* The extra element, which stays false, is for the successor of the last instruction. */
static bool *new_instruction_set(const struct loop_finder *finder)
{
    return ARENA_NEW(finder->arena, bool, finder->sass->instruction_count + 1);
}

/* Adds to `set` every instruction of `region` that is reachable from `set` if `is_forward`, and
 * otherwise every one from which `set` is reachable. */
static void add_reachable_instructions(const struct sass_function *sass, const bool *region,
                                       bool is_forward, bool *set)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < sass->instruction_count; i++) {
            const uint32_t index = is_forward ? i : sass->instruction_count - 1 - i;

            if (!region[index] || set[index] != is_forward)
                continue;
            EACH_SUCCESSOR (next, sass, index)
                if (region[next] && set[next] != is_forward)
                    changed = set[index] = set[next] = true;
        }
    }
}

/* Returns the body of the next outermost loop in `region` and adds it to `visited`, or returns NULL
 * if all loops are visited. */
static bool *find_next_loop(const struct loop_finder *finder, const bool *region, bool *visited)
{
    const struct sass_function *sass = finder->sass;

    for (uint32_t index = 0; index < sass->instruction_count; index++)
        EACH_SUCCESSOR (head, sass, index) {
            if (head > index || !region[index] || !region[head] || visited[index])
                continue;

            bool *reached = new_instruction_set(finder);
            reached[head] = true;
            add_reachable_instructions(sass, region, true, reached);
            if (!reached[index])
                continue;

            bool *body = new_instruction_set(finder);
            body[index] = true;
            add_reachable_instructions(sass, reached, false, body);
            for (uint32_t i = 0; i < sass->instruction_count; i++)
                visited[i] |= body[i];
            return body;
        }
    return nullptr;
}

static bool is_global_counter_atomic(const struct loop_finder *finder, uint32_t index)
{
    const struct instruction *trace_instruction = &finder->sass->trace_code[index];

    return trace_instruction->op == OP_ATOMIC && trace_instruction->amount != ATOMIC_FLOAT &&
           finder->sass->code[index].is_in_path_slice &&
           !finder->sass->code[index].is_atomic_swap &&
           finder->search_input->spaces[index] == SPACE_GLOBAL;
}

/* A work counter is a global atomic that is in a loop or leads to such an atomic: a block may fetch
 * its first work item before the loop that fetches the others. */
static void find_work_counters(const struct loop_finder *finder, const bool *code)
{
    bool *found = new_instruction_set(finder);

    while (find_next_loop(finder, code, found))
        ;
    for (uint32_t i = 0; i < finder->sass->instruction_count; i++)
        found[i] &= is_global_counter_atomic(finder, i);
    add_reachable_instructions(finder->sass, code, false, found);
    for (uint32_t i = 0; i < finder->sass->instruction_count; i++)
        finder->is_work_counter[i] = found[i] && is_global_counter_atomic(finder, i);
}

/* Whether `value` is the grid's block count, cluster count or size along one axis. */
static bool is_grid_size(const struct launch_inputs *inputs, uint32_t value)
{
    uint64_t block_count = 1, cluster_count = 1;
    bool found = false;

    for (int axis = 0; axis < 3; axis++) {
        block_count *= inputs->grid[axis];
        cluster_count *= inputs->grid[axis] / MAX(inputs->cluster[axis], 1U);
        found |= value == inputs->grid[axis];
    }
    /* Small values match unrelated parameters by coincidence. */
    return value > MAX_CLUSTER_BLOCKS / 2 &&
           (found || value == block_count || value == cluster_count);
}

static uint8_t get_operand_taint(const struct loop_finder *finder,
                                 const struct sass_operand *operand)
{
    if (operand->kind == OPERAND_SPECIAL)
        return operand->value >= SPECIAL_BLOCK_X && operand->value < SPECIAL_LANE
                   ? TAINT_BLOCK_INDEX
                   : 0;
    if (operand->kind != OPERAND_CONSTANT || operand->constant_bank != 0 ||
        operand->reg != REG_ZERO)
        return 0;

    uint32_t known_lanes = ALL_LANES;
    struct lane_words scratch;
    const uint32_t value =
        warp_state_read_word(finder->state, operand, 0, &scratch, &known_lanes)->lane_values[0];
    return known_lanes && is_grid_size(finder->search_input->inputs, value) ? TAINT_GRID_SIZE : 0;
}

static uint8_t get_source_taint(const struct loop_finder *finder, uint32_t index)
{
    const struct sass_instruction *instruction = &finder->sass->code[index];
    const struct register_list reads = sass_get_read_registers(instruction);
    uint8_t taint = 0;

    for (int i = 0; i < reads.count; i++)
        taint |= finder->entry_taints[index].taint_masks[reads.items[i]];
    for (int i = instruction->result_count; i < instruction->operand_count; i++)
        taint |= get_operand_taint(finder, &instruction->operands[i]);
    return taint;
}

/* The taint of an address propagates to neither loaded nor stored data. */
static uint8_t compute_result_taint(struct loop_finder *finder, uint32_t index)
{
    const struct sass_instruction *instruction = &finder->sass->code[index];
    const enum op_class op = finder->sass->trace_code[index].op;
    const bool is_shared = finder->search_input->spaces[index] == SPACE_SHARED;

    if (finder->is_work_counter[index])
        return TAINT_WORK_COUNTER;
    for (int i = 0; op == OP_STORE && is_shared && i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == OPERAND_REGISTER)
            finder->shared_memory_taint |=
                finder->entry_taints[index].taint_masks[instruction->operands[i].reg];
    if (op == OP_LOAD || op == OP_ATOMIC || op == OP_TEXTURE || op == OP_MBARRIER)
        return is_shared && op == OP_LOAD ? finder->shared_memory_taint : 0;
    return get_source_taint(finder, index);
}

/* Returns whether the taint of any successor changed. */
static bool propagate_instruction_taint(struct loop_finder *finder, uint32_t index)
{
    const struct sass_instruction *instruction = &finder->sass->code[index];
    const struct register_list writes = sass_get_written_registers(instruction);
    const uint8_t taint = compute_result_taint(finder, index);
    struct register_taints taints_out = finder->entry_taints[index];
    uint8_t added = 0;

    for (int i = 0; i < writes.count; i++)
        taints_out.taint_masks[writes.items[i]] =
            taint | (sass_is_guarded(instruction) ? taints_out.taint_masks[writes.items[i]] : 0);
    EACH_SUCCESSOR (next, finder->sass, index) {
        struct register_taints *successor_taints = &finder->entry_taints[next];

        for (int reg = 0; reg < REG_COUNT; reg++) {
            added |= taints_out.taint_masks[reg] & ~successor_taints->taint_masks[reg];
            successor_taints->taint_masks[reg] |= taints_out.taint_masks[reg];
        }
    }
    return added != 0;
}

static void propagate_taints(struct loop_finder *finder, const bool *code)
{
    for (bool changed = true; changed;) {
        const uint8_t shared_memory_taint = finder->shared_memory_taint;

        changed = false;
        for (uint32_t i = 0; i < finder->sass->instruction_count; i++)
            changed |= code[i] && propagate_instruction_taint(finder, i);
        changed |= finder->shared_memory_taint != shared_memory_taint;
    }
}

static bool *find_loop_exits(const struct loop_finder *finder, const bool *body)
{
    bool *exits = new_instruction_set(finder);

    for (uint32_t i = 0; i < finder->sass->instruction_count; i++) {
        exits[i] = body[i] && finder->sass->code[i].operation == SASS_EXIT;
        EACH_SUCCESSOR (next, finder->sass, i)
            exits[i] |= body[i] && !body[next] && finder->was_executed[next];
    }
    return exits;
}

static bool *find_loop_entries(const struct loop_finder *finder, const bool *body)
{
    bool *entries = new_instruction_set(finder);

    entries[0] = body[0];
    for (uint32_t i = 0; i < finder->sass->instruction_count; i++)
        EACH_SUCCESSOR (next, finder->sass, i)
            entries[next] |= finder->was_executed[i] && !body[i] && body[next];
    return entries;
}

static bool *subtract_set(const struct loop_finder *finder, const bool *set, const bool *excluded)
{
    bool *difference = new_instruction_set(finder);

    for (uint32_t i = 0; i < finder->sass->instruction_count; i++)
        difference[i] = set[i] && !excluded[i];
    return difference;
}

static void search_region(struct loop_finder *finder, const bool *region,
                          const bool *outer_exit_tests, int depth)
{
    bool *visited = new_instruction_set(finder);

    for (const bool *body; (body = find_next_loop(finder, region, visited));) {
        const bool *exits = find_loop_exits(finder, body);
        bool *entries = find_loop_entries(finder, body);
        bool *exit_tests = new_instruction_set(finder);
        uint8_t loop_taint = 0;

        for (uint32_t i = 0; i < finder->sass->instruction_count; i++) {
            const uint8_t taint = exits[i] ? get_source_taint(finder, i) : 0;

            exit_tests[i] =
                taint & TAINT_WORK_COUNTER || (taint & TAINT_GRID_STRIDE) == TAINT_GRID_STRIDE;
            loop_taint |= exit_tests[i] ? taint : 0;
        }
        if (loop_taint) {
            add_reachable_instructions(finder->sass, subtract_set(finder, body, exit_tests), true,
                                       entries);
            VEC_PUSH(finder->arena, &finder->loops->entries,
                     (struct grid_stride_loop){ body, exit_tests, entries, outer_exit_tests,
                                                loop_taint & TAINT_WORK_COUNTER });
        } else if (depth < MAX_NESTING_DEPTH) {
            search_region(finder, subtract_set(finder, body, entries), exits, depth + 1);
        }
    }
}

struct grid_stride_loops grid_stride_loops_find(struct arena *arena,
                                                const struct loop_search_input *search)
{
    const struct sass_function *sass = search->sass;
    struct grid_stride_loops loops = {};
    struct loop_finder finder = {
        .arena = arena,
        .search_input = search,
        .sass = sass,
        .state = ARENA_NEW(arena, struct warp_state, 1),
        .entry_taints = ARENA_NEW(arena, struct register_taints, sass->instruction_count + 1),
        .loops = &loops,
    };
    bool *code = new_instruction_set(&finder);

    finder.was_executed =
        memcpy(new_instruction_set(&finder), search->was_executed, sass->instruction_count);
    /* A return's successors are all call sites, which would make a false loop of the code between
     * them. Returns that never executed, mostly of slow paths, are therefore excluded. */
    for (uint32_t i = 0; i < sass->instruction_count; i++)
        code[i] = search->was_executed[i] || sass->code[i].operation != SASS_RETURN;
    finder.state->inputs = search->inputs;
    finder.state->architecture = sass->architecture;
    loops.is_work_counter = finder.is_work_counter = new_instruction_set(&finder);
    find_work_counters(&finder, code);
    propagate_taints(&finder, code);
    search_region(&finder, code, nullptr, 1);
    return loops;
}
