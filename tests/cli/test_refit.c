/* Output of the captured and the refitted grid of a persistent kernel. */
#include "tests/fixtures/waves.h"

/* One block for each of the 16 SMs, with 10 iterations of 1 ms. */
static const char *write_persistent_sketch(void **state, const char *keys)
{
    return write_temp_file(
        *state, "tiles.yaml",
        arena_printf(*state,
                     "%sblocks: 16\nthreads: 32\nshared_bytes: 12000\n"
                     "sized_for_sms: 16\nbody: [{repeat: 10, body: [fp32: 10000]}]\n",
                     keys));
}

static const char *write_non_persistent_sketch(void **state)
{
    return write_temp_file(*state, "waves.yaml", format_waves_kernel(*state, 16, 10));
}

static void a_132_block_grid_doubles_on_120_sms_and_is_printed_with_its_refit(void **state)
{
    const char *path =
        write_temp_file(*state, "tiles.yaml",
                        "blocks: 132\nthreads: 1024\nshared_bytes: 200 KiB\n"
                        "sized_for_sms: 132\nbody: [{repeat: 100, body: [fp32: 1000]}]\n");
    const struct csv_table csv = CSV(state, "sweep", path, "--sms", "132,66,120,264");
    const double us = csv_get_number(&csv, 0, "kernel_us");
    /* 13,200 iterations are 200, 110 and 50 per block of the refitted grids. */
    const double captured[] = { 1, 2, 2, 1 }, refitted[] = { 1, 2, 1.1, 0.5 };

    for (size_t i = 0; i < 4; i++) {
        assert_near(csv_get_number(&csv, i, "kernel_us") / us, captured[i], 0.01);
        assert_near(csv_get_number(&csv, i, "refit_kernel_us") / us, refitted[i], 0.01);
    }

    const struct csv_table alone = CSV(state, "sweep", path, "--sms", "120", "--refit-grid");
    assert_string_equal(csv_get_text(&alone, 0, "kernel_us"),
                        csv_get_text(&csv, 2, "refit_kernel_us"));
    assert_string_equal(csv_get_text(&alone, 0, "blocks"), "120");
    assert_string_equal(csv_get_text(&alone, 0, "refit_kernel_us"), "");
}

static void tables_and_plots_include_captured_and_refitted_times(void **state)
{
    const char *path = write_persistent_sketch(state, "");
    const char *svg = get_temp_path(*state, "both.svg");
    /* 160 iterations on 15 SMs are at most 11 per block. */
    const char *texts[] = {
        OUTPUT(state, "run", path, ROUND_CARD, "--sms", "15"),
        OUTPUT(state, "fit", path, ROUND_CARD, "--within", "15%"),
        OUTPUT(state, "sweep", path, ROUND_CARD, "--sms", "1..16", "--plot", svg),
    };

    for (size_t i = 0; i < 3; i++) {
        assert_contains(texts[i], "persistent");
        assert_contains(texts[i], "Refitted");
        assert_contains(texts[i], "20.0 ms");
        assert_contains(texts[i], "11.0 ms");
        assert_fits_100_columns(texts[i]);
    }
    assert_contains(read_well_formed_svg(*state, svg), "tiles, grids refitted");
    OUTPUT(state, "fit", path, ROUND_CARD, "--plot", svg);
    assert_contains(read_well_formed_svg(*state, svg), "refitted grids");
    assert_int_equal(count_occurrences(OUTPUT(state, "run", path, ROUND_CARD), "efit"), 0);
}

static void run_and_fit_have_refit_columns(void **state)
{
    const struct csv_table run =
        CSV(state, "run", write_persistent_sketch(state, ""), ROUND_CARD, "--sms", "10");
    const struct csv_table fit =
        CSV(state, "fit", write_persistent_sketch(state, ""), ROUND_CARD, "--within", "65%");
    const struct csv_table other =
        CSV(state, "run", write_non_persistent_sketch(state), ROUND_CARD, "--sms", "10");

    assert_string_equal(csv_get_text(&run, 0, "persistent"), "1");
    assert_string_equal(csv_get_text(&run, 0, "blocks"), "16");
    assert_string_equal(csv_get_text(&run, 0, "refit_blocks"), "10");
    assert_near(csv_get_number(&run, 0, "refit_kernel_us"), 16000, 50);
    assert_string_equal(csv_get_text(&fit, 0, "sms"), "16");
    assert_string_equal(csv_get_text(&fit, 0, "refit_sms"), "10");
    assert_string_equal(csv_get_text(&other, 0, "persistent"), "0");
    assert_string_equal(csv_get_text(&other, 0, "refit_kernel_us"), "");
}

static void a_cooperative_grid_that_does_not_fit_has_only_the_refitted_time(void **state)
{
    const char *path = write_persistent_sketch(state, "cooperative: true\n");
    const struct csv_table csv = CSV(state, "sweep", path, ROUND_CARD, "--sms", "8,16");

    assert_string_equal(csv_get_text(&csv, 0, "kernel_us"), "");
    assert_near(csv_get_number(&csv, 0, "refit_kernel_us"), 20000, 50);
    assert_refused(WARPSTEP(state, "run", path, ROUND_CARD, "--sms", "8"), 1,
                   "with --refit-grid it runs, in 20.0 ms");
    assert_contains(OUTPUT(state, "run", path, ROUND_CARD, "--sms", "8", "--refit-grid"),
                    "20.0 ms");
}

static void refitting_a_non_persistent_grid_is_rejected(void **state)
{
    const char *loose = write_temp_file(
        *state, "loose.yaml", "blocks: 1\nthreads: 32\ndraws_trips: true\nbody: [fp32: 1]\n");
    const struct process_result mixed =
        WARPSTEP(state, "sweep", write_non_persistent_sketch(state),
                 write_persistent_sketch(state, ""), ROUND_CARD, "--sms", "15", "--refit-grid");

    assert_refused(WARPSTEP(state, "run", "compute", "--refit-grid"), 1, "no grid to refit");
    assert_refused(
        WARPSTEP(state, "run", write_persistent_sketch(state, ""), "--refit-grid", "--blocks", "8"),
        1, "both refitted");
    assert_refused(WARPSTEP(state, "run", loose), 1, "sized_for_sms");
    assert_contains(get_output(mixed), "11.0 ms");
    assert_contains(mixed.stderr_text, "waves has no persistent grid");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_132_block_grid_doubles_on_120_sms_and_is_printed_with_its_refit),
        ARENA_TEST(tables_and_plots_include_captured_and_refitted_times),
        ARENA_TEST(run_and_fit_have_refit_columns),
        ARENA_TEST(a_cooperative_grid_that_does_not_fit_has_only_the_refitted_time),
        ARENA_TEST(refitting_a_non_persistent_grid_is_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
