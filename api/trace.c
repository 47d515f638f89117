#include <string.h>

#include "api/handles.h"
#include "api/strings.h"
#include "base/arithmetic.h"
#include "base/csv/csv_records.h"
#include "traces/format/wst.h"
#include "traces/input.h"
#include "traces/sketch/sketch.h"

static_assert((int)WS_MAX_ANCHORS == (int)MAX_ANCHOR_RUNS,
              "the public and internal limits must be equal");

ws_trace *ws_trace_open(const char *input, ws_error *err)
{
    struct error cause;

    return export_trace(input_open(input, &cause), &cause, err);
}

ws_trace *ws_trace_open_memory(const char *name, const void *bytes, size_t count, ws_error *err)
{
    struct error cause;

    return export_trace(input_open_memory(name, bytes, count, &cause), &cause, err);
}

ws_trace *ws_sketch_with_threads(const ws_trace *sketch, int threads, ws_error *err)
{
    struct error cause;

    return export_trace(sketch_resize_blocks(import_trace_handle(sketch), threads, &cause), &cause,
                        err);
}

bool ws_trace_save(const ws_trace *trace, const char *path, ws_error *err)
{
    struct error cause;

    return wst_write(import_trace_handle(trace), path, &cause) || export_error(err, &cause);
}

void ws_trace_free(ws_trace *trace)
{
    trace_free((struct trace *)trace);
}

ws_trace_info ws_trace_describe(const ws_trace *trace)
{
    const struct trace *inner = import_trace_handle(trace);
    const struct anchor_sm_counts anchors = trace_list_anchor_sm_counts(inner);
    ws_trace_info info = {
        .name = inner->name,
        .device = inner->device ? inner->device->name : nullptr,
        .sms = inner->device ? inner->device->granted_sm_count : 0,
        .distinct_launches = inner->launch_count,
        .kernels = inner->kernel_count,
        .notes = { inner->note_count, inner->notes },
        .ranges = inner->range_count,
        .anchor_count = anchors.count,
    };

    for (uint32_t i = 0; i < anchors.count; i++)
        info.anchor_sms[i] = (int)anchors.values[i];
    for (uint32_t i = 0; i < inner->node_count; i++) {
        const struct trace_node *node = &inner->nodes[i];

        info.launches += node->kind == NODE_LAUNCH;
        info.persistent_launches += node->kind == NODE_LAUNCH &&
                                    inner->launches[node->launch_index].persistent_loop.sm_count;
    }
    return info;
}

const char *ws_trace_kernel(const ws_trace *trace, size_t index)
{
    return index < import_trace_handle(trace)->kernel_count
               ? import_trace_handle(trace)->kernels[index].name
               : nullptr;
}

struct example_listing {
    name_list names;
    const char **descriptions;
};

static bool add_description(void *context, const char *const *fields,
                            [[maybe_unused]] struct error *err)
{
    struct example_listing *listing = context;

    for (size_t i = 0; i < listing->names.count; i++)
        if (strcmp(listing->names.items[i], fields[0]) == 0)
            listing->descriptions[i] = fields[1];
    return true;
}

static bool read_descriptions(struct arena *arena, struct example_listing *listing,
                              struct error *err)
{
    static const struct param columns[] = { { .key = "name" }, { .key = "description" }, {} };
    static const char *const files[] = { "validate/workloads/workloads.csv",
                                         "validate/workloads/frameworks/workloads.csv",
                                         "traces/examples/descriptions.csv" };

    listing->descriptions = ARENA_NEW(arena, const char *, listing->names.count);
    for (size_t i = 0; i < listing->names.count; i++)
        listing->descriptions[i] = "";
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = data_get_path(arena, files[i], err);

        if (!path || !csv_records_read(arena, path, columns, add_description, listing, err))
            return false;
    }
    return true;
}

static ws_strings *list_examples(bool lists_descriptions, ws_error *err)
{
    struct arena *arena = arena_new();
    struct example_listing listing = {};
    struct error cause;
    ws_strings *strings = nullptr;

    if (input_list_examples(arena, &listing.names, &cause) &&
        (!lists_descriptions || read_descriptions(arena, &listing, &cause)))
        strings = strings_copy(lists_descriptions ? listing.descriptions : listing.names.items,
                               listing.names.count);
    else
        export_error(err, &cause);
    arena_free(arena);
    return strings;
}

ws_strings *ws_examples(ws_error *err)
{
    return list_examples(false, err);
}

ws_strings *ws_example_descriptions(ws_error *err)
{
    return list_examples(true, err);
}
