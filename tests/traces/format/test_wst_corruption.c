/* A truncated, corrupted or edited .wst file is rejected with its cause. */
#include <sqlite3.h>
#include <stdio.h>

#include "tests/fixtures/random_trace.h"
#include "tests/fixtures/wst.h"

static void every_truncation_is_reported(void **state)
{
    struct error err;
    size_t count;
    const char *bytes =
        save_trace(*state, generate_trace(*state, 3), get_temp_path(*state, "t.wst"), &count);

    for (size_t length = 1; length < count; length += length < 130 ? 1 : 31) {
        assert_null(wst_parse("t.wst", arena_copy(*state, bytes, length, 1), length, &err));
        assert_contains(err.message, "t.wst: truncated");
    }
}

static void a_corrupted_byte_is_rejected_or_has_no_effect(void **state)
{
    const struct trace *trace = generate_trace(*state, 5);
    struct trace_generator generator = { .prng_state = 9 };
    struct error err;
    size_t count;
    char *bytes = save_trace(*state, trace, get_temp_path(*state, "t.wst"), &count);
    int rejected_count = 0;

    for (int i = 0; i < 1500; i++) {
        const size_t offset = i < 200 ? (size_t)i : generate_integer(&generator, 0, count - 1);
        const char original_byte = bytes[offset];

        bytes[offset] = (char)(original_byte ^ generate_integer(&generator, 1, 255));

        struct trace *copy = wst_parse("t.wst", bytes, count, &err);
        if (copy) /* the byte was in unused space */
            assert_traces_equal(copy, trace);
        else
            assert_contains(err.message, "t.wst: ");
        rejected_count += !copy;
        bytes[offset] = original_byte;
    }
    assert_true(rejected_count > 0);
}

static void edited_files_are_rejected_with_the_cause(void **state)
{
    static const struct {
        const char *sql, *expected_message;
    } cases[] = {
        { "PRAGMA application_id = 0", "an SQLite database, but not a warpstep trace" },
        { "PRAGMA user_version = 99", "trace format 99, but" },
        { "DROP TABLE nodes", "table nodes is missing" },
        { "DROP TABLE ranges", "table ranges is missing" },
        { "ALTER TABLE nodes DROP COLUMN concurrent_ns", "table nodes is missing or has other" },
        { "DROP TABLE notes; CREATE VIEW notes AS WITH RECURSIVE n(id) AS (SELECT 0 UNION ALL "
          "SELECT id + 1 FROM n) SELECT id, 'x' AS text FROM n ORDER BY 1 DESC",
          "table notes is missing" },
        { "ALTER TABLE kernels ADD COLUMN more AS (zeroblob(1e9))", "has other columns" },
        { "DELETE FROM nodes WHERE id = 0", "nodes row 0: missing" },
        { "UPDATE trace SET node_count = 1", "nodes row 1: unexpected extra row" },
        { "UPDATE trace SET node_count = 4000000000", "cannot fit in the file" },
        { "UPDATE launches SET grid_x = -1", "launches row 0: grid_x: not an integer that fits" },
        { "UPDATE launches SET grid_x = 0", "launch 0: grid.x is 0" },
        { "UPDATE nodes SET host_ns = host_ns + 1", "do not match their checksum" },
        { "UPDATE kernels SET code = 'text'", "kernels row 0: code: not a zstd frame" },
        /* RFC 8878: the magic number, a descriptor for an 8-byte size, and 2^40 = 2^20 MiB. */
        { "UPDATE kernels SET code = x'28b52ffd' || x'e0' || x'0000000000010000'",
          "expands to 1048576 MiB" },
        /* A frame of 5 bytes in one raw block, which are the count 2^32 - 1 and no items. */
        { "UPDATE kernels SET code = x'28b52ffd' || x'2005' || x'290000' || x'ffffffff0f'",
          "code counts more items than it holds" },
    };
    const char *path = get_temp_path(*state, "t.wst");
    struct error err;
    size_t count;
    sqlite3 *db;

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        (void)remove(path);
        save_trace(*state, generate_trace(*state, 1), path, &count);
        assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
        assert_int_equal(sqlite3_exec(db, cases[i].sql, nullptr, nullptr, nullptr), SQLITE_OK);
        sqlite3_close(db);
        assert_null(wst_read(path, &err));
        assert_contains(err.message, "t.wst: ");
        assert_contains(err.message, cases[i].expected_message);
    }
    assert_null(wst_read(write_temp_file(*state, "t.wst", "plain text"), &err));
    assert_contains(err.message, "t.wst: not a warpstep trace");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_truncation_is_reported),
        ARENA_TEST(a_corrupted_byte_is_rejected_or_has_no_effect),
        ARENA_TEST(edited_files_are_rejected_with_the_cause),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
