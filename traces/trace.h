/* The in-memory trace that every front end produces. It describes the program and no card: the
 * models derive sectors, bank conflicts, hit rates and cycles from it.
 *
 *     trace -> nodes      the timeline: every launch, copy and memset, in submission order
 *           -> launches   one per group of equivalent launches (launch.h, memory_profile.h)
 *           -> kernels    code and the paths through it (instruction.h, warp_path.h)
 *           -> ranges     NVTX ranges
 *           -> streams    how each stream was created
 *
 * .wst files store the values of the enumerations in this header, so append new values only. */
#ifndef TRACES_TRACE_H
#define TRACES_TRACE_H

#include <stdint.h>

#include "traces/launch.h"

struct arena;

enum node_kind {
    NODE_LAUNCH,
    NODE_COPY_TO_DEVICE,
    NODE_COPY_TO_HOST,
    NODE_COPY_ON_DEVICE,
    NODE_MEMSET,
    NODE_COPY_TO_PEER, /* to another card */
    NODE_COPY_FROM_PEER,
    NODE_KIND_COUNT
};

enum { NO_NODE = -1, NOT_RECORDED = -1 };
#define NO_LINE UINT64_MAX

/* An NVTX range. There is one for each distinct path of names, however often it was pushed. */
struct nvtx_range {
    const char *name;       /* the user's text; may be empty */
    uint32_t parent_number; /* index + 1 of an earlier range; 0 for none */
};

enum { MAX_RANGE_DEPTH = 64 }; /* names in a path */

/* A launch, copy or memset. Each host thread submits its nodes in order. Before each node it runs
 * for host_ns; after the first host_before_wait_ns of that time, it waits for node
 * host_wait_node_index, of any thread, to end. A thread starts when the node that precedes its
 * first node has been submitted. A node starts once it is submitted and its stream's previous node
 * and its `dependencies` have ended. All node indices refer to earlier nodes. */
struct trace_node {
    uint32_t kind;         /* enum node_kind */
    uint32_t launch_index; /* for NODE_LAUNCH */
    uint32_t stream_index; /* numbered from 0 in order of first use */
    int32_t host_wait_node_index;
    int64_t host_ns; /* excludes time spent submitting or waiting */
    uint32_t *dependencies;
    uint32_t dependency_count;
    bool is_pageable; /* a copy whose host side is not pinned */
    int64_t bytes;    /* for copies and memsets */
    /* The first sampled line that a copy or memset reads and writes on the device, or NO_LINE. */
    uint64_t source_line, destination_line;
    int64_t measured_ns;        /* 0 if nothing was measured */
    uint32_t range_number;      /* index + 1 of the innermost range at submission; 0 for none */
    int32_t priority;           /* as in CUDA: lower is higher priority, and 0 is the default */
    uint32_t host_thread_index; /* numbered from 0 in order of first use */
    /* A programmatic dependent launch: its blocks may be resident before its predecessors have
     * ended, so it starts with no gap. measured_ns counts from the end of the predecessors. */
    bool is_programmatic;
    bool shares_submit_call; /* submitted by the previous node's API call, as in a graph */
    /* The part of a launch's measured_ns that overlapped another kernel, or NOT_RECORDED. */
    int64_t concurrent_ns;
    int64_t host_before_wait_ns; /* 0 to host_ns */
};

/* The dependencies that a stream's kind implies are already in trace_node.dependencies. */
enum stream_kind {
    STREAM_LEGACY_DEFAULT,
    STREAM_BLOCKING,     /* synchronizes with the legacy default stream */
    STREAM_NON_BLOCKING, /* does not synchronize with it */
    STREAM_KIND_COUNT
};

struct stream_info {
    uint32_t kind; /* enum stream_kind */
};

/* The card that a trace was captured on, as CUDA described it. */
struct device_properties {
    const char *name;
    int32_t architecture; /* 90 for compute capability 9.0 */
    int32_t sm_count, granted_sm_count;
    int32_t clock_khz, observed_clock_khz; /* maximum; during the run (0 if unknown) */
    int32_t memory_clock_khz, memory_bus_bits;
    int32_t l2_bytes;
    int32_t threads_per_sm, blocks_per_sm, registers_per_sm;
    int32_t shared_bytes_per_sm, shared_bytes_per_block, reserved_shared_bytes;
    int32_t driver_version;
    bool
        /* The captured work had just run once before, so L2 starts with that run's final
         * contents. */
        is_warmed_up;
    int32_t
        /* The median duration of the program's API calls that submit work; 0 if not timed. */
        launch_call_ns;
};

struct trace {
    struct arena *arena;              /* owns everything below, and the trace */
    const char *name;                 /* the file name without directory or extension; not stored */
    struct device_properties *device; /* NULL for a sketch */
    struct kernel *kernels;
    struct launch *launches;
    struct trace_node *nodes;
    struct nvtx_range *ranges;
    const char **notes;          /* caveats that apply to every result, such as omitted work */
    struct stream_info *streams; /* indexed by trace_node.stream; empty if unknown */
    const char **source_files;   /* base names, with no directory */
    uint32_t kernel_count, launch_count, node_count, range_count, note_count, stream_count,
        source_file_count;
    uint32_t sample_shift;
    /* The peak of allocated device memory; 0 if unknown. */
    int64_t peak_allocated_bytes;
    const char *sketch_text; /* for rebuilding a sketch with another block size; not stored */
    uint32_t sketch_bytes;
};

struct trace *trace_new(void);
void trace_free(struct trace *trace); /* accepts NULL */

/* The SM counts of a trace's anchor runs, in ascending order. */
struct anchor_sm_counts {
    uint32_t values[MAX_ANCHOR_RUNS];
    uint32_t count;
    bool is_truncated; /* there are more; never true for a verified trace */
};

struct anchor_sm_counts trace_list_anchor_sm_counts(const struct trace *trace);

/* Returns a non-empty display name. */
static inline const char *range_get_name(const struct nvtx_range *range)
{
    return *range->name ? range->name : "(unnamed)";
}

/* Returns a path such as "step/attention" for each value of trace_node.range; "" for 0. */
const char *const *trace_format_range_paths(struct arena *arena, const struct trace *trace);

#endif
