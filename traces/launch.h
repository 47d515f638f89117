/* A kernel (code and the warp paths through it) and a launch of it (grid, the path of each warp,
 * and memory behaviour).
 *
 * .wst files store the values of the enumerations in this header, so append new values only. */
#ifndef TRACES_LAUNCH_H
#define TRACES_LAUNCH_H

#include "traces/instruction.h"
#include "traces/memory_profile.h"
#include "traces/warp_path.h"

enum module_origin {
    MODULE_ORIGIN_UNKNOWN,
    MODULE_ORIGIN_PROGRAM,        /* compiled into the program, or into a library of its own */
    MODULE_ORIGIN_VENDOR_LIBRARY, /* cuBLAS, cuDNN and others that select kernels by architecture */
    MODULE_ORIGIN_RUNTIME,        /* compiled or loaded at run time, as by Triton, XLA or NVRTC */
    MODULE_ORIGIN_COUNT
};

struct kernel {
    const char *name;     /* demangled */
    int32_t architecture; /* 90 if the control bits are for sm_90; 0 if there are none */
    int32_t registers_per_thread;
    int32_t barrier_count;
    struct instruction *code;
    uint32_t instruction_count;
    struct warp_path *paths;
    uint32_t path_count;
    uint32_t module_origin; /* enum module_origin */
};

/* The work loop of a persistent launch, whose grid is sized to the card and whose blocks divide the
 * loop's iterations among them. All 0 for other launches. Counts are totals over the grid. */
struct persistent_loop {
    uint32_t sm_count;               /* that the grid was sized for */
    int64_t entry_count;             /* how often a block enters the loop */
    int64_t iteration_count;         /* of each block's warp with the most iterations */
    int64_t dynamic_iteration_count; /* iterations assigned through an atomic work counter */
    int64_t instruction_count;       /* warp instructions issued in the loop */
    /* The standard deviation of the iterations' lengths over their mean, at most 100. */
    uint32_t iteration_variation_pct;
};

/* A launch in an anchor run: a further timing run, on another SM count than the capture's. The
 * values are means over the launch's occurrences. */
struct launch_timing {
    uint32_t sm_count;
    uint32_t block_count; /* which a library may have sized to sm_count */
    int64_t measured_ns;
    int64_t concurrent_ns;      /* the part of measured_ns that overlapped another kernel */
    int32_t observed_clock_khz; /* at the end of the run; 0 if unknown */
    bool has_other_kernels;     /* other kernels did the work, and measured_ns is theirs */
};

enum { MAX_ANCHOR_RUNS = 16 }; /* distinct values of launch_timing.sm_count in a trace */

/* The global memory that a launch uses. */
struct data_extent {
    double bytes;
    double scaling_bytes; /* the part of `bytes` that is proportional to the block count */
};

enum { MAX_CLUSTER_BLOCKS = 16 };

struct launch {
    uint32_t kernel_index;
    uint32_t grid[3], block[3];
    uint32_t shared_bytes; /* per block, static and dynamic */
    int64_t measured_ns;   /* median of the equivalent launches; 0 if not measured */
    struct persistent_loop persistent_loop;
    uint32_t blocks_per_cluster;   /* co-scheduled on different SMs; 0 without clusters */
    uint32_t lock_count;           /* locks that guard its critical sections; 0 if it has none */
    bool has_inferred_trip_counts; /* some trip counts are estimates */
    bool is_cooperative;           /* all blocks must be resident at once */
    bool is_timing_only; /* only the shape and measured_ns are real; paths are placeholders */

    /* Warp w of a block of class c takes kernel path class_paths[c * warps per block + w]. */
    uint32_t class_count;
    uint32_t *class_path_indices;
    /* Block b has class block_class_map[b * block_class_map_length / block count]. The length is
     * the length of this map, from 1 to the block count. */
    uint32_t *block_class_map;
    uint32_t block_class_map_length;

    uint32_t memory_profile_count;
    struct memory_profile *memory_profiles; /* sorted by instruction_index */
    struct reuse_histogram line_reuse;      /* over all global and local requests */
    struct line_access *line_accesses;      /* sorted by block_index, then progress */
    uint32_t line_access_count;

    struct launch_timing *timings; /* sorted by sm_count */
    uint32_t timing_count;

    struct data_extent sketch_extent; /* set only if trace.sketch_text is; not stored */
};

static inline int64_t launch_get_block_count(const struct launch *launch)
{
    return (int64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
}

static inline uint32_t launch_get_threads_per_block(const struct launch *launch)
{
    return launch->block[0] * launch->block[1] * launch->block[2];
}

static inline uint32_t launch_get_warps_per_block(const struct launch *launch)
{
    return (launch_get_threads_per_block(launch) + WARP_LANES - 1) / WARP_LANES;
}

#endif
