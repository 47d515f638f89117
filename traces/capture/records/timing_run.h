/* Reads the records of a timing run: each launch, copy and memset with its timestamps, with
 * equivalent launches grouped. */
#ifndef TRACES_CAPTURE_RECORDS_TIMING_RUN_H
#define TRACES_CAPTURE_RECORDS_TIMING_RUN_H

#include "traces/capture/records/call_kind.h"
#include "traces/capture/records/record_file.h"
#include "traces/trace.h"

struct timed_work {
    struct work_record record;
    struct work_detail detail;
    const char *name; /* of a kernel, mangled */
    uint64_t id;      /* see compute_launch_id() and compute_transfer_id() */
    uint32_t process_index, group_index;
    uint32_t green_sm_count; /* of the work's green context; 0 for all SMs */
    uint64_t concurrent_ns;  /* see struct trace_node */
    bool is_programmatic;    /* see traces/capture/records/dependent_launches.h */

    /* Of the submitting call. */
    uint64_t call_start_ns;
    uint32_t thread_id;
    uint32_t range_number; /* index + 1; 0 for none */
    bool is_profiled;

    bool is_excluded; /* by the launch filter, or for its device or SM count; has no group */
};

struct timed_call {
    struct call_record record;
    uint32_t thread_id;
};

struct timed_mark {
    struct mark_record record;
    const char *name;
};

/* Launches of one process, kernel and shape with about the same duration. */
struct timed_group {
    const struct timed_work *first_launch;
    uint64_t shape_hash; /* equal for groups that differ only in duration */
    uint64_t median_ns;
};

typedef VEC(struct timed_call) timed_call_list;

struct timed_process {
    timed_call_list calls;                          /* sorted by start time */
    timed_call_list host_run_calls;                 /* likewise; empty without a host run */
    VEC(struct graph_launch_record) graph_launches; /* in order */
    struct hash_map launching_kernels;              /* by compute_kernel_id(0, name) */
    VEC(struct event_record) recorded_events, awaited_events;
    VEC(struct timed_mark) marks;
    VEC(struct stream_record) streams;
    VEC(struct graph_node_pair) graph_edges, graph_clones;
    VEC(struct synchronization_record) synchronizations;
    struct hash_map synchronization_indices; /* correlation ID -> index + 1 */
    VEC(struct allocation_record) allocations;
    struct hash_map default_streams, non_blocking_streams, green_sm_counts, device_memory_bytes;
    size_t first_work_index, work_count;
};

struct timed_run {
    struct device_properties device;
    int64_t peak_allocated_bytes; /* on `device` */
    VEC(struct timed_process) processes;
    VEC(struct timed_work) work_items; /* by process, in submission order */
    VEC(struct timed_group) groups;
    VEC(struct nvtx_range) ranges;
    struct hash_map range_indices;
    struct probe_record probe; /* zero unless the probe kernel ran */
    /* Launches excluded because they ran on other devices, or in green contexts of other sizes. */
    size_t other_device_launch_count, other_partition_launch_count;
};

/* Applies the launch filter in `directory`, if there is one. Fails if no launch remains. */
bool timed_run_read(struct arena *arena, const char *directory, struct timed_run *run,
                    struct error *err);

/* Adds the calls of the host run, if there was one. timed_run_read() includes this step. */
bool timed_run_read_host_run(struct arena *arena, const char *directory, struct timed_run *run,
                             struct error *err);

/* The target of the synchronization or query with correlation_id, or NULL. */
static inline const struct synchronization_record *
timed_process_find_scope(const struct timed_process *process, uint32_t correlation_id)
{
    const uint64_t index_plus_one = hash_map_get(&process->synchronization_indices, correlation_id);

    return index_plus_one ? &process->synchronizations.items[index_plus_one - 1] : nullptr;
}

/* For qsort(). A call sorts before the overhead intervals nested in it. */
int timed_call_compare_by_start(const void *a, const void *b);

/* The path of PREFIX-P.rec, or NULL if there is no such file. */
const char *find_record_file(struct arena *arena, const char *directory, const char *prefix,
                             size_t process_index);

/* Rounds to 5 MHz, since GPUs set their clocks in steps of at least 5 MHz. Returns 0 if the sampled
 * time is too short. */
int32_t compute_clock_khz(double elapsed_cycles, double elapsed_ns);

/* An ID that is stable across runs: a hash of `kind`, `bytes` and the transfer's ordinal among
 * transfers of that kind and size. */
static inline uint64_t compute_transfer_id(struct arena *arena, struct hash_map *transfer_counts,
                                           uint64_t kind, uint64_t bytes)
{
    const uint64_t key = hash_add(kind, bytes);

    return hash_add(key, ++*hash_map_get_or_insert(arena, transfer_counts, key));
}

static inline bool work_is_kept_launch(const struct timed_work *work)
{
    return work->record.kind == NODE_LAUNCH && !work->is_excluded;
}

static inline uint64_t work_get_duration_ns(const struct timed_work *work)
{
    return work->record.end_ns - work->record.start_ns;
}

static inline uint64_t work_count_blocks(const struct timed_work *work)
{
    return (uint64_t)work->record.grid[0] * work->record.grid[1] * work->record.grid[2];
}

static inline uint32_t work_count_cluster_blocks(const struct timed_work *work)
{
    return work->detail.cluster[0] * work->detail.cluster[1] * work->detail.cluster[2];
}

/* A launch with only its shape set, and no paths or memory profiles. */
static inline struct launch work_create_launch(const struct timed_work *work)
{
    const struct work_record *record = &work->record;

    return (struct launch){
        .grid = { record->grid[0], record->grid[1], record->grid[2] },
        .block = { record->block[0], record->block[1], record->block[2] },
        .shared_bytes = record->shared_bytes,
        .is_cooperative = work->detail.is_cooperative,
        .blocks_per_cluster =
            work_count_cluster_blocks(work) > 1 ? work_count_cluster_blocks(work) : 0,
    };
}

static inline uint32_t work_count_block_warps(const struct timed_work *work)
{
    return (work->record.block[0] * work->record.block[1] * work->record.block[2] + WARP_LANES -
            1) /
           WARP_LANES;
}

#endif
