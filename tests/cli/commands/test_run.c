/* The run, occupancy, cards and examples commands. */
#include <jansson.h>
#include <string.h>

#include "tests/cli_support.h"

static void assert_header(const char *csv, const char *start)
{
    assert_int_equal(strncmp(csv, start, strlen(start)), 0);
}

static void columns_have_their_documented_names(void **state)
{
    const char *run = OUTPUT(state, "run", "stairs", "--format", "csv");
    const char *sweep = OUTPUT(state, "sweep", "stairs", "--sms", "8", "--format", "csv");

    assert_header(run,
                  "kernel,blocks,blocks_per_sm,waves,warp_instructions,cycles,kernel_us,limiter,");
    assert_header(sweep, "input,card,sms,cores,blocks,kernel_us,total_us,speedup,limiter,");
    assert_contains(
        run,
        ",version,mode,clock_mhz,error_pct,simulated_pct,program_kernel_us,approximations\r\n");
    assert_contains(sweep, ",version,mode,clock_mhz,error_pct,simulated_pct,approximations\r\n");
    assert_header(
        OUTPUT(state, "occupancy", "--card", "h100", "--threads", "32", "--format", "csv"),
        "blocks_per_sm,warps_per_sm,limiter,");
    assert_header(OUTPUT(state, "cards", "--format", "csv"),
                  "card,sms,fp32_gflops,fp64_gflops,advertised_gflops,dram_gbytes_per_s,watts,");
}

static void a_launch_reports_its_waves(void **state)
{
    const char *sketch = write_chain_sketch(*state, "my sketch.yaml", "chain");
    const struct csv_table csv = CSV(state, "run", sketch, "--card", "8800 GTX", "--sms", "8",
                                     "--blocks", "40", "--set", "sm.clock_mhz=1000");

    /* Two blocks of 8,000 bytes fit in 16 KB, so 40 blocks on 8 SMs are 40 / 16 waves. */
    assert_int_equal(csv.row_count, 1);
    assert_near(csv_get_number(&csv, 0, "blocks_per_sm"), 2, 0);
    assert_near(csv_get_number(&csv, 0, "waves"), 2.5, 0);
    assert_near(csv_get_number(&csv, 0, "clock_mhz"), 1000, 0);
    assert_string_equal(csv_get_text(&csv, 0, "mode"), "blind");
}

static void total_time_includes_launch_overhead(void **state)
{
    const struct csv_table csv =
        CSV(state, "sweep", "stairs", "--sms", "8", "--set", "host.launch_call_ns=4000", "--set",
            "host.launch_latency_ns=3000");

    assert_near(csv_get_number(&csv, 0, "total_us") - csv_get_number(&csv, 0, "kernel_us"), 4 + 3,
                0.001);
}

static void occupancy_uses_the_default_card(void **state)
{
    assert_string_equal(OUTPUT(state, "occupancy", "--threads", "96"),
                        OUTPUT(state, "occupancy", "--threads", "96", "--card", "h100"));
}

static void json_and_csv_contain_the_same_values(void **state)
{
    const struct csv_table csv = CSV(state, "sweep", "stairs", "--sms", "1,3");
    json_t *rows = json_loads(OUTPUT(state, "sweep", "stairs", "--sms", "1,3", "--format", "json"),
                              0, nullptr);

    assert_int_equal(json_array_size(rows), 2);
    for (size_t row = 0; row < csv.row_count; row++) {
        const char *key;
        json_t *value;

        assert_int_equal(json_object_size(json_array_get(rows, row)), csv.column_count);
        json_object_foreach(json_array_get(rows, row), key, value)
        {
            if (json_is_number(value))
                assert_near(json_number_value(value), csv_get_number(&csv, row, key), 0);
            else
                assert_string_equal(json_is_null(value) ? "" : json_string_value(value),
                                    csv_get_text(&csv, row, key));
        }
    }
    assert_true(json_is_integer(json_object_get(json_array_get(rows, 0), "sms")));
    json_decref(rows);
}

static void the_table_groups_launches_and_csv_does_not(void **state)
{
    const char *first = read_file_text(*state, write_chain_sketch(*state, "a.yaml", "ping"));
    const char *second = read_file_text(*state, write_chain_sketch(*state, "b.yaml", "pong"));
    const char *sketch = write_temp_file(
        *state, "both.yaml", arena_printf(*state, "%slaunches: 2\n---\n%s", first, second));
    const char *table = OUTPUT(state, "run", sketch);
    const struct csv_table csv = CSV(state, "run", sketch);

    assert_header(table, "both takes ");
    assert_int_equal(count_occurrences(table, "\nping "), 1);
    assert_contains(table, "\nping        2 ");
    assert_int_equal(csv.row_count, 3);
    assert_string_equal(csv_get_text(&csv, 2, "kernel"), "pong");
    assert_int_equal(CSV(state, "run", sketch, "--kernel", "pi?g").row_count, 2);
}

static void occupancy_rounds_registers_as_the_card_does(void **state)
{
    /* 92 registers round up to 96, so each quarter of the register file, 16,384 registers, fits 5
     * warps. 20 warps per SM fit two blocks of 7 warps. */
    const struct csv_table csv =
        CSV(state, "occupancy", "--card", "h100", "--threads", "224", "--registers", "92");

    assert_near(csv_get_number(&csv, 0, "blocks_per_sm"), 2, 0);
    assert_near(csv_get_number(&csv, 0, "warps_per_sm"), 14, 0);
    assert_string_equal(csv_get_text(&csv, 0, "limiter"), "registers");
    assert_contains(
        OUTPUT(state, "occupancy", "--card", "h100", "--threads", "224", "--registers", "92"),
        "holds 2 blocks");
}

static void every_example_runs(void **state)
{
    const struct csv_table examples = CSV(state, "examples");

    assert_true(examples.row_count > 0);
    assert_fits_100_columns(OUTPUT(state, "examples"));
    assert_int_equal(count_occurrences(OUTPUT(state, "examples"), "..."), 0);
    for (size_t i = 0; i < examples.row_count; i++) {
        const char *table = OUTPUT(state, "run", csv_get_text(&examples, i, "example"));

        assert_true(*csv_get_text(&examples, i, "description"));
        assert_contains(table, " takes ");
        assert_fits_100_columns(table);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(columns_have_their_documented_names),
        ARENA_TEST(a_launch_reports_its_waves),
        ARENA_TEST(total_time_includes_launch_overhead),
        ARENA_TEST(occupancy_uses_the_default_card),
        ARENA_TEST(json_and_csv_contain_the_same_values),
        ARENA_TEST(the_table_groups_launches_and_csv_does_not),
        ARENA_TEST(occupancy_rounds_registers_as_the_card_does),
        ARENA_TEST(every_example_runs),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
