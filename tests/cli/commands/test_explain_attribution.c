/* explain --from --to: attribution of a speedup between two cards. */
#include <math.h>
#include <string.h>

#include "tests/cli_support.h"

#define OLD_TO_NEW "--from", "8600gt", "--to", "gtx280"

enum {
    ROW_SMS,
    ROW_CLOCK,
    ROW_BANDWIDTH,
    ROW_COALESCING,
    ROW_ARCHITECTURE,
    ROW_REMAINDER,
    ROW_TOTAL
};

static double get_factor(const struct csv_table *csv, size_t row)
{
    return csv_get_number(csv, row, "factor");
}

static void assert_factors_multiply(const struct csv_table *csv)
{
    static const char *const causes[] = { "sms",          "clock", "bandwidth", "coalescing",
                                          "architecture", "rest",  "total" };
    double product = 1;

    assert_int_equal(csv->row_count, ROW_TOTAL + 1);
    for (size_t row = 0; row <= ROW_TOTAL; row++) {
        assert_string_equal(csv_get_text(csv, row, "cause"), causes[row]);
        product *= row < ROW_TOTAL ? get_factor(csv, row) : 1;
    }
    assert_near(product / get_factor(csv, ROW_TOTAL), 1, 1e-6);
    assert_near(csv_get_number(csv, 0, "from_us") / csv_get_number(csv, 0, "to_us") / product, 1,
                1e-4);
}

static double get_log_fraction(const struct csv_table *csv, size_t row)
{
    return log(get_factor(csv, row)) / log(get_factor(csv, ROW_TOTAL));
}

static void streaming_speedup_is_attributed_to_bandwidth(void **state)
{
    const struct csv_table csv = CSV(state, "explain", "sketch-stream", OLD_TO_NEW);

    assert_factors_multiply(&csv);
    assert_near(get_factor(&csv, ROW_TOTAL), 141.7 / 22.4, 0.7);
    assert_true(get_log_fraction(&csv, ROW_BANDWIDTH) > 0.6);
}

static void arithmetic_speedup_is_attributed_to_sm_count(void **state)
{
    /* 1,200 blocks divide evenly among 4 SMs and among 30. */
    const struct csv_table csv =
        CSV(state, "explain", "sketch-compute", OLD_TO_NEW, "--blocks", "1200");
    const struct csv_table few = CSV(state, "explain", "sketch-compute", OLD_TO_NEW, "--sms", "4");

    assert_factors_multiply(&csv);
    assert_near(get_factor(&csv, ROW_SMS), 30 / 4.0, 0.25);
    assert_near(csv_get_number(&csv, ROW_SMS, "alone"), 30 / 4.0, 0.25);
    assert_near(get_factor(&csv, ROW_CLOCK), 1296 / 1188.0, 0.02);
    assert_near(get_factor(&csv, ROW_BANDWIDTH), 1, 0.03);
    /* With the 8600 GT's 32 cores on both cards, only the clock ratio remains. */
    assert_near(get_factor(&few, ROW_SMS), 1, 0);
    assert_near(get_factor(&few, ROW_TOTAL), 1296 / 1188.0, 0.03);
}

static void strided_access_speedup_is_attributed_to_coalescing(void **state)
{
    /* At a stride of 8 bytes, the 8600 GT's coalescer transfers 32 bytes per lane and the GTX 280's
     * 8. */
    const char *strided = write_temp_file(
        *state, "s.yaml", "{blocks: 30000, threads: 256, body: [{load: 4, stride: 8}, fp32: 1]}");
    const struct csv_table csv = CSV(state, "explain", strided, OLD_TO_NEW);

    assert_factors_multiply(&csv);
    assert_true(get_factor(&csv, ROW_COALESCING) > 2);
    assert_true(get_factor(&csv, ROW_TOTAL) > 8.2); /* above both ratios of peak rates */
}

static void swapping_the_cards_inverts_every_factor(void **state)
{
    const struct csv_table forward =
        CSV(state, "explain", "stream", "--from", "gtx280", "--to", "h100");
    const struct csv_table reverse =
        CSV(state, "explain", "stream", "--from", "h100", "--to", "gtx280");

    assert_factors_multiply(&forward);
    for (size_t row = 0; row <= ROW_TOTAL; row++)
        assert_near(get_factor(&forward, row) * get_factor(&reverse, row), 1, 1e-6);
}

static void one_override_changes_only_one_factor(void **state)
{
    const struct csv_table same = CSV(state, "explain", "stairs", "--from", "h100");
    const struct csv_table csv = CSV(state, "explain", "stairs", "--from", "h100", "--set",
                                     "sm.clock_mhz=500", "--time", "total");

    for (size_t row = 0; row <= ROW_TOTAL; row++) {
        assert_near(get_factor(&same, row), 1, 0);
        assert_near(get_factor(&csv, row),
                    row == ROW_CLOCK || row == ROW_TOTAL ? get_factor(&csv, ROW_TOTAL) : 1, 0);
    }
    assert_true(get_factor(&csv, ROW_TOTAL) < 0.7);
}

static void hybrid_cards_are_all_anchored_or_all_blind(void **state)
{
    const struct csv_table similar = CSV(state, "explain", "stream", "--to", "h200");
    const struct csv_table h200 = CSV(state, "sweep", "stream", "--card", "h200", "--sms", "132");
    const struct process_result dissimilar =
        WARPSTEP(state, "explain", "stream", "--to", "a100", "--format", "csv");
    const struct csv_table mixed = csv_read(*state, get_output(dissimilar));
    const struct csv_table blind = CSV(state, "sweep", "stream", "--blind", "--sms", "132");

    assert_factors_multiply(&similar);
    assert_string_equal(csv_get_text(&similar, 0, "mode"), "anchored");
    assert_string_equal(csv_get_text(&similar, 0, "to_us"),
                        csv_get_text(&h200, 0, "critical_kernel_us"));
    assert_string_equal(csv_get_text(&mixed, 0, "mode"), "blind");
    assert_string_equal(csv_get_text(&mixed, 0, "from_us"),
                        csv_get_text(&blind, 0, "critical_kernel_us"));
    assert_contains(dissimilar.stderr_text, "both are replayed blind");
}

static void an_unlaunchable_hybrid_card_is_skipped(void **state)
{
    /* 2^31 blocks x 256 threads x 16 bytes x 10^5 iterations are 9 x 10^17 bytes, so about 10^18 ns
     * at 1 GB/s. At 10 MHz that is 10^16 cycles; at 10 GHz it is 10^19, which exceeds 2^62. */
    const char *huge =
        write_temp_file(*state, "huge.yaml",
                        "{blocks: 2147483647, threads: 256, body: [{repeat: 1e5, body: "
                        "[{load: 16, footprint: 1 GiB}, fp32: 1]}]}");
    const char *slow = write_temp_file(*state, "slow.yaml",
                                       "{extends: gtx280, sm.clock_mhz: 10, dram.gbytes_per_s: 1}");
    const struct process_result result =
        WARPSTEP(state, "explain", huge, "--from", slow, "--to", "gtx280", "--set",
                 "sm.clock_mhz=10000", "--format", "csv");
    const struct csv_table csv = csv_read(*state, get_output(result));

    assert_factors_multiply(&csv);
    assert_string_equal(csv_get_text(&csv, ROW_CLOCK, "alone"), "");
    /* The only valid permutation raises the bandwidth before the clock. */
    assert_near(get_factor(&csv, ROW_BANDWIDTH), csv_get_number(&csv, ROW_BANDWIDTH, "alone"),
                1e-6);
    assert_contains(result.stderr_text, "1 of the 4 mixes of the two cards");
}

static void attribution_prints_a_summary_a_table_and_a_plot(void **state)
{
    const char *path = get_temp_path(*state, "causes.svg");
    const char *text = OUTPUT(state, "explain", "sketch-stream", OLD_TO_NEW, "--plot", path);
    const char *svg = read_well_formed_svg(*state, path);

    assert_contains(text, "times as fast on the GeForce GTX 280 as on the GeForce 8600 GT");
    assert_contains(text, "22.4 to 141.7 GB/s");
    assert_fits_100_columns(text);
    assert_string_equal(OUTPUT(state, "explain", "sketch-stream", OLD_TO_NEW, "--jobs", "1"), text);
    assert_int_equal(count_occurrences(svg, ">memory bandwidth<"), 2);
    assert_contains(OUTPUT(state, "explain", "stairs", "--to", "8600gt"), "times as long");
}

static void invalid_comparisons_are_rejected(void **state)
{
    const char *fp64 =
        write_temp_file(*state, "d.yaml", "{blocks: 1, threads: 32, body: [fp64: 1]}");
    const char *card = write_temp_file(*state, "card.yaml", "extends: gtx280\n");

    assert_refused(WARPSTEP(state, "explain", fp64, OLD_TO_NEW), 1, "cannot run on 8600gt");
    assert_refused(WARPSTEP(state, "explain", fp64, "--to", "8600gt"), 1, "needs FP64 units");
    assert_refused(WARPSTEP(state, "explain", fp64, "--from", "no-such-card"), 1, "no-such-card");
    assert_refused(WARPSTEP(state, "explain", fp64, "--from", card, "--plot", card), 1,
                   "also an input");
    assert_refused(WARPSTEP(state, "explain", fp64, "--card", "t4", "--to", "t4"), 2,
                   "--from and --to");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(streaming_speedup_is_attributed_to_bandwidth),
        ARENA_TEST(arithmetic_speedup_is_attributed_to_sm_count),
        ARENA_TEST(strided_access_speedup_is_attributed_to_coalescing),
        ARENA_TEST(swapping_the_cards_inverts_every_factor),
        ARENA_TEST(one_override_changes_only_one_factor),
        ARENA_TEST(hybrid_cards_are_all_anchored_or_all_blind),
        ARENA_TEST(an_unlaunchable_hybrid_card_is_skipped),
        ARENA_TEST(attribution_prints_a_summary_a_table_and_a_plot),
        ARENA_TEST(invalid_comparisons_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
