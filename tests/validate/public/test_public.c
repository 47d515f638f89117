/* The comparison with published timings. Sketches replace the traces and the timings are synthetic:
 * these tests check which launch matches a row, and which interval its timer covers. */
#include <warpstep/warpstep.h>

#include "sim/config/catalogue.h"
#include "tests/cli_support.h"

#define DIRECTORIES(state) "--traces", get_temp_path(*(state), ""), get_temp_path(*(state), "")
#define ROWS(state, source)                                                                        \
    csv_read(*(state), OUTPUT(state, "--rows", "--only", source, DIRECTORIES(state)))

static const char *format_launch(struct arena *arena, const char *kernel, int block_count,
                                 int thread_count, int instruction_count)
{
    return arena_printf(arena, "---\n{kernel: '%s', blocks: %d, threads: %d, body: [fp32: %d]}\n",
                        kernel, block_count, thread_count, instruction_count);
}

static void write_reductions(struct arena *arena, const char *rows)
{
    write_temp_file(arena, "g80_reduction.csv",
                    arena_printf(arena, "card,kernel,elements,time_ms\n%s", rows));
}

static void a_sequence_counts_its_gaps_but_not_the_upload_or_download(void **state)
{
    struct arena *arena = *state;
    const char *once = format_launch(arena, "sum", 1, 32, 1000);
    struct error err;
    struct card *card = card_open("8800gtx", &err);
    card_keep_host(card); /* published times used the card's own host */
    ws_error error;
    ws_trace *trace = ws_trace_open(write_temp_file(arena, "once.yaml", once), &error);
    ws_result *alone = ws_run(&(ws_question){ .trace = trace, .card = (ws_card *)card }, &error);

    /* The launch on 2,000 integers belongs to another problem size. */
    write_temp_file(arena, "reduce-1.wst",
                    arena_printf(arena,
                                 "copy_to_device: 8000\n%s---\ncopy_to_device: 4000\n%s%s"
                                 "---\ncopy_to_host: 4000\n",
                                 once, once, once));
    write_reductions(arena, "G80 at 86.4 GB/s,1,1000,0.1\n");

    const struct csv_table rows = ROWS(state, "reductions");
    /* The total time of one launch, plus the launch gap and the second kernel's time. */
    const double ms = (alone->total_us + alone->kernel_us) / 1e3 + card->dispatch.gap_ns / 1e6;
    assert_int_equal(rows.row_count, 1);
    assert_near(csv_get_number(&rows, 0, "simulated"), ms, 1e-6);
    assert_near(csv_get_number(&rows, 0, "error_pct"), 100 * (ms - 0.1) / 0.1, 0.01);
    ws_result_free(alone);
    ws_trace_free(trace);
    card_free(card);
}

static void the_summary_counts_pairs_in_their_measured_order(void **state)
{
    struct arena *arena = *state;

    /* The simulated order is 1 < 2 < 3 and the measured order 1 < 3 < 2: only the pair (2, 3)
     * disagrees. */
    for (int i = 1; i <= 3; i++)
        write_temp_file(arena, arena_printf(arena, "reduce-%d.wst", i),
                        arena_printf(arena, "copy_to_device: 40\n%s",
                                     format_launch(arena, "sum", 1, 32, 100 * i)));
    write_reductions(arena, "G80 at 86.4 GB/s,1,10,1\nG80 at 86.4 GB/s,2,10,3\n"
                            "G80 at 86.4 GB/s,3,10,2\n");
    assert_contains(OUTPUT(state, "--only", "reductions", DIRECTORIES(state)), "2 of 3 pairs");
}

static const char *format_matvec_case(struct arena *arena, int n, int instruction_count)
{
    return arena_printf(arena, "---\ncopy_to_device: %d\n---\ncopy_to_device: 8 MiB\n%s", 4 * n,
                        format_launch(arena, "matvec_naive", 1, 32, instruction_count));
}

static void geforce_rows_match_their_launches_and_gemms_use_full_grids(void **state)
{
    struct arena *arena = *state;

    write_temp_file(arena, "same_kernel_seven_geforce.csv",
                    "card,kernel,n,block,batch_us\n"
                    "G80 at 86.4 GB/s,matvec_naive,2,32,1\nG80 at 86.4 GB/s,matvec_naive,8,32,1\n"
                    "G80 at 86.4 GB/s,matmul_tiled,2048,16x16,1\n");
    write_temp_file(arena, "textbook-small.wst",
                    arena_printf(arena, "%s%s", format_matvec_case(arena, 8, 2000000),
                                 format_matvec_case(arena, 2, 1000000)));
    write_temp_file(arena, "textbook-matmul.wst",
                    "{kernel: 'matmul_tiled<2048, 16>', blocks: [128, 2], threads: [16, 16],\n"
                    " body: [{fp32: 1000, chains: 8}]}\n");

    /* At 1.35 GHz, 10^6 dependent instructions of 24 cycles take 17,778 us. 128 x 128 blocks of 256
     * threads with 1,000 instructions each take 24,273 us on 128 lanes. */
    const struct csv_table rows = ROWS(state, "geforce");
    assert_near(csv_get_number(&rows, 0, "simulated"), 17778, 100);
    assert_near(csv_get_number(&rows, 1, "simulated"), 2 * 17778, 100);
    assert_near(csv_get_number(&rows, 2, "simulated"), 24273, 0.05 * 24273);
}

static void a_machine_has_its_own_launch_period_and_clock(void **state)
{
    struct arena *arena = *state;

    write_temp_file(arena, "same_kernel_seven_geforce.csv",
                    "card,kernel,n,block,batch_us\n"
                    "RTX 3080,matvec_naive,2,32,1\nRTX 3080,matvec_naive,8,32,1\n"
                    "RTX 3080,add2d_coalesced,2,16x16,50\n");
    write_temp_file(arena, "textbook-small.wst",
                    arena_printf(arena, "%s%s", format_matvec_case(arena, 2, 1),
                                 format_matvec_case(arena, 8, 1000000)));

    /* The row that gives the launch period is not compared. 10^6 instructions of 4 cycles at 1913
     * MHz take 2,091 us. */
    const struct csv_table rows = ROWS(state, "geforce");
    assert_int_equal(rows.row_count, 2);
    assert_near(csv_get_number(&rows, 0, "simulated"), 50, 1e-6);
    assert_near(csv_get_number(&rows, 1, "simulated"), 2091, 10);
}

static void bandwidth_follows_the_resident_blocks_and_the_bytes_counted(void **state)
{
    static const char *const traces[][4] = { { "simple", "init", "read", "scale" },
                                             { "triads", "triad3", "triad4" },
                                             { "stencils", "stencil3", "stencil5" } };
    struct arena *arena = *state;

    for (int i = 0; i < 3; i++) {
        const char *text = "";

        for (int k = 1; k < 4 && traces[i][k]; k++)
            text = arena_printf(arena, "%s%s", text,
                                format_launch(arena, arena_printf(arena, "stream_%s", traces[i][k]),
                                              32, 64, 10000));
        write_temp_file(arena, arena_printf(arena, "block-sizes-%s.wst", traces[i][0]), text);
    }
    write_temp_file(
        arena, "stream_vs_occupancy.csv",
        "card,variant,blocks_per_sm,threads_per_sm,init_gbs,read_gbs,scale_gbs,triad_gbs,"
        "stencil3_gbs,stencil5_gbs\n"
        "G80 at 86.4 GB/s,2025,1,64,1,1,1,1,1,1\nG80 at 86.4 GB/s,2024,,128,1,1,1,1,1,1\n");

    /* A block takes 10,000 x 24 cycles at 1.35 GHz, or 177,778 ns. With one block on each of 16
     * SMs, 16 x 64 threads transfer 8 bytes each in that time: 0.0461 GB/s. Two blocks per SM
     * double the bandwidth. */
    const struct csv_table rows = ROWS(state, "occupancy");
    const double times[] = { 1, 1, 2, 4, 2, 2, 2, 2, 4, 6, 4, 4 };
    assert_int_equal(rows.row_count, 12);
    for (size_t i = 0; i < rows.row_count; i++)
        assert_near(csv_get_number(&rows, i, "simulated") / times[i], 0.0461, 0.0005);
}

static void no_row_is_dropped_silently(void **state)
{
    static const char *const cases[][2] = {
        { "Unknown,1,10,1\n", "names no card for 'Unknown'" },
        { "G80 at 86.4 GB/s,1,11,1\n", "reduce-1 has no launches on 11 integers" },
        { "G80 at 86.4 GB/s,1,10,0\n", "g80_reduction.csv:2: time_ms" },
        { "", "has no rows" },
    };
    struct arena *arena = *state;

    write_temp_file(
        arena, "reduce-1.wst",
        arena_printf(arena, "copy_to_device: 40\n%s", format_launch(arena, "sum", 1, 32, 1)));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_reductions(arena, cases[i][0]);

        const struct process_result result =
            WARPSTEP(state, "--only", "reductions", DIRECTORIES(state));
        assert_int_equal(result.exit_status, 1);
        assert_contains(result.stderr_text, cases[i][1]);
    }
    assert_int_equal(WARPSTEP(state, "--only", "nothing", DIRECTORIES(state)).exit_status, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_sequence_counts_its_gaps_but_not_the_upload_or_download),
        ARENA_TEST(the_summary_counts_pairs_in_their_measured_order),
        ARENA_TEST(geforce_rows_match_their_launches_and_gemms_use_full_grids),
        ARENA_TEST(a_machine_has_its_own_launch_period_and_clock),
        ARENA_TEST(bandwidth_follows_the_resident_blocks_and_the_bytes_counted),
        ARENA_TEST(no_row_is_dropped_silently),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
