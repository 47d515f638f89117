#include "tests/fixtures/waves.h"

/* 1 s of host time between two kernels that together take 16 s on 1 SM, and 1 s on 16 SMs. */
static const char *write_program_sketch(void **state)
{
    const char *kernel = format_waves_kernel(*state, 16, 500);

    return write_temp_file(*state, "<a&b>.yaml",
                           arena_printf(*state, "%s---\nhost: 1 s\n---\n%s", kernel, kernel));
}

static void formula_mode_prints_the_documented_columns(void **state)
{
    const struct csv_table ceiling = CSV(state, "amdahl", "--serial", "0.1", "--speedup", "inf");
    const struct csv_table tenfold = CSV(state, "amdahl", "--serial", "1/11", "--speedup", "10");

    assert_int_equal(ceiling.row_count, 1);
    assert_near(csv_get_number(&ceiling, 0, "serial"), 0.1, 0);
    assert_string_equal(csv_get_text(&ceiling, 0, "speedup"), "inf");
    assert_near(csv_get_number(&ceiling, 0, "overall_speedup"), 10, 0);
    assert_near(csv_get_number(&tenfold, 0, "overall_speedup"), 5.5, 0);
    assert_contains(OUTPUT(state, "amdahl", "--serial", "10%"), "the ceiling is 10.0");
}

static void each_observed_speedup_is_classified(void **state)
{
    const char *plot = get_temp_path(*state, "law.svg");
    const char *text =
        OUTPUT(state, "amdahl", "--serial", "0.1", "--observed", "5,200", "--plot", plot);
    const struct csv_table csv = CSV(state, "amdahl", "--serial", "0.1", "--observed", "5,200");

    assert_contains(text, "5 agrees with the law");
    assert_contains(text, "200 is more than the law allows");
    assert_contains(text, " 0.00500.");
    assert_contains(text, " 0.000500,");
    assert_fits_100_columns(text);
    assert_near(csv_get_number(&csv, 0, "allowed"), 1, 0);
    assert_near(csv_get_number(&csv, 1, "allowed"), 0, 0);
    assert_near(csv_get_number(&csv, 1, "largest_serial"), 0.005, 0);
    assert_contains(read_well_formed_svg(*state, plot), "observed: 200");
}

static void speedup_follows_amdahls_law_until_sms_exceed_blocks(void **state)
{
    const struct csv_table csv =
        CSV(state, "amdahl", write_program_sketch(state), ROUND_CARD, "--sms", "32,1,4");

    /* The rows are 1, 4, the card's 16, and 32 SMs, which take 17, 5, 2 and 2 s. */
    assert_int_equal(csv.row_count, 4);
    assert_near(csv_get_number(&csv, 0, "serial"), 1 / 17.0, 1e-3);
    assert_near(csv_get_number(&csv, 0, "ceiling"), 17, 0.02);
    assert_near(csv_get_number(&csv, 1, "speedup"), 17 / 5.0, 0.01);
    assert_near(csv_get_number(&csv, 1, "amdahl_speedup"), 17 / 5.0, 0.01);
    assert_near(csv_get_number(&csv, 1, "gustafson_speedup"), (1 + 4 * 16) / 17.0, 0.01);
    assert_near(csv_get_number(&csv, 2, "host_share"), 0.5, 1e-3);
    assert_near(csv_get_number(&csv, 2, "kernel_share"), 0.5, 1e-3);
    assert_near(csv_get_number(&csv, 3, "speedup"), 17 / 2.0, 0.01);
    assert_near(csv_get_number(&csv, 3, "amdahl_speedup"), 17 / 1.5, 0.02);
    assert_string_equal(csv_get_text(&csv, 0, "speedup_over_cpu"), "");
}

static void speedup_over_the_cpu_is_reported_separately(void **state)
{
    /* 1 s of serial time, and 10 s of CPU time with a speedup of 10. */
    const struct csv_table csv = CSV(state, "amdahl", write_program_sketch(state), ROUND_CARD,
                                     "--sms", "16,32", "--cpu-time", "10s");

    assert_near(csv_get_number(&csv, 0, "cpu_serial"), 1 / 11.0, 1e-6);
    assert_near(csv_get_number(&csv, 0, "kernels_over_cpu"), 10, 0.01);
    assert_near(csv_get_number(&csv, 0, "speedup_over_cpu"), 5.5, 0.01);
    assert_near(csv_get_number(&csv, 0, "amdahl_over_cpu"), 5.5, 0.01);
    assert_near(csv_get_number(&csv, 0, "speedup"), 1, 0);
}

static void copies_reduce_speedup_below_amdahls_law(void **state)
{
    /* A copy of 1 GB at 1 GB/s, then a kernel of 1 s: the speedup is 10 by Amdahl's law, and 5 with
     * the copy. */
    const char *path =
        write_temp_file(*state, "copy.yaml",
                        arena_printf(*state, "copy_to_device: 1 GB\npinned: true\n---\n%s",
                                     format_waves_kernel(*state, 16, 1000)));
    const struct csv_table csv =
        CSV(state, "amdahl", path, ROUND_CARD, "--set", "host.gbytes_per_s=1", "--set",
            "dram.bytes=0", "--sms", "16,32", "--cpu-time", "10s");

    assert_near(csv_get_number(&csv, 0, "copy_share"), 0.5, 1e-3);
    assert_near(csv_get_number(&csv, 0, "amdahl_over_cpu"), 10, 0.01);
    assert_near(csv_get_number(&csv, 0, "speedup_over_cpu"), 5, 0.01);
}

static void amdahl_prints_a_summary_tables_and_a_plot(void **state)
{
    const char *plot = get_temp_path(*state, "amdahl.svg");
    const char *text = OUTPUT(state, "amdahl", write_program_sketch(state), ROUND_CARD,
                              "--cpu-time", "10s", "--observed", "20", "--plot", plot);
    const char *svg = read_well_formed_svg(*state, plot);

    assert_contains(text, "GPU against CPU: the program is 5.50 times as fast");
    assert_contains(text, "More SMs: on 1 SM the serial fraction is 5.88%");
    assert_contains(text, "20 is more than the law allows, which is 5.50");
    assert_fits_100_columns(text);
    assert_contains(svg, "Speed-up over the CPU");
    assert_contains(svg, "Speed-up over 1 SM");
    assert_contains(svg, "&lt;a&amp;b&gt;");
}

static void a_partial_wave_is_reported_as_the_cause(void **state)
{
    /* 20 blocks are 20 / 16 waves, rounded up to 2, so the speedup on 16 SMs is 10. */
    const char *text =
        OUTPUT(state, "amdahl",
               write_temp_file(*state, "w.yaml", format_waves_kernel(*state, 20, 100)), ROUND_CARD);

    assert_contains(text, " 10.0 ");
    assert_contains(text, "1.25 waves");
}

static void formula_options_and_an_input_are_mutually_exclusive(void **state)
{
    assert_refused(WARPSTEP(state, "amdahl"), 2, "or amdahl --serial F");
    assert_refused(WARPSTEP(state, "amdahl", "stairs", "--serial", "0.1"), 2, "its own serial");
    assert_refused(WARPSTEP(state, "amdahl", "--serial", "0.1", "--sms", "4"), 2,
                   "replays nothing");
    assert_refused(WARPSTEP(state, "amdahl", "stairs", "--observed", "4"), 2, "needs --cpu-time");
}

static void out_of_range_numbers_are_rejected(void **state)
{
    const char *const fractions[] = { "1.1",  "-0.1", "nan", "1/0",  "0/0",
                                      "101%", "1/2%", "",    "1/2/3" };

    for (size_t i = 0; i < sizeof fractions / sizeof *fractions; i++)
        assert_refused(WARPSTEP(state, "amdahl", "--serial", fractions[i]), 2,
                       "a fraction from 0 to 1");
    assert_refused(WARPSTEP(state, "amdahl", "--serial", "0", "--speedup", "0"), 2,
                   "not a speed-up");
    assert_refused(WARPSTEP(state, "amdahl", "--serial", "0", "--observed", "inf"), 2,
                   "not a speed-up");
    assert_refused(WARPSTEP(state, "amdahl", "stairs", "--cpu-time", "3"), 2, "with its unit");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(formula_mode_prints_the_documented_columns),
        ARENA_TEST(each_observed_speedup_is_classified),
        ARENA_TEST(speedup_follows_amdahls_law_until_sms_exceed_blocks),
        ARENA_TEST(speedup_over_the_cpu_is_reported_separately),
        ARENA_TEST(copies_reduce_speedup_below_amdahls_law),
        ARENA_TEST(amdahl_prints_a_summary_tables_and_a_plot),
        ARENA_TEST(a_partial_wave_is_reported_as_the_cause),
        ARENA_TEST(formula_options_and_an_input_are_mutually_exclusive),
        ARENA_TEST(out_of_range_numbers_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
