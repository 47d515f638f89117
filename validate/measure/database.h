/* The SQLite database of measured timings, described in docs/measurements.md. Each run is added in
 * a separate transaction, so several writers may share a file. */
#ifndef VALIDATE_MEASURE_DATABASE_H
#define VALIDATE_MEASURE_DATABASE_H

#include "base/arena.h"
#include "traces/trace.h"

enum { NO_SIZE = -1 };

/* The `command` and `timer` of a run imported from a user's table. In such a run, an SM count of 0
 * means the full card. Its single launch, if any, represents all of the program's launches, and has
 * 0 blocks or threads if the count is unknown. */
#define IMPORTED_MARKER "imported"
#define UNNAMED_CARD "unnamed"

struct measured_launch {
    const char *kernel_name; /* demangled */
    uint32_t grid_dim[3], block_dim[3];
    int64_t duration_ns;
};

/* One run of a program. The first five fields are its key. */
struct measurement {
    const char *workload_name;
    const char *card_name;      /* the CUDA device name */
    int64_t size;               /* or NO_SIZE */
    int64_t requested_sm_count; /* card_sm_count for the full card */
    int64_t repeat_number;      /* starts at 1 */

    const char *command;
    int64_t card_sm_count, granted_sm_count, observed_sm_count;
    const char *sm_ids; /* the observed SMs, such as "0-15,32" */
    int64_t driver_version, clock_khz;
    const char *timer;
    int64_t kernel_ns; /* the sum over launches */
    int64_t total_ns;  /* from the first copy or launch to the end of the last */
    VEC(struct measured_launch) launches;
};

/* Orders the runs of one workload by card, size and requested SM count. */
int measurement_compare_keys(const struct measurement *a, const struct measurement *b);

/* Orders imported runs by key, then by clock, thread count and block count. Returns 0 for repeats
 * of one point. */
int measurement_compare_points(const struct measurement *a, const struct measurement *b);

struct measurement_database;

/* Checks that runs can be added to `path`. A missing file is created when the first run is
 * added. */
struct measurement_database *database_open(const char *path, struct error *err);
void database_close(struct measurement_database *database); /* accepts NULL */

/* Sets `found` to whether a run with the key of `key` exists. Fails if the workload was measured
 * with a different command. */
bool database_has_run(struct measurement_database *database, const struct measurement *key,
                      bool *found, struct error *err);

/* Leaves an existing run with the same key unchanged. */
bool database_add_run(struct measurement_database *database, const struct measurement *measurement,
                      struct error *err);

/* In one transaction, deletes the existing repeats of the points of the imported `runs`, counts
 * them in `replaced_count`, and adds `runs`. A clock, thread count or block count of 0 matches any
 * value; without `match_blocks`, all block counts match. `runs` must be sorted by
 * measurement_compare_points(), with each key starting at repeat 1. Fails as database_has_run()
 * does. */
bool database_replace_runs(struct measurement_database *database, const struct measurement *runs,
                           size_t count, bool match_blocks, size_t *replaced_count,
                           struct error *err);

struct timing_set;

/* Appends every run in the file to `timings`. Never creates the file or adds to it. */
bool database_read_timings(const char *path, struct timing_set *timings, struct error *err);

#endif
