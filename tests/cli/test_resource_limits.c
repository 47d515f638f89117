/* Small inputs that would expand to huge sizes are rejected within a memory limit of 1 GB. */
#include <lzma.h>
#include <sqlite3.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/os/file.h"
#include "tests/cli_support.h"

/* AddressSanitizer reserves terabytes of address space, so it must enforce the limit itself. */
#ifdef __SANITIZE_ADDRESS__
#define MEMORY_LIMIT_WRAPPER ARGUMENTS("env", "ASAN_OPTIONS=exitcode=99:hard_rss_limit_mb=1000")
#else
#define MEMORY_LIMIT_WRAPPER ARGUMENTS("prlimit", "--as=1000000000")
#endif
#define RUN_WITH_MEMORY_LIMIT(state, ...)                                                          \
    run_warpstep_wrapped(*(state), MEMORY_LIMIT_WRAPPER, ARGUMENTS(__VA_ARGS__))

static const char *repeat_text(struct arena *arena, const char *text, size_t repeat_count)
{
    char *all = arena_alloc(arena, repeat_count * strlen(text) + 1, 1);

    for (char *end = all; repeat_count > 0; repeat_count--)
        end = stpcpy(end, text);
    return all;
}

/* Twelve levels of ten aliases expand to 10^12 items. */
static void a_yaml_alias_bomb_is_rejected(void **state)
{
    const char *text = "blocks: 1\nthreads: 1\nbody:\n- &a0 {int: 1}\n";

    for (int level = 0; level < 12; level++)
        text = arena_printf(*state, "%s- &a%d {repeat: 2, body: [%s]}\n", text, level + 1,
                            repeat_text(*state, arena_printf(*state, "*a%d,", level), 10));

    const char *path = write_temp_file(*state, "bomb.yaml", text);
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", path), 1, "counting each alias as a copy");
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", "stairs", "--card", path), 1,
                   "each alias as a copy");
}

static void many_aliases_of_a_long_string_are_rejected(void **state)
{
    const char *text =
        arena_printf(*state, "{x: &a %s, y: [%s]}", repeat_text(*state, "a", 1000000),
                     repeat_text(*state, "{*a : 1},", 100000));

    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", write_temp_file(*state, "bomb.yaml", text)),
                   1, "each alias as a copy");
}

static void a_sketch_nested_ten_thousand_deep_is_rejected(void **state)
{
    const char *text = arena_printf(*state, "{blocks: 1, threads: 1, body: [%s int: 1 %s]}",
                                    repeat_text(*state, "{repeat: 2, body: [", 10000),
                                    repeat_text(*state, "]}", 10000));

    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", write_temp_file(*state, "deep.yaml", text)),
                   1, "64 levels deep");
}

static void a_list_of_a_billion_sm_counts_is_rejected(void **state)
{
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "sweep", "stairs", "--sms", "1..1000000000"), 2,
                   "1 to 4,096");
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "sweep", "stairs", "--blocks", "1..1000000000"), 2,
                   "at most");
    assert_refused(
        RUN_WITH_MEMORY_LIMIT(state, "sweep", "stairs", "--sms", "1..4096", "--blocks", "1..99999"),
        2, "100,000");
}

static void execute_sql(const char *path, const char *sql, const void *blob, size_t bytes)
{
    sqlite3_stmt *statement;
    sqlite3 *db;

    assert_int_equal(sqlite3_open(path, &db), SQLITE_OK);
    assert_int_equal(sqlite3_prepare_v2(db, sql, -1, &statement, nullptr), SQLITE_OK);
    sqlite3_bind_blob64(statement, 1, blob, bytes, SQLITE_STATIC);
    assert_int_equal(sqlite3_step(statement), SQLITE_DONE);
    sqlite3_finalize(statement);
    sqlite3_close(db);
}

/* The blob has an instruction count of 2^25, then 2^25 zero bytes. Each decoded instruction would
 * take tens of bytes. */
static void a_trace_decompression_bomb_is_rejected(void **state)
{
    enum { BYTES = (1 << 25) + 4, CAPACITY_BYTES = 1 << 16 };
    const char *path = get_temp_path(*state, "bomb.wst");
    uint8_t *plain =
        memcpy(arena_alloc(*state, BYTES, 1), (uint8_t[]){ 0x80, 0x80, 0x80, 0x10 }, 4);
    void *frame = arena_alloc(*state, CAPACITY_BYTES, 1);

    OUTPUT(state, "import", "stairs", "-o", path);
    execute_sql(path, "UPDATE kernels SET code = ?", frame,
                ZSTD_compress(frame, CAPACITY_BYTES, plain, BYTES, 1));
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", path), 1, "expands past the limit");
}

/* xz streams can be concatenated, so 10,000 streams of 1 MB expand to 10 GB. */
static void an_xz_decompression_bomb_is_rejected(void **state)
{
    enum { STREAM_COUNT = 10000, CAPACITY_BYTES = 1024 };
    const char *path = get_temp_path(*state, "kernel-1.traceg.xz");
    const char *text = repeat_text(*state, "-key = 1\n\n", 100000);
    uint8_t *compressed = arena_alloc(*state, STREAM_COUNT, CAPACITY_BYTES);
    struct error err;
    size_t size = 0;

    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, (const uint8_t *)text,
                                             strlen(text), compressed, &size, CAPACITY_BYTES),
                     LZMA_OK);
    for (size_t i = 1; i < STREAM_COUNT; i++)
        memcpy(compressed + i * size, compressed, size);
    assert_true(file_replace(path, compressed, STREAM_COUNT * size, &err));
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", path), 1, "the header has over 1000 lines");
}

static void a_huge_file_is_not_read(void **state)
{
    const char *path = write_temp_file(*state, "huge", "");

    assert_int_equal(truncate(path, (off_t)4 << 30), 0);
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "run", path), 1, "larger than the limit");
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "validate", "stairs", "--db", path), 1,
                   "larger than the limit");
}

static void a_database_with_a_non_terminating_view_is_rejected(void **state)
{
    const char *db = get_temp_path(*state, "times.db");

    OUTPUT(state, "import", write_temp_file(*state, "t.csv", "sms,time_us\n1,1\n"), "--db", db,
           "--name", "k");
    execute_sql(db, "ALTER TABLE runs RENAME TO few", nullptr, 0);
    execute_sql(
        db,
        "CREATE VIEW runs AS WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n) "
        "SELECT few.* FROM few, n",
        nullptr, 0);
    assert_refused(RUN_WITH_MEMORY_LIMIT(state, "validate", "stairs", "--db", db), 1,
                   "lacks the table runs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_yaml_alias_bomb_is_rejected),
        ARENA_TEST(many_aliases_of_a_long_string_are_rejected),
        ARENA_TEST(a_sketch_nested_ten_thousand_deep_is_rejected),
        ARENA_TEST(a_list_of_a_billion_sm_counts_is_rejected),
        ARENA_TEST(a_trace_decompression_bomb_is_rejected),
        ARENA_TEST(an_xz_decompression_bomb_is_rejected),
        ARENA_TEST(a_huge_file_is_not_read),
        ARENA_TEST(a_database_with_a_non_terminating_view_is_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
