/* Recording a CUDA program on this machine's GPU. The rules of warpstep.h apply. */
#ifndef WARPSTEP_CAPTURE_H
#define WARPSTEP_CAPTURE_H

#include "warpstep/trace.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A filter on the work that is captured or measured, which must meet every condition. A zeroed
 * filter keeps all work. */
typedef struct ws_choice {
    const char *range;  /* a pattern for the NVTX ranges, as a path such as step/forward; or NULL */
    const char *kernel; /* a pattern for the kernel's name, or NULL */
    bool profiled;      /* only between cudaProfilerStart() and cudaProfilerStop() */
    int64_t skipped;    /* the number of matching launches to skip */
    int64_t most;       /* the maximum number to keep after those; 0 for no limit */
} ws_choice;

typedef struct ws_capture_options {
    const char *const *command; /* the program and its arguments, ending in NULL */
    int sms;                    /* confine the program to this many SMs; 0 for the whole card */
    const char *keep_records;   /* a new directory in which to keep the raw records, or NULL */
    void (*progress)(void *context, const char *stage); /* may be NULL */
    void *context;
    ws_choice choice;
    int device; /* CUDA's number of the card + 1; 0 for that of the first kernel */
    /* Up to WS_MAX_ANCHORS other SM counts on which to time the program too, to refine anchoring.
     */
    const int64_t *anchor_sms;
    size_t anchor_count;
} ws_capture_options;

/* Runs the program on this machine's GPU, at least twice. Only the first run's output is shown. */
ws_trace *ws_capture(const ws_capture_options *options, ws_error *err);

/* Builds the trace from records that ws_capture() kept. Needs no GPU and no CUDA. */
ws_trace *ws_capture_fold(const char *records, ws_error *err);

/* For the handler of a signal that is to end the process; safe there. True if a call that runs a
 * program on the GPU is under way: the program gets the signal, the call removes its temporary
 * directory and fails, and so does every later call. False if there is nothing to wait for. */
bool ws_interrupt(int signal_number);

#ifdef __cplusplus
}
#endif

#endif
