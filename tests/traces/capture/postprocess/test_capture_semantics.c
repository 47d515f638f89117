/* CUDA's ordering semantics, in captured records of tests/traces/capture/data/semantics.cu and
 * device-launch.cu. Tests identify a launch by its grid size. */
#include <stdlib.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/intervals.h"
#include "tests/fixtures/records.h"
#include "traces/capture/postprocess/trace_builder.h"

/* The duration of LONG_TRIP_COUNT / 10 iterations of semantics.cu, launched alone. */
enum { CHAIN_NS = 294000, CHAIN_TOLERANCE_NS = 3000 };

static struct trace *build_trace(const char *directory)
{
    struct error err;
    struct trace *trace = trace_builder_build_from_directory(directory, &err);

    if (!trace) {
        fail_msg("%s", err.message);
        abort();
    }
    return trace;
}

static int build_semantics_trace(void **state)
{
    void *arena;

    arena_setup(&arena);
    *state = build_trace(unpack_records(arena, "semantics"));
    return arena_teardown(&arena);
}

static int free_semantics_trace(void **state)
{
    trace_free(*state);
    return 0;
}

/* The index of the first node with block_count blocks. */
static int32_t find_node_index(const struct trace *trace, uint32_t block_count)
{
    for (uint32_t i = 0; i < trace->node_count; i++)
        if (trace->nodes[i].kind == NODE_LAUNCH &&
            trace->launches[trace->nodes[i].launch_index].grid[0] == block_count)
            return (int32_t)i;
    fail_msg("no launch of %u blocks", block_count);
    return 0;
}

static const struct trace_node *find_node(const struct trace *trace, uint32_t block_count)
{
    return &trace->nodes[find_node_index(trace, block_count)];
}

static const struct launch *find_launch(const struct trace *trace, uint32_t block_count)
{
    return &trace->launches[find_node(trace, block_count)->launch_index];
}

static void the_default_stream_waits_only_for_blocking_streams(void **state)
{
    const struct trace *trace = *state;

    assert_int_equal(trace->streams[find_node(trace, 11)->stream_index].kind, STREAM_NON_BLOCKING);
    assert_int_equal(trace->streams[find_node(trace, 12)->stream_index].kind, STREAM_BLOCKING);
    assert_int_equal(trace->streams[find_node(trace, 13)->stream_index].kind,
                     STREAM_LEGACY_DEFAULT);
    assert_int_equal(find_node(trace, 13)->dependency_count, 1);
    assert_int_equal(find_node(trace, 13)->dependencies[0], find_node_index(trace, 12));
    assert_int_equal(find_node(trace, 14)->dependency_count, 0);
}

static void synchronizing_a_stream_waits_for_no_other(void **state)
{
    const struct trace_node *node = find_node(*state, 16);

    assert_int_equal(node->host_wait_node_index, find_node_index(*state, 15));
    for (uint32_t i = 0; i < node->dependency_count; i++)
        assert_int_not_equal(node->dependencies[i], find_node_index(*state, 14));
}

/* Each loop polled for the 294 us of the preceding launch. */
static void polling_an_event_or_a_stream_is_a_wait(void **state)
{
    for (uint32_t block_count = 22; block_count <= 23; block_count++) {
        assert_int_equal(find_node(*state, block_count)->host_wait_node_index,
                         find_node_index(*state, block_count - 1));
        assert_true(find_node(*state, block_count)->host_ns < CHAIN_NS / 5);
    }
}

static void host_time_is_split_at_a_wait(void **state)
{
    const struct trace_node *node = find_node(*state, 24);

    assert_near(node->host_before_wait_ns, 100000, 5000);
    assert_near(node->host_ns, node->host_before_wait_ns, 5000);
}

static void neither_a_copy_on_the_device_nor_a_graph_node_is_a_wait(void **state)
{
    const struct trace_node *node = find_node(*state, 32);

    assert_int_equal(node[-1].kind, NODE_COPY_ON_DEVICE);
    assert_int_equal(node[-1].host_wait_node_index, NO_NODE);
    assert_int_equal(node->host_wait_node_index, NO_NODE);
}

/* For each chain of three launches, CUPTI reports 1, 2 and 3 times CHAIN_NS. */
static void the_overlap_of_dependent_launches_counts_once(void **state)
{
    for (uint32_t block_count = 41; block_count <= 46; block_count++) {
        const struct trace_node *node = find_node(*state, block_count);

        assert_near(node->measured_ns, CHAIN_NS, CHAIN_TOLERANCE_NS);
        assert_int_equal(node->is_programmatic, block_count != 41 && block_count != 44);
        assert_int_equal(node->shares_submit_call, block_count > 44);
        assert_int_equal(node->concurrent_ns, 0);
    }
}

static void buffers_from_a_memory_pool_have_distinct_lines(void **state)
{
    const struct trace *trace = *state;
    const struct trace_node *nodes = find_node(trace, 51);

    assert_int_not_equal(trace->launches[nodes[0].launch_index].line_accesses[0].line,
                         trace->launches[nodes[1].launch_index].line_accesses[0].line);
    /* The program's first buffer, two buffers from the memory pool, and the loop counter. */
    assert_int_equal(trace->peak_allocated_bytes, (1 << 20) + 2 * (64 << 20) + sizeof(int));
}

/* The kernel has one shared store, and one load from the other block. */
static void remote_shared_memory_loads_have_addresses(void **state)
{
    const struct trace *trace = *state;
    const struct launch *launch = find_launch(trace, 62);
    int load_count = 0;

    for (const struct memory_profile *profile = launch->memory_profiles;
         profile < launch->memory_profiles + launch->memory_profile_count; profile++)
        load_count +=
            profile->space == SPACE_SHARED &&
            trace->kernels[launch->kernel_index].code[profile->instruction_index].op == OP_LOAD;
    assert_int_equal(load_count, 1);
    assert_false(launch->has_inferred_trip_counts);
}

static void the_body_of_a_loop_node_runs_in_its_graphs_launch(void **state)
{
    const struct trace *trace = *state;
    const struct trace_node *body = find_node(trace, 71);

    assert_int_equal(body[-1].kind, NODE_COPY_TO_DEVICE);
    for (int i = 0; i < 10; i++) {
        assert_int_equal(trace->launches[body[i].launch_index].grid[0], 71 + i % 2);
        assert_false(trace->launches[body[i].launch_index].is_timing_only);
    }
    assert_int_equal(find_node(trace, 73)->host_wait_node_index, find_node_index(trace, 71) + 9);
}

static void kernels_have_their_origin_and_source_file(void **state)
{
    const struct trace *trace = *state;
    const struct kernel *kernel = &trace->kernels[find_launch(trace, 11)->kernel_index];

    assert_int_equal(kernel->module_origin, MODULE_ORIGIN_PROGRAM);
    assert_string_equal(trace->source_files[kernel->code[0].source.file_index - 1], "semantics.cu");
}

static void work_in_another_context_is_awaited_at_exit(void **state)
{
    struct timed_run run = {};
    struct error err;

    assert_true(timed_run_read(*state, unpack_records(*state, "context"), &run, &err));
    assert_int_equal(run.work_items.count, 2);
    assert_near(work_get_duration_ns(&run.work_items.items[1]), 200.0 * CHAIN_NS,
                200.0 * CHAIN_TOLERANCE_NS);
}

/* The child grid, or the graph, does the same work for each thread as launch 4. */
static void a_kernel_is_timed_with_the_work_that_it_launches(void **state)
{
    static const char *const records[] = { "device-child", "device-graph" };

    for (uint32_t i = 0; i < COUNT_OF(records); i++) {
        struct trace *trace = build_trace(unpack_records(*state, records[i]));
        const struct launch *parent = find_launch(trace, 2 + i);
        const struct launch *successor = find_launch(trace, 4);

        assert_true(parent->is_timing_only);
        assert_false(successor->is_timing_only);
        assert_in_range(parent->measured_ns, successor->measured_ns,
                        successor->measured_ns * 11 / 10);
        assert_contains(trace->notes[0], "launch from the device");
        trace_free(trace);
    }
}

/* The autotuner selected grid size 92 in the first path run and 91 in the timing run. The recovery
 * run logged the missing candidate. */
static void a_launch_missing_from_the_path_run_is_substituted_or_timed_only(void **state)
{
    const char *directory = unpack_records(*state, "autotune");
    struct trace *recovered = build_trace(directory);

    assert_int_equal(unlink(arena_printf(*state, "%s/paths-3-0.rec", directory)), 0);

    struct trace *timed_only = build_trace(directory);
    assert_int_equal(recovered->node_count, 1);
    assert_false(find_launch(recovered, 91)->is_timing_only);
    assert_int_equal(recovered->note_count, 0);
    assert_true(find_launch(timed_only, 91)->is_timing_only);
    assert_int_equal(find_launch(timed_only, 91)->measured_ns,
                     find_launch(recovered, 91)->measured_ns);
    assert_contains(timed_only->notes[0], "no later run of the program launched them");
    trace_free(recovered);
    trace_free(timed_only);
}

static void an_interval_overlaps_while_any_other_is_open(void **)
{
    struct interval intervals[] = {
        { 0, .end = 10 }, { 4, .end = 6 }, { 5, .end = 12 }, { 12, .end = 20 }, { 15, .end = 15 }
    };
    static const double expected[] = { 10 - 4, 6 - 4, 10 - 5, 0, 0 };

    intervals_compute_overlaps(intervals, COUNT_OF(intervals));
    for (size_t i = 0; i < COUNT_OF(intervals); i++)
        assert_near(intervals[i].overlap_duration, expected[i], 0);
}

int main(void)
{
    const struct CMUnitTest semantics_tests[] = {
        cmocka_unit_test(the_default_stream_waits_only_for_blocking_streams),
        cmocka_unit_test(synchronizing_a_stream_waits_for_no_other),
        cmocka_unit_test(polling_an_event_or_a_stream_is_a_wait),
        cmocka_unit_test(host_time_is_split_at_a_wait),
        cmocka_unit_test(neither_a_copy_on_the_device_nor_a_graph_node_is_a_wait),
        cmocka_unit_test(the_overlap_of_dependent_launches_counts_once),
        cmocka_unit_test(buffers_from_a_memory_pool_have_distinct_lines),
        cmocka_unit_test(remote_shared_memory_loads_have_addresses),
        cmocka_unit_test(the_body_of_a_loop_node_runs_in_its_graphs_launch),
        cmocka_unit_test(kernels_have_their_origin_and_source_file),
    };
    const struct CMUnitTest other_tests[] = {
        ARENA_TEST(work_in_another_context_is_awaited_at_exit),
        ARENA_TEST(a_kernel_is_timed_with_the_work_that_it_launches),
        ARENA_TEST(a_launch_missing_from_the_path_run_is_substituted_or_timed_only),
        cmocka_unit_test(an_interval_overlaps_while_any_other_is_open),
    };

    return cmocka_run_group_tests(semantics_tests, build_semantics_trace, free_semantics_trace) +
           cmocka_run_group_tests(other_tests, nullptr, nullptr);
}
