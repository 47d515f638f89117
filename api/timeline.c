#include "warpstep/timeline.h"

#include "analysis/timeline/tracks.h"
#include "api/results.h"

/* The caller holds a pointer to the first member. */
struct owned_timeline {
    ws_timeline timeline;
    struct sweep *sweep;
};

static const char *get_node_name(const struct trace *trace, const struct trace_node *node)
{
    static const char *const names[NODE_KIND_COUNT] = {
        [NODE_COPY_TO_DEVICE] = "copy to device", [NODE_COPY_TO_HOST] = "copy to host",
        [NODE_COPY_ON_DEVICE] = "copy on device", [NODE_MEMSET] = "memset",
        [NODE_COPY_TO_PEER] = "copy to peer",     [NODE_COPY_FROM_PEER] = "copy from peer"
    };

    return node->kind == NODE_LAUNCH
               ? trace->kernels[trace->launches[node->launch_index].kernel_index].name
               : names[node->kind];
}

static ws_slice export_slice(const struct trace *trace, const struct timeline_slice *slice)
{
    static const ws_slice_kind kinds[] = {
        [SLICE_HOST_CODE] = WS_SLICE_HOST_CODE, [SLICE_CALL] = WS_SLICE_CALL,
        [SLICE_LAUNCH] = WS_SLICE_LAUNCH,       [SLICE_COPY] = WS_SLICE_COPY,
        [SLICE_BLOCK] = WS_SLICE_BLOCK,         [SLICE_OMITTED_BLOCKS] = WS_SLICE_LATER_BLOCKS,
        [SLICE_RANGE] = WS_SLICE_RANGE,
    };
    const struct trace_node *node = &trace->nodes[slice->node_index];
    const bool is_range = slice->kind == SLICE_RANGE;
    const char *name = is_range ? range_get_name(&trace->ranges[slice->count_or_index])
                                : get_node_name(trace, node);
    const int64_t number = is_range ? 0 : slice->count_or_index;

    return (ws_slice){
        .kind = kinds[slice->kind],
        .name = slice->kind == SLICE_HOST_CODE ? nullptr : name,
        .track = slice->track_index,
        .row = slice->row_index,
        .start_ns = slice->start_ns,
        .end_ns = slice->end_ns,
        .number = slice->kind == SLICE_COPY ? node->bytes : number,
        .limiter = slice->kind == SLICE_LAUNCH ? limiter_get_name(slice->limiter) : nullptr,
    };
}

ws_timeline *ws_timeline_run(const ws_question *question, ws_error *err)
{
    const struct simulation_request request = import_question(question);
    struct timeline_tracks tracks;
    struct error cause;

    if (!timeline_tracks_build(&request, &tracks, &cause)) {
        sweep_free(tracks.sweep);
        export_error(err, &cause);
        return nullptr;
    }

    struct owned_timeline *owned = ARENA_NEW(tracks.sweep->arena, struct owned_timeline, 1);
    ws_slice *slices = ARENA_NEW(tracks.sweep->arena, ws_slice, tracks.slice_count);
    for (size_t i = 0; i < tracks.slice_count; i++)
        slices[i] = export_slice(request.trace, &tracks.slices[i]);
    owned->timeline = (ws_timeline){
        .result = export_sweep(tracks.sweep, &request, 1),
        .slices = slices,
        .count = tracks.slice_count,
        .launches = { tracks.launch_counter.total_count, tracks.launch_counter.included_count },
        .copies = { tracks.copy_counter.total_count, tracks.copy_counter.included_count },
        .blocks = { tracks.block_counter.total_count, tracks.block_counter.included_count },
        .shortened_launches = tracks.sampled_launch_count,
        .ranges = { tracks.range_counter.total_count, tracks.range_counter.included_count }
    };
    owned->sweep = tracks.sweep;
    return &owned->timeline;
}

void ws_timeline_free(ws_timeline *timeline)
{
    if (timeline)
        sweep_free(((struct owned_timeline *)timeline)->sweep);
}
