#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support.h"
#include "validate/measure/database.h"
#include "validate/measure/measurements.h"

/* A run with two launches, of 6 and 10 blocks. */
static struct measurement make_run(int64_t sm_count, int64_t repeat, int64_t ns)
{
    static struct measured_launch launches[] = { { "a", { 3, 2, 1 }, { 32, 1, 1 }, 1 },
                                                 { "b", { 10, 1, 1 }, { 8, 8, 1 }, 1 } };

    return (struct measurement){
        " it's \"a\",\nb", "A card", NO_SIZE, sm_count, repeat,  "./app", 200,    sm_count,
        sm_count,          "0-3,8",  13000,   1000000,  "cupti", ns,      ns + 1, { launches, 2, 2 }
    };
}

static bool add_run(const char *path, struct measurement run)
{
    struct error err;
    struct measurement_database *database = database_open(path, &err);
    const bool ok = database && database_add_run(database, &run, &err);

    database_close(database);
    return ok;
}

static void execute_sql(const char *path, const char *sql)
{
    sqlite3 *db;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, sql, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(db);
}

static struct timing_set read_timings(struct arena *arena, const char *path)
{
    struct timing_set timings = { .arena = arena };
    struct error err;

    if (!timings_read(&timings, path, &err))
        fail_msg("%s", err.message);
    return timings;
}

static void assert_unreadable(struct arena *arena, const char *path, const char *substring)
{
    struct error err;

    assert_false(timings_read(&(struct timing_set){ .arena = arena }, path, &err));
    assert_contains(err.message, substring);
}

static void repeats_share_a_row_and_are_preserved_by_export(void **state)
{
    const char *path = get_temp_path(*state, "m.db");
    const char *text = get_temp_path(*state, "m.csv");
    struct error err;

    assert_true(add_run(path, make_run(8, 2, 200)) && add_run(path, make_run(8, 1, 100)));

    const struct timing_set stored = read_timings(*state, path);
    assert_true(timings_write(&stored, text, &err));

    const struct timing_set exported = read_timings(*state, text);
    const struct timing_record *row = exported.rows.items;
    assert_int_equal(exported.rows.count, 1);
    assert_string_equal(row->workload_name, make_run(8, 1, 1).workload_name);
    assert_string_equal(row->sm_ids, "0-3,8");
    assert_string_equal(row->kernel_ns, "100 200");
    assert_int_equal(row->size, NO_SIZE);
    assert_int_equal(row->launch_count, 2);
    assert_int_equal(row->block_count, 16);
    assert_int_equal(row->shape_hash_sum, hash_launch_shape(6, 32) + hash_launch_shape(10, 64));
}

static void a_resumed_series_preserves_existing_runs(void **state)
{
    const char *path = get_temp_path(*state, "m.db");
    struct measurement key = make_run(8, 1, 100);
    struct error err;
    bool found;

    assert_true(add_run(path, key) && add_run(path, make_run(8, 1, 999)));
    assert_string_equal(read_timings(*state, path).rows.items->kernel_ns, "100");

    struct measurement_database *database = database_open(path, &err);
    assert_true(database_has_run(database, &key, &found, &err) && found);
    key.repeat_number = 2;
    assert_true(database_has_run(database, &key, &found, &err) && !found);
    key.command = "./other";
    assert_false(database_has_run(database, &key, &found, &err));
    assert_contains(err.message, "another command");
    database_close(database);
}

static void foreign_databases_and_unknown_versions_are_rejected(void **state)
{
    const char *foreign = get_temp_path(*state, "foreign.db");
    const char *newer = get_temp_path(*state, "newer.db");

    execute_sql(foreign, "CREATE TABLE runs (x)");
    assert_false(add_run(foreign, make_run(8, 1, 100)));
    assert_unreadable(*state, foreign, "not one of warpstep's");

    assert_true(add_run(newer, make_run(8, 1, 100)));
    execute_sql(newer, "PRAGMA user_version = 99");
    assert_false(add_run(newer, make_run(8, 2, 100)));
    assert_unreadable(*state, newer, "version 99");
}

static void reading_creates_no_file(void **state)
{
    const char *path = get_temp_path(*state, "absent.db");
    struct error err;

    assert_unreadable(*state, path, "absent.db");
    assert_false(database_read_timings(path, &(struct timing_set){ .arena = *state }, &err));
    assert_int_not_equal(access(path, F_OK), 0);
}

static void a_database_with_no_runs_creates_no_file(void **state)
{
    const char *path = get_temp_path(*state, "absent.db");
    const struct measurement key = make_run(8, 1, 100);
    struct error err;
    struct measurement_database *database = database_open(path, &err);
    bool found;

    assert_true(database_has_run(database, &key, &found, &err) && !found);
    database_close(database);
    assert_int_not_equal(access(path, F_OK), 0);
    assert_null(database_open(get_temp_path(*state, "absent/m.db"), &err));
}

static void assert_child_succeeds(pid_t child)
{
    int status;

    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

static void concurrent_writers_lose_no_runs(void **state)
{
    const char *path = get_temp_path(*state, "m.db");
    pid_t children[2];

    /* One child writes SM counts 1 to 20 and the other 11 to 30, both to a file that does not exist
     * yet. */
    for (int64_t i = 0; i < 2; i++) {
        children[i] = fork();
        if (children[i] == 0) {
            bool ok = true;

            for (int64_t sms = 1 + 10 * i; sms <= 20 + 10 * i; sms++)
                ok = ok && add_run(path, make_run(sms, 1, 100));
            _exit(!ok);
        }
    }
    assert_child_succeeds(children[0]);
    assert_child_succeeds(children[1]);

    const struct timing_set timings = read_timings(*state, path);
    assert_int_equal(timings.rows.count, 30);
    VEC_FOR_EACH (row, &timings.rows) {
        assert_string_equal(row->kernel_ns, "100");
        assert_int_equal(row->launch_count, 2);
    }
}

static void a_killed_writers_transaction_is_rolled_back(void **state)
{
    const char *path = get_temp_path(*state, "m.db");

    assert_true(add_run(path, make_run(8, 1, 100)));

    const pid_t child = fork();
    if (child == 0) {
        sqlite3 *db;

        sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, "unix-none");
        _exit(sqlite3_exec(db, "BEGIN; UPDATE runs SET kernel_ns = 5", nullptr, nullptr, nullptr) ||
              sqlite3_db_cacheflush(db));
    }
    assert_child_succeeds(child);
    assert_int_equal(access(get_temp_path(*state, "m.db-journal"), F_OK), 0);
    assert_string_equal(read_timings(*state, path).rows.items->kernel_ns, "100");
    assert_true(add_run(path, make_run(8, 2, 200)));
}

static int mock_lock_errno;

/* Mocks a mount without file locks. SQLite's other uses of fcntl() take an int. */
static int call_fcntl_without_locks(int descriptor, int command, ...)
{
    va_list arguments;

    if (command == F_SETLK || command == F_SETLKW || command == F_GETLK) {
        errno = mock_lock_errno;
        return -1;
    }
    va_start(arguments, command);

    const int result = fcntl(descriptor, command, va_arg(arguments, int));
    va_end(arguments);
    return result;
}

static int set_up_without_locks(void **state)
{
    sqlite3_vfs *vfs = sqlite3_vfs_find(nullptr);

    mock_lock_errno = ENOLCK;
    return vfs->xSetSystemCall(vfs, "fcntl", (sqlite3_syscall_ptr)call_fcntl_without_locks) ||
           arena_setup(state);
}

static int tear_down_without_locks(void **state)
{
    sqlite3_vfs *vfs = sqlite3_vfs_find(nullptr);

    return vfs->xSetSystemCall(vfs, "fcntl", nullptr) || arena_teardown(state);
}

#define LOCKLESS_TEST(test)                                                                        \
    { #test " without file locks", test, set_up_without_locks, tear_down_without_locks, nullptr }

static void a_stale_lock_directory_is_reported_and_kept(void **state)
{
    const char *path = get_temp_path(*state, "m.db");
    const char *lock_path = get_temp_path(*state, "m.db.lock");

    mock_lock_errno = ENOSYS;
    assert_true(add_run(path, make_run(8, 1, 100)));
    assert_int_equal(mkdir(lock_path, 0700), 0);
    assert_int_equal(utimensat(AT_FDCWD, lock_path, (struct timespec[2]){}, 0), 0);
    assert_false(add_run(path, make_run(8, 2, 200)));
    assert_unreadable(*state, path, "remove the directory");
    assert_int_equal(rmdir(lock_path), 0);
    assert_string_equal(read_timings(*state, path).rows.items->kernel_ns, "100");
}

static void an_invalid_export_is_rejected_with_its_line_number(void **state)
{
    static const char header[] =
        "workload,card,size,requested_sms,granted_sms,observed_sms,card_sms,sm_ids,command,timer,"
        "driver_version,clock_khz,launches,blocks,shapes,kernel_ns,total_ns\n";
    static const char *const cases[][2] = {
        { "a,b,-1,8,8,8,8,,,cupti,0,0,0,0,0,100 0,\n", "m.csv:2: kernel_ns is '100 0'" },
        { "\na,b,-1,8,8,0,8,,,cupti,0,0,0,0,0,100,", "m.csv:3: observed_sms" },
        { "a,b\n", "m.csv:2: has 2 fields" },
        { "\"a,b\n", "quote" },
        { "", "holds no measurements" },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_unreadable(
            *state,
            write_temp_file(*state, "m.csv", arena_printf(*state, "%s%s", header, cases[i][0])),
            cases[i][1]);
    assert_unreadable(*state, write_temp_file(*state, "m.csv", "workload,time\n"),
                      "column named card");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(repeats_share_a_row_and_are_preserved_by_export),
        ARENA_TEST(a_resumed_series_preserves_existing_runs),
        ARENA_TEST(foreign_databases_and_unknown_versions_are_rejected),
        ARENA_TEST(reading_creates_no_file),
        ARENA_TEST(concurrent_writers_lose_no_runs),
        ARENA_TEST(a_killed_writers_transaction_is_rolled_back),
        ARENA_TEST(a_database_with_no_runs_creates_no_file),
        LOCKLESS_TEST(concurrent_writers_lose_no_runs),
        LOCKLESS_TEST(a_killed_writers_transaction_is_rolled_back),
        LOCKLESS_TEST(a_stale_lock_directory_is_reported_and_kept),
        ARENA_TEST(an_invalid_export_is_rejected_with_its_line_number),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
