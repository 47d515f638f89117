/* .wst files: traces round-trip unchanged, compactly and deterministically. */
#include <dirent.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/fixtures/random_trace.h"
#include "tests/fixtures/wst.h"

static void assert_round_trip(struct arena *arena, const struct trace *trace, const char *path)
{
    struct error err;
    size_t count;

    save_trace(arena, trace, path, &count);
    assert_traces_equal(wst_read(path, &err), trace);
}

static void random_traces_round_trip_unchanged(void **state)
{
    for (uint64_t seed = 1; seed <= 40; seed++)
        assert_round_trip(*state, generate_trace(*state, seed), get_temp_path(*state, "t.wst"));
}

static void equal_traces_serialize_to_equal_bytes(void **state)
{
    const char *path = get_temp_path(*state, "a.wst");
    struct error err;
    size_t count, count_again;
    const char *bytes = save_trace(*state, generate_trace(*state, 1), path, &count);
    struct trace *copy = wst_read(path, &err);
    const char *again = save_trace(*state, copy, get_temp_path(*state, "b.wst"), &count_again);

    assert_string_equal(copy->name, "a");
    assert_int_equal(count, count_again);
    assert_memory_equal(bytes, again, count);
    trace_free(copy);
}

static void a_file_in_wal_mode_loads(void **state)
{
    const struct trace *trace = generate_trace(*state, 1);
    const char *path = get_temp_path(*state, "t.wst");
    struct error err;
    size_t count;
    sqlite3 *db;

    save_trace(*state, trace, path, &count);
    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_exec(db, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr),
                     SQLITE_OK);
    sqlite3_close(db);
    assert_int_equal(file_read(*state, path, WST_MAX_FILE_BYTES, &count, &err)[19], 2);
    assert_traces_equal(wst_read(path, &err), trace);
}

static void regular_arrays_compress_to_two_pages(void **state)
{
    struct trace *trace = generate_trace(*state, 1);
    struct launch *launch = &trace->launches[0];
    const char *path = get_temp_path(*state, "t.wst");
    size_t before, after;

    save_trace(*state, trace, path, &before);
    launch->grid[0] = launch->block_class_map_length = 262144;
    launch->block_class_map = ARENA_NEW(*state, uint32_t, launch->block_class_map_length);
    launch->grid[1] = launch->grid[2] = 2;
    launch->line_access_count = 0;
    save_trace(*state, trace, path, &after);
    /* A megabyte in memory; at most two more pages on disk. */
    assert_true(after <= before + 2048);
}

static void paths_are_not_interpreted_as_sqlite_uris(void **state)
{
    static const char *const names[] = { "file:a.wst?mode=memory", ":memory:", "a b'#%20;\u00e9" };
    char *previous_directory = get_current_dir_name();
    size_t entry_count = 0;

    assert_int_equal(chdir(get_temp_path(*state, "")), 0);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_round_trip(*state, generate_trace(*state, i), names[i]);

    DIR *directory = opendir(".");
    while (directory && readdir(directory))
        entry_count++;
    assert_true(directory && closedir(directory) == 0);
    assert_int_equal(entry_count, COUNT_OF(names) + 2); /* with . and .., and no journal */
    assert_int_equal(chdir(arena_strdup(*state, previous_directory)), 0);
    free(previous_directory);
}

static void saving_an_invalid_trace_preserves_the_old_file(void **state)
{
    const char *path = write_temp_file(*state, "t.wst", "old");
    struct trace *trace = generate_trace(*state, 1);
    struct error err;
    size_t count;

    trace->launches[0].kernel_index = 77;
    assert_false(wst_write(trace, path, &err));
    assert_contains(err.message, "t.wst: cannot save this trace: launch 0: kernel is 77");
    assert_string_equal(file_read(*state, path, 100, &count, &err), "old");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(random_traces_round_trip_unchanged),
        ARENA_TEST(equal_traces_serialize_to_equal_bytes),
        ARENA_TEST(a_file_in_wal_mode_loads),
        ARENA_TEST(regular_arrays_compress_to_two_pages),
        ARENA_TEST(paths_are_not_interpreted_as_sqlite_uris),
        ARENA_TEST(saving_an_invalid_trace_preserves_the_old_file),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
