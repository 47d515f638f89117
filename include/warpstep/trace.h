/* Opening, saving and describing traces, and the bundled examples. The rules of warpstep.h apply.
 */
#ifndef WARPSTEP_TRACE_H
#define WARPSTEP_TRACE_H

#include "warpstep/common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `input` is a .wst file, a YAML sketch, an Accel-Sim trace (its directory, its list file or one
 * kernel file), or the name of a bundled example. */
ws_trace *ws_trace_open(const char *input, ws_error *err);

/* Like ws_trace_open() on a file `name` that holds `count` bytes: a .wst trace, a YAML sketch or
 * one Accel-Sim kernel file. An Accel-Sim list file is rejected, since it refers to other files.
 * `name` appears in errors and names the trace; no file is opened. Neither `name` nor `bytes` is
 * borrowed. `bytes` may be NULL if `count` is 0. */
ws_trace *ws_trace_open_memory(const char *name, const void *bytes, size_t count, ws_error *err);

/* A new trace from a sketch that either function above returned, with this many threads in every
 * block and as many blocks as hold each launch's threads. Shared memory per block stays. */
ws_trace *ws_sketch_with_threads(const ws_trace *sketch, int threads, ws_error *err);

/* Replaces `path` only once the whole file is written. */
bool ws_trace_save(const ws_trace *trace, const char *path, ws_error *err);
void ws_trace_free(ws_trace *trace);

enum { WS_MAX_ANCHORS = 16 };

typedef struct ws_trace_info {
    const char *name;
    const char *device; /* NULL for a sketch */
    int sms;            /* the SM count of the capture; 0 for a sketch */
    size_t launches, distinct_launches, kernels;
    ws_strings notes;           /* work that was left out or estimated */
    size_t ranges;              /* distinct paths of NVTX ranges */
    size_t persistent_launches; /* launches with a grid that ws_question.refit_grid can resize */
    int anchor_sms[WS_MAX_ANCHORS]; /* the SM counts of the extra anchors, ascending */
    size_t anchor_count;
} ws_trace_info;

ws_trace_info ws_trace_describe(const ws_trace *trace);

/* The full name of the index-th kernel; NULL past the last. */
const char *ws_trace_kernel(const ws_trace *trace, size_t index);

/* The names of the bundled traces and sketches, sorted. */
ws_strings *ws_examples(ws_error *err);

/* A one-line description of each example, in the same order; empty if it has none. */
ws_strings *ws_example_descriptions(ws_error *err);

#ifdef __cplusplus
}
#endif

#endif
