/* ws_trace_open_memory() gives the traces and errors that ws_trace_open() gives for a file. */
#include "tests/support.h"

#include <string.h>
#include <sys/mman.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "base/yaml.h"
#include "traces/format/wst.h"
#include "warpstep/warpstep.h"

static const char sketch[] = "{ blocks: 6, threads: 64, launches: 3, body: [int: 1] }";

struct file_bytes {
    char *bytes;
    size_t byte_count;
};

static struct file_bytes read_bytes(struct arena *arena, const char *path)
{
    struct file_bytes file;
    struct error err;

    file.bytes = file_read(arena, path, WST_MAX_FILE_BYTES, &file.byte_count, &err);
    assert_non_null(file.bytes);
    return file;
}

/* Overwrites the name and the bytes after the call, so that a borrowed pointer would show. The copy
 * has no terminating NUL. */
static ws_trace *open_copy(struct arena *arena, const char *name, const char *bytes, size_t count)
{
    char *name_copy = arena_strdup(arena, name);
    char *bytes_copy = arena_copy(arena, bytes, count, 1);
    ws_error err;
    ws_trace *trace = ws_trace_open_memory(name_copy, bytes_copy, count, &err);

    if (!trace)
        fail_msg("%s", err.message);
    memset(name_copy, 'x', strlen(name));
    memset(bytes_copy, 'x', count);
    return trace;
}

/* Equal traces serialize to equal bytes. */
static struct file_bytes serialize_trace(struct arena *arena, const ws_trace *trace)
{
    const char *path = get_temp_path(arena, "serialized.wst");
    ws_error err;

    assert_true(ws_trace_save(trace, path, &err));
    return read_bytes(arena, path);
}

static void every_format_loads_identically_from_memory_and_file(void **state)
{
    static const char *const paths[] = {
        "traces/examples/stairs.yaml",
        "tests/version_0_1_0/two-streams.wst",
        "tests/fuzz/seeds/accel_sim/kernel-1.traceg",
        "tests/fuzz/seeds/accel_sim/kernel-2.trace",
        "tests/fuzz/seeds/accel_sim/kernel-3.traceg.xz",
        "tests/fuzz/seeds/accel_sim/kernel-4.tracez",
    };

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const struct file_bytes file = read_bytes(*state, paths[i]);
        ws_trace *from_file = ws_trace_open(paths[i], nullptr);
        ws_trace *from_memory = open_copy(*state, paths[i], file.bytes, file.byte_count);
        const struct file_bytes expected = serialize_trace(*state, from_file);
        const struct file_bytes actual = serialize_trace(*state, from_memory);

        assert_string_equal(ws_trace_describe(from_memory).name, ws_trace_describe(from_file).name);
        assert_int_equal(actual.byte_count, expected.byte_count);
        assert_memory_equal(actual.bytes, expected.bytes, expected.byte_count);
        ws_trace_free(from_file);
        ws_trace_free(from_memory);
    }
}

static void the_format_is_detected_by_content_and_the_stem_names_the_trace(void **state)
{
    const struct file_bytes kernel =
        read_bytes(*state, "tests/fuzz/seeds/accel_sim/kernel-1.traceg");
    ws_trace *from_sketch = open_copy(*state, "missing/first.wst", sketch, strlen(sketch));
    const struct file_bytes wst = serialize_trace(*state, from_sketch);
    ws_trace *from_wst = open_copy(*state, "second.yaml", wst.bytes, wst.byte_count);
    ws_trace *from_kernel = open_copy(*state, "third", kernel.bytes, kernel.byte_count);

    assert_string_equal(ws_trace_describe(from_sketch).name, "first");
    assert_string_equal(ws_trace_describe(from_wst).name, "second");
    assert_string_equal(ws_trace_describe(from_kernel).name, "third");
    assert_int_equal(ws_trace_describe(from_wst).launches, 3);
    assert_int_equal(ws_trace_describe(from_kernel).launches, 1);
    ws_trace_free(from_sketch);
    ws_trace_free(from_wst);
    ws_trace_free(from_kernel);
}

static void a_sketch_from_memory_can_change_its_block_size(void **state)
{
    /* 6 blocks x 64 threads = 3 blocks x 128 threads. */
    static const char resized_sketch[] = "{ blocks: 3, threads: 128, launches: 3, body: [int: 1] }";
    ws_trace *original = open_copy(*state, "s.yaml", sketch, strlen(sketch));
    ws_trace *resized = ws_sketch_with_threads(original, 128, nullptr);
    ws_trace *reference = open_copy(*state, "s.yaml", resized_sketch, strlen(resized_sketch));
    const struct file_bytes expected = serialize_trace(*state, reference);
    const struct file_bytes actual = serialize_trace(*state, resized);

    assert_int_equal(actual.byte_count, expected.byte_count);
    assert_memory_equal(actual.bytes, expected.bytes, expected.byte_count);
    ws_trace_free(original);
    ws_trace_free(resized);
    ws_trace_free(reference);
}

static void errors_equal_those_of_a_file(void **state)
{
    static const struct {
        const char *name, *text, *expected_message;
    } cases[] = {
        { "empty.wst", "", "empty.wst: the file is empty" },
        { "cut.wst", "SQLite format", "cut.wst: truncated" },
        { "s.yaml", "blocks: 1\nthraeds: 1", "s.yaml:2:1: unknown key 'thraeds'" },
        { "app", "\177ELF\2\1\1", "app: an executable" },
        { "card", "extends: h100\n", "card: a card file" },
        { "k.trace", "-kernel name = k\n", "k.trace:1: the header has no line '-grid dim" },
        { "k.trace.xz", "plain text, not compressed", "k.trace.xz: not an xz file" },
        { "k.tracez", "", "k.tracez: not a .tracez file" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = write_temp_file(*state, cases[i].name, cases[i].text);
        ws_error file_error, memory_error;

        assert_null(ws_trace_open(path, &file_error));
        assert_null(
            ws_trace_open_memory(path, cases[i].text, strlen(cases[i].text), &memory_error));
        assert_string_equal(memory_error.message, file_error.message);
        assert_contains(memory_error.message, cases[i].expected_message);
    }
}

static void a_name_is_not_looked_up_as_a_file_or_an_example(void **)
{
    ws_error err;

    assert_null(ws_trace_open_memory("stairs", nullptr, 0, &err));
    assert_contains(err.message, "stairs: the file is empty");
    assert_null(ws_trace_open_memory("traces/examples/stairs.yaml", nullptr, 0, nullptr));
}

static void an_accel_sim_kernel_list_is_rejected(void **)
{
    static const char list[] = "MemcpyHtoD,0x1000,512\nkernel-1.traceg\n";
    ws_error err;

    assert_null(ws_trace_open_memory("upload", list, strlen(list), &err));
    assert_contains(err.message, "upload: an Accel-Sim kernel list refers to other files");
}

static void the_size_limits_of_files_apply(void **)
{
    /* Pages that are only read take no memory. */
    const size_t count = (size_t)WST_MAX_FILE_BYTES + 1;
    void *zeroes = mmap(nullptr, count, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *spaces = test_malloc(YAML_MAX_BYTES + 1);
    ws_error err;

    assert_ptr_not_equal(zeroes, MAP_FAILED);
    assert_null(ws_trace_open_memory("large", zeroes, count, &err));
    assert_string_equal(err.message, "large: larger than the limit of 1073741824 bytes");
    assert_null(ws_trace_open_memory("large", memset(spaces, ' ', YAML_MAX_BYTES + 1),
                                     YAML_MAX_BYTES + 1, &err));
    assert_contains(err.message, "a sketch's limit of 16 MiB");
    test_free(spaces);
    munmap(zeroes, count);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_format_loads_identically_from_memory_and_file),
        ARENA_TEST(the_format_is_detected_by_content_and_the_stem_names_the_trace),
        ARENA_TEST(a_sketch_from_memory_can_change_its_block_size),
        ARENA_TEST(errors_equal_those_of_a_file),
        ARENA_TEST(a_name_is_not_looked_up_as_a_file_or_an_example),
        ARENA_TEST(an_accel_sim_kernel_list_is_rejected),
        ARENA_TEST(the_size_limits_of_files_apply),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
