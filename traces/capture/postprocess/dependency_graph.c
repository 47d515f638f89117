#include "traces/capture/postprocess/dependency_graph.h"

#include "base/arithmetic.h"
#include "traces/capture/postprocess/graph_edges.h"
#include "traces/capture/postprocess/host_calls.h"
#include "traces/capture/postprocess/stream_tracker.h"

/* The graph launch whose nodes are being added. It is ordered in the stream of its first node. */
struct graph_launch_state {
    bool is_open;
    uint32_t stream_id;
    enum stream_kind stream_kind;
    node_index_list entry_dependencies; /* of stream_id, before the launch */
    node_index_list branch_nodes;       /* the launch's nodes in other streams */
};

struct dependency_graph_builder {
    struct arena *scratch;
    struct trace *trace;
    struct stream_tracker tracker;
    uint64_t last_return_ns; /* of the call that submitted the last node */
    uint32_t thread_count;
    VEC(struct stream_info) stream_infos; /* of the trace */
    struct graph_edges *edges;
    struct graph_launch_state graph_launch;
};

static void add_graph_order(struct dependency_graph_builder *builder, struct stream_state *stream,
                            const struct timed_work *work)
{
    struct graph_launch_state *graph = &builder->graph_launch;
    const size_t dependency_count = stream->dependencies.count;

    if (!graph->is_open)
        *graph = (struct graph_launch_state){
            .is_open = true,
            .stream_id = work->record.stream_id,
            .stream_kind = stream->kind,
            .entry_dependencies = stream_tracker_list_dependencies(&builder->tracker, stream),
        };
    graph_edges_add_node(builder->edges, work, builder->trace->node_count, &stream->dependencies);
    if (work->record.stream_id == graph->stream_id)
        return;
    /* The driver runs a graph's branches in internal streams. */
    stream->kind =
        graph->stream_kind == STREAM_NON_BLOCKING ? STREAM_NON_BLOCKING : STREAM_BLOCKING;
    if (stream->dependencies.count == dependency_count)
        node_list_append(builder->scratch, &stream->dependencies, &graph->entry_dependencies);
    VEC_PUSH(builder->scratch, &graph->branch_nodes, builder->trace->node_count);
}

static void end_graph_launch(struct dependency_graph_builder *builder)
{
    if (builder->graph_launch.is_open)
        node_list_append(
            builder->scratch,
            &stream_tracker_get_stream(&builder->tracker, builder->graph_launch.stream_id)
                 ->dependencies,
            &builder->graph_launch.branch_nodes);
    builder->graph_launch.is_open = false;
}

/* Returns the awaited node that ended last, for which the host waits. The other awaited nodes
 * become dependencies of the next node in `stream`. */
static int32_t distribute_waits(struct dependency_graph_builder *builder,
                                struct submitting_thread *thread, struct stream_state *stream)
{
    const int32_t last_node =
        thread->awaited_nodes.count ? thread->last_awaited_node_index : NO_NODE;

    VEC_FOR_EACH (awaited, &thread->awaited_nodes)
        if ((int32_t)*awaited != last_node)
            VEC_PUSH(builder->scratch, &stream->dependencies, *awaited);
    thread->awaited_nodes.count = 0;
    return last_node;
}

static void add_node(struct dependency_graph_builder *builder, const struct timed_work *work,
                     struct trace_node node)
{
    const struct work_record *record = &work->record;
    struct trace *trace = builder->trace;
    struct stream_state *stream = stream_tracker_get_stream(&builder->tracker, record->stream_id);
    struct submitting_thread *thread = stream_tracker_get_thread(&builder->tracker);

    if (!builder->graph_launch.is_open)
        stream_tracker_add_implicit_order(&builder->tracker, stream, record->start_ns);
    node.host_wait_node_index = distribute_waits(builder, thread, stream);
    node.shares_submit_call = builder->graph_launch.is_open;
    if (record->is_in_graph)
        add_graph_order(builder, stream, work);

    if (stream->trace_index == UINT32_MAX) {
        stream->trace_index = (uint32_t)builder->stream_infos.count;
        VEC_PUSH(trace->arena, &builder->stream_infos, (struct stream_info){ stream->kind });
    }
    node.stream_index = stream->trace_index;
    node.dependencies = ARENA_NEW(trace->arena, uint32_t, stream->dependencies.count);
    VEC_FOR_EACH (awaited, &stream->dependencies)
        if (trace->nodes[*awaited].stream_index != node.stream_index)
            node.dependencies[node.dependency_count++] = *awaited;
    node.host_ns = thread->host_ns;
    thread->has_submitted = true;
    if (!thread->trace_index_plus_one && trace->node_count &&
        work->call_start_ns > builder->last_return_ns)
        node.host_ns =
            (int64_t)MIN(work->call_start_ns - builder->last_return_ns, (uint64_t)INT64_MAX);
    if (node.host_wait_node_index != NO_NODE)
        node.host_before_wait_ns = MIN(thread->host_before_wait_ns, node.host_ns);
    thread->trace_index_plus_one =
        thread->trace_index_plus_one ? thread->trace_index_plus_one : ++builder->thread_count;
    node.host_thread_index = thread->trace_index_plus_one - 1;
    node.priority =
        builder->graph_launch.is_open
            ? stream_tracker_get_stream(&builder->tracker, builder->graph_launch.stream_id)
                  ->priority
            : stream->priority;
    node.is_programmatic = work->is_programmatic;
    node.concurrent_ns = (int64_t)work->concurrent_ns;
    node.is_pageable = record->is_pageable;
    node.bytes = (int64_t)record->bytes;
    node.measured_ns = (int64_t)work_get_duration_ns(work);

    thread->host_ns = 0;
    stream_tracker_add_node(&builder->tracker, stream, record->end_ns);
    trace->nodes[trace->node_count++] = node;
}

/* Maps each correlation ID to its index + 1 in `events`. */
static struct hash_map index_events(struct arena *arena, const struct event_record *events,
                                    size_t event_count)
{
    struct hash_map indices = {};

    for (size_t i = 0; i < event_count; i++)
        *hash_map_get_or_insert(arena, &indices, events[i].correlation_id) = i + 1;
    return indices;
}

/* Makes the thread of `call` current, and charges that thread the host time before the call. */
static void enter_call(struct dependency_graph_builder *builder, const struct host_call *call)
{
    struct submitting_thread *thread =
        stream_tracker_switch_thread(&builder->tracker, call->thread_index);

    if (thread->has_submitted)
        thread->host_ns += MIN(call->host_ns, INT64_MAX - thread->host_ns);
}

/* A copy between host and device blocks the host if its call is blocking, or if it uses pageable
 * memory and started before the call had staged the data and returned. */
static bool blocks_host(const struct call_record *call, const struct work_record *work)
{
    return (work->kind == NODE_COPY_TO_DEVICE || work->kind == NODE_COPY_TO_HOST) &&
           (call->kind == CALL_BLOCKING_COPY ||
            (work->is_pageable && work->start_ns < call->end_ns));
}

static void add_process(struct dependency_graph_builder *builder,
                        const struct timed_process *process, const struct timed_work *works,
                        const struct trace_node *partial_nodes)
{
    host_call_list calls = host_calls_build(builder->scratch, process, works);
    const struct hash_map recorded_indices = index_events(
        builder->scratch, process->recorded_events.items, process->recorded_events.count);
    const struct hash_map awaited_indices = index_events(
        builder->scratch, process->awaited_events.items, process->awaited_events.count);
    size_t next_work = 0;

    builder->edges = graph_edges_new(builder->scratch, process);
    stream_tracker_begin_process(&builder->tracker, process);
    VEC_FOR_EACH (stream, &process->streams)
        stream_tracker_get_stream(&builder->tracker, stream->stream_id)->priority =
            stream->priority;
    /* A sentinel, for work whose call was not recorded. */
    VEC_PUSH(builder->scratch, &calls, (struct host_call){ .record.correlation_id = UINT32_MAX });
    VEC_FOR_EACH (call, &calls) {
        const struct call_record *record = &call->record;

        enter_call(builder, call);
        /* A polling loop has the ID of its last query, and other threads submit during the loop. */
        for (; record->kind != CALL_POLLING_LOOP && next_work < process->work_count &&
               works[next_work].record.correlation_id <= record->correlation_id;
             next_work++) {
            const struct work_record *work = &works[next_work].record;

            if (partial_nodes[next_work].kind != NODE_KIND_COUNT) {
                add_node(builder, &works[next_work], partial_nodes[next_work]);
                builder->last_return_ns = record->end_ns;
            }
            if (blocks_host(record, work))
                stream_tracker_await_stream(
                    &builder->tracker,
                    stream_tracker_get_stream(&builder->tracker, work->stream_id),
                    MAX(record->end_ns, work->end_ns));
        }
        end_graph_launch(builder);

        const uint64_t recorded_plus_one = hash_map_get(&recorded_indices, record->correlation_id);
        const uint64_t awaited_plus_one = hash_map_get(&awaited_indices, record->correlation_id);
        if (recorded_plus_one)
            stream_tracker_record_event(&builder->tracker,
                                        &process->recorded_events.items[recorded_plus_one - 1]);
        if (awaited_plus_one)
            stream_tracker_add_event_order(&builder->tracker,
                                           &process->awaited_events.items[awaited_plus_one - 1]);
        if (record->kind == CALL_SYNCHRONIZATION || record->kind == CALL_POLLING_LOOP ||
            record->kind == CALL_RELEASE)
            stream_tracker_await_scope(&builder->tracker,
                                       timed_process_find_scope(process, record->correlation_id),
                                       record->end_ns);
    }
}

void dependency_graph_build(struct trace *trace, const struct timed_run *run,
                            const struct trace_node *partial_nodes)
{
    struct dependency_graph_builder builder = { .scratch = arena_new(), .trace = trace };

    builder.tracker = stream_tracker_create(builder.scratch, run->work_items.count);
    trace->nodes = ARENA_NEW(trace->arena, struct trace_node, run->work_items.count);
    VEC_FOR_EACH (process, &run->processes)
        if (process->work_count > 0)
            add_process(&builder, process, run->work_items.items + process->first_work_index,
                        partial_nodes + process->first_work_index);
    trace->streams = builder.stream_infos.items;
    trace->stream_count = (uint32_t)builder.stream_infos.count;
    arena_free(builder.scratch);
}
