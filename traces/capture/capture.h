/* Captures a program: executes a timing run, a path run and any refinement and recovery runs (see
 * path_run_plan.h) and anchor runs (records/anchor_runs.h), then builds a trace from their records.
 */
#ifndef TRACES_CAPTURE_CAPTURE_H
#define TRACES_CAPTURE_CAPTURE_H

#include "traces/capture/records/launch_filter.h"

struct capture_options {
    const char *const *command;
    int sm_count;
    const char *records_directory;
    void (*report_progress)(void *context, const char *stage);
    void *context;
    struct launch_filter filter;
    const int64_t *anchor_sm_counts; /* in any order; a repeated count runs once */
    size_t anchor_count;
};

struct trace *capture_program(const struct capture_options *options, struct error *err);

#endif
