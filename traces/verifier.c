#include "traces/verifier.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/arena.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "traces/trace.h"

#define MAX_LINE (INT64_C(1) << 62)
#define FRACTION_TOLERANCE 1e-3 /* for sums of floats */

enum { MAX_SAMPLE_SHIFT = 32, MAX_BLOCK_CLASS_COUNT = 1 << 30, MAX_RANGE_PATH_BYTES = 1 << 28 };

enum { MIN_CLOCK_KHZ = 10000 }; /* the lowest sm.clock_mhz of a card */

static bool check_bounds(const char *name, int64_t value, int64_t min, int64_t max,
                         struct error *err)
{
    if (value >= min && value <= max)
        return true;
    return error_set(err, "%s is %" PRId64 "; expected %" PRId64 " to %" PRId64, name, value, min,
                     max);
}

static bool check_index(const char *name, int64_t index, int64_t count, struct error *err)
{
    return check_bounds(name, index, 0, count - 1, err);
}

static bool check_indices(const char *name, const uint32_t *indices, size_t length, int64_t count,
                          struct error *err)
{
    for (size_t i = 0; i < length; i++)
        if (!check_index(name, indices[i], count, err))
            return false;
    return true;
}

static bool check_condition(bool condition, const char *message, struct error *err)
{
    return condition || error_set(err, "%s", message);
}

/* Kernels */

static bool has_addresses(const struct instruction *instruction)
{
    return instruction->op == OP_LOAD || instruction->op == OP_STORE ||
           instruction->op == OP_ATOMIC || instruction->op == OP_REDUCE ||
           instruction->op == OP_ASYNC_COPY;
}

static bool check_lane_bytes(int bytes, struct error *err)
{
    if (__builtin_popcount(bytes) == 1 && bytes <= TRACE_MAX_LANE_BYTES)
        return true;
    return error_set(err, "bytes per lane is %d; expected 1, 2, 4, 8, 16 or 32", bytes);
}

static bool check_registers(const uint16_t *registers, int count, int max, struct error *err)
{
    if (!check_bounds("the number of operands", count, 0, max, err))
        return false;
    for (int i = 0; i < count; i++)
        if (!check_index("a register", registers[i], REG_COUNT, err))
            return false;
    return true;
}

static bool check_scoreboard(int scoreboard, struct error *err)
{
    return scoreboard == NO_SCOREBOARD ||
           check_index("a scoreboard", scoreboard, SCOREBOARD_COUNT, err);
}

static bool check_amount(const struct instruction *instruction, struct error *err)
{
    if (instruction->op == OP_BARRIER || instruction->op == OP_BARRIER_ARRIVE)
        return check_index("the barrier", instruction->amount, TRACE_MAX_BARRIERS, err);
    if (instruction->op == OP_INT_MUL || instruction->op == OP_CONVERT)
        return check_bounds("amount", instruction->amount, 1, 2, err);
    return true;
}

static bool check_mma(const struct mma_descriptor *mma, struct error *err)
{
    return check_index("mma.operand_type", mma->operand_type, MMA_TYPE_COUNT, err) &&
           check_index("mma.accumulator_type", mma->accumulator_type, MMA_TYPE_COUNT, err);
}

static bool check_instruction(const struct trace *trace, const struct instruction *instruction,
                              struct error *err)
{
    return check_index("op", instruction->op, OP_COUNT, err) && check_amount(instruction, err) &&
           check_mma(&instruction->mma, err) &&
           check_bounds("source.file", instruction->source.file_index, 0, trace->source_file_count,
                        err) &&
           ((!has_addresses(instruction) && instruction->bytes_per_lane == 0) ||
            check_lane_bytes(instruction->bytes_per_lane, err)) &&
           check_bounds("skips_l1", instruction->bypasses_l1, 0, 1, err) &&
           check_bounds("barrier_warps", instruction->barrier_warp_count, 0,
                        TRACE_MAX_THREADS / WARP_LANES, err) &&
           check_registers(instruction->written_registers, instruction->write_count, MAX_WRITES,
                           err) &&
           check_registers(instruction->read_registers, instruction->read_count, MAX_READS, err) &&
           check_bounds("yields", instruction->control.yields, 0, 1, err) &&
           check_scoreboard(instruction->control.write_scoreboard, err) &&
           check_scoreboard(instruction->control.read_scoreboard, err) &&
           check_index("wait_mask", instruction->control.wait_mask, 1 << SCOREBOARD_COUNT, err);
}

static bool check_copy(const struct path_step *step, const struct kernel *kernel, struct error *err)
{
    return check_index("the copy's instruction", step->first, kernel->instruction_count, err) &&
           check_condition(instruction_is_bulk(&kernel->code[step->first]),
                           "the instruction is not a bulk copy", err) &&
           check_bounds("the size of the copy", step->count, 1, MAX_COPY_BYTES, err);
}

/* `preceding_count` is the number of steps before `step` in the innermost enclosing repeat. */
static bool check_step(const struct path_step *step, uint32_t preceding_count, int depth,
                       const struct kernel *kernel, struct error *err)
{
    if (!check_index("kind", step->kind, STEP_KIND_COUNT, err) ||
        !check_index("the lane bucket", step->lane_bucket, LANE_BUCKET_COUNT, err) ||
        !check_bounds("count", step->count, 1, UINT32_MAX, err))
        return false;
    if (step->kind < STEP_REPEAT)
        return check_index("the last instruction", (int64_t)step->first + step->count - 1,
                           kernel->instruction_count, err);
    if (step->kind >= STEP_LOOK_BACK)
        return true;
    if (step->kind >= STEP_BULK_COPY)
        return check_copy(step, kernel, err);
    if (step->kind != STEP_REPEAT)
        return check_index("the mbarrier", step->first, MAX_MBARRIERS, err);
    return check_bounds("the length of the repeated steps", step->first, 1, preceding_count, err) &&
           check_bounds("the depth of repeats", depth + 1, 1, MAX_LOOP_DEPTH, err);
}

static bool check_path(const struct warp_path *path, const struct kernel *kernel, struct error *err)
{
    uint32_t starts[MAX_LOOP_DEPTH + 1] = {};
    int depth = 0;

    for (uint32_t step_index = path->step_count; step_index-- > 0;) {
        const struct path_step *step = &path->steps[step_index];

        while (depth > 0 && step_index < starts[depth])
            depth--;
        if (!check_step(step, step_index - starts[depth], depth, kernel, err))
            return error_prefix(err, "step %u", step_index);
        if (step->kind == STEP_REPEAT)
            starts[++depth] = step_index - step->first;
    }
    return check_condition(path->step_count > 0, "step_count is 0", err);
}

static bool check_kernel(const struct trace *trace, const struct kernel *kernel, struct error *err)
{
    for (uint32_t i = 0; i < kernel->instruction_count; i++)
        if (!check_instruction(trace, &kernel->code[i], err))
            return error_prefix(err, "instruction %u", i);
    for (uint32_t i = 0; i < kernel->path_count; i++)
        if (!check_path(&kernel->paths[i], kernel, err))
            return error_prefix(err, "path %u", i);
    return check_condition(kernel->name && *kernel->name, "name is missing", err) &&
           check_bounds("architecture", kernel->architecture, 0, INT32_MAX, err) &&
           check_index("module_origin", kernel->module_origin, MODULE_ORIGIN_COUNT, err) &&
           check_bounds("registers", kernel->registers_per_thread, 0, TRACE_MAX_REGISTERS, err) &&
           check_bounds("barriers", kernel->barrier_count, 0, TRACE_MAX_BARRIERS, err);
}

/* Launches */

/* Adds `fractions` to `sum`, which must not exceed 1. */
static bool add_fractions(const char *name, const float *fractions, int count, double *sum,
                          struct error *err)
{
    for (int i = 0; i < count; i++) {
        *sum += fractions[i];
        if (!(fractions[i] >= 0 && *sum <= 1 + FRACTION_TOLERANCE)) /* so that NaN fails */
            return error_set(err, "%s holds %g; expected fractions from 0 that sum to at most 1",
                             name, fractions[i]);
    }
    return true;
}

static bool check_reuse(const char *name, const struct reuse_histogram *reuse, bool is_required,
                        struct error *err)
{
    double sum = 0;

    if (!add_fractions(name, &reuse->cold_fraction, 1, &sum, err) ||
        !add_fractions(name, &reuse->hit_on_miss_fraction, 1, &sum, err) ||
        !add_fractions(name, reuse->distance_fractions, REUSE_BUCKET_COUNT, &sum, err))
        return false;
    return !is_required || sum >= 1 - FRACTION_TOLERANCE ||
           error_set(err, "%s sums to %g; expected 1", name, sum);
}

static bool is_cached(const struct memory_profile *profile)
{
    return profile->space == SPACE_GLOBAL || profile->space == SPACE_LOCAL;
}

static bool check_memory_profile(const struct memory_profile *profile, int64_t min_instruction,
                                 const struct kernel *kernel, struct error *err)
{
    double sharing_sum = 0, skewed_sum = 0, hottest_sum = 0;

    if (!check_bounds("instruction", profile->instruction_index, min_instruction,
                      (int64_t)kernel->instruction_count - 1, err))
        return false;
    for (uint32_t i = 0; i < profile->request_count; i++)
        if (!profile->requests[i].lane_mask || !profile->requests[i].weight)
            return error_set(err, "request %u has no lanes or no weight", i);

    const struct instruction *instruction = &kernel->code[profile->instruction_index];
    return check_condition(has_addresses(instruction) || instruction->op == OP_CONSTANT ||
                               instruction->op == OP_TEXTURE,
                           "its instruction does not access memory", err) &&
           check_lane_bytes(instruction->bytes_per_lane, err) &&
           check_bounds("space", profile->space, SPACE_NONE + 1, SPACE_COUNT - 1, err) &&
           check_condition(profile->request_count > 0, "request_count is 0", err) &&
           check_reuse("sector_reuse", &profile->sector_reuse, is_cached(profile), err) &&
           add_fractions("sharing", profile->sharing_fractions, SHARING_BUCKET_COUNT, &sharing_sum,
                         err) &&
           add_fractions("skewed_sharing", &profile->skewed_sharing_fraction, 1, &skewed_sum,
                         err) &&
           add_fractions("hottest_unit", &profile->hottest_unit_fraction, 1, &hottest_sum, err);
}

static uint64_t get_access_sort_key(const struct line_access *access)
{
    return (uint64_t)access->block_index << 16 | access->progress;
}

static bool check_line_access(const struct launch *launch, uint32_t index, struct error *err)
{
    const struct line_access *access = &launch->line_accesses[index];

    return check_index("line", (int64_t)access->line, MAX_LINE, err) &&
           check_index("block", access->block_index, launch_get_block_count(launch), err) &&
           check_index("the memory profile", access->profile_index, launch->memory_profile_count,
                       err) &&
           check_condition(is_cached(&launch->memory_profiles[access->profile_index]),
                           "its memory profile is not global or local", err) &&
           check_bounds("the sector mask", access->sector_mask, 1, 15, err) &&
           check_bounds("writes", access->is_write, 0, 1, err) &&
           check_condition(access->omitted_weight >= -1 && isfinite(access->omitted_weight),
                           "left_out is below -1 or not finite", err) &&
           check_condition(index == 0 ||
                               get_access_sort_key(access - 1) <= get_access_sort_key(access),
                           "not sorted by block, then progress", err);
}

static bool check_memory(const struct launch *launch, const struct kernel *kernel,
                         struct error *err)
{
    bool has_cached_profile = false;

    for (uint32_t i = 0; i < launch->memory_profile_count; i++) {
        const struct memory_profile *profile = &launch->memory_profiles[i];

        if (!check_memory_profile(profile, i ? (int64_t)profile[-1].instruction_index + 1 : 0,
                                  kernel, err))
            return error_prefix(err, "memory profile %u", i);
        has_cached_profile |= is_cached(profile);
    }
    for (uint32_t i = 0; i < launch->line_access_count; i++)
        if (!check_line_access(launch, i, err))
            return error_prefix(err, "line access %u", i);
    return check_reuse("line_reuse", &launch->line_reuse, has_cached_profile, err);
}

static bool check_shape(const struct launch *launch, struct error *err)
{
    return check_bounds("grid.x", launch->grid[0], 1, TRACE_MAX_GRID_X, err) &&
           check_bounds("grid.y", launch->grid[1], 1, TRACE_MAX_GRID_YZ, err) &&
           check_bounds("grid.z", launch->grid[2], 1, TRACE_MAX_GRID_YZ, err) &&
           check_bounds("the number of blocks", launch_get_block_count(launch), 1, TRACE_MAX_BLOCKS,
                        err) &&
           check_bounds("block.x", launch->block[0], 1, TRACE_MAX_THREADS, err) &&
           check_bounds("block.y", launch->block[1], 1, TRACE_MAX_THREADS, err) &&
           check_bounds("block.z", launch->block[2], 1, TRACE_MAX_BLOCK_Z, err) &&
           check_bounds("threads per block", launch_get_threads_per_block(launch), 1,
                        TRACE_MAX_THREADS, err);
}

static bool check_persistent_loop(const struct persistent_loop *loop, struct error *err)
{
    const int64_t max = loop->sm_count ? (int64_t)TRACE_MAX_INSTRUCTIONS : 0;
    const int64_t min = loop->sm_count != 0;

    return check_bounds("loop_trips", loop->iteration_count, min, max, err) &&
           check_bounds("loop_passes", loop->entry_count, min, loop->iteration_count, err) &&
           check_bounds("drawn_trips", loop->dynamic_iteration_count, 0, loop->iteration_count,
                        err) &&
           check_bounds("trip_spread_pct", loop->iteration_variation_pct, 0, 100, err) &&
           check_bounds("loop_instructions", loop->instruction_count, 0, max, err);
}

static bool check_timings(const struct trace *trace, const struct launch *launch, struct error *err)
{
    int64_t previous_sm_count = 0;

    for (uint32_t i = 0; i < launch->timing_count; i++) {
        const struct launch_timing *timing = &launch->timings[i];

        if (!trace->device)
            return error_set(err, "a timing requires a device");
        if (!check_bounds("sm_count", timing->sm_count, previous_sm_count + 1,
                          trace->device->sm_count, err) ||
            !check_condition(timing->sm_count != (uint32_t)trace->device->granted_sm_count,
                             "sm_count equals the device's granted_sms", err) ||
            !check_bounds("block_count", timing->block_count, 1, TRACE_MAX_BLOCKS, err) ||
            !check_bounds("measured_ns", timing->measured_ns, 1, TRACE_MAX_TOTAL_NS, err) ||
            !check_bounds("concurrent_ns", timing->concurrent_ns, 0, timing->measured_ns, err) ||
            !check_bounds("observed_clock_khz", timing->observed_clock_khz,
                          timing->observed_clock_khz ? MIN_CLOCK_KHZ : 0, INT32_MAX, err))
            return error_prefix(err, "timing %u", i);
        previous_sm_count = timing->sm_count;
    }
    return check_condition(!launch->is_timing_only || (trace->device && launch->measured_ns > 0),
                           "timed_only requires a device and a positive measured_ns", err);
}

static bool check_launch(const struct trace *trace, const struct launch *launch, struct error *err)
{
    if (!check_index("kernel", launch->kernel_index, trace->kernel_count, err) ||
        !check_shape(launch, err))
        return false;

    const struct kernel *kernel = &trace->kernels[launch->kernel_index];
    return check_index("shared_bytes", launch->shared_bytes, INT32_MAX, err) &&
           check_bounds("cluster_blocks", launch->blocks_per_cluster, 0, MAX_CLUSTER_BLOCKS, err) &&
           check_persistent_loop(&launch->persistent_loop, err) &&
           check_timings(trace, launch, err) &&
           check_bounds("measured_ns", launch->measured_ns, 0, TRACE_MAX_TOTAL_NS, err) &&
           check_indices("a warp's path", launch->class_path_indices,
                         (size_t)launch->class_count * launch_get_warps_per_block(launch),
                         kernel->path_count, err) &&
           check_bounds("the length of block_classes", launch->block_class_map_length, 1,
                        MIN(launch_get_block_count(launch), MAX_BLOCK_CLASS_COUNT), err) &&
           check_indices("a block's class", launch->block_class_map, launch->block_class_map_length,
                         launch->class_count, err) &&
           check_memory(launch, kernel, err);
}

/* The timeline */

struct timeline_totals {
    int64_t stream_count, thread_count, launch_count, host_ns, measured_ns, bytes;
};

static bool add_to_total(const char *name, int64_t value, int64_t *total, int64_t max,
                         struct error *err)
{
    if (!check_bounds(name, value, 0, max, err))
        return false;
    *total += value;
    return *total <= max || error_set(err, "%s sums to more than %" PRId64, name, max);
}

static bool check_line(const char *name, uint64_t line, struct error *err)
{
    return line == NO_LINE || check_index(name, (int64_t)line, MAX_LINE, err);
}

static bool check_node(const struct trace *trace, uint32_t index, struct timeline_totals *totals,
                       struct error *err)
{
    const struct trace_node *node = &trace->nodes[index];

    totals->stream_count += node->stream_index == totals->stream_count;
    totals->thread_count += node->host_thread_index == totals->thread_count;
    totals->launch_count += node->kind == NODE_LAUNCH;
    return check_index("kind", node->kind, NODE_KIND_COUNT, err) &&
           (node->kind != NODE_LAUNCH ||
            check_index("launch", node->launch_index, trace->launch_count, err)) &&
           check_condition(node->stream_index < totals->stream_count,
                           "streams are not in order of first use", err) &&
           check_condition(node->host_thread_index < totals->thread_count,
                           "threads are not in order of first use", err) &&
           check_condition(!node->is_programmatic || node->kind == NODE_LAUNCH,
                           "programmatic is set on a node that is not a launch", err) &&
           check_bounds("range", node->range_number, 0, trace->range_count, err) &&
           check_bounds("host_waits_for", node->host_wait_node_index, NO_NODE, (int64_t)index - 1,
                        err) &&
           check_indices("a dependency", node->dependencies, node->dependency_count, index, err) &&
           add_to_total("host_ns", node->host_ns, &totals->host_ns, TRACE_MAX_TOTAL_NS, err) &&
           check_bounds("concurrent_ns", node->concurrent_ns, NOT_RECORDED, node->measured_ns,
                        err) &&
           check_bounds("host_before_wait_ns", node->host_before_wait_ns, 0, node->host_ns, err) &&
           add_to_total("measured_ns", node->measured_ns, &totals->measured_ns, TRACE_MAX_TOTAL_NS,
                        err) &&
           add_to_total("bytes", node->bytes, &totals->bytes, TRACE_MAX_TOTAL_BYTES, err) &&
           check_line("source_line", node->source_line, err) &&
           check_line("target_line", node->destination_line, err);
}

static bool check_nodes(const struct trace *trace, struct error *err)
{
    struct timeline_totals totals = {};

    for (uint32_t i = 0; i < trace->node_count; i++)
        if (!check_node(trace, i, &totals, err))
            return error_prefix(err, "node %u", i);
    for (uint32_t i = 0; i < trace->stream_count; i++)
        if (!check_index("kind", trace->streams[i].kind, STREAM_KIND_COUNT, err))
            return error_prefix(err, "stream %u", i);
    return (trace->stream_count == 0 ||
            check_bounds("stream_count", trace->stream_count, totals.stream_count,
                         totals.stream_count, err)) &&
           check_condition(totals.launch_count > 0, "the trace launches no kernel", err);
}

/* The ranges before `index` must have been verified. */
static bool check_range(const struct nvtx_range *ranges, uint32_t index, int64_t *path_bytes,
                        struct error *err)
{
    int64_t bytes = 0;
    int depth = 0;

    if (!check_condition(ranges[index].name, "name is missing", err) ||
        !check_bounds("parent", ranges[index].parent_number, 0, index, err))
        return false;
    for (uint32_t ancestor = index + 1; ancestor;
         ancestor = ranges[ancestor - 1].parent_number, depth++)
        bytes += (int64_t)strlen(range_get_name(&ranges[ancestor - 1])) + 1;
    return check_bounds("the depth of ranges", depth, 1, MAX_RANGE_DEPTH, err) &&
           add_to_total("the size of the paths", bytes, path_bytes, MAX_RANGE_PATH_BYTES, err);
}

/* Totals and the device */

static double count_launch_instructions(const struct launch *launch, const double *path_totals,
                                        struct arena *arena)
{
    double *class_totals = ARENA_NEW(arena, double, launch->class_count);
    const size_t warp_count = launch_get_warps_per_block(launch);
    double total = 0;
    int64_t first = 0;

    for (size_t i = 0; i < launch->class_count * warp_count; i++)
        class_totals[i / warp_count] += path_totals[launch->class_path_indices[i]];
    for (int64_t i = 0; i < launch->block_class_map_length; i++) {
        const int64_t end = divide_round_up((i + 1) * launch_get_block_count(launch),
                                            launch->block_class_map_length);

        total += class_totals[launch->block_class_map[i]] * (end - first);
        first = end;
    }
    return total;
}

static bool check_instruction_total(const struct trace *trace, struct error *err)
{
    struct arena *arena = arena_new();
    double **path_totals = ARENA_NEW(arena, double *, trace->kernel_count);
    double *launch_totals = ARENA_NEW(arena, double, trace->launch_count);
    double total = 0;

    for (uint32_t k = 0; k < trace->kernel_count; k++) {
        const struct kernel *kernel = &trace->kernels[k];

        path_totals[k] = ARENA_NEW(arena, double, kernel->path_count);
        for (uint32_t p = 0; p < kernel->path_count; p++)
            path_totals[k][p] = path_count_instructions(&kernel->paths[p], 0, nullptr);
    }
    for (uint32_t i = 0; i < trace->launch_count; i++)
        launch_totals[i] = count_launch_instructions(
            &trace->launches[i], path_totals[trace->launches[i].kernel_index], arena);
    for (uint32_t i = 0; i < trace->node_count; i++)
        if (trace->nodes[i].kind == NODE_LAUNCH)
            total += launch_totals[trace->nodes[i].launch_index];
    arena_free(arena);
    return total < TRACE_MAX_INSTRUCTIONS ||
           error_set(err, "the trace executes %.3g warp instructions; the limit is %.3g", total,
                     TRACE_MAX_INSTRUCTIONS);
}

static bool check_device(const struct device_properties *device, struct error *err)
{
    /* These fields may be 0, since not every driver reports them. */
    const int32_t sizes[] = {
        device->observed_clock_khz,     device->memory_clock_khz,
        device->memory_bus_bits,        device->l2_bytes,
        device->threads_per_sm,         device->blocks_per_sm,
        device->registers_per_sm,       device->shared_bytes_per_sm,
        device->shared_bytes_per_block, device->reserved_shared_bytes,
        device->launch_call_ns,
    };

    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (!check_bounds("a size or clock", sizes[i], 0, INT32_MAX, err))
            return false;
    return check_condition(device->name && *device->name, "name is missing", err) &&
           check_bounds("architecture", device->architecture, 1, INT32_MAX, err) &&
           check_bounds("sms", device->sm_count, 1, INT32_MAX, err) &&
           check_bounds("granted_sms", device->granted_sm_count, 1, device->sm_count, err) &&
           check_bounds("clock_khz", device->clock_khz, 1, INT32_MAX, err);
}

bool trace_verify(const struct trace *trace, struct error *err)
{
    int64_t path_bytes = 0;

    if (trace->device && !check_device(trace->device, err))
        return error_prefix(err, "device");
    for (uint32_t i = 0; i < trace->kernel_count; i++)
        if (!check_kernel(trace, &trace->kernels[i], err))
            return error_prefix(err, "kernel %u", i);
    for (uint32_t i = 0; i < trace->launch_count; i++)
        if (!check_launch(trace, &trace->launches[i], err))
            return error_prefix(err, "launch %u", i);
    if (trace_list_anchor_sm_counts(trace).is_truncated)
        return error_set(err, "the timings have more than %d SM counts", MAX_ANCHOR_RUNS);
    for (uint32_t i = 0; i < trace->note_count; i++)
        if (!trace->notes[i])
            return error_set(err, "note %u has no text", i);
    for (uint32_t i = 0; i < trace->range_count; i++)
        if (!check_range(trace->ranges, i, &path_bytes, err))
            return error_prefix(err, "range %u", i);
    for (uint32_t i = 0; i < trace->source_file_count; i++)
        if (!trace->source_files[i] || strchr(trace->source_files[i], '/'))
            return error_set(err, "source file %u is not a base name", i);
    return check_bounds("sample_shift", trace->sample_shift, 0, MAX_SAMPLE_SHIFT, err) &&
           check_bounds("peak_allocated_bytes", trace->peak_allocated_bytes, 0,
                        TRACE_MAX_TOTAL_BYTES, err) &&
           check_nodes(trace, err) && check_instruction_total(trace, err);
}
