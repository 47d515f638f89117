#include "traces/capture/records/timing_run.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/intervals.h"
#include "traces/capture/postprocess/peak_memory.h"
#include "traces/capture/records/dependent_launches.h"
#include "traces/capture/records/device_launches.h"
#include "traces/capture/records/launch_filter.h"
#include "traces/capture/records/nvtx_ranges.h"

/* A launch joins a group if its duration is at most the group's shortest x (1 +
 * GROUP_TOLERANCE_FRACTION) + GROUP_TOLERANCE_NS. The second term covers timer jitter. */
static constexpr double GROUP_TOLERANCE_FRACTION = 0.03;
enum { GROUP_TOLERANCE_NS = 160 };

/* Summed over threads. */
static constexpr double MIN_CLOCK_SAMPLE_NS = 1e8;

struct timing_run_reader {
    struct arena *arena;
    struct timed_run *run;
    VEC(struct device_record) devices;
    uint32_t thread_id; /* of the calls being read */
    struct hash_map transfer_counts;
};

const char *find_record_file(struct arena *arena, const char *directory, const char *prefix,
                             size_t process_index)
{
    const char *path = arena_printf(arena, "%s/%s-%zu.rec", directory, prefix, process_index);

    return access(path, F_OK) == 0 ? path : nullptr;
}

int32_t compute_clock_khz(double elapsed_cycles, double elapsed_ns)
{
    const double khz =
        elapsed_ns < MIN_CLOCK_SAMPLE_NS ? 0 : 5000 * round(elapsed_cycles / elapsed_ns * 200);

    return khz < 1e8 ? (int32_t)khz : 0;
}

static bool is_valid_work_record(const struct work_record *work)
{
    const uint64_t thread_count = (uint64_t)work->block[0] * work->block[1] * work->block[2];
    const double block_count = (double)work->grid[0] * work->grid[1] * work->grid[2];

    return work->start_ns > 0 && work->end_ns >= work->start_ns && work->kind < NODE_KIND_COUNT &&
           (work->kind != NODE_LAUNCH || (thread_count >= 1 && thread_count <= 1024 &&
                                          block_count >= 1 && block_count <= UINT32_MAX));
}

#define READ_AND_APPEND(reading, record, vec)                                                      \
    do {                                                                                           \
        typeof(*(vec)->items) item;                                                                \
        record_read_part(record, &item, sizeof item);                                              \
        VEC_PUSH((reading)->arena, vec, item);                                                     \
    } while (0)

static void read_record(struct timing_run_reader *reader, struct timed_process *process,
                        struct raw_record *record)
{
    struct timed_work work = { .process_index = (uint32_t)reader->run->processes.count };
    struct timed_call call = { .thread_id = reader->thread_id };
    struct timed_mark mark;
    struct green_context_record context;
    struct stream_kind_record stream_kind;
    struct device_memory_record memory;
    uint32_t stream;

    switch (record->kind) {
    case RECORD_DEVICE:
        READ_AND_APPEND(reader, record, &reader->devices);
        break;
    case RECORD_CALL:
        record_read_part(record, &call.record, sizeof call.record);
        VEC_PUSH(reader->arena, &process->calls, call);
        break;
    case RECORD_THREAD:
        record_read_part(record, &reader->thread_id, sizeof reader->thread_id);
        break;
    case RECORD_MARK:
        record_read_part(record, &mark.record, sizeof mark.record);
        mark.name = record_get_text(record);
        VEC_PUSH(reader->arena, &process->marks, mark);
        break;
    case RECORD_STREAM:
        READ_AND_APPEND(reader, record, &process->streams);
        break;
    case RECORD_STREAM_KIND:
        record_read_part(record, &stream_kind, sizeof stream_kind);
        *hash_map_get_or_insert(reader->arena, &process->non_blocking_streams,
                                stream_kind.stream_id) = stream_kind.kind == STREAM_NON_BLOCKING;
        break;
    case RECORD_SYNCHRONIZATION:
        READ_AND_APPEND(reader, record, &process->synchronizations);
        *hash_map_get_or_insert(
            reader->arena, &process->synchronization_indices,
            process->synchronizations.items[process->synchronizations.count - 1].correlation_id) =
            process->synchronizations.count;
        break;
    case RECORD_GRAPH_LAUNCH:
        READ_AND_APPEND(reader, record, &process->graph_launches);
        break;
    case RECORD_LAUNCHING_KERNEL:
        *hash_map_get_or_insert(reader->arena, &process->launching_kernels,
                                compute_kernel_id(0, record_get_text(record))) = 1;
        break;
    case RECORD_ALLOCATION:
        READ_AND_APPEND(reader, record, &process->allocations);
        break;
    case RECORD_DEVICE_MEMORY:
        record_read_part(record, &memory, sizeof memory);
        *hash_map_get_or_insert(reader->arena, &process->device_memory_bytes, memory.device_id) =
            memory.bytes;
        break;
    case RECORD_GRAPH_EDGE:
        READ_AND_APPEND(reader, record, &process->graph_edges);
        break;
    case RECORD_GRAPH_CLONE:
        READ_AND_APPEND(reader, record, &process->graph_clones);
        break;
    case RECORD_GREEN_CONTEXT:
        record_read_part(record, &context, sizeof context);
        if (context.sm_count)
            *hash_map_get_or_insert(reader->arena, &process->green_sm_counts, context.context_id) =
                context.sm_count;
        break;
    case RECORD_EVENT_RECORDED:
        READ_AND_APPEND(reader, record, &process->recorded_events);
        break;
    case RECORD_EVENT_AWAITED:
        READ_AND_APPEND(reader, record, &process->awaited_events);
        break;
    case RECORD_GRANTED_SMS:
        record_read_part(record, &reader->run->device.granted_sm_count, sizeof(int32_t));
        break;
    case RECORD_PROBE:
        record_read_part(record, &reader->run->probe, sizeof reader->run->probe);
        break;
    case RECORD_DEFAULT_STREAM:
        record_read_part(record, &stream, sizeof stream);
        *hash_map_get_or_insert(reader->arena, &process->default_streams, stream) = 1;
        break;
    case RECORD_WORK:
        record_read_part(record, &work.record, sizeof work.record);
        work.name = record_get_text(record);
        VEC_PUSH(reader->arena, &reader->run->work_items, work);
        break;
    case RECORD_WORK_DETAIL:
        if (reader->run->work_items.count)
            record_read_part(
                record, &reader->run->work_items.items[reader->run->work_items.count - 1].detail,
                sizeof work.detail);
        break;
    default:
        break;
    }
}

/* The nodes of a graph launch share one correlation ID. */
static int compare_by_submission(const void *a, const void *b)
{
    const struct work_record *x = &((const struct timed_work *)a)->record;
    const struct work_record *y = &((const struct timed_work *)b)->record;

    return x->correlation_id != y->correlation_id ? COMPARE(x->correlation_id, y->correlation_id)
                                                  : COMPARE(x->start_ns, y->start_ns);
}

int timed_call_compare_by_start(const void *a, const void *b)
{
    const struct call_record *x = &((const struct timed_call *)a)->record;
    const struct call_record *y = &((const struct timed_call *)b)->record;

    if (x->start_ns != y->start_ns)
        return COMPARE(x->start_ns, y->start_ns);
    return x->end_ns != y->end_ns ? COMPARE(y->end_ns, x->end_ns)
                                  : COMPARE(x->correlation_id, y->correlation_id);
}

/* CUPTI reports zeroes for a launch without clusters. Returns false for an invalid shape. */
static bool normalize_cluster_shape(struct timed_work *work)
{
    uint32_t *cluster = work->detail.cluster;

    for (int axis = 0; axis < 3; axis++) {
        cluster[axis] = MAX(cluster[axis], 1U);
        if (cluster[axis] > MAX_CLUSTER_BLOCKS || work->record.grid[axis] % cluster[axis])
            return false;
    }
    return work_count_cluster_blocks(work) <= MAX_CLUSTER_BLOCKS;
}

/* Work whose call was not recorded is assumed to be submitted at its start time. */
static void assign_submitting_calls(const struct timed_process *process, struct timed_work *works)
{
    struct arena *arena = arena_new();
    struct hash_map call_indices = {};

    for (size_t i = process->calls.count; i-- > 0;)
        if (process->calls.items[i].record.correlation_id)
            *hash_map_get_or_insert(arena, &call_indices,
                                    process->calls.items[i].record.correlation_id) = i + 1;
    for (struct timed_work *work = works; work < works + process->work_count; work++) {
        const uint64_t index_plus_one = hash_map_get(&call_indices, work->record.correlation_id);
        const struct timed_call *call =
            index_plus_one ? &process->calls.items[index_plus_one - 1] : nullptr;

        work->call_start_ns = call ? call->record.start_ns : work->record.start_ns;
        work->thread_id = call ? call->thread_id : 0;
    }
    arena_free(arena);
}

static bool read_record_file(struct timing_run_reader *reader, const char *path,
                             struct timed_process *process, struct error *err)
{
    record_list records = {};

    if (!record_file_read(reader->arena, path, &records, err))
        return false;
    VEC_FOR_EACH (record, &records)
        read_record(reader, process, record);
    if (process->calls.count)
        qsort(process->calls.items, process->calls.count, sizeof *process->calls.items,
              timed_call_compare_by_start);
    return true;
}

bool timed_run_read_host_run(struct arena *arena, const char *directory, struct timed_run *run,
                             struct error *err)
{
    for (size_t i = 0; i < run->processes.count; i++) {
        const char *path = find_record_file(arena, directory, "host", i);
        struct timed_process process = {};

        if (path && !read_record_file(
                        &(struct timing_run_reader){ .arena = arena, .run = &(struct timed_run){} },
                        path, &process, err))
            return false;
        run->processes.items[i].host_run_calls = process.calls;
    }
    return true;
}

static bool read_process(struct timing_run_reader *reader, const char *path, struct error *err)
{
    struct timed_run *run = reader->run;
    struct timed_process process = { .first_work_index = run->work_items.count };
    struct hash_map launch_counts = {};

    if (!read_record_file(reader, path, &process, err))
        return false;
    process.work_count = run->work_items.count - process.first_work_index;
    if (process.work_count && run->work_items.items) {
        device_launches_assign_conditional_bodies(&process,
                                                  run->work_items.items + process.first_work_index);
        qsort(run->work_items.items + process.first_work_index, process.work_count,
              sizeof *run->work_items.items, compare_by_submission);
    }
    for (size_t i = process.first_work_index; run->work_items.items && i < run->work_items.count;
         i++) {
        struct timed_work *work = &run->work_items.items[i];

        if (!is_valid_work_record(&work->record) || !normalize_cluster_shape(work))
            return error_set(err,
                             "CUPTI gave no complete record of %s: it may have faulted, or have "
                             "2^32 blocks or more",
                             work->record.kind == NODE_LAUNCH ? work->name : "a copy");
        work->id = work->record.kind == NODE_LAUNCH
                       ? compute_launch_id(reader->arena, &launch_counts, work->name,
                                           work->record.grid, work->record.block)
                       : compute_transfer_id(reader->arena, &reader->transfer_counts,
                                             work->record.kind, work->record.bytes);
        work->green_sm_count =
            (uint32_t)hash_map_get(&process.green_sm_counts, work->detail.context_id);
    }
    if (run->work_items.items) {
        assign_submitting_calls(&process, run->work_items.items + process.first_work_index);
        dependent_launches_trim_overlap(&process, run->work_items.items + process.first_work_index);
        device_launches_extend_parents(&process, run->work_items.items + process.first_work_index);
    }
    nvtx_ranges_assign(reader->arena, run, &process);
    VEC_PUSH(reader->arena, &run->processes, process);
    return true;
}

static void set_device_properties(const struct timing_run_reader *reader,
                                  const struct device_record *record, int32_t granted_sm_count)
{
    reader->run->device = (struct device_properties){
        .name = arena_printf(reader->arena, "%.*s", (int)sizeof record->name, record->name),
        .architecture = 10 * (record->major & 0xff) + (record->minor & 0xff),
        .sm_count = record->sm_count,
        .granted_sm_count = granted_sm_count ? granted_sm_count : record->sm_count,
        .clock_khz = record->clock_khz,
        .memory_clock_khz = record->memory_clock_khz,
        .memory_bus_bits = record->memory_bus_bits,
        .l2_bytes = record->l2_bytes,
        .threads_per_sm = record->threads_per_sm,
        .blocks_per_sm = record->blocks_per_sm,
        .registers_per_sm = record->registers_per_sm,
        .shared_bytes_per_sm = record->shared_bytes_per_sm,
        .shared_bytes_per_block = record->shared_bytes_per_block,
        .reserved_shared_bytes = record->reserved_shared_bytes,
        .driver_version = record->driver_version,
    };
}

static bool find_device(struct timing_run_reader *reader, const struct timed_work *first_launch,
                        struct error *err)
{
    const struct timed_run *run = reader->run;
    const int32_t granted_sm_count = first_launch->green_sm_count
                                         ? (int32_t)first_launch->green_sm_count
                                         : run->device.granted_sm_count;

    VEC_FOR_EACH (record, &reader->devices)
        if (record->ordinal == (int32_t)first_launch->record.device_id)
            set_device_properties(reader, record, granted_sm_count);
    return (run->device.sm_count > 0 && run->device.granted_sm_count > 0) ||
           error_set(err, "the card did not describe itself");
}

struct group_member {
    uint64_t shape_hash;
    struct timed_work *work;
};

static int compare_by_shape_and_duration(const void *a, const void *b)
{
    const struct group_member *x = a;
    const struct group_member *y = b;

    if (x->shape_hash != y->shape_hash)
        return COMPARE(x->shape_hash, y->shape_hash);
    return work_get_duration_ns(x->work) != work_get_duration_ns(y->work)
               ? COMPARE(work_get_duration_ns(x->work), work_get_duration_ns(y->work))
               : COMPARE(x->work, y->work);
}

static uint64_t compute_shape_hash(const struct timed_work *work)
{
    const struct work_record *record = &work->record;
    uint64_t shape = compute_kernel_id(work->process_index, work->name);

    for (int axis = 0; axis < 3; axis++)
        shape = hash_add(hash_add(shape, record->grid[axis]), record->block[axis]);
    return hash_add(hash_add(shape, record->register_count), record->shared_bytes);
}

static void group_launches(struct arena *arena, struct timed_run *run)
{
    VEC(struct group_member) members = {};

    VEC_FOR_EACH (work, &run->work_items)
        if (work_is_kept_launch(work))
            VEC_PUSH(arena, &members, (struct group_member){ compute_shape_hash(work), work });
    if (members.count)
        qsort(members.items, members.count, sizeof *members.items, compare_by_shape_and_duration);
    for (size_t first = 0, end = 0; first < members.count; first = end) {
        const struct group_member *shortest = &members.items[first];
        const double longest_ns =
            (double)work_get_duration_ns(shortest->work) * (1 + GROUP_TOLERANCE_FRACTION) +
            GROUP_TOLERANCE_NS;
        struct timed_group group = { shortest->work, shortest->shape_hash, 0 };

        for (; end < members.count && members.items[end].shape_hash == group.shape_hash &&
               (double)work_get_duration_ns(members.items[end].work) <= longest_ns;
             end++) {
            members.items[end].work->group_index = (uint32_t)run->groups.count;
            group.first_launch = MIN(group.first_launch, members.items[end].work);
        }
        group.median_ns = (work_get_duration_ns(members.items[(first + end - 1) / 2].work) +
                           work_get_duration_ns(members.items[(first + end) / 2].work)) /
                          2;
        VEC_PUSH(arena, &run->groups, group);
    }
}

/* Excluded launches count too, since they also slow the kept launches. */
static void compute_concurrent_times(struct timed_run *run, const struct timed_work *first_launch)
{
    struct arena *arena = arena_new();
    struct interval *intervals = ARENA_NEW(arena, struct interval, run->work_items.count);

    for (size_t i = 0; i < run->work_items.count; i++) {
        const struct work_record *record = &run->work_items.items[i].record;
        /* Relative to first_launch, since a double cannot hold an absolute time in nanoseconds. */
        const double start_ns = (double)(int64_t)(record->start_ns - first_launch->record.start_ns);

        if (record->kind == NODE_LAUNCH && record->device_id == first_launch->record.device_id)
            intervals[i] = (struct interval){
                start_ns, .end = start_ns + (double)work_get_duration_ns(&run->work_items.items[i])
            };
    }
    intervals_compute_overlaps(intervals, run->work_items.count);
    for (size_t i = 0; i < run->work_items.count; i++)
        run->work_items.items[i].concurrent_ns =
            MIN((uint64_t)MIN(MAX(intervals[i].overlap_duration, 0.0), 0x1p62),
                work_get_duration_ns(&run->work_items.items[i]));
    arena_free(arena);
}

/* Whether the launches just before first_launch on its device have the same shapes as the last kept
 * launches. */
static bool was_warmed_up(const struct timed_run *run, const struct timed_work *first_launch)
{
    enum { MAX_COMPARED_LAUNCHES = 8 };
    const struct timed_work *earlier = first_launch;
    int compared_count = 0;

    for (const struct timed_work *work = run->work_items.items + run->work_items.count;
         work > first_launch && compared_count < MAX_COMPARED_LAUNCHES;) {
        if (!work_is_kept_launch(--work))
            continue;
        do {
            if (earlier == run->work_items.items)
                return false;
            earlier--;
        } while (earlier->record.kind != NODE_LAUNCH ||
                 earlier->record.device_id != first_launch->record.device_id);
        if (compute_shape_hash(earlier) != compute_shape_hash(work))
            return false;
        compared_count++;
    }
    return true;
}

bool timed_run_read(struct arena *arena, const char *directory, struct timed_run *run,
                    struct error *err)
{
    struct timing_run_reader reader = { .arena = arena, .run = run };

    *run = (struct timed_run){};
    for (const char *path;
         (path = find_record_file(arena, directory, "timing", run->processes.count));)
        if (!read_process(&reader, path, err))
            return false;
    if (run->processes.count == 0)
        return error_set(err, "%s holds no records of a timing run", directory);

    const struct timed_work *first_launch = launch_filter_apply(arena, directory, run, err);
    if (!first_launch || !find_device(&reader, first_launch, err))
        return false;
    run->peak_allocated_bytes = peak_memory_compute(run, first_launch->record.device_id);
    run->device.is_warmed_up = was_warmed_up(run, first_launch);
    compute_concurrent_times(run, first_launch);
    group_launches(arena, run);
    return timed_run_read_host_run(arena, directory, run, err);
}
