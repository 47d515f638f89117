/* The waits, host time and peak memory that capture derives from a timing run's calls. The records
 * are synthetic, with times in microseconds. Tests identify a launch by its grid size. */
#include "base/arithmetic.h"
#include "tests/fixtures/timing.h"
#include "traces/capture/postprocess/host_calls.h"

enum { NS_PER_US = 1000, MAIN_THREAD = 1, OTHER_THREAD = 2 };

static uint32_t add_call(struct mock_timing_run *mock, enum call_kind kind, uint64_t start_us,
                         uint64_t end_us)
{
    const bool is_interval = kind == CALL_PROFILING_OVERHEAD || kind == CALL_MODULE_LOAD;
    const struct call_record call = { start_us * NS_PER_US, end_us * NS_PER_US,
                                      is_interval ? 0 : ++mock->last_correlation_id, kind };

    WRITE_RECORD(mock->file, RECORD_CALL, OBJECT_SPAN(call));
    return call.correlation_id;
}

static void switch_thread(struct mock_timing_run *mock, uint32_t thread)
{
    WRITE_RECORD(mock->file, RECORD_THREAD, OBJECT_SPAN(thread));
}

/* Adds work that the last call submitted. */
static void add_work(struct mock_timing_run *mock, struct work_record work, uint64_t start_us,
                     uint64_t end_us)
{
    work.start_ns = start_us * NS_PER_US;
    work.end_ns = end_us * NS_PER_US;
    work.correlation_id = mock->last_correlation_id;
    work.grid[1] = work.grid[2] = work.block[0] = work.block[1] = work.block[2] = 1;
    WRITE_RECORD(mock->file, RECORD_WORK, OBJECT_SPAN(work), span_from_string("_Z1fv"));
}

/* The call takes 5 us, and the kernel starts when the call returns. */
static void add_launch(struct mock_timing_run *mock, uint32_t block_count, uint64_t call_us,
                       uint64_t end_us)
{
    add_call(mock, CALL_SUBMISSION, call_us, call_us + 5);
    add_work(mock, (struct work_record){ .grid[0] = block_count, .stream_id = 1 }, call_us + 5,
             end_us);
}

static void add_stream_call(struct mock_timing_run *mock, enum call_kind kind, uint64_t start_us,
                            uint64_t end_us)
{
    const struct synchronization_record scope = { add_call(mock, kind, start_us, end_us),
                                                  SCOPE_STREAM, 1 };

    WRITE_RECORD(mock->file, RECORD_SYNCHRONIZATION, OBJECT_SPAN(scope));
}

static struct mock_timing_run *create_mock_run(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    switch_thread(mock, MAIN_THREAD);
    return mock;
}

static const struct trace_node *finish_run_and_find_node(void **state, struct mock_timing_run *mock,
                                                         uint32_t block_count)
{
    return find_node_by_grid(BUILD_TIMELINE(state, mock_run_finish(mock), nullptr), block_count, 0);
}

static void call_names_are_classified_without_prefix_and_version_suffix(void **)
{
    static const struct {
        const char *name;
        enum call_kind kind;
    } cases[] = {
        { "cudaGraphAddMemcpyNode_v10000", CALL_UNTRACED },
        { "cudaGraphExecMemcpyNodeSetParams_v10020", CALL_UNTRACED },
        { "cudaGraphAddMemFreeNode_v11040", CALL_UNTRACED },
        { "cudaFreeAsync_v11020", CALL_UNTRACED },
        { "cuMemFreeAsync_ptsz", CALL_UNTRACED },
        { "cudaGetDevice_v3020", CALL_UNTRACED },
        { "", CALL_UNTRACED },
        { "cudaMemcpy_ptds_v7000", CALL_BLOCKING_COPY },
        { "cuMemcpyDtoH_v2", CALL_BLOCKING_COPY },
        { "cuMemcpyDtoHAsync_v2", CALL_SUBMISSION },
        { "cudaMemset_v3020", CALL_SUBMISSION },
        { "__cudaLaunchKernel_v13000", CALL_SUBMISSION },
        { "cuGraphLaunch", CALL_SUBMISSION },
        { "cudaFree_v3020", CALL_RELEASE },
        { "cuCtxSynchronize_v2", CALL_SYNCHRONIZATION },
        { "cudaStreamQuery_ptsz_v7000", CALL_QUERY },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(call_classify_name(cases[i].name), cases[i].kind);
}

/* Host time is 30 us before the loop, 25 - 5 us of polling delay after the kernel's end, and 10 us
 * after the loop. */
static void a_polling_loop_is_a_host_wait(void **state)
{
    struct mock_timing_run *mock = create_mock_run(state);

    add_launch(mock, 1, 10, 1000);
    for (uint64_t us = 45; us < 1000; us += 50)
        add_stream_call(mock, CALL_PENDING_QUERY, us, us + 1);
    add_stream_call(mock, CALL_QUERY, 1024, 1025);
    add_launch(mock, 2, 1035, 1050);

    const struct trace_node *node = finish_run_and_find_node(state, mock, 2);
    assert_int_equal(node->host_wait_node_index, 0);
    assert_int_equal(node->host_before_wait_ns, 30 * NS_PER_US);
    assert_int_equal(node->host_ns, (30 + 20 + 10) * NS_PER_US);
}

/* A caching allocator queries in this way whether a buffer is free. */
static void isolated_queries_are_not_host_waits(void **state)
{
    struct mock_timing_run *mock = create_mock_run(state);

    add_launch(mock, 1, 10, 100);
    add_stream_call(mock, CALL_PENDING_QUERY, 20, 21);
    add_launch(mock, 2, 95, 110);
    add_stream_call(mock, CALL_QUERY, 120, 121);
    add_launch(mock, 3, 150, 160);

    const struct trace_node *node = finish_run_and_find_node(state, mock, 3);
    assert_int_equal(node->host_wait_node_index, NO_NODE);
    assert_int_equal(node->host_ns, 50 * NS_PER_US);
}

static void a_thread_that_only_polls_blocks_no_other_thread(void **state)
{
    struct mock_timing_run *mock = create_mock_run(state);

    add_launch(mock, 1, 10, 100);
    switch_thread(mock, OTHER_THREAD);
    add_stream_call(mock, CALL_PENDING_QUERY, 20, 21);
    add_stream_call(mock, CALL_QUERY, 120, 121);
    add_call(mock, CALL_PROFILING_OVERHEAD, 130, 140);
    switch_thread(mock, MAIN_THREAD);
    add_launch(mock, 2, 150, 160);

    const struct trace_node *node = finish_run_and_find_node(state, mock, 2);
    assert_int_equal(node->host_wait_node_index, NO_NODE);
    assert_int_equal(node->host_ns, 135 * NS_PER_US);
}

static int32_t find_wait_after_copy(void **state, enum call_kind kind, struct work_record copy,
                                    uint64_t copy_start_us)
{
    struct mock_timing_run *mock = create_mock_run(state);

    add_launch(mock, 1, 10, 20);
    add_call(mock, kind, 30, 50);
    copy.stream_id = 1;
    add_work(mock, copy, copy_start_us, copy_start_us + 5);
    add_launch(mock, 2, 70, 80);
    return finish_run_and_find_node(state, mock, 2)->host_wait_node_index;
}

static void only_host_device_copies_block_the_host(void **state)
{
    const struct work_record pageable = { .kind = NODE_COPY_TO_DEVICE, .is_pageable = 1 };

    assert_int_equal(find_wait_after_copy(state, CALL_BLOCKING_COPY,
                                          (struct work_record){ .kind = NODE_COPY_ON_DEVICE }, 40),
                     NO_NODE);
    assert_int_equal(find_wait_after_copy(state, CALL_BLOCKING_COPY,
                                          (struct work_record){ .kind = NODE_COPY_TO_PEER }, 40),
                     NO_NODE);
    assert_int_equal(find_wait_after_copy(state, CALL_BLOCKING_COPY,
                                          (struct work_record){ .kind = NODE_COPY_TO_HOST }, 40),
                     1);
    assert_int_equal(find_wait_after_copy(state, CALL_SUBMISSION,
                                          (struct work_record){ .kind = NODE_COPY_TO_HOST }, 40),
                     NO_NODE);
    assert_int_equal(find_wait_after_copy(state, CALL_SUBMISSION, pageable, 40), 1);
    assert_int_equal(find_wait_after_copy(state, CALL_SUBMISSION, pageable, 60), NO_NODE);
}

/* Of the 85 us between the calls, 30 us are profiling overhead. The second call loads a module for
 * 40 us, of which 15 us are profiling overhead. */
static void host_time_excludes_profiling_overhead_and_includes_module_loading(void **state)
{
    struct mock_timing_run *mock = create_mock_run(state);

    add_launch(mock, 1, 10, 20);
    add_call(mock, CALL_PROFILING_OVERHEAD, 40, 70);
    add_call(mock, CALL_SUBMISSION, 100, 200);
    add_work(mock, (struct work_record){ .grid[0] = 2, .stream_id = 1 }, 200, 210);
    add_call(mock, CALL_PROFILING_OVERHEAD, 102, 108);
    add_call(mock, CALL_MODULE_LOAD, 110, 150);
    add_call(mock, CALL_PROFILING_OVERHEAD, 120, 135);
    assert_int_equal(finish_run_and_find_node(state, mock, 2)->host_ns,
                     (85 - 30 + 40 - 15) * NS_PER_US);
}

/* Ten launches of 1 us, with 20 us between calls. */
static struct mock_timing_run *create_host_bound_run(void **state)
{
    struct mock_timing_run *mock = create_mock_run(state);

    for (uint64_t i = 1; i <= 10; i++)
        add_launch(mock, i, 25 * i, 25 * i + 6);
    return mock;
}

/* The host run has two extra launches in its setup, then gaps of 12 us, and a final gap of 7 us. */
static void gaps_are_taken_from_the_host_run(void **state)
{
    const char *directory = mock_run_finish(create_host_bound_run(state));
    struct mock_timing_run host_run = { .arena = *state,
                                        .file = fopen(get_temp_path(*state, "host-0.rec"), "w") };

    assert_non_null(host_run.file);
    add_call(&host_run, CALL_SUBMISSION, 1, 2);
    add_call(&host_run, CALL_SUBMISSION, 3, 4);
    for (uint64_t i = 0; i < 9; i++)
        add_call(&host_run, CALL_SUBMISSION, 100 + 15 * i, 103 + 15 * i);
    add_call(&host_run, CALL_SUBMISSION, 230, 233);
    mock_run_finish(&host_run);

    const struct trace *trace = BUILD_TIMELINE(state, directory, nullptr);
    for (uint32_t i = 1; i < 9; i++)
        assert_int_equal(trace->nodes[i].host_ns, 12 * NS_PER_US);
    assert_int_equal(trace->nodes[9].host_ns, 7 * NS_PER_US);

    /* Ten of the host run's twelve calls took 3 us. */
    const struct timed_run run = READ_FILTERED_RUN(state, directory, nullptr);
    assert_int_equal(host_calls_compute_launch_call_ns(&run), 3 * NS_PER_US);
}

/* The host run makes an eleventh launch, a second after its tenth. */
static void a_gap_of_other_code_is_not_taken_from_the_host_run(void **state)
{
    const char *directory = mock_run_finish(create_host_bound_run(state));
    struct mock_timing_run host_run = { .arena = *state,
                                        .file = fopen(get_temp_path(*state, "host-0.rec"), "w") };

    assert_non_null(host_run.file);
    for (uint64_t i = 0; i < 10; i++)
        add_call(&host_run, CALL_SUBMISSION, 100 + 15 * i, 103 + 15 * i);
    add_call(&host_run, CALL_SUBMISSION, 1000000, 1000003);
    mock_run_finish(&host_run);

    const struct trace *trace = BUILD_TIMELINE(state, directory, nullptr);
    assert_int_equal(trace->nodes[8].host_ns, 12 * NS_PER_US);
    assert_int_equal(trace->nodes[9].host_ns, 20 * NS_PER_US);
}

static void only_a_host_bound_program_needs_a_host_run(void **state)
{
    struct timed_run run =
        READ_FILTERED_RUN(state, mock_run_finish(create_host_bound_run(state)), nullptr);

    assert_true(host_calls_need_host_run(&run));

    struct mock_timing_run *mock = create_mock_run(state);
    for (uint64_t i = 1; i <= 10; i++)
        add_launch(mock, i, 1000 * i, 1000 * i + 1000);
    run = READ_FILTERED_RUN(state, mock_run_finish(mock), nullptr);
    assert_false(host_calls_need_host_run(&run));
}

/* On a device of 1,000 bytes: allocates 100 bytes, optionally queries the free memory at 20 us,
 * allocates pool_bytes, frees 50 bytes and allocates 30. */
static int64_t compute_peak_bytes(void **state, bool queries_memory, int64_t pool_bytes)
{
    const struct allocation_record allocations[] = { { 50000, 30, 0 },
                                                     { 10000, 100, 0 },
                                                     { 30000, pool_bytes, 0 },
                                                     { 40000, -50, 0 },
                                                     { 35000, 999, .device_id = 1 } };
    struct mock_timing_run *mock = create_mock_run(state);

    WRITE_RECORD(mock->file, RECORD_DEVICE_MEMORY,
                 OBJECT_SPAN(((struct device_memory_record){ 0, 1000 })));
    for (size_t i = 0; i < COUNT_OF(allocations); i++)
        WRITE_RECORD(mock->file, RECORD_ALLOCATION, OBJECT_SPAN(allocations[i]));
    if (queries_memory)
        add_call(mock, CALL_MEMORY_QUERY, 20, 21);
    add_launch(mock, 1, 60, 70);
    return READ_FILTERED_RUN(state, mock_run_finish(mock), nullptr).peak_allocated_bytes;
}

static void a_memory_pool_sized_to_the_device_is_excluded_from_the_peak(void **state)
{
    assert_int_equal(compute_peak_bytes(state, false, 750), 850);
    assert_int_equal(compute_peak_bytes(state, true, 200), 300);
    assert_int_equal(compute_peak_bytes(state, true, 750), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(call_names_are_classified_without_prefix_and_version_suffix),
        ARENA_TEST(a_polling_loop_is_a_host_wait),
        ARENA_TEST(isolated_queries_are_not_host_waits),
        ARENA_TEST(a_thread_that_only_polls_blocks_no_other_thread),
        ARENA_TEST(only_host_device_copies_block_the_host),
        ARENA_TEST(host_time_excludes_profiling_overhead_and_includes_module_loading),
        ARENA_TEST(gaps_are_taken_from_the_host_run),
        ARENA_TEST(a_gap_of_other_code_is_not_taken_from_the_host_run),
        ARENA_TEST(only_a_host_bound_program_needs_a_host_run),
        ARENA_TEST(a_memory_pool_sized_to_the_device_is_excluded_from_the_peak),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
