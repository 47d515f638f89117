/* A sketch's documents: the launches, copies and host time that make up its timeline. */
#include "traces/sketch/sketch.h"

#include <inttypes.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/schema.h"
#include "base/string_interner.h"
#include "base/text.h"
#include "traces/sketch/stages.h"
#include "traces/verifier.h"

enum { MAX_DOCUMENTS = 1000, MAX_NODES = 1000000, MAX_SHARED_BYTES = 1 << 30 };
enum { MAX_STREAM = 999, MAX_HOST_THREAD = 999, MAX_PRIORITY = 100 };

/* Small enough that registers limit occupancy on no card. */
enum { DEFAULT_REGISTERS = 8 };

struct sketch_document {
    const char *kernel_name, *array_name;
    const struct yaml_node *blocks, *threads, *shared_bytes, *body, *amount, *range;
    int64_t register_count, launch_count, sized_for_sm_count, stream_id, priority, host_thread_id;
    bool is_pinned, uses_work_counter, is_cooperative;
};

#define KEY(key, field, lo, hi, text) PARAM_KEYED(key, struct sketch_document, field, lo, hi, text)
#define AMOUNT_KEY(key, text) PARAM_KEYED(key, struct sketch_document, amount, 0, 0, text)
#define THREAD_KEY                                                                                 \
    KEY("host_thread", host_thread_id, 0, MAX_HOST_THREAD, "the number of the host's thread")
#define NODE_KEYS                                                                                  \
    KEY("stream", stream_id, 0, MAX_STREAM, "its number"),                                         \
        KEY("range", range, 0, 0, "a path of names, such as step/attention"), THREAD_KEY

static const struct param launch_keys[] = {
    KEY("kernel", kernel_name, 1, SKETCH_MAX_NAME_BYTES, "its name"),
    KEY("blocks", blocks, 0, 0, "a count, or up to three dimensions"),
    KEY("threads", threads, 0, 0, "per block: a count, or up to three dimensions"),
    KEY("registers", register_count, 1, TRACE_MAX_REGISTERS, "per thread"),
    KEY("shared_bytes", shared_bytes, 0, 0, "per block"),
    KEY("launches", launch_count, 1, MAX_NODES, "how many times it is launched"),
    KEY("sized_for_sms", sized_for_sm_count, 1, INT32_MAX,
        "the grid is persistent, and sized for this SM count"),
    KEY("draws_trips", uses_work_counter, 0, 0,
        "its blocks take each iteration from an atomic work counter"),
    KEY("cooperative", is_cooperative, 0, 0, "all blocks must run at the same time"),
    KEY("body", body, 0, 0, "what each thread does, in order"),
    KEY("priority", priority, -MAX_PRIORITY, MAX_PRIORITY, "lower is higher priority"),
    NODE_KEYS,
    {},
};

static const struct param copy_keys[] = {
    AMOUNT_KEY("copy_to_device", "bytes"),
    AMOUNT_KEY("copy_to_host", "bytes"),
    KEY("array", array_name, 1, SKETCH_MAX_NAME_BYTES, "a name for the data"),
    KEY("pinned", is_pinned, 0, 0, "the host's side is page-locked"),
    NODE_KEYS,
    {},
};

static const struct param host_keys[] = { AMOUNT_KEY("host", "the host's own time"),
                                          THREAD_KEY,
                                          {} };

struct sketch_host_thread {
    uint32_t last_node_index; /* index + 1 */
    /* What the thread does before it submits its next node. */
    bool waits_for_last_node;
    int64_t pending_ns;
};

struct sketch_builder {
    struct sketch_reader reader;
    struct trace *trace;
    int threads_per_block;         /* overrides every launch's `threads`, unless 0 */
    access_pattern_list *patterns; /* of each launch */
    VEC(struct trace_node) nodes;
    VEC(const char *) notes;
    struct sketch_host_thread *host_threads; /* indexed by the sketch's host_thread */
    struct hash_map stream_numbers,
        thread_numbers; /* from the sketch's number to the trace's + 1 */
    VEC(struct nvtx_range) ranges;
    struct string_interner range_paths; /* parallel to `ranges` */
};

static uint32_t renumber_by_first_use(struct sketch_builder *builder, struct hash_map *numbers,
                                      int64_t number)
{
    uint64_t *slot = hash_map_get_or_insert(builder->reader.scratch, numbers, number);

    *slot = *slot ? *slot : numbers->count;
    return (uint32_t)*slot - 1;
}

/* Adds the new ranges along the path in `node`, and sets `range` to the innermost one's index +
 * 1. */
static bool read_range(struct sketch_builder *builder, const struct yaml_node *node,
                       uint32_t *range)
{
    const struct param param = {
        .key = "range", .type = PARAM_TEXT, .min = 1, .max = SKETCH_MAX_NAME_BYTES
    };
    struct arena *scratch = builder->reader.scratch;
    const char *path;

    if (!param_read(&param, node, &path, builder->reader.err))
        return false;
    for (int start = 0, depth = 1, end = 0; path[end]; start = end + 1, depth++) {
        end = start + (int)strcspn(path + start, "/");
        if (end == start || depth > MAX_RANGE_DEPTH)
            return error_at(builder->reader.err, node->location,
                            "range should be 1 to %d names with / between them, such as "
                            "step/attention",
                            MAX_RANGE_DEPTH);

        const size_t index =
            string_intern(scratch, &builder->range_paths, arena_printf(scratch, "%.*s", end, path));
        if (index == builder->ranges.count)
            VEC_PUSH(builder->trace->arena, &builder->ranges,
                     (struct nvtx_range){
                         arena_printf(builder->trace->arena, "%.*s", end - start, path + start),
                         *range });
        *range = (uint32_t)index + 1;
    }
    return true;
}

static bool add_nodes(struct sketch_builder *builder, const struct sketch_document *document,
                      struct trace_node node, struct text_location location)
{
    struct sketch_host_thread *host = &builder->host_threads[document->host_thread_id];

    if (document->range && !read_range(builder, document->range, &node.range_number))
        return false;
    if (builder->nodes.count + document->launch_count > MAX_NODES)
        return error_at(builder->reader.err, location, "more than %d launches and copies",
                        MAX_NODES);
    node.stream_index =
        renumber_by_first_use(builder, &builder->stream_numbers, document->stream_id);
    node.host_thread_index =
        renumber_by_first_use(builder, &builder->thread_numbers, document->host_thread_id);
    node.priority = (int32_t)document->priority;
    for (int64_t i = 0; i < document->launch_count; i++) {
        node.host_wait_node_index =
            host->waits_for_last_node ? (int32_t)host->last_node_index - 1 : NO_NODE;
        node.host_ns = host->pending_ns;
        VEC_PUSH(builder->trace->arena, &builder->nodes, node);
        /* The host waits for a copy to end, as with cudaMemcpy(). */
        *host = (struct sketch_host_thread){ builder->nodes.count, node.kind != NODE_LAUNCH, 0 };
    }
    return true;
}

struct shape_limits {
    int64_t max_dimensions[3], max_product;
};

/* YAML reads [1,024] as two dimensions. */
static bool is_thousands_group(const char *text)
{
    return text[0] == '0' && strlen(text) == 3;
}

static bool read_shape(const struct yaml_node *node, const struct shape_limits *limits,
                       uint32_t *shape, struct error *err)
{
    const bool is_list = node->kind == YAML_SEQUENCE;
    const size_t count = is_list ? node->item_count : 1;
    int64_t product = 1;

    if (node->kind == YAML_MAPPING || count < 1 || count > 3)
        return error_at(err, node->location, "%s should be a count, or up to three as in [64, 64]",
                        node->key);
    for (size_t i = 0; i < 3; i++) {
        const struct param dimension = {
            .key = node->key, .type = PARAM_INT, .min = 1, .max = limits->max_dimensions[i]
        };
        int64_t value = 1;

        if (i < count && !param_read(&dimension, is_list ? &node->items[i] : node, &value, err))
            return false;
        if (i > 0 && i < count && is_thousands_group(node->items[i].text))
            return error_at(err, node->items[i].location,
                            "%s has the dimension %s; write a count without a thousands separator",
                            node->key, node->items[i].text);
        shape[i] = (uint32_t)value;
        product *= value;
    }
    return product <= limits->max_product ||
           error_at(err, node->location,
                    "the product of %s is %" PRId64 "; expected at most %" PRId64, node->key,
                    product, limits->max_product);
}

static bool read_launch_shape(const struct sketch_document *document, struct launch *launch,
                              struct error *err)
{
    static const struct shape_limits grid = {
        { TRACE_MAX_GRID_X, TRACE_MAX_GRID_YZ, TRACE_MAX_GRID_YZ }, TRACE_MAX_BLOCKS
    };
    static const struct shape_limits block = {
        { TRACE_MAX_THREADS, TRACE_MAX_THREADS, TRACE_MAX_BLOCK_Z }, TRACE_MAX_THREADS
    };
    int64_t shared_bytes = 0;

    if (document->shared_bytes &&
        !sketch_read_bytes(document->shared_bytes, 0, MAX_SHARED_BYTES, &shared_bytes, err))
        return false;
    launch->shared_bytes = (uint32_t)shared_bytes;
    return read_shape(document->blocks, &grid, launch->grid, err) &&
           read_shape(document->threads, &block, launch->block, err);
}

static bool override_block_size(const struct sketch_builder *builder, struct launch *launch,
                                struct text_location location)
{
    if (!builder->threads_per_block)
        return true;

    const int64_t block_count =
        divide_round_up(launch_get_block_count(launch) * launch_get_threads_per_block(launch),
                        builder->threads_per_block);
    if (block_count > TRACE_MAX_GRID_X)
        return error_at(builder->reader.err, location,
                        "with %d threads each that is %" PRId64
                        " blocks; expected at most %" PRId64,
                        builder->threads_per_block, block_count, (int64_t)TRACE_MAX_GRID_X);
    for (int i = 0; i < 3; i++) {
        launch->grid[i] = i == 0 ? (uint32_t)block_count : 1;
        launch->block[i] = i == 0 ? (uint32_t)builder->threads_per_block : 1;
    }
    return true;
}

static bool read_launch(struct sketch_builder *builder, const struct yaml_node *mapping)
{
    struct trace *trace = builder->trace;
    struct error *err = builder->reader.err;
    struct sketch_document document = { .kernel_name = trace->name,
                                        .register_count = DEFAULT_REGISTERS,
                                        .launch_count = 1 };
    const uint32_t index = trace->launch_count++;
    struct kernel *kernel = &trace->kernels[trace->kernel_count++];
    struct launch *launch = &trace->launches[index];
    struct sketch_item *body = ARENA_NEW(builder->reader.scratch, struct sketch_item, 1);
    const struct yaml_node *repeat = yaml_get(mapping, "repeat");

    if (repeat)
        return error_at(err, repeat->key_location,
                        "repeat is an item of a body; to launch a kernel again, use `launches`");
    if (!schema_read(launch_keys, mapping, &document, err) ||
        !schema_require(mapping, "blocks", err) || !schema_require(mapping, "threads", err) ||
        !schema_require(mapping, "body", err) || !read_launch_shape(&document, launch, err) ||
        (document.uses_work_counter && !schema_require(mapping, "sized_for_sms", err)) ||
        !override_block_size(builder, launch, mapping->location) ||
        !sketch_read_body(&builder->reader, document.body, body))
        return false;

    kernel->name = arena_strdup(trace->arena, document.kernel_name);
    kernel->registers_per_thread = (int32_t)document.register_count;
    launch->kernel_index = index;
    builder->patterns[index] =
        sketch_compile(trace->arena, builder->reader.scratch, body, kernel, launch);
    sketch_add_memory_profiles(trace->arena, builder->patterns[index], launch);
    launch->is_cooperative = document.is_cooperative;
    if (document.sized_for_sm_count) {
        launch->persistent_loop =
            sketch_build_persistent_loop(builder->reader.scratch, body, launch);
        launch->persistent_loop.sm_count = (uint32_t)document.sized_for_sm_count;
        launch->persistent_loop.dynamic_iteration_count =
            document.uses_work_counter ? launch->persistent_loop.iteration_count : 0;
    }

    const uint32_t shift = sketch_compute_launch_shift(builder->patterns[index], launch);
    const struct trace_node node = { .kind = NODE_LAUNCH,
                                     .launch_index = index,
                                     .source_line = NO_LINE,
                                     .destination_line = NO_LINE };
    trace->sample_shift = MAX(trace->sample_shift, shift);
    return add_nodes(builder, &document, node, mapping->location);
}

static bool read_copy(struct sketch_builder *builder, const struct yaml_node *mapping,
                      bool to_device)
{
    struct error *err = builder->reader.err;
    struct sketch_document document = { .launch_count = 1 };
    struct trace_node node = { .kind = to_device ? NODE_COPY_TO_DEVICE : NODE_COPY_TO_HOST };

    if (!schema_read(copy_keys, mapping, &document, err) ||
        !sketch_read_bytes(document.amount, 1, SKETCH_MAX_BYTES, &node.bytes, err))
        return false;

    const uint64_t line =
        sketch_get_array_base_line(sketch_get_array_number(&builder->reader, document.array_name));
    const uint32_t shift = sketch_compute_copy_shift(node.bytes);
    node.is_pageable = !document.is_pinned;
    node.source_line = to_device ? NO_LINE : line;
    node.destination_line = to_device ? line : NO_LINE;
    builder->trace->sample_shift = MAX(builder->trace->sample_shift, shift);
    return add_nodes(builder, &document, node, mapping->location);
}

/* Host time is the serial part of a program, so it starts when the thread's last node ends. */
static bool read_host(struct sketch_builder *builder, const struct yaml_node *mapping)
{
    struct sketch_document document = {};
    int64_t ns;

    if (!schema_read(host_keys, mapping, &document, builder->reader.err) ||
        !sketch_read_time(document.amount, &ns, builder->reader.err))
        return false;
    builder->host_threads[document.host_thread_id].waits_for_last_node = true;
    builder->host_threads[document.host_thread_id].pending_ns += ns;
    return true;
}

static bool read_document(struct sketch_builder *builder, const struct yaml_node *node)
{
    static const char *const kind_keys[] = { "kernel", "copy_to_device", "copy_to_host", "host" };
    const struct yaml_node *kind_node = nullptr;

    if (node->kind != YAML_MAPPING)
        return error_at(builder->reader.err, node->location,
                        "not a trace or a sketch; a sketch has keys such as kernel, blocks, "
                        "threads and body");
    for (size_t i = 0; i < COUNT_OF(kind_keys); i++) {
        const struct yaml_node *found = yaml_get(node, kind_keys[i]);

        if (found && kind_node)
            return error_at(builder->reader.err, found->key_location,
                            "%s and %s are two documents; put a line `---` between them",
                            kind_node->key, found->key);
        kind_node = found ? found : kind_node;
    }
    if (!kind_node || yaml_get(node, "kernel"))
        return read_launch(builder, node);
    if (yaml_get(node, "host"))
        return read_host(builder, node);
    return read_copy(builder, node, yaml_get(node, "copy_to_device"));
}

/* An array name has no effect unless it occurs twice, so a single occurrence may be a typo. */
static void warn_about_single_use_arrays(struct sketch_builder *builder)
{
    char names[200] = "";

    VEC_FOR_EACH (name, &builder->reader.single_use_names)
        if (*name)
            text_append_word(names, sizeof names, *name);
    if (*names)
        VEC_PUSH(builder->trace->arena, &builder->notes,
                 arena_printf(builder->trace->arena,
                              "an array that is named only once shares its data with nothing "
                              "(letter case counts): %s",
                              names));
}

static void finish_trace(struct sketch_builder *builder)
{
    struct trace *trace = builder->trace;
    bool has_uncounted_time = builder->nodes.count && builder->nodes.items[0].host_ns;

    warn_about_single_use_arrays(builder);
    for (uint32_t i = 0; i < trace->launch_count; i++)
        sketch_add_line_accesses(trace->arena, builder->patterns[i], trace->sample_shift,
                                 &trace->launches[i]);
    for (int i = 0; i <= MAX_HOST_THREAD; i++)
        has_uncounted_time |= builder->host_threads[i].pending_ns > 0;
    if (has_uncounted_time)
        VEC_PUSH(trace->arena, &builder->notes,
                 "host time before the first copy or launch, or after the last, is not counted");
    trace->nodes = builder->nodes.items;
    trace->node_count = builder->nodes.count;
    trace->ranges = builder->ranges.items;
    trace->range_count = builder->ranges.count;
    trace->notes = builder->notes.items;
    trace->note_count = builder->notes.count;
}

static bool read_documents(struct sketch_builder *builder, const struct yaml_node *documents)
{
    struct trace *trace = builder->trace;
    struct error *err = builder->reader.err;

    if (documents->item_count > MAX_DOCUMENTS)
        return error_at(err, documents->items[MAX_DOCUMENTS].location,
                        "more than %d documents; `launches` repeats a kernel", MAX_DOCUMENTS);
    trace->kernels = ARENA_NEW(trace->arena, struct kernel, documents->item_count);
    trace->launches = ARENA_NEW(trace->arena, struct launch, documents->item_count);
    builder->patterns =
        ARENA_NEW(builder->reader.scratch, access_pattern_list, documents->item_count);
    builder->host_threads =
        ARENA_NEW(builder->reader.scratch, struct sketch_host_thread, MAX_HOST_THREAD + 1);
    for (size_t i = 0; i < documents->item_count; i++)
        if (!read_document(builder, &documents->items[i]))
            return false;
    finish_trace(builder);
    return trace_verify(trace, err) || error_prefix_location(err, documents->location);
}

static struct trace *build_trace(const char *path, const char *bytes, size_t count,
                                 int threads_per_block, struct error *err)
{
    struct sketch_builder builder = { .reader = { .scratch = arena_new(), .err = err },
                                      .trace = trace_new(),
                                      .threads_per_block = threads_per_block };

    builder.trace->name = file_get_stem(builder.trace->arena, path);

    const struct yaml_node *documents = yaml_parse(builder.reader.scratch, path, bytes, count, err);
    if (!documents || !read_documents(&builder, documents)) {
        trace_free(builder.trace);
        builder.trace = nullptr;
    }
    arena_free(builder.reader.scratch);
    return builder.trace;
}

struct trace *sketch_parse(const char *path, const char *bytes, size_t count, struct error *err)
{
    struct trace *trace = build_trace(path, bytes, count, 0, err);

    if (trace) {
        trace->sketch_text = arena_copy(trace->arena, bytes, count, 1);
        trace->sketch_bytes = (uint32_t)count;
    }
    return trace;
}

struct trace *sketch_resize_blocks(const struct trace *sketch, int threads_per_block,
                                   struct error *err)
{
    if (!sketch->sketch_text) {
        error_set(err,
                  "%s: only a YAML sketch can change its block size; a program must be captured "
                  "with each size",
                  sketch->name);
        return nullptr;
    }
    if (threads_per_block < 1 || threads_per_block > TRACE_MAX_THREADS) {
        error_set(err, "%s: a block of %d threads; expected 1 to %d", sketch->name,
                  threads_per_block, TRACE_MAX_THREADS);
        return nullptr;
    }

    struct arena *scratch = arena_new();
    struct trace *trace =
        build_trace(arena_printf(scratch, "%s.yaml", sketch->name), sketch->sketch_text,
                    sketch->sketch_bytes, threads_per_block, err);
    arena_free(scratch);
    return trace;
}

struct trace *sketch_read(const char *path, struct error *err)
{
    struct arena *arena = arena_new();
    size_t count;
    const char *bytes = file_read(arena, path, YAML_MAX_BYTES, &count, err);
    struct trace *trace = bytes ? sketch_parse(path, bytes, count, err) : nullptr;

    arena_free(arena);
    return trace;
}
