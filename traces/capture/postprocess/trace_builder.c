#include "traces/capture/postprocess/trace_builder.h"

#include <inttypes.h>

#include "base/arithmetic.h"
#include "base/os/parallel.h"
#include "base/symbols/demangle.h"
#include "traces/capture/postprocess/capture_warnings.h"
#include "traces/capture/postprocess/dependency_graph.h"
#include "traces/capture/postprocess/host_calls.h"
#include "traces/capture/postprocess/launch_timings.h"
#include "traces/capture/postprocess/line_accesses.h"
#include "traces/capture/postprocess/placeholder.h"
#include "traces/capture/reconstruct/block_classes.h"
#include "traces/capture/records/nvtx_ranges.h"
#include "traces/sass/decode/source_files.h"
#include "traces/verifier.h"

/* PROGRAM_* budgets are divided equally among the logged launches. */
enum {
    PROGRAM_INSTRUCTIONS = 30 << 20,
    MIN_LAUNCH_INSTRUCTIONS = 1 << 18,
    PROGRAM_STEPS = 300000,
    MIN_LAUNCH_STEPS = 1000,
    PROGRAM_REQUESTS = 96, /* per memory profile */
    MIN_PROFILE_REQUESTS = 3,
    MAX_PROFILE_REQUESTS = 12,
};

/* A logged launch, which also represents equivalent launches that were not logged. */
struct representative_launch {
    struct block_classes_input inputs;
    const struct launch_log *first_log, *refinement_log;
    uint64_t pointer_hash;
    struct arena *arena;
    bool is_reconstructed;
    struct block_classes classes;
    bool is_stored;
    struct launch launch; /* valid if is_stored */
};

typedef VEC(struct representative_launch *) representative_list;

struct trace_builder {
    struct arena *scratch;
    const struct capture_records *records;
    struct trace *trace;
    struct line_sample sample;
    representative_list representatives;
    representative_list *representatives_by_group;
    struct hash_map indices_by_shape; /* shape_hash -> index + 1 into `representatives` */
    VEC(struct kernel) kernels;
    VEC(struct path_table) path_tables;
    VEC(struct launch) launches;
    struct hash_map kernel_indices, launch_indices, round_robin_indices;
    struct capture_warnings warnings;
};

static void find_representatives(struct trace_builder *builder)
{
    const struct capture_records *records = builder->records;

    VEC_FOR_EACH (work, &records->timing_run.work_items) {
        const struct path_run_launch *path_launch =
            work_is_kept_launch(work) ? coverage_find_launch(records, work) : nullptr;
        const struct device_function *function =
            path_launch && path_launch->log
                ? module_table_find_function(&records->module_table,
                                             path_launch->log->record.cubin_hash, work->name)
                : nullptr;

        if (!function || launch_log_is_mostly_external(path_launch->log))
            continue;

        const struct path_run_launch *refinement_launch =
            path_run_find_launch(&records->path_runs[PATH_RUN_REFINEMENT], work);
        if (!launch_log_has_events(path_launch->log) &&
            !(refinement_launch && refinement_launch->log))
            continue;

        struct representative_launch *representative =
            ARENA_NEW(builder->scratch, struct representative_launch, 1);
        *representative = (struct representative_launch){
            .inputs = { function, work,
                        .sm_count = (uint32_t)records->timing_run.device.granted_sm_count,
                        .card_sm_count = (uint32_t)records->timing_run.device.sm_count,
                        .measured_cycles = (double)work_get_duration_ns(work) *
                                           records->timing_run.device.clock_khz * 1e-6 },
            .first_log = path_launch->log,
            .refinement_log = refinement_launch && refinement_launch->log &&
                                      refinement_launch->log->record.cubin_hash ==
                                          path_launch->log->record.cubin_hash
                                  ? refinement_launch->log
                                  : nullptr,
            .pointer_hash = path_launch->record.pointer_hash,
            .arena = arena_new(),
        };
        VEC_PUSH(builder->scratch, &builder->representatives, representative);
    }
}

static void reconstruct_representative(void *context, size_t index, [[maybe_unused]] int worker)
{
    const struct trace_builder *builder = context;
    struct representative_launch *representative = builder->representatives.items[index];
    const uint32_t representative_count = (uint32_t)builder->representatives.count;

    representative->inputs.log =
        representative->refinement_log ? representative->refinement_log : representative->first_log;
    representative->inputs.instruction_budget =
        MAX(PROGRAM_INSTRUCTIONS / representative_count, (uint32_t)MIN_LAUNCH_INSTRUCTIONS);
    representative->inputs.step_budget =
        MAX(PROGRAM_STEPS / representative_count, (uint32_t)MIN_LAUNCH_STEPS);
    representative->inputs.max_request_count =
        MIN(MAX(PROGRAM_REQUESTS / representative_count, (uint32_t)MIN_PROFILE_REQUESTS),
            (uint32_t)MAX_PROFILE_REQUESTS);
    representative->is_reconstructed = block_classes_find(
        representative->arena, &representative->inputs, &representative->classes);
}

static enum module_origin find_module_origin(const struct capture_records *records,
                                             const struct device_function *function)
{
    uint64_t origin = MODULE_ORIGIN_UNKNOWN;

    for (int run_number = PATH_RUN_FIRST; function && !origin && run_number <= PATH_RUN_LAST;
         run_number++)
        origin = hash_map_get(&records->path_runs[run_number].module_origins, function->cubin_hash);
    return (enum module_origin)origin;
}

static uint32_t store_kernel(struct trace_builder *builder,
                             const struct block_classes_input *inputs)
{
    struct arena *arena = builder->trace->arena;
    const struct sass_function *sass = inputs->function->sass;
    uint64_t *index_plus_one =
        hash_map_get_or_insert(builder->scratch, &builder->kernel_indices, inputs->function->id);

    if (!*index_plus_one) {
        VEC_PUSH(arena, &builder->kernels,
                 (struct kernel){
                     .name = demangle_symbol(arena, inputs->function->name),
                     .architecture = sass->architecture,
                     .registers_per_thread = (int32_t)inputs->work->record.register_count,
                     .barrier_count = sass->barrier_count,
                     .code = source_files_copy_code(builder->trace, sass),
                     .instruction_count = sass->instruction_count,
                     .module_origin = find_module_origin(builder->records, inputs->function) });
        VEC_PUSH(builder->scratch, &builder->path_tables, (struct path_table){});
        *index_plus_one = builder->kernels.count;
    }
    return (uint32_t)*index_plus_one - 1;
}

/* Copies the reconstructed kernel, paths and memory profiles into the trace. */
static void store_representative(struct trace_builder *builder,
                                 struct representative_launch *representative)
{
    struct arena *arena = builder->trace->arena;
    const struct block_classes *classes = &representative->classes;
    struct launch launch = classes->launch;
    const size_t warp_count = (size_t)launch.class_count * launch_get_warps_per_block(&launch);
    uint32_t *path_indices =
        ARENA_NEW(representative->arena, uint32_t, classes->path_table.paths.count);

    launch.kernel_index = store_kernel(builder, &representative->inputs);
    for (size_t i = 0; i < classes->path_table.paths.count; i++)
        path_indices[i] = path_table_add(arena, &builder->path_tables.items[launch.kernel_index],
                                         classes->path_table.paths.items[i]);
    launch.class_path_indices = ARENA_NEW(arena, uint32_t, warp_count);
    for (size_t i = 0; i < warp_count; i++)
        launch.class_path_indices[i] = path_indices[classes->launch.class_path_indices[i]];
    launch.block_class_map =
        arena_copy(arena, launch.block_class_map, launch.block_class_map_length,
                   sizeof *launch.block_class_map);
    launch.memory_profiles = arena_copy(arena, launch.memory_profiles, launch.memory_profile_count,
                                        sizeof *launch.memory_profiles);
    for (struct memory_profile *profile = launch.memory_profiles;
         profile < launch.memory_profiles + launch.memory_profile_count; profile++)
        profile->requests =
            arena_copy(arena, profile->requests, profile->request_count, sizeof *profile->requests);
    line_accesses_build(arena, representative->first_log,
                        representative->inputs.function->sass->trace_code, &classes->bulk_copies,
                        builder->sample, &launch);

    if (classes->resync_count)
        capture_warnings_add(&builder->warnings, WARNING_LOG_MISMATCH,
                             representative->inputs.work->name);
    if (classes->unknown_sync_op_count || classes->bulk_copies.unsized_copy_count)
        capture_warnings_add(&builder->warnings, WARNING_UNRESOLVED_MBARRIERS,
                             representative->inputs.work->name);
    if (representative->first_log->record.external_event_count)
        capture_warnings_add(&builder->warnings, WARNING_EXTERNAL_CALLS,
                             representative->inputs.work->name);
    launch.has_inferred_trip_counts |= classes->resync_count > 0;
    representative->launch = launch;
    representative->is_stored = true;
}

/* From 0 to 7: 4 for the launch's own log, 2 for an equivalent log, and 1 for the same pointers. */
static int compute_match_score(const struct representative_launch *representative,
                               const struct path_run_launch *path_launch)
{
    return 4 * (representative->first_log == path_launch->log) +
           2 * (path_launch->log &&
                launch_logs_are_equivalent(representative->first_log, path_launch->log)) +
           (representative->pointer_hash == path_launch->record.pointer_hash);
}

/* Returns the best match in the group of `work`. Launches whose pointers match no representative
 * are assigned round-robin, so that they do not appear to hit in L2. A group with no representative
 * uses one of the same shape. */
static struct representative_launch *select_representative(struct trace_builder *builder,
                                                           const struct timed_work *work)
{
    const struct path_run_launch *path_launch = coverage_find_launch(builder->records, work);
    const representative_list *list = &builder->representatives_by_group[work->group_index];

    if (list->count == 0) {
        const uint64_t index_plus_one =
            hash_map_get(&builder->indices_by_shape,
                         builder->records->timing_run.groups.items[work->group_index].shape_hash);

        if (index_plus_one)
            capture_warnings_add(&builder->warnings, WARNING_SUBSTITUTED_PATHS, work->name);
        return index_plus_one ? builder->representatives.items[index_plus_one - 1] : nullptr;
    }
    if (!path_launch)
        return list->items[0];

    struct representative_launch *best_match = list->items[0];
    VEC_FOR_EACH (representative, list)
        best_match = compute_match_score(*representative, path_launch) >
                             compute_match_score(best_match, path_launch)
                         ? *representative
                         : best_match;
    if (compute_match_score(best_match, path_launch) > 0)
        return best_match;

    uint64_t *round_robin_index =
        hash_map_get_or_insert(builder->scratch, &builder->round_robin_indices,
                               hash_add(path_launch->record.pointer_hash, work->group_index));
    *round_robin_index =
        *round_robin_index ? *round_robin_index : builder->round_robin_indices.count;
    return list->items[(*round_robin_index - 1) % list->count];
}

static void count_global_bytes(struct capture_warnings *warnings,
                               const struct block_classes *classes)
{
    const double block_count = (double)launch_get_block_count(&classes->launch);

    warnings->known_address_bytes += block_count * classes->logged_bytes;
    VEC_FOR_EACH (tensor, &classes->bulk_copies.tensors)
        *(tensor->map.span_bytes ? &warnings->known_address_bytes
                                 : &warnings->unknown_address_bytes) +=
            block_count * tensor->copied_bytes / classes->bulk_copies.reconstructed_block_count;
}

static uint32_t store_placeholder_kernel(struct trace_builder *builder,
                                         const struct timed_work *work)
{
    struct arena *arena = builder->trace->arena;
    uint64_t *index_plus_one =
        hash_map_get_or_insert(builder->scratch, &builder->kernel_indices,
                               compute_kernel_id(work->record.register_count, work->name));

    if (!*index_plus_one) {
        struct path_table table = {};
        struct kernel kernel = placeholder_create_kernel(arena, work, &table);

        kernel.module_origin = find_module_origin(
            builder->records, module_table_find_candidate(&builder->records->module_table, work));
        VEC_PUSH(arena, &builder->kernels, kernel);
        VEC_PUSH(builder->scratch, &builder->path_tables, table);
        *index_plus_one = builder->kernels.count;
    }
    return (uint32_t)*index_plus_one - 1;
}

static struct trace_node create_launch_node(struct trace_builder *builder,
                                            const struct timed_work *work)
{
    if (work->is_excluded)
        return (struct trace_node){ .kind = NODE_KIND_COUNT };

    struct representative_launch *representative = select_representative(builder, work);
    if (representative && !representative->is_stored)
        store_representative(builder, representative);
    if (representative)
        count_global_bytes(&builder->warnings, &representative->classes);
    else
        capture_warnings_add(&builder->warnings,
                             placeholder_find_warning_kind(builder->records, work), work->name);

    uint64_t *index_plus_one = hash_map_get_or_insert(
        builder->scratch, &builder->launch_indices,
        hash_add(representative ? representative->inputs.work->id : 0, work->group_index));
    if (!*index_plus_one) {
        struct launch launch =
            representative ? representative->launch
                           : placeholder_create_launch(builder->trace->arena, work,
                                                       store_placeholder_kernel(builder, work));

        launch.measured_ns =
            MAX((int64_t)builder->records->timing_run.groups.items[work->group_index].median_ns, 1);
        VEC_PUSH(builder->trace->arena, &builder->launches, launch);
        *index_plus_one = builder->launches.count;
    }
    return (struct trace_node){ .kind = NODE_LAUNCH,
                                .launch_index = (uint32_t)*index_plus_one - 1,
                                .source_line = NO_LINE,
                                .destination_line = NO_LINE };
}

static struct trace_node *create_partial_nodes(struct trace_builder *builder)
{
    const struct capture_records *records = builder->records;
    struct trace_node *partial_nodes =
        ARENA_NEW(builder->scratch, struct trace_node, records->timing_run.work_items.count);
    struct hash_map transfer_counts = {};
    struct hash_map transfer_indices = {};

    for (size_t i = 0; i < records->path_runs[PATH_RUN_FIRST].transfers.count; i++) {
        const struct transfer_record *transfer =
            &records->path_runs[PATH_RUN_FIRST].transfers.items[i];

        *hash_map_get_or_insert(builder->scratch, &transfer_indices,
                                compute_transfer_id(builder->scratch, &transfer_counts,
                                                    transfer->kind, transfer->byte_count)) = i + 1;
    }
    for (size_t i = 0; i < records->timing_run.work_items.count; i++) {
        const struct timed_work *work = &records->timing_run.work_items.items[i];
        const enum node_kind kind = work->record.kind;

        if (kind == NODE_LAUNCH || work->is_excluded) {
            partial_nodes[i] = create_launch_node(builder, work);
            continue;
        }

        const uint64_t index_plus_one = hash_map_get(&transfer_indices, work->id);
        const struct transfer_record *transfer =
            index_plus_one ? &records->path_runs[PATH_RUN_FIRST].transfers.items[index_plus_one - 1]
                           : nullptr;
        partial_nodes[i] = (struct trace_node){ .kind = kind,
                                                .source_line = NO_LINE,
                                                .destination_line = NO_LINE };
        if (transfer && (kind == NODE_COPY_TO_HOST || kind == NODE_COPY_ON_DEVICE))
            partial_nodes[i].source_line =
                line_sample_get_index(builder->sample, transfer->source_address);
        if (transfer && kind != NODE_COPY_TO_HOST)
            partial_nodes[i].destination_line =
                line_sample_get_index(builder->sample, transfer->target_address);
    }
    return partial_nodes;
}

static bool has_warpgroup_mma(const struct sass_function *sass)
{
    for (uint32_t i = 0; i < sass->instruction_count; i++)
        if (instruction_is_warpgroup_mma(&sass->trace_code[i]))
            return true;
    return false;
}

/* Kernels with warpgroup MMAs run at a lower clock, which the simulator takes from the card. */
static int32_t compute_observed_clock_khz(const struct trace_builder *builder)
{
    double cycles = 0;
    double nanoseconds = 0;

    VEC_FOR_EACH (representative, &builder->representatives) {
        if (has_warpgroup_mma((*representative)->inputs.function->sass))
            continue;
        cycles += (double)(*representative)->first_log->record.elapsed_cycles;
        nanoseconds += (double)(*representative)->first_log->record.elapsed_ns;
    }
    return compute_clock_khz(cycles, nanoseconds);
}

static void assemble_trace(struct trace_builder *builder)
{
    const struct timed_run *timing_run = &builder->records->timing_run;
    struct trace *trace = builder->trace;

    builder->representatives_by_group =
        ARENA_NEW(builder->scratch, representative_list, timing_run->groups.count);
    for (size_t i = 0; i < builder->representatives.count; i++) {
        struct representative_launch *representative = builder->representatives.items[i];
        const uint32_t group = representative->inputs.work->group_index;

        if (!representative->is_reconstructed)
            continue;
        VEC_PUSH(builder->scratch, &builder->representatives_by_group[group], representative);
        *hash_map_get_or_insert(builder->scratch, &builder->indices_by_shape,
                                timing_run->groups.items[group].shape_hash) = i + 1;
    }

    struct trace_node *partial_nodes = create_partial_nodes(builder);
    nvtx_ranges_store(timing_run, partial_nodes, trace);
    dependency_graph_build(trace, timing_run, partial_nodes);
    for (size_t i = 0; i < builder->kernels.count; i++) {
        builder->kernels.items[i].paths = builder->path_tables.items[i].paths.items;
        builder->kernels.items[i].path_count = (uint32_t)builder->path_tables.items[i].paths.count;
    }
    trace->name = "capture";
    trace->device = arena_copy(trace->arena, &timing_run->device, 1, sizeof timing_run->device);
    trace->device->name = arena_strdup(trace->arena, timing_run->device.name);
    trace->device->observed_clock_khz = compute_observed_clock_khz(builder);
    trace->device->launch_call_ns = host_calls_compute_launch_call_ns(timing_run);
    trace->sample_shift = builder->sample.sample_shift;
    trace->kernels = builder->kernels.items;
    trace->kernel_count = (uint32_t)builder->kernels.count;
    trace->launches = builder->launches.items;
    trace->launch_count = (uint32_t)builder->launches.count;
    trace->peak_allocated_bytes = timing_run->peak_allocated_bytes;
    launch_timings_store(timing_run, &builder->records->anchor_runs, partial_nodes, trace);
    capture_warnings_write_notes(&builder->warnings, timing_run, trace);
}

static struct unlogged_memory find_unlogged_memory(const struct trace_builder *builder)
{
    struct unlogged_memory unlogged = { UINT64_MAX, 0 };

    VEC_FOR_EACH (representative, &builder->representatives) {
        const struct block_classes *classes = &(*representative)->classes;

        VEC_FOR_EACH (tensor, &classes->bulk_copies.tensors) {
            unlogged.bytes += bulk_copies_compute_footprint(
                &classes->bulk_copies, tensor, launch_get_block_count(&classes->launch));
            if (tensor->map.span_bytes)
                unlogged.min_address = MIN(unlogged.min_address, tensor->map.address);
        }
    }
    return unlogged;
}

struct trace *trace_builder_build(const struct capture_records *records, struct error *err)
{
    struct trace_builder builder = { .scratch = arena_new(),
                                     .records = records,
                                     .trace = trace_new() };

    builder.warnings.arena = builder.scratch;
    find_representatives(&builder);
    parallel_for(builder.representatives.count,
                 parallel_count_workers(0, builder.representatives.count),
                 reconstruct_representative, &builder);
    builder.sample = line_accesses_select_sample(records, find_unlogged_memory(&builder));
    assemble_trace(&builder);
    VEC_FOR_EACH (representative, &builder.representatives)
        arena_free((*representative)->arena);
    arena_free(builder.scratch);

    if (trace_verify(builder.trace, err))
        return builder.trace;
    trace_free(builder.trace);
    return nullptr;
}

/* A successful capture has a path run, and the code of each logged launch. */
static bool check_records_complete(const char *directory, const struct capture_records *records,
                                   struct error *err)
{
    if (records->path_runs[PATH_RUN_FIRST].launches.count == 0)
        return error_set(err, "%s holds no records of a path run", directory);
    VEC_FOR_EACH (path_launch, &records->path_runs[PATH_RUN_FIRST].launches)
        if (path_launch->log &&
            !module_table_find_function(&records->module_table, path_launch->log->record.cubin_hash,
                                        path_launch->name))
            return error_set(err,
                             "%s/%016" PRIx64 ".cubin is missing or damaged: it should hold %s",
                             directory, path_launch->log->record.cubin_hash, path_launch->name);
    return true;
}

struct trace *trace_builder_build_from_directory(const char *directory, struct error *err)
{
    struct arena *arena = arena_new();
    struct capture_records records = {};
    bool ok = timed_run_read(arena, directory, &records.timing_run, err) &&
              module_table_load(arena, directory, &records.timing_run, nullptr,
                                &records.module_table, err) &&
              anchor_runs_read(arena, directory, &records.timing_run, &records.anchor_runs, err);

    for (int run_number = PATH_RUN_FIRST; ok && run_number <= PATH_RUN_LAST; run_number++)
        ok = path_run_read(arena, directory, run_number, &records.path_runs[run_number], err);

    struct trace *trace = ok && check_records_complete(directory, &records, err)
                              ? trace_builder_build(&records, err)
                              : nullptr;
    arena_free(arena);
    return trace;
}
