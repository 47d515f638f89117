#include "analysis/timeline/tracks.h"

#include <math.h>

#include "analysis/timeline/block_placement.h"
#include "base/arithmetic.h"

/* Fragments of host code that are closer than this are adjacent. */
static constexpr double MIN_HOST_GAP_NS = 1;

struct sm_rows {
    VEC(double) free_ns; /* of each row */
    double all_free_ns;
};

/* A range that contains the latest node of a stream. */
struct open_range {
    uint32_t range_number; /* as trace_node's range */
    bool is_counted;
    size_t slice_number; /* index + 1; 0 for none */
};

typedef VEC(struct open_range) open_range_stack; /* outermost first */

struct track_builder {
    struct arena *arena;
    const struct simulation_request *request;
    struct timeline_tracks *tracks;
    struct placement_budget budget;
    VEC(struct timeline_slice) slices;
    int64_t block_slice_count, host_fragment_count;
    double origin_ns;           /* time of the first API call */
    size_t *host_slice_numbers; /* of each thread: index + 1 of the host code since its last call,
                                   or 0 */
    open_range_stack *stream_range_stacks;
    struct sm_rows *sm_rows;
    uint32_t *sm_map; /* the card's SM for each of the current launch's */
};

static const void *simulate_block_placement(void *context, const struct kernel_instance *instance,
                                            [[maybe_unused]] const struct launch_misses *misses,
                                            [[maybe_unused]] const struct kernel_stats *stats)
{
    if (instance->grid.launch->is_timing_only)
        return nullptr;

    struct track_builder *builder = context;
    struct placement_budget *remaining = &builder->budget;
    const struct placement_budget launch_budget = {
        MIN(remaining->block_count, (int64_t)TRACKS_MAX_LAUNCH_BLOCKS),
        MIN(remaining->instruction_count,
            (double)instance->card->model.timeline.max_launch_instructions)
    };
    struct placement_budget unused = launch_budget;
    const struct block_placement *placement =
        block_placement_new(builder->arena, instance, builder->request->is_exact, &unused);

    remaining->block_count -= launch_budget.block_count - unused.block_count;
    remaining->instruction_count -= launch_budget.instruction_count - unused.instruction_count;
    return placement;
}

/* Each launch was simulated on SMs 0, 1, ..., so a launch that overlaps another takes idle SMs
 * first. */
static void assign_sms(struct track_builder *builder, int64_t card_sm_count, int64_t required_count,
                       double start_ns)
{
    int64_t count = 0;

    for (int busy = 0; busy < 2; busy++)
        for (uint32_t sm = 0; sm < card_sm_count && count < required_count; sm++)
            if ((builder->sm_rows[sm].all_free_ns > start_ns) == busy)
                builder->sm_map[count++] = sm;
}

/* Adds the slice to the first free row of its SM. */
static void add_sm_slice(struct track_builder *builder, struct timeline_slice slice)
{
    struct sm_rows *sm = &builder->sm_rows[slice.track_index];

    while (slice.row_index < sm->free_ns.count &&
           sm->free_ns.items[slice.row_index] > slice.start_ns)
        slice.row_index++;
    if (slice.row_index == sm->free_ns.count)
        VEC_PUSH(builder->arena, &sm->free_ns, 0);
    sm->free_ns.items[slice.row_index] = slice.end_ns;
    sm->all_free_ns = MAX(sm->all_free_ns, slice.end_ns);
    VEC_PUSH(builder->arena, &builder->slices, slice);
}

static void add_blocks(struct track_builder *builder, const struct card *card,
                       struct timeline_slice launch, const struct block_placement *placement)
{
    const int64_t omitted_slice_count =
        placement->block_count < launch.count_or_index ? placement->sm_count : 0;
    /* An empty kernel's time is split between the two ends. */
    const double margin_ns =
        MIN(card->dispatch.empty_kernel_ns, launch.end_ns - launch.start_ns) / 2;
    const double start_ns = launch.start_ns + margin_ns;
    const double end_ns = launch.end_ns - margin_ns;

    if (builder->block_slice_count + placement->block_count + omitted_slice_count >
        TRACKS_MAX_BLOCKS)
        return;
    builder->block_slice_count += placement->block_count + omitted_slice_count;
    builder->tracks->block_counter.included_count += placement->block_count;
    builder->tracks->sampled_launch_count += placement->has_sampled_loops;
    assign_sms(builder, card->chip.sms, placement->sm_count, start_ns);
    for (int64_t i = 0; i < placement->block_count; i++) {
        const struct placed_block *block = &placement->blocks[i];

        add_sm_slice(builder, (struct timeline_slice){
                                  SLICE_BLOCK, launch.node_index, builder->sm_map[block->sm_index],
                                  .start_ns = start_ns + block->start_time * (end_ns - start_ns),
                                  .end_ns = start_ns + block->end_time * (end_ns - start_ns),
                                  .count_or_index = i });
    }
    for (int64_t i = 0; i < omitted_slice_count; i++) {
        const double free_ns = builder->sm_rows[builder->sm_map[i]].all_free_ns;

        add_sm_slice(builder,
                     (struct timeline_slice){
                         SLICE_OMITTED_BLOCKS, launch.node_index, builder->sm_map[i],
                         .start_ns = MIN(MAX(free_ns, start_ns), end_ns), .end_ns = end_ns });
    }
}

static void add_node(struct track_builder *builder, const struct card *card, uint32_t index,
                     const struct node_span *span, const struct launch_time *time)
{
    const struct trace_node *node = &builder->request->trace->nodes[index];
    struct timeline_slice slice = { SLICE_COPY, index, node->stream_index,
                                    .start_ns = span->start_ns, .end_ns = span->end_ns };

    if (time) {
        slice.kind = SLICE_LAUNCH;
        slice.count_or_index = time->block_count;
        slice.limiter = time->limiter;
    }
    builder->host_slice_numbers[node->host_thread_index] = 0;
    VEC_PUSH(builder->arena, &builder->slices,
             (struct timeline_slice){ SLICE_CALL, index, node->host_thread_index,
                                      .start_ns = span->call_ns, .end_ns = span->return_ns });
    VEC_PUSH(builder->arena, &builder->slices, slice);
    if (time && time->observer_data)
        add_blocks(builder, card, slice, time->observer_data);
}

/* Counts every node. Returns the index after the last node that is included. */
static uint32_t count_nodes(struct timeline_tracks *tracks, const struct trace *trace,
                            const struct node_cost *costs, const struct launch_time *const *times)
{
    uint32_t end = 0;

    for (uint32_t i = 0; i < trace->node_count; i++) {
        struct slice_counter *counter = times[i] ? &tracks->launch_counter : &tracks->copy_counter;

        if (costs[i].is_skipped)
            continue;
        counter->total_count++;
        if (times[i] && times[i]->limiter != LIMITER_NOT_SIMULATED)
            tracks->block_counter.total_count += times[i]->block_count;
        if (tracks->launch_counter.included_count + tracks->copy_counter.included_count <
            TRACKS_MAX_NODES) {
            counter->included_count++;
            end = i + 1;
        }
    }
    return end;
}

/* Launches that the request excludes fragment the host's work. Adjacent fragments are merged, and
 * so are all fragments beyond TRACKS_MAX_NODES. */
static void add_host_code(struct track_builder *builder, uint32_t node, double start_ns,
                          double end_ns)
{
    const uint32_t thread = builder->request->trace->nodes[node].host_thread_index;
    size_t *slice_number = &builder->host_slice_numbers[thread];
    struct timeline_slice *last =
        *slice_number ? &builder->slices.items[*slice_number - 1] : nullptr;

    if (last && (start_ns < last->end_ns + MIN_HOST_GAP_NS ||
                 builder->host_fragment_count++ >= TRACKS_MAX_NODES)) {
        last->end_ns = end_ns;
        return;
    }
    VEC_PUSH(builder->arena, &builder->slices,
             (struct timeline_slice){ SLICE_HOST_CODE, node, thread, .start_ns = start_ns,
                                      .end_ns = end_ns });
    *slice_number = builder->slices.count;
}

/* Closes the stream's ranges that do not contain `node`, and opens those that do. */
static open_range_stack *enter_ranges(struct track_builder *builder, const struct trace_node *node)
{
    open_range_stack *open = &builder->stream_range_stacks[node->stream_index];
    uint32_t path[MAX_RANGE_DEPTH]; /* innermost first */
    size_t depth = 0;
    size_t common_depth = 0;

    for (uint32_t range_number = node->range_number; range_number;
         range_number = builder->request->trace->ranges[range_number - 1].parent_number)
        path[depth++] = range_number;
    while (common_depth < MIN(depth, open->count) &&
           open->items[common_depth].range_number == path[depth - 1 - common_depth])
        common_depth++;
    for (open->count = common_depth; common_depth < depth; common_depth++)
        VEC_PUSH(builder->arena, open,
                 (struct open_range){ .range_number = path[depth - 1 - common_depth] });
    return open;
}

/* Extends the open ranges over a node. An excluded node has no span, and is only counted. */
static void extend_ranges(struct track_builder *builder, open_range_stack *open, uint32_t index,
                          const struct node_span *span)
{
    struct slice_counter *counter = &builder->tracks->range_counter;

    for (uint32_t depth = 0; depth < open->count; depth++) {
        struct open_range *range = &open->items[depth];

        if (span && !range->is_counted && counter->included_count < TRACKS_MAX_RANGES) {
            VEC_PUSH(builder->arena, &builder->slices,
                     (struct timeline_slice){
                         SLICE_RANGE, index, builder->request->trace->nodes[index].stream_index,
                         depth, span->start_ns, .count_or_index = range->range_number - 1 });
            range->slice_number = builder->slices.count;
            counter->included_count++;
        }
        if (span && range->slice_number)
            builder->slices.items[range->slice_number - 1].end_ns = span->end_ns;
        counter->total_count += !range->is_counted;
        range->is_counted = true;
    }
}

static void add_nodes(void *context, const struct card *card, const struct node_cost *costs,
                      const struct launch_time *const *times,
                      [[maybe_unused]] const double *durations_ns)
{
    struct track_builder *builder = context;
    const struct trace *trace = builder->request->trace;
    struct node_span *spans = ARENA_NEW(builder->arena, struct node_span, trace->node_count);
    const uint32_t end = count_nodes(builder->tracks, trace, costs, times);

    schedule_nodes(trace, card, costs, spans);
    builder->sm_rows = ARENA_NEW(builder->arena, struct sm_rows, card->chip.sms);
    builder->sm_map = ARENA_NEW(builder->arena, uint32_t, card->chip.sms);
    builder->host_slice_numbers = ARENA_NEW(builder->arena, size_t, trace->node_count);
    builder->stream_range_stacks = ARENA_NEW(builder->arena, open_range_stack, trace->node_count);
    for (uint32_t i = 0; i < trace->node_count; i++)
        if (!costs[i].is_skipped)
            builder->origin_ns = MIN(builder->origin_ns, spans[i].call_ns);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        open_range_stack *open = enter_ranges(builder, &trace->nodes[i]);

        if (i < end && costs[i].host_ns > 0 && spans[i].call_ns > builder->origin_ns)
            add_host_code(builder, i, MAX(spans[i].host_start_ns, builder->origin_ns),
                          spans[i].call_ns);
        if (costs[i].is_skipped)
            continue;
        if (i < end)
            add_node(builder, card, i, &spans[i], times[i]);
        extend_ranges(builder, open, i, i < end ? &spans[i] : nullptr);
    }
}

bool timeline_tracks_build(const struct simulation_request *request, struct timeline_tracks *tracks,
                           struct error *err)
{
    struct track_builder builder = {
        arena_new(), request, tracks,
        .budget = { TRACKS_MAX_BLOCKS, (double)request->card->model.timeline.max_instructions },
        .origin_ns = INFINITY
    };
    struct simulation_request observed = *request;

    *tracks = (struct timeline_tracks){};
    observed.observer = (struct simulation_observer){ .on_launch = simulate_block_placement,
                                                      .on_nodes = add_nodes,
                                                      .context = &builder };
    tracks->sweep = sweep_run(&observed, 1, &(struct sweep_options){ .job_count = 1 });

    struct timeline_slice *slices =
        ARENA_NEW(tracks->sweep->arena, struct timeline_slice, builder.slices.count);
    for (size_t i = 0; i < builder.slices.count; i++) {
        slices[i] = builder.slices.items[i];
        slices[i].start_ns -= builder.origin_ns;
        slices[i].end_ns -= builder.origin_ns;
    }
    tracks->slices = slices;
    tracks->slice_count = builder.slices.count;
    arena_free(builder.arena);

    const char *error_message = tracks->sweep->results[0].error_message;
    return !error_message || error_set(err, "%s", error_message);
}
