/* Resolves each lane's successor at a jump, return or exit, by the rules in
 * path_reconstruction.h. */
#include "traces/capture/reconstruct/reconstruction_state.h"
#include "traces/sass/analysis/control_flow.h"

/* The max cycles that entering and leaving the instrumentation adds between two events. */
enum { PATCH_CYCLES = 2000 };

static void suspend_lanes(struct path_reconstructor *reconstructor, uint32_t pc, uint32_t lanes)
{
    convergence_suspend_group(&reconstructor->convergence,
                              (struct lane_group){ .pc = pc,
                                                   .lane_mask = lanes,
                                                   .barrier_index = NO_CONVERGENCE_BARRIER });
}

void reconstructor_resync_lanes(struct path_reconstructor *reconstructor, uint32_t lanes)
{
    reconstructor->totals->resync_count += lanes != 0;
    while (lanes) {
        const uint32_t event = reconstructor->cursor.next_pcs[__builtin_ctz(lanes)];
        const uint32_t same_event_lanes =
            log_cursor_find_lanes(&reconstructor->cursor, lanes, event);

        if (event == NO_EVENT)
            reconstructor->convergence.live_lane_mask &= ~same_event_lanes;
        else
            suspend_lanes(reconstructor, event, same_event_lanes);
        lanes &= ~same_event_lanes;
    }
}

void reconstructor_consume_events(struct path_reconstructor *reconstructor, uint32_t lanes)
{
    log_cursor_consume(&reconstructor->cursor, lanes, &reconstructor->access);
    reconstructor->log_version++;
    reconstructor->cycles_since_event = 0;
}

uint32_t reconstructor_find_reaching_lanes(struct path_reconstructor *reconstructor, uint32_t from,
                                           uint32_t lanes)
{
    uint32_t reaching = 0;

    while (lanes) {
        const uint32_t event = reconstructor->cursor.next_pcs[__builtin_ctz(lanes)];
        const uint32_t same_event_lanes =
            log_cursor_find_lanes(&reconstructor->cursor, lanes, event);

        reaching |=
            reachability_get_distance(reconstructor->reachability, from, event) != UNREACHABLE
                ? same_event_lanes
                : 0;
        lanes &= ~same_event_lanes;
    }
    return reaching;
}

struct predicate_value reconstructor_read_condition(const struct path_reconstructor *reconstructor,
                                                    const struct sass_instruction *instruction)
{
    const struct sass_operand *condition_operand = flow_get_condition(instruction);
    const struct predicate_value guard =
        warp_state_read_predicate(&reconstructor->state, &instruction->guard);

    if (reconstructor_is_over_limit(reconstructor))
        return (struct predicate_value){ 0, 0 };
    /* BRA.DIV is taken only if the warp is diverged where the program declared it converged. */
    if (sass_has_modifier(instruction, MOD_DIV))
        return (struct predicate_value){ 0, ALL_LANES };
    if (!condition_operand)
        return guard;

    const struct predicate_value other =
        warp_state_read_predicate(&reconstructor->state, condition_operand);
    return (struct predicate_value){ guard.true_lane_mask & other.true_lane_mask,
                                     (guard.known_lane_mask & other.known_lane_mask) |
                                         (guard.known_lane_mask & ~guard.true_lane_mask) |
                                         (other.known_lane_mask & ~other.true_lane_mask) };
}

void reconstructor_set_guard(struct path_reconstructor *reconstructor,
                             const struct sass_instruction *instruction, uint32_t lanes,
                             uint32_t true_lanes)
{
    warp_state_write_predicate(
        &reconstructor->state, &instruction->guard,
        (struct predicate_value){ instruction->guard.is_inverted ? ~true_lanes : true_lanes,
                                  ALL_LANES },
        lanes);
}

/* Applies rules 3 and 4, and returns the subset of `lanes` that takes the jump. */
static uint32_t infer_taken_lanes(struct path_reconstructor *reconstructor, uint32_t pc,
                                  uint32_t target, uint32_t lanes)
{
    const bool is_backward = target <= pc;
    const bool decides_loop =
        is_backward || reachability_has_loop(reconstructor->reachability, pc + 1, target);
    /* Elapsed cycles do not measure the work of a warp that may have waited at an mbarrier. */
    const bool may_wait = reconstructor->options.sass->has_sync_ops;
    const bool uses_clock =
        decides_loop && !may_wait && !reconstructor->options.sass->code[pc].ends_remainder_loop;
    uint32_t taken_lanes = 0;

    reconstructor->totals->is_inferred |=
        decides_loop && !(may_wait && reconstructor->branch_edges[pc].was_decided_by_log);
    FOR_EACH_LANE (lane, lanes) {
        const uint32_t event = reconstructor->cursor.next_pcs[lane];
        const bool has_time = reconstructor->cycles_since_event + PATCH_CYCLES <
                                  log_cursor_get_cycles_to_next(&reconstructor->cursor, lane) &&
                              !reconstructor_is_over_limit(reconstructor);
        const bool is_target_nearer =
            reachability_get_distance(reconstructor->reachability, target, event) <
            reachability_get_distance(reconstructor->reachability, pc + 1, event);

        taken_lanes |= (uint32_t)(uses_clock && has_time ? is_backward : is_target_nearer) << lane;
    }
    return taken_lanes;
}

/* Whether the branch condition is the same in all lanes of a group. */
static bool is_uniform(const struct sass_instruction *instruction)
{
    const struct sass_operand *condition = flow_get_condition(instruction);

    return !sass_is_guarded(instruction) && condition && condition->reg >= REG_UNIFORM_PREDICATE;
}

/* Splits `group` between the jump's target and the next instruction. */
static void resolve_jump(struct path_reconstructor *reconstructor,
                         const struct sass_instruction *instruction, const struct lane_group *group)
{
    const uint32_t pc = group->pc;
    const uint32_t target = instruction->target_indices[0];
    struct branch_edges *edges = &reconstructor->branch_edges[pc];

    if (edges->log_version != reconstructor->log_version) {
        const uint32_t live = reconstructor->convergence.live_lane_mask;

        edges->log_version = reconstructor->log_version;
        edges->target_lane_mask = reconstructor_find_reaching_lanes(reconstructor, target, live);
        edges->fall_through_lane_mask =
            flow_can_fall_through(instruction)
                ? reconstructor_find_reaching_lanes(reconstructor, pc + 1, live)
                : 0;
    }

    struct predicate_value condition = reconstructor_read_condition(reconstructor, instruction);
    if (sass_has_modifier(instruction, MOD_ANY) && condition.true_lane_mask & group->lane_mask)
        condition = (struct predicate_value){ ALL_LANES, ALL_LANES };

    const uint32_t unconstrained_lanes =
        group->lane_mask & edges->target_lane_mask & edges->fall_through_lane_mask;
    const uint32_t forced_lanes =
        group->lane_mask & (edges->target_lane_mask ^ edges->fall_through_lane_mask);
    uint32_t taken_lanes =
        (forced_lanes & edges->target_lane_mask) | (unconstrained_lanes & condition.true_lane_mask);

    edges->was_decided_by_log |= forced_lanes != 0;
    if (forced_lanes && is_uniform(instruction))
        taken_lanes = forced_lanes & edges->target_lane_mask ? taken_lanes | unconstrained_lanes
                                                             : taken_lanes & ~unconstrained_lanes;
    else if (unconstrained_lanes & ~condition.known_lane_mask)
        taken_lanes |= infer_taken_lanes(reconstructor, pc, target,
                                         unconstrained_lanes & ~condition.known_lane_mask);
    if (!flow_get_condition(instruction) && !instruction->modifier_mask &&
        forced_lanes & (~condition.known_lane_mask | (taken_lanes ^ condition.true_lane_mask)))
        reconstructor_set_guard(reconstructor, instruction, forced_lanes, taken_lanes);
    if (target <= pc)
        path_builder_end_iteration(reconstructor->path_builder, target);
    reconstructor_resync_lanes(reconstructor,
                               group->lane_mask & ~(unconstrained_lanes | forced_lanes));
    suspend_lanes(reconstructor, target, taken_lanes);
    suspend_lanes(reconstructor, pc + 1, (unconstrained_lanes | forced_lanes) & ~taken_lanes);
}

/* A return goes to the byte offset in its register. For an indirect jump that offset is relative to
 * the next instruction. Either is issued once per distinct destination. */
static void resolve_indirect_jump(struct path_reconstructor *reconstructor,
                                  const struct sass_instruction *instruction,
                                  const struct lane_group *group)
{
    const uint32_t base =
        instruction->operation == SASS_RETURN
            ? 0
            : (group->pc + 1) * SASS_INSTRUCTION_BYTES + (uint32_t)instruction->operands[1].value;
    const struct predicate_value guard =
        warp_state_read_predicate(&reconstructor->state, &instruction->guard);
    uint32_t known_lanes = reconstructor_is_over_limit(reconstructor) ? 0 : ALL_LANES;
    struct lane_words scratch;
    const struct lane_words *offsets = warp_state_read_word(
        &reconstructor->state, &instruction->operands[0], 0, &scratch, &known_lanes);
    uint32_t remaining_lanes = group->lane_mask & (guard.true_lane_mask | ~guard.known_lane_mask);
    int destination_count = 0;

    suspend_lanes(reconstructor, group->pc + 1, group->lane_mask & ~remaining_lanes);
    for (uint32_t i = 0; i < instruction->target_count; i++) {
        uint32_t target_lanes = 0;

        FOR_EACH_LANE (lane, remaining_lanes & known_lanes)
            target_lanes |= (uint32_t)(offsets->lane_values[lane] + base ==
                                       instruction->target_indices[i] * SASS_INSTRUCTION_BYTES)
                            << lane;
        target_lanes = reconstructor_find_reaching_lanes(
            reconstructor, instruction->target_indices[i], target_lanes);
        suspend_lanes(reconstructor, instruction->target_indices[i], target_lanes);
        destination_count += target_lanes != 0;
        remaining_lanes &= ~target_lanes;
    }
    while (remaining_lanes) {
        const uint32_t event = reconstructor->cursor.next_pcs[__builtin_ctz(remaining_lanes)];
        const uint32_t same_event_lanes =
            log_cursor_find_lanes(&reconstructor->cursor, remaining_lanes, event);
        uint32_t nearest = instruction->target_indices[0];

        for (uint32_t i = 1; i < instruction->target_count; i++)
            if (reachability_get_distance(reconstructor->reachability,
                                          instruction->target_indices[i], event) <
                reachability_get_distance(reconstructor->reachability, nearest, event))
                nearest = instruction->target_indices[i];
        if (reachability_get_distance(reconstructor->reachability, nearest, event) == UNREACHABLE)
            reconstructor_resync_lanes(reconstructor, same_event_lanes);
        else
            suspend_lanes(reconstructor, nearest, same_event_lanes);
        remaining_lanes &= ~same_event_lanes;
    }
    for (; destination_count > 1; destination_count--) {
        reconstructor->run_start_index = group->pc;
        reconstructor_end_run(reconstructor, STEP_RUN, group->pc + 1);
    }
}

static void resolve_exit(struct path_reconstructor *reconstructor,
                         const struct sass_instruction *instruction, const struct lane_group *group)
{
    const struct predicate_value condition =
        reconstructor_read_condition(reconstructor, instruction);
    const uint32_t logged =
        log_cursor_find_lanes(&reconstructor->cursor, group->lane_mask, group->pc);
    const uint32_t unlogged =
        log_cursor_find_lanes(&reconstructor->cursor, group->lane_mask, NO_EVENT);
    const bool can_fall_through = flow_can_fall_through(instruction);
    const uint32_t continuing_lanes = condition.known_lane_mask & ~condition.true_lane_mask;
    /* In a loop, a lane may skip its logged exit several times before taking it. */
    const uint32_t deferred_lanes =
        can_fall_through ? reconstructor_find_reaching_lanes(reconstructor, group->pc + 1,
                                                             logged & continuing_lanes)
                         : 0;
    const bool is_over_limit = reconstructor_is_over_limit(reconstructor);
    const uint32_t exiting_lanes =
        (logged & ~deferred_lanes) |
        (can_fall_through && !is_over_limit ? unlogged & condition.true_lane_mask : unlogged);

    if (logged & exiting_lanes)
        reconstructor_consume_events(reconstructor, logged & exiting_lanes);
    reconstructor->totals->access_count += exiting_lanes != 0;
    reconstructor->convergence.live_lane_mask &= ~exiting_lanes;
    if (can_fall_through)
        suspend_lanes(reconstructor, group->pc + 1, group->lane_mask & ~exiting_lanes);
    else
        reconstructor_resync_lanes(reconstructor, group->lane_mask & ~exiting_lanes);
}

void reconstructor_resolve_branch(struct path_reconstructor *reconstructor,
                                  const struct sass_instruction *instruction,
                                  const struct lane_group *group)
{
    if (instruction->operation == SASS_JUMP)
        resolve_jump(reconstructor, instruction, group);
    else if (instruction->operation == SASS_EXIT)
        resolve_exit(reconstructor, instruction, group);
    else
        resolve_indirect_jump(reconstructor, instruction, group);
}
