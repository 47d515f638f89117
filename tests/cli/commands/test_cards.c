/* The cards command, and the bundled examples on each catalogue card. */
#include <string.h>

#include "tests/cli_support.h"

/* Simulates a full grid whose threads each execute 20,000 FMAs of `type`, in four dependency
 * chains. */
static double simulate_gflops(void **state, const char *card, int sm_count, const char *type)
{
    const int block_count = 16 * sm_count;
    const char *sketch = write_temp_file(
        *state, "peak.yaml",
        arena_printf(*state, "{blocks: %d, threads: 256, body: [{%s: 20000, chains: 4}]}",
                     block_count, type));
    const struct csv_table csv = CSV(state, "run", sketch, "--card", card);

    return block_count * 256 * 20000.0 * 2 / csv_get_number(&csv, 0, "kernel_us") / 1e3;
}

static void sketches_reach_the_gtx_280s_peaks(void **state)
{
    assert_near(simulate_gflops(state, "gtx280", 30, "fp32"), 622, 0.05 * 622);
    assert_near(simulate_gflops(state, "gtx280", 30, "fp64"), 78, 0.05 * 78);
}

static void sketches_reach_every_cards_peaks(void **state)
{
    const struct csv_table cards = CSV(state, "cards");

    for (size_t i = 0; i < cards.row_count; i++) {
        const char *card = csv_get_text(&cards, i, "card");
        const int sms = (int)csv_get_number(&cards, i, "sms");
        const double fp64 = csv_get_number(&cards, i, "fp64_gflops");

        assert_near(simulate_gflops(state, card, sms, "fp32") /
                        csv_get_number(&cards, i, "fp32_gflops"),
                    1, 0.05);
        if (fp64 > 0)
            assert_near(simulate_gflops(state, card, sms, "fp64") / fp64, 1, 0.05);
    }
}

static void cards_prints_peak_rates_and_parameters(void **state)
{
    const struct csv_table peaks = CSV(state, "cards", "GTX-280");
    const char *listing = OUTPUT(state, "cards", "gtx280");

    /* 30 SMs x 8 lanes x 2 operations x 1.296 GHz, over 141.7 GB/s and 236 W */
    assert_near(csv_get_number(&peaks, 0, "fp32_gflops"), 622.08, 0.01);
    assert_near(csv_get_number(&peaks, 0, "flops_per_byte"), 4.39, 0.001);
    assert_near(csv_get_number(&peaks, 0, "fp32_gflops_per_watt"), 2.636, 0.001);
    assert_near(csv_get_number(&peaks, 0, "fp64_gflops_per_watt"), 2.636 / 8, 0.001);
    assert_contains(listing, "advertised 933 counts 3 operations");
    assert_contains(listing, "\nchip.sms = 30\n");
    assert_int_equal(count_occurrences(listing, " = "),
                     CSV(state, "cards", "gtx280", "--parameters").row_count);
    assert_fits_100_columns(listing);
}

static void the_catalogue_listing_describes_its_columns(void **state)
{
    const char *listing = OUTPUT(state, "cards");

    assert_contains(listing, " 933 ");
    assert_contains(listing, "counts a third operation");
    assert_contains(listing, "exclude the host");
    assert_null(strstr(listing, "...")); /* no name is truncated */
    assert_fits_100_columns(listing);
}

static void efficiency_is_empty_when_power_is_unknown(void **state)
{
    const struct csv_table csv = CSV(state, "cards", "a100-1g.10gb");

    assert_string_equal(csv_get_text(&csv, 0, "fp32_gflops_per_watt"), "");
}

static void several_cards_are_compared_with_the_first(void **state)
{
    /* 622.08 / 76.03 and 141.7 / 22.4 */
    assert_contains(OUTPUT(state, "cards", "8600gt", "gtx280"),
                    "8.18 times the FP32 peak of the GeForce 8600 GT, and 6.33 times");
    assert_int_equal(CSV(state, "cards", "8600gt", "gtx280").row_count, 2);
    assert_refused(WARPSTEP(state, "cards", "8600gt", "gtx280", "--parameters"), 2, "one card");
}

static void the_plot_has_absolute_and_per_watt_peaks(void **state)
{
    const char *path = get_temp_path(*state, "peaks.svg");

    OUTPUT(state, "cards", "gtx280", "8600gt", "--plot", path);
    const char *svg = read_well_formed_svg(*state, path);
    assert_contains(svg, ">933<");
    assert_contains(svg, ">2.64<");
    assert_int_equal(count_occurrences(svg, ">none<"), 2); /* the 8600 GT's FP64 */

    OUTPUT(state, "cards", "gh200", "--plot", path);
    assert_int_equal(count_occurrences(read_well_formed_svg(*state, path), "watt"), 0);
    assert_refused(WARPSTEP(state, "cards", "--plot", path), 2, "1 to 6 cards");
}

static void arithmetic_stays_under_its_peak_over_two_waves(void **state)
{
    const struct csv_table csv = CSV(state, "run", "sketch-compute", "--sms", "66");

    /* Each SM runs 16 blocks of 8 warps with 20,000 FMAs each, and issues 4 per cycle. */
    assert_near(csv_get_number(&csv, 0, "cycles"), 1.01 * 640000, 0.01 * 640000);
}

static void bank_conflicts_in_a_narrow_l1_cost_at_most_one_cycle_per_lane(void **state)
{
    /* A Turing L1 wavefront takes 2 cycles. Strides of 8 and 128 bytes need 2 and 32 wavefronts. */
    static const int cases[][2] = { { 8, 4 }, { 128, 32 } };

    for (size_t i = 0; i < 2; i++) {
        const char *text = arena_printf(*state,
                                        "{blocks: 1, threads: 1024, body: [{repeat: 1000, body: "
                                        "[{load: 4, stride: %d, footprint: 4096}]}]}",
                                        cases[i][0]);
        const struct csv_table csv =
            CSV(state, "run", write_temp_file(*state, "hits.yaml", text), "--card", "t4");

        assert_near(csv_get_number(&csv, 0, "cycles") / (32 * 1000) / cases[i][1], 1, 0.2);
    }
}

static void assert_runs_or_reports_limit(void **state, const char *example, const char *card,
                                         double capability)
{
    const struct process_result result = WARPSTEP(state, "run", example, "--card", card);

    if (result.exit_status == 0) {
        assert_contains(result.stdout_text, "of kernel time");
        return;
    }
    assert_refused(result, 1, arena_printf(*state, "cannot run on %s: ", card));
    if (capability != 9 && strstr(result.stderr_text, "program again"))
        return; /* a version 1 trace, without MMA types */
    assert_true(strstr(result.stderr_text, " allows ") ||
                strstr(result.stderr_text, "the card has none"));
    assert_true(capability < 8);
}

static void examples_run_on_every_card_or_report_the_exceeded_limit(void **state)
{
    static const char *const examples[] = { "stairs", "sketch-stream", "sketch-program",
                                            "stream", "one-block",     "matmul-wmma" };
    const struct csv_table cards = CSV(state, "cards");

    for (size_t i = 0; i < cards.row_count; i++)
        for (size_t k = 0; k < sizeof examples / sizeof *examples; k++)
            assert_runs_or_reports_limit(state, examples[k], csv_get_text(&cards, i, "card"),
                                         csv_get_number(&cards, i, "compute_capability"));
}

static void every_example_runs_or_is_rejected_on_the_most_limited_card(void **state)
{
    const struct csv_table examples = CSV(state, "examples");

    for (size_t i = 0; i < examples.row_count; i++)
        assert_runs_or_reports_limit(state, csv_get_text(&examples, i, "example"), "8800gtx", 1.0);
    for (int step = 1; step <= 7; step++)
        OUTPUT(state, "run", arena_printf(*state, "reduce-%d", step), "--card", "8600gt");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sketches_reach_the_gtx_280s_peaks),
        ARENA_TEST(sketches_reach_every_cards_peaks),
        ARENA_TEST(cards_prints_peak_rates_and_parameters),
        ARENA_TEST(the_catalogue_listing_describes_its_columns),
        ARENA_TEST(efficiency_is_empty_when_power_is_unknown),
        ARENA_TEST(several_cards_are_compared_with_the_first),
        ARENA_TEST(the_plot_has_absolute_and_per_watt_peaks),
        ARENA_TEST(arithmetic_stays_under_its_peak_over_two_waves),
        ARENA_TEST(bank_conflicts_in_a_narrow_l1_cost_at_most_one_cycle_per_lane),
        ARENA_TEST(examples_run_on_every_card_or_report_the_exceeded_limit),
        ARENA_TEST(every_example_runs_or_is_rejected_on_the_most_limited_card),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
