#include "traces/capture/postprocess/stream_tracker.h"

#include "base/arithmetic.h"

static enum stream_kind get_stream_kind(const struct timed_process *process, uint32_t id)
{
    if (hash_map_get(&process->default_streams, id))
        return STREAM_LEGACY_DEFAULT;
    return hash_map_get(&process->non_blocking_streams, id) ? STREAM_NON_BLOCKING : STREAM_BLOCKING;
}

struct stream_state *stream_tracker_get_stream(struct stream_tracker *tracker, uint32_t id)
{
    uint64_t *index_plus_one =
        hash_map_get_or_insert(tracker->arena, &tracker->stream_indices_by_id, id);

    if (!*index_plus_one) {
        const enum stream_kind kind = get_stream_kind(tracker->process, id);

        if (kind == STREAM_LEGACY_DEFAULT)
            VEC_PUSH(tracker->arena, &tracker->default_stream_indices,
                     (uint32_t)tracker->streams.count);
        VEC_PUSH(tracker->arena, &tracker->streams,
                 (struct stream_state){ .trace_index = UINT32_MAX,
                                        .kind = kind,
                                        .first_unordered_node_index = tracker->first_node_index });
        *index_plus_one = tracker->streams.count;
    }
    return &tracker->streams.items[*index_plus_one - 1];
}

/* `node` must belong to the current process. */
static struct stream_state *get_node_stream(const struct stream_tracker *tracker, uint32_t node)
{
    return &tracker->streams.items[tracker->node_stream_indices[node]];
}

static bool is_last_node(const struct stream_state *stream, uint32_t node)
{
    return stream->nodes.items[stream->nodes.count - 1] == node;
}

/* Keeps only the latest node of each stream. Otherwise the lists of two streams that wait for each
 * other's events, with no node between, grow exponentially. */
static void remove_redundant_nodes(const struct stream_tracker *tracker, node_index_list *list)
{
    size_t kept_count = 0;

    VEC_FOR_EACH (node, list) {
        struct stream_state *stream = get_node_stream(tracker, *node);

        stream->latest_listed_node_number = MAX(stream->latest_listed_node_number, *node + 1);
    }
    VEC_FOR_EACH (node, list) {
        struct stream_state *stream = get_node_stream(tracker, *node);

        if (stream->latest_listed_node_number == *node + 1) {
            stream->latest_listed_node_number = 0;
            list->items[kept_count++] = *node;
        }
    }
    list->count = kept_count;
}

/* The number of nodes of `stream` that had ended by time_ns. */
static size_t count_completed_nodes(const struct stream_tracker *tracker,
                                    struct stream_state *stream, uint64_t time_ns)
{
    while (stream->completed_count > 0 &&
           tracker->node_ends_ns[stream->nodes.items[stream->completed_count - 1]] > time_ns)
        stream->completed_count--;
    while (stream->completed_count < stream->nodes.count &&
           tracker->node_ends_ns[stream->nodes.items[stream->completed_count]] <= time_ns)
        stream->completed_count++;
    return stream->completed_count;
}

node_index_list stream_tracker_list_dependencies(struct stream_tracker *tracker,
                                                 const struct stream_state *stream)
{
    node_index_list dependencies = {};

    node_list_append(tracker->arena, &dependencies, &stream->dependencies);
    if (stream->nodes.count)
        VEC_PUSH(tracker->arena, &dependencies, stream->nodes.items[stream->nodes.count - 1]);
    return dependencies;
}

static bool are_implicitly_ordered(const struct stream_state *a, const struct stream_state *b)
{
    return a != b && a->kind != STREAM_NON_BLOCKING && b->kind != STREAM_NON_BLOCKING &&
           (a->kind == STREAM_LEGACY_DEFAULT || b->kind == STREAM_LEGACY_DEFAULT);
}

/* A call that returned at return_ns cannot have waited for a node that ended later. */
static void await_nodes(struct stream_tracker *tracker, const node_index_list *nodes,
                        uint64_t return_ns)
{
    struct submitting_thread *thread = stream_tracker_get_thread(tracker);

    VEC_FOR_EACH (node, nodes) {
        if (tracker->node_ends_ns[*node] > return_ns)
            continue;
        if (!thread->awaited_nodes.count ||
            tracker->node_ends_ns[*node] > tracker->node_ends_ns[thread->last_awaited_node_index]) {
            thread->last_awaited_node_index = (int32_t)*node;
            thread->host_before_wait_ns = thread->host_ns;
        }
        VEC_PUSH(tracker->arena, &thread->awaited_nodes, *node);
    }
}

void stream_tracker_await_stream(struct stream_tracker *tracker, struct stream_state *stream,
                                 uint64_t return_ns)
{
    const bool is_own_stream = stream->last_thread_index == tracker->thread_index;

    await_nodes(tracker, &stream->dependencies, return_ns);
    if (count_completed_nodes(tracker, stream, return_ns) <=
        (is_own_stream ? stream->synchronized_count : 0))
        return;
    await_nodes(tracker,
                &(node_index_list){ .items = &stream->nodes.items[stream->completed_count - 1],
                                    .count = 1 },
                return_ns);
    stream->synchronized_count =
        is_own_stream ? stream->completed_count : stream->synchronized_count;
}

static void await_event(struct stream_tracker *tracker, const node_index_list *nodes,
                        uint64_t return_ns)
{
    await_nodes(tracker, nodes, return_ns);
    VEC_FOR_EACH (node, nodes) {
        struct stream_state *stream = get_node_stream(tracker, *node);

        if (stream->last_thread_index == tracker->thread_index && is_last_node(stream, *node) &&
            tracker->node_ends_ns[*node] <= return_ns)
            stream->synchronized_count = stream->nodes.count;
    }
}

/* Iterates over the nodes since the last wait for `set` rather than over the streams, because a
 * program may create a stream for each launch. */
static void await_stream_set(struct stream_tracker *tracker, enum stream_set set,
                             uint64_t return_ns)
{
    uint32_t *first_pending = &stream_tracker_get_thread(tracker)->first_pending_node_indices[set];
    const uint32_t first_node = MAX(*first_pending, tracker->first_node_index);

    *first_pending = tracker->node_count;
    for (uint32_t node = first_node; node < tracker->node_count; node++) {
        struct stream_state *stream = get_node_stream(tracker, node);

        if ((set == STREAMS_BLOCKING && stream->kind == STREAM_NON_BLOCKING) ||
            (set == STREAMS_OF_THREAD && stream->last_thread_index != tracker->thread_index))
            continue;
        if (tracker->node_ends_ns[node] > return_ns)
            *first_pending = MIN(*first_pending, node);
        if (is_last_node(stream, node))
            stream_tracker_await_stream(tracker, stream, return_ns);
    }
}

void stream_tracker_await_scope(struct stream_tracker *tracker,
                                const struct synchronization_record *scope, uint64_t return_ns)
{
    if (scope && scope->scope == SCOPE_EVENT) {
        const uint64_t index_plus_one =
            hash_map_get(&tracker->event_indices_by_id, scope->object_id);

        if (index_plus_one && tracker->event_dependencies.items)
            await_event(tracker, &tracker->event_dependencies.items[index_plus_one - 1], return_ns);
        return;
    }

    if (!scope || scope->scope != SCOPE_STREAM) {
        await_stream_set(tracker, scope ? STREAMS_OF_CONTEXT : STREAMS_OF_THREAD, return_ns);
        return;
    }

    struct stream_state *stream = stream_tracker_get_stream(tracker, scope->object_id);
    if (stream->kind == STREAM_LEGACY_DEFAULT)
        await_stream_set(tracker, STREAMS_BLOCKING, return_ns);
    stream_tracker_await_stream(tracker, stream, return_ns);
}

/* Nodes that had not ended by start_ns are in a graph or a context that CUDA does not order with
 * `stream`. */
static void add_stream_order(struct stream_tracker *tracker, struct stream_state *stream,
                             struct stream_state *other, uint64_t start_ns)
{
    if (!are_implicitly_ordered(stream, other))
        return;
    VEC_FOR_EACH (node, &other->dependencies)
        if (tracker->node_ends_ns[*node] <= start_ns)
            VEC_PUSH(tracker->arena, &stream->dependencies, *node);
    if (count_completed_nodes(tracker, other, start_ns) >
        (other->last_thread_index == tracker->thread_index ? other->synchronized_count : 0))
        VEC_PUSH(tracker->arena, &stream->dependencies,
                 other->nodes.items[other->completed_count - 1]);
}

static void add_blocking_stream_order(struct stream_tracker *tracker, struct stream_state *stream,
                                      uint64_t start_ns)
{
    const uint32_t first_node = stream->first_unordered_node_index;
    size_t kept_count = 0;

    /* Nodes that the host has waited for would accumulate while `stream` receives only events. */
    VEC_FOR_EACH (node, &stream->dependencies) {
        const struct stream_state *other = get_node_stream(tracker, *node);

        if (other->last_thread_index != tracker->thread_index ||
            other->synchronized_count < other->nodes.count)
            stream->dependencies.items[kept_count++] = *node;
    }
    stream->dependencies.count = kept_count;
    stream->first_unordered_node_index = tracker->node_count;
    for (uint32_t node = first_node; node < tracker->node_count; node++) {
        struct stream_state *other = get_node_stream(tracker, node);

        if (are_implicitly_ordered(stream, other) && tracker->node_ends_ns[node] > start_ns)
            stream->first_unordered_node_index = MIN(stream->first_unordered_node_index, node);
        if (is_last_node(other, node))
            add_stream_order(tracker, stream, other, start_ns);
    }
}

void stream_tracker_add_implicit_order(struct stream_tracker *tracker, struct stream_state *stream,
                                       uint64_t start_ns)
{
    if (stream->kind == STREAM_BLOCKING)
        VEC_FOR_EACH (index, &tracker->default_stream_indices)
            add_stream_order(tracker, stream, &tracker->streams.items[*index], start_ns);
    if (stream->kind == STREAM_LEGACY_DEFAULT)
        add_blocking_stream_order(tracker, stream, start_ns);
    remove_redundant_nodes(tracker, &stream->dependencies);
}

void stream_tracker_add_node(struct stream_tracker *tracker, struct stream_state *stream,
                             uint64_t end_ns)
{
    stream->dependencies.count = 0;
    stream->last_thread_index = tracker->thread_index;
    tracker->node_ends_ns[tracker->node_count] = end_ns;
    tracker->node_stream_indices[tracker->node_count] = (uint32_t)(stream - tracker->streams.items);
    VEC_PUSH(tracker->arena, &stream->nodes, tracker->node_count);
    tracker->node_count++;
}

void stream_tracker_record_event(struct stream_tracker *tracker, const struct event_record *event)
{
    struct stream_state *stream = stream_tracker_get_stream(tracker, event->stream_id);

    stream_tracker_add_implicit_order(tracker, stream, UINT64_MAX);
    VEC_PUSH(tracker->arena, &tracker->event_dependencies,
             stream_tracker_list_dependencies(tracker, stream));
    *hash_map_get_or_insert(tracker->arena, &tracker->event_indices_by_id, event->event_id) =
        tracker->event_dependencies.count;
}

void stream_tracker_add_event_order(struct stream_tracker *tracker,
                                    const struct event_record *event)
{
    const uint64_t index_plus_one = hash_map_get(&tracker->event_indices_by_id, event->event_id);
    struct stream_state *stream = stream_tracker_get_stream(tracker, event->stream_id);

    if (index_plus_one && tracker->event_dependencies.items)
        node_list_append(tracker->arena, &stream->dependencies,
                         &tracker->event_dependencies.items[index_plus_one - 1]);
    remove_redundant_nodes(tracker, &stream->dependencies);
}

struct submitting_thread *stream_tracker_switch_thread(struct stream_tracker *tracker,
                                                       uint32_t thread_index)
{
    while (tracker->threads.count <= thread_index)
        VEC_PUSH(tracker->arena, &tracker->threads, (struct submitting_thread){});
    tracker->thread_index = thread_index;
    return stream_tracker_get_thread(tracker);
}

struct stream_tracker stream_tracker_create(struct arena *arena, size_t max_node_count)
{
    return (struct stream_tracker){
        .arena = arena,
        .node_ends_ns = ARENA_NEW(arena, uint64_t, max_node_count),
        .node_stream_indices = ARENA_NEW(arena, uint32_t, max_node_count),
    };
}

void stream_tracker_begin_process(struct stream_tracker *tracker,
                                  const struct timed_process *process)
{
    node_index_list unfinished = {};

    VEC_FOR_EACH (stream, &tracker->streams)
        if (stream->nodes.count > stream->synchronized_count)
            VEC_PUSH(tracker->arena, &unfinished, stream->nodes.items[stream->nodes.count - 1]);
    VEC_FOR_EACH (thread, &tracker->threads)
        node_list_append(tracker->arena, &unfinished, &thread->awaited_nodes);

    tracker->process = process;
    tracker->first_node_index = tracker->node_count;
    tracker->streams.count = tracker->default_stream_indices.count = tracker->threads.count = 0;
    tracker->stream_indices_by_id = tracker->event_indices_by_id = (struct hash_map){};
    /* The process continues the trace's thread 0, if an earlier process has created it. */
    stream_tracker_switch_thread(tracker, 0)->trace_index_plus_one = tracker->node_count > 0;
    await_nodes(tracker, &unfinished, UINT64_MAX);
}
