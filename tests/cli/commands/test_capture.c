#include <unistd.h>

#include "tests/cli_support.h"

static void capture_checks_its_arguments_before_running_anything(void **state)
{
    const char *output = get_temp_path(*state, "app.wst");

    assert_refused(WARPSTEP(state, "capture", "--", "true"), 2, "-o FILE");
    assert_refused(WARPSTEP(state, "capture", "-o", output), 2, "a program");
    assert_refused(WARPSTEP(state, "capture", "-o", output, "--from-records", "raw", "true"), 2,
                   "takes no program");
    assert_refused(
        WARPSTEP(state, "capture", "-o", get_temp_path(*state, "absent/app.wst"), "true"), 1,
        "absent/app.wst");
}

static void a_failed_capture_preserves_the_existing_trace(void **state)
{
    const char *path = create_stairs_trace(*state, "app.wst");
    const char *absent = get_temp_path(*state, "absent");

    assert_refused(WARPSTEP(state, "capture", "-o", path, "--from-records", absent), 1, "absent");
    assert_int_equal(WARPSTEP(state, "capture", "-o", path, "--", absent).exit_status, 1);
    assert_is_stairs_trace(path);
}

static void measure_without_a_gpu_creates_no_database(void **state)
{
    const char *path = get_temp_path(*state, "times.db");
    const struct process_result result =
        run_warpstep_wrapped(*state, ARGUMENTS("env", "CUDA_VISIBLE_DEVICES=-1"),
                             ARGUMENTS("measure", "--db", path, "--name", "app", "--", "true"));

    assert_refused(result, 1, "GPU");
    assert_int_equal(access(path, F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(capture_checks_its_arguments_before_running_anything),
        ARENA_TEST(a_failed_capture_preserves_the_existing_trace),
        ARENA_TEST(measure_without_a_gpu_creates_no_database),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
