/* The launch filter. The captured records are of tests/traces/capture/data/concurrent.cu. */
#include "tests/fixtures/timing.h"
#include "traces/capture/postprocess/trace_builder.h"

/* The grid sizes, with 0 for a memset. */
static const char *format_grid_sizes(struct arena *arena, struct timed_run run)
{
    const char *grids = "";

    VEC_FOR_EACH (work, &run.work_items)
        if (!work->is_excluded)
            grids = arena_printf(arena, "%s%s%u", grids, *grids ? " " : "", work->record.grid[0]);
    return grids;
}

#define assert_kept_grids(state, directory, grids, ...)                                            \
    assert_string_equal(                                                                           \
        format_grid_sizes(*(state), READ_FILTERED_RUN(state, directory, __VA_ARGS__)), grids)

static const char *get_filter_error(struct arena *arena, const char *directory,
                                    struct launch_filter filter)
{
    struct timed_run run;
    struct error err;

    assert_true(launch_filter_write(directory, &filter, &err));
    assert_false(timed_run_read(arena, directory, &run, &err));
    return arena_strdup(arena, err.message);
}

#define GET_FILTER_ERROR(state, directory, ...)                                                    \
    get_filter_error(*(state), directory, (struct launch_filter){ __VA_ARGS__ })

/* Launches 15 and 16 are independent, and 16 started first in this capture. */
static void an_empty_filter_keeps_all_work_of_every_process(void **state)
{
    assert_kept_grids(
        state, unpack_records(*state, "concurrent"),
        "30 0 1 2 3 2 3 8 200 10 11 12 13 0 14 16 15 11 12 13 0 14 16 15 17 20 21 21 21", nullptr);
}

static void a_range_filter_includes_nested_ranges(void **state)
{
    const char *directory = unpack_records(*state, "concurrent");

    assert_kept_grids(state, directory, "0 1 2 3 2 3", .range_pattern = "all");
    assert_kept_grids(state, directory, "2 3 2 3", .range_pattern = "step");
    assert_kept_grids(state, directory, "3 3", .range_pattern = "all/*/backward");
    assert_kept_grids(state, directory, "21 21 21", .range_pattern = "request");
}

static void the_profiled_filter_keeps_work_between_profiler_start_and_stop(void **state)
{
    assert_kept_grids(state, unpack_records(*state, "concurrent"), "2 3 2 3",
                      .is_profiled_only = true);
}

static void a_kernel_filter_matches_demangled_names_and_excludes_memsets(void **state)
{
    const char *directory = unpack_records(*state, "concurrent");

    assert_kept_grids(state, directory, "2 2 13 13 17", .kernel_pattern = "halves");
    assert_kept_grids(state, directory, "10 12 14 16 12 14 16 20",
                      .kernel_pattern = "(float*, int)");
}

static void skip_and_max_counts_apply_to_matching_launches(void **state)
{
    const char *directory = unpack_records(*state, "concurrent");

    /* A memset is counted with the next launch. */
    assert_kept_grids(state, directory, "30", .max_count = 1);
    assert_kept_grids(state, directory, "0 1 2", .skip_count = 1, .max_count = 2);
    assert_kept_grids(state, directory, "2", .skip_count = 2, .max_count = 1);
    assert_kept_grids(state, directory, "13 17", .kernel_pattern = "halves", .skip_count = 3);
    assert_kept_grids(state, directory, "3", .range_pattern = "all", .kernel_pattern = "doubles",
                      .is_profiled_only = true, .skip_count = 1, .max_count = 100);
}

static void a_filter_that_matches_nothing_reports_the_failed_condition(void **state)
{
    const char *directory = unpack_records(*state, "concurrent");

    assert_contains(GET_FILTER_ERROR(state, directory, .device_index_plus_one = 2),
                    "launched no kernel on card 1");
    assert_contains(GET_FILTER_ERROR(state, directory, .range_pattern = "forward"),
                    "matches 'forward'; the program opened all, step, backward, request");
    assert_contains(GET_FILTER_ERROR(state, directory, .kernel_pattern = "triples"),
                    "name matches 'triples'");
    assert_contains(GET_FILTER_ERROR(state, directory, .range_pattern = "step", .skip_count = 4),
                    "skipping 4 launches leaves none of the 4");
    /* Each condition alone matches some launch, so the condition evaluated later is reported. */
    assert_contains(
        GET_FILTER_ERROR(state, directory, .range_pattern = "step", .kernel_pattern = "meets"),
        "matches 'meets'");

    struct mock_timing_run *mock = mock_run_new(*state, 0);
    SUBMIT(mock, 1);
    directory = mock_run_finish(mock);
    assert_contains(GET_FILTER_ERROR(state, directory, .is_profiled_only = true),
                    "between cudaProfilerStart()");
    assert_contains(GET_FILTER_ERROR(state, directory, .range_pattern = "step"),
                    "the program opened none");
}

static void work_is_warmed_up_if_the_same_launches_precede_it(void **state)
{
    const char *directory = unpack_records(*state, "concurrent");

    assert_true(READ_FILTERED_RUN(state, directory, .range_pattern = "step", .skip_count = 2)
                    .device.is_warmed_up);
    assert_false(READ_FILTERED_RUN(state, directory, .range_pattern = "step", .max_count = 2)
                     .device.is_warmed_up);
    assert_false(READ_FILTERED_RUN(state, directory, nullptr).device.is_warmed_up);
    /* The graph's second launch follows 9 kernels and the 6 kernels of its first launch. */
    assert_true(READ_FILTERED_RUN(state, directory, .skip_count = 9 + 6, .max_count = 6)
                    .device.is_warmed_up);
    assert_false(READ_FILTERED_RUN(state, directory, .skip_count = 9 + 6, .max_count = 5)
                     .device.is_warmed_up);
}

/* Two steps, each with the same launch on both devices. */
static void only_launches_on_the_same_device_count_as_warm_up(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    for (uint32_t i = 0; i < 4; i++)
        SUBMIT(mock, 7, .device_id = i % 2);

    const char *directory = mock_run_finish(mock);
    assert_false(READ_FILTERED_RUN(state, directory, .device_index_plus_one = 2, .max_count = 1)
                     .device.is_warmed_up);
    assert_true(READ_FILTERED_RUN(state, directory, .device_index_plus_one = 2, .skip_count = 1)
                    .device.is_warmed_up);
}

static void work_on_other_devices_is_excluded(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    SUBMIT(mock, 0, .device_id = 0);
    SUBMIT(mock, 1, .device_id = 1);
    SUBMIT(mock, 2, .device_id = 0);
    SUBMIT(mock, 3, .device_id = 1);
    mock_run_finish(mock);
    mock = mock_run_new(*state, 1);
    SUBMIT(mock, 4, .device_id = 0);

    const char *directory = mock_run_finish(mock);
    const struct timed_run default_run = READ_FILTERED_RUN(state, directory, nullptr);
    assert_string_equal(format_grid_sizes(*state, default_run), "1 3");
    assert_string_equal(default_run.device.name, "Small");
    assert_int_equal(default_run.device.granted_sm_count, 108);
    assert_int_equal(default_run.other_device_launch_count, 2);

    const struct timed_run filtered_run =
        READ_FILTERED_RUN(state, directory, .device_index_plus_one = 1);
    assert_string_equal(format_grid_sizes(*state, filtered_run), "0 2 4");
    assert_string_equal(filtered_run.device.name, "Large");
    assert_int_equal(filtered_run.other_device_launch_count, 0);
}

/* Without a device filter, the program is confined on device 0. */
static void work_on_an_unconfined_device_is_rejected(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    SUBMIT(mock, 1, .device_id = 1);
    WRITE_RECORD(mock->file, RECORD_GRANTED_SMS, OBJECT_SPAN((int32_t){ 16 }));

    const char *directory = mock_run_finish(mock);
    assert_contains(GET_FILTER_ERROR(state, directory, nullptr), "give --device 1");
    assert_int_equal(
        READ_FILTERED_RUN(state, directory, .device_index_plus_one = 2).device.granted_sm_count,
        16);
}

static void green_contexts_of_other_sizes_are_excluded(void **state)
{
    const struct green_context_record contexts[] = { { 2, 16 }, { 3, 96 }, { 4, 16 } };
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    for (uint32_t i = 0; i < 3; i++) {
        WRITE_RECORD(mock->file, RECORD_GREEN_CONTEXT, OBJECT_SPAN(contexts[i]));
        SUBMIT(mock, contexts[i].context_id, .context_id = contexts[i].context_id);
    }
    SUBMIT(mock, 1, .context_id = 1);

    const char *directory = mock_run_finish(mock);
    const struct timed_run run = READ_FILTERED_RUN(state, directory, nullptr);
    assert_string_equal(format_grid_sizes(*state, run), "2 4");
    assert_int_equal(run.device.granted_sm_count, 16);
    assert_int_equal(run.other_partition_launch_count, 2);
    assert_int_equal(READ_FILTERED_RUN(state, directory, .skip_count = 1).device.granted_sm_count,
                     96);
    assert_int_equal(READ_FILTERED_RUN(state, directory, .skip_count = 3).device.granted_sm_count,
                     132);
}

/* The child launches 1 kernel. The parent launches 8, then a graph of 6 twice, then 5. */
static void every_launch_keeps_its_cluster_size_and_cooperative_flag(void **state)
{
    struct error err;
    struct trace *trace =
        trace_builder_build_from_directory(unpack_records(*state, "concurrent"), &err);
    int launch_count = 0;

    assert_non_null(trace);
    assert_int_equal(trace->note_count, 0);
    for (const struct trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++) {
        if (node->kind != NODE_LAUNCH)
            continue;

        const struct launch *launch = &trace->launches[node->launch_index];
        assert_int_equal(launch->blocks_per_cluster, launch->grid[0] == 8 ? 4 : 0);
        assert_int_equal(launch->is_cooperative, launch->grid[0] == 200);
        launch_count++;
    }
    assert_int_equal(launch_count, 1 + 8 + 2 * 6 + 5);
    trace_free(trace);
}

/* CUPTI reports zero timestamps for a kernel that faulted. */
static void an_invalid_work_record_is_rejected(void **state)
{
    for (uint32_t faulted = 0; faulted < 2; faulted++) {
        const struct work_record work = { !faulted, 9, .grid = { 6, 1, 1 }, .block = { 1, 1, 1 } };
        struct mock_timing_run *mock = mock_run_new(*state, 0);

        WRITE_RECORD(mock->file, RECORD_WORK, OBJECT_SPAN(work), span_from_string("f"));
        WRITE_RECORD(mock->file, RECORD_WORK_DETAIL,
                     OBJECT_SPAN((struct work_detail){ .cluster[0] = 4 - faulted }));
        assert_contains(GET_FILTER_ERROR(state, mock_run_finish(mock), nullptr),
                        "no complete record of f");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(an_empty_filter_keeps_all_work_of_every_process),
        ARENA_TEST(a_range_filter_includes_nested_ranges),
        ARENA_TEST(the_profiled_filter_keeps_work_between_profiler_start_and_stop),
        ARENA_TEST(a_kernel_filter_matches_demangled_names_and_excludes_memsets),
        ARENA_TEST(skip_and_max_counts_apply_to_matching_launches),
        ARENA_TEST(a_filter_that_matches_nothing_reports_the_failed_condition),
        ARENA_TEST(work_is_warmed_up_if_the_same_launches_precede_it),
        ARENA_TEST(only_launches_on_the_same_device_count_as_warm_up),
        ARENA_TEST(work_on_other_devices_is_excluded),
        ARENA_TEST(work_on_an_unconfined_device_is_rejected),
        ARENA_TEST(green_contexts_of_other_sizes_are_excluded),
        ARENA_TEST(every_launch_keeps_its_cluster_size_and_cooperative_flag),
        ARENA_TEST(an_invalid_work_record_is_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
