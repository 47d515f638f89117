/* Traces built from captured records, compared with Nsight Compute. The files
 * tests/traces/capture/data/ncu-*.csv hold smsp__inst_executed.sum for each launch, from `ncu
 * --clock-control none` on the same H100. */
#include <stdlib.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "tests/fixtures/records.h"
#include "traces/capture/postprocess/trace_builder.h"
#include "traces/capture/reconstruct/block_classes.h"
#include "traces/format/wst.h"

struct expected_kernel_counts {
    const char *kernel_name;
    double block_count, instruction_count;
};

typedef VEC(struct expected_kernel_counts) reference_count_list;

static reference_count_list read_reference_counts(struct arena *arena, const char *path,
                                                  const char *program)
{
    size_t bytes;
    char *text = read_file_bytes(arena, path, &bytes);
    reference_count_list counts = {};

    for (char *line; (line = strsep(&text, "\n"));) {
        const char *fields[5];

        for (size_t i = 0; i < COUNT_OF(fields); i++)
            fields[i] = line ? strsep(&line, ",") : "";
        if (strcmp(fields[0], program) == 0)
            VEC_PUSH(arena, &counts,
                     (struct expected_kernel_counts){ fields[2], strtod(fields[3], nullptr),
                                                      strtod(fields[4], nullptr) });
    }
    return counts;
}

static double count_launch_instructions(const struct trace *trace, const struct launch *launch)
{
    const int64_t block_count = launch_get_block_count(launch);
    double total = 0;

    for (int64_t i = 0; i < launch->block_class_map_length; i++) {
        const uint32_t *paths = launch->class_path_indices + (size_t)launch->block_class_map[i] *
                                                                 launch_get_warps_per_block(launch);
        const int64_t represented_block_count =
            divide_round_up((i + 1) * block_count, launch->block_class_map_length) -
            divide_round_up(i * block_count, launch->block_class_map_length);

        for (uint32_t warp = 0; warp < launch_get_warps_per_block(launch); warp++)
            total += (double)represented_block_count *
                     path_count_instructions(
                         &trace->kernels[launch->kernel_index].paths[paths[warp]], 0, nullptr);
    }
    return total;
}

/* The tolerance is 2%, or 10% for inferred trip counts. It is 6% for recursion: see
 * a_recursion_reconverges_as_the_device_logged(). */
static void assert_instruction_counts(const struct trace *trace, reference_count_list counts)
{
    size_t launch_count = 0;

    for (const struct trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++) {
        if (node->kind != NODE_LAUNCH || launch_count++ >= counts.count)
            continue;

        const struct expected_kernel_counts *expected = &counts.items[launch_count - 1];
        const struct launch *launch = &trace->launches[node->launch_index];
        const double tolerance = launch->has_inferred_trip_counts          ? 0.10
                                 : strstr(expected->kernel_name, "recurs") ? 0.06
                                                                           : 0.02;
        assert_contains(trace->kernels[launch->kernel_index].name, expected->kernel_name);
        assert_near((double)launch_get_block_count(launch), expected->block_count, 0);
        assert_int_equal(launch->has_inferred_trip_counts,
                         strcmp(expected->kernel_name, "textured") == 0);
        assert_near(count_launch_instructions(trace, launch), expected->instruction_count,
                    tolerance * expected->instruction_count);
    }
    assert_true(launch_count > 0);
    assert_int_equal(launch_count, counts.count);
    assert_int_equal(trace->note_count, 0);
}

static struct trace *require_trace(struct trace *trace, const struct error *err)
{
    if (trace)
        return trace;
    fail_msg("%s", err->message);
    abort();
}

static struct trace *build_program_trace(struct arena *arena, const char *program)
{
    struct error err;

    return require_trace(trace_builder_build_from_directory(unpack_records(arena, program), &err),
                         &err);
}

static void built_traces_match_the_instruction_counts_of_nsight_compute(void **state)
{
    static const char *const programs[] = { "features", "matmul", "spmv", "irregular" };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        struct trace *trace = build_program_trace(*state, programs[i]);

        assert_instruction_counts(
            trace, read_reference_counts(*state, "tests/traces/capture/data/ncu-records.csv",
                                         programs[i]));
        trace_free(trace);
    }
}

static void bundled_examples_match_nsight_compute_and_are_under_a_megabyte(void **state)
{
    static const char *const programs[] = { "stream",    "compute", "matmul", "stencil",
                                            "reduction", "scan",    "spmv",   "mandelbrot" };

    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        const char *path = arena_printf(*state, "traces/examples/%s.wst", programs[i]);
        struct error err;
        struct trace *trace = require_trace(wst_read(path, &err), &err);
        size_t bytes = 0;

        assert_instruction_counts(
            trace, read_reference_counts(*state, "tests/traces/capture/data/ncu-examples.csv",
                                         programs[i]));
        read_file_bytes(*state, path, &bytes);
        assert_in_range(bytes, 1, 1000000);
        trace_free(trace);
    }
}

/* In the device's log, each warp enters fibonacci() 25 times, recurses in 12 of those calls, and
 * stores its results in 5 lane groups. Each call has 11 + 9 instructions around a BSYNC, and
 * recursing takes 10. Each lane group costs one more BSYNC and the kernel's last 7 instructions;
 * all groups but one split a return. The kernel's prologue has 11 instructions. Nsight Compute
 * counts 738 for the unpatched kernel, whose lane groups cannot be observed. */
static void a_recursion_reconverges_as_the_device_logged(void **state)
{
    struct trace *trace = build_program_trace(*state, "features");
    const struct launch *launch = &trace->launches[5];

    assert_contains(trace->kernels[launch->kernel_index].name, "recurses");
    assert_near(count_launch_instructions(trace, launch),
                2 * (25 * (11 + 1 + 9) + 12 * 10 + 5 * (1 + 7) + 4 + 11), 0);
    trace_free(trace);
}

/* The first three launches of irregular.cu have loops with no memory access, so all their blocks
 * have about the same events. Paths are reconstructed for a quarter of the instructions, and the
 * other blocks' work comes from their cycles. */
static void unsampled_blocks_keep_the_instruction_count_of_nsight_compute(void **state)
{
    const char *directory = unpack_records(*state, "irregular");
    const reference_count_list counts =
        read_reference_counts(*state, "tests/traces/capture/data/ncu-records.csv", "irregular");
    struct capture_records records = {};
    struct path_run *run = &records.path_runs[PATH_RUN_FIRST];
    struct error err;
    size_t launch_count = 0;

    assert_true(timed_run_read(*state, directory, &records.timing_run, &err) &&
                module_table_load(*state, directory, &records.timing_run, nullptr,
                                  &records.module_table, &err) &&
                path_run_read(*state, directory, PATH_RUN_FIRST, run, &err));
    VEC_FOR_EACH (work, &records.timing_run.work_items) {
        if (work->record.kind != NODE_LAUNCH || launch_count == MIN(counts.count, 3U))
            continue;

        const double expected_count = counts.items[launch_count++].instruction_count;
        const struct launch_log *log = path_run_find_launch(run, work)->log;
        const struct block_classes_input input = {
            module_table_find_function(&records.module_table, log->record.cubin_hash, work->name),
            work,
            log,
            .measured_cycles = 1e6,
            .instruction_budget = expected_count / 4,
            .step_budget = 1e5,
            .max_request_count = 3,
            .sm_count = 132,
            .card_sm_count = 132
        };
        struct block_classes classes;

        assert_true(block_classes_find(*state, &input, &classes));

        const struct trace trace = { .kernels = &(struct kernel){
                                         .paths = classes.path_table.paths.items } };
        assert_near(count_launch_instructions(&trace, &classes.launch), expected_count,
                    0.01 * expected_count);
    }
    assert_int_equal(launch_count, 3);
}

static void a_graph_replayed_five_times_is_fifteen_launches_after_its_event(void **state)
{
    struct trace *trace = build_program_trace(*state, "features");
    const struct trace_node *graph = trace->nodes + trace->node_count - 15;
    bool awaits_side_stream = false;

    for (uint32_t i = 0; i < 15; i++)
        assert_int_equal(trace->launches[graph[i].launch_index].grid[0], i % 3 + 1);
    assert_int_equal(trace->launches[graph[-1].launch_index].grid[0], 4);
    assert_int_not_equal(graph[-1].stream_index, graph->stream_index);
    for (uint32_t i = 0; i < graph->dependency_count; i++)
        awaits_side_stream |= graph->dependencies[i] == trace->node_count - 16;
    assert_true(awaits_side_stream);
    trace_free(trace);
}

static void building_a_trace_is_deterministic(void **state)
{
    const char *const paths[] = { get_temp_path(*state, "a.wst"), get_temp_path(*state, "b.wst") };
    struct error err;

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct trace *trace = build_program_trace(*state, "features");

        assert_true(wst_write(trace, paths[i], &err));
        trace_free(trace);
    }
    assert_same_file(*state, paths[0], paths[1]);
}

#define CUBIN "395f2874e91d3c8f.cubin"
#define LISTING "395f2874e91d3c8f.sass"

static const char *unpack_matmul_file(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/%s", unpack_records(arena, "matmul"), name);
}

static void assert_build_fails(struct arena *arena, const char *file, const char *expected_error)
{
    struct error err;

    assert_null(trace_builder_build_from_directory(get_temp_path(arena, "matmul"), &err));
    assert_contains(err.message, file);
    assert_contains(err.message, expected_error);
}

static void a_missing_file_is_reported_by_name(void **state)
{
    static const char *const cases[][3] = {
        { "timing-0.rec", "matmul", "no records of a timing run" },
        { "paths-1-0.rec", "matmul", "no records of a path run" },
        { CUBIN, CUBIN, "missing or damaged" },
        { LISTING, LISTING, "cannot read" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(unlink(unpack_matmul_file(*state, cases[i][0])), 0);
        assert_build_fails(*state, cases[i][1], cases[i][2]);
    }
}

static void a_truncated_file_is_reported_by_name(void **state)
{
    static const char *const cases[][2] = {
        { "timing-0.rec", "is incomplete" },
        { "paths-1-0.rec", "is incomplete" },
        { CUBIN, "missing or damaged" },
        { LISTING, "is incomplete" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *path = unpack_matmul_file(*state, cases[i][0]);
        size_t bytes = 0;

        read_file_bytes(*state, path, &bytes);
        for (size_t fifths = 4; fifths > 0; fifths--) {
            assert_int_equal(truncate(path, (off_t)(bytes * fifths / 5)), 0);
            assert_build_fails(*state, cases[i][0], cases[i][1]);
        }
        assert_int_equal(truncate(path, 0), 0);
        assert_build_fails(*state, cases[i][0], "");
    }
}

static void a_file_of_another_format_is_reported_by_name(void **state)
{
    unpack_records(*state, "matmul");
    write_temp_file(*state, "matmul/paths-1-0.rec", "This is a letter, and no file of records.\n");
    assert_build_fails(*state, "paths-1-0.rec is damaged", "at byte 0");
}

static void a_log_of_the_wrong_size_is_reported(void **state)
{
    const char *path = unpack_matmul_file(*state, "paths-1-0.rec");
    size_t byte_count = 0;
    char *bytes = read_file_bytes(*state, path, &byte_count);
    struct record_header *header = (void *)bytes;
    struct error err;

    while (header->kind != RECORD_LOG)
        header = (void *)((char *)(header + 1) + header->payload_bytes);
    ((struct log_record *)(header + 1))->part_bytes[PART_SUMMARIES] += 16;
    assert_true(file_replace(path, bytes, byte_count, &err));
    assert_build_fails(*state, "paths-1-0.rec is damaged", "not of the size");
}

/* Records have no checksum, so a corrupted address or timestamp is accepted as valid. */
static void corrupted_bytes_give_a_valid_trace_or_an_error(void **state)
{
    static const char *const files[] = { "timing-0.rec", "paths-1-0.rec", CUBIN, LISTING };
    enum { ROUND_COUNT = 25, CHANGES_PER_ROUND = 6 };
    uint64_t seed = 1;
    int rejected_count = 0;

    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *path = unpack_matmul_file(*state, files[i]);
        size_t byte_count = 0;
        const char *original = read_file_bytes(*state, path, &byte_count);

        for (int round = 0; round < ROUND_COUNT && byte_count; round++) {
            char *bytes = arena_copy(*state, original, byte_count, 1);
            struct error err = { "" };

            for (int change = 0; change < CHANGES_PER_ROUND; change++) {
                seed = hash_add(seed, 1);
                /* Even rounds corrupt the first 1,024 bytes, where the headers are. */
                bytes[(seed >> 8) % (round % 2 ? byte_count : MIN(byte_count, 1024U))] = (char)seed;
            }
            assert_true(file_replace(path, bytes, byte_count, &err));

            struct trace *trace =
                trace_builder_build_from_directory(get_temp_path(*state, "matmul"), &err);
            assert_true(trace ? wst_write(trace, get_temp_path(*state, "out.wst"), &err)
                              : strlen(err.message) > 20);
            rejected_count += !trace;
            trace_free(trace);
        }
    }
    assert_in_range(rejected_count, 1, COUNT_OF(files) * ROUND_COUNT - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(built_traces_match_the_instruction_counts_of_nsight_compute),
        ARENA_TEST(bundled_examples_match_nsight_compute_and_are_under_a_megabyte),
        ARENA_TEST(a_recursion_reconverges_as_the_device_logged),
        ARENA_TEST(unsampled_blocks_keep_the_instruction_count_of_nsight_compute),
        ARENA_TEST(a_graph_replayed_five_times_is_fifteen_launches_after_its_event),
        ARENA_TEST(building_a_trace_is_deterministic),
        ARENA_TEST(a_missing_file_is_reported_by_name),
        ARENA_TEST(a_truncated_file_is_reported_by_name),
        ARENA_TEST(a_file_of_another_format_is_reported_by_name),
        ARENA_TEST(a_log_of_the_wrong_size_is_reported),
        ARENA_TEST(corrupted_bytes_give_a_valid_trace_or_an_error),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
