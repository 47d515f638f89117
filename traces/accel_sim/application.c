#include "traces/accel_sim/application.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "base/symbols/demangle.h"
#include "traces/accel_sim/body_parser.h"

struct accel_sim_application {
    struct arena *scratch;
    struct trace *trace;
    VEC(struct kernel) kernels;
    VEC(struct code_builder *) code_builders; /* for each kernel */
    VEC(struct launch) launches;
    VEC(struct trace_node)
    /* A copy's destination_line holds its address until the sample shift is known. */
    nodes;
    VEC(const char *) notes;
    struct hash_map kernel_index_by_hash, launch_index_by_hash,
        stream_index_by_id; /* values are index + 1 */
    struct footprint_sampler footprint;
    uint64_t idle_warp_count;
};

struct accel_sim_application *application_new(void)
{
    struct arena *scratch = arena_new();
    struct accel_sim_application *application = ARENA_NEW(scratch, struct accel_sim_application, 1);

    *application =
        (struct accel_sim_application){ scratch, trace_new(), .footprint.arena = scratch };
    return application;
}

void application_free(struct accel_sim_application *application)
{
    trace_free(application->trace);
    arena_free(application->scratch);
}

void application_add_note(struct accel_sim_application *application, const char *note)
{
    struct arena *arena = application->trace->arena;

    VEC_PUSH(arena, &application->notes, arena_strdup(arena, note));
}

/* Copies are assumed to be cudaMemcpy() from pageable memory, so the host waits before and after
 * each. */
static void add_node(struct accel_sim_application *application, uint64_t stream,
                     struct trace_node node)
{
    const int32_t count = (int32_t)application->nodes.count;
    const bool waits = count && (node.kind != NODE_LAUNCH ||
                                 application->nodes.items[count - 1].kind != NODE_LAUNCH);
    uint64_t *number =
        hash_map_get_or_insert(application->scratch, &application->stream_index_by_id, stream);

    *number = *number ? *number : application->stream_index_by_id.count;
    node.stream_index = (uint32_t)*number - 1;
    node.host_wait_node_index = waits ? count - 1 : NO_NODE;
    node.source_line = NO_LINE;
    VEC_PUSH(application->trace->arena, &application->nodes, node);
}

void application_add_copy(struct accel_sim_application *application, uint64_t address,
                          int64_t bytes)
{
    add_node(application, 0,
             (struct trace_node){ .kind = NODE_COPY_TO_DEVICE,
                                  .is_pageable = true,
                                  .bytes = bytes,
                                  .destination_line = address });
}

static uint32_t find_or_add_kernel(struct accel_sim_application *application,
                                   const struct kernel_header *header)
{
    struct arena *arena = application->trace->arena;
    uint64_t *slot =
        hash_map_get_or_insert(application->scratch, &application->kernel_index_by_hash,
                               hash_bytes(header->architecture << 8 | header->registers_per_thread,
                                          header->name, strlen(header->name)));

    if (!*slot) {
        struct code_builder *code = ARENA_NEW(application->scratch, struct code_builder, 1);

        *code = (struct code_builder){ .arena = application->scratch,
                                       .architecture = header->architecture };
        VEC_PUSH(application->scratch, &application->code_builders, code);
        VEC_PUSH(arena, &application->kernels,
                 (struct kernel){ .name = demangle_symbol(arena, header->name),
                                  .registers_per_thread = (int32_t)header->registers_per_thread });
        *slot = application->kernels.count;
    }
    return (uint32_t)*slot - 1;
}

/* A launch equal to an earlier one is not stored again. Returns whether this launch is new. */
static bool add_launch(struct accel_sim_application *application, struct launch_builder *builder,
                       struct partial_launch *draft, uint64_t stream)
{
    struct arena *arena = application->trace->arena;
    uint64_t *slot = hash_map_get_or_insert(
        application->scratch, &application->launch_index_by_hash,
        hash_add(launch_builder_compute_hash(builder), draft->launch.kernel_index));
    const bool is_new = !*slot;

    if (is_new) {
        launch_builder_finish(builder, arena);
        VEC_PUSH(arena, &application->launches, draft->launch);
        *slot = application->launches.count;
    }
    application->idle_warp_count += draft->idle_warp_count;
    add_node(application, stream,
             (struct trace_node){ .kind = NODE_LAUNCH,
                                  .launch_index = (uint32_t)*slot - 1,
                                  .destination_line = NO_LINE });
    return is_new;
}

static bool read_launch(struct accel_sim_application *application, struct arena *arena,
                        struct line_reader *reader, struct error *err)
{
    struct kernel_header header;
    struct partial_launch draft;
    struct body_parser parser = { .line_reader = reader, .instruction_parser.header = &header };

    if (!kernel_header_read(arena, reader, &header, &parser.line, err))
        return false;

    const uint32_t kernel = find_or_add_kernel(application, &header);
    parser.instruction_parser.code_builder = application->code_builders.items[kernel];
    parser.launch_builder = launch_builder_new(&header, parser.instruction_parser.code_builder,
                                               &application->footprint, &draft);
    parser.warp_count = launch_get_warps_per_block(&draft.launch);
    draft.launch.kernel_index = kernel;
    footprint_begin_launch(&application->footprint, (uint32_t)application->launches.count,
                           launch_get_block_count(&draft.launch));

    const bool ok =
        body_parser_read(&parser, err) && launch_builder_check_complete(parser.launch_builder, err);
    footprint_end_launch(
        &application->footprint,
        ok && add_launch(application, parser.launch_builder, &draft, header.stream_id));
    launch_builder_free(parser.launch_builder);
    return ok;
}

bool application_add_kernel(struct accel_sim_application *application,
                            const struct byte_source *source, struct error *err)
{
    struct arena *arena = arena_new();
    struct line_reader *reader = line_reader_open(arena, source, err);
    const bool ok = reader && (read_launch(application, arena, reader, err) ||
                               line_reader_prefix_location(reader, err));

    if (reader)
        line_reader_close(reader);
    arena_free(arena);
    return ok;
}

static struct line_sample get_line_sample(const struct accel_sim_application *application)
{
    uint64_t min_line = NO_LINE;

    VEC_FOR_EACH (access, &application->footprint.accesses)
        min_line = MIN(min_line, access->line_address);
    VEC_FOR_EACH (node, &application->nodes)
        min_line = MIN(min_line, node->destination_line / LINE_BYTES);
    return (struct line_sample){ application->footprint.sample_shift,
                                 min_line >> application->footprint.sample_shift };
}

/* The final instruction order and path lengths of a kernel. */
struct kernel_layout {
    const uint32_t *index_by_id;
    uint64_t *path_lengths;
};

static struct kernel_layout finish_kernel(struct accel_sim_application *application, size_t index)
{
    struct kernel *kernel = &application->kernels.items[index];
    struct kernel_layout layout = { .index_by_id =
                                        code_builder_finish(application->code_builders.items[index],
                                                            application->trace->arena, kernel) };

    layout.path_lengths = ARENA_NEW(application->scratch, uint64_t, kernel->path_count);
    for (uint32_t i = 0; i < kernel->path_count; i++)
        layout.path_lengths[i] = (uint64_t)path_count_instructions(&kernel->paths[i], 0, nullptr);
    return layout;
}

static int compare_by_instruction(const void *a, const void *b)
{
    return COMPARE(((const struct memory_profile *)a)->instruction_index,
                   ((const struct memory_profile *)b)->instruction_index);
}

static void add_line_access(struct line_access_set *access_set, const struct kernel_layout *layout,
                            struct line_sample sample, const struct sampled_access *access)
{
    const struct launch *launch = access_set->launch;
    const struct memory_profile key = { .instruction_index =
                                            layout->index_by_id[access->instruction_id] };
    const struct memory_profile *profile =
        bsearch(&key, launch->memory_profiles, launch->memory_profile_count, sizeof key,
                compare_by_instruction);
    const size_t class =
        launch->block_class_map[launch->block_class_map_length > 1 ? access->block_index : 0];
    const uint32_t path =
        launch->class_path_indices[class * launch_get_warps_per_block(launch) + access->warp_index];

    if (profile && profile->space == SPACE_GLOBAL)
        line_access_set_add(
            access_set,
            (struct line_access){
                .line = line_sample_get_index(sample, access->line_address * LINE_BYTES),
                .block_index = access->block_index,
                .profile_index = (uint32_t)(profile - launch->memory_profiles),
                .progress =
                    compute_block_progress(access->issued_count, layout->path_lengths[path]),
                .sector_mask = access->sector_mask,
                .is_write = access->is_write });
}

static void finish_launches(struct accel_sim_application *application, struct line_sample sample)
{
    const struct footprint_sampler *footprint = &application->footprint;
    struct kernel_layout *layouts =
        ARENA_NEW(application->scratch, struct kernel_layout, application->kernels.count);
    size_t access_index = 0;

    for (size_t i = 0; i < application->kernels.count; i++)
        layouts[i] = finish_kernel(application, i);
    for (size_t i = 0; i < application->launches.count; i++) {
        struct launch *launch = &application->launches.items[i];
        const struct kernel_layout *layout = &layouts[launch->kernel_index];
        struct line_access_set access_set = { .scratch = arena_new(), .launch = launch };

        for (uint32_t j = 0; j < launch->memory_profile_count; j++)
            launch->memory_profiles[j].instruction_index =
                layout->index_by_id[launch->memory_profiles[j].instruction_index];
        qsort(launch->memory_profiles, launch->memory_profile_count,
              sizeof *launch->memory_profiles, compare_by_instruction);

        size_t end_index = access_index;
        while (end_index < footprint->accesses.count &&
               footprint->accesses.items[end_index].launch_index == i)
            end_index++;
        line_access_set_reserve(&access_set, end_index - access_index);
        for (; access_index < end_index; access_index++)
            add_line_access(&access_set, layout, sample, &footprint->accesses.items[access_index]);
        line_access_set_finish(&access_set, application->trace->arena);
        arena_free(access_set.scratch);
    }
}

struct trace *application_finish(struct accel_sim_application *application)
{
    const struct line_sample sample = get_line_sample(application);
    struct trace *trace = application->trace;

    finish_launches(application, sample);
    VEC_FOR_EACH (node, &application->nodes)
        if (node->kind != NODE_LAUNCH)
            node->destination_line = line_sample_get_index(sample, node->destination_line);
    if (application->idle_warp_count)
        application_add_note(
            application,
            arena_printf(application->scratch,
                         "Warps with no instructions in the trace count as one each: %" PRIu64 ".",
                         application->idle_warp_count));
    trace->sample_shift = sample.sample_shift;
    trace->kernels = application->kernels.items;
    trace->kernel_count = (uint32_t)application->kernels.count;
    trace->launches = application->launches.items;
    trace->launch_count = (uint32_t)application->launches.count;
    trace->nodes = application->nodes.items;
    trace->node_count = (uint32_t)application->nodes.count;
    trace->notes = application->notes.items;
    trace->note_count = (uint32_t)application->notes.count;
    application->trace = nullptr;
    return trace;
}
