/* Capture of unusual programs and devices, emulated by editing captured records. */
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "tests/cli_support.h"
#include "tests/fixtures/records.h"
#include "traces/capture/records/record_file.h"
#include "traces/format/wst.h"
#include "traces/trace.h"

static const char *get_matmul_path(void **state, const char *name)
{
    return get_temp_path(*state, arena_printf(*state, "matmul/%s", name));
}

static struct process_result capture_matmul_records(void **state)
{
    return WARPSTEP(state, "capture", "-o", get_temp_path(*state, "app.wst"), "--from-records",
                    get_temp_path(*state, "matmul"));
}

static const char *build_matmul_trace(void **state)
{
    get_output(capture_matmul_records(state));
    return get_temp_path(*state, "app.wst");
}

static void append_record(const char *path, enum record_kind kind, struct byte_span part)
{
    FILE *file = fopen(path, "ab");

    assert_non_null(file);
    record_file_write(file, kind, &part, 1);
    assert_int_equal(fclose(file), 0);
}

/* Rewrites the timing run without its records of `kind`, and returns the first removed record. */
static struct raw_record remove_records(void **state, enum record_kind kind)
{
    const char *path = get_matmul_path(state, "timing-0.rec");
    record_list records = {};
    struct raw_record first = {};
    struct error err;

    assert_true(record_file_read(*state, path, &records, &err));
    assert_int_equal(unlink(path), 0);
    VEC_FOR_EACH (record, &records) {
        if (record->kind != kind)
            append_record(path, record->kind, record->unread_payload);
        else if (!first.unread_payload.data)
            first = *record;
    }
    return first;
}

static double count_warp_instructions(void **state, const char *trace, const char *sm_count)
{
    const struct csv_table csv = CSV(state, "sweep", trace, "--sms", sm_count);

    return csv_get_number(&csv, 0, "warp_instructions");
}

static void a_captured_trace_issues_the_same_instructions_on_any_sm_count(void **state)
{
    unpack_records(*state, "matmul");

    const char *trace = build_matmul_trace(state);
    assert_near(count_warp_instructions(state, trace, "1"),
                count_warp_instructions(state, trace, "4096"), 0);
}

static void an_unknown_opcode_is_timed_and_its_fraction_reported(void **state)
{
    unpack_records(*state, "matmul");

    const double expected_count = count_warp_instructions(state, build_matmul_trace(state), "132");
    RUN_TOOL("sed", "-i", "s/ FFMA / FZZZ /", get_matmul_path(state, "395f2874e91d3c8f.sass"));
    assert_near(count_warp_instructions(state, build_matmul_trace(state), "132"), expected_count,
                0);

    /* Each of 64 x 64 / 32 warps does 64 multiply-adds, in each launch. */
    const struct process_result run = WARPSTEP(state, "run", build_matmul_trace(state));
    const double launch_count = (double)count_launches(build_matmul_trace(state));
    assert_int_equal(run.exit_status, 0);
    assert_contains(run.stderr_text,
                    arena_printf(*state,
                                 "%.2g%% of the warp instructions are of kinds that are not",
                                 100 * launch_count * 128 * 64 / expected_count));
}

static void a_device_of_an_unknown_architecture_still_gives_a_result(void **state)
{
    struct device_record device;

    unpack_records(*state, "matmul");

    struct raw_record record = remove_records(state, RECORD_DEVICE);
    record_read_part(&record, &device, sizeof device);
    device.major = 17;
    (void)snprintf(device.name, sizeof device.name, "Next");
    append_record(get_matmul_path(state, "timing-0.rec"), RECORD_DEVICE, OBJECT_SPAN(device));

    const struct process_result run = WARPSTEP(state, "run", build_matmul_trace(state));
    assert_contains(get_output(run), "132 SMs of the Next");
    assert_contains(run.stderr_text, "does not describe compute capability 17.0");
    assert_string_equal(WARPSTEP(state, "run", "stairs").stderr_text, "");
}

static void a_recorded_failure_is_an_error(void **state)
{
    static const char *const cases[][2] = { { "timing-0.rec", "CUPTI dropped records" },
                                            { "paths-1-0.rec", "a launch failed" } };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unpack_records(*state, "matmul");
        append_record(get_matmul_path(state, cases[i][0]), RECORD_FAILURE,
                      span_from_string(cases[i][1]));
        assert_refused(capture_matmul_records(state), 1, cases[i][1]);
        assert_int_equal(access(get_temp_path(*state, "app.wst"), F_OK), -1);
    }
}

static void a_program_that_starts_cuda_and_launches_nothing_is_an_error(void **state)
{
    unpack_records(*state, "matmul");
    remove_records(state, RECORD_WORK);
    assert_refused(capture_matmul_records(state), 1, "launched no kernel");
}

static void two_processes_keep_their_own_launches(void **state)
{
    unpack_records(*state, "matmul");

    const size_t launches_per_process = count_launches(build_matmul_trace(state));
    RUN_TOOL("cp", get_matmul_path(state, "timing-0.rec"), get_matmul_path(state, "timing-1.rec"));
    RUN_TOOL("cp", get_matmul_path(state, "paths-1-0.rec"),
             get_matmul_path(state, "paths-1-1.rec"));
    assert_int_equal(count_launches(build_matmul_trace(state)), 2 * launches_per_process);
}

static void the_trace_keeps_the_sms_that_were_granted(void **state)
{
    const int32_t granted_sm_count = 114;

    unpack_records(*state, "matmul");
    append_record(get_matmul_path(state, "timing-0.rec"), RECORD_GRANTED_SMS,
                  OBJECT_SPAN(granted_sm_count));
    assert_contains(OUTPUT(state, "run", build_matmul_trace(state)), "114 SMs of the H100");
}

/* CUDA 13, which produced these records, has no clock rates in cudaDeviceProp. */
static void the_trace_has_the_clocks_of_the_data_sheet(void **state)
{
    struct error err;

    unpack_records(*state, "matmul");

    struct trace *trace = wst_read(build_matmul_trace(state), &err);
    assert_non_null(trace);
    assert_int_equal(trace->device->clock_khz, 1980000);
    assert_near(2e-6 * trace->device->memory_clock_khz * trace->device->memory_bus_bits / 8, 3352,
                1);
    trace_free(trace);
}

static void a_trace_depends_on_no_environment_or_path(void **state)
{
    const char *moved = get_temp_path(*state, "my records; $(false) 'here'");
    const char *rebuilt = get_temp_path(*state, "my trace | \"2\".wst");

    unpack_records(*state, "matmul");

    const char *plain = build_matmul_trace(state);
    assert_int_equal(rename(get_temp_path(*state, "matmul"), moved), 0);
    get_output(run_warpstep_wrapped(*state,
                                    ARGUMENTS("env", "TOKEN=private", "USER=other", "TZ=X-9"),
                                    ARGUMENTS("capture", "-o", rebuilt, "--from-records", moved)));
    assert_same_file(*state, plain, rebuilt);
    assert_contains(OUTPUT(state, "run", rebuilt), "my trace | \"2\" takes");
}

static void a_programs_name_and_arguments_pass_through_no_shell(void **state)
{
    const char *program =
        write_temp_file(*state, "my app; $HOME", "#!/bin/sh\nprintf '[%s]' \"$@\"\n");
    const char *output = get_temp_path(*state, "its output > here");
    struct error err;

    assert_int_equal(chmod(program, 0700), 0);
    assert_true(process_run(
        &(struct process_options){ .command = ARGUMENTS(program, "a b", "*", "$(false)", ""),
                                   .stdout_path = output },
        &err));
    assert_string_equal(read_file_text(*state, output), "[a b][*][$(false)][]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_captured_trace_issues_the_same_instructions_on_any_sm_count),
        ARENA_TEST(an_unknown_opcode_is_timed_and_its_fraction_reported),
        ARENA_TEST(a_device_of_an_unknown_architecture_still_gives_a_result),
        ARENA_TEST(a_recorded_failure_is_an_error),
        ARENA_TEST(a_program_that_starts_cuda_and_launches_nothing_is_an_error),
        ARENA_TEST(two_processes_keep_their_own_launches),
        ARENA_TEST(the_trace_keeps_the_sms_that_were_granted),
        ARENA_TEST(the_trace_has_the_clocks_of_the_data_sheet),
        ARENA_TEST(a_trace_depends_on_no_environment_or_path),
        ARENA_TEST(a_programs_name_and_arguments_pass_through_no_shell),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
