/* The data structures that the device-side patch and the host share. Both C and CUDA. */
#ifndef TRACES_CAPTURE_RECORDS_PATCH_H
#define TRACES_CAPTURE_RECORDS_PATCH_H

#include "traces/capture/records/events.h"
#include "traces/locality/line_sample.h"

enum {
    MAX_SUMMARIES = 1 << EVENT_BLOCK_BITS,
    MAX_WARP_SUMMARIES = 1 << 20,
    TIMED_SUMMARY_COUNT = 256,
    SM_LOCK_COUNT = 512,
};

enum block_log_mode { LOG_MODE_NONE, LOG_MODE_PREFIX, LOG_MODE_FULL };

/* One per block, or in a very large grid one per compute_summary_stride() blocks. */
struct block_summary {
    /* The low half counts events. The high half sums a hash of each lane's events, so it does not
     * depend on how the lanes diverged. */
    unsigned long long event_count_and_hash;
    unsigned long long lane_cycles; /* the sum of the lifetimes of the block's threads */
};

/* Clocks are the low 32 bits of the SM's. */
struct warp_counters {
    unsigned long long event_count_and_patch_cycles; /* in the low and the high half */
    uint32_t start_clock, end_clock;
};

struct warp_summary {
    uint32_t event_count;
    uint32_t busy_cycles; /* the warp's lifetime, less its time in the patch */
};

struct sm_lock {
    uint32_t owner_number; /* the block's index + 1, or 0 if the lock is free */
    uint32_t padding[31];  /* to a cache line */
};

struct raw_sector_access {
    uint64_t sector;
    uint32_t block_index;
    uint32_t prior_event_count; /* of `block` */
    uint32_t instruction_index, is_write;
};

#define ANY_GRID UINT64_MAX

struct patch_state {
    /* Every node of a graph receives the last node's state, and searches the sibling list for its
     * own grid_id. */
    uint64_t grid_id;
    struct patch_state *sibling;
    uint32_t grid[3]; /* a child grid inherits the state, and is not logged */

    uint64_t code_start;
    uint32_t instruction_count, logs_clocks, uses_work_counter;
    unsigned long long next_atomic_slot_ns, discarded_word_count;
    const uint8_t *logs_values; /* for each instruction */
    const uint8_t *log_modes;   /* enum block_log_mode, for each summary */
    struct block_summary *summaries;
    struct warp_counters *warp_counters; /* for each warp of each summary, or NULL */
    uint32_t block_warp_count;
    uint32_t summary_stride, blocks_per_slice, prefix_event_count;

    struct sm_lock *sm_locks;     /* NULL if blocks share SMs */
    uint32_t *exited_lane_counts; /* for each block */
    unsigned long long sm_lock_timeout_ns;
    uint32_t has_sm_lock_timed_out;

    uint32_t *log; /* with scratch space for one event after log_capacity_words */
    unsigned long long log_capacity_words, log_used_words;

    /* Each sample shift is a level with access_budget entries. An access is stored in the lowest
     * level that is not full, if its line is in that level's sample. */
    struct raw_sector_access *accesses;
    unsigned long long *dedup_keys; /* a lossy hash set, to drop repeated accesses */
    uint32_t dedup_mask, access_budget, access_count, sample_shift;
    uint32_t level_counts[MAX_SAMPLE_SHIFT + 1];

    unsigned long long elapsed_cycles, elapsed_ns, external_event_count;
};

/* The stride is odd, to avoid aliasing with the rows of a grid. */
HOST_AND_DEVICE static inline uint32_t compute_summary_stride(uint64_t block_count)
{
    return (uint32_t)((block_count + MAX_SUMMARIES - 1) / MAX_SUMMARIES) | 1;
}

HOST_AND_DEVICE static inline uint32_t count_summaries(uint64_t block_count)
{
    return (uint32_t)((block_count + compute_summary_stride(block_count) - 1) /
                      compute_summary_stride(block_count));
}

#endif
