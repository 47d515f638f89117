#include "sim/runtime/stream_scheduler.h"

#include <math.h>

#include "base/arithmetic.h"
#include "base/hash_map.h"
#include "base/heap.h"

struct node_waiter {
    uint32_t node_index;
    struct node_waiter *next;
};

struct node_state {
    bool has_ended;
    uint32_t pending_dependency_count; /* predecessors whose end is not yet known */
    double ready_ns;
    int32_t stream_predecessor_index;
    uint32_t thread_successor_index;    /* 0 for none */
    struct node_waiter *device_waiters; /* nodes that depend on it */
    struct node_waiter *host_waiters;   /* nodes whose host thread synchronizes with it */
};

struct stream_scheduler {
    struct arena *arena;
    const struct trace *trace;
    const struct card *card;
    const struct node_cost *costs;
    struct node_span *spans;
    struct node_state *node_states;
    const int32_t *host_predecessors;
    VEC(uint32_t) runnable_host_node_indices; /* the next node of each runnable host thread */
    double now_ns;
    double engine_free_ns[NODE_KIND_COUNT];
    struct heap ready_nodes;
    struct kernel_queue kernel_queue;
    struct timeline_summary timeline;
};

const int32_t *find_host_predecessors(struct arena *arena, const struct trace *trace)
{
    int32_t *predecessors = ARENA_NEW(arena, int32_t, trace->node_count);
    struct hash_map tails = {}; /* each thread's last node + 1 */

    for (uint32_t i = 0; i < trace->node_count; i++) {
        uint64_t *tail = hash_map_get_or_insert(arena, &tails, trace->nodes[i].host_thread_index);

        predecessors[i] = (int32_t)(*tail ? *tail : i) - 1;
        *tail = i + 1ULL;
    }
    return predecessors;
}

static void link_nodes(struct stream_scheduler *scheduler)
{
    const struct trace_node *nodes = scheduler->trace->nodes;
    struct hash_map tails = {}; /* each stream's last node + 1 */

    for (uint32_t i = 0; i < scheduler->trace->node_count; i++) {
        const int32_t predecessor = scheduler->host_predecessors[i];
        uint64_t *tail = hash_map_get_or_insert(scheduler->arena, &tails, nodes[i].stream_index);

        scheduler->node_states[i].stream_predecessor_index = (int32_t)*tail - 1;
        *tail = i + 1ULL;
        if (predecessor != NO_NODE &&
            nodes[predecessor].host_thread_index == nodes[i].host_thread_index)
            scheduler->node_states[predecessor].thread_successor_index = i;
    }
}

static void add_waiter(struct stream_scheduler *scheduler, struct node_waiter **list,
                       uint32_t index)
{
    *list = arena_copy(scheduler->arena, &(struct node_waiter){ index, *list }, 1, sizeof **list);
}

static void propagate_end_time(struct stream_scheduler *scheduler, uint32_t predecessor,
                               uint32_t index)
{
    const struct trace_node *nodes = scheduler->trace->nodes;
    const bool has_gap = !scheduler->costs[index].is_skipped &&
                         !(nodes[index].is_programmatic && nodes[predecessor].kind == NODE_LAUNCH);
    const double gap_ns = has_gap ? scheduler->card->dispatch.gap_ns : 0;

    scheduler->node_states[index].ready_ns =
        MAX(scheduler->node_states[index].ready_ns, scheduler->spans[predecessor].end_ns + gap_ns);
}

static void add_dependency(struct stream_scheduler *scheduler, uint32_t predecessor, uint32_t index)
{
    struct node_state *state = &scheduler->node_states[predecessor];

    if (state->has_ended) {
        propagate_end_time(scheduler, predecessor, index);
        return;
    }
    scheduler->node_states[index].pending_dependency_count++;
    add_waiter(scheduler, &state->device_waiters, index);
}

static void submit_node(struct stream_scheduler *scheduler, uint32_t index)
{
    const struct card *card = scheduler->card;
    const struct trace_node *node = &scheduler->trace->nodes[index];
    const struct node_cost *cost = &scheduler->costs[index];
    struct node_span *span = &scheduler->spans[index];
    struct node_state *state = &scheduler->node_states[index];

    span->host_start_ns =
        index ? scheduler->spans[scheduler->host_predecessors[index]].return_ns : 0;
    span->call_ns = span->host_start_ns + (index ? cost->host_ns : 0);
    if (node->host_wait_node_index != NO_NODE) {
        const double woken_ns =
            scheduler->spans[node->host_wait_node_index].end_ns + card->host.sync_latency_ns;
        /* An analysis may have scaled cost->host_ns. */
        const double before_wait_ns =
            node->host_before_wait_ns
                ? cost->host_ns * (double)node->host_before_wait_ns / (double)node->host_ns
                : 0;

        span->host_start_ns = MAX(span->host_start_ns, woken_ns - before_wait_ns);
        span->call_ns = span->host_start_ns + cost->host_ns;
    }
    span->return_ns =
        span->call_ns +
        (cost->is_skipped || node->shares_submit_call ? 0 : card->host.launch_call_ns);
    span->start_ns = INFINITY;
    state->ready_ns = span->return_ns + (cost->is_skipped ? 0 : card->host.launch_latency_ns);

    if (state->stream_predecessor_index != NO_NODE)
        add_dependency(scheduler, state->stream_predecessor_index, index);
    for (uint32_t i = 0; i < node->dependency_count; i++)
        add_dependency(scheduler, node->dependencies[i], index);
    if (state->pending_dependency_count == 0)
        heap_push(scheduler->arena, &scheduler->ready_nodes, state->ready_ns, index);
}

/* Each thread submits nodes until it synchronizes with a node whose end is not yet known. */
static void run_host_threads(struct stream_scheduler *scheduler)
{
    while (scheduler->runnable_host_node_indices.count) {
        const uint32_t index = scheduler->runnable_host_node_indices
                                   .items[--scheduler->runnable_host_node_indices.count];
        const int32_t awaited = scheduler->trace->nodes[index].host_wait_node_index;
        const uint32_t next = scheduler->node_states[index].thread_successor_index;

        if (awaited != NO_NODE && !scheduler->node_states[awaited].has_ended) {
            add_waiter(scheduler, &scheduler->node_states[awaited].host_waiters, index);
            continue;
        }
        submit_node(scheduler, index);
        if (next)
            VEC_PUSH(scheduler->arena, &scheduler->runnable_host_node_indices, next);
        if (next != index + 1 && index + 1 < scheduler->trace->node_count &&
            scheduler->host_predecessors[index + 1] == (int32_t)index) /* a new thread begins */
            VEC_PUSH(scheduler->arena, &scheduler->runnable_host_node_indices, index + 1);
    }
}

static void end_node(struct stream_scheduler *scheduler, uint32_t index, double end_ns)
{
    scheduler->spans[index].end_ns = end_ns;
    scheduler->node_states[index].has_ended = true;
    for (const struct node_waiter *next = scheduler->node_states[index].device_waiters; next;
         next = next->next) {
        propagate_end_time(scheduler, index, next->node_index);
        if (--scheduler->node_states[next->node_index].pending_dependency_count == 0)
            heap_push(scheduler->arena, &scheduler->ready_nodes,
                      scheduler->node_states[next->node_index].ready_ns, next->node_index);
    }
    for (const struct node_waiter *next = scheduler->node_states[index].host_waiters; next;
         next = next->next)
        VEC_PUSH(scheduler->arena, &scheduler->runnable_host_node_indices, next->node_index);
    run_host_threads(scheduler);
}

static void start_node(struct stream_scheduler *scheduler, uint32_t index)
{
    const struct node_cost *cost = &scheduler->costs[index];
    const enum node_kind kind = scheduler->trace->nodes[index].kind;
    struct node_span *span = &scheduler->spans[index];

    if (cost->is_skipped) {
        span->start_ns = scheduler->now_ns;
        end_node(scheduler, index, scheduler->now_ns);
    } else if (kind == NODE_LAUNCH) {
        kernel_queue_add(&scheduler->kernel_queue,
                         (struct concurrent_kernel){
                             index, scheduler->trace->nodes[index].priority, cost->footprint,
                             .isolated_ns = cost->duration_ns, .remaining_ns = cost->duration_ns });
    } else {
        span->start_ns = MAX(scheduler->now_ns, scheduler->engine_free_ns[kind]);
        scheduler->engine_free_ns[kind] = span->start_ns + cost->duration_ns;
        end_node(scheduler, index, span->start_ns + cost->duration_ns);
    }
}

/* Advances until a kernel releases block slots or a node becomes ready. */
static void advance_to_next_event(struct stream_scheduler *scheduler)
{
    struct concurrent_kernel *kernels = kernel_queue_allocate(&scheduler->kernel_queue);
    const size_t running_count = kernels ? scheduler->kernel_queue.running_count : 0;
    double step_ns = scheduler->ready_nodes.count
                         ? scheduler->ready_nodes.items[0].time - scheduler->now_ns
                         : INFINITY;
    size_t releasing_index = running_count;

    for (size_t i = 0; i < running_count; i++) {
        const double ns = kernels[i].relative_speed > 0
                              ? (kernels[i].remaining_ns - get_next_release_ns(&kernels[i])) /
                                    kernels[i].relative_speed
                              : INFINITY;

        releasing_index = ns < step_ns ? i : releasing_index;
        step_ns = MIN(step_ns, ns);
    }
    for (size_t i = 0; i < running_count; i++) {
        const double release_ns = get_next_release_ns(&kernels[i]);
        struct node_span *span = &scheduler->spans[kernels[i].node_index];

        /* Until time advances, a kernel of higher priority may still take these slots. */
        if (kernels[i].relative_speed > 0 && (step_ns > 0 || i == releasing_index))
            span->start_ns = MIN(span->start_ns, scheduler->now_ns);
        kernels[i].remaining_ns =
            i == releasing_index
                ? release_ns
                : MAX(kernels[i].remaining_ns - step_ns * kernels[i].relative_speed, release_ns);
    }
    scheduler->timeline.kernel_ns += running_count ? step_ns : 0;
    if (releasing_index == running_count) {
        const struct heap_entry ready = heap_pop(&scheduler->ready_nodes);

        scheduler->now_ns = ready.time;
        start_node(scheduler, ready.id);
        return;
    }
    scheduler->now_ns += step_ns;
    if (kernels[releasing_index].remaining_ns == 0) {
        const uint32_t node = kernels[releasing_index].node_index;

        kernel_queue_remove(&scheduler->kernel_queue, releasing_index);
        end_node(scheduler, node, scheduler->now_ns);
    }
}

struct timeline_summary schedule_nodes(const struct trace *trace, const struct card *card,
                                       const struct node_cost *costs, struct node_span *spans)
{
    struct arena *arena = arena_new();
    struct stream_scheduler scheduler = {
        .arena = arena,
        .trace = trace,
        .card = card,
        .costs = costs,
        .spans = spans ? spans : ARENA_NEW(arena, struct node_span, trace->node_count),
        .node_states = ARENA_NEW(arena, struct node_state, trace->node_count),
        .host_predecessors = find_host_predecessors(arena, trace),
        .kernel_queue = kernel_queue_new(arena, card),
    };
    double first_ns = INFINITY;

    link_nodes(&scheduler);
    if (trace->node_count)
        VEC_PUSH(arena, &scheduler.runnable_host_node_indices, 0);
    run_host_threads(&scheduler);
    while (scheduler.ready_nodes.count || !kernel_queue_is_empty(&scheduler.kernel_queue))
        advance_to_next_event(&scheduler);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (costs[i].is_skipped)
            continue;
        first_ns = MIN(first_ns, scheduler.spans[i].call_ns);
        scheduler.timeline.total_ns =
            MAX(scheduler.timeline.total_ns, scheduler.spans[i].end_ns - first_ns);
    }
    arena_free(arena);
    return scheduler.timeline;
}
