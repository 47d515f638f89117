#include <string.h>

#include "tests/fixtures/waves.h"

#define WIDE "void lib::detail::each_element_of_a_tensor<4, lib::Add<float>, unsigned int>(float*)"

static const char *format_named_kernel(void **state, const char *name, int block_count,
                                       int block_ms)
{
    const char *rest = strchr(format_waves_kernel(*state, block_count, block_ms), '\n');

    return arena_printf(*state, "kernel: '%s'%s", name, rest);
}

/* On n SMs, narrow takes 5 ceil(4 / n) ms and WIDE takes ceil(32 / n) + ceil(16 / n). */
static const char *write_two_kernel_sketch(void **state)
{
    return write_temp_file(*state, "two.yaml",
                           arena_printf(*state, "%s---\n%s---\n%s",
                                        format_named_kernel(state, "narrow", 4, 5),
                                        format_named_kernel(state, WIDE, 32, 1),
                                        format_named_kernel(state, WIDE, 16, 1)));
}

static void run_sums_the_launches_of_each_kernel(void **state)
{
    const struct csv_table csv =
        CSV(state, "run", write_two_kernel_sketch(state), ROUND_CARD, "--by", "kernel");

    assert_int_equal(csv.row_count, 2);
    assert_string_equal(csv_get_text(&csv, 1, "kernel"), WIDE);
    assert_string_equal(csv_get_text(&csv, 1, "short_name"),
                        "each_element_of_a_tensor<4, Add<float>, unsigned int>");
    assert_int_equal(csv_get_number(&csv, 1, "launches"), 2);
    assert_near(csv_get_number(&csv, 1, "kernel_us"), 3000, 30);
    assert_near(csv_get_number(&csv, 1, "share"), 3.0 / 8, 0.005);
    assert_string_equal(csv_get_text(&csv, 1, "error_pct"), "");
}

static void many_distinct_launches_are_grouped_by_kernel(void **state)
{
    const char *text = format_named_kernel(state, "odd", 1, 1);

    for (int block_count = 2; block_count <= 42; block_count++)
        text = arena_printf(
            *state, "%s---\n%s", text,
            format_named_kernel(state, block_count % 2 ? "odd" : "even", block_count, 1));
    text = OUTPUT(state, "run", write_temp_file(*state, "many.yaml", text), ROUND_CARD);
    assert_int_equal(count_occurrences(text, "\nodd "), 1);
    assert_contains(text, "\neven       21 ");
}

static void a_sweep_gives_each_kernels_loss_and_knee(void **state)
{
    const struct csv_table csv = CSV(state, "sweep", write_two_kernel_sketch(state), ROUND_CARD,
                                     "--sms", "64,2,4,16,32", "--by", "kernel");

    /* From the card's 16 SMs to 2, narrow goes from 5 to 10 ms and WIDE from 3 to 24. */
    assert_int_equal(csv.row_count, 10);
    assert_int_equal(csv_get_number(&csv, 0, "sms"), 2);
    assert_int_equal(csv_get_number(&csv, 0, "against_sms"), 16);
    assert_near(csv_get_number(&csv, 0, "lost_us"), 5000, 50);
    assert_near(csv_get_number(&csv, 1, "lost_us"), 21000, 100);
    assert_int_equal(csv_get_number(&csv, 0, "knee_sms"), 4);
    assert_int_equal(csv_get_number(&csv, 1, "knee_sms"), 32);
}

static void the_table_is_sorted_by_descending_loss(void **state)
{
    const char *text =
        OUTPUT(state, "sweep", write_two_kernel_sketch(state), ROUND_CARD, "--sms", "2,4,16");
    const char *wide = strstr(text, "\neach_element_of_a_tensor<Add> ");

    assert_contains(text, "From 16 SMs down to 2, the kernels of two lose 26.0 ms");
    assert_non_null(wide);
    assert_contains(wide, " 81%  none "); /* 21 of 26 */
    assert_contains(wide, " 19%     4 ");
    assert_fits_100_columns(text);
}

static void fit_compares_its_result_with_the_maximum_sm_count(void **state)
{
    /* 8 SMs take 5 + 6 ms, which is within 40% of 5 + 3; 7 SMs take 5 + 8. */
    const struct csv_table csv = CSV(state, "fit", write_two_kernel_sketch(state), ROUND_CARD,
                                     "--within", "40%", "--by", "kernel");

    assert_int_equal(csv.row_count, 2);
    assert_int_equal(csv_get_number(&csv, 1, "sms"), 8);
    assert_near(csv_get_number(&csv, 0, "lost_us"), 0, 10);
    assert_near(csv_get_number(&csv, 1, "lost_us"), 3000, 30);
    assert_contains(OUTPUT(state, "fit", write_two_kernel_sketch(state), ROUND_CARD),
                    "From 16 SMs down to 15,");
}

static void the_loss_table_requires_several_kernels_and_an_sm_sweep(void **state)
{
    const char *path = write_two_kernel_sketch(state);

    assert_null(strstr(OUTPUT(state, "sweep", path, "--sms", "2,4", "--kernel", "narrow"), "Knee"));
    assert_refused(WARPSTEP(state, "sweep", path, "--blocks", "1..4", "--by", "kernel"), 2,
                   "no list but --sms");
    assert_refused(WARPSTEP(state, "run", path, "--by", "colour"), 2, "expected kernel");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(run_sums_the_launches_of_each_kernel),
        ARENA_TEST(many_distinct_launches_are_grouped_by_kernel),
        ARENA_TEST(a_sweep_gives_each_kernels_loss_and_knee),
        ARENA_TEST(the_table_is_sorted_by_descending_loss),
        ARENA_TEST(fit_compares_its_result_with_the_maximum_sm_count),
        ARENA_TEST(the_loss_table_requires_several_kernels_and_an_sm_sweep),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
