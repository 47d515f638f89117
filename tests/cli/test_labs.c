/* Runs the commands of docs/labs verbatim, and checks the results that the text states. A command
 * is identified by its --plot file. */
#include <math.h>
#include <string.h>

#include "tests/cli_support.h"

static const char *const LABS[] = { "a-scaling", "b-cores-or-memory", "c-amdahl", "d-scan",
                                    "e-peaks" };
static const char PROMPT[] = "\n    warpstep ";

typedef VEC(const char *) argument_list;

static const char *read_lab_text(struct arena *arena, int letter)
{
    return read_file_text(arena, arena_printf(arena, "docs/labs/%s.md", LABS[letter - 'a']));
}

/* Parses the command at `prompt` into `arguments`, except for its final --plot FILE. Returns
 * FILE. */
static const char *read_command(struct arena *arena, const char *prompt, argument_list *arguments)
{
    const char *cursor = prompt + strlen(PROMPT) - 1;

    do {
        const int length = (int)strcspn(++cursor, " \n");

        VEC_PUSH(arena, arguments, arena_printf(arena, "%.*s", length, cursor));
        cursor += length;
    } while (*cursor == ' ');
    assert_true(arguments->count > 2);
    arguments->count -= 2;
    assert_string_equal(arguments->items[arguments->count], "--plot");
    return arguments->items[arguments->count + 1];
}

static const char *run_with_option(struct arena *arena, argument_list arguments, const char *option,
                                   const char *value)
{
    VEC_PUSH(arena, &arguments, option);
    VEC_PUSH(arena, &arguments, value);
    VEC_PUSH(arena, &arguments, nullptr);
    return get_output(run_warpstep(arena, arguments.items));
}

static struct csv_table run_lab_command(void **state, int letter, const char *plot)
{
    for (const char *cursor = read_lab_text(*state, letter); (cursor = strstr(cursor, PROMPT));
         cursor++) {
        argument_list arguments = {};

        if (strcmp(read_command(*state, cursor, &arguments), plot) == 0)
            return csv_read(*state, run_with_option(*state, arguments, "--format", "csv"));
    }
    fail_msg("lab %c draws no %s", letter, plot);
    return (struct csv_table){};
}

static double get_first_number(const struct csv_table *csv, const char *column)
{
    return csv_get_number(csv, 0, column);
}

static size_t find_row(const struct csv_table *csv, const char *column, const char *text)
{
    size_t row = 0;

    while (strcmp(csv_get_text(csv, row, column), text) != 0)
        row++;
    return row;
}

static void each_command_prints_a_summary_a_table_and_a_plot(void **state)
{
    for (int letter = 'a'; letter <= 'e'; letter++) {
        const char *text = read_lab_text(*state, letter);

        assert_true(count_occurrences(text, PROMPT) >= 3);
        for (const char *cursor = text; (cursor = strstr(cursor, PROMPT)); cursor++) {
            argument_list arguments = {};
            const char *plot = get_temp_path(*state, read_command(*state, cursor, &arguments));
            const char *out = run_with_option(*state, arguments, "--plot", plot);
            const char *after_summary = strstr(out, ".\n\n");

            assert_true(after_summary && strstr(after_summary, "  "));
            assert_fits_100_columns(out);
            assert_contains(read_well_formed_svg(*state, plot), "</text>");
        }
    }
}

/* The sweeps of lab a have 96 rows for each of 4, 8 and 16 SMs. */
static double find_kernel_us(const struct csv_table *csv, int sm_count, int block_count)
{
    for (size_t row = 0;; row++)
        if (csv_get_number(csv, row, "blocks") == block_count &&
            csv_get_number(csv, row, "sms") == sm_count)
            return csv_get_number(csv, row, "kernel_us");
}

static void equal_blocks_make_steps_and_unequal_ones_smooth_them(void **state)
{
    const struct csv_table same = run_lab_command(state, 'a', "stairs.svg");
    const struct csv_table varied = run_lab_command(state, 'a', "smooth.svg");
    const double step_us = find_kernel_us(&same, 4, 1);

    for (int sm_count = 4; sm_count <= 16; sm_count *= 2) {
        for (int block_count = 1; block_count <= 96; block_count++)
            assert_near(find_kernel_us(&same, sm_count, block_count) / step_us,
                        ceil(block_count / (2.0 * sm_count)), 0.2);
        for (int block_count = 2 * sm_count; block_count < 96; block_count++)
            assert_true(find_kernel_us(&varied, sm_count, block_count + 1) -
                            find_kernel_us(&varied, sm_count, block_count) <
                        step_us * 2 / 3);
    }
    assert_near(find_kernel_us(&varied, 4, 96) / find_kernel_us(&same, 4, 96), 1, 0.15);
}

static void only_the_compute_bound_reduction_scales(void **state)
{
    const struct csv_table csv = run_lab_command(state, 'a', "scaling.svg");
    const size_t tuned = find_row(&csv, "input", "reduce-7");

    assert_near(csv_get_number(&csv, 15, "speedup"), 16, 1);
    assert_string_equal(csv_get_text(&csv, 15, "limiter"), "integer");
    assert_near(csv_get_number(&csv, tuned + 15, "speedup"), 3, 0.5);
    for (size_t i = 3; i < 16; i++) {
        assert_string_equal(csv_get_text(&csv, tuned + i, "limiter"), "dram");
        assert_true(csv_get_number(&csv, tuned + i, "kernel_us") <
                    csv_get_number(&csv, i, "kernel_us"));
    }
}

static double get_factor(const struct csv_table *csv, const char *cause)
{
    return csv_get_number(csv, find_row(csv, "cause", cause), "factor");
}

static void only_coalescing_exceeds_both_peak_ratios(void **state)
{
    const struct csv_table peaks = run_lab_command(state, 'b', "peaks.svg");
    const struct csv_table particles = run_lab_command(state, 'b', "causes.svg");
    const struct csv_table compute = run_lab_command(state, 'b', "compute.svg");
    const struct csv_table stream = run_lab_command(state, 'b', "stream.svg");
    double factor_product = 1;

    /* 240 x 1296 / (32 x 1188), and 141.7 / 22.4 */
    assert_near(csv_get_number(&peaks, 1, "fp32_gflops") / get_first_number(&peaks, "fp32_gflops"),
                8.2, 0.05);
    assert_near(csv_get_number(&peaks, 1, "dram_gbytes_per_s") /
                    get_first_number(&peaks, "dram_gbytes_per_s"),
                6.3, 0.05);
    assert_near(get_factor(&compute, "total"), 8.2, 0.29);
    assert_true(get_factor(&compute, "sms") > sqrt(8.2));
    assert_near(get_factor(&stream, "total"), 6.3, 0.3);
    assert_true(get_factor(&stream, "bandwidth") > sqrt(6.3));

    assert_near(get_factor(&particles, "total"), 10, 1);
    assert_true(get_factor(&particles, "bandwidth") > 4);
    assert_near(get_factor(&particles, "coalescing"), 1.6, 0.15);
    assert_near(get_factor(&particles, "sms"), 1.4, 0.15);
    for (size_t row = 0; row + 1 < particles.row_count; row++)
        factor_product *= csv_get_number(&particles, row, "factor");
    assert_near(factor_product, get_factor(&particles, "total"), 1e-6);
}

static void with_32_cores_only_memory_bound_kernels_speed_up(void **state)
{
    const struct csv_table particles = run_lab_command(state, 'b', "few-cores.svg");
    const struct csv_table compute = run_lab_command(state, 'b', "few-cores-compute.svg");

    assert_near(get_factor(&particles, "total"), 5, 0.75);
    assert_near(get_factor(&compute, "total"), 1296.0 / 1188, 0.01);
}

static void amdahls_law_allows_a_speedup_of_5_but_not_200(void **state)
{
    const struct csv_table law = run_lab_command(state, 'c', "law.svg");
    const struct csv_table worked_example = run_lab_command(state, 'c', "case.svg");

    assert_near(get_first_number(&law, "ceiling"), 10, 1e-6);
    assert_near(get_first_number(&law, "needed_speedup"), 0.9 / (0.2 - 0.1), 1e-6);
    assert_near(csv_get_number(&law, 1, "allowed"), 0, 0);
    assert_near(csv_get_number(&law, 1, "largest_serial"), 1.0 / 200, 1e-9);
    assert_near(csv_get_number(&law, 1, "original_serial"), 0.1 / 200, 1e-9);
    assert_near(get_first_number(&worked_example, "overall_speedup"), 11.0 / 2, 1e-6);
}

static void a_program_has_a_serial_fraction_for_each_baseline(void **state)
{
    const struct csv_table csv = run_lab_command(state, 'c', "program.svg");
    const size_t full_card_row = find_row(&csv, "sms", "30");

    assert_true(csv_get_number(&csv, full_card_row, "cpu_serial") < 0.001);
    assert_near(csv_get_number(&csv, full_card_row, "speedup_over_cpu"), 60, 6);
    assert_true(csv_get_number(&csv, full_card_row, "amdahl_over_cpu") > 66);
    assert_near(get_first_number(&csv, "serial"), 0.02, 0.005);
    assert_near(csv_get_number(&csv, full_card_row, "speedup"), 18, 2);
    assert_near(csv_get_number(&csv, full_card_row, "speedup") /
                    csv_get_number(&csv, full_card_row, "amdahl_speedup"),
                1, 0.1);
    assert_true(csv_get_number(&csv, full_card_row, "serial") > 1.0 / 3);
}

static void scan_time_is_proportional_to_memory_traffic(void **state)
{
    const double array_bytes = 4 << 23;
    const struct csv_table efficient = run_lab_command(state, 'd', "why.svg");
    const struct csv_table thrust = run_lab_command(state, 'd', "thrust.svg");
    const struct csv_table all = run_lab_command(state, 'd', "scans.svg");

    assert_near(get_first_number(&efficient, "gain_dram"), 2, 0.2);
    assert_true(get_first_number(&efficient, "gain_sms") < 1.05);
    assert_near(get_first_number(&efficient, "dram_bytes") / array_bytes, 19, 2);
    assert_near(get_first_number(&thrust, "dram_bytes") / array_bytes, 2, 0.2);
    assert_near(get_first_number(&efficient, "kernel_us") / get_first_number(&thrust, "kernel_us"),
                10, 1.5);

    /* Each scan has six rows, of which the third is for 3 SMs. */
    assert_true(csv_get_number(&all, 2, "kernel_us") > 2 * csv_get_number(&all, 8, "kernel_us"));
    for (size_t row = 2; row < 18; row += 6)
        assert_string_equal(csv_get_text(&all, row, "limiter"), "dram");
    assert_int_equal(count_launches("scan-naive-23"), 24);
}

static void the_copies_alone_take_nearly_as_long_as_the_cpu(void **state)
{
    const struct csv_table csv = run_lab_command(state, 'd', "cpu.svg");
    const size_t full_card_row = find_row(&csv, "sms", "3");

    assert_near(csv_get_number(&csv, full_card_row, "kernels_over_cpu"), 0.5, 0.07);
    /* 2 x 2^25 bytes over the card's 6 GB/s link. */
    assert_near(csv_get_number(&csv, full_card_row, "copy_share") *
                    csv_get_number(&csv, full_card_row, "total_us"),
                11185, 200);
}

static void fma_kernels_reach_peak_rates_and_a_streaming_kernel_does_not(void **state)
{
    const struct csv_table card = run_lab_command(state, 'e', "peaks.svg");
    const struct csv_table fp32 = run_lab_command(state, 'e', "single.svg");
    const struct csv_table fp64 = run_lab_command(state, 'e', "double.svg");
    const struct csv_table stream = run_lab_command(state, 'e', "roofline.svg");

    assert_near(get_first_number(&card, "advertised_gflops"), 933, 0.5);
    assert_near(get_first_number(&card, "advertised_gflops") / get_first_number(&card, "watts"),
                3.95, 0.005);
    assert_near(get_first_number(&card, "fp32_gflops_per_watt"), 2.64, 0.005);
    assert_near(get_first_number(&card, "fp64_gflops_per_watt"), 0.33, 0.005);
    assert_near(get_first_number(&fp32, "gops"), 622, 0.05 * 622);
    assert_near(get_first_number(&fp64, "gops"), 78, 0.05 * 78);
    assert_true(get_first_number(&stream, "gops") < 0.05 * 622);
    assert_string_equal(csv_get_text(&stream, 0, "limiter"), "dram");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_command_prints_a_summary_a_table_and_a_plot),
        ARENA_TEST(equal_blocks_make_steps_and_unequal_ones_smooth_them),
        ARENA_TEST(only_the_compute_bound_reduction_scales),
        ARENA_TEST(only_coalescing_exceeds_both_peak_ratios),
        ARENA_TEST(with_32_cores_only_memory_bound_kernels_speed_up),
        ARENA_TEST(amdahls_law_allows_a_speedup_of_5_but_not_200),
        ARENA_TEST(a_program_has_a_serial_fraction_for_each_baseline),
        ARENA_TEST(scan_time_is_proportional_to_memory_traffic),
        ARENA_TEST(the_copies_alone_take_nearly_as_long_as_the_cpu),
        ARENA_TEST(fma_kernels_reach_peak_rates_and_a_streaming_kernel_does_not),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
