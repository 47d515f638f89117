/* How each command reports timing-only launches, and when it prints an error band. */
#include <string.h>

#include "output/documents/reliability.h"
#include "tests/cli_support.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

/* Joins wrapped lines. */
static const char *unwrap_text(struct arena *arena, const char *text)
{
    char *line = arena_strdup(arena, text);

    for (char *newline = line; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    return line;
}

#define TEXT(state, ...) unwrap_text(*(state), OUTPUT(state, __VA_ARGS__))

/* Replaces the kernel of `launch` by the placeholder that capture writes for a timing-only
 * launch. */
static void make_timed_only(struct trace *trace, struct launch *launch)
{
    struct kernel *kernel = &trace->kernels[launch->kernel_index];

    launch->is_timing_only = true;
    kernel->code[0] = (struct instruction){ .op = OP_BRANCH };
    kernel->instruction_count = 1;
    kernel->paths[0].steps[0] = (struct path_step){ .kind = STEP_RUN, .count = 1 };
    kernel->paths[0].step_count = 1;
}

/* Writes a capture of two launches on a full H100, of which the last `timed_only_count` have no
 * warp paths. Each has 528 blocks at 2 per SM: two waves. An empty kernel takes 0.864 us.
 *     first   602.592 us = 3 x 200.864: 75% of the measured time
 *     second  200.864 us = 0.864 + 2 waves x 100 */
static const char *write_capture(struct arena *arena, uint32_t timed_only_count)
{
    static const char shape[] = "blocks: 528\nthreads: 1024\nregisters: 16\nbody: [fp32: 500]\n";
    const char *path = get_temp_path(arena, "partial.wst");
    ws_trace *handle = open_sketch(
        arena, arena_printf(arena, "kernel: first\n%s---\nkernel: second\n%s", shape, shape));
    struct trace *trace = (struct trace *)handle;
    ws_trace *h100_capture = open_input("stream");
    ws_error err;

    trace->device = ((struct trace *)h100_capture)->device;
    trace->launches[0].measured_ns = 602592;
    trace->launches[1].measured_ns = 200864;
    for (uint32_t i = 2 - timed_only_count; i < 2; i++)
        make_timed_only(trace, &trace->launches[i]);
    if (!ws_trace_save(handle, path, &err))
        fail_msg("%s", err.message);
    ws_trace_free(handle);
    ws_trace_free(h100_capture);
    return path;
}

static void a_timed_only_launch_scales_by_its_waves(void **state)
{
    static const double wave_counts[] = { 4, 3, 2, 1 }; /* ceil(528 / (2 x SMs)) */
    const char *trace = write_capture(*state, 1);
    const struct csv_table sweep =
        CSV(state, "sweep", trace, "--sms", "66,100,132,264", "--kernel", "second");
    const struct csv_table blind = CSV(state, "run", trace, "--sms", "66", "--blind");
    const struct csv_table resized = CSV(state, "run", trace, "--blocks", "529");

    for (size_t i = 0; i < sweep.row_count; i++) {
        assert_near(csv_get_number(&sweep, i, "kernel_us"), 0.864 + 100 * wave_counts[i], 1e-3);
        assert_string_equal(csv_get_text(&sweep, i, "limiter"), "not-simulated");
        assert_near(csv_get_number(&sweep, i, "simulated_pct"), 0, 0);
    }
    assert_near(csv_get_number(&blind, 1, "kernel_us"), 400.864, 1e-3);
    assert_string_equal(csv_get_text(&blind, 1, "warp_instructions"), "");
    assert_near(csv_get_number(&resized, 1, "kernel_us"), 300.864, 1e-3);
}

static void check_commands(void **state, uint32_t timed_only_count, double expected_pct,
                           const char *expected_text)
{
    struct arena *arena = *state;
    const char *trace = write_capture(arena, timed_only_count);
    const char *label = arena_printf(arena, "%g%% simulated", expected_pct);
    const char *plot = get_temp_path(arena, "plot.svg");
    const char *page = get_temp_path(arena, "report.html");
    const char *timeline = get_temp_path(arena, "timeline.json");
    const char *const commands[][8] = {
        { "run", trace },
        { "run", trace, "--by", "kernel" },
        { "sweep", trace, "--sms", "66,132", "--plot", plot },
        { "sweep", trace, "--sms", "66,132", "--by", "kernel" },
        { "sweep", trace, trace, "--split", "--sms=64", "--plot", plot },
        { "explain", trace, "--plot", plot },
        { "explain", trace, "--to", "h200", "--plot", plot },
        { "fit", trace, "--plot", plot },
        { "fit", trace, "--by", "kernel" },
        { "amdahl", trace, "--plot", plot },
    };

    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *arguments[10] = {};
        size_t count = 0;

        for (; commands[i][count]; count++)
            arguments[count] = commands[i][count];

        const char *text = unwrap_text(arena, get_output(run_warpstep(arena, arguments)));
        assert_contains(text, expected_text);
        assert_null(strstr(text, "nan"));
        assert_true(expected_pct == 100 || !strstr(text, "of such predictions"));
        if (arguments[count - 1] == plot)
            assert_contains(read_well_formed_svg(arena, plot), label);

        arguments[count] = "--format=csv";
        const struct csv_table csv = csv_read(arena, get_output(run_warpstep(arena, arguments)));
        for (size_t row = 0; row < csv.row_count; row++)
            assert_near(csv_get_number(&csv, row, "simulated_pct"), expected_pct, 0);
    }
    assert_contains(TEXT(state, "timeline", trace, "-o", timeline), expected_text);
    assert_contains(read_file_text(arena, timeline), label);
    OUTPUT(state, "report", trace, "--sms", "66,132", "--blocks", "1,528", "-o", page);
    assert_contains(read_file_text(arena, page), expected_text);
}

static void every_command_states_the_simulated_fraction(void **state)
{
    check_commands(state, 0, 100, "trace is simulated.");
    check_commands(state, 1, 75, "75% of the measured kernel time");
    check_commands(state, 2, 0, " 0% of the measured kernel time");
}

static void validate_states_the_simulated_fraction(void **state)
{
    const char *trace = write_capture(*state, 1);
    const char *table = write_temp_file(*state, "times.csv", "sms,blocks,time_us\n66,528,1600\n");
    const char *database = get_temp_path(*state, "times.db");

    OUTPUT(state, "import", table, "--db", database, "--name", "partial", "--card", "h100");

    const struct csv_table csv = CSV(state, "validate", trace, "--db", database);
    assert_near(csv_get_number(&csv, 0, "simulated_pct"), 75, 0);
    assert_contains(TEXT(state, "validate", trace, "--db", database), "75% of the measured");
}

static void explain_has_no_metrics_for_a_timed_only_launch(void **state)
{
    const struct csv_table csv = CSV(state, "explain", write_capture(*state, 1));

    /* The rows are the program, `first` and `second`. */
    assert_string_equal(csv_get_text(&csv, 0, "gops"), csv_get_text(&csv, 1, "gops"));
    assert_string_equal(csv_get_text(&csv, 0, "busy_fp32_pct"),
                        csv_get_text(&csv, 1, "busy_fp32_pct"));
    assert_string_equal(csv_get_text(&csv, 2, "verdict"), "not-simulated");
    assert_string_equal(csv_get_text(&csv, 2, "dram_bytes"), "");
    assert_string_equal(csv_get_text(&csv, 2, "cycles_issue_pct"), "");
    assert_string_equal(csv_get_text(&csv, 2, "gain_clock"), "");
    assert_near(csv_get_number(&csv, 2, "gain_sms"), 200.864 / 100.864, 1e-4);
    assert_contains(TEXT(state, "explain", write_capture(*state, 2)), "partial has no verdict");
}

static void the_percentage_is_never_rounded_up(void **)
{
    assert_near(reliability_round_pct(0.9996), 99.96, 0);
    assert_near(reliability_round_pct(0.99996), 99.99, 0);
    assert_near(reliability_round_pct(1 - 1e-15), 99.99, 0);
    assert_near(reliability_round_pct(0.29), 29, 0);
    assert_near(reliability_round_pct(1), 100, 0);
}

static void a_sketch_has_no_simulated_fraction(void **state)
{
    const struct csv_table csv = CSV(state, "run", "sketch-stream");

    assert_string_equal(csv_get_text(&csv, 0, "simulated_pct"), "");
    assert_null(strstr(OUTPUT(state, "run", "sketch-stream"), "simulated"));
}

static void an_error_band_applies_to_kernel_time_and_never_to_total_time(void **state)
{
    const char *trace = write_capture(*state, 0);
    const char *timeline = get_temp_path(*state, "timeline.json");
    const struct csv_table run = CSV(state, "run", trace);
    const struct csv_table explain = CSV(state, "explain", trace);
    const struct csv_table fit = CSV(state, "fit", trace, "--time", "total");
    const char *const totals[] = {
        TEXT(state, "amdahl", trace),
        TEXT(state, "timeline", trace, "-o", timeline),
        TEXT(state, "fit", trace, "--time", "total"),
        TEXT(state, "explain", trace, "--time", "total"),
        TEXT(state, "sweep", trace, "--sms", "64", "--time", "total"),
        TEXT(state, "sweep", trace, trace, "--split", "--sms", "64", "--time", "total"),
    };

    /* 602.592 + 200.864 us */
    assert_contains(TEXT(state, "run", trace), "Error band of the kernel time (803 us) only");
    assert_near(csv_get_number(&run, 0, "program_kernel_us"), 803.456, 1e-3);
    assert_true(csv_get_number(&explain, 0, "error_pct") > 0);
    assert_string_equal(csv_get_text(&explain, 1, "error_pct"), "");
    assert_string_equal(csv_get_text(&fit, 0, "error_pct"), "");
    for (size_t i = 0; i < sizeof totals / sizeof *totals; i++)
        assert_null(strstr(totals[i], "of such predictions"));
    assert_contains(TEXT(state, "run", "stream", "--blind"), "Error band of the kernel time (");
    assert_contains(TEXT(state, "run", "three-streams"), "Error band of the summed kernel time (");
}

static void the_bundled_bands_cover_only_the_measured_sm_counts(void **state)
{
    assert_contains(TEXT(state, "sweep", "stream", "--sms", "1,8,132,264"),
                    "does not cover 2 points outside 8 to 132 SMs");
    assert_null(strstr(OUTPUT(state, "run", "stream", "--sms", "1"), "band of"));
    assert_null(strstr(OUTPUT(state, "run", "stream", "--card", "h100-1g.10gb"), "band of"));
}

static void a_complete_version_1_capture_has_a_band_and_no_notes(void **state)
{
    const struct process_result result =
        WARPSTEP(state, "run", "tests/version_0_1_0/two-streams.wst");

    assert_contains(unwrap_text(*state, get_output(result)), "Error band of");
    assert_string_equal(result.stderr_text, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_timed_only_launch_scales_by_its_waves),
        ARENA_TEST(every_command_states_the_simulated_fraction),
        ARENA_TEST(validate_states_the_simulated_fraction),
        ARENA_TEST(explain_has_no_metrics_for_a_timed_only_launch),
        cmocka_unit_test(the_percentage_is_never_rounded_up),
        ARENA_TEST(a_sketch_has_no_simulated_fraction),
        ARENA_TEST(an_error_band_applies_to_kernel_time_and_never_to_total_time),
        ARENA_TEST(the_bundled_bands_cover_only_the_measured_sm_counts),
        ARENA_TEST(a_complete_version_1_capture_has_a_band_and_no_notes),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
