/* `capture` and `measure` without a GPU: the driver and the tools are mocks, and the program is a
 * script that copies captured records to where the injected libraries would write them. */
#include <signal.h>
#include <unistd.h>

#include "tests/cli_support.h"
#include "tests/fixtures/machine.h"
#include "traces/format/wst.h"
#include "traces/trace.h"

static int machine_setup(void **state)
{
    arena_setup(state);
    return create_mock_machine(*state, "features");
}

/* The script executes first_command in run run_number, which is 0 for the timing run. */
static const char *write_program_script(struct arena *arena, int run_number,
                                        const char *first_command)
{
    return write_shell_script(
        arena, "app",
        arena_printf(arena,
                     "echo \"run $WARPSTEP_RUN\"\n"
                     "if [ \"$WARPSTEP_RUN\" = %d ]; then %s; fi\n"
                     "cd \"$here/features\" || exit\n"
                     "case $WARPSTEP_RUN in\n"
                     "0) cp timing-0.rec ./*.cubin \"$WARPSTEP_RECORDS\" ;;\n"
                     "*) cp \"paths-$WARPSTEP_RUN-0.rec\" \"$WARPSTEP_RECORDS\" ;;\n"
                     "esac",
                     run_number, first_command));
}

static void assert_no_temporary_directory(struct arena *arena)
{
    assert_int_equal(rmdir(get_temp_path(arena, "tmp")), 0);
    assert_int_equal(mkdir(get_temp_path(arena, "tmp"), 0700), 0);
}

/* One block of `lone_block` differs from all blocks that the first path run logged. */
static void a_capture_runs_three_times_and_prints_only_the_first_output(void **state)
{
    const char *live = get_temp_path(*state, "live.wst");
    const char *rebuilt = get_temp_path(*state, "again.wst");
    const char *kept = get_temp_path(*state, "kept");

    assert_string_equal(OUTPUT(state, "capture", "-o", live, "--keep-records", kept, "--",
                               write_program_script(*state, 0, "true")),
                        "run 0\n");
    assert_no_temporary_directory(*state);
    assert_int_equal(access(get_temp_path(*state, "kept/paths-2-0.rec"), F_OK), 0);
    OUTPUT(state, "capture", "-o", rebuilt, "--from-records", kept);
    assert_same_file(*state, live, rebuilt);
}

static void a_failing_program_is_reported_and_the_existing_trace_is_preserved(void **state)
{
    static const struct {
        int run_number;
        const char *action, *expected_error;
    } cases[] = {
        { 0, "exit 3", "app exited with status 3" },
        { 0, "kill -KILL $$", "app was ended by signal 9" },
        { 0, "exit 0", "app launched no kernel" },
        { 1, "exit 4", "with its kernels patched" },
        { 2, "exit 4", "its output ended: run 2" },
    };
    const char *path = create_stairs_trace(*state, "app.wst");

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process_result result =
            WARPSTEP(state, "capture", "-o", path, "--",
                     write_program_script(*state, cases[i].run_number, cases[i].action));

        assert_contains(result.stderr_text, cases[i].expected_error);
        assert_int_equal(result.exit_status, 1);
        assert_is_stairs_trace(path);
        assert_no_temporary_directory(*state);
    }
}

/* The program is `waits`, with the records of a real run on 8 SMs in every confined run. A run on 9
 * SMs fails after it has written them. */
static const char *write_anchored_program_script(struct arena *arena)
{
    unpack_records(arena, "waits-132");
    unpack_records(arena, "waits-8");
    write_shell_script(arena, "bin/nvdisasm", "cat \"$here\"/../waits-132/*.sass");
    return write_shell_script(
        arena, "app",
        "echo \"run $WARPSTEP_RUN on $WARPSTEP_SMS\" | tee -a \"$here/runs\"\n"
        "cd \"$here/waits-132\" || exit\n"
        "case $WARPSTEP_HOST_RUN,$WARPSTEP_RUN,$WARPSTEP_SMS in\n"
        "1,*) ;;\n"
        "0,0,0) cp timing-0.rec ./*.cubin \"$WARPSTEP_RECORDS\" ;;\n"
        "0,0,*) cp ../waits-8/timing-0.rec \"$WARPSTEP_RECORDS\" ;;\n"
        "*) cp paths-1-0.rec \"$WARPSTEP_RECORDS/paths-$WARPSTEP_RUN-0.rec\" ;;\n"
        "esac\n"
        "[ \"$WARPSTEP_SMS\" != 9 ]");
}

static int64_t sum_launch_times(const char *path, bool uses_anchor)
{
    struct error err;
    struct trace *trace = wst_read(path, &err);
    int64_t total_ns = 0;

    assert_non_null(trace);
    for (const struct trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++) {
        if (node->kind != NODE_LAUNCH)
            continue;

        const struct launch *launch = &trace->launches[node->launch_index];
        assert_int_equal(launch->timing_count, uses_anchor);
        total_ns += uses_anchor ? launch->timings->measured_ns : node->measured_ns;
    }
    trace_free(trace);
    return total_ns;
}

/* The runs on 7 and on 8 SMs are both granted 8. */
static void an_anchor_run_stores_the_times_on_its_granted_sm_count(void **state)
{
    const char *live = get_temp_path(*state, "live.wst");
    const char *rebuilt = get_temp_path(*state, "again.wst");
    const char *kept = get_temp_path(*state, "kept");
    const struct process_result result =
        WARPSTEP(state, "capture", "-o", live, "--anchor-sms", "8,7,8", "--keep-records", kept,
                 "--", write_anchored_program_script(*state));
    size_t size;

    assert_string_equal(get_output(result), "run 0 on 0\n");
    assert_contains(result.stderr_text, "Extra anchors: 8 SMs.");
    assert_no_temporary_directory(*state);

    const char *runs = read_file_bytes(*state, get_temp_path(*state, "runs"), &size);
    assert_int_equal(count_occurrences(runs, "on 7"), 1);
    assert_int_equal(count_occurrences(runs, "on 8"), 1);
    OUTPUT(state, "capture", "-o", rebuilt, "--from-records", kept);
    assert_same_file(*state, live, rebuilt);

    /* Each mean is rounded to 1 ns. */
    OUTPUT(state, "capture", "-o", rebuilt, "--from-records", get_temp_path(*state, "waits-8"));
    assert_near((double)sum_launch_times(live, true), (double)sum_launch_times(rebuilt, false),
                (double)count_launches(live) / 2);
}

static void invalid_anchor_sm_counts_are_refused(void **state)
{
    const char *path = create_stairs_trace(*state, "app.wst");
    const char *app = write_anchored_program_script(*state);
    static const struct {
        const char *sm_counts, *expected_error;
        int expected_status;
    } cases[] = {
        { "0", "--anchor-sms 0", 2 },
        { "1..17", "at most 16 values", 2 },
        { "8,133", "cannot anchor on 133 SMs", 1 },
        { "132", "the capture itself runs on that count", 1 },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process_result result =
            WARPSTEP(state, "capture", "-o", path, "--anchor-sms", cases[i].sm_counts, "--", app);

        assert_contains(result.stderr_text, cases[i].expected_error);
        assert_int_equal(result.exit_status, cases[i].expected_status);
    }
    assert_refused(
        WARPSTEP(state, "capture", "-o", path, "--sms", "30", "--anchor-sms", "30", "--", app), 1,
        "the capture itself runs on that count");
    assert_is_stairs_trace(path);
}

static void kept_records_omit_a_failed_anchor_run(void **state)
{
    const char *path = create_stairs_trace(*state, "app.wst");
    const char *kept = get_temp_path(*state, "kept");
    const struct process_result result =
        WARPSTEP(state, "capture", "-o", path, "--anchor-sms", "9", "--keep-records", kept, "--",
                 write_anchored_program_script(*state));

    assert_int_equal(result.exit_status, 1);
    assert_contains(result.stderr_text, "the anchor run on 9 SMs");
    assert_is_stairs_trace(path);
    OUTPUT(state, "capture", "-o", path, "--from-records", kept);
    assert_true(sum_launch_times(path, false) > 0);
}

static void disassembler_stderr_is_printed_only_on_failure(void **state)
{
    const char *path = get_temp_path(*state, "app.wst");
    const char *app = write_program_script(*state, 0, "true");

    write_shell_script(*state, "bin/nvdisasm",
                       "echo 'old format' >&2; cat \"$here\"/../features/*.sass");

    const struct process_result quiet = WARPSTEP(state, "capture", "-o", path, "--", app);
    assert_int_equal(quiet.exit_status, 0);
    assert_int_equal(count_occurrences(quiet.stderr_text, "old format"), 0);

    write_shell_script(*state, "bin/nvdisasm", "echo 'bad section' >&2; exit 1");
    assert_contains(WARPSTEP(state, "capture", "-o", path, "--", app).stderr_text,
                    "status 1: bad section");
}

static void assert_terminated_by_signal(struct arena *arena, struct process_result result)
{
    assert_int_equal(result.exit_status, -1);
    assert_int_equal(count_occurrences(result.stderr_text, "warpstep: "), 0);
    assert_no_temporary_directory(arena);
}

/* The program signals only warpstep, and outlives the test unless warpstep forwards the signal. */
static void a_signal_terminates_the_program_and_removes_temporary_files(void **state)
{
    static const char *const signals[] = { "INT", "TERM", "HUP" };
    const char *path = create_stairs_trace(*state, "app.wst");

    for (int i = 0; i < 3; i++) {
        const char *action = arena_printf(*state, "kill -%s $PPID; exec sleep 600", signals[i]);

        assert_terminated_by_signal(*state, WARPSTEP(state, "capture", "-o", path, "--",
                                                     write_program_script(*state, i, action)));
        assert_is_stairs_trace(path);
        assert_terminated_by_signal(
            *state, WARPSTEP(state, "measure", "--db", get_temp_path(*state, "times.db"), "--name",
                             "app", "--", write_program_script(*state, 0, action)));
    }
}

static void a_second_signal_kills_a_program_that_ignores_the_first(void **state)
{
    const char *app = write_program_script(*state, 0,
                                           "trap 'kill -TERM $PPID' TERM; kill -TERM $PPID; "
                                           "while :; do sleep 0.1; done");

    assert_terminated_by_signal(
        *state, WARPSTEP(state, "capture", "-o", get_temp_path(*state, "app.wst"), "--", app));
}

static void an_ignored_signal_stays_ignored(void **state)
{
    const char *path = get_temp_path(*state, "app.wst");

    (void)signal(SIGHUP, SIG_IGN);
    OUTPUT(state, "capture", "-o", path, "--", write_program_script(*state, 0, "kill -HUP $PPID"));
    assert_int_equal(access(path, F_OK), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(a_capture_runs_three_times_and_prints_only_the_first_output),
        MACHINE_TEST(a_failing_program_is_reported_and_the_existing_trace_is_preserved),
        MACHINE_TEST(an_anchor_run_stores_the_times_on_its_granted_sm_count),
        MACHINE_TEST(invalid_anchor_sm_counts_are_refused),
        MACHINE_TEST(kept_records_omit_a_failed_anchor_run),
        MACHINE_TEST(disassembler_stderr_is_printed_only_on_failure),
        MACHINE_TEST(a_signal_terminates_the_program_and_removes_temporary_files),
        MACHINE_TEST(a_second_signal_kills_a_program_that_ignores_the_first),
        MACHINE_TEST(an_ignored_signal_stays_ignored),
    };

    /* A shell starts background jobs with these signals ignored. */
    (void)signal(SIGINT, SIG_DFL);
    (void)signal(SIGHUP, SIG_DFL);
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
