/* Times a program on the local GPU over SM counts and sizes, and stores the runs in a database.
 * Stored runs are skipped, so an interrupted series resumes. */
#ifndef VALIDATE_MEASURE_MEASURE_H
#define VALIDATE_MEASURE_MEASURE_H

#include "traces/capture/records/launch_filter.h"
#include "validate/measure/database.h"

struct measure_options {
    const char *workload_name;
    /* NULL-terminated. {size} is replaced by one size per run. An argument {sizes} expands to all
     * sizes, for a program that launches one kernel per size. */
    const char *const *command;
    const char *stored_command; /* stored instead of `command`, unless NULL */
    const int64_t *sm_counts, *sizes;
    size_t partition_count, size_count; /* array lengths; 0 for the full card, or no size */
    int64_t repeat_count;
    /* Called for every run. Unless `is_new`, the launches and times of `run` are not set. */
    void (*on_progress)(void *context, const struct measurement *run, bool is_new);
    void *context;
    struct launch_filter launch_filter; /* applies to the first GPU's work */
};

/* Fails unless a GPU is present and supports `options`. Call before database_open(). */
bool measure_check_options(const struct measure_options *options, struct error *err);

bool measure_series(struct measurement_database *database, const struct measure_options *options,
                    struct error *err);

#endif
