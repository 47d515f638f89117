/* Capture with the real timing library, injected into mock_cuda/program.c. Only the path run is
 * prerecorded: each process gets the captured log of one matmul launch, which also substitutes for
 * further launches. */
#include <unistd.h>

#include "tests/cli_support.h"
#include "tests/fixtures/machine.h"
#include "traces/format/wst.h"
#include "traces/trace.h"
#include "warpstep_layout.h"

static int machine_setup(void **state)
{
    arena_setup(state);

    const int result = create_mock_machine(*state, "matmul");
    RUN_TOOL("cp",
             arena_printf(*state, "%slibwarpstep-timing.so",
                          file_get_directory(*state, getenv("WARPSTEP_BUILT"))),
             get_temp_path(*state, "."));
    RUN_TOOL("mkdir", get_temp_path(*state, "lib64"));
    RUN_TOOL("cp", getenv("WARPSTEP_MOCK_CUPTI"), get_temp_path(*state, "lib64"));
    return result;
}

/* command_line is a shell command, in which `app` runs the mock program. */
static const char *write_wrapper_script(void **state, const char *command_line)
{
    return write_shell_script(
        *state, "wrapper",
        arena_printf(*state,
                     "app() { \"$WARPSTEP_APP\" \"$@\"; }\n"
                     "cd \"$WARPSTEP_RECORDS\" && cp \"$here\"/matmul/*.cubin . || exit\n"
                     "if [ \"$WARPSTEP_RUN\" = 0 ]; then %s; exit; fi\n"
                     "for file in timing-*; do\n"
                     "cp \"$here/matmul/paths-1-0.rec\" \"paths-$WARPSTEP_RUN-${file#*-}\"\n"
                     "done",
                     command_line));
}

/* The options end with "--". */
#define CAPTURE(state, line, ...)                                                                  \
    WARPSTEP(state, "capture", "-o", get_temp_path(*(state), "app.wst"), __VA_ARGS__,              \
             write_wrapper_script(state, line))

static void assert_capture_succeeds(void **state, struct process_result result,
                                    const char *expected_output, size_t launch_count)
{
    assert_string_equal(get_output(result), expected_output);
    assert_int_equal(count_launches(get_temp_path(*state, "app.wst")), launch_count);
    assert_int_equal(unlink(get_temp_path(*state, "app.wst")), 0);
}

static void assert_capture_fails(void **state, struct process_result result,
                                 const char *expected_error)
{
    assert_contains(result.stderr_text, expected_error);
    assert_int_equal(result.exit_status, 1);
    assert_int_equal(access(get_temp_path(*state, "app.wst"), F_OK), -1);
}

static void device_clocks_come_from_device_attributes(void **state)
{
    struct error err;

    get_output(CAPTURE(state, "app start launch", "--"));

    struct trace *trace = wst_read(get_temp_path(*state, "app.wst"), &err);
    assert_non_null(trace);
    assert_int_equal(trace->device->clock_khz, 1980000);
    assert_int_equal(trace->device->memory_clock_khz, 2619000);
    assert_int_equal(trace->nodes[0].measured_ns, 6000 - 3000);
    trace_free(trace);
}

static void a_trace_has_only_the_captured_devices_side_of_each_peer_copy(void **state)
{
    struct error err;

    get_output(CAPTURE(state, "app start launch peer-copy=01 peer-copy=12 peer-copy=10", "--"));

    struct trace *trace = wst_read(get_temp_path(*state, "app.wst"), &err);
    assert_non_null(trace);
    assert_int_equal(trace->node_count, 3);
    assert_int_equal(trace->nodes[1].kind, NODE_COPY_TO_PEER);
    assert_int_equal(trace->nodes[2].kind, NODE_COPY_FROM_PEER);
    assert_int_equal(trace->nodes[2].bytes, 4096);
    assert_int_equal(trace->nodes[2].measured_ns, 5000 - 3000);
    trace_free(trace);
}

/* The program launches three autotuner candidates only while its cache is empty. The path run has
 * one launch. */
static void a_program_that_fills_a_cache_in_its_first_run_is_timed_again(void **state)
{
    const char *command_line =
        "if [ -d \"$JAX_COMPILATION_CACHE_DIR\" ]; then app start launch print=warm; "
        "else mkdir \"$JAX_COMPILATION_CACHE_DIR\"; app start launch launch launch "
        "launch print=cold; fi";

    assert_int_equal(unsetenv("JAX_COMPILATION_CACHE_DIR"), 0);
    assert_capture_succeeds(state, CAPTURE(state, command_line, "--"), "cold\n", 1);
}

static void errors_that_the_program_ignores_are_reported_with_a_likely_cause(void **state)
{
    static const char *const cases[][2] = {
        { "app start wait=0", "the program launched no kernel" },
        { "app start launch launch=9",
          "a launch failed: cudaLaunchKernel returned CUDA error 9; the block may be too large" },
        { "app start launch wait=700",
          "a kernel faulted: cudaDeviceSynchronize returned CUDA error 700; compute-sanitizer" },
        { "app start launch launch=719", "a kernel faulted" },
        { "app start launch drop", "CUPTI dropped records; the host may be short of memory" },
        { "app start launch launch=720", "error 720; a cooperative grid must fit on the SMs" },
        { "app start launch launch=912", "error 912; its clusters do not suit" },
        { "app start launch; app start launch launch=9", "a launch failed" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_capture_fails(state, CAPTURE(state, cases[i][0], "--"), cases[i][1]);
}

/* Error 600 is CUDA_ERROR_NOT_READY. CUPTI has no names for the calls of a newer driver. */
static void other_error_codes_and_unknown_calls_are_ignored(void **state)
{
    assert_capture_succeeds(state, CAPTURE(state, "app start wait=600 call= launch", "--"), "", 1);
}

static void a_failing_program_reports_its_output_exit_status_and_cuda_error(void **state)
{
    const struct process_result result =
        CAPTURE(state, "app start launch wait=700 print=oops exit=3", "--");

    assert_capture_fails(state, result, "exited with status 3");
    assert_contains(result.stderr_text, "a kernel faulted");
    assert_string_equal(result.stdout_text, "oops\n");
}

static void a_cuda_error_is_reported_from_any_process(void **state)
{
    const struct process_result result =
        CAPTURE(state, "app start launch; app start launch wait=700 exit=3", "--");

    assert_capture_fails(state, result, "exited with status 3");
    assert_contains(result.stderr_text, "process 1 (mock-program, pid ");
    assert_contains(result.stderr_text, "a kernel faulted");
}

/* A data loader's workers do so, whether they were forked after CUDA started or only query the
 * device count. */
static void workers_that_use_no_device_may_skip_their_exit_handlers(void **state)
{
    assert_capture_succeeds(state, CAPTURE(state, "app start launch '(' vanish ')' launch", "--"),
                            "", 2);
    assert_capture_succeeds(
        state,
        CAPTURE(state, "app '(' init call=cudaGetDeviceCount vanish ')'; app start launch", "--"),
        "", 1);
}

static void a_worker_that_exits_without_flushing_its_records_is_reported(void **state)
{
    const struct process_result result =
        CAPTURE(state, "app start launch; app '(' start launch vanish ')'", "--");

    assert_capture_fails(state, result, "the record of process 1 (mock-program, pid ");
    assert_contains(result.stderr_text, "ended with _exit()");
    assert_contains(result.stderr_text, "and join them");
}

/* The child inherits the record file, a buffered launch record and the exit handler. */
static void a_forked_child_writes_none_of_its_parents_records(void **state)
{
    assert_capture_succeeds(
        state, CAPTURE(state, "app start launch '(' print=child ')' launch", "--"), "child\n", 2);
}

static void concurrent_workers_write_separate_record_files(void **state)
{
    assert_capture_succeeds(
        state,
        CAPTURE(state,
                "app '(' start launch ')' '(' start launch launch ')' start launch & "
                "app start launch launch launch print=done; wait",
                "--keep-records", get_temp_path(*state, "kept"), "--"),
        "done\n", 1 + 2 + 1 + 3);
    assert_int_equal(access(get_temp_path(*state, "kept/timing-3.rec"), F_OK), 0);
    assert_int_equal(access(get_temp_path(*state, "kept/timing-4.rec"), F_OK), -1);
}

static void a_wrapper_script_receives_each_exit_status(void **state)
{
    assert_capture_succeeds(
        state, CAPTURE(state, "app start launch exit=7; echo $?; app start launch print=end", "--"),
        "7\nend\n", 2);
}

static void a_second_cupti_subscriber_is_rejected_and_the_program_runs(void **state)
{
    assert_capture_succeeds(state, CAPTURE(state, "app start subscribe launch", "--"), "refused\n",
                            1);
}

static void a_profiler_that_reconfigures_cupti_is_reported(void **state)
{
    static const char *const cases[][2] = {
        { "app subscribe start launch print=ran", "another profiler may be attached" },
        { "app start launch take-buffers launch print=ran", "own profiler took CUPTI over" },
        { "app start launch disable-calls launch print=ran", "own profiler took CUPTI over" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct process_result result = CAPTURE(state, cases[i][0], "--");

        assert_capture_fails(state, result, cases[i][1]);
        assert_contains(result.stdout_text, "ran\n");
    }
}

static void a_program_keeps_its_own_libcupti(void **state)
{
    RUN_TOOL("cp", getenv("WARPSTEP_MOCK_CUPTI"), get_temp_path(*state, "lib"));
    assert_capture_succeeds(
        state, CAPTURE(state, "app start launch which-cupti", "--"),
        arena_printf(*state, "%s%s\n", get_temp_path(*state, "lib/"), WARPSTEP_CUPTI), 1);
}

/* The mock driver grants multiples of 8 SMs. */
static void the_trace_has_the_sms_that_the_driver_granted(void **state)
{
    assert_capture_fails(state, CAPTURE(state, "app start launch", "--sms", "200", "--"),
                         "the card has 132");
    assert_contains(CAPTURE(state, "app start launch", "--sms", "20", "--").stderr_text,
                    "on 24 SMs");
}

static void each_launch_filter_option_is_applied_to_the_records(void **state)
{
    const char *command_line =
        "app push=early start launch launch pop call=cudaProfilerStart_v4000 launch "
        "launch launch call=cudaProfilerStop_v4000 launch launch-on-1";
    const struct process_result unfiltered = CAPTURE(state, command_line, "--");

    assert_contains(unfiltered.stderr_text, "another card: 1 launch");
    assert_capture_succeeds(state, unfiltered, "", 6);
    assert_capture_succeeds(state, CAPTURE(state, command_line, "--range", "early", "--"), "", 2);
    assert_capture_succeeds(
        state, CAPTURE(state, command_line, "--kernel", "matmul*", "--launches", "4", "--"), "", 4);
    assert_capture_succeeds(
        state,
        CAPTURE(state, "app start call=cuProfilerStart launch call=cuProfilerStop launch",
                "--profiled", "--"),
        "", 1);
    assert_capture_fails(state, CAPTURE(state, command_line, "--profiled", "--skip", "3", "--"),
                         "none of the 3");
    assert_capture_fails(state, CAPTURE(state, command_line, "--kernel", "scan", "--"),
                         "name matches 'scan'");
    assert_capture_fails(state, CAPTURE(state, command_line, "--device", "2", "--"),
                         "no kernel on card 2");
}

static void a_range_name_is_printed_without_control_characters(void **state)
{
    const struct process_result result =
        CAPTURE(state, "app start 'push=%n\033[2J' launch pop", "--range", "step", "--");

    assert_capture_fails(state, result, "the program opened %n");
    assert_null(strchr(result.stderr_text, '\033'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MACHINE_TEST(device_clocks_come_from_device_attributes),
        MACHINE_TEST(a_trace_has_only_the_captured_devices_side_of_each_peer_copy),
        MACHINE_TEST(a_program_that_fills_a_cache_in_its_first_run_is_timed_again),
        MACHINE_TEST(errors_that_the_program_ignores_are_reported_with_a_likely_cause),
        MACHINE_TEST(other_error_codes_and_unknown_calls_are_ignored),
        MACHINE_TEST(a_failing_program_reports_its_output_exit_status_and_cuda_error),
        MACHINE_TEST(a_cuda_error_is_reported_from_any_process),
        MACHINE_TEST(workers_that_use_no_device_may_skip_their_exit_handlers),
        MACHINE_TEST(a_worker_that_exits_without_flushing_its_records_is_reported),
        MACHINE_TEST(a_forked_child_writes_none_of_its_parents_records),
        MACHINE_TEST(concurrent_workers_write_separate_record_files),
        MACHINE_TEST(a_wrapper_script_receives_each_exit_status),
        MACHINE_TEST(a_second_cupti_subscriber_is_rejected_and_the_program_runs),
        MACHINE_TEST(a_profiler_that_reconfigures_cupti_is_reported),
        MACHINE_TEST(a_program_keeps_its_own_libcupti),
        MACHINE_TEST(the_trace_has_the_sms_that_the_driver_granted),
        MACHINE_TEST(each_launch_filter_option_is_applied_to_the_records),
        MACHINE_TEST(a_range_name_is_printed_without_control_characters),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
