/* The dependencies in a captured timeline. The captured records are of
 * tests/traces/capture/data/concurrent.cu. */
#include "tests/fixtures/timing.h"

/* Whether `later` cannot start until `earlier` has ended, through any chain of dependencies. */
static bool node_depends_on(const struct trace *trace, const struct trace_node *later,
                            const struct trace_node *earlier)
{
    bool *is_dependent = ARENA_NEW(trace->arena, bool, trace->node_count);

    is_dependent[earlier - trace->nodes] = true;
    for (const struct trace_node *node = earlier + 1; node <= later; node++) {
        bool *node_is_dependent = &is_dependent[node - trace->nodes];

        for (uint32_t i = 0; i < node->dependency_count; i++)
            *node_is_dependent |= is_dependent[node->dependencies[i]];
        for (const struct trace_node *other = earlier; other <= node; other++)
            *node_is_dependent |=
                (other->stream_index == node->stream_index && is_dependent[other - trace->nodes]) ||
                (other->host_thread_index == node->host_thread_index &&
                 other->host_wait_node_index != NO_NODE &&
                 is_dependent[other->host_wait_node_index]);
    }
    return is_dependent[later - trace->nodes];
}

/* As node_depends_on(), for the first nodes with the grid sizes `later` and `earlier`. */
static bool grid_depends_on(const struct trace *trace, uint32_t later, uint32_t earlier)
{
    return node_depends_on(trace, find_node_by_grid(trace, later, 0),
                           find_node_by_grid(trace, earlier, 0));
}

static const struct trace *build_concurrent_timeline(void **state)
{
    return BUILD_TIMELINE(state, unpack_records(*state, "concurrent"), nullptr);
}

/* Launch 13 ended before 14 started, so timestamps alone would serialize the two branches. */
static void a_graphs_branches_wait_only_along_its_edges(void **state)
{
    static const uint32_t edges[][2] = { { 11, 12 }, { 12, 13 }, { 11, 14 }, { 13, 15 },
                                         { 14, 15 }, { 13, 16 }, { 14, 16 } };
    static const uint32_t independent_pairs[][2] = {
        { 12, 14 }, { 13, 14 }, { 15, 16 }, { 16, 15 }
    };
    const struct trace *trace = build_concurrent_timeline(state);

    for (int run = 0; run < 2; run++) {
        for (int i = 0; i < 7; i++)
            assert_true(node_depends_on(trace, find_node_by_grid(trace, edges[i][1], run),
                                        find_node_by_grid(trace, edges[i][0], run)));
        for (int i = 0; i < 4; i++)
            assert_false(node_depends_on(trace,
                                         find_node_by_grid(trace, independent_pairs[i][1], run),
                                         find_node_by_grid(trace, independent_pairs[i][0], run)));
    }
}

static void a_graph_launch_is_ordered_as_one_operation_of_its_stream(void **state)
{
    const struct trace *trace = build_concurrent_timeline(state);

    assert_true(grid_depends_on(trace, 11, 10));
    for (uint32_t last = 15; last <= 16; last++) {
        assert_true(node_depends_on(trace, find_node_by_grid(trace, 11, 1),
                                    find_node_by_grid(trace, last, 0)));
        assert_true(node_depends_on(trace, find_node_by_grid(trace, 17, 0),
                                    find_node_by_grid(trace, last, 1)));
    }
}

/* Launch 15, in another stream, depends on 11 only through excluded nodes. */
static void dependencies_are_transitive_through_excluded_nodes(void **state)
{
    const struct trace *trace =
        BUILD_TIMELINE(state, unpack_records(*state, "concurrent"), .kernel_pattern = "doubles");

    assert_int_not_equal(find_node_by_grid(trace, 15, 0)->stream_index,
                         find_node_by_grid(trace, 11, 0)->stream_index);
    assert_true(grid_depends_on(trace, 15, 11));
    assert_true(
        node_depends_on(trace, find_node_by_grid(trace, 11, 1), find_node_by_grid(trace, 15, 0)));
}

static void add_node_pair(struct mock_timing_run *mock, enum record_kind kind, uint64_t first,
                          uint64_t second)
{
    WRITE_RECORD(mock->file, kind, OBJECT_SPAN(((struct graph_node_pair){ first, second })));
}

/* Launch 9 precedes a graph with two roots, 1 and 2, and an edge from 1 to 3. Node 3 also depends
 * on a cycle of nodes that never run. */
static void a_clone_of_a_clone_keeps_the_edges_and_every_root_follows_the_stream(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    add_node_pair(mock, RECORD_GRAPH_EDGE, 1, 3);
    add_node_pair(mock, RECORD_GRAPH_EDGE, 4, 5);
    add_node_pair(mock, RECORD_GRAPH_EDGE, 5, 4);
    add_node_pair(mock, RECORD_GRAPH_EDGE, 5, 3);
    for (uint64_t node = 1; node <= 3; node++) {
        add_node_pair(mock, RECORD_GRAPH_CLONE, node, 10 + node);
        add_node_pair(mock, RECORD_GRAPH_CLONE, 10 + node, 20 + node);
    }
    WRITE_RECORD(mock->file, RECORD_STREAM, OBJECT_SPAN(((struct stream_record){ 1, -3 })));
    SUBMIT(mock, 9, .stream_id = 1);
    for (uint32_t node = 1; node <= 3; node++)
        SUBMIT(mock, node, .stream_id = node, .graph_node_id = 20 + node, .shares_call = node > 1);

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    assert_true(grid_depends_on(trace, 3, 1));
    assert_true(grid_depends_on(trace, 2, 9));
    assert_false(grid_depends_on(trace, 2, 1));
    assert_false(grid_depends_on(trace, 3, 2));
    assert_int_equal(find_node_by_grid(trace, 3, 0)->priority, -3);
}

static void a_thread_launches_at_high_priority_while_another_waits(void **state)
{
    const struct trace *trace = build_concurrent_timeline(state);

    assert_int_not_equal(find_node_by_grid(trace, 21, 0)->host_thread_index,
                         find_node_by_grid(trace, 20, 0)->host_thread_index);
    assert_false(
        node_depends_on(trace, find_node_by_grid(trace, 21, 2), find_node_by_grid(trace, 20, 0)));
    assert_int_equal(find_node_by_grid(trace, 21, 1)->host_wait_node_index,
                     find_node_by_grid(trace, 21, 0) - trace->nodes);
    for (uint32_t i = 0; i < trace->node_count; i++)
        assert_int_equal(trace->nodes[i].priority, trace->nodes[i].launch_index == 21 ? -2 : 0);
}

/* Thread 1 launches and waits for wait_ns. Thread 2 launches 1 us after that wait began. */
static const struct trace *build_two_thread_timeline(void **state, uint64_t wait_ns)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    SUBMIT(mock, 1, .stream_id = 1, .thread_id = 1);
    mock_run_add_call(mock, 1, wait_ns);
    SUBMIT(mock, 2, .stream_id = 2, .thread_id = 2);
    return BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
}

static void alternating_threads_are_merged_into_one(void **state)
{
    const struct trace *alternating = build_two_thread_timeline(state, 500);
    const struct trace *overlapping = build_two_thread_timeline(state, 5000);

    assert_int_equal(find_node_by_grid(alternating, 2, 0)->host_thread_index, 0);
    assert_true(grid_depends_on(alternating, 2, 1));
    assert_int_equal(find_node_by_grid(overlapping, 2, 0)->host_thread_index, 1);
    assert_false(grid_depends_on(overlapping, 2, 1));
}

static void a_process_follows_its_predecessor_in_separate_streams(void **state)
{
    const struct trace *trace = build_concurrent_timeline(state);

    assert_int_not_equal(find_node_by_grid(trace, 1, 0)->stream_index,
                         find_node_by_grid(trace, 30, 0)->stream_index);
    for (const struct trace_node *node = trace->nodes + 1; node <= find_node_by_grid(trace, 20, 0);
         node++)
        assert_true(node_depends_on(trace, node, find_node_by_grid(trace, 30, 0)));
    /* The third of a second that the second process took to initialize CUDA is not host time. */
    assert_int_equal(trace->nodes[1].host_ns, 0);
}

/* The filter excludes the whole first process and the start of the second. */
static void host_time_before_the_filtered_work_is_not_counted(void **state)
{
    const struct trace *trace =
        BUILD_TIMELINE(state, unpack_records(*state, "concurrent"), .range_pattern = "request");

    assert_int_equal(trace->nodes[0].host_ns, 0);
    assert_int_equal(trace->nodes[0].host_wait_node_index, NO_NODE);
    assert_int_equal(trace->nodes[0].stream_index + trace->nodes[0].host_thread_index, 0);
}

enum { DEFAULT_STREAM = 7, NON_BLOCKING_STREAM = 8, WAIT_NS = 100 };

static struct mock_timing_run *create_run_with_stream_kinds(void **state)
{
    const struct stream_kind_record kind = { NON_BLOCKING_STREAM, STREAM_NON_BLOCKING };
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    WRITE_RECORD(mock->file, RECORD_DEFAULT_STREAM, OBJECT_SPAN((uint32_t){ DEFAULT_STREAM }));
    WRITE_RECORD(mock->file, RECORD_STREAM_KIND, OBJECT_SPAN(kind));
    return mock;
}

/* `kind` is RECORD_EVENT_RECORDED or RECORD_EVENT_AWAITED. */
static void add_event_call(struct mock_timing_run *mock, enum record_kind kind, uint32_t stream,
                           uint32_t event)
{
    mock_run_add_call(mock, 0, 0);
    WRITE_RECORD(mock->file, kind,
                 OBJECT_SPAN(((struct event_record){ mock->last_correlation_id, stream, event })));
}

static void add_synchronization(struct mock_timing_run *mock, enum synchronization_scope scope,
                                uint32_t object)
{
    mock_run_add_call(mock, 0, WAIT_NS);
    WRITE_RECORD(
        mock->file, RECORD_SYNCHRONIZATION,
        OBJECT_SPAN(((struct synchronization_record){ mock->last_correlation_id, scope, object })));
}

/* As in cudaEventRecord(stop, 0) and cudaEventSynchronize(stop). */
static void an_event_in_the_default_stream_follows_the_blocking_streams(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    SUBMIT(mock, 1, .stream_id = 1);
    SUBMIT(mock, 2, .stream_id = 2);
    SUBMIT(mock, 3, .stream_id = NON_BLOCKING_STREAM);
    add_event_call(mock, RECORD_EVENT_RECORDED, DEFAULT_STREAM, 1);
    add_synchronization(mock, SCOPE_EVENT, 1);
    SUBMIT(mock, 4, .stream_id = 1);

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    assert_int_equal(find_node_by_grid(trace, 4, 0)->host_wait_node_index, 1);
    assert_false(grid_depends_on(trace, 4, 3));
}

static void an_event_in_a_blocking_stream_follows_the_default_stream(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    SUBMIT(mock, 1, .stream_id = DEFAULT_STREAM);
    add_event_call(mock, RECORD_EVENT_RECORDED, 1, 1);
    add_event_call(mock, RECORD_EVENT_AWAITED, NON_BLOCKING_STREAM, 1);
    SUBMIT(mock, 2, .stream_id = NON_BLOCKING_STREAM);
    assert_true(grid_depends_on(BUILD_TIMELINE(state, mock_run_finish(mock), nullptr), 2, 1));
}

static void blocking_streams_follow_an_event_that_the_default_stream_awaits(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    SUBMIT(mock, 1, .stream_id = NON_BLOCKING_STREAM);
    add_event_call(mock, RECORD_EVENT_RECORDED, NON_BLOCKING_STREAM, 1);
    add_event_call(mock, RECORD_EVENT_AWAITED, DEFAULT_STREAM, 1);
    SUBMIT(mock, 2, .stream_id = 1);
    assert_true(grid_depends_on(BUILD_TIMELINE(state, mock_run_finish(mock), nullptr), 2, 1));
}

/* This occurs when the launches between the forks and joins are excluded. */
static void repeated_forks_and_joins_add_one_dependence(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    SUBMIT(mock, 1, .stream_id = 1);
    SUBMIT(mock, 2, .stream_id = 2);
    for (uint32_t i = 0; i < 20; i++) {
        add_event_call(mock, RECORD_EVENT_RECORDED, 1 + i % 2, 1);
        add_event_call(mock, RECORD_EVENT_AWAITED, 2 - i % 2, 1);
    }
    SUBMIT(mock, 3, .stream_id = 1);

    const struct trace_node *node =
        find_node_by_grid(BUILD_TIMELINE(state, mock_run_finish(mock), nullptr), 3, 0);
    assert_int_equal(node->dependency_count, 1);
    assert_int_equal(node->dependencies[0], 1);
}

/* Each iteration launches in a new stream, and then in the default stream. */
static void the_default_stream_lists_each_blocking_node_once(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    for (uint32_t i = 0; i < 100; i++) {
        SUBMIT(mock, 1, .stream_id = 100 + i);
        SUBMIT(mock, 2, .stream_id = DEFAULT_STREAM);
    }

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    for (uint32_t i = 1; i < trace->node_count; i++) {
        assert_int_equal(trace->nodes[i].dependency_count, 1);
        assert_int_equal(trace->nodes[i].dependencies[0], i - 1);
    }
}

/* Each iteration times a launch in a new stream with an event in the default stream. */
static void synchronized_events_leave_no_dependences(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    for (uint32_t i = 0; i < 100; i++) {
        SUBMIT(mock, 1, .stream_id = 100 + i);
        add_event_call(mock, RECORD_EVENT_RECORDED, DEFAULT_STREAM, 1);
        add_synchronization(mock, SCOPE_EVENT, 1);
    }

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    for (uint32_t i = 1; i < trace->node_count; i++) {
        assert_int_equal(trace->nodes[i].host_wait_node_index, i - 1);
        assert_in_range(trace->nodes[i].dependency_count, 0, 1);
    }
}

static void a_context_synchronization_also_waits_for_non_blocking_streams(void **state)
{
    struct mock_timing_run *mock = create_run_with_stream_kinds(state);

    SUBMIT(mock, 1, .stream_id = NON_BLOCKING_STREAM);
    SUBMIT(mock, 2, .stream_id = 1);
    add_synchronization(mock, SCOPE_STREAM, DEFAULT_STREAM);
    SUBMIT(mock, 3, .stream_id = 2);
    add_synchronization(mock, SCOPE_CONTEXT, 0);
    SUBMIT(mock, 4, .stream_id = 3);

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    assert_true(grid_depends_on(trace, 3, 2));
    assert_false(grid_depends_on(trace, 3, 1));
    assert_true(grid_depends_on(trace, 4, 1));
    assert_true(grid_depends_on(trace, 4, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_graphs_branches_wait_only_along_its_edges),
        ARENA_TEST(a_graph_launch_is_ordered_as_one_operation_of_its_stream),
        ARENA_TEST(dependencies_are_transitive_through_excluded_nodes),
        ARENA_TEST(a_clone_of_a_clone_keeps_the_edges_and_every_root_follows_the_stream),
        ARENA_TEST(a_thread_launches_at_high_priority_while_another_waits),
        ARENA_TEST(alternating_threads_are_merged_into_one),
        ARENA_TEST(a_process_follows_its_predecessor_in_separate_streams),
        ARENA_TEST(host_time_before_the_filtered_work_is_not_counted),
        ARENA_TEST(an_event_in_the_default_stream_follows_the_blocking_streams),
        ARENA_TEST(an_event_in_a_blocking_stream_follows_the_default_stream),
        ARENA_TEST(blocking_streams_follow_an_event_that_the_default_stream_awaits),
        ARENA_TEST(repeated_forks_and_joins_add_one_dependence),
        ARENA_TEST(the_default_stream_lists_each_blocking_node_once),
        ARENA_TEST(synchronized_events_leave_no_dependences),
        ARENA_TEST(a_context_synchronization_also_waits_for_non_blocking_streams),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
