#include "traces/accel_sim/launch_builder.h"

#include <inttypes.h>
#include <sys/queue.h>

#include "base/arithmetic.h"
#include "traces/locality/reuse_profile.h"
#include "traces/path_builder.h"

enum {
    MAX_OPEN_WARPS = 1 << 18, /* the largest cards hold about 10,000 */
    MAX_STEPS = 1 << 25,      /* in a launch's distinct paths, after loop compression */
    /* Reuse is profiled in about this many blocks, for this many requests of each. */
    PROFILED_BLOCK_COUNT = 16,
    PROFILED_REQUESTS_PER_BLOCK = 8192,
    MAX_REQUESTS_PER_PROFILE = 12,
    WINDOW_BYTES = 16 << 20, /* of shared and of local memory, in generic addresses */
};

/* An EXIT with a second predicate lists lanes that continue, so a block of a raw file may have more
 * records after all of its lanes have exited. It stays open until later blocks exceed this budget,
 * in steps, to which each warp adds a constant: at most 16,384 warps, more than any card holds. */
enum { MAX_EXITED_COST = 1 << 20, EXITED_WARP_COST = 64 };

/* In block_states, an open block has BLOCK_OPEN + pool_index; a closed block has its class + 1. */
#define BLOCK_OPEN (1U << 31)

struct open_warp {
    struct path_builder builder;
    struct path_step pending_run; /* not yet added to `builder` */
    uint64_t issued_count;
    uint32_t live_lane_mask, buffered_request_count;
    bool has_skipped_first_line;
};

struct buffered_request {
    uint32_t warp_index, instruction_id, lane_mask;
    enum memory_space space;
    const uint64_t *addresses;
};

struct open_block {
    uint32_t block_index, pool_index, live_warp_count;
    struct arena *arena; /* for `requests`; NULL if the block's reuse is not profiled */
    VEC(struct buffered_request) requests;
    bool has_requests;
    size_t exited_cost; /* 0 unless the block is in launch_builder.exited */
    TAILQ_ENTRY(open_block) exited_link;
    struct open_warp warps[];
};

struct launch_builder {
    struct arena *arena;
    const struct kernel_header *header;
    struct code_builder *code_builder;
    struct footprint_sampler *footprint;
    struct partial_launch *partial_launch;
    struct reuse_profiler *profiler;
    struct block_class_table class_table;
    uint32_t block_count, warps_per_block, closed_block_count;
    uint32_t *block_states;
    VEC(struct open_block *) block_pool, free_blocks;
    size_t step_count;
    uint64_t hash;
    TAILQ_HEAD(, open_block) exited_blocks; /* open blocks with no live lane, oldest first */
    size_t exited_cost;
};

struct launch_builder *launch_builder_new(const struct kernel_header *header,
                                          struct code_builder *code,
                                          struct footprint_sampler *footprint,
                                          struct partial_launch *draft)
{
    struct arena *arena = arena_new();
    struct launch_builder *builder = ARENA_NEW(arena, struct launch_builder, 1);
    struct launch *launch = &draft->launch;

    *draft = (struct partial_launch){ .launch.shared_bytes = (uint32_t)header->shared_bytes };
    for (int i = 0; i < 3; i++) {
        launch->grid[i] = (uint32_t)header->grid[i];
        launch->block[i] = (uint32_t)header->block[i];
    }
    *builder = (struct launch_builder){ arena,
                                        header,
                                        code,
                                        footprint,
                                        draft,
                                        reuse_profiler_new(arena, nullptr, 0),
                                        .block_count = (uint32_t)launch_get_block_count(launch),
                                        .warps_per_block = launch_get_warps_per_block(launch) };
    TAILQ_INIT(&builder->exited_blocks);
    builder->block_states = ARENA_NEW(arena, uint32_t, builder->block_count);
    return builder;
}

void launch_builder_free(struct launch_builder *builder)
{
    VEC_FOR_EACH (block, &builder->block_pool)
        arena_free((*block)->arena);
    arena_free(builder->arena);
}

static struct open_block *allocate_block(struct launch_builder *builder, uint32_t block_index)
{
    const uint32_t thread_count = launch_get_threads_per_block(&builder->partial_launch->launch);
    /* Odd, to avoid aliasing with the row length of a grid. */
    const uint32_t stride = builder->block_count / PROFILED_BLOCK_COUNT | 1;
    struct open_block *block;

    if (builder->free_blocks.count) {
        block = builder->free_blocks.items[--builder->free_blocks.count];
    } else {
        block = arena_alloc(builder->arena, 1,
                            sizeof *block + builder->warps_per_block * sizeof *block->warps);
        block->pool_index = (uint32_t)builder->block_pool.count;
        VEC_PUSH(builder->arena, &builder->block_pool, block);
    }
    *block = (struct open_block){ block_index, block->pool_index, builder->warps_per_block,
                                  .arena = block_index % stride == 0 ? arena_new() : nullptr };
    for (uint32_t i = 0; i < builder->warps_per_block; i++)
        block->warps[i] = (struct open_warp){
            .builder = { .arena = builder->arena, .steps = block->warps[i].builder.steps },
            .live_lane_mask =
                (uint32_t)((1ULL << MIN(thread_count - i * WARP_LANES, (uint32_t)WARP_LANES)) - 1),
        };
    return block;
}

struct open_block *launch_builder_open_block(struct launch_builder *builder,
                                             const uint64_t *position, struct error *err)
{
    const uint64_t *grid = builder->header->grid;
    const bool is_in_grid = position[0] < grid[0] && position[1] < grid[1] && position[2] < grid[2];
    const uint32_t block_index =
        is_in_grid ? (uint32_t)(position[0] + grid[0] * (position[1] + grid[1] * position[2])) : 0;
    uint32_t *state = &builder->block_states[block_index];

    if (is_in_grid && *state & BLOCK_OPEN)
        return builder->block_pool.items[*state - BLOCK_OPEN];
    if (!is_in_grid || *state) {
        error_set(err, "block %" PRIu64 ",%" PRIu64 ",%" PRIu64 " %s", position[0], position[1],
                  position[2], is_in_grid ? "has already ended" : "is outside the grid");
        return nullptr;
    }
    if (!builder->free_blocks.count &&
        builder->block_pool.count * builder->warps_per_block >= MAX_OPEN_WARPS) {
        error_set(err, "over %d warps have started and not exited", MAX_OPEN_WARPS);
        return nullptr;
    }

    struct open_block *block = allocate_block(builder, block_index);
    *state = BLOCK_OPEN + block->pool_index;
    return block;
}

static enum memory_space get_memory_space(const struct kernel_header *header,
                                          const struct instruction_record *record)
{
    const uint64_t address = record->addresses[__builtin_ctz(record->lane_mask)];

    if (record->instruction->space != SPACE_NONE)
        return record->instruction->space;
    if (header->shared_base_address && address - header->shared_base_address < WINDOW_BYTES)
        return SPACE_SHARED;
    return header->local_base_address && address - header->local_base_address < WINDOW_BYTES
               ? SPACE_LOCAL
               : SPACE_GLOBAL;
}

/* The caller sums these hashes, so that the interleaving of warps does not matter. */
static uint64_t hash_request(const struct sampled_access *access,
                             const struct instruction_record *record)
{
    uint64_t hash = record->lane_mask;

    FOR_EACH_LANE (lane, record->lane_mask)
        hash += record->addresses[lane] * (2 * lane + 1);
    return hash_add(hash_add(hash, access->issued_count),
                    (uint64_t)access->block_index << 8 | access->warp_index);
}

static void add_request(struct launch_builder *builder, struct open_block *block,
                        uint32_t warp_index, const struct instruction_record *record)
{
    const struct code_builder *code = builder->code_builder;
    const uint32_t id = record->instruction->id;
    const enum op_class op = code->instructions.items[id].op;
    const enum memory_space space = get_memory_space(builder->header, record);
    struct open_warp *warp = &block->warps[warp_index];
    const struct sampled_access access = { .issued_count = warp->issued_count,
                                           .block_index = block->block_index,
                                           .instruction_id = id,
                                           .warp_index = (uint8_t)warp_index,
                                           .is_write = op != OP_LOAD && op != OP_ASYNC_COPY };

    block->has_requests = true;
    builder->hash += hash_request(&access, record);
    reuse_profiler_set_code(builder->profiler, code->instructions.items,
                            (uint32_t)code->instructions.count);
    if (space == SPACE_GLOBAL)
        footprint_add_request(builder->footprint, access, record->lane_mask, record->addresses);
    if (!block->arena || space == SPACE_SHARED ||
        warp->buffered_request_count >= PROFILED_REQUESTS_PER_BLOCK / builder->warps_per_block) {
        reuse_profiler_add_request(builder->profiler, warp_index, id, space, record->lane_mask,
                                   record->addresses);
        return;
    }
    warp->buffered_request_count++;
    VEC_PUSH(block->arena, &block->requests,
             (struct buffered_request){
                 warp_index, id, record->lane_mask, space,
                 arena_copy(block->arena, record->addresses, WARP_LANES, sizeof(uint64_t)) });
}

static void end_run(struct open_warp *warp)
{
    warp->builder.lane_bucket = warp->pending_run.lane_bucket;
    path_builder_add_step(&warp->builder, warp->pending_run.kind, warp->pending_run.first,
                          warp->pending_run.count);
}

/* Runs are not split at loop heads, which are unknown until a backward branch. A loop's first
 * iteration therefore stays merged with the preceding run, and only later iterations are
 * compressed. */
[[gnu::noinline]]
static bool add_to_path(struct launch_builder *builder, struct open_block *block,
                        uint32_t warp_index, const struct instruction_record *record,
                        struct error *err)
{
    const struct imported_instruction *instruction = record->instruction;
    const enum step_kind kind = record->lane_mask ? STEP_RUN : STEP_MASKED;
    struct open_warp *warp = &block->warps[warp_index];
    const uint32_t next = warp->pending_run.first + warp->pending_run.count;
    uint32_t lane_bucket = LANE_BUCKET_NONE;

    if (instruction->handling == HANDLING_MARKER)
        return true;
    if (instruction->accesses_memory && record->lane_mask) {
        add_request(builder, block, warp_index, record);
        lane_bucket = get_lane_bucket(record->lane_mask);
    }
    warp->issued_count++;
    if (instruction->slot_index == next && kind == warp->pending_run.kind &&
        warp->pending_run.count &&
        can_merge_lane_buckets(lane_bucket, warp->pending_run.lane_bucket)) {
        warp->pending_run.count++;
        warp->pending_run.lane_bucket = MIN(warp->pending_run.lane_bucket, lane_bucket);
        return true;
    }

    const size_t previous_step_count = warp->builder.steps.count;
    end_run(warp);
    if (instruction->slot_index < next)
        path_builder_end_iteration(&warp->builder, instruction->slot_index);
    warp->pending_run = (struct path_step){ kind, instruction->slot_index, 1, lane_bucket };
    builder->step_count += warp->builder.steps.count - previous_step_count;
    return builder->step_count <= MAX_STEPS ||
           error_set(err, "the warps' distinct paths have over %d steps after loop compression",
                     MAX_STEPS);
}

bool launch_builder_add_instruction(struct launch_builder *builder, struct open_block *block,
                                    uint32_t warp_index, const struct instruction_record *record,
                                    struct error *err)
{
    const struct imported_instruction *instruction = record->instruction;
    struct open_warp *warp = &block->warps[warp_index];
    struct path_step *run = &warp->pending_run;

    /* Most instructions only extend the pending run. */
    if (instruction->slot_index != run->first + run->count || run->kind != STEP_RUN ||
        run->count == 0 || record->lane_mask == 0 || instruction->accesses_memory ||
        instruction->handling == HANDLING_MARKER)
        return add_to_path(builder, block, warp_index, record, err);
    warp->issued_count++;
    run->count++;
    return true;
}

static void remove_exited_block(struct launch_builder *builder, struct open_block *block)
{
    TAILQ_REMOVE(&builder->exited_blocks, block, exited_link);
    builder->exited_cost -= block->exited_cost;
    block->exited_cost = 0;
}

static void close_oldest_exited_blocks(struct launch_builder *builder, size_t max_cost)
{
    while (builder->exited_cost > max_cost) {
        struct open_block *block = TAILQ_FIRST(&builder->exited_blocks);

        remove_exited_block(builder, block);
        launch_builder_close_block(builder, block);
    }
}

static void add_exited_block(struct launch_builder *builder, struct open_block *block)
{
    close_oldest_exited_blocks(builder, MAX_EXITED_COST);
    for (uint32_t i = 0; i < builder->warps_per_block; i++)
        block->exited_cost += EXITED_WARP_COST + block->warps[i].builder.steps.count;
    builder->exited_cost += block->exited_cost;
    TAILQ_INSERT_TAIL(&builder->exited_blocks, block, exited_link);
}

void launch_builder_close_exited_blocks(struct launch_builder *builder)
{
    close_oldest_exited_blocks(builder, 0);
}

/* A lane that executes any other instruction is live, whatever an earlier EXIT listed. */
static void update_live_lanes(struct launch_builder *builder, struct open_block *block,
                              struct open_warp *warp, const struct instruction_record *record)
{
    block->live_warp_count -= warp->live_lane_mask != 0;
    if (record->instruction->handling == HANDLING_EXIT)
        warp->live_lane_mask &= ~record->lane_mask;
    else if (record->instruction->handling != HANDLING_MARKER)
        warp->live_lane_mask |= record->lane_mask;
    block->live_warp_count += warp->live_lane_mask != 0;
    if (block->live_warp_count && block->exited_cost)
        remove_exited_block(builder, block);
    else if (!block->live_warp_count && !block->exited_cost)
        add_exited_block(builder, block);
}

bool launch_builder_add_raw_instruction(struct launch_builder *builder,
                                        const struct instruction_record *record, struct error *err)
{
    struct open_block *block = launch_builder_open_block(builder, record->position, err);
    const enum opcode_handling handling = record->instruction->handling;

    if (!block)
        return false;
    if (record->position[3] >= builder->warps_per_block)
        return error_set(err, "warp %" PRIu64 " is outside a block of %u", record->position[3],
                         builder->warps_per_block);

    struct open_warp *warp = &block->warps[record->position[3]];
    warp->has_skipped_first_line = handling == HANDLING_TWO_LINES && !warp->has_skipped_first_line;
    if (warp->has_skipped_first_line)
        return true;
    if (!launch_builder_add_instruction(builder, block, (uint32_t)record->position[3], record, err))
        return false;
    update_live_lanes(builder, block, warp, record);
    return true;
}

static uint32_t close_warp(struct launch_builder *builder, struct open_warp *warp)
{
    struct path_table *table = &builder->code_builder->path_table;
    const size_t previous_path_count = table->paths.count;

    if (!warp->issued_count) {
        warp->pending_run = (struct path_step){ STEP_MASKED, IDLE_SLOT, 1, 0 };
        builder->partial_launch->idle_warp_count++;
    }
    builder->step_count -= warp->builder.steps.count;
    end_run(warp);

    const struct warp_path path = path_builder_finish(&warp->builder);
    const uint32_t index = path_table_add(builder->code_builder->arena, table, path);
    builder->step_count += table->paths.count > previous_path_count ? path.step_count : 0;
    return index;
}

static void finish_block(struct launch_builder *builder, struct open_block *block,
                         uint32_t class_index)
{
    const struct code_builder *code = builder->code_builder;
    const uint32_t *paths =
        builder->class_table.path_indices.items + (size_t)class_index * builder->warps_per_block;

    for (uint32_t i = 0; i < builder->warps_per_block; i++)
        builder->hash += hash_add((uint64_t)block->block_index << 8 | i, (uint64_t)paths[i] << 40);
    builder->block_states[block->block_index] = class_index + 1;
    if (block->arena) {
        reuse_profiler_set_code(builder->profiler, code->instructions.items,
                                (uint32_t)code->instructions.count);
        reuse_profiler_begin_block(builder->profiler, 1);
        VEC_FOR_EACH (request, &block->requests)
            reuse_profiler_add_request(builder->profiler, request->warp_index,
                                       request->instruction_id, request->space, request->lane_mask,
                                       request->addresses);
        reuse_profiler_end_block(builder->profiler);
    }
    arena_free(block->arena);
    block->arena = nullptr;
    builder->closed_block_count++;
    VEC_PUSH(builder->arena, &builder->free_blocks, block);
}

uint32_t launch_builder_close_block(struct launch_builder *builder, struct open_block *block)
{
    uint32_t paths[WARP_LANES];

    for (uint32_t i = 0; i < builder->warps_per_block; i++)
        paths[i] = close_warp(builder, &block->warps[i]);

    const uint32_t class_index = block_class_table_add(builder->arena, &builder->class_table, paths,
                                                       builder->warps_per_block);
    finish_block(builder, block, class_index);
    return class_index;
}

bool launch_builder_is_block_repeatable(const struct launch_builder *builder,
                                        const struct open_block *block)
{
    for (uint32_t i = 0; i < builder->warps_per_block; i++)
        if (block->warps[i].issued_count == 0)
            return false;
    return !block->has_requests;
}

void launch_builder_close_repeated_block(struct launch_builder *builder, struct open_block *block,
                                         uint32_t class_index)
{
    finish_block(builder, block, class_index);
}

bool launch_builder_check_complete(const struct launch_builder *builder, struct error *err)
{
    return builder->closed_block_count == builder->block_count ||
           error_set(err, "the file is truncated: %u of the grid's %u blocks run to their end",
                     builder->closed_block_count, builder->block_count);
}

uint64_t launch_builder_compute_hash(const struct launch_builder *builder)
{
    const struct launch *launch = &builder->partial_launch->launch;
    const uint64_t hash = hash_bytes(hash_add(builder->hash, launch->shared_bytes), launch->grid,
                                     sizeof launch->grid);

    return hash_bytes(hash, launch->block, sizeof launch->block);
}

void launch_builder_finish(struct launch_builder *builder, struct arena *arena)
{
    struct launch *launch = &builder->partial_launch->launch;
    const struct block_class_table *classes = &builder->class_table;

    launch->class_count = (uint32_t)classes->index_by_hash.count;
    launch->class_path_indices = arena_copy(arena, classes->path_indices.items,
                                            classes->path_indices.count, sizeof(uint32_t));
    launch->block_class_map_length = launch->class_count > 1 ? builder->block_count : 1;
    launch->block_class_map = ARENA_NEW(arena, uint32_t, launch->block_class_map_length);
    for (uint32_t i = 0; i < launch->block_class_map_length; i++)
        launch->block_class_map[i] = builder->block_states[i] - 1;
    reuse_profiler_finish(builder->profiler, arena, MAX_REQUESTS_PER_PROFILE, launch);
}
