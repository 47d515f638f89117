/* The code, paths and memory profiles imported from instruction lines. Instruction 0 of imported
 * code is a filler NOP. */
#include <stdio.h>

#include "base/arithmetic.h"
#include "tests/fixtures/import.h"

#define EXIT(pc) #pc " ffffffff 0 EXIT 0 0\n"

static struct trace *open_kernel_text(struct arena *arena, const char *text)
{
    return open_trace(write_temp_file(arena, "kernel-1.traceg", text));
}

static void assert_steps(const struct warp_path *path, const struct path_step *steps, size_t count)
{
    assert_int_equal(path->step_count, count);
    assert_memory_equal(path->steps, steps, count * sizeof *steps);
}

static void wide_operands_span_registers(void **state)
{
    struct trace *trace =
        open_kernel_text(*state, ONE_WARP(3, "0000 ffffffff 1 R2 LDG.E.64 1 R4 8 1 0x100 8\n"
                                             "0010 ffffffff 0 ISETP.GE.AND 2 R2 R255 0\n"
                                             "0020 ffffffff 0 DEPBAR.LE 0 0 3\n"));
    const struct instruction *code = trace->kernels[0].code;

    assert_int_equal(code[1].write_count, 2);
    assert_memory_equal(code[1].written_registers, ((uint16_t[]){ 2, 3 }), 4);
    assert_int_equal(code[1].read_count, 2);
    assert_memory_equal(code[1].read_registers, ((uint16_t[]){ 4, 5 }), 4);
    /* A comparison's result is not listed, and R255 is zero. */
    assert_int_equal(code[2].write_count, 0);
    assert_int_equal(code[2].read_count, 1);
    assert_int_equal(code[3].op, OP_ASYNC_WAIT);
    assert_int_equal(code[3].amount, 3);
    trace_free(trace);
}

static void a_loop_is_compressed_from_its_second_iteration(void **state)
{
#define ITERATION "0010 ffffffff 1 R1 FADD 1 R1 0\n0020 ffffffff 0 BRA 0 0\n"
    struct trace *trace =
        open_kernel_text(*state, ONE_WARP(12, "0000 ffffffff 1 R1 MOV 0 0\n" ITERATION ITERATION
                                                  ITERATION ITERATION ITERATION EXIT(0030)));
    /* Of five iterations, the first merges with the MOV and the last with the EXIT. */
    const struct path_step steps[] = { { STEP_RUN, 1, 3, 0 },
                                       { STEP_RUN, 2, 2, 0 },
                                       { STEP_REPEAT, 1, 3, 0 },
                                       { STEP_RUN, 2, 3, 0 } };

    assert_steps(trace->kernels[0].paths, steps, COUNT_OF(steps));
    trace_free(trace);
}

#define SHORT_WARP WARP(0, 2, "0000 ffffffff 1 R1 MOV 0 0\n" EXIT(0020))
#define LONG_WARP WARP(0, 3, "0000 ffffffff 1 R1 MOV 0 0\n0010 ffffffff 1 R2 MOV 0 0\n" EXIT(0020))
#define LOAD_WARP WARP(0, 1, "0030 ffffffff 1 R2 LDG.E 1 R4 4 1 0x100 4\n")

static void blocks_with_the_same_text_have_the_same_class_and_their_own_requests(void **state)
{
    struct trace *trace = open_kernel_text(
        *state, HEADER(5, 8, 32) BLOCK(0, SHORT_WARP) BLOCK(1, SHORT_WARP) BLOCK(2, LONG_WARP)
                    BLOCK(3, LONG_WARP) BLOCK(4, LOAD_WARP) BLOCK(5, LOAD_WARP) BLOCK(6, LONG_WARP)
                        BLOCK(7, SHORT_WARP));
    const uint32_t classes[] = { 0, 0, 1, 1, 2, 2, 1, 0 };

    assert_memory_equal(trace->launches[0].block_class_map, classes, sizeof classes);
    assert_int_equal(count_warp_instructions(trace), 3 * 2 + 3 * 3 + 2 * 1);
    assert_int_equal(trace->launches[0].line_access_count, 2);
    trace_free(trace);
}

static void the_lines_of_a_repeated_block_are_counted(void **state)
{
    /* The header has 10 lines and each block 7, so the text is on line 10 + 2 x 7 + 1. */
    assert_open_fails(write_temp_file(*state, "kernel-1.traceg",
                                      HEADER(5, 3, 32) BLOCK(0, SHORT_WARP)
                                          BLOCK(1, SHORT_WARP) "text\n"),
                      "kernel-1.traceg:25:");
}

static void a_run_ends_where_the_lane_bucket_changes(void **state)
{
    struct trace *trace = open_kernel_text(
        *state, ONE_WARP(7, "0000 00000001 1 R1 MOV 0 0\n"
                            "0010 0000ffff 1 R2 LDG.E 1 R4 4 1 0x100 4\n"
                            "0020 00000001 1 R1 MOV 0 0\n"
                            "0030 000000ff 1 R2 LDS 1 R4 4 1 0x0 4\n"
                            "0040 00007fff 1 R2 LDG.E 1 R4 4 1 0x100 4\n"
                            "0050 00000100 0 STG.E 2 R4 R2 4 1 0x100 4\n" EXIT(0060)));
    /* 16 lanes are bucket 0, 8 and 15 are bucket 1, and one lane is bucket 4. Only memory requests
     * count. */
    const struct path_step steps[] = { { STEP_RUN, 1, 3, 0 },
                                       { STEP_RUN, 4, 2, 1 },
                                       { STEP_RUN, 6, 2, 4 } };

    assert_steps(trace->kernels[0].paths, steps, COUNT_OF(steps));
    trace_free(trace);
}

static void iterations_of_different_lane_buckets_compress_separately(void **state)
{
#define LOAD_ITERATION(mask)                                                                       \
    "0000 " #mask " 1 R2 LDG.E 1 R4 4 1 0x100 4\n0010 " #mask " 0 BRA 0 0\n"
    struct trace *trace = open_kernel_text(
        *state, ONE_WARP(13, LOAD_ITERATION(ffffffff) LOAD_ITERATION(00ffffff)
                                 LOAD_ITERATION(00000007) LOAD_ITERATION(00000003)
                                     LOAD_ITERATION(00000003) LOAD_ITERATION(00000003) EXIT(0020)));
    /* Two iterations in bucket 0, then four of two or three lanes, of which the last merges with
     * the EXIT. */
    const struct path_step steps[] = { { STEP_RUN, 1, 2, 0 },
                                       { STEP_REPEAT, 1, 2, 0 },
                                       { STEP_RUN, 1, 2, 3 },
                                       { STEP_REPEAT, 1, 3, 0 },
                                       { STEP_RUN, 1, 3, 3 } };

    assert_steps(trace->kernels[0].paths, steps, COUNT_OF(steps));
    trace_free(trace);
}

static void unexecuted_code_leaves_a_gap_but_a_scheduling_word_does_not(void **state)
{
    struct trace *trace = open_kernel_text(
        *state,
        HEADER_FOR(61, 4, 1, 32) BLOCK(
            0, WARP(0, 3, "0018 ffffffff 1 R1 XMAD 0 0\n0028 ffffffff 0 BRA 0 0\n" EXIT(0108))));
    const struct path_step steps[] = { { STEP_RUN, 1, 2, 0 }, { STEP_RUN, 4, 1, 0 } };

    assert_steps(trace->kernels[0].paths, steps, COUNT_OF(steps));
    trace_free(trace);
}

static void a_called_function_may_reuse_a_pc(void **state)
{
    struct trace *trace = open_kernel_text(
        *state, ONE_WARP(3, "0000 ffffffff 0 CALL 0 0\n0000 ffffffff 1 R2 DADD 0 0\n" EXIT(0010)));
    const struct path_step steps[] = { { STEP_RUN, 1, 1, 0 },
                                       { STEP_RUN, 4, 1, 0 },
                                       { STEP_RUN, 2, 1, 0 } };

    assert_steps(trace->kernels[0].paths, steps, COUNT_OF(steps));
    assert_int_equal(trace->kernels[0].code[4].op, OP_FP64);
    trace_free(trace);
}

static void generic_addresses_resolve_by_address_window(void **state)
{
    struct trace *trace =
        open_kernel_text(*state, ONE_WARP(4, "0030 ffffffff 1 R2 LD.E 1 R4 4 1 0x7f0002000010 4\n"
                                             "0020 ffffffff 1 R2 LD.E 1 R4 4 1 0x7f0001fffcb0 0\n"
                                             "0010 ffffffff 0 ST.E 2 R4 R2 4 1 0x7f000300007c -4\n"
                                             "0000 ffffffff 1 R2 LDS 1 R4 4 1 0x0 4\n"));
    const struct launch *launch = trace->launches;
    const enum memory_space spaces[] = { SPACE_SHARED, SPACE_GLOBAL, SPACE_LOCAL, SPACE_SHARED };

    for (size_t i = 0; i < COUNT_OF(spaces); i++)
        assert_int_equal(launch->memory_profiles[i].space, spaces[i]);
    /* The store covers one whole line in descending order, after two of four instructions. */
    assert_int_equal(launch->line_access_count, 1);
    assert_int_equal(launch->line_accesses[0].profile_index, 1);
    assert_int_equal(launch->line_accesses[0].sector_mask, 15);
    assert_int_equal(launch->line_accesses[0].is_write, 1);
    assert_int_equal(launch->line_accesses[0].progress, 32768);
    trace_free(trace);
}

static void raw_warps_interleave_and_an_asynchronous_copy_counts_once(void **state)
{
    struct trace *trace = open_kernel_text(
        *state, HEADER(5, 2, 40) "1 0 0 0 0000 ffffffff 0 LDGSTS.E 2 R2 R4 4 1 0x0 128\n"
                                 "0 0 0 1 0010 0000000f 0 EXIT 0 0\n"
                                 "1 0 0 0 0000 ffffffff 0 LDGSTS.E 2 R2 R4 4 1 0x5000 4\n"
                                 "1 0 0 1 0010 000000ff 0 EXIT 0 0\n"
                                 "0 0 0 0 " EXIT(0010) "1 0 0 0 " EXIT(
                                     0010) "0 0 0 1 0010 000000f0 0 EXIT 0 0\n");

    assert_int_equal(count_warp_instructions(trace), 7 - 1);
    assert_int_equal(trace->launches[0].class_count, 2);
    assert_int_equal(trace->launches[0].line_access_count, 1);
    assert_int_equal(trace->launches[0].line_accesses[0].block_index, 1);
    trace_free(trace);
}

static void bulk_copies_are_unknown_and_markers_are_not_instructions(void **state)
{
    struct trace *trace = open_kernel_text(
        *state, ONE_WARP(4, "0000 00000001 0 UTMALDG.2D 1 UR4 0 0x400 0 256 0 4 0x1000 2 128 0 0\n"
                            "0010 ffffffff 0 REPLAY_START 0 0 0\n"
                            "0010 ffffffff 1 R24 HGMMA.64x8x16.F32 1 UR4 1 0 0 0\n"
                            "0010 ffffffff 0 REPLAY_END 0 0 0\n"));

    assert_int_equal(count_warp_instructions(trace), 2);
    assert_int_equal(trace->kernels[0].code[1].op, OP_UNKNOWN);
    trace_free(trace);
}

static void a_warp_with_no_instructions_adds_a_note(void **state)
{
    struct trace *trace =
        open_kernel_text(*state, HEADER(5, 1, 64) BLOCK(0, WARP(0, 1, EXIT(0000)) WARP(1, 0, "")));

    assert_int_equal(count_warp_instructions(trace), 2);
    assert_contains(trace->notes[0], "no instructions");
    trace_free(trace);
}

static void the_kernel_list_yields_copies_streams_and_repeated_launches(void **state)
{
#define LOAD(address) ONE_WARP(1, "0000 ffffffff 1 R2 LDG.E 1 R4 4 1 " #address " 4\n")
    write_temp_file(*state, "kernel-1.traceg", LOAD(0x1100));
    write_temp_file(*state, "kernel-2.traceg", "-cuda stream id = 94000000000000\n" LOAD(0x1100));
    write_temp_file(*state, "kernel-3.traceg", LOAD(0x1180));
    write_temp_file(*state, "kernelslist", "kernel-deleted.trace\n");
    write_temp_file(*state, "kernelslist.g",
                    "MemcpyHtoD,0x0000000000001000,512\nkernel-1.traceg\nkernel-2.traceg\ncudaFree,"
                    "0x1000\nkernel-3.traceg\n");

    struct trace *trace = open_trace(get_temp_path(*state, ""));
    const struct trace_node *nodes = trace->nodes;
    assert_int_equal(trace->node_count, 4);
    assert_int_equal(nodes[0].kind, NODE_COPY_TO_DEVICE);
    assert_int_equal(nodes[0].bytes, 512);
    assert_int_equal(nodes[0].destination_line, 0);
    assert_int_equal(nodes[1].host_wait_node_index, 0);
    assert_int_equal(nodes[2].stream_index, 1);
    assert_int_equal(nodes[2].launch_index, 0);
    assert_int_equal(nodes[3].launch_index, 1);
    assert_int_equal(trace->kernel_count, 1);
    assert_int_equal(trace->launches[1].line_accesses[0].line, 0x180 / 128);
    assert_contains(trace->notes[0], "left out: 1");
    trace_free(trace);
}

static void a_regular_grid_has_one_block_class_and_sampled_lines(void **state)
{
    const char *path = get_temp_path(*state, "kernel-1.trace");
    FILE *file = fopen(path, "w");

    assert_non_null(file);
    (void)fputs(HEADER(5, 4096, 32), file);
    for (int x = 0; x < 4096; x++)
        (void)fprintf(file,
                      "%d 0 0 0 0000 ffffffff 1 R2 LDG.E 1 R4 4 1 0x%x 128\n%d 0 0 0 " EXIT(0010),
                      x, x * 4096, x);
    assert_int_equal(fclose(file), 0);

    /* 4,096 x 32 = 131,072 lines, with a budget of 49,152: one in four is sampled. */
    struct trace *trace = open_trace(path);
    assert_int_equal(trace->sample_shift, 2);
    assert_int_equal(trace->launches[0].line_access_count, 32768);
    assert_int_equal(trace->launches[0].block_class_map_length, 1);
    assert_int_equal(trace->kernels[0].path_count, 1);
    trace_free(trace);
}

static void errors_report_file_and_line(void **state)
{
    static const char *const cases[][2] = {
        { "", "kernel-1.traceg: the header has no line '-kernel name" },
        { HEADER(7, 1, 32), ":9: accelsim tracer version: the value is 7" },
        { HEADER(5, 0, 32), ":2: grid dim: the product of (0,1,1) is 0" },
        { HEADER(5, 1, 1025), ":3: block dim" },
        { "-nregs = 1\n" HEADER(5, 1, 32), ":6: 'nregs' is given twice" },
        { HEADER(5, 2, 32) BLOCK(0, WARP(0, 1, EXIT(0000))), ":16: the file is truncated: 1 of" },
        { HEADER(5, 1, 32) BLOCK(1, ""), ":12: block 1,0,0 is outside the grid" },
        { ONE_WARP(1, EXIT(0000)) BLOCK(0, ""), ":18: block 0,0,0 has already ended" },
        { HEADER(5, 1, 64) BLOCK(0, WARP(0, 1, EXIT(0000))),
          ":16: found '#END_TB'; expected 'warp" },
        { HEADER(5, 1, 32) BLOCK(0, WARP(1, 1, "")), ":13: warp 1 is repeated, or outside" },
        { ONE_WARP(2, EXIT(0000)), ":16: warp 0 is truncated: it has 1 of its 2" },
        { ONE_WARP(1, EXIT(0000) EXIT(0010)), "expected #END_TB" },
        { ONE_WARP(1, EXIT(1000000)), ":15: exceeds a kernel's limits" },
        { ONE_WARP(2, EXIT(0000) "0010 ffff 0 EXIT 0 0\n"), ":16: found 'ffff 0 EXIT 0 0'" },
        { ONE_WARP(1, "0000 ffffffff 1 X1 MOV 0 0\n"), "expected a register" },
        { ONE_WARP(1, "0000 ffffffff 99 R1 MOV 0 0\n"), "expected a count of registers" },
        { ONE_WARP(1, "0000 ffffffff 0 EXIT 0\n"), "ends early; expected the bytes per lane" },
        { ONE_WARP(1, "0000 ffffffff 0 EXIT 0 0 0 0 0\n"), "expected the end of the instruction" },
        { ONE_WARP(1, "0000 00000007 0 STG 0 4 2 0x10 4\n"), "expected a distance" },
        { ONE_WARP(1, "0000 00000003 0 STG 0 4 0 0x10 0\n"), "expected an address for each" },
        { ONE_WARP(1, "0000 00000007 0 STG 0 4 9 0x10 4\n"), "expected an address mode" },
        { HEADER(5, 1, 32) "0 0 0 0 0000 0000ffff 0 EXIT 0 0\n",
          ":11: the file is truncated: 0 of" },
        { HEADER(5, 1, 32) "0 0 0 1 " EXIT(0000), ":11: warp 1 is outside" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_open_fails(write_temp_file(*state, "kernel-1.traceg", cases[i][0]), cases[i][1]);
}

static void kernel_list_errors_report_the_line(void **state)
{
    static const char *const cases[][2] = {
        { "", "launches no kernel" },
        { "\nkernel-9.traceg\n", "kernelslist_ctx_0x1:2: " },
        { "kernel-9.traceg\n", "kernel-9.traceg: No such file" },
        { "MemcpyHtoD,0x10\n", ":1: found 'MemcpyHtoD,0x10'" },
        { "hello\n", ":1: found 'hello'" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_open_fails(write_temp_file(*state, "kernelslist_ctx_0x1", cases[i][0]), cases[i][1]);
    write_temp_file(*state, "kernelslist_ctx_0x2", "");
    assert_open_fails(get_temp_path(*state, ""), "several kernelslist files");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(wide_operands_span_registers),
        ARENA_TEST(a_loop_is_compressed_from_its_second_iteration),
        ARENA_TEST(blocks_with_the_same_text_have_the_same_class_and_their_own_requests),
        ARENA_TEST(the_lines_of_a_repeated_block_are_counted),
        ARENA_TEST(a_run_ends_where_the_lane_bucket_changes),
        ARENA_TEST(iterations_of_different_lane_buckets_compress_separately),
        ARENA_TEST(unexecuted_code_leaves_a_gap_but_a_scheduling_word_does_not),
        ARENA_TEST(a_called_function_may_reuse_a_pc),
        ARENA_TEST(generic_addresses_resolve_by_address_window),
        ARENA_TEST(raw_warps_interleave_and_an_asynchronous_copy_counts_once),
        ARENA_TEST(bulk_copies_are_unknown_and_markers_are_not_instructions),
        ARENA_TEST(a_warp_with_no_instructions_adds_a_note),
        ARENA_TEST(the_kernel_list_yields_copies_streams_and_repeated_launches),
        ARENA_TEST(a_regular_grid_has_one_block_class_and_sampled_lines),
        ARENA_TEST(errors_report_file_and_line),
        ARENA_TEST(kernel_list_errors_report_the_line),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
