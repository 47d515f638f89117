/* Detects spin waits for other blocks. A warp's poll count depends on block scheduling and on the
 * instrumentation, so a path keeps one poll, and a step that gives the kind of wait. */
#include "base/arithmetic.h"
#include "traces/capture/reconstruct/reconstruction_state.h"
#include "traces/sass/decode/register_lists.h"

/* The max distance between the look-back states that neighbouring blocks publish. */
enum { MAX_STATE_DISTANCE_BYTES = 64 << 10 };

/* The compiler may peel a loop's first iteration up to this many instructions before the loop. */
enum { MAX_PEELED_INSTRUCTIONS = 64 };

static bool is_poll_candidate(const struct sass_function *sass, uint32_t pc)
{
    return sass->code[pc].is_atomic_swap ||
           (sass->trace_code[pc].op == OP_LOAD && sass->trace_code[pc].bypasses_l1);
}

static bool is_predicate(uint16_t reg)
{
    return (reg >= REG_PREDICATE && reg < REG_UNIFORM) || reg >= REG_UNIFORM_PREDICATE;
}

/* `is_tainted` marks the registers that derive from poll results. Updates it for instruction `pc`,
 * and returns whether that instruction reads a tainted register other than a predicate. */
static bool propagate_poll_taint(const struct sass_function *sass, uint32_t pc,
                                 bool is_tainted[REG_COUNT])
{
    const struct register_list reads = sass_get_read_registers(&sass->code[pc]);
    const struct register_list writes = sass_get_written_registers(&sass->code[pc]);
    bool reads_taint = false;

    for (int i = 0; i < reads.count; i++)
        reads_taint |= is_tainted[reads.items[i]] && !is_predicate(reads.items[i]);
    for (int i = 0; i < writes.count; i++)
        is_tainted[writes.items[i]] =
            reads_taint || is_poll_candidate(sass, pc) ||
            (is_tainted[writes.items[i]] && sass_is_guarded(&sass->code[pc]));
    return reads_taint;
}

/* A loop whose next address or swap value derives from its last poll result needs no other block to
 * progress: it is a pointer chase or a lock-free update. */
static bool is_lock_free_loop(const struct sass_function *sass, uint32_t pc)
{
    bool is_tainted[REG_COUNT] = {};
    uint32_t head = pc;

    while (head + 1 < sass->instruction_count && head - pc < MAX_PEELED_INSTRUCTIONS &&
           !sass->code[head].is_in_spin_loop)
        head++;
    while (head > 0 && sass->code[head].is_in_spin_loop && sass->code[head - 1].is_in_spin_loop)
        head--;
    for (int iteration = 0; iteration < 2; iteration++)
        for (uint32_t i = head; i < sass->instruction_count && sass->code[i].is_in_spin_loop; i++)
            if (propagate_poll_taint(sass, i, is_tainted) && is_poll_candidate(sass, i) &&
                sass->code[i].is_in_path_slice)
                return true;
    return false;
}

static bool is_inter_block_wait(const struct sass_function *sass, uint32_t pc)
{
    return sass->has_spin_loops && sass->code[pc].is_in_path_slice && !is_lock_free_loop(sass, pc);
}

/* If the warp has already polled from `pc`, removes the iteration since that poll from `path`. */
static void drop_repeated_poll(struct inter_block_wait_state *waits, struct path_builder *path,
                               uint32_t pc)
{
    for (int i = 0; i < waits->poll_count; i++)
        if (waits->polls[i].pc == pc) {
            path->steps.count = MIN(path->steps.count, waits->polls[i].step_count);
            waits->poll_count = i;
        }
    if (waits->poll_count < MAX_POLLS)
        waits->polls[waits->poll_count++] = (struct poll_record){ pc, path->steps.count };
}

/* Returns the blocks that one look-back iteration reads: one per lane if the lanes' addresses
 * descend, and otherwise one. */
static uint32_t get_look_back_window(const struct logged_access *event, uint32_t lanes)
{
    return event->addresses[31 - __builtin_clz(lanes)] < event->addresses[__builtin_ctz(lanes)]
               ? (uint32_t)__builtin_popcount(lanes)
               : 1;
}

/* Only the last iteration stays in the path. The STEP_LOOK_BACK also prevents loop compression from
 * merging that iteration with earlier steps. */
static void record_look_back(struct path_reconstructor *reconstructor, uint32_t pc, uint32_t lanes)
{
    struct inter_block_wait_state *waits = &reconstructor->wait_state;
    struct path_builder *path = reconstructor->path_builder;

    if (!waits->look_back_step_count) {
        reconstructor_end_run(reconstructor, STEP_RUN, pc);
        path_builder_add_step(path, STEP_LOOK_BACK, 0,
                              get_look_back_window(&reconstructor->access, lanes));
        waits->look_back_step_count = path->steps.count;
    }
    path->steps.count = MIN(path->steps.count, waits->look_back_step_count);
    reconstructor->run_start_index = pc;
}

static void record_poll(struct path_reconstructor *reconstructor, uint32_t pc, uint64_t address)
{
    struct inter_block_wait_state *waits = &reconstructor->wait_state;

    if (address != waits->polled_address) {
        waits->poll_count = 0;
        if (is_inter_block_wait(reconstructor->options.sass, pc)) {
            path_builder_add_step(reconstructor->path_builder, STEP_ACQUIRE_LOCK, 0, 1);
            waits->lock_address = address;
        }
    }
    waits->polled_address = address;
    drop_repeated_poll(waits, reconstructor->path_builder, pc);
}

static void end_critical_section(struct path_reconstructor *reconstructor, uint32_t pc,
                                 uint64_t address)
{
    reconstructor_end_run(reconstructor, STEP_RUN, pc);
    path_builder_add_step(reconstructor->path_builder, STEP_RELEASE_LOCK, 0, 1);
    lock_span_merge(&reconstructor->totals->lock_span, (struct lock_span){ address, address, 0 });
    reconstructor->wait_state.lock_address = 0;
}

void reconstructor_track_waits(struct path_reconstructor *reconstructor, uint32_t pc,
                               uint32_t lanes)
{
    const struct instruction *instruction = &reconstructor->options.sass->trace_code[pc];
    const struct sass_instruction *decoded = &reconstructor->options.sass->code[pc];
    const uint64_t address = reconstructor->access.addresses[__builtin_ctz(lanes)];
    const bool is_volatile_load = instruction->op == OP_LOAD && instruction->bypasses_l1;
    const bool is_write =
        instruction->op == OP_STORE || instruction->op == OP_ATOMIC || instruction->op == OP_REDUCE;
    struct inter_block_wait_state *waits = &reconstructor->wait_state;

    if (is_volatile_load &&
        (waits->look_back_step_count ||
         (address < waits->published_address &&
          waits->published_address - address <= MAX_STATE_DISTANCE_BYTES)) &&
        is_inter_block_wait(reconstructor->options.sass, pc)) {
        record_look_back(reconstructor, pc, lanes);
        return;
    }
    waits->published_address = waits->look_back_step_count ? 0 : waits->published_address;
    if (is_volatile_load || (decoded->is_atomic_swap && decoded->is_in_path_slice)) {
        record_poll(reconstructor, pc, address);
    } else if (decoded->is_in_spin_loop && instruction->op == OP_BARRIER) {
        drop_repeated_poll(waits, reconstructor->path_builder, pc);
    } else {
        waits->polled_address = 0;
        waits->poll_count = 0;
        if (is_write && reconstructor->access.space == SPACE_GLOBAL &&
            address == waits->lock_address)
            end_critical_section(reconstructor, pc, address);
        else if (is_write && reconstructor->access.space == SPACE_GLOBAL &&
                 sass_has_device_scope(decoded) && !waits->look_back_step_count)
            waits->published_address = address;
    }
    waits->look_back_step_count = 0;
}

static uint64_t compute_gcd(uint64_t a, uint64_t b)
{
    return b ? compute_gcd(b, a % b) : a;
}

void lock_span_merge(struct lock_span *span, struct lock_span other)
{
    if (!other.first_address || !span->first_address) {
        *span = other.first_address ? other : *span;
        return;
    }
    span->stride_bytes = compute_gcd(compute_gcd(span->stride_bytes, other.stride_bytes),
                                     MAX(span->first_address, other.first_address) -
                                         MIN(span->first_address, other.first_address));
    span->first_address = MIN(span->first_address, other.first_address);
    span->last_address = MAX(span->last_address, other.last_address);
}
