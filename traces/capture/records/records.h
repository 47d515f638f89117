/* The raw records that the injected libraries and the rest of capture exchange through a directory:
 *
 *     timing-P.rec    the timing run of process P; processes count from 0 as they start CUDA
 *     host-P.rec      the calls of its host run, if there was one
 *     choice-0.rec    the launch filter
 *     plan-R-P.rec    the plan for path run R (see enum path_run_number) in process P
 *     paths-R-P.rec   the logs of that path run
 *     anchor-N/       the launch filter and the timing run of an anchor run on N SMs
 *     HASH.cubin      each loaded module; HASH.sass is the listing of its launched functions
 *
 * A file is a sequence of records, each a struct record_header followed by a payload that is padded
 * to 8 bytes. Records use the host's native layout, and are not an archival format.
 */
#ifndef TRACES_CAPTURE_RECORDS_RECORDS_H
#define TRACES_CAPTURE_RECORDS_RECORDS_H

#include <stddef.h>
#include <stdint.h>

#include "base/hash_map.h"
#include "traces/capture/records/probe.h"

/* The environment variables that configure an injected library. */
#define ENV_RECORDS "WARPSTEP_RECORDS"
#define ENV_RUN "WARPSTEP_RUN"
#define ENV_MEASURE "WARPSTEP_MEASURE"   /* 1: save no modules, and run the probe at the end */
#define ENV_HOST_RUN "WARPSTEP_HOST_RUN" /* 1: record only calls, without CUPTI activities */
#define ENV_SMS "WARPSTEP_SMS"
#define ENV_DEVICE "WARPSTEP_DEVICE" /* the device that ENV_SMS applies to */

enum { MAX_PROCESSES = 1024 };

/* Only the first run is always executed. */
enum path_run_number {
    PATH_RUN_FIRST = 1,
    PATH_RUN_REFINEMENT,     /* logs blocks that the first run's sample does not represent */
    PATH_RUN_FIRST_RECOVERY, /* recovery runs log substitutes for launches missing from the first */
    PATH_RUN_LAST = PATH_RUN_FIRST_RECOVERY + 2,
};

enum record_kind {
    RECORD_FAILURE,  /* text */
    RECORD_FINISHED, /* empty: the file is complete */

    RECORD_DEVICE,         /* struct device_record */
    RECORD_GRANTED_SMS,    /* int32_t, if the program was confined */
    RECORD_CALL,           /* struct call_record */
    RECORD_WORK,           /* struct work_record, then a kernel's mangled name */
    RECORD_EVENT_RECORDED, /* struct event_record */
    RECORD_EVENT_AWAITED,  /* struct event_record */
    RECORD_DEFAULT_STREAM, /* uint32_t */

    RECORD_PLAN_KERNEL,   /* struct kernel_plan, then for each instruction 1 to log its values */
    RECORD_PLAN_CONSTANT, /* struct constant_plan, then the variable's name */
    RECORD_PLAN_GROUP,    /* struct group_plan, then uint32_t blocks, the fully logged first */
    RECORD_PLAN_LAUNCH,   /* struct launch_plan, then its mangled name */

    RECORD_LAUNCH,   /* struct launch_record, then its mangled name */
    RECORD_LOG,      /* struct log_record, then its parts in order, each padded to 8 */
    RECORD_TRANSFER, /* struct transfer_record */

    RECORD_PROBE, /* struct probe_record */

    RECORD_WORK_DETAIL,   /* struct work_detail, of the preceding work */
    RECORD_THREAD,        /* uint32_t: the thread ID of the following calls */
    RECORD_MARK,          /* struct mark_record, then a range's name */
    RECORD_STREAM,        /* struct stream_record */
    RECORD_GREEN_CONTEXT, /* struct green_context_record */
    RECORD_GRAPH_EDGE,    /* struct graph_node_pair: `second` depends on `first` */
    RECORD_GRAPH_CLONE,   /* struct graph_node_pair: `second` is a clone of `first` */
    RECORD_LAUNCH_FILTER, /* struct launch_filter_record, then its two patterns */
    RECORD_PROCESS,       /* struct process_record, then the program name; always first */

    RECORD_SYNCHRONIZATION,  /* struct synchronization_record */
    RECORD_STREAM_KIND,      /* struct stream_kind_record */
    RECORD_ALLOCATION,       /* struct allocation_record */
    RECORD_DEVICE_MEMORY,    /* struct device_memory_record */
    RECORD_PLAN_SUBSTITUTE,  /* struct substitute_plan */
    RECORD_PLAN_CODE,        /* struct code_plan, of the preceding kernel */
    RECORD_LAUNCH_DETAIL,    /* uint32_t: the dynamic shared bytes of the preceding launch */
    RECORD_MODULE,           /* struct module_record */
    RECORD_GRAPH_LAUNCH,     /* struct graph_launch_record */
    RECORD_LAUNCHING_KERNEL, /* the mangled name of a kernel that launches work from the device */
    RECORD_WARP_SUMMARIES,   /* struct warp_summary for each warp, of the preceding log */
    RECORD_KIND_COUNT
};

struct record_header {
    uint32_t kind, reserved;
    uint64_t payload_bytes;
};

struct process_record {
    int32_t index, pid;
};

struct device_record {
    char name[256];
    int32_t ordinal, major, minor, sm_count, clock_khz, memory_clock_khz, memory_bus_bits, l2_bytes;
    int32_t threads_per_sm, blocks_per_sm, registers_per_sm;
    int32_t shared_bytes_per_sm, shared_bytes_per_block, reserved_shared_bytes, driver_version;
};

/* A CUDA runtime or driver call, or an overhead interval. */
struct call_record {
    uint64_t start_ns, end_ns;
    uint32_t correlation_id;
    uint32_t kind; /* enum call_kind */
};

enum synchronization_scope { SCOPE_CONTEXT, SCOPE_STREAM, SCOPE_EVENT };

/* The target of the synchronization or query with correlation_id. */
struct synchronization_record {
    uint32_t correlation_id;
    uint32_t scope;     /* enum synchronization_scope */
    uint32_t object_id; /* CUPTI's stream or event ID */
};

struct graph_launch_record {
    uint64_t timestamp_ns;
    uint32_t correlation_id, stream_id;
};

struct allocation_record {
    uint64_t timestamp_ns;
    int64_t bytes; /* negative for a release */
    uint32_t device_id;
};

struct device_memory_record {
    uint64_t device_id, bytes;
};

struct work_record {
    uint64_t start_ns, end_ns, bytes;
    uint32_t kind; /* enum node_kind */
    uint32_t correlation_id, stream_id, device_id;
    uint32_t is_pageable, is_in_graph;
    uint32_t grid[3], block[3], register_count, shared_bytes;
};

struct work_detail {
    uint64_t graph_node_id;
    uint32_t context_id;
    uint32_t cluster[3], is_cooperative;
    uint32_t dynamic_shared_bytes;
};

enum mark_kind {
    MARK_RANGE,
    MARK_LIBRARY_RANGE, /* in a library's own NVTX domain */
    MARK_RANGE_END,
    MARK_PROFILER_START,
    MARK_PROFILER_STOP,
};

struct mark_record {
    uint64_t timestamp_ns;
    uint32_t kind, thread_id, range_id;
};

struct stream_record {
    uint32_t stream_id;
    int32_t priority;
};

struct stream_kind_record {
    uint32_t stream_id;
    uint32_t kind; /* enum stream_kind */
};

struct green_context_record {
    uint32_t context_id, sm_count;
};

struct graph_node_pair {
    uint64_t source_id, target_id;
};

struct launch_filter_record {
    int64_t skip_count, max_count, device_index_plus_one, is_profiled_only;
    uint64_t range_pattern_bytes; /* including the null terminator */
};

struct event_record {
    uint32_t correlation_id, stream_id, event_id;
};

struct kernel_plan {
    uint64_t id, cubin_hash; /* see compute_kernel_id() */
    uint32_t instruction_count, logs_clocks;
    uint32_t is_data_dependent; /* the kernel's paths depend on loaded values */
    uint32_t uses_work_counter; /* some of those values come from atomics that assign tiles */
    uint32_t summarizes_warps;
    uint32_t locks_sms; /* one block at a time runs on each SM; see patch.cu */
};

/* A __constant__ variable of the preceding RECORD_PLAN_KERNEL. */
struct constant_plan {
    uint32_t offset, bytes; /* in the bank */
};

/* Any function with this code matches the planned kernel, regardless of its name and module. */
struct code_plan {
    uint64_t hash, bytes;
};

struct group_plan {
    uint64_t log_capacity_words;
    uint32_t max_variant_count; /* launches with distinct pointer parameters to log */
    uint32_t access_budget;
    uint32_t full_block_count, prefix_block_count;
    uint32_t prefix_event_count;     /* events to log per prefix block */
    uint32_t max_summary_only_count; /* further launches to summarize, in case their work differs */
    uint64_t sm_lock_timeout_ns;
};

struct launch_plan {
    uint64_t id; /* see compute_launch_id() */
    uint64_t duration_ns;
    uint64_t group_index; /* among the RECORD_PLAN_GROUP records */
};

/* The first launch with this signature is logged as a substitute for the timing run's launch
 * `id`. */
struct substitute_plan {
    uint64_t id, group_index;
    uint64_t kernel_id; /* see compute_kernel_id() */
    uint32_t grid[3], block[3], dynamic_shared_bytes;
};

struct module_record {
    uint64_t cubin_hash;
    uint64_t origin; /* enum module_origin */
};

struct launch_record {
    uint64_t id;
    uint64_t pointer_hash; /* of the pointers among the launch's parameters */
};

enum log_part {
    PART_PARAMETERS,
    PART_CONSTANTS,
    PART_SUMMARIES,
    PART_ACCESSES,
    PART_EVENTS,
    PART_COUNT
};

struct log_record {
    uint64_t id, cubin_hash;
    uint64_t elapsed_cycles, elapsed_ns; /* the same intervals, on both clocks */
    uint64_t external_event_count;       /* in separately compiled functions */
    uint32_t sample_shift, has_overflowed;
    uint64_t part_bytes[PART_COUNT];
};

struct transfer_record {
    uint64_t kind, byte_count, source_address, target_address;
};

static inline uint64_t compute_kernel_id(uint64_t cubin_hash, const char *name)
{
    return hash_bytes(cubin_hash, name, __builtin_strlen(name));
}

static inline uint64_t hash_dimensions(uint64_t hash, const uint32_t dimensions[3])
{
    uint8_t bytes[3 * sizeof *dimensions];

    __builtin_memcpy(bytes, dimensions, sizeof bytes);
    return hash_bytes(hash, bytes, sizeof bytes);
}

/* An ID that is stable across runs: a hash of the kernel name, the shape, and the launch's ordinal
 * among launches of that name and shape. `counts` holds the ordinals so far. */
static inline uint64_t compute_launch_id(struct arena *arena, struct hash_map *launch_counts,
                                         const char *name, const uint32_t grid[3],
                                         const uint32_t block[3])
{
    const uint64_t shape_hash =
        hash_dimensions(hash_dimensions(compute_kernel_id(0, name), grid), block);

    return hash_add(shape_hash, ++*hash_map_get_or_insert(arena, launch_counts, shape_hash));
}

#endif
