/* No option or API function overwrites a file of another kind. */
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "tests/cli_support.h"
#include "warpstep/warpstep.h"

#define DATABASE "tests/version_0_1_0/times.db"
#define TARGET "TARGET"

enum { MAX_FILE_BYTES = 16 << 20, MAX_ARGUMENT_COUNT = 12 };

struct file_snapshot {
    const char *bytes;
    size_t byte_count;
};

/* A command that writes TARGET. If it needs a GPU or runs for minutes, `sample_path` is a sample of
 * its output. */
static const struct output_writer {
    enum file_kind kind;
    const char *arguments[MAX_ARGUMENT_COUNT];
    const char *sample_path;
} writers[] = {
    { FILE_KIND_TRACE, .arguments = { "import", "stairs", "-o", TARGET } },
    { FILE_KIND_TRACE, { "capture", "-o", TARGET, "--", "true" }, "traces/examples/nbody.wst" },
    { FILE_KIND_CARD, { "calibrate", "-o", TARGET }, "tests/version_0_1_0/calibrated.yaml" },
    { FILE_KIND_BANDS, { "validate", "--bands", TARGET }, "validate/bands.csv" },
    { FILE_KIND_EXPORT, .arguments = { "measure", "--db", DATABASE, "--export", TARGET } },
    { FILE_KIND_DATABASE, .arguments = { "import", "tests/fuzz/seeds/csv/block-sizes.csv", "--name",
                                         "k", "--db", TARGET } },
    { FILE_KIND_PLOT, .arguments = { "sweep", "stairs", "--sms", "1,2", "--plot", TARGET } },
    { FILE_KIND_PLOT, .arguments = { "cards", "t4", "l4", "--plot", TARGET } },
    { FILE_KIND_REPORT, .arguments = { "report", "stairs", "--card", "8800gtx", "-o", TARGET } },
    { FILE_KIND_TIMELINE, .arguments = { "timeline", "stairs", "-o", TARGET } },
};

static struct file_snapshot read_contents(struct arena *arena, const char *path)
{
    struct file_snapshot contents;
    struct error err;

    contents.bytes = file_read(arena, path, MAX_FILE_BYTES, &contents.byte_count, &err);
    assert_non_null(contents.bytes);
    return contents;
}

/* The file name has no extension, so the kind must be detected from the contents. */
static const char *create_target(struct arena *arena, struct file_snapshot contents)
{
    const char *path = get_temp_path(arena, "target");
    struct error err;

    unlink(path);
    assert_true(file_replace(path, contents.bytes, contents.byte_count, &err));
    return path;
}

static struct process_result run_writer(struct arena *arena, const struct output_writer *writer,
                                        const char *path)
{
    const char *arguments[MAX_ARGUMENT_COUNT] = {};

    for (size_t i = 0; writer->arguments[i]; i++)
        arguments[i] = strcmp(writer->arguments[i], TARGET) == 0 ? path : writer->arguments[i];
    return run_warpstep(arena, arguments);
}

static void assert_only_own_kind_overwrites(struct arena *arena, struct file_snapshot old,
                                            enum file_kind old_kind)
{
    for (const struct output_writer *writer = writers; writer < writers + COUNT_OF(writers);
         writer++) {
        const char *path = create_target(arena, old);
        struct error err;

        if (writer->kind == old_kind) {
            assert_true(file_check_output(path, old_kind, &err));
            if (!writer->sample_path)
                get_output(run_writer(arena, writer, path));
            continue;
        }
        assert_refused(run_writer(arena, writer, path), 1,
                       writer->kind == FILE_KIND_DATABASE ? "not a database of measurements"
                                                          : "target: refusing to overwrite");

        const struct file_snapshot after = read_contents(arena, path);
        assert_int_equal(after.byte_count, old.byte_count);
        assert_memory_equal(after.bytes, old.bytes, old.byte_count);
    }
}

static void each_output_replaces_only_its_own_kind(void **state)
{
    for (const struct output_writer *writer = writers; writer < writers + COUNT_OF(writers);
         writer++) {
        const char *path = writer->sample_path;

        if (!path) {
            path = create_target(*state, (struct file_snapshot){ "", 0 });
            get_output(run_writer(*state, writer, path));
        }
        assert_only_own_kind_overwrites(*state, read_contents(*state, path), writer->kind);
    }
}

static void no_output_replaces_a_user_file(void **state)
{
    static const char *const texts[] = {
        "x",
        "\1\2\3",
        "blocks,time_ms\n1,2\n",
        "{blocks: 1, threads: 1, body: [int: 1]}",
        "host: 1 ms\n---\nblocks: 1\n",
        "__global__ void k() {}\n",
        "{\"schemaVersion\": 1, \"traceEvents\": []}",
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_only_own_kind_overwrites(
            *state, (struct file_snapshot){ texts[i], strlen(texts[i]) }, FILE_KIND_FOREIGN);
}

static void the_api_also_rejects_overwriting_another_kind(void **state)
{
    const char *notes = write_temp_file(*state, "notes", "some notes");
    const char *trace_path = get_temp_path(*state, "app.wst");
    const char *export_path = get_temp_path(*state, "times.csv");
    ws_error err;
    ws_trace *trace = ws_trace_open("stairs", &err);

    assert_true(ws_trace_save(trace, trace_path, &err));
    assert_false(ws_trace_save(trace, notes, &err));
    assert_false(ws_calibrate(trace_path, &err));
    assert_contains(err.message, "refusing to overwrite a .wst trace");
    assert_false(ws_measurements_export(DATABASE, trace_path, &err));
    assert_false(ws_file_replace(trace_path, "text", 4, &err));
    assert_false(ws_file_check_output(trace_path, WS_FILE_PLOT, &err));
    assert_true(ws_file_check_output(trace_path, WS_FILE_TRACE, &err));
    assert_int_equal(count_launches(trace_path), 1);

    assert_true(ws_measurements_export(DATABASE, export_path, &err));
    assert_false(ws_measurements_export(export_path, export_path, &err));
    assert_true(ws_file_replace(notes, "a,b\n1,2\n", 8, &err));
    ws_trace_free(trace);
}

static void standard_output_is_written_directly(void **state)
{
    assert_contains(OUTPUT(state, "measure", "--db", DATABASE, "--export", "/dev/stdout"),
                    "1000 2000");
    OUTPUT(state, "import", "stairs", "-o", "/dev/null");
}

static void a_failed_measure_creates_no_database(void **state)
{
    const char *path = get_temp_path(*state, "new.db");

    assert_int_equal(
        WARPSTEP(state, "measure", "--db", path, "--name", "k", "--", "false").exit_status, 1);
    assert_int_not_equal(access(path, F_OK), 0);
}

static void options_report_an_input_of_the_wrong_kind(void **state)
{
    assert_refused(WARPSTEP(state, "run", "stairs", "--card", "traces/examples/stairs.yaml"), 1,
                   "a YAML sketch, not a card file");
    assert_refused(WARPSTEP(state, "validate", "--db", "traces/examples/nbody.wst"), 1,
                   "a .wst trace, not a database of measurements");
    assert_refused(
        WARPSTEP(state, "import", DATABASE, "--db", get_temp_path(*state, "new.db"), "--name", "k"),
        1, "a database of measurements, not a CSV table");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_output_replaces_only_its_own_kind),
        ARENA_TEST(no_output_replaces_a_user_file),
        ARENA_TEST(the_api_also_rejects_overwriting_another_kind),
        ARENA_TEST(standard_output_is_written_directly),
        ARENA_TEST(a_failed_measure_creates_no_database),
        ARENA_TEST(options_report_an_input_of_the_wrong_kind),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
