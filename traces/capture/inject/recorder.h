/* The device buffers of one logged launch in a path run: allocated before the launch starts, and
 * written to the record file after it ends. */
#ifndef TRACES_CAPTURE_INJECT_RECORDER_H
#define TRACES_CAPTURE_INJECT_RECORDER_H

#include <sanitizer_callbacks.h>

#include "traces/capture/inject/session.h"

struct planned_constant {
    struct constant_plan plan;
    const char *name;
};

struct planned_kernel {
    struct kernel_plan plan;
    struct code_plan code_plan; /* only in a recovery run */
    struct byte_span value_logging_flags;
    VEC(struct planned_constant) constants;
};

struct planned_group {
    struct group_plan plan;
    struct byte_span block_indices;
    uint32_t variant_count, summary_only_count; /* launches claimed so far */
};

struct launch_recorder;

struct graph_membership {
    bool is_node;
    const struct launch_recorder *sibling; /* the graph's previous logged node, or NULL */
};

/* Allocates the buffers and attaches them to `launch`. On failure, reports to `session` and returns
 * NULL. */
struct launch_recorder *recorder_start(struct injection_session *session,
                                       const Sanitizer_LaunchData *launch, struct log_record record,
                                       struct byte_span parameters,
                                       const struct planned_kernel *kernel,
                                       const struct planned_group *group,
                                       struct graph_membership graph);

/* Disables logging for a launch of a patched kernel. */
void recorder_skip_launch(const Sanitizer_LaunchData *launch, struct graph_membership graph);

/* Synchronizes `stream`, writes the log and frees `recorder`. */
void recorder_finish(struct injection_session *session, struct launch_recorder *recorder,
                     Sanitizer_StreamHandle stream);

/* If `result` is an error, reports it to `session` and returns false. */
bool check_sanitizer_result(struct injection_session *session, SanitizerResult result,
                            const char *operation);

#endif
