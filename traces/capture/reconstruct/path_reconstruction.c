#include "traces/capture/reconstruct/path_reconstruction.h"

#include "base/arithmetic.h"
#include "traces/capture/reconstruct/reconstruction_state.h"
#include "traces/sass/analysis/control_flow.h"
#include "traces/sass/execute/execute.h"

struct path_reconstructor *reconstructor_new(struct arena *arena,
                                             const struct reconstruction_options *options)
{
    struct path_reconstructor *reconstructor = ARENA_NEW(arena, struct path_reconstructor, 1);

    reconstructor->options = *options;
    reconstructor->reachability = reachability_new(arena, options->sass, options->is_in_log);
    reconstructor->branch_edges =
        ARENA_NEW(arena, struct branch_edges, options->sass->instruction_count);
    reconstructor->state.inputs = options->inputs;
    reconstructor->state.architecture = options->sass->architecture;
    return reconstructor;
}

void reconstructor_end_run(struct path_reconstructor *reconstructor, enum step_kind kind,
                           uint32_t end)
{
    const struct sass_function *sass = reconstructor->options.sass;

    path_builder_add_step(reconstructor->path_builder, kind, reconstructor->run_start_index,
                          end - reconstructor->run_start_index);
    reconstructor->instruction_count += end - reconstructor->run_start_index;
    for (uint32_t i = reconstructor->run_start_index; sass->needs_clocks && i < end; i++)
        reconstructor->cycles_since_event += MAX(sass->trace_code[i].control.stall_cycles,
                                                 reconstructor->options.warps_per_scheduler);
    reconstructor->run_start_index = end;
    reconstructor->path_builder->lane_bucket = LANE_BUCKET_NONE;
}

static void write_loaded_values(struct path_reconstructor *reconstructor,
                                const struct sass_instruction *instruction, uint32_t lanes)
{
    const struct sass_operand *result =
        &instruction->operands[instruction->operands[0].kind == OPERAND_PREDICATE];

    for (uint32_t word = 0, written = 0;
         word < reconstructor->access.value_word_count && written < result->word_count; word++) {
        struct lane_words *values = &reconstructor->access.values[word];

        if (instruction->skipped_word_mask >> word & 1)
            continue;
        if (instruction->types[0].kind == 'S')
            FOR_LANES (lane)
                values->lane_values[lane] =
                    (uint32_t)extend_from_type(values->lane_values[lane], instruction->types[0]);
        warp_state_write_word(&reconstructor->state, result, written++, values, lanes, ALL_LANES);
    }
}

static void record_request(struct path_reconstructor *reconstructor, uint32_t pc, uint32_t lanes)
{
    const uint32_t lane_bucket = get_lane_bucket(lanes);

    if (reconstructor->path_builder->lane_bucket != lane_bucket &&
        reconstructor->path_builder->lane_bucket != LANE_BUCKET_NONE)
        reconstructor_end_run(reconstructor, STEP_RUN, pc);
    reconstructor->path_builder->lane_bucket = lane_bucket;
    if (reconstructor->access.space == SPACE_GLOBAL)
        reconstructor->totals->global_bytes +=
            __builtin_popcount(lanes) * reconstructor->options.sass->trace_code[pc].bytes_per_lane;
    reconstructor->options.on_request(reconstructor->options.context, reconstructor->warp_index, pc,
                                      reconstructor->access.space, lanes,
                                      reconstructor->access.addresses);
}

/* The path run does not log spilled values, so reconstructor->frame models the stack frame. */
static void track_spill(struct path_reconstructor *reconstructor,
                        const struct sass_instruction *instruction, uint32_t lanes)
{
    const bool is_load = instruction->operands[0].kind != OPERAND_ADDRESS;
    const struct sass_operand *data = &instruction->operands[!is_load];
    const uint64_t first = (uint64_t)instruction->operands[is_load].value / 4;
    const bool is_word_sized = instruction->types[0].bit_count % 32 == 0;

    for (uint32_t word = 0; word < data->word_count && first + word < FRAME_WORD_COUNT; word++) {
        struct lane_words *slot = &reconstructor->stack_frame[first + word].values;
        uint32_t *slot_known_lanes = &reconstructor->stack_frame[first + word].known_lane_mask;
        uint32_t known_lanes = is_word_sized ? ALL_LANES : 0;
        struct lane_words scratch;

        if (is_load) {
            warp_state_write_word(&reconstructor->state, data, word, slot, lanes,
                                  known_lanes & *slot_known_lanes);
            continue;
        }

        const struct lane_words *values =
            warp_state_read_word(&reconstructor->state, data, word, &scratch, &known_lanes);
        FOR_EACH_LANE (lane, lanes)
            slot->lane_values[lane] = values->lane_values[lane];
        *slot_known_lanes = (*slot_known_lanes & ~lanes) | (known_lanes & lanes);
    }
}

/* Lanes that should have logged `instruction`, and did not, are resynchronized with the log. */
static void execute_logged_instruction(struct path_reconstructor *reconstructor,
                                       const struct sass_instruction *instruction,
                                       struct lane_group *group)
{
    const uint32_t pc = group->pc;
    const struct predicate_value guard =
        reconstructor_is_over_limit(reconstructor)
            ? (struct predicate_value){ 0, 0 }
            : warp_state_read_predicate(&reconstructor->state, &instruction->guard);
    const uint32_t matching_lanes =
        log_cursor_find_lanes(&reconstructor->cursor, group->lane_mask, pc);
    const uint32_t unlogged =
        log_cursor_find_lanes(&reconstructor->cursor, group->lane_mask, NO_EVENT);
    const uint32_t logged =
        matching_lanes &
        ~reconstructor_find_reaching_lanes(
            reconstructor, pc + 1, matching_lanes & guard.known_lane_mask & ~guard.true_lane_mask);
    uint32_t active = logged | (unlogged & (guard.true_lane_mask | ~guard.known_lane_mask));

    if (!reconstructor->options.is_in_log[pc]) {
        active |= group->lane_mask & guard.true_lane_mask;
    } else if (sass_is_guarded(instruction)) {
        reconstructor_set_guard(reconstructor, instruction, group->lane_mask & ~unlogged, logged);
    } else {
        reconstructor_resync_lanes(reconstructor, group->lane_mask & ~active);
        group->lane_mask = active;
    }
    if (instruction->is_in_path_slice)
        warp_state_invalidate_results(&reconstructor->state, instruction, active);
    if (instruction->is_spill && reconstructor->options.sync_ops)
        track_spill(reconstructor, instruction, active);
    if (logged) {
        reconstructor_consume_events(reconstructor, logged);
        reconstructor_track_waits(reconstructor, pc, logged);
        if (instruction->is_in_path_slice)
            write_loaded_values(reconstructor, instruction, logged);
        if (reconstructor->access.space != SPACE_NONE &&
            reconstructor->options.sass->trace_code[pc].bytes_per_lane)
            record_request(reconstructor, pc, logged);
    }
    reconstructor->totals->access_count += active != 0;
    if (active && instruction->operation == SASS_WARP_SYNC)
        reconstructor_record_barrier(reconstructor, pc, active);
    if (!active) {
        reconstructor_end_run(reconstructor, STEP_RUN, pc);
        reconstructor_end_run(reconstructor, STEP_MASKED, pc + 1);
    }
}

/* The log may have an instruction that the decoder does not classify as a memory access. Its events
 * must still be consumed, or the lanes would be resynchronized to it indefinitely. */
static void skip_events(struct path_reconstructor *reconstructor, const struct lane_group *group)
{
    const uint32_t matching_lanes =
        log_cursor_find_lanes(&reconstructor->cursor, group->lane_mask, group->pc);

    if (matching_lanes)
        reconstructor_consume_events(reconstructor, matching_lanes);
}

static void record_constant_request(struct path_reconstructor *reconstructor,
                                    const struct sass_instruction *instruction, uint32_t pc,
                                    uint32_t lanes)
{
    const struct sass_operand *source = &instruction->operands[1];

    lanes &= reconstructor->state.known_lane_masks[source->reg];
    FOR_EACH_LANE (lane, lanes)
        reconstructor->access.addresses[lane] =
            reconstructor->state.registers[source->reg].lane_values[lane] + (uint32_t)source->value;
    if (lanes)
        reconstructor->options.on_request(reconstructor->options.context, reconstructor->warp_index,
                                          pc, SPACE_CONSTANT, lanes,
                                          reconstructor->access.addresses);
}

static void execute_unlogged_instruction(struct path_reconstructor *reconstructor,
                                         const struct sass_instruction *instruction,
                                         const struct lane_group *group)
{
    const struct predicate_value guard =
        warp_state_read_predicate(&reconstructor->state, &instruction->guard);

    if (flow_is_indexed_constant_load(reconstructor->options.sass, group->pc))
        record_constant_request(reconstructor, instruction, group->pc,
                                group->lane_mask & guard.true_lane_mask);
    if (!instruction->is_in_path_slice)
        return;
    if (group->lane_mask & guard.true_lane_mask)
        execute_instruction(&reconstructor->state, instruction,
                            group->lane_mask & guard.true_lane_mask);
    if (group->lane_mask & ~guard.known_lane_mask)
        warp_state_invalidate_results(&reconstructor->state, instruction,
                                      group->lane_mask & ~guard.known_lane_mask);
}

/* Returns the lanes that a barrier or WARPSYNC reconverges. */
static uint32_t get_sync_lane_mask(const struct path_reconstructor *reconstructor,
                                   const struct sass_instruction *instruction,
                                   const struct lane_group *group)
{
    uint32_t known_lanes = ALL_LANES;
    struct lane_words scratch;

    if (instruction->is_logged || instruction->operand_count == 0)
        return ALL_LANES;

    const uint32_t lane = (uint32_t)__builtin_ctz(group->lane_mask);
    const uint32_t mask = warp_state_read_word(&reconstructor->state, &instruction->operands[0], 0,
                                               &scratch, &known_lanes)
                              ->lane_values[lane];
    return known_lanes >> lane & 1 ? mask : 0;
}

static uint32_t get_barrier_register(const struct sass_instruction *instruction)
{
    for (int i = 0; i < instruction->operand_count; i++)
        if (instruction->operands[i].kind == OPERAND_BARRIER_INDEX)
            return (uint32_t)instruction->operands[i].value;
    return 0;
}

/* The lanes of a recursive function split at times that the code does not determine, so they are
 * grouped as in the log: each of `lanes` waits at `pc` for the other lanes of its next event.
 * Returns the lanes that have no next event. */
static uint32_t regroup_by_event(struct path_reconstructor *reconstructor, uint32_t pc,
                                 uint32_t lanes)
{
    const uint32_t unlogged_lanes = log_cursor_find_lanes(&reconstructor->cursor, lanes, NO_EVENT);

    for (lanes &= ~unlogged_lanes; lanes;) {
        const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        const struct lane_group group = {
            .pc = pc,
            .lane_mask = log_cursor_find_same_event_lanes(&reconstructor->cursor, lanes, lane),
            .barrier_index = NO_CONVERGENCE_BARRIER,
            .awaited_lane_mask = log_cursor_get_event_lanes(&reconstructor->cursor, lane),
        };

        convergence_suspend_group(&reconstructor->convergence, group);
        lanes &= ~group.lane_mask;
    }
    return unlogged_lanes;
}

/* Executes a branch or a convergence barrier instruction. Returns whether `group` continues at the
 * next instruction. */
static bool execute_control_flow(struct path_reconstructor *reconstructor,
                                 const struct sass_instruction *instruction,
                                 struct lane_group *group)
{
    struct convergence_state *convergence = &reconstructor->convergence;
    const enum sass_operation operation = instruction->operation;

    if (operation == SASS_CONVERGENCE_SETUP) {
        convergence_open_barrier(convergence, group->pc, get_barrier_register(instruction),
                                 group->lane_mask);
        return true;
    }

    const bool uses_barrier = operation == SASS_CONVERGENCE_BREAK ||
                              operation == SASS_CONVERGENCE_SYNC ||
                              operation == SASS_CONVERGENCE_SAVE;
    const int barrier_index =
        uses_barrier ? convergence_find_barrier(convergence, get_barrier_register(instruction),
                                                group->lane_mask)
                     : NO_CONVERGENCE_BARRIER;
    if (operation == SASS_CONVERGENCE_SAVE) {
        if (barrier_index != NO_CONVERGENCE_BARRIER)
            convergence_save_barrier(convergence, barrier_index);
        return true;
    }
    if (operation == SASS_CONVERGENCE_BREAK) {
        const struct predicate_value condition =
            reconstructor_read_condition(reconstructor, instruction);

        if (barrier_index != NO_CONVERGENCE_BARRIER)
            convergence->barriers[barrier_index].lane_mask &=
                ~(group->lane_mask & condition.true_lane_mask);
        return true;
    }

    reconstructor_end_run(reconstructor, STEP_RUN, group->pc + 1);
    if (operation == SASS_CONVERGENCE_SYNC) {
        path_builder_end_iteration(
            reconstructor->path_builder,
            reconstructor->path_builder->steps.items[reconstructor->path_builder->steps.count - 1]
                .first);
        if (reconstructor->options.sass->has_recursion)
            group->lane_mask = regroup_by_event(reconstructor, group->pc + 1, group->lane_mask);
        convergence_suspend_group(convergence,
                                  (struct lane_group){ .pc = group->pc + 1,
                                                       .lane_mask = group->lane_mask,
                                                       .barrier_index = barrier_index });
    } else {
        reconstructor_resolve_branch(reconstructor, instruction, group);
    }
    return false;
}

/* Executes `group` until it branches, blocks or exits. */
static void run_group(struct path_reconstructor *reconstructor, struct lane_group group)
{
    const struct sass_function *sass = reconstructor->options.sass;

    reconstructor->run_start_index = group.pc;
    reconstructor->path_builder->lane_bucket = LANE_BUCKET_NONE;
    for (; group.pc < sass->instruction_count && group.lane_mask;
         group.pc++, group.awaited_lane_mask = 0) {
        const struct sass_instruction *instruction = &sass->code[group.pc];

        if (reachability_is_jump_target(reconstructor->reachability, group.pc))
            reconstructor_end_run(reconstructor, STEP_RUN, group.pc);
        if (sass->has_recursion && instruction->is_spill && !group.awaited_lane_mask) {
            reconstructor_end_run(reconstructor, STEP_RUN, group.pc);
            group.lane_mask = regroup_by_event(reconstructor, group.pc, group.lane_mask);
            if (!group.lane_mask)
                return;
        }
        if (instruction->operation == SASS_WARP_SYNC && !group.awaited_lane_mask) {
            group.awaited_lane_mask = get_sync_lane_mask(reconstructor, instruction, &group);
            if (group.awaited_lane_mask & reconstructor->convergence.live_lane_mask &
                ~group.lane_mask) {
                reconstructor_end_run(reconstructor, STEP_RUN, group.pc);
                convergence_suspend_group(&reconstructor->convergence, group);
                return;
            }
        }
        if (reconstructor->pending_test_count)
            reconstructor_retire_tests(reconstructor, group.pc);
        if (reconstructor->options.is_in_log[group.pc] && !instruction->is_logged &&
            instruction->operation != SASS_EXIT)
            skip_events(reconstructor, &group);
        if (instruction->is_logged)
            execute_logged_instruction(reconstructor, instruction, &group);
        else if (sass_is_sync_op(instruction))
            reconstructor_execute_sync_op(reconstructor, instruction, &group);
        else if (instruction->is_warpgroup_arrive)
            reconstructor_sync_warpgroup(reconstructor, group.pc);
        else if (instruction->operation < FIRST_FLOW_OPERATION)
            execute_unlogged_instruction(reconstructor, instruction, &group);
        else if (instruction->operation != SASS_WARP_SYNC &&
                 !execute_control_flow(reconstructor, instruction, &group))
            return;
    }
    reconstructor_end_run(reconstructor, STEP_RUN, group.pc);
    reconstructor->convergence.live_lane_mask &= ~group.lane_mask;
}

void reconstruct_warp(struct path_reconstructor *reconstructor, uint32_t block, uint32_t warp,
                      const struct warp_log *log, struct path_builder *path,
                      struct reconstruction_totals *totals)
{
    const uint32_t *size = reconstructor->options.inputs->block;
    const uint32_t thread_count =
        MIN(size[0] * size[1] * size[2] - warp * WARP_LANES, (uint32_t)WARP_LANES);
    const uint32_t lanes = ALL_LANES >> (WARP_LANES - thread_count);
    struct lane_group group;

    warp_state_reset(&reconstructor->state, block, warp);
    log_cursor_reset(&reconstructor->cursor, log, lanes);
    reconstructor->convergence.live_lane_mask = lanes;
    reconstructor->convergence.barrier_count = 0;
    reconstructor->log_version++;
    reconstructor->wait_state = (struct inter_block_wait_state){};
    reconstructor->pending_test_count = 0;
    reconstructor->next_sync_op_index = 0;
    for (int i = 0; i < FRAME_WORD_COUNT; i++)
        reconstructor->stack_frame[i].known_lane_mask = ALL_LANES; /* as for general registers */
    path->has_mbarrier_rings = reconstructor->options.sync_ops != nullptr;
    reconstructor->warp_index = warp;
    reconstructor->path_builder = path;
    reconstructor->totals = totals;
    reconstructor->instruction_count = reconstructor->cycles_since_event = 0;

    convergence_suspend_group(
        &reconstructor->convergence,
        (struct lane_group){ .lane_mask = lanes, .barrier_index = NO_CONVERGENCE_BARRIER });
    while (convergence_pop_group(&reconstructor->convergence, &group))
        run_group(reconstructor, group);
    totals->instruction_count += reconstructor->instruction_count;
    totals->is_inferred |= reconstructor_is_over_limit(reconstructor);
}
