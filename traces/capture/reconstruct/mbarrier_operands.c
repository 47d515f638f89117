/* Computes the operands of mbarrier instructions and bulk copies: see mbarrier_matching.h. */
#include "base/arithmetic.h"
#include "traces/capture/reconstruct/reconstruction_state.h"

static void add_sync_steps(struct path_builder *path, const struct sync_op *sync_op)
{
    if (sync_op->kind == SYNC_OP_COPY && sync_op->is_global) {
        path_builder_add_step(path, STEP_BULK_COPY, sync_op->instruction_index,
                              sync_op->moved_bytes);
        path_builder_add_step(
            path, STEP_MULTICAST_RECEIVE, sync_op->instruction_index,
            MIN(sync_op->moved_bytes * (sync_op->count_or_phase - 1), (uint32_t)MAX_COPY_BYTES));
    }
    if (sync_op->mbarrier_index == NO_MBARRIER || sync_op->kind == SYNC_OP_INIT)
        return;
    if (sync_op->kind == SYNC_OP_WAIT)
        path_builder_add_step(path, STEP_WAIT, sync_op->mbarrier_index, sync_op->signal_count);
    else
        path_builder_add_step(path,
                              sync_op->waits_for_copies ? STEP_SIGNAL_AFTER_COPIES : STEP_SIGNAL,
                              sync_op->mbarrier_index, 1);
}

/* `sync_op` follows the instructions before `end`. The prepass records it; the second pass, which
 * emits the same sequence, adds the resolved steps to the path. */
static void emit_sync_op(struct path_reconstructor *reconstructor, uint32_t end,
                         struct sync_op sync_op)
{
    struct block_sync_ops *block = reconstructor->options.sync_ops;

    if (!block)
        return;
    reconstructor_end_run(reconstructor, STEP_RUN, end);
    reconstructor->wait_state.poll_count = 0;
    if (!block->is_resolved)
        VEC_PUSH(block->arena, &block->ops_by_warp[reconstructor->warp_index], sync_op);
    else if (reconstructor->next_sync_op_index <
             block->ops_by_warp[reconstructor->warp_index].count)
        add_sync_steps(reconstructor->path_builder,
                       &block->ops_by_warp[reconstructor->warp_index]
                            .items[reconstructor->next_sync_op_index++]);
}

static void emit_arrival(struct path_reconstructor *reconstructor, uint32_t end,
                         uint32_t barrier_key, uint32_t warp_count)
{
    emit_sync_op(reconstructor, end,
                 (struct sync_op){ SYNC_OP_ARRIVE, .barrier_key = barrier_key, .count_or_phase = 1,
                                   .expected_arrival_count = warp_count });
}

static void emit_wait(struct path_reconstructor *reconstructor, uint32_t end, uint32_t barrier_key)
{
    emit_sync_op(reconstructor, end,
                 (struct sync_op){ SYNC_OP_WAIT, .barrier_key = barrier_key,
                                   .count_or_phase = LAST_ARRIVAL_PHASE });
}

static void count_unknown_sync_op(const struct path_reconstructor *reconstructor)
{
    struct block_sync_ops *block = reconstructor->options.sync_ops;

    if (block && !block->is_resolved)
        block->unknown_op_count++;
}

static bool read_lane_word(const struct path_reconstructor *reconstructor,
                           const struct sass_operand *operand, uint32_t word, uint32_t lane,
                           uint32_t *value)
{
    struct sass_operand register_operand = *operand;
    uint32_t known_lanes = ALL_LANES;
    struct lane_words scratch;

    register_operand.kind = operand->kind == OPERAND_ADDRESS ? OPERAND_REGISTER : operand->kind;
    *value =
        warp_state_read_word(&reconstructor->state, &register_operand, word, &scratch, &known_lanes)
            ->lane_values[lane];
    return known_lanes >> lane & 1;
}

/* Removes from `lanes` the lanes that address the same mbarrier as the first, and returns them.
 * Sets `barrier_key` to that address. Lanes with an unknown address are dropped. */
static uint32_t extract_same_mbarrier_lanes(struct path_reconstructor *reconstructor,
                                            const struct sass_operand *address, uint32_t *lanes,
                                            uint32_t *barrier_key)
{
    const struct warp_state *state = &reconstructor->state;
    const uint32_t known_lanes =
        state->known_lane_masks[address->reg] & state->known_lane_masks[address->second_reg];
    uint32_t selected_lanes = 0;

    if (*lanes & ~known_lanes)
        count_unknown_sync_op(reconstructor);
    *lanes &= known_lanes;
    FOR_EACH_LANE (lane, *lanes) {
        const uint32_t sum = state->registers[address->reg].lane_values[lane] +
                             state->registers[address->second_reg].lane_values[lane] +
                             (uint32_t)address->value;

        *barrier_key = selected_lanes ? *barrier_key : sum % BARRIER_KEY_CLUSTER;
        selected_lanes |= (uint32_t)(sum % BARRIER_KEY_CLUSTER == *barrier_key) << lane;
    }
    *lanes &= ~selected_lanes;
    return selected_lanes;
}

/* .A1T0 is one arrival and no bytes; in the other modifiers R is `operand`, and X is its negation.
 * With no such modifier, the instruction is one arrival that expects `operand` bytes. */
static void add_arrival(const struct sass_instruction *instruction, uint32_t operand,
                        struct sync_op *sync_op)
{
    const int32_t amount = (int32_t)(operand % MAX_COPY_BYTES);

    if (instruction->operation == SASS_MBARRIER_ARRIVE_AFTER_COPIES) {
        sync_op->count_or_phase += sass_has_modifier(instruction, MOD_ARVCNT);
    } else if (sass_has_modifier(instruction, MOD_ART0)) {
        sync_op->count_or_phase += (uint32_t)amount;
    } else if (sass_has_modifier(instruction, MOD_A0TR) ||
               sass_has_modifier(instruction, MOD_A0TX)) {
        sync_op->bytes += sass_has_modifier(instruction, MOD_A0TR) ? amount : -amount;
    } else if (!sass_has_modifier(instruction, MOD_A0T1)) {
        sync_op->count_or_phase++;
        sync_op->bytes += sass_has_modifier(instruction, MOD_A1T0) ? 0 : amount;
    }
}

/* An mbarrier's 64-bit state has the negated arrival count in bits 1 to 20, and the phase in bit
 * 63. */
static struct sync_op decode_mbarrier_init(const struct path_reconstructor *reconstructor,
                                           const struct sass_operand *state, uint32_t lane,
                                           uint32_t barrier_key)
{
    uint32_t low, high;

    if (!read_lane_word(reconstructor, state, 0, lane, &low) ||
        !read_lane_word(reconstructor, state, 1, lane, &high))
        return (struct sync_op){ SYNC_OP_INIT, .barrier_key = barrier_key };
    return (struct sync_op){ SYNC_OP_INIT, .barrier_key = barrier_key, .count_or_phase = high >> 31,
                             .expected_arrival_count = -(low >> 1) % (1U << 20) };
}

static void decode_mbarrier_access(struct path_reconstructor *reconstructor,
                                   const struct sass_instruction *instruction, uint32_t pc,
                                   uint32_t lanes)
{
    const struct sass_operand *operand = sass_get_source(instruction, 1);
    uint32_t barrier_key;

    for (uint32_t selected_lanes;
         (selected_lanes = extract_same_mbarrier_lanes(
              reconstructor, sass_get_source(instruction, 0), &lanes, &barrier_key));) {
        const uint32_t first = (uint32_t)__builtin_ctz(selected_lanes);
        struct sync_op sync_op = { SYNC_OP_ARRIVE, .barrier_key = barrier_key,
                                   .waits_for_copies = instruction->operation ==
                                                       SASS_MBARRIER_ARRIVE_AFTER_COPIES };
        uint32_t value;

        if (instruction->operation == SASS_MBARRIER_INIT) {
            emit_sync_op(reconstructor, pc + 1,
                         decode_mbarrier_init(reconstructor, operand, first, barrier_key));
        } else if (instruction->operation != SASS_MBARRIER_TEST) {
            FOR_EACH_LANE (lane, selected_lanes)
                add_arrival(instruction,
                            read_lane_word(reconstructor, operand, 0, lane, &value) ? value : 0,
                            &sync_op);
            emit_sync_op(reconstructor, pc + 1, sync_op);
        } else if (reconstructor->pending_test_count < WARP_LANES) {
            sync_op.kind = SYNC_OP_WAIT;
            sync_op.count_or_phase = read_lane_word(reconstructor, operand, 0, first, &value)
                                         ? value >> 31
                                         : LAST_ARRIVAL_PHASE;
            reconstructor->pending_tests[reconstructor->pending_test_count++] =
                (struct pending_mbarrier_test){ instruction->operands[0].reg, sync_op };
        }
    }
}

/* The operands are the destination and the source, or for a tensor copy always the shared memory
 * tile and the tensor map. The third has the multicast mask in its high half, and a linear copy's
 * size in its low half. */
static void decode_bulk_copy(struct path_reconstructor *reconstructor,
                             const struct sass_instruction *instruction, uint32_t pc, uint32_t lane)
{
    const enum op_class op = reconstructor->options.sass->trace_code[pc].op;
    const bool uses_tensor_map = instruction->operation == SASS_TENSOR_COPY;
    const struct sass_operand *source = &instruction->operands[uses_tensor_map || op != OP_STORE];
    struct sync_op sync_op = {
        SYNC_OP_COPY,           .waits_for_copies = true,           .barrier_key = NO_MBARRIER,
        .count_or_phase = 1,    .uses_tensor_map = uses_tensor_map, .is_global = op != OP_MBARRIER,
        .instruction_index = pc
    };
    uint32_t low, high, word;
    struct tensor_map map;

    if (op != OP_STORE && read_lane_word(reconstructor, &instruction->operands[0], 1, lane, &word))
        sync_op.barrier_key = word % BARRIER_KEY_CLUSTER;
    else if (op != OP_STORE)
        count_unknown_sync_op(reconstructor);
    if (read_lane_word(reconstructor, &instruction->operands[2], 0, lane, &word)) {
        sync_op.bytes = uses_tensor_map ? 0 : (int32_t)(word & UINT16_MAX) * 16;
        sync_op.moved_bytes = (uint32_t)sync_op.bytes;
        if (sass_has_modifier(instruction, MOD_MULTICAST) && word >> 16)
            sync_op.count_or_phase = (uint32_t)__builtin_popcount(word >> 16);
    }
    if (read_lane_word(reconstructor, source, 0, lane, &low) &&
        read_lane_word(reconstructor, source, 1, lane, &high)) {
        sync_op.address = ((uint64_t)high << 32 | low) - (uses_tensor_map ? PARAMETERS_ADDRESS : 0);
        sync_op.has_address =
            !uses_tensor_map ||
            tensor_map_read(&reconstructor->options.inputs->parameters, sync_op.address, &map);
    }
    if (uses_tensor_map && sync_op.has_address) {
        sync_op.bytes = (int32_t)map.box_bytes;
        sync_op.moved_bytes = map.moved_bytes;
    }
    emit_sync_op(reconstructor, pc + 1, sync_op);
}

static void retire_pending_tests(struct path_reconstructor *reconstructor, uint32_t pc,
                                 uint16_t predicate, bool emits_wait)
{
    int kept_count = 0;

    for (int i = 0; i < reconstructor->pending_test_count; i++)
        if (reconstructor->pending_tests[i].predicate_register != predicate)
            reconstructor->pending_tests[kept_count++] = reconstructor->pending_tests[i];
        else if (emits_wait)
            emit_sync_op(reconstructor, pc, reconstructor->pending_tests[i].wait_op);
    reconstructor->pending_test_count = kept_count;
}

void reconstructor_retire_tests(struct path_reconstructor *reconstructor, uint32_t pc)
{
    const struct instruction *trace_instruction = &reconstructor->options.sass->trace_code[pc];

    for (int i = 0; i < trace_instruction->read_count; i++)
        retire_pending_tests(reconstructor, pc, trace_instruction->read_registers[i], true);
    for (int i = 0; i < trace_instruction->write_count &&
                    !sass_is_guarded(&reconstructor->options.sass->code[pc]);
         i++)
        retire_pending_tests(reconstructor, pc, trace_instruction->written_registers[i], false);
}

void reconstructor_execute_sync_op(struct path_reconstructor *reconstructor,
                                   const struct sass_instruction *instruction,
                                   const struct lane_group *group)
{
    const struct predicate_value guard =
        warp_state_read_predicate(&reconstructor->state, &instruction->guard);
    const uint32_t lanes = group->lane_mask & guard.true_lane_mask;
    const uint32_t pc = group->pc;

    if (group->lane_mask & ~guard.known_lane_mask)
        count_unknown_sync_op(reconstructor);
    if (!lanes) {
        reconstructor_end_run(reconstructor, STEP_RUN, pc);
        reconstructor_end_run(reconstructor, STEP_MASKED, pc + 1);
    } else if (instruction->operation == SASS_CLUSTER_ARRIVE) {
        const uint32_t *size = reconstructor->options.inputs->block;

        emit_arrival(reconstructor, pc + 1, BARRIER_KEY_CLUSTER,
                     (uint32_t)divide_round_up((int64_t)size[0] * size[1] * size[2], WARP_LANES));
    } else if (instruction->operation == SASS_CLUSTER_WAIT) {
        emit_wait(reconstructor, pc, BARRIER_KEY_CLUSTER);
    } else if (instruction->operation >= SASS_TENSOR_COPY) {
        decode_bulk_copy(reconstructor, instruction, pc, (uint32_t)__builtin_ctz(lanes));
    } else {
        if (instruction->operation == SASS_MBARRIER_TEST)
            retire_pending_tests(reconstructor, pc, instruction->operands[0].reg, false);
        decode_mbarrier_access(reconstructor, instruction, pc, lanes);
    }

    const uint32_t possibly_active_lanes =
        group->lane_mask & (guard.true_lane_mask | ~guard.known_lane_mask);
    if (instruction->operation == SASS_MBARRIER_TEST)
        warp_state_write_predicate(&reconstructor->state, &instruction->operands[0],
                                   (struct predicate_value){ ALL_LANES, ALL_LANES },
                                   possibly_active_lanes);
    else
        warp_state_invalidate_results(&reconstructor->state, instruction, possibly_active_lanes);
}

/* A trace's instruction cannot represent a barrier whose index or size is in a register, so such a
 * barrier becomes an mbarrier. */
void reconstructor_record_barrier(struct path_reconstructor *reconstructor, uint32_t pc,
                                  uint32_t lanes)
{
    const struct sass_instruction *instruction = &reconstructor->options.sass->code[pc];
    const struct instruction *barrier = &reconstructor->options.sass->trace_code[pc];
    const struct sass_operand *operands = instruction->operands;
    const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
    uint32_t number, thread_count;

    if (reconstructor->options.sync_ops && instruction->operand_count == 2 &&
        (operands[0].kind == OPERAND_REGISTER || operands[1].kind == OPERAND_REGISTER)) {
        reconstructor_end_run(reconstructor, STEP_RUN, pc);
        reconstructor_end_run(reconstructor, STEP_MASKED, pc + 1);
        if (!read_lane_word(reconstructor, &operands[0], 0, lane, &number) ||
            !read_lane_word(reconstructor, &operands[1], 0, lane, &thread_count)) {
            count_unknown_sync_op(reconstructor);
            return;
        }

        const uint32_t barrier_key = BARRIER_KEY_FIRST_NAMED + number % NAMED_BARRIER_COUNT;
        emit_arrival(reconstructor, pc + 1, barrier_key, thread_count / WARP_LANES);
        if (barrier->op == OP_BARRIER)
            emit_wait(reconstructor, pc + 1, barrier_key);
        return;
    }
    emit_sync_op(reconstructor, pc + 1,
                 (struct sync_op){ SYNC_OP_BARRIER, .is_blocking = barrier->op == OP_BARRIER,
                                   .barrier_key = barrier->amount,
                                   .count_or_phase = barrier->barrier_warp_count });
}

void reconstructor_sync_warpgroup(struct path_reconstructor *reconstructor, uint32_t pc)
{
    enum { WARPGROUP_WARP_COUNT = 4 };
    const uint32_t barrier_key =
        BARRIER_KEY_FIRST_WARPGROUP + reconstructor->warp_index / WARPGROUP_WARP_COUNT;

    emit_arrival(reconstructor, pc + 1, barrier_key, WARPGROUP_WARP_COUNT);
    emit_wait(reconstructor, pc + 1, barrier_key);
}
