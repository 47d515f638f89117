/* The assignment of NVTX ranges to launches, copies and memsets. */
#include "tests/fixtures/timing.h"

static const char *get_range_path(const struct trace *trace, uint32_t block_count)
{
    return trace_format_range_paths(trace->arena,
                                    trace)[find_node_by_grid(trace, block_count, 0)->range_number];
}

static void recorded_ranges_nest_and_a_worker_thread_inherits_them(void **state)
{
    const struct trace *trace =
        BUILD_TIMELINE(state, unpack_records(*state, "concurrent"), nullptr);

    assert_string_equal(get_range_path(trace, 30), "");
    /* "all" was opened before CUDA started. */
    assert_string_equal(get_range_path(trace, 1), "all");
    assert_string_equal(get_range_path(trace, 2), "all/step");
    assert_string_equal(get_range_path(trace, 3), "all/step/backward");
    assert_string_equal(get_range_path(trace, 8), "");
    assert_string_equal(get_range_path(trace, 20), "");
    assert_string_equal(get_range_path(trace, 21), "request");
    assert_int_equal(trace->range_count, 4);
}

static void only_ranges_around_kept_work_are_stored(void **state)
{
    const char *directory = unpack_records(*state, "concurrent");
    const struct trace *trace = BUILD_TIMELINE(state, directory, .range_pattern = "request");

    assert_int_equal(trace->range_count, 1);
    assert_string_equal(get_range_path(trace, 21), "request");
    assert_int_equal(BUILD_TIMELINE(state, directory, .range_pattern = "backward")->range_count, 3);
}

static void only_a_library_range_of_a_worker_nests_in_the_main_threads_range(void **state)
{
    enum { MAIN = 5, WORKER = 6 };
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    mock_run_open_range(mock, MARK_RANGE, MAIN, "step");

    const uint32_t gemm_range = mock_run_open_range(mock, MARK_LIBRARY_RANGE, WORKER, "gemm");
    SUBMIT(mock, 1, .thread_id = WORKER);
    SUBMIT(mock, 2, .thread_id = MAIN);
    mock_run_close_range(mock, gemm_range);
    mock_run_open_range(mock, MARK_RANGE, WORKER, "load");
    mock_run_open_range(mock, MARK_LIBRARY_RANGE, WORKER, "gemm");
    SUBMIT(mock, 3, .thread_id = WORKER);

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    assert_string_equal(get_range_path(trace, 1), "step/gemm");
    assert_string_equal(get_range_path(trace, 2), "step");
    assert_string_equal(get_range_path(trace, 3), "load/gemm");
}

static void a_library_range_does_not_determine_the_main_thread(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    mock_run_close_range(mock, mock_run_open_range(mock, MARK_LIBRARY_RANGE, 7, "init"));
    mock_run_open_range(mock, MARK_RANGE, 5, "step");
    SUBMIT(mock, 1, .thread_id = 6);
    assert_string_equal(get_range_path(BUILD_TIMELINE(state, mock_run_finish(mock), nullptr), 1),
                        "step");
}

static void ranges_may_close_in_any_order_or_never(void **state)
{
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    mock_run_close_range(mock, 99);

    const uint32_t outer = mock_run_open_range(mock, MARK_RANGE, 0, "a");
    const uint32_t inner = mock_run_open_range(mock, MARK_RANGE, 0, "b");
    mock_run_close_range(mock, outer);
    SUBMIT(mock, 1);
    mock_run_close_range(mock, inner);
    mock_run_close_range(mock, inner);
    SUBMIT(mock, 2);
    mock_run_open_range(mock, MARK_RANGE, 0, "c");
    SUBMIT(mock, 3);

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    assert_string_equal(get_range_path(trace, 1), "a/b");
    assert_string_equal(get_range_path(trace, 2), "");
    assert_string_equal(get_range_path(trace, 3), "c");
}

static void ranges_beyond_the_depth_limit_merge_into_the_deepest_range(void **state)
{
    enum { DEPTH = 1000 };
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    for (int i = 0; i < DEPTH; i++)
        mock_run_open_range(mock, MARK_RANGE, 0, "r");
    SUBMIT(mock, 1);
    for (uint32_t range = DEPTH; range > 2; range--)
        mock_run_close_range(mock, range);
    SUBMIT(mock, 2);

    const struct trace *trace = BUILD_TIMELINE(state, mock_run_finish(mock), nullptr);
    assert_int_equal(trace->range_count, MAX_RANGE_DEPTH);
    assert_int_equal(find_node_by_grid(trace, 1, 0)->range_number, MAX_RANGE_DEPTH);
    assert_string_equal(get_range_path(trace, 2), "r/r");
}

static void any_range_name_is_preserved_and_can_be_filtered(void **state)
{
    static const char *const names[] = { "%s%n", "x[0]", "a\nb\033[2J", "\xff\xfe", "<&\"'>\\" };
    struct mock_timing_run *mock = mock_run_new(*state, 0);

    for (uint32_t i = 0; i <= 5; i++) {
        const uint32_t range = mock_run_open_range(mock, MARK_RANGE, 0, i < 5 ? names[i] : "");

        SUBMIT(mock, i + 1);
        mock_run_close_range(mock, range);
    }

    const char *directory = mock_run_finish(mock);
    for (uint32_t i = 0; i < 5; i++) {
        const struct trace *trace = BUILD_TIMELINE(state, directory, .range_pattern = names[i]);

        assert_int_equal(trace->node_count, 1);
        assert_string_equal(get_range_path(trace, i + 1), names[i]);
    }
    assert_string_equal(
        get_range_path(BUILD_TIMELINE(state, directory, .range_pattern = "unnamed"), 6),
        "(unnamed)");
}

/* The path of every nested range would repeat the 1 MiB name. "é" is two bytes, so the name cannot
 * be truncated at 1,024 bytes. */
static void a_long_name_is_truncated_at_a_character_boundary(void **state)
{
    enum { BYTES = 1 << 20 };
    struct mock_timing_run *mock = mock_run_new(*state, 0);
    char *name = ARENA_NEW(*state, char, BYTES + 2);

    name[0] = 'x';
    for (int i = 0; i < BYTES; i++)
        name[1 + i] = "é"[i % 2];
    mock_run_open_range(mock, MARK_RANGE, 0, name);
    SUBMIT(mock, 1);
    assert_string_equal(get_range_path(BUILD_TIMELINE(state, mock_run_finish(mock), nullptr), 1),
                        arena_printf(*state, "%.1023s", name));
}

static void processes_share_range_names_but_not_range_stacks(void **state)
{
    const char *directory = nullptr;

    for (uint32_t process = 0; process < 2; process++) {
        struct mock_timing_run *mock = mock_run_new(*state, (int)process);

        SUBMIT(mock, 10 * process + 1);
        mock_run_open_range(mock, MARK_RANGE, 0, "step");
        mock_run_open_range(mock, MARK_PROFILER_START, 0, "");
        SUBMIT(mock, 10 * process + 2);
        directory = mock_run_finish(mock);
    }

    const struct trace *trace = BUILD_TIMELINE(state, directory, nullptr);
    assert_int_equal(trace->range_count, 1);
    assert_string_equal(get_range_path(trace, 11), "");
    assert_string_equal(get_range_path(trace, 12), "step");
    assert_int_equal(BUILD_TIMELINE(state, directory, .is_profiled_only = true)->node_count, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(recorded_ranges_nest_and_a_worker_thread_inherits_them),
        ARENA_TEST(only_ranges_around_kept_work_are_stored),
        ARENA_TEST(only_a_library_range_of_a_worker_nests_in_the_main_threads_range),
        ARENA_TEST(a_library_range_does_not_determine_the_main_thread),
        ARENA_TEST(ranges_may_close_in_any_order_or_never),
        ARENA_TEST(ranges_beyond_the_depth_limit_merge_into_the_deepest_range),
        ARENA_TEST(any_range_name_is_preserved_and_can_be_filtered),
        ARENA_TEST(a_long_name_is_truncated_at_a_character_boundary),
        ARENA_TEST(processes_share_range_names_but_not_range_stacks),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
