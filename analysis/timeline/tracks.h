/* One replay as time slices on tracks: host threads, streams and their ranges, and rows on each SM.
 * The slices of one track never overlap. Slices beyond the limits are omitted and counted. */
#ifndef ANALYSIS_TIMELINE_TRACKS_H
#define ANALYSIS_TIMELINE_TRACKS_H

#include "analysis/batch.h"

/* These limits keep the exported file to about 30 MB. */
enum {
    TRACKS_MAX_NODES = 50000,
    TRACKS_MAX_RANGES = 100000,
    TRACKS_MAX_BLOCKS = 200000,
    TRACKS_MAX_LAUNCH_BLOCKS = 50000,
};

enum slice_kind {
    SLICE_HOST_CODE,
    SLICE_CALL,
    SLICE_LAUNCH,
    SLICE_COPY,
    SLICE_BLOCK,
    SLICE_OMITTED_BLOCKS, /* an SM runs blocks that are omitted */
    SLICE_RANGE,          /* spans consecutive nodes of a stream in one range */
};

struct timeline_slice {
    enum slice_kind kind;
    uint32_t node_index;
    uint32_t track_index,
        row_index; /* the thread; the stream, and a range's depth; or the SM, and a row */
    double start_ns, end_ns;
    int64_t count_or_index; /* a launch's block count, a block's index, or a range's index */
    enum limiter limiter;   /* of a launch */
};

struct slice_counter {
    int64_t total_count, included_count;
};

struct timeline_tracks {
    struct sweep *sweep; /* owns the other fields, and holds the one result */
    const struct timeline_slice *slices;
    size_t slice_count;
    struct slice_counter launch_counter, copy_counter, block_counter, range_counter;
    int64_t sampled_launch_count; /* launches whose blocks were assigned with sampled loops */
};

/* The caller frees tracks->sweep, also on failure. */
bool timeline_tracks_build(const struct simulation_request *request, struct timeline_tracks *tracks,
                           struct error *err);

#endif
