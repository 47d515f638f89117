/* CUDA's stream ordering and host synchronization, applied to one process's calls in order. The
 * tracker holds the nodes that each stream's next node depends on, and the nodes that each host
 * thread has waited for. Work is ordered by:
 *
 *     its stream          after the stream's previous node
 *     events              after the nodes that precede an event for which the stream waits
 *     the default stream  the legacy default stream and the blocking streams wait for each other
 *     host waits          after the nodes with which the submitting thread has synchronized
 */
#ifndef TRACES_CAPTURE_POSTPROCESS_STREAM_TRACKER_H
#define TRACES_CAPTURE_POSTPROCESS_STREAM_TRACKER_H

#include "traces/capture/postprocess/graph_edges.h"

struct stream_state {
    uint32_t trace_index; /* UINT32_MAX until the stream has a node */
    enum stream_kind kind;
    int32_t priority;
    uint32_t last_thread_index; /* the thread that submitted the last node */
    node_index_list nodes;
    size_t completed_count;       /* of `nodes`, at the time of the latest query */
    size_t synchronized_count;    /* of `nodes`, that thread last_thread_index has waited for */
    node_index_list dependencies; /* of the stream's next node */
    /* A legacy default stream is already ordered after the blocking streams' earlier nodes. */
    uint32_t first_unordered_node_index;
    uint32_t latest_listed_node_number; /* index + 1 during remove_redundant_nodes(), otherwise 0 */
};

/* The sets of streams that one call can wait for. */
enum stream_set { STREAMS_OF_CONTEXT, STREAMS_BLOCKING, STREAMS_OF_THREAD, STREAM_SET_COUNT };

struct submitting_thread {
    uint32_t trace_index_plus_one;   /* 0 until the thread has a node */
    bool has_submitted;              /* earlier host time is start-up, and is not counted */
    int64_t host_ns;                 /* since the thread's last node */
    node_index_list awaited_nodes;   /* since the thread's last node */
    int32_t last_awaited_node_index; /* the one of awaited_nodes that ended last */
    int64_t host_before_wait_ns;     /* host_ns at the wait for last_awaited_node_index */
    /* The thread has already waited for each set's earlier nodes. */
    uint32_t first_pending_node_indices[STREAM_SET_COUNT];
};

struct stream_tracker {
    struct arena *arena;
    uint32_t node_count;
    uint64_t *node_ends_ns;
    uint32_t *node_stream_indices; /* into `streams` */
    VEC(node_index_list) event_dependencies;

    /* Of the current process. */
    const struct timed_process *process;
    uint32_t first_node_index;
    VEC(struct stream_state) streams;
    VEC(uint32_t) default_stream_indices;
    struct hash_map stream_indices_by_id, event_indices_by_id; /* CUPTI's ID -> index + 1 */
    VEC(struct submitting_thread) threads;
    uint32_t thread_index; /* of the current call */
};

struct stream_tracker stream_tracker_create(struct arena *arena, size_t max_node_count);

/* Thread 0 of `process` first waits for all work of the previous process. */
void stream_tracker_begin_process(struct stream_tracker *tracker,
                                  const struct timed_process *process);

/* Makes thread_index the current thread, and returns its state. */
struct submitting_thread *stream_tracker_switch_thread(struct stream_tracker *tracker,
                                                       uint32_t thread_index);

static inline struct submitting_thread *stream_tracker_get_thread(struct stream_tracker *tracker)
{
    return &tracker->threads.items[tracker->thread_index];
}

/* Creates the stream on first use, which invalidates pointers to other streams. */
struct stream_state *stream_tracker_get_stream(struct stream_tracker *tracker, uint32_t id);

/* Returns the nodes that the next node of `stream` would depend on, with its last node. */
node_index_list stream_tracker_list_dependencies(struct stream_tracker *tracker,
                                                 const struct stream_state *stream);

/* Adds the dependencies that the legacy default stream implies for a node or an event that starts
 * in `stream` at start_ns. */
void stream_tracker_add_implicit_order(struct stream_tracker *tracker, struct stream_state *stream,
                                       uint64_t start_ns);

/* Appends the current thread's next node to `stream`, and clears the stream's dependencies. */
void stream_tracker_add_node(struct stream_tracker *tracker, struct stream_state *stream,
                             uint64_t end_ns);

/* The effects of cudaEventRecord() and cudaStreamWaitEvent(). */
void stream_tracker_record_event(struct stream_tracker *tracker, const struct event_record *event);
void stream_tracker_add_event_order(struct stream_tracker *tracker,
                                    const struct event_record *event);

/* The current thread waits, in a call that returns at return_ns. With a NULL `scope`, as when it
 * frees memory, the thread waits for its own streams. */
void stream_tracker_await_stream(struct stream_tracker *tracker, struct stream_state *stream,
                                 uint64_t return_ns);
void stream_tracker_await_scope(struct stream_tracker *tracker,
                                const struct synchronization_record *scope, uint64_t return_ns);

#endif
