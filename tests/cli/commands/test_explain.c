/* The explain command on a single card. */
#include <jansson.h>
#include <string.h>

#include "tests/cli_support.h"

#define GTX280 "--card", "gtx280"

static const char *write_sketch(void **state, const char *text)
{
    return write_temp_file(*state, "s.yaml", text);
}

static void each_kernel_type_gets_its_bottleneck_and_recommendation(void **state)
{
    const struct csv_table stream = CSV(state, "explain", "sketch-stream", GTX280);
    const struct csv_table compute =
        CSV(state, "explain", "sketch-compute", GTX280, "--blocks", "1200");
    const struct csv_table chase =
        CSV(state, "explain",
            write_sketch(state, "{blocks: 1, threads: 1, body: [{repeat: 1000, body: "
                                "[{load: 4, dependent: true, stride: 128}]}]}"),
            GTX280);
    const struct csv_table tiny = CSV(
        state, "explain", write_sketch(state, "{blocks: 1, threads: 32, body: [int: 1]}"), GTX280);

    assert_string_equal(csv_get_text(&stream, 0, "verdict"), "bandwidth");
    assert_true(csv_get_number(&stream, 0, "gain_dram") > 1.5);
    assert_true(csv_get_number(&stream, 0, "gain_sms") < 1.1);
    assert_true(csv_get_number(&stream, 0, "busy_dram_pct") > 85);

    assert_string_equal(csv_get_text(&compute, 0, "verdict"), "compute");
    assert_near(csv_get_number(&compute, 0, "gain_sms"), 2, 0.1);
    assert_near(csv_get_number(&compute, 0, "gain_clock"), 2, 0.1);
    assert_near(csv_get_number(&compute, 0, "gain_cores"), 2, 0.1);
    assert_near(csv_get_number(&compute, 0, "gain_dram"), 1, 0.05);

    assert_string_equal(csv_get_text(&chase, 0, "verdict"), "latency");
    assert_near(csv_get_number(&chase, 0, "gain_latency"), 2, 0.15);
    assert_near(csv_get_number(&chase, 0, "gain_sms"), 1, 0.01);

    assert_string_equal(csv_get_text(&tiny, 0, "verdict"), "launch");
    assert_near(csv_get_number(&tiny, 0, "gain_launch"), 2, 0.1);
    assert_true(csv_get_number(&tiny, 0, "cycles_launch_pct") > 90);
}

static double get_l1_doubling_speedup(void **state, const char *body)
{
    const char *text = arena_printf(
        *state, "{blocks: 64, threads: 128, body: [{repeat: 2000, body: [%s]}]}", body);
    const struct csv_table csv = CSV(state, "explain", write_sketch(state, text), "--card", "h100",
                                     "--sms", "4", "--set", "l1.barrier_cycles=40");

    return csv_get_number(&csv, 0, "gain_l1");
}

static void doubling_l1_rates_halves_every_l1_bound_time(void **state)
{
    /* A hit occupies L1 for 1 cycle, and for 0.5 after doubling. */
    assert_near(get_l1_doubling_speedup(state, "{load: 4, footprint: 128}"), 2, 0.1);
    /* Four shared loads and a barrier release occupy L1 for 4 + 40 cycles, and for 2 + 20 after
     * doubling. */
    assert_near(get_l1_doubling_speedup(state, "shared_load: 4, barrier"), 2, 0.1);
}

static void the_roofline_counts_operations_and_bytes(void **state)
{
    const struct csv_table csv = CSV(state, "explain", "sketch-stream", GTX280);
    const double threads = 65536.0 * 256;

    /* Each thread executes 4 FMAs and transfers 3 x 16 bytes: 8 / 48 FLOP per byte. */
    assert_string_equal(csv_get_text(&csv, 0, "arithmetic"), "FP32");
    assert_near(csv_get_number(&csv, 0, "operations"), 8 * threads, 1);
    assert_near(csv_get_number(&csv, 0, "dram_bytes"), 48 * threads, 1);
    assert_near(csv_get_number(&csv, 0, "operations_per_byte"), 1 / 6.0, 1e-6);
    /* 30 SMs x 8 lanes x 2 x 1.296 GHz */
    assert_near(csv_get_number(&csv, 0, "peak_gops"), 622.08, 1e-3);
    assert_near(csv_get_number(&csv, 0, "gops"),
                8 * threads / csv_get_number(&csv, 0, "kernel_us") / 1000, 1e-3);
    assert_string_equal(csv_get_text(&csv, 0, "l1_hit_pct"), "");
    assert_string_equal(csv_get_text(&csv, 0, "l2_hit_pct"), "");
    assert_string_equal(csv_get_text(&csv, 0, "gain_l2_size"), "");
}

static void the_roofline_uses_the_dominant_arithmetic_type(void **state)
{
    /* Relative pipe times are 8 x 10 for the one FP64 lane and 40 for the eight FP32 lanes. A
     * partial warp counts only its active threads. */
    const char *mixed = write_sketch(state, "{blocks: 3, threads: 40, body: [fp32: 40, fp64: 10]}");
    const struct csv_table csv = CSV(state, "explain", mixed, GTX280);

    assert_string_equal(csv_get_text(&csv, 0, "arithmetic"), "FP64");
    assert_near(csv_get_number(&csv, 0, "operations"), 3 * 40 * 10 * 2, 0);
    assert_near(csv_get_number(&csv, 0, "peak_gops"), 77.76, 1e-3);
    assert_string_equal(csv_get_text(&csv, 0, "operations_per_byte"), "");
    assert_contains(OUTPUT(state, "explain", mixed, GTX280), "no DRAM traffic");
}

static struct csv_table explain_load_kernel(void **state, const char *footprint)
{
    const char *text = arena_printf(*state,
                                    "{blocks: 64, threads: 256, body: [{repeat: 1024, body: "
                                    "[{load: 4%s}, fp32: 1]}]}",
                                    footprint);

    return CSV(state, "explain", write_sketch(state, text), "--card", "h100");
}

static void hit_rates_follow_the_footprint(void **state)
{
    /* The kernel loads 64 MiB, 1 MiB per block. */
    const struct csv_table fresh = explain_load_kernel(state, "");
    const struct csv_table in_l2 = explain_load_kernel(state, ", footprint: 4 MiB");
    const struct csv_table in_l1 = explain_load_kernel(state, ", footprint: 16 KiB");

    assert_near(csv_get_number(&fresh, 0, "l1_hit_pct"), 0, 1);
    assert_near(csv_get_number(&fresh, 0, "l2_hit_pct"), 0, 2);
    assert_near(csv_get_number(&fresh, 0, "dram_bytes") / (64 << 20), 1, 0.02);
    /* Only the first 4 MiB of 64 come from DRAM. */
    assert_near(csv_get_number(&in_l2, 0, "l1_hit_pct"), 0, 1);
    assert_near(csv_get_number(&in_l2, 0, "l2_hit_pct"), 100 - 100 / 16.0, 1);
    /* Only the first 16 KiB of a block's 1,024 KiB miss in L1. */
    assert_near(csv_get_number(&in_l1, 0, "l1_hit_pct"), 100 - 100 / 64.0, 1);
}

static void stall_cycles_of_one_dependency_chain_sum_to_the_total(void **state)
{
    const struct csv_table csv =
        CSV(state, "explain", write_chain_sketch(*state, "c.yaml", "k"), "--card", "8800gtx",
            "--blocks", "4", "--set", "dispatch.empty_kernel_ns=0");
    double sum = 0;

    /* 4 of 16 SMs have one warp, which issues for 2 cycles in every 24. */
    assert_near(csv_get_number(&csv, 0, "busy_sms"), 4, 0);
    assert_near(csv_get_number(&csv, 0, "cycles_empty_pct"), 75, 0.2);
    assert_near(csv_get_number(&csv, 0, "cycles_issue_pct"), 25 * 2 / 24.0, 0.1);
    assert_near(csv_get_number(&csv, 0, "cycles_dependence_pct"), 25 * 22 / 24.0, 0.2);
    /* The warp occupies the 8 FP32 lanes for 4 of every 24 cycles. Two blocks fit an SM: 2 of 24
     * warps. */
    assert_near(csv_get_number(&csv, 0, "busy_fp32_pct"), 100 * 4 / 24.0, 0.1);
    assert_near(csv_get_number(&csv, 0, "occupancy_pct"), 100 * 2 / 24.0, 0.01);
    assert_string_equal(csv_get_text(&csv, 0, "occupancy_limiter"), "shared");
    for (size_t i = 0; i < csv.column_count; i++)
        if (strncmp(csv.fields.items[i], "cycles_", strlen("cycles_")) == 0)
            sum += csv_get_number(&csv, 0, csv.fields.items[i]);
    assert_near(sum, 100, 0.05);
}

static void higher_occupancy_limits_speed_up_a_latency_bound_kernel(void **state)
{
    /* 64 blocks on 16 SMs are two waves at 2 blocks per SM, or one wave at 4. */
    const struct csv_table csv =
        CSV(state, "explain", write_chain_sketch(*state, "c.yaml", "k"), "--card", "8800gtx");

    assert_near(csv_get_number(&csv, 0, "gain_occupancy"), 2, 0.05);
    assert_near(csv_get_number(&csv, 0, "gain_cores"), 1, 0.01);
}

static void a_sensitivity_equals_run_with_the_same_override(void **state)
{
    const struct csv_table csv = CSV(state, "explain", "matmul", "--sms", "20", "--scale-memory");
    const struct csv_table run = CSV(state, "run", "matmul", "--sms", "20", "--scale-memory");
    const struct csv_table whole = CSV(state, "explain", "matmul", "--sms", "20");
    const struct csv_table both = CSV(state, "sweep", "matmul", "--sms", "20,40");

    assert_string_equal(csv_get_text(&csv, 0, "mode"), "anchored");
    assert_string_equal(csv_get_text(&csv, 0, "kernel_us"), csv_get_text(&run, 0, "kernel_us"));
    assert_near(csv_get_number(&whole, 0, "gain_sms"), csv_get_number(&both, 1, "speedup"), 1e-4);
}

static void the_program_row_precedes_the_kernel_rows(void **state)
{
    const struct csv_table csv = CSV(state, "explain", "sketch-program");
    const struct csv_table total = CSV(state, "explain", "sketch-program", "--time", "total");
    json_t *json =
        json_loads(OUTPUT(state, "explain", "sketch-program", "--format", "json"), 0, nullptr);

    assert_int_equal(csv.row_count, 3);
    assert_string_equal(csv_get_text(&csv, 0, "kernel"), "");
    assert_string_equal(csv_get_text(&csv, 1, "kernel"), "smooth");
    assert_near(csv_get_number(&csv, 0, "launches"), 11, 0);
    assert_near(csv_get_number(&csv, 0, "kernel_us"),
                csv_get_number(&csv, 1, "kernel_us") + csv_get_number(&csv, 2, "kernel_us"), 1e-3);
    assert_string_equal(csv_get_text(&csv, 0, "gain_host_link"), "");
    assert_true(csv_get_number(&total, 0, "gain_host_link") > 1.1);
    assert_int_equal(json_array_size(json), 3);
    assert_int_equal(json_object_size(json_array_get(json, 0)), csv.column_count);
    assert_true(json_is_null(json_object_get(json_array_get(json, 0), "kernel")));
    json_decref(json);
}

static void the_table_output_starts_with_the_bottleneck(void **state)
{
    const char *text = OUTPUT(state, "explain", "sketch-stream", GTX280, "--jobs", "1");

    assert_contains(text, "On 30 SMs of the GeForce GTX 280, sketch-stream is bandwidth-bound.");
    assert_contains(text, "0.167 FLOP per DRAM byte; the two peaks balance at 4.39");
    assert_fits_100_columns(text);
    assert_string_equal(OUTPUT(state, "explain", "sketch-stream", GTX280, "--jobs", "5"), text);
    assert_contains(OUTPUT(state, "explain", "stairs", GTX280, "--blocks", "3"),
                    "too few blocks to fill the card: on average 10% of its SMs");
}

static void an_out_of_range_doubling_is_omitted_and_reported(void **state)
{
    const struct process_result result =
        WARPSTEP(state, "explain", "stairs", "--sms", "4096", "--format", "csv");
    const struct csv_table csv = csv_read(*state, get_output(result));

    assert_string_equal(csv_get_text(&csv, 0, "gain_sms"), "");
    assert_contains(result.stderr_text, "twice the SMs could not be tried: chip.sms is 8192");
}

static void the_plot_has_four_panels_and_escapes_names(void **state)
{
    const char *path = get_temp_path(*state, "why.svg");

    OUTPUT(state, "explain", write_chain_sketch(*state, "c.yaml", "'<b>&'"), "--plot", path);

    const char *svg = read_well_formed_svg(*state, path);
    assert_int_equal(count_occurrences(svg, "<g "), 4);
    assert_contains(svg, ">Roofline<");
    assert_contains(svg, ">&lt;b&gt;&amp; (off the scale: no DRAM traffic)<");
    assert_null(strstr(svg, "nan"));
}

static void invalid_requests_are_rejected(void **state)
{
    const char *wide = write_sketch(state, "{blocks: 1, threads: 1024, body: [int: 1]}");

    assert_refused(WARPSTEP(state, "explain", wide, GTX280), 1, "cannot run on gtx280");
    assert_refused(WARPSTEP(state, "explain", wide, "--plot", wide), 1, "also an input");
    assert_refused(WARPSTEP(state, "explain", "stairs", "--kernel", "none"), 1, "matches 'none'");
    assert_refused(WARPSTEP(state, "explain"), 2, "expected explain INPUT");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(each_kernel_type_gets_its_bottleneck_and_recommendation),
        ARENA_TEST(doubling_l1_rates_halves_every_l1_bound_time),
        ARENA_TEST(the_roofline_counts_operations_and_bytes),
        ARENA_TEST(the_roofline_uses_the_dominant_arithmetic_type),
        ARENA_TEST(hit_rates_follow_the_footprint),
        ARENA_TEST(stall_cycles_of_one_dependency_chain_sum_to_the_total),
        ARENA_TEST(higher_occupancy_limits_speed_up_a_latency_bound_kernel),
        ARENA_TEST(a_sensitivity_equals_run_with_the_same_override),
        ARENA_TEST(the_program_row_precedes_the_kernel_rows),
        ARENA_TEST(the_table_output_starts_with_the_bottleneck),
        ARENA_TEST(an_out_of_range_doubling_is_omitted_and_reported),
        ARENA_TEST(the_plot_has_four_panels_and_escapes_names),
        ARENA_TEST(invalid_requests_are_rejected),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
