/* Changing a row here changes the format: raise WST_VERSION, mark new fields with it, extend
 * traces/format/migration.c and update docs/trace-format.md. */
#include "traces/format/schema.h"

#include "base/arena.h"
#include "base/arithmetic.h"
#include "traces/trace.h"

// clang-format off
#define MEMBER(T, member) (((T *)0)->member)
#define GET_FIELD_TYPE(value)                                                                             \
    _Generic(value, uint8_t: FIELD_UNSIGNED, uint16_t: FIELD_UNSIGNED, uint32_t: FIELD_UNSIGNED,   \
             uint64_t: FIELD_UNSIGNED, int32_t: FIELD_SIGNED, int64_t: FIELD_SIGNED,               \
             bool: FIELD_BOOL, float: FIELD_FLOAT, const char *: FIELD_TEXT)
/* Designated initializers, such as .first_version, may follow the named arguments. */
#define VALUES(label, T, first, count, ...)                                                        \
    { .name = (label), .type = GET_FIELD_TYPE(MEMBER(T, first)), .offset = offsetof(T, first),            \
      .element_size = sizeof MEMBER(T, first), .element_count = (count), __VA_ARGS__ }

#define VALUE(label, T, member, ...) VALUES(label, T, member, 1, __VA_ARGS__)
#define DELTA(label, T, member, ...) VALUE(label, T, member, .is_delta_coded = true, __VA_ARGS__)
#define ARRAY(label, T, member, ...)                                                               \
    VALUES(label, T, member[0], COUNT_OF(MEMBER(T, member)), __VA_ARGS__)
#define STRUCT(label, T, member, fields)                                                           \
    { .name = (label), .type = FIELD_STRUCT, .offset = offsetof(T, member), .members = (fields) }
#define LIST(label, T, member, count, fields, ...)                                                 \
    { .name = (label), .type = FIELD_LIST, .offset = offsetof(T, member), .members = (fields),     \
      .item_size = sizeof *MEMBER(T, member),                                                      \
      .count_offset = _Generic(MEMBER(T, count), uint32_t: offsetof(T, count)), __VA_ARGS__ }
#define TABLE(label, member, count, fields, ...)                                                   \
    { .name = (label), .columns = (fields), .row_size = sizeof *MEMBER(struct trace, member),      \
      .items_offset = offsetof(struct trace, member), .count_offset = (count), __VA_ARGS__ }
#define COUNT_OFFSET(count) offsetof(struct trace, count)
#define SINCE_VERSION(version) .first_version = (version)
// clang-format on

/* Item descriptors for lists of scalars. */
static const struct wst_field index_fields[] = {
    { .name = "index",
      .type = FIELD_UNSIGNED,
      .element_size = sizeof(uint32_t),
      .element_count = 1,
      .is_delta_coded = true },
    {},
};
static const struct wst_field text_fields[] = { { .name = "text", .type = FIELD_TEXT }, {} };

static const struct wst_field instruction_fields[] = {
    VALUE("op", struct instruction, op),
    VALUE("bytes", struct instruction, bytes_per_lane),
    VALUE("skips_l1", struct instruction, bypasses_l1),
    VALUE("barrier_warps", struct instruction, barrier_warp_count),
    VALUE("amount", struct instruction, amount),
    VALUE("write_count", struct instruction, write_count),
    VALUE("read_count", struct instruction, read_count),
    ARRAY("writes", struct instruction, written_registers),
    ARRAY("reads", struct instruction, read_registers),
    VALUE("control.stall_cycles", struct instruction, control.stall_cycles),
    VALUE("control.yields", struct instruction, control.yields),
    VALUE("control.write_counter", struct instruction, control.write_scoreboard),
    VALUE("control.read_counter", struct instruction, control.read_scoreboard),
    VALUE("control.wait_mask", struct instruction, control.wait_mask),
    VALUE("control.even_reads", struct instruction, control.even_bank_read_count),
    VALUE("control.odd_reads", struct instruction, control.odd_bank_read_count),
    VALUE("mma.operand_type", struct instruction, mma.operand_type, SINCE_VERSION(2)),
    VALUE("mma.accumulator_type", struct instruction, mma.accumulator_type, SINCE_VERSION(2)),
    VALUE("mma.sparse", struct instruction, mma.is_sparse, SINCE_VERSION(2)),
    VALUE("mma.m", struct instruction, mma.m, SINCE_VERSION(2)),
    VALUE("mma.n", struct instruction, mma.n, SINCE_VERSION(2)),
    VALUE("mma.k", struct instruction, mma.k, SINCE_VERSION(2)),
    VALUE("source.file", struct instruction, source.file_index, SINCE_VERSION(2)),
    DELTA("source.line", struct instruction, source.line_number, SINCE_VERSION(2)),
    {},
};

static const struct wst_field step_fields[] = {
    VALUE("kind", struct path_step, kind),
    VALUE("first", struct path_step, first),
    VALUE("count", struct path_step, count),
    VALUE("narrowness", struct path_step, lane_bucket),
    {},
};

static const struct wst_field path_fields[] = {
    LIST("steps", struct warp_path, steps, step_count, step_fields),
    {},
};

static const struct wst_field kernel_fields[] = {
    VALUE("name", struct kernel, name),
    VALUE("architecture", struct kernel, architecture),
    VALUE("registers", struct kernel, registers_per_thread),
    VALUE("barriers", struct kernel, barrier_count),
    LIST("code", struct kernel, code, instruction_count, instruction_fields),
    LIST("paths", struct kernel, paths, path_count, path_fields),
    VALUE("module_origin", struct kernel, module_origin, SINCE_VERSION(2)),
    {},
};

static const struct wst_field request_fields[] = {
    VALUE("lanes", struct warp_request, lane_mask),
    VALUE("weight", struct warp_request, weight),
    ARRAY("offsets", struct warp_request, offsets, .is_delta_coded = true),
    {},
};

static const struct wst_field reuse_fields[] = {
    VALUE("first", struct reuse_histogram, cold_fraction),
    VALUE("together", struct reuse_histogram, hit_on_miss_fraction),
    ARRAY("age", struct reuse_histogram, distance_fractions),
    {},
};

static const struct wst_field memory_profile_fields[] = {
    DELTA("instruction", struct memory_profile, instruction_index),
    VALUE("space", struct memory_profile, space),
    LIST("requests", struct memory_profile, requests, request_count, request_fields),
    STRUCT("sector_reuse", struct memory_profile, sector_reuse, reuse_fields),
    ARRAY("sharing", struct memory_profile, sharing_fractions),
    VALUE("hottest_unit", struct memory_profile, hottest_unit_fraction),
    VALUE("skewed_sharing", struct memory_profile, skewed_sharing_fraction, SINCE_VERSION(2)),
    {},
};

static const struct wst_field line_access_fields[] = {
    DELTA("line", struct line_access, line),
    DELTA("block", struct line_access, block_index),
    VALUE("site", struct line_access, profile_index),
    DELTA("progress", struct line_access, progress),
    VALUE("sectors", struct line_access, sector_mask),
    VALUE("writes", struct line_access, is_write),
    VALUE("left_out", struct line_access, omitted_weight),
    {},
};

static const struct wst_field launch_timing_fields[] = {
    VALUE("sm_count", struct launch_timing, sm_count),
    VALUE("block_count", struct launch_timing, block_count),
    VALUE("measured_ns", struct launch_timing, measured_ns),
    VALUE("concurrent_ns", struct launch_timing, concurrent_ns),
    VALUE("observed_clock_khz", struct launch_timing, observed_clock_khz),
    VALUE("other_kernels", struct launch_timing, has_other_kernels),
    {},
};

static size_t get_warps_per_class(const void *launch)
{
    return launch_get_warps_per_block(launch);
}

static const struct wst_field launch_fields[] = {
    VALUE("kernel", struct launch, kernel_index),
    VALUE("grid_x", struct launch, grid[0]),
    VALUE("grid_y", struct launch, grid[1]),
    VALUE("grid_z", struct launch, grid[2]),
    VALUE("block_x", struct launch, block[0]),
    VALUE("block_y", struct launch, block[1]),
    VALUE("block_z", struct launch, block[2]),
    VALUE("shared_bytes", struct launch, shared_bytes),
    VALUE("measured_ns", struct launch, measured_ns),
    VALUE("inferred", struct launch, has_inferred_trip_counts),
    /* Must follow the block dimensions, which determine its length. */
    LIST("class_paths", struct launch, class_path_indices, class_count, index_fields,
         .get_items_per_count = get_warps_per_class),
    LIST("block_classes", struct launch, block_class_map, block_class_map_length, index_fields),
    LIST("sites", struct launch, memory_profiles, memory_profile_count, memory_profile_fields),
    STRUCT("line_reuse", struct launch, line_reuse, reuse_fields),
    LIST("touches", struct launch, line_accesses, line_access_count, line_access_fields),
    VALUE("cluster_blocks", struct launch, blocks_per_cluster),
    VALUE("cooperative", struct launch, is_cooperative),
    VALUE("persistent_sms", struct launch, persistent_loop.sm_count),
    VALUE("loop_passes", struct launch, persistent_loop.entry_count),
    VALUE("loop_trips", struct launch, persistent_loop.iteration_count),
    VALUE("drawn_trips", struct launch, persistent_loop.dynamic_iteration_count),
    VALUE("loop_instructions", struct launch, persistent_loop.instruction_count),
    VALUE("locks", struct launch, lock_count),
    VALUE("trip_spread_pct", struct launch, persistent_loop.iteration_variation_pct),
    VALUE("timed_only", struct launch, is_timing_only, SINCE_VERSION(2)),
    LIST("timings", struct launch, timings, timing_count, launch_timing_fields, SINCE_VERSION(2)),
    {},
};

static const struct wst_field node_fields[] = {
    VALUE("kind", struct trace_node, kind),
    VALUE("launch", struct trace_node, launch_index),
    VALUE("stream", struct trace_node, stream_index),
    VALUE("host_waits_for", struct trace_node, host_wait_node_index),
    VALUE("host_ns", struct trace_node, host_ns),
    LIST("after", struct trace_node, dependencies, dependency_count, index_fields),
    VALUE("pageable", struct trace_node, is_pageable),
    VALUE("bytes", struct trace_node, bytes),
    VALUE("source_line", struct trace_node, source_line),
    VALUE("target_line", struct trace_node, destination_line),
    VALUE("measured_ns", struct trace_node, measured_ns),
    VALUE("range", struct trace_node, range_number),
    VALUE("priority", struct trace_node, priority),
    VALUE("thread", struct trace_node, host_thread_index),
    VALUE("programmatic", struct trace_node, is_programmatic, SINCE_VERSION(2)),
    VALUE("shares_call", struct trace_node, shares_submit_call, SINCE_VERSION(2)),
    VALUE("host_before_wait_ns", struct trace_node, host_before_wait_ns, SINCE_VERSION(2)),
    VALUE("concurrent_ns", struct trace_node, concurrent_ns, SINCE_VERSION(2)),
    {},
};

static const struct wst_field stream_fields[] = {
    VALUE("kind", struct stream_info, kind),
    {},
};

static const struct wst_field range_fields[] = {
    VALUE("name", struct nvtx_range, name),
    VALUE("parent", struct nvtx_range, parent_number),
    {},
};

static const struct wst_field device_fields[] = {
    VALUE("name", struct device_properties, name),
    VALUE("architecture", struct device_properties, architecture),
    VALUE("sms", struct device_properties, sm_count),
    VALUE("granted_sms", struct device_properties, granted_sm_count),
    VALUE("clock_khz", struct device_properties, clock_khz),
    VALUE("observed_clock_khz", struct device_properties, observed_clock_khz),
    VALUE("memory_clock_khz", struct device_properties, memory_clock_khz),
    VALUE("memory_bus_bits", struct device_properties, memory_bus_bits),
    VALUE("l2_bytes", struct device_properties, l2_bytes),
    VALUE("threads_per_sm", struct device_properties, threads_per_sm),
    VALUE("blocks_per_sm", struct device_properties, blocks_per_sm),
    VALUE("registers_per_sm", struct device_properties, registers_per_sm),
    VALUE("shared_bytes_per_sm", struct device_properties, shared_bytes_per_sm),
    VALUE("shared_bytes_per_block", struct device_properties, shared_bytes_per_block),
    VALUE("reserved_shared_bytes", struct device_properties, reserved_shared_bytes),
    VALUE("driver_version", struct device_properties, driver_version),
    VALUE("warmed_up", struct device_properties, is_warmed_up),
    VALUE("launch_call_ns", struct device_properties, launch_call_ns, SINCE_VERSION(2)),
    {},
};

static const struct wst_field trace_fields[] = {
    VALUE("sample_shift", struct trace, sample_shift),
    VALUE("kernel_count", struct trace, kernel_count),
    VALUE("launch_count", struct trace, launch_count),
    VALUE("node_count", struct trace, node_count),
    VALUE("note_count", struct trace, note_count),
    VALUE("range_count", struct trace, range_count),
    VALUE("stream_count", struct trace, stream_count, SINCE_VERSION(2)),
    VALUE("source_file_count", struct trace, source_file_count, SINCE_VERSION(2)),
    VALUE("peak_allocated_bytes", struct trace, peak_allocated_bytes, SINCE_VERSION(2)),
    {},
};

const struct wst_table wst_head_table = { .name = "trace", .columns = trace_fields };

const struct wst_table wst_list_tables[] = {
    TABLE("device", device, 0, device_fields),
    TABLE("kernels", kernels, COUNT_OFFSET(kernel_count), kernel_fields),
    TABLE("launches", launches, COUNT_OFFSET(launch_count), launch_fields),
    TABLE("nodes", nodes, COUNT_OFFSET(node_count), node_fields),
    TABLE("notes", notes, COUNT_OFFSET(note_count), text_fields),
    TABLE("ranges", ranges, COUNT_OFFSET(range_count), range_fields),
    TABLE("streams", streams, COUNT_OFFSET(stream_count), stream_fields, SINCE_VERSION(2)),
    TABLE("source_files", source_files, COUNT_OFFSET(source_file_count), text_fields,
          SINCE_VERSION(2)),
    {},
};

size_t table_count_columns(const struct wst_table *table, uint32_t version)
{
    size_t count = 0;

    while (field_exists(&table->columns[count], version))
        count++;
    return count;
}

const char *table_format_definition(struct arena *arena, const struct wst_table *table,
                                    size_t column_count)
{
    const char *sql = arena_printf(arena, "CREATE TABLE %s (id INTEGER PRIMARY KEY", table->name);

    for (const struct wst_field *column = table->columns; column < table->columns + column_count;
         column++) {
        const char *type = "INTEGER";

        if (field_is_blob(column))
            type = "BLOB";
        else if (column->type == FIELD_TEXT)
            type = "TEXT";
        sql = arena_printf(arena, "%s, %s %s", sql, column->name, type);
    }
    return arena_printf(arena, "%s%s)", sql, table == &wst_head_table ? ", checksum INTEGER" : "");
}
