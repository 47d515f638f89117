/* One small kernel in every line layout and compression format that the tracer has produced. */
#include <lzma.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "base/arithmetic.h"
#include "base/os/file.h"
#include "tests/fixtures/import.h"

/* Three lanes load 8 bytes each, 128 bytes apart; an exit is skipped; the warp exits. */
#define LINES(prefix, addresses, tail)                                                             \
    prefix "0000 00000007 1 R2 LDG.E.64 1 R4 8 " addresses tail "\n" prefix                        \
           "0010 00000000 0 EXIT 0 0" tail "\n" prefix "0020 ffffffff 0 EXIT 0 0" tail "\n"
#define STRIDED "1 0x7f0000000100 128"
#define GROUPED(version, lines) HEADER(version, 1, 32) BLOCK(0, WARP(0, 3, lines))
#define DEFAULT_KERNEL GROUPED(5, LINES("", STRIDED, " 0 "))

static void assert_expected_kernel(const char *path)
{
    struct trace *trace = open_trace(path);
    const struct kernel *kernel = trace->kernels;
    const struct launch *launch = trace->launches;
    /* Instruction 0 is a filler NOP. Three lanes are lane bucket 3. */
    const struct path_step steps[] = { { STEP_RUN, 1, 1, 3 },
                                       { STEP_MASKED, 2, 1, 0 },
                                       { STEP_RUN, 3, 1, 0 } };

    assert_null(trace->device);
    assert_string_equal(kernel->name, "add(float*)");
    assert_int_equal(kernel->architecture, 0);
    assert_int_equal(kernel->registers_per_thread, 12);
    assert_int_equal(kernel->paths[0].step_count, 3);
    assert_memory_equal(kernel->paths[0].steps, steps, sizeof steps);
    assert_int_equal(kernel->code[1].op, OP_LOAD);
    assert_int_equal(launch->shared_bytes, 64);
    assert_int_equal(launch->memory_profiles[0].requests[0].lane_mask, 7);
    assert_int_equal(launch->line_access_count, 3);
    for (uint32_t lane = 0; lane < 3; lane++) {
        assert_int_equal(launch->memory_profiles[0].requests[0].offsets[lane], 128 * lane);
        assert_int_equal(launch->line_accesses[lane].line, lane);
        assert_int_equal(launch->line_accesses[lane].sector_mask, 1);
    }
    trace_free(trace);
}

static void every_layout_gives_the_same_kernel(void **state)
{
    static const char *const texts[] = {
        GROUPED(1.2, LINES("0 0 0 0 ", "0 0x7f0000000100 0x7f0000000180 0x7f0000000200", " ")),
        GROUPED(3, LINES("", "2 0x7f0000000100 128 128", " ")),
        GROUPED(4, LINES("", "2 0x7f0000000100 128 128", " -1 ")),
        "-enable lineinfo = 1\n" GROUPED(4, LINES("17 ", STRIDED, "")),
        DEFAULT_KERNEL,
        GROUPED(5, LINES("", STRIDED, " 0 0")),
        HEADER(6, 1, 32)
            BLOCK(0, "cluster id = 0,0,0\ncluster cta = 0,0,0\ncluster rank = 0\n" WARP(
                         0, 3, LINES("", STRIDED, " 0 0 Val 1 ff 1 0"))),
        HEADER(3, 1, 32) LINES("0 0 0 0 ", STRIDED, " "),
        HEADER(5, 1, 32) LINES("0 0 0 0 57 3 ", STRIDED, " 0"),
        HEADER(5, 1, 32) LINES("0 0 0 0 0 0 0 0 0 0 0 57 3 ", STRIDED, " 0 0"),
        "-enable lineinfo = 1\n" HEADER(5, 1, 32)
            LINES("0 0 0 0 0 0 0 0 0 0 0 57 3 17 ", STRIDED, " 0 0"),
        GROUPED(5, LINES("57 3 ", STRIDED, " 0")),
        "-enable lineinfo = 1\n" HEADER(6, 1, 32)
            LINES("0 0 0 0 0 0 0 0 0 0 0 17 ", STRIDED, " 0 0 NoVal"),
    };

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_expected_kernel(write_temp_file(*state, "kernel-1.trace", texts[i]));
}

/* An EXIT lists all lanes of block X, and then lane 0 continues. */
#define EARLY_EXIT(x)                                                                              \
    #x " 0 0 0 0000 ffffffff 1 R1 MOV 0 0\n" #x " 0 0 0 0010 ffffffff 0 EXIT 0 0\n"
#define CONTINUATION(x) #x " 0 0 0 0020 00000001 1 R2 MOV 0 0\n"
#define LAST_EXIT(x) #x " 0 0 0 0030 00000001 0 EXIT 0 0\n"

static void assert_instruction_count(struct arena *arena, const char *text, int64_t expected)
{
    struct trace *trace = open_trace(write_temp_file(arena, "kernel-1.trace", text));

    assert_int_equal(count_warp_instructions(trace), expected);
    trace_free(trace);
}

static void a_lane_may_continue_after_an_exit_that_lists_it(void **state)
{
    assert_instruction_count(*state, HEADER(3, 1, 32) EARLY_EXIT(0) CONTINUATION(0) LAST_EXIT(0),
                             4);
    /* Block 1 runs to its end in between: 4 + 2 instructions. */
    assert_instruction_count(
        *state, HEADER(3, 2, 32) EARLY_EXIT(0) EARLY_EXIT(1) CONTINUATION(0) LAST_EXIT(0), 6);
    assert_instruction_count(*state, HEADER(3, 1, 32) EARLY_EXIT(0) LAST_EXIT(0), 3);
    assert_open_fails(
        write_temp_file(*state, "kernel-1.trace", HEADER(3, 1, 32) EARLY_EXIT(0) CONTINUATION(0)),
        "truncated: 0 of");
}

/* The limit on open warps is 2^18 = 262,144. */
static void exited_blocks_are_closed_before_the_open_warp_limit(void **state)
{
    enum { BLOCK_COUNT = 270000, MAX_LINE_BYTES = 40 };
    char *text = ARENA_NEW(*state, char, (size_t)BLOCK_COUNT * MAX_LINE_BYTES);
    char *end = stpcpy(text, HEADER(3, 270000, 32));

    for (int block = 0; block < BLOCK_COUNT; block++)
        end += sprintf(end, "%d 0 0 0 0000 ffffffff 0 EXIT 0 0\n", block);
    assert_instruction_count(*state, text, BLOCK_COUNT);
}

static void crlf_and_a_missing_final_newline_are_accepted(void **state)
{
    char text[2 * sizeof DEFAULT_KERNEL] = "\xef\xbb\xbf";
    char *end = text + strlen(text);

    for (const char *cursor = DEFAULT_KERNEL; cursor[1]; *end++ = *cursor++)
        if (*cursor == '\n')
            *end++ = '\r';
    write_temp_file(*state, "kernel-1.traceg", text);
    assert_expected_kernel(write_temp_file(*state, "kernelslist.g", "\r\nkernel-1.traceg\r"));
}

static const char *write_bytes(struct arena *arena, const char *name, const void *bytes,
                               size_t count)
{
    const char *path = get_temp_path(arena, name);
    struct error err;

    assert_true(file_replace(path, bytes, count, &err));
    return path;
}

static const char *write_xz(struct arena *arena, const char *text, size_t count,
                            size_t truncated_bytes)
{
    uint8_t compressed[16 << 10];
    size_t size = 0;

    assert_int_equal(lzma_easy_buffer_encode(0, LZMA_CHECK_CRC32, nullptr, (const uint8_t *)text,
                                             count, compressed, &size, sizeof compressed),
                     LZMA_OK);
    return write_bytes(arena, "kernel-1.traceg.xz", compressed, size - truncated_bytes);
}

static void xz_is_decompressed_and_must_be_complete(void **state)
{
    assert_expected_kernel(write_xz(*state, DEFAULT_KERNEL, strlen(DEFAULT_KERNEL), 0));
    assert_open_fails(write_xz(*state, DEFAULT_KERNEL, strlen(DEFAULT_KERNEL), 1),
                      "xz stream is truncated");
    assert_open_fails(write_temp_file(*state, "kernel-1.traceg.xz", DEFAULT_KERNEL),
                      "not an xz file");
}

static void decompression_bombs_are_rejected(void **state)
{
    enum { BYTES = 1 << 20 };
    char *text = ARENA_NEW(*state, char, BYTES);

    assert_open_fails(write_xz(*state, text, BYTES, 0), "binary data");
    assert_open_fails(write_xz(*state, memset(text, 'a', BYTES), BYTES, 0),
                      ":1: the line is longer");
    assert_open_fails(write_xz(*state, memset(text, '\n', BYTES), BYTES, 0),
                      "10000 lines in a row");
}

struct byte_buffer {
    char items[2048];
    size_t count;
};

static void append_bytes(struct byte_buffer *bytes, const void *items, size_t count)
{
    memcpy(bytes->items + bytes->count, items, count);
    bytes->count += count;
}

#define APPEND_U32(bytes, ...)                                                                     \
    append_bytes(bytes, (uint32_t[]){ __VA_ARGS__ }, sizeof((uint32_t[]){ __VA_ARGS__ }))

/* One warp in two chunks, of one line and of two. */
static struct byte_buffer build_tracez(const char *dictionary)
{
    static const char *const chunks[] = {
        "0000 00000007 1 R2 LDG.E.64 1 R4 8 " STRIDED " 0 0",
        "0010 00000000 0 EXIT 0 0 0 0\n0020 ffffffff 0 EXIT 0 0 0 0",
    };
    struct byte_buffer file = {};
    ZSTD_CCtx *zstd = ZSTD_createCCtx();

    append_bytes(&file, HEADER(5, 1, 32), sizeof HEADER(5, 1, 32));
    APPEND_U32(&file, strlen(dictionary), 2048);
    append_bytes(&file, dictionary, strlen(dictionary));

    const uint32_t record = file.count;
    APPEND_U32(&file, 3, 2);
    for (size_t i = 0; i < COUNT_OF(chunks); i++) {
        char frame[256];
        const size_t size =
            ZSTD_compress_usingDict(zstd, frame, sizeof frame, chunks[i], strlen(chunks[i]),
                                    dictionary, strlen(dictionary), 3);

        APPEND_U32(&file, size);
        append_bytes(&file, frame, size);
    }

    const uint32_t index = file.count;
    APPEND_U32(&file, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1);
    APPEND_U32(&file, 3, 2, record, 0, 1, 2, index, 0);
    ZSTD_freeCCtx(zstd);
    return file;
}

static void tracez_is_decompressed_with_or_without_a_dictionary(void **state)
{
    const struct byte_buffer without_dictionary = build_tracez("");
    const struct byte_buffer with_dictionary =
        build_tracez("0020 ffffffff 0 EXIT 0 0 0 0 R2 LDG.E.64 1 R4 8 1 0x7f00");

    assert_expected_kernel(
        write_bytes(*state, "kernel-1.tracez", without_dictionary.items, without_dictionary.count));
    assert_expected_kernel(
        write_bytes(*state, "kernel-1.tracez", with_dictionary.items, with_dictionary.count));
}

static void a_tracez_truncated_at_any_offset_is_rejected(void **state)
{
    const struct byte_buffer file = build_tracez("");
    const char *path = write_bytes(*state, "kernel-1.tracez", file.items, file.count);

    for (size_t count = file.count; count-- > 0;) {
        assert_int_equal(truncate(path, (off_t)count), 0);
        assert_open_fails(path, "kernel-1.tracez");
    }
}

static void recorded_traces_have_one_instruction_per_line(void **state)
{
    static const struct {
        const char *name;
        int64_t line_count;
    } samples[] = {
        { "bfs-rodinia2", 159509 },      { "backprop-h100", 79040 },
        { "ffma-4096-16-h100", 102400 }, { "ffma-1-32-10-h100", 1328 },
        { "ffma-1-32-40-h100", 5288 },   { "vecadd-sm80-v5", 26601 },
        { "vecadd-turing-v1.2", 46941 }, { "matrixmul-32-32-gtx1080", 4416 },
    };

    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const char *path = arena_printf(*state, "../shared/samples/accel-sim/%s", samples[i].name);

        if (access(path, R_OK) != 0)
            skip();

        struct trace *trace = open_trace(path);
        assert_string_equal(trace->name, samples[i].name);
        assert_int_equal(count_warp_instructions(trace), samples[i].line_count);
        for (const struct kernel *k = trace->kernels; k < trace->kernels + trace->kernel_count; k++)
            for (uint32_t j = 0; j < k->instruction_count; j++)
                assert_int_not_equal(k->code[j].op, OP_UNKNOWN);
        trace_free(trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_layout_gives_the_same_kernel),
        ARENA_TEST(a_lane_may_continue_after_an_exit_that_lists_it),
        ARENA_TEST(exited_blocks_are_closed_before_the_open_warp_limit),
        ARENA_TEST(crlf_and_a_missing_final_newline_are_accepted),
        ARENA_TEST(xz_is_decompressed_and_must_be_complete),
        ARENA_TEST(decompression_bombs_are_rejected),
        ARENA_TEST(tracez_is_decompressed_with_or_without_a_dictionary),
        ARENA_TEST(a_tracez_truncated_at_any_offset_is_rejected),
        ARENA_TEST(recorded_traces_have_one_instruction_per_line),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
