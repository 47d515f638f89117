/* Invalid input gives one error message and exit status 1, and leaves existing files unchanged. */
#include <fcntl.h>
#include <unistd.h>
#include <warpstep/warpstep.h>

#include "tests/cli_support.h"

static void assert_input_refused(void **state, const char *input, const char *card,
                                 const char *substring)
{
    const char *plot = write_temp_file(*state, "plot.svg", "<svg>an older plot</svg>");

    assert_refused(WARPSTEP(state, "run", input, "--card", card), 1, substring);

    const struct process_result result =
        WARPSTEP(state, "sweep", input, "--card", card, "--sms", "1..8", "--plot", plot);
    assert_refused(result, 1, substring);
    assert_int_equal(count_occurrences(result.stderr_text, "\n"), 1);
    assert_string_equal(read_file_text(*state, plot), "<svg>an older plot</svg>");
}

static void a_yaml_error_reports_its_line(void **state)
{
    assert_input_refused(state, write_temp_file(*state, "a b.yaml", "kernel: k\nblocks: [1\n"),
                         "h100", "a b.yaml:");
    assert_input_refused(state,
                         write_temp_file(*state, "c.yaml",
                                         "kernel: k\nblocks: 13x2\nthreads: 32\nbody: [fp32: 1]\n"),
                         "h100", "c.yaml:2:");
}

static void a_truncated_trace_is_rejected(void **state)
{
    const char *path = get_temp_path(*state, "cut short.wst");
    ws_error err;
    ws_trace *trace = ws_trace_open("stairs", &err);

    assert_true(trace && ws_trace_save(trace, path, &err));
    ws_trace_free(trace);
    assert_contains(OUTPUT(state, "run", path), "cut short takes ");
    assert_int_equal(truncate(path, 1500), 0);
    assert_input_refused(state, path, "h100", "cut short.wst");
}

static void unrecognized_and_missing_files_are_rejected(void **state)
{
    assert_input_refused(state, write_temp_file(*state, "image.wst", "\x89PNG\r\n\x1a\n"), "h100",
                         "image.wst");
    assert_input_refused(state, write_temp_file(*state, "empty.wst", ""), "h100", "empty.wst");
    assert_input_refused(state, get_temp_path(*state, "absent.wst"), "h100", "absent.wst");
}

static void unknown_cards_and_keys_are_reported(void **state)
{
    assert_input_refused(state, "stairs", "voodoo2", "voodoo2");
    assert_refused(WARPSTEP(state, "cards", "voodoo2"), 1, "voodoo2");
    assert_refused(WARPSTEP(state, "run", "stairs", "--set", "sm.colour=3"), 1, "colour");
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--vary", "sm.clock_mhz=900,fast"), 1,
                   "fast");
    assert_refused(WARPSTEP(state, "run", "stairs", "--kernel", "lifts"), 1, "lifts");
}

static void an_oversized_block_reports_the_exceeded_limit(void **state)
{
    const char *sketch = write_temp_file(*state, "wide.yaml",
                                         "kernel: k\nblocks: 1\nthreads: 1024\nbody: [fp32: 1]\n");

    assert_input_refused(state, sketch, "8800gtx", "512");
    assert_refused(WARPSTEP(state, "occupancy", "--card", "8800gtx", "--threads", "1024"), 1,
                   "512");
}

static void a_sweep_reports_the_first_failed_point(void **state)
{
    assert_refused(
        WARPSTEP(state, "sweep", "stairs", "sketch-stream", "--sms", "1,2", "--kernel", "stairs"),
        1, "2 of 4 points have no result; the first is sketch-stream at 1 SM: ");
}

static void a_plot_requires_a_distinct_writable_path(void **state)
{
    const char *sketch = write_chain_sketch(*state, "chain.yaml", "k");
    const char *before = read_file_text(*state, sketch);

    assert_refused(WARPSTEP(state, "sweep", sketch, "--plot", sketch), 1, "also an input");
    assert_string_equal(read_file_text(*state, sketch), before);
    assert_refused(
        WARPSTEP(state, "sweep", sketch, "--plot", get_temp_path(*state, "absent/p.svg")), 1,
        "absent/p.svg");
}

static void an_output_path_with_another_formats_extension_is_rejected(void **state)
{
    const char *trace = write_temp_file(*state, "first.wst", "a trace");

    assert_refused(WARPSTEP(state, "sweep", "--plot", trace, "stairs"), 2, "ends in .svg");
    assert_refused(WARPSTEP(state, "report", "-o", trace, "stairs"), 2, "ends in .html");
    assert_refused(WARPSTEP(state, "timeline", "-o", trace, "stairs"), 2, "ends in .json");
    assert_string_equal(read_file_text(*state, trace), "a trace");
    assert_refused(WARPSTEP(state, "cards", "t4", "--plot", get_temp_path(*state, "p.PNG")), 2,
                   "not a .PNG file");
}

static void a_failed_write_is_an_error(void **state)
{
    const int full = open("/dev/full", O_WRONLY | O_CLOEXEC);
    int pipe_fds[2];

    assert_refused(run_warpstep_redirected(*state, full, ARGUMENTS("cards")), 1, "standard output");
    close(full);

    assert_int_equal(pipe2(pipe_fds, O_CLOEXEC), 0);
    close(pipe_fds[0]);
    assert_int_equal(run_warpstep_redirected(*state, pipe_fds[1], ARGUMENTS("cards")).exit_status,
                     1);
    close(pipe_fds[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_yaml_error_reports_its_line),
        ARENA_TEST(a_truncated_trace_is_rejected),
        ARENA_TEST(unrecognized_and_missing_files_are_rejected),
        ARENA_TEST(unknown_cards_and_keys_are_reported),
        ARENA_TEST(an_oversized_block_reports_the_exceeded_limit),
        ARENA_TEST(a_sweep_reports_the_first_failed_point),
        ARENA_TEST(a_plot_requires_a_distinct_writable_path),
        ARENA_TEST(an_output_path_with_another_formats_extension_is_rejected),
        ARENA_TEST(a_failed_write_is_an_error),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
