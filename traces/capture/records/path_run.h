/* Reads the records of a path run, and sorts the events of a launch by block and warp. */
#ifndef TRACES_CAPTURE_RECORDS_PATH_RUN_H
#define TRACES_CAPTURE_RECORDS_PATH_RUN_H

#include "traces/capture/reconstruct/log_cursor.h"
#include "traces/capture/records/patch.h"
#include "traces/capture/records/timing_run.h"

struct launch_log {
    struct log_record record;
    struct byte_span parts[PART_COUNT];
    struct byte_span warp_summaries; /* empty if warps were not summarized */
};

/* False for a summary-only log, and for a NULL `log`. */
static inline bool launch_log_has_events(const struct launch_log *log)
{
    return log && log->parts[PART_EVENTS].size > 0;
}

struct path_run_launch {
    struct launch_record record;
    const char *name;
    uint32_t process_index;
    const struct launch_log *log; /* NULL if the launch was not logged */
    bool has_detail;              /* whether dynamic_shared_bytes is known */
    uint32_t dynamic_shared_bytes;
};

struct path_run {
    VEC(struct path_run_launch) launches;
    struct hash_map launch_indices; /* hash_add(id, process) -> index + 1 */
    VEC(struct transfer_record) transfers;
    struct hash_map module_origins; /* cubin hash -> enum module_origin */
};

/* A run that was not executed has no launches. */
bool path_run_read(struct arena *arena, const char *directory, int run_number, struct path_run *run,
                   struct error *err);

/* Returns NULL if `work` is missing from `run`. */
const struct path_run_launch *path_run_find_launch(const struct path_run *run,
                                                   const struct timed_work *work);

/* Whether two launches of one kernel and shape have about the same event count. */
bool launch_logs_are_equivalent(const struct launch_log *a, const struct launch_log *b);

/* Whether most events were in separately compiled functions, whose paths are unknown. */
bool launch_log_is_mostly_external(const struct launch_log *log);

/* The fields of a block's summary, unpacked. */
struct block_features {
    uint32_t summary_index;
    uint32_t event_count, event_hash;
    uint64_t lane_cycles;
};

struct logged_block {
    struct block_features features;
    uint32_t logged_event_count; /* equals features.event_count if the log is complete */
    struct warp_log *warps;
};

struct sorted_log {
    struct block_features *features; /* of every summary */
    uint32_t summary_count;
    const struct warp_summary *warp_summaries; /* for each warp of each summary, or NULL */
    uint32_t
        grid_dimensions[3]; /* the grid's dimensions, or one row if some blocks have no summary */
    VEC(struct logged_block) blocks;
    bool *has_event; /* for each instruction */
    double words_per_event;
};

struct sorted_log launch_log_sort(struct arena *arena, const struct launch_log *log,
                                  const struct timed_work *work, uint32_t instruction_count);

static inline bool logged_block_is_complete(const struct logged_block *block)
{
    return block->logged_event_count == block->features.event_count;
}

#endif
