/* One simulation as slices of time: on the host, in each stream, and block by block on each SM. The
 * rules of warpstep.h apply. The trace must outlive a result. */
#ifndef WARPSTEP_TIMELINE_H
#define WARPSTEP_TIMELINE_H

#include "warpstep/warpstep.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ws_slice_kind {
    WS_SLICE_HOST_CODE, /* on a thread of the host */
    WS_SLICE_CALL,
    WS_SLICE_LAUNCH, /* in a stream */
    WS_SLICE_COPY,
    WS_SLICE_BLOCK,        /* in a row of an SM */
    WS_SLICE_LATER_BLOCKS, /* where the SM goes on with blocks that are left out */
    WS_SLICE_RANGE,        /* over neighbouring launches and copies of a stream that lie in it */
} ws_slice_kind;

/* The slices of one host thread, stream, row, or depth of a stream's ranges never overlap. */
typedef struct ws_slice {
    ws_slice_kind kind;
    const char *name;        /* a kernel's, a range's, or such as "memset"; NULL for host code */
    uint32_t track, row;     /* the thread; the stream, and a range's depth; the SM, and the row */
    double start_ns, end_ns; /* from the first call */
    int64_t number;          /* a launch's blocks, a copy's bytes, or a block's index in the grid */
    const char *limiter;     /* of a launch; else NULL */
} ws_slice;

typedef struct ws_tally {
    int64_t all, shown;
} ws_tally;

typedef struct ws_timeline {
    const ws_result *result;
    const ws_slice *slices; /* launch by launch */
    size_t count;
    ws_tally launches, copies, blocks; /* docs/timeline.md gives the limits on what is shown */
    int64_t shortened_launches;        /* whose blocks were simulated with shortened loops */
    ws_tally ranges;
} ws_timeline;

ws_timeline *ws_timeline_run(const ws_question *question, ws_error *err);
void ws_timeline_free(ws_timeline *timeline);

#ifdef __cplusplus
}
#endif

#endif
