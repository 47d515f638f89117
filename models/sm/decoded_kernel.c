#include "models/sm/decoded_kernel.h"

#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "models/memory/lane_masks.h"
#include "models/sm/stall_counts.h"
#include "models/sm/tensor_rates.h"

/* A longer kernel name would leave no space in an error message for the card's name. */
enum { MAX_PRINTED_NAME_BYTES = 160 };

enum {
    REGISTER_BANK_COUNT = 2,     /* for even and odd registers */
    SHUFFLE_SHARED_ACCESSES = 2, /* a store and a load, on a card with no shuffle unit */
};

struct kernel_decoder {
    struct arena *arena;
    const struct card *card, *base;
    struct decoded_kernel *decoded;
    const uint32_t *stall_counts; /* for each instruction, if decoded->uses_stall_counts */
    VEC(uint16_t) slot_lists;
    VEC(struct memory_op) memory_ops;
    uint16_t register_slots[REG_COUNT]; /* 0 until a register is first seen */
    const struct memory_profile *next_profile;
    float pending_line_counts[REG_COUNT]; /* lines of the unconsumed load into each register */
    double pinned_line_count;             /* sum of pending_line_counts */
    int pending_bank_read_counts[REGISTER_BANK_COUNT]; /* outstanding reads, if issue never stalls
                                                        */
};

struct slot_list {
    uint16_t items[MAX_READS];
    int count;
};

static struct slot_list assign_register_slots(struct kernel_decoder *decoder,
                                              const uint16_t *registers, int count)
{
    struct slot_list slots = { .count = count };

    for (int i = 0; i < count; i++) {
        uint16_t *slot = &decoder->register_slots[registers[i]];

        if (!*slot)
            *slot = (uint16_t)decoder->decoded->slot_count++;
        slots.items[i] = *slot;
    }
    return slots;
}

static struct slot_list get_scoreboard_slots(uint32_t mask)
{
    struct slot_list slots = {};

    FOR_EACH_LANE (scoreboard, mask & ((1U << SCOREBOARD_COUNT) - 1))
        slots.items[slots.count++] = (uint16_t)(FIRST_SLOT + scoreboard);
    return slots;
}

static void set_dependencies(struct kernel_decoder *decoder, uint32_t index, struct decoded_op *op)
{
    const struct instruction *instruction = &decoder->decoded->launch_profile->kernel->code[index];
    const struct control_bits control = instruction->control;
    struct slot_list waits;
    struct slot_list writes;

    if (decoder->decoded->uses_stall_counts) {
        waits = get_scoreboard_slots(control.wait_mask);
        writes = get_scoreboard_slots(1U << control.write_scoreboard);
        if (control.read_scoreboard != NO_SCOREBOARD)
            op->operands_slot = FIRST_SLOT + control.read_scoreboard;
        op->keeps_priority = !control.yields;
        /* A warp that yields loses the next cycle even if no other warp is ready. */
        op->stall_cycles = MAX(op->issue_cycles + control.yields, decoder->stall_counts[index]);
    } else {
        waits =
            assign_register_slots(decoder, instruction->read_registers, instruction->read_count);
        writes = assign_register_slots(decoder, instruction->written_registers,
                                       instruction->write_count);
    }
    op->wait_slot = waits.count ? waits.items[0] : SLOT_ALWAYS_READY;
    op->write_slot = writes.count ? writes.items[0] : SLOT_UNREAD;
    op->slot_list_offset = (uint32_t)decoder->slot_lists.count;
    for (int i = 1; i < waits.count; i++, op->extra_wait_count++)
        VEC_PUSH(decoder->arena, &decoder->slot_lists, waits.items[i]);
    for (int i = 1; i < writes.count; i++, op->extra_write_count++)
        VEC_PUSH(decoder->arena, &decoder->slot_lists, writes.items[i]);
    if (op->extra_write_count || op->operands_slot != SLOT_UNREAD)
        op->action = ACTION_WRITE_SLOTS;
}

static const struct memory_profile *take_memory_profile(struct kernel_decoder *decoder,
                                                        uint32_t index)
{
    const struct launch *launch = decoder->decoded->launch_profile->launch;

    if (launch->memory_profile_count &&
        decoder->next_profile < launch->memory_profiles + launch->memory_profile_count &&
        decoder->next_profile->instruction_index == index)
        return decoder->next_profile++;
    return nullptr;
}

/* A narrow L1 takes several cycles per wavefront, but conflicts cost at most one access per
 * lane. */
static double compute_delivery_cycles(const struct card *card, uint32_t lane_bytes,
                                      double wavefront_count)
{
    if (card->l1.bytes == 0)
        return 0;
    return MIN(wavefront_count * LINE_BYTES / card->l1.bytes_per_cycle,
               WARP_LANES *
                   MAX(MAX(lane_bytes, (uint32_t)WORD_BYTES) / card->l1.bytes_per_cycle, 1.0));
}

static double compute_l1_cycles(const struct card *card, const struct instruction *instruction,
                                const struct memory_op *memory)
{
    const bool is_atomic = instruction->op == OP_ATOMIC || instruction->op == OP_REDUCE;
    double cycles;

    if (instruction->op == OP_SHUFFLE)
        cycles = card->shuffle.lanes > 0
                     ? WARP_LANES / card->shuffle.lanes
                     : SHUFFLE_SHARED_ACCESSES * WARP_LANES / (double)card->shared.banks *
                           card->shared.cycles_per_pass;
    else if (memory->is_global)
        cycles = MAX(memory->cost.tag_lookup_count * card->l1.cycles_per_line,
                     compute_delivery_cycles(card, instruction->bytes_per_lane,
                                             memory->cost.wavefront_count));
    else
        cycles = memory->cost.wavefront_count *
                 (is_atomic ? card->shared.atomic_cycles_per_pass : card->shared.cycles_per_pass);
    return MAX(cycles, card->l1.cycles_per_request);
}

static enum issue_action get_global_action(enum op_class op)
{
    switch (op) {
    case OP_STORE:
        return ACTION_STORE;
    case OP_ATOMIC:
        return ACTION_ATOMIC;
    case OP_REDUCE:
        return ACTION_REDUCE;
    case OP_ASYNC_COPY:
        return ACTION_ASYNC_COPY;
    default:
        return ACTION_LOAD;
    }
}

/* Adds shared memory wavefronts that stall no warp. Returns their index in memory_ops. */
static uint32_t add_shared_wavefronts(struct kernel_decoder *decoder, uint32_t index,
                                      double execution_count, double wavefront_count)
{
    VEC_PUSH(
        decoder->arena, &decoder->memory_ops,
        (struct memory_op){ .instruction_index = index,
                            .execution_count = execution_count,
                            .l1_cycles = wavefront_count * decoder->card->shared.cycles_per_pass });
    return (uint32_t)decoder->memory_ops.count - 1;
}

static void decode_memory_op(struct kernel_decoder *decoder, uint32_t index, uint32_t lane_bucket,
                             const struct memory_profile *profile, struct decoded_op *op)
{
    const struct card *card = decoder->card;
    const struct launch_profile *launch_profile = decoder->decoded->launch_profile;
    const struct instruction *instruction = &launch_profile->kernel->code[index];
    const double bytes = WARP_LANES * MAX(instruction->bytes_per_lane, WORD_BYTES);
    struct memory_op memory = {
        .instruction_index = index,
        .profile = profile,
        .execution_count =
            launch_profile->execution_counts[(size_t)index * LANE_BUCKET_COUNT + lane_bucket],
        .is_global = profile ? profile->space != SPACE_SHARED
                             : instruction->op != OP_SHUFFLE && instruction->op != OP_MBARRIER,
        .cost = { .wavefront_count = bytes / LINE_BYTES,
                  .line_count = bytes / LINE_BYTES,
                  .bytes = bytes },
    };

    if (profile)
        memory.cost = coalescer_compute_mean_cost(
            card, instruction, profile,
            lane_bucket == 0 &&
                    memory.execution_count == profile_count_executions(launch_profile, index)
                ? ANY_LANE_BUCKET
                : lane_bucket);
    memory.pinned_line_count = decoder->pinned_line_count;
    memory.l1_cycles = compute_l1_cycles(card, instruction, &memory);
    op->interval_ticks =
        (uint32_t)(PIPE_TICKS_PER_CYCLE *
                   MAX(card->l1.cycles_per_issue, memory.l1_cycles * card->l1.scheduler_slowdown));
    op->action = memory.is_global ? get_global_action(instruction->op) : ACTION_SHARED;
    op->latency_cycles = (uint32_t)card->shared.latency_cycles;
    if (instruction->op == OP_SHUFFLE)
        op->latency_cycles = (uint32_t)(card->shuffle.lanes > 0 ? card->shuffle.latency_cycles
                                                                : SHUFFLE_SHARED_ACCESSES *
                                                                      card->shared.latency_cycles);
    op->argument = (uint32_t)decoder->memory_ops.count;
    VEC_PUSH(decoder->arena, &decoder->memory_ops, memory);
}

/* The TMA unit moves the data, so the instruction only reads its operands. */
static void decode_bulk_copy(struct kernel_decoder *decoder, uint32_t index,
                             const struct memory_profile *profile, struct decoded_op *op)
{
    const struct launch_profile *launch_profile = decoder->decoded->launch_profile;

    decode_memory_op(decoder, index, 0, profile, op);
    decoder->memory_ops.items[op->argument].execution_count =
        launch_profile->copied_bytes[index] / BULK_REQUEST_BYTES;
    op->action = ACTION_WRITE_SLOTS;
    op->interval_ticks = (uint32_t)(PIPE_TICKS_PER_CYCLE * decoder->card->l1.cycles_per_issue);
}

/* A warp reads its own rows of operand A, and a quarter of operand B. */
static void decode_warpgroup_mma(struct kernel_decoder *decoder, uint32_t index,
                                 struct decoded_op *op)
{
    const struct launch_profile *launch_profile = decoder->decoded->launch_profile;
    const struct instruction *instruction = &launch_profile->kernel->code[index];
    const double bytes =
        WARP_LANES * instruction->bytes_per_lane + tensor_count_b_bytes(instruction);

    decoder->decoded->has_warpgroup_mma |= profile_count_executions(launch_profile, index) > 0;
    op->action =
        instruction->op == OP_WARPGROUP_MMA ? ACTION_WARPGROUP_MMA : ACTION_WARPGROUP_MMA_LAST;
    op->argument = add_shared_wavefronts(
        decoder, index, profile_count_executions(launch_profile, index), bytes / LINE_BYTES);
}

static void decode_synchronisation(const struct instruction *instruction, struct decoded_op *op)
{
    static const uint8_t actions[OP_COUNT] = {
        [OP_BARRIER] = ACTION_BARRIER,
        [OP_BARRIER_ARRIVE] = ACTION_BARRIER_ARRIVE,
        [OP_FENCE] = ACTION_FENCE,
        [OP_ASYNC_COMMIT] = ACTION_ASYNC_COMMIT,
        [OP_ASYNC_WAIT] = ACTION_ASYNC_WAIT,
        [OP_SLEEP] = ACTION_SLEEP,
        [OP_WARPGROUP_WAIT] = ACTION_WARPGROUP_WAIT,
    };

    if (actions[instruction->op]) {
        op->action = actions[instruction->op];
        op->argument = instruction->amount +
                       (uint32_t)BARRIER_WARP_COUNT_SCALE * instruction->barrier_warp_count;
    }
    /* The hardware rounds the time up to a power of two. */
    if (instruction->op == OP_SLEEP && instruction->amount > 1)
        op->argument = 2U << floor_log2(instruction->amount - 1U);
}

/* Each register bank supplies one operand per cycle. Returns the cycles for which issue stalls
 * because the pending reads exceed sm.bank_window_cycles. */
static uint32_t compute_register_conflict_cycles(struct kernel_decoder *decoder,
                                                 struct control_bits control,
                                                 enum execution_pipe pipe)
{
    const int window = (int)decoder->card->sm.bank_window_cycles;
    const int reads[REGISTER_BANK_COUNT] = { control.even_bank_read_count,
                                             control.odd_bank_read_count };
    int *pending_reads = decoder->pending_bank_read_counts;

    if (window == 0 || !decoder->decoded->uses_stall_counts)
        return 0;
    for (int bank = 0; bank < REGISTER_BANK_COUNT; bank++)
        pending_reads[bank] =
            MAX(pending_reads[bank] - 1, 0) + (pipe == PIPE_MEMORY ? 0 : reads[bank]);

    const int excess = MAX(MAX(pending_reads[0], pending_reads[1]) - window, 0);
    for (int bank = 0; bank < REGISTER_BANK_COUNT; bank++)
        pending_reads[bank] = MAX(pending_reads[bank] - excess, 0);
    return (uint32_t)excess;
}

static void set_pending_lines(struct kernel_decoder *decoder, uint16_t reg, double line_count)
{
    decoder->pinned_line_count += (float)line_count - decoder->pending_line_counts[reg];
    decoder->pending_line_counts[reg] = (float)line_count;
}

static bool decode_instruction(struct kernel_decoder *decoder, uint32_t index, struct error *err)
{
    const struct launch_profile *launch_profile = decoder->decoded->launch_profile;
    const struct instruction *instruction = &launch_profile->kernel->code[index];
    const struct memory_profile *profile = take_memory_profile(decoder, index);
    struct pipe_timing timing = pipe_get_timing(decoder->card, decoder->base, instruction);

    if (timing.missing_unit_name && profile_count_executions(launch_profile, index) > 0)
        return error_set(err, "it needs %s units, and the card has none", timing.missing_unit_name);
    if (instruction_is_mma(instruction) && profile_count_executions(launch_profile, index) > 0) {
        decoder->decoded->uses_tensor_cores |= tensor_lowers_clock(instruction);
        decoder->decoded->has_untyped_mma |= instruction->mma.operand_type == MMA_TYPE_UNKNOWN;
    }
    if (profile && timing.pipe == PIPE_CONSTANT) {
        const double wavefront_count =
            coalescer_compute_mean_cost(decoder->card, instruction, profile, ANY_LANE_BUCKET)
                .wavefront_count;

        timing.latency_cycles += (int64_t)((wavefront_count - 1) * timing.interval_cycles);
        timing.interval_cycles *= wavefront_count;
    }

    const uint32_t issue_cycles = (uint32_t)MAX(timing.issue_cycles, 1);
    struct decoded_op op = {
        .pipe = (uint8_t)timing.pipe,
        .keeps_priority = 1,
        .is_branch = instruction->op == OP_BRANCH,
        .operands_slot = SLOT_UNREAD,
        .issue_cycles = issue_cycles,
        .stall_cycles = issue_cycles,
        .latency_cycles = (uint32_t)timing.latency_cycles,
        .interval_ticks =
            (uint32_t)MIN(round(timing.interval_cycles * PIPE_TICKS_PER_CYCLE), (double)UINT32_MAX),
    };
    set_dependencies(decoder, index, &op);
    op.issue_cycles += compute_register_conflict_cycles(decoder, instruction->control, timing.pipe);

    struct decoded_op *masked = &decoder->decoded->masked_ops[index];
    *masked = op;
    masked->action = ACTION_NONE;
    masked->write_slot = SLOT_UNREAD;

    for (int i = 0; i < instruction->read_count; i++)
        set_pending_lines(decoder, instruction->read_registers[i], 0);
    decode_synchronisation(instruction, &op);
    if (instruction_is_warpgroup_mma(instruction))
        decode_warpgroup_mma(decoder, index, &op);
    if (instruction_is_bulk(instruction))
        decode_bulk_copy(decoder, index, profile, &op);
    FOR_EACH_LANE (lane_bucket, launch_profile->lane_bucket_mask | 1) {
        /* A lane bucket in which the instruction never executes reuses the previous memory_op. */
        if (timing.pipe == PIPE_MEMORY && !instruction_is_bulk(instruction) &&
            (lane_bucket == 0 ||
             launch_profile->execution_counts[(size_t)index * LANE_BUCKET_COUNT + lane_bucket] > 0))
            decode_memory_op(decoder, index, lane_bucket, profile, &op);
        decoder->decoded->ops[lane_bucket][index] = op;
    }
    if (profile && op.action == ACTION_LOAD && instruction->write_count)
        set_pending_lines(decoder, instruction->written_registers[0],
                          decoder->memory_ops.items[op.argument].cost.line_count);
    return true;
}

/* The cost of an untyped MMA is relative to FP16 on the architecture that it was compiled for or
 * captured on. It cannot be converted for a card with other ratios between the types. */
static bool check_untyped_mma(const struct card *card, const struct card *base,
                              const struct decoded_kernel *decoded, struct error *err)
{
    const struct launch_profile *launch_profile = decoded->launch_profile;
    const bool is_same_architecture =
        card->chip.architecture == launch_profile->kernel->architecture ||
        card->chip.architecture == launch_profile->device_architecture;

    return !decoded->has_untyped_mma ||
           (is_same_architecture && tensor_has_same_ratios(card, base)) ||
           error_set(err, "the card's tensor rates depend on the data type, which a trace from "
                          "warpstep 0.1.0 does not record; capture or import the program again");
}

struct block_unit_usage compute_block_unit_usage(const struct decoded_kernel *decoded)
{
    const struct launch_profile *profile = decoded->launch_profile;
    struct block_unit_usage usage = {};

    for (uint32_t i = 0; i < profile->kernel->instruction_count; i++) {
        const struct decoded_op *op = &decoded->ops[0][i];
        const enum op_class kind = profile->kernel->code[i].op;
        const double execution_count = profile_count_executions(profile, i);
        double busy_cycles = 0;

        /* The interval of a memory instruction depends on its active lanes. */
        FOR_EACH_LANE (lane_bucket, profile->lane_bucket_mask | 1)
            busy_cycles += profile->execution_counts[(size_t)i * LANE_BUCKET_COUNT + lane_bucket] *
                           decoded->ops[lane_bucket][i].interval_ticks / PIPE_TICKS_PER_CYCLE;
        usage.pipe_cycles[op->pipe] += busy_cycles;
        usage.pipe_cycles[PIPE_NONE] += execution_count * op->issue_cycles;
        if (op->pipe == PIPE_FP32 && (kind == OP_FP32 || kind == OP_FP16))
            usage.float_cycles += busy_cycles;
        if (kind == OP_BARRIER || kind == OP_BARRIER_ARRIVE)
            usage.barrier_arrival_count += execution_count;
    }
    return usage;
}

const struct decoded_kernel *decoded_kernel_new(struct arena *arena, const struct card *card,
                                                const struct card *base,
                                                const struct launch_profile *launch_profile,
                                                struct error *err)
{
    const struct kernel *kernel = launch_profile->kernel;
    const struct block_resources resources =
        occupancy_get_block_resources(card, kernel, launch_profile->launch);
    struct decoded_kernel *decoded = ARENA_NEW(arena, struct decoded_kernel, 1);
    struct kernel_decoder decoder = { .arena = arena,
                                      .card = card,
                                      .base = base,
                                      .decoded = decoded,
                                      .next_profile = launch_profile->launch->memory_profiles };
    bool ok = occupancy_compute(card, resources, &decoded->occupancy, err);

    decoded->launch_profile = launch_profile;
    decoded->uses_stall_counts = stall_counts_are_valid(card, kernel);
    if (decoded->uses_stall_counts)
        decoder.stall_counts = stall_counts_compute(arena, card, base, kernel);
    decoded->min_miss_buffer_bytes =
        base->l1.bytes
            ? (double)(base->l1.bytes - base->l1.holds_shared * base->limits.shared_bytes)
            : INFINITY;
    decoded->slot_count = FIRST_SLOT + (decoded->uses_stall_counts ? SCOREBOARD_COUNT : 0);
    FOR_EACH_LANE (lane_bucket, launch_profile->lane_bucket_mask | 1)
        decoded->ops[lane_bucket] = ARENA_NEW(arena, struct decoded_op, kernel->instruction_count);
    decoded->masked_ops = ARENA_NEW(arena, struct decoded_op, kernel->instruction_count);
    for (int kind = STEP_WAIT; kind < STEP_KIND_COUNT; kind++)
        decoded->step_ops[kind] =
            (struct decoded_op){ .action = kind == STEP_WAIT       ? ACTION_MBARRIER_WAIT
                                           : kind < STEP_LOOK_BACK ? ACTION_STEP
                                                                   : ACTION_INTER_BLOCK_WAIT,
                                 .keeps_priority = 1,
                                 .issue_cycles = 1,
                                 .stall_cycles = 1 };
    for (uint32_t i = 0; ok && i < kernel->instruction_count; i++)
        ok = decode_instruction(&decoder, i, err);
    if (!ok || !check_untyped_mma(card, base, decoded, err)) {
        error_prefix(err, "%.*s%s cannot run on %s", MAX_PRINTED_NAME_BYTES, kernel->name,
                     strlen(kernel->name) > MAX_PRINTED_NAME_BYTES ? "..." : "", card->name);
        return nullptr;
    }
    decoded->slot_lists = decoder.slot_lists.items;
    decoded->memory_ops = decoder.memory_ops.items;
    decoded->memory_op_count = (uint32_t)decoder.memory_ops.count;
    decoded->unit_usage = compute_block_unit_usage(decoded);
    return decoded;
}
