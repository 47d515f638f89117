/* import TABLE --db, checked through the rows that validate prints for the database. */
#include <string.h>
#include <unistd.h>

#include "base/arithmetic.h"
#include "tests/cli_support.h"

#define DB get_temp_path(*state, "times.db")
#define IMPORT(state, text, ...)                                                                   \
    WARPSTEP(state, "import", write_temp_file(*(state), "t.csv", text), "--db", DB, "--name", "k", \
             ##__VA_ARGS__)
#define POINTS(state, ...)                                                                         \
    CSV(state, "validate", write_chain_sketch(*(state), "k.yaml", "k"), "--db", DB, "--tolerance", \
        "1e12", ##__VA_ARGS__)

static void every_csv_dialect_imports_the_same_points(void **state)
{
    static const char *const tables[] = {
        "blocks,time_ms\n2,0.5\n1024,1234.5\n",
        "BLOCKS;TIME (MS)\r\n2;0,5\r\n1024;1234,5",
        "\xef\xbb\xbf\"Blocks\";\"Time [ms]\"\r2;0,500\r1.024;1.234,5\r",
        "Time, \"a\"\nsep=,\n\nblocks,time/ms,,\n,,,\n2,.5,,\n# b\n\"1,024\",\"1,234.5\"\n",
        "num blocks\tKernel time (µs)\ttotal_us\n2\t500\t9\n1\u00a0024\t1 234 500\t9\n",
        "\"\",duration,blocks\n1, 500 us ,2\n\"\",duration,blocks\n2,1.2345s,1024.0\n3,NA,7\n",
        "==1== Profiling result:\nDuration,Grid X,Grid Y\ns,,\n5e-4,2,1\n1.2345,32,32\n",
        "time_us;blocks;\n500;2;first\n1 234 500,000;1024;second\n",
        "blocks,grid.y,GB/s,mine_ns\n2,2,1,500000\n1024,32,1,1234500000\n",
    };

    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        unlink(DB);
        assert_contains(get_output(IMPORT(state, tables[i], "--card", "8800gtx")),
                        "Added 2 timings");

        const struct csv_table csv = POINTS(state);
        assert_int_equal(csv.row_count, 2);
        assert_string_equal(csv_get_text(&csv, 0, "card"), "8800gtx");
        assert_near(csv_get_number(&csv, 0, "sms"), 16, 0);
        assert_near(csv_get_number(&csv, 0, "blocks"), 2, 0);
        assert_near(csv_get_number(&csv, 0, "measured_us"), 500, 0);
        assert_near(csv_get_number(&csv, 1, "blocks"), 1024, 0);
        assert_near(csv_get_number(&csv, 1, "measured_us"), 1234500, 0);
    }
}

static void ambiguous_tables_are_rejected_with_a_suggested_option(void **state)
{
    static const char *const cases[][2] = {
        { "blocks,time\n1,2\n", "t.csv:2: neither 'time' nor its value '2' gives the unit" },
        { "blocks,time (10^-3 s)\n1,2\n", "--column time=NAME" },
        { "blocks,time (\xb5s)\n1,2\n", "--column time=NAME" },
        { "blocks;time_ms\n1;1.234\n", "t.csv:2: '1.234' is ambiguous" },
        { "blocks,time_ms\n1,\"1,234\"\n", "--decimal point or --decimal comma" },
        { "blocks;time_ms\n1;1.5\n2;2,5\n", "t.csv:3: '2,5' needs a decimal comma, but '1.5'" },
        { "blocks,time_ms\n1,1,5\n", "t.csv:2: has 3 fields" },
        { "blocks,time_ms,\n1,1,5,\n", "t.csv:2: has 4 fields, and the header has 3" },
        { "blocks,time_ms\n1,1\n2", "t.csv:3: has 1 field," },
        { "blocks,a_ms,b_ms\n1,1,1\n", "could be the time (a_ms, b_ms)" },
        { "x,time_ms\n1,1\n", "--column blocks=NAME" },
        { "blocks,time_ms,kernel\n1,1,a\n1,1,b\n", "t.csv:3: kernel is 'b', but 'a' on line 2" },
        { "blocks,time_ms\n1.5,1\n", "blocks is '1.5'; expected a whole number" },
        { "blocks,time_ms\n1,1\nTotal,1\n", "t.csv:3: blocks is 'Total'" },
        { "sms,time_ms\n1,-1\n", "expected a time from 1 ns" },
        { "sms,time_ms\n1,\"2\n", "not closed" },
        { "blocks,time_ms\n", "holds no timings" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(IMPORT(state, cases[i][0]), 1, cases[i][1]);
    assert_refused(IMPORT(state, "sms,time_ms\n1,1\n", "--unit", "s"), 1, "another unit");
    assert_refused(IMPORT(state, "sms,time_ms\n1,1\n", "--sms", "2"), 1, "omit --sms");
    assert_refused(IMPORT(state, "sms,time_ms\n1,1\n", "--column", "tim=x"), 1, "no role 'tim'");
    assert_refused(IMPORT(state, "sms,time_ms\n1,1\n", "--where", "sms=2"), 1, "matches --where");
    assert_refused(IMPORT(state, "card,time_ms\nt4,1\nl4,1\n", "--card", "t4"), 1, "--where");
    assert_refused(IMPORT(state, "", "-o", "x.wst"), 2, "--db is for a table");
    assert_int_not_equal(access(DB, F_OK), 0);
}

static void options_map_unrecognized_columns(void **state)
{
    get_output(IMPORT(state, "Anzahl;Zeit;Art\n257;1.500;a\n257;9.000;b\n", "--column",
                      "size=anzahl", "--column", "time=Zeit", "--unit", "us", "--decimal", "comma",
                      "--per-block", "256", "--where", "art=A", "--sms", "4"));

    /* 257 elements need two blocks of 256. */
    const struct csv_table csv = POINTS(state, "--card", "t4");
    assert_int_equal(csv.row_count, 1);
    assert_near(csv_get_number(&csv, 0, "size"), 257, 0);
    assert_near(csv_get_number(&csv, 0, "blocks"), 2, 0);
    assert_near(csv_get_number(&csv, 0, "sms"), 4, 0);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 1500, 0);
}

static void repeats_give_a_median_and_a_second_import_replaces_them(void **state)
{
    const struct process_result first = IMPORT(state, "sms,time_us\n2,10\n4,7\n2,90\n2,12\n");

    assert_contains(first.stdout_text, "4 timings at 2 points");
    assert_contains(first.stderr_text, "lines 2 and 4 count as repeats");

    struct csv_table csv = POINTS(state);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 12, 0);
    assert_contains(IMPORT(state, "sms,time_us\n2,20\n").stdout_text, "in place of 3");
    csv = POINTS(state);
    assert_near(csv_get_number(&csv, 0, "repeats"), 1, 0);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 20, 0);
    assert_near(csv_get_number(&csv, 1, "measured_us"), 7, 0);
}

/* 16 SMs have two block slots each, so a new wave starts at 33 and at 65 blocks. */
static void the_steps_of_a_table_are_matched(void **state)
{
    const char *table = "blocks,time_us\n";

    for (int blocks = 1; blocks <= 70; blocks++)
        table = arena_printf(*state, "%s%d,%d\n", table, blocks, 100 * ((blocks + 31) / 32));
    get_output(IMPORT(state, table, "--card", "GeForce 8800 GTX"));
    assert_contains(OUTPUT(state, "validate", write_chain_sketch(*state, "k.yaml", "k"), "--db", DB,
                           "--tolerance", "1e6", "--format", "markdown"),
                    "| k | 8800gtx | 16 | 2 | 2 | 0 |");
}

static void each_row_is_compared_with_its_own_card(void **state)
{
    get_output(
        IMPORT(state, "gpu,threads,blocks,time_us\nTesla T4,7,1,5\nGTX 280,7,1,6\nT4,7,1,5\n"));
    assert_refused(
        WARPSTEP(state, "validate", write_chain_sketch(*state, "k.yaml", "k"), "--db", DB), 1,
        "its threads per block differ");
    get_output(IMPORT(state, "gpu,blocks,time_us\nTesla T4,1,5\nGTX 280,1,6\nT4,1,5\n"));

    struct csv_table csv = POINTS(state);
    assert_int_equal(csv.row_count, 2);
    assert_near(csv_get_number(&csv, 0, "sms"), 30, 0);
    assert_near(csv_get_number(&csv, 1, "sms"), 40, 0);
    assert_near(csv_get_number(&csv, 1, "repeats"), 2, 0);
    csv = POINTS(state, "--card", "t4");
    assert_int_equal(csv.row_count, 1);
}

static void the_captured_point_is_identified_as_the_anchor(void **state)
{
    const struct csv_table run = CSV(state, "sweep", "one-block", "--blocks", "1");

    get_output(
        IMPORT(state, "blocks,time_us\n1,5\n2,5\n", "--card", csv_get_text(&run, 0, "card")));

    const struct csv_table csv =
        CSV(state, "validate", "one-block", "--db", DB, "--tolerance", "1e12");
    assert_string_equal(csv_get_text(&csv, 0, "question"), "as-captured");
    assert_string_equal(csv_get_text(&csv, 1, "question"), "sizes");
}

static void rows_of_different_work_are_not_merged(void **state)
{
    static const char *const cases[][2] = {
        { "Benchmark,Device Name,Array Size,GPU Time (sec)\nfirst,Tesla T4,1024,0.00001\n"
          "first,Tesla T4,1048576,0.0001\nsecond,Tesla T4,1024,0.00002\n",
          "t.csv:4: column 'Benchmark' is 'second', but 'first' on line 2" },
        { "name,algorithm,blocks,time_us\nk,radix,1,5\nk,merge,2,5\n",
          "--where 'algorithm=VALUE'" },
        { "blocks,dtype,time_us\n1,f16,5\n2,f16,5\n1,f32,5\n", "t.csv:4: column 'dtype' is 'f32'" },
        { "gpu,Rows,time_us\nt4,1000,5\nt4,1024,5\n", "a role such as size" },
        { "blocks,sparsity,time_us\n1,0.9,5\n1,0.95,5\n", "'sparsity'" },
        { "blocks,power_limit_w,time_us\n1,250,5\n1,300,5\n", "'power_limit_w'" },
        { "blocks,mem_clock_mhz,time_us\n1,5001,5\n1,5005,5\n", "'mem_clock_mhz'" },
        { "blocks,time_steps,time_us\n1,10,5\n1,11,5\n", "'time_steps'" },
        { "blocks,run,time_us\n1,naive,5\n1,tiled,5\n", "'run'" },
        { ",blocks,time_us\ncopy,1,5\nscale,1,5\n", "--where '#1=VALUE'" },
        { "blocks,time_us,\n1,5,copy\n1,5,scale\n", "--where '#3=VALUE'" },
        { "block_size,time_us\n16x16,5\n32x8,5\n",
          "t.csv:3: its block has the size of that on line 2" },
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(IMPORT(state, cases[i][0]), 1, cases[i][1]);
    assert_contains(get_output(IMPORT(state, cases[0][0], "--where", "benchmark=first")),
                    "2 timings at 2 points");
    assert_contains(get_output(IMPORT(state, cases[2][0], "--column", "ignore=dtype")),
                    "3 timings at 2 points");
    assert_contains(get_output(IMPORT(state, cases[2][0], "--column", "ignore=*")),
                    "3 timings at 2 points");
    assert_contains(get_output(IMPORT(state, cases[9][0], "--where", "#1=copy")),
                    "1 timing at 1 point");
}

static void repeats_may_differ_in_an_index_or_a_measurement(void **state)
{
    assert_contains(get_output(IMPORT(state, ",Trial,blocks,time_us,GB/s,cpu_ms,score,note\n"
                                             "0,run1,1,5,80,3,412.7,cold\n1,run2,1,6,NA,9,409,\n")),
                    "2 timings at 1 point");
    assert_contains(get_output(IMPORT(state, "blocks,block.x,block.y,time_us\n1,8,1,5\n1,16,2,5\n",
                                      "--column", "threads=none")),
                    "2 timings at 1 point");
}

static void a_repeated_column_name_can_be_used(void **state)
{
    static const char differing[] = "blocks,blocks,time_us\n1,1,5\n2,8,6\n";

    assert_contains(
        get_output(IMPORT(state, "Device Name,Num Elements,Num Elements,GPU Time (sec)\n"
                                 "Tesla T4,1024,1024,0.00001\nTesla T4,2048,2048,0.00002\n")),
        "2 timings at 2 points");
    unlink(DB);
    assert_refused(IMPORT(state, differing), 1,
                   "t.csv:3: columns #1 and #2 are both named 'blocks'");
    assert_refused(IMPORT(state, differing, "--column", "blocks=#4"), 1, "no column #4");
    get_output(IMPORT(state, differing, "--column", "blocks=#2"));

    const struct csv_table csv = POINTS(state);
    assert_near(csv_get_number(&csv, 1, "blocks"), 8, 0);
}

static void sizes_without_a_grid_are_compared_only_if_constant(void **state)
{
    get_output(IMPORT(state, "size,sms,time_us\n64,1,5\n64,2,3\n"));
    assert_int_equal(POINTS(state).row_count, 2);
    assert_contains(IMPORT(state, "size,sms,time_us\n128,1,9\n").stderr_text, "--per-block N");
    assert_refused(WARPSTEP(state, "validate", "stairs", "--db", DB), 1, "--per-block");
}

static void a_deviation_column_is_not_parsed_as_the_time(void **state)
{
    static const char table[] = "blocks,mean,std_ms\n16,1.5,0.01\n32,2.9,0.02\n";

    assert_refused(IMPORT(state, table), 1, "neither 'mean' nor its value '1.5' gives the unit");
    assert_refused(IMPORT(state, "blocks,result,StdDev (ns),start_us\n1,2,3,4\n"), 1,
                   "--column time=NAME");
    assert_refused(IMPORT(state, "blocks,median,min_ms\n1,2,3\n"), 1, "(median, min_ms)");
    assert_contains(get_output(IMPORT(state, "blocks,time_err_ms,avg_ms\n16,1,2\n")), "'avg_ms'");
    get_output(IMPORT(state, table, "--unit", "ms"));

    const struct csv_table csv = POINTS(state);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 1500, 0);
}

static void a_unit_column_sets_each_rows_time_unit(void **state)
{
    static const char table[] = "blocks,Metric Unit,time\n1,usecond,900\n2,msecond,1.5\n";

    assert_refused(IMPORT(state, table, "--unit", "us"), 1, "t.csv:3: Metric Unit is 'msecond'");
    get_output(IMPORT(state, table));

    const struct csv_table csv = POINTS(state);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 900, 0);
    assert_near(csv_get_number(&csv, 1, "measured_us"), 1500, 0);
}

static void each_clock_frequency_is_a_separate_data_point(void **state)
{
    get_output(IMPORT(state, "clock_mhz,time_ms\n800,1.25\n1000,1.00\n", "--card", "t4"));
    assert_contains(
        get_output(IMPORT(state, "clock_mhz,time_ms\n1000,1.1\n1250,0.80\n", "--card", "t4")),
        "in place of 1 ");

    const struct csv_table csv = POINTS(state);
    const double expected[][2] = { { 800, 1250 }, { 1000, 1100 }, { 1250, 800 } };
    assert_int_equal(csv.row_count, 3);
    for (size_t row = 0; row < csv.row_count; row++) {
        assert_near(csv_get_number(&csv, row, "clock_mhz"), expected[row][0], 0);
        assert_near(csv_get_number(&csv, row, "measured_us"), expected[row][1], 0);
    }
}

/* sketch-compute has blocks of 256 threads. */
static void each_block_size_is_a_point(void **state)
{
    assert_contains(get_output(IMPORT(state, "block_size,time_ms\n64,1.25\n128,1.00\n256,0.80\n",
                                      "--card", "t4")),
                    "3 timings at 3 points");

    const struct csv_table csv =
        CSV(state, "validate", "sketch-compute", "--db", DB, "--tolerance", "1e12");
    assert_int_equal(csv.row_count, 3);
    for (size_t row = 0; row < csv.row_count; row++)
        assert_int_equal(!*csv_get_text(&csv, row, "apart"),
                         csv_get_number(&csv, row, "measured_us") == 800);
}

static void each_grid_of_one_size_is_a_point(void **state)
{
    assert_contains(get_output(IMPORT(state, "n,blocks,time_us\n99,1,8\n99,2,4\n")), "at 2 points");
    get_output(IMPORT(state, "n,blocks,time_us\n99,4,2\n"));
    assert_int_equal(POINTS(state).row_count, 3);
}

static void a_grid_may_be_a_tuple(void **state)
{
    static const char *const grids[] = { "(64, 32, 1)", "[32 32 2]", "64x32", "64 \u00d7 32",
                                         "1024,2,1",    "(2048,)",   "2,048" };

    for (size_t i = 0; i < COUNT_OF(grids); i++) {
        get_output(
            IMPORT(state, arena_printf(*state, "Grid Size,time_us\n\"%s\",120\n", grids[i])));

        const struct csv_table csv = POINTS(state);
        assert_int_equal(csv.row_count, 1);
        assert_near(csv_get_number(&csv, 0, "blocks"), 64 * 32, 0);
    }
    assert_refused(IMPORT(state, "grid,time_us\n\"(64, 0, 1)\",1\n"), 1, "grid_y is '0'");
    assert_refused(IMPORT(state, "grid,time_us\n\"(1, 1, 1, 2)\",1\n"), 1,
                   "expected a whole number");
}

static void the_sample_table_loads(void **state)
{
    const char *sample = "../shared/samples/timings/bpnn-gtx680.csv";

    if (access(sample, R_OK) != 0)
        skip();
    assert_contains(OUTPUT(state, "import", sample, "--db", DB, "--name", "k", "--unit", "s",
                           "--column", "threads=none"),
                    "57 timings");

    const struct csv_table csv = POINTS(state, "--card", "sm_30");
    assert_near(csv_get_number(&csv, 0, "blocks"), 512, 0);
    assert_near(csv_get_number(&csv, 0, "measured_us"), 46.208, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(every_csv_dialect_imports_the_same_points),
        ARENA_TEST(ambiguous_tables_are_rejected_with_a_suggested_option),
        ARENA_TEST(options_map_unrecognized_columns),
        ARENA_TEST(repeats_give_a_median_and_a_second_import_replaces_them),
        ARENA_TEST(the_steps_of_a_table_are_matched),
        ARENA_TEST(each_row_is_compared_with_its_own_card),
        ARENA_TEST(the_captured_point_is_identified_as_the_anchor),
        ARENA_TEST(rows_of_different_work_are_not_merged),
        ARENA_TEST(repeats_may_differ_in_an_index_or_a_measurement),
        ARENA_TEST(a_repeated_column_name_can_be_used),
        ARENA_TEST(sizes_without_a_grid_are_compared_only_if_constant),
        ARENA_TEST(a_deviation_column_is_not_parsed_as_the_time),
        ARENA_TEST(a_unit_column_sets_each_rows_time_unit),
        ARENA_TEST(each_clock_frequency_is_a_separate_data_point),
        ARENA_TEST(each_block_size_is_a_point),
        ARENA_TEST(each_grid_of_one_size_is_a_point),
        ARENA_TEST(a_grid_may_be_a_tuple),
        ARENA_TEST(the_sample_table_loads),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
