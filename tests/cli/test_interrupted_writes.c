/* Writes are atomic: after any failure, a trace or database has either its old or its new
 * contents. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <warpstep/timings.h>

#include "tests/cli_support.h"

#define TRACE get_temp_path(*state, "app.wst")
#define DB get_temp_path(*state, "times.db")
#define TABLE get_temp_path(*state, "t.csv")

enum { OLD_LAUNCH_COUNT = 1, NEW_LAUNCH_COUNT = 10 + 1, OLD_RUN_COUNT = 10, NEW_RUN_COUNT = 300 };

static void write_table(void **state, int row_count)
{
    const char *text = "blocks,time_us\n";

    for (int i = 1; i <= row_count; i++)
        text = arena_printf(*state, "%s%d,1\n", text, i);
    write_temp_file(*state, "t.csv", text);
}

/* The writers under test replace stairs by sketch-program, and OLD_RUN_COUNT runs by
 * NEW_RUN_COUNT. */
static void write_old_files(void **state)
{
    OUTPUT(state, "import", "stairs", "-o", TRACE);
    unlink(DB);
    write_table(state, OLD_RUN_COUNT);
    OUTPUT(state, "import", TABLE, "--db", DB, "--name", "k");
    write_table(state, NEW_RUN_COUNT);
}

#define TRACE_WRITER ARGUMENTS("import", "sketch-program", "-o", TRACE)
#define DB_WRITER(name) ARGUMENTS("import", TABLE, "--db", DB, "--name", name)

/* warpstep opens the database before SQLite's check does, since it must recover from the journal of
 * a killed writer. */
static size_t count_runs(void **state)
{
    const char *export = get_temp_path(*state, "export.csv");
    sqlite3_stmt *check;
    ws_error err;
    sqlite3 *db;

    if (!ws_measurements_export(DB, export, &err))
        fail_msg("%s", err.message);
    sqlite3_open(DB, &db);
    sqlite3_prepare_v2(db, "PRAGMA integrity_check", -1, &check, nullptr);
    assert_int_equal(sqlite3_step(check), SQLITE_ROW);
    assert_string_equal(sqlite3_column_text(check, 0), "ok");
    sqlite3_finalize(check);
    sqlite3_close(db);
    return count_occurrences(read_file_text(*state, export), "\n") - 1;
}

static bool save_trace(const char *input, const char *output)
{
    ws_error err;

    return ws_trace_save(ws_trace_open(input, &err), output, &err);
}

static bool import_table(const char *input, const char *output)
{
    ws_error err;

    return ws_timings_import(input, &(ws_timings_options){ .database = output, .name = "k" }, &err);
}

static bool is_entering_write_syscall(pid_t child)
{
    struct __ptrace_syscall_info call;

    if (ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call) <= 0 ||
        call.op != PTRACE_SYSCALL_INFO_ENTRY)
        return false;
    return call.entry.nr == SYS_write || call.entry.nr == SYS_pwrite64 ||
           call.entry.nr == SYS_fsync || call.entry.nr == SYS_fdatasync;
}

/* Runs `writer` in a child process and kills it just before its `nth` write or sync. Returns false
 * if the child exits first. */
static bool kill_before_nth_write(bool (*writer)(const char *, const char *), const char *input,
                                  const char *output, int nth)
{
    const pid_t child = fork();
    int status;

    if (child == 0) {
        if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0 || raise(SIGSTOP) != 0)
            _exit(1);
        _exit(!writer(input, output));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
    if (!WIFSTOPPED(status))
        skip(); /* some containers forbid ptrace */
    ptrace(PTRACE_SETOPTIONS, child, nullptr, (long)PTRACE_O_TRACESYSGOOD);
    while (nth > 0) {
        ptrace(PTRACE_SYSCALL, child, nullptr, nullptr);
        assert_int_equal(waitpid(child, &status, 0), child);
        if (!WIFSTOPPED(status)) {
            assert_int_equal(status, 0);
            return false;
        }
        nth -= is_entering_write_syscall(child);
    }
    kill(child, SIGKILL);
    return waitpid(child, &status, 0) == child;
}

static void a_writer_killed_at_any_write_changes_nothing(void **state)
{
    int nth;

    write_old_files(state);
    for (nth = 1; kill_before_nth_write(save_trace, "sketch-program", TRACE, nth); nth++)
        assert_int_equal(count_launches(TRACE), OLD_LAUNCH_COUNT);
    assert_true(nth > 2);
    assert_int_equal(count_launches(TRACE), NEW_LAUNCH_COUNT);

    for (nth = 1; kill_before_nth_write(import_table, TABLE, DB, nth); nth++)
        assert_int_equal(count_runs(state), OLD_RUN_COUNT);
    assert_true(nth > 10);
    assert_int_equal(count_runs(state), NEW_RUN_COUNT);
}

/* RLIMIT_FSIZE causes a partial write, as a full disk does. */
static void a_full_disk_changes_nothing(void **state)
{
    glob_t left;

    write_old_files(state);
    for (int bytes = 1000; bytes < 40000; bytes *= 2) {
        const char *const *full = ARGUMENTS("prlimit", arena_printf(*state, "--fsize=%d", bytes));

        if (bytes <= 4000)
            assert_refused(run_warpstep_wrapped(*state, full, TRACE_WRITER), 1,
                           "app.wst: cannot write");
        assert_refused(run_warpstep_wrapped(*state, full, DB_WRITER("k")), 1, "times.db: ");
        assert_int_equal(count_launches(TRACE), OLD_LAUNCH_COUNT);
        assert_int_equal(count_runs(state), OLD_RUN_COUNT);
    }
    assert_int_equal(glob(get_temp_path(*state, ".warpstep*"), 0, nullptr, &left), GLOB_NOMATCH);
}

static void a_closed_pipe_leaves_complete_files(void **state)
{
    int pipe_fds[2];

    write_old_files(state);
    assert_int_equal(pipe2(pipe_fds, O_CLOEXEC), 0);
    close(pipe_fds[0]);
    assert_int_equal(run_warpstep_redirected(*state, pipe_fds[1], TRACE_WRITER).exit_status, 1);
    assert_int_equal(run_warpstep_redirected(*state, pipe_fds[1], DB_WRITER("k")).exit_status, 1);
    close(pipe_fds[1]);
    assert_int_equal(count_launches(TRACE), NEW_LAUNCH_COUNT);
    assert_int_equal(count_runs(state), NEW_RUN_COUNT);
}

static void concurrent_writers_do_not_corrupt_files(void **state)
{
    const int out = open("/dev/null", O_WRONLY | O_CLOEXEC);

    write_table(state, NEW_RUN_COUNT);
    for (int round = 0; round < 5; round++) {
        unlink(DB);

        const pid_t writers[] = {
            start_warpstep(*state, nullptr, out, DB_WRITER("k")),
            start_warpstep(*state, nullptr, out, DB_WRITER("k")),
            start_warpstep(*state, nullptr, out, DB_WRITER("other")),
            start_warpstep(*state, nullptr, out, TRACE_WRITER),
            start_warpstep(*state, nullptr, out, ARGUMENTS("import", "stairs", "-o", TRACE)),
        };
        for (size_t i = 0; i < sizeof writers / sizeof *writers; i++)
            get_output(wait_for_process(*state, writers[i]));
        assert_in_set(count_launches(TRACE), ((uintmax_t[]){ OLD_LAUNCH_COUNT, NEW_LAUNCH_COUNT }),
                      2);
        assert_int_equal(count_runs(state), 2 * NEW_RUN_COUNT);
    }
    close(out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_writer_killed_at_any_write_changes_nothing),
        ARENA_TEST(a_full_disk_changes_nothing),
        ARENA_TEST(a_closed_pipe_leaves_complete_files),
        ARENA_TEST(concurrent_writers_do_not_corrupt_files),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
