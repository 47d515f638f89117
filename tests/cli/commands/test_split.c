/* sweep --split. On tests/round_card.yaml a cycle is 1 ns, and each of the 4 SMs has one block
 * slot. */
#include <math.h>
#include <string.h>
#include <warpstep/scaling.h>

#include "tests/cli_support.h"

#define ROUND "--card", "tests/round_card.yaml"
#define SLOW_DRAM "--set", "dram.gbytes_per_s=10"

/* 48 blocks x 1,024 threads x 16 x 4 bytes, which take 314.6 us at 10 GB/s. */
#define GRID "blocks: 48\nthreads: 1024\n"
#define READS GRID "body: [{repeat: 16, body: [load: 4]}, fp32: 1]\n"
#define WRITES GRID "body: [{repeat: 16, body: [store: 4]}]\n"
static constexpr double STREAM_BYTES = 3145728;

/* 12 blocks of 10,000 dependent instructions, which take 10 ns each. */
#define CHAINS "blocks: 12\nthreads: 32\nbody: [{repeat: 1000, body: [fp32: 10]}]\n"

#define SPLIT(state, a, b, ...)                                                                    \
    CSV(state, "sweep", write_temp_file(*(state), "a.yaml", a),                                    \
        write_temp_file(*(state), "b.yaml", b), "--split", ROUND, __VA_ARGS__)

static double get_kernel_us(const struct csv_table *csv, size_t row)
{
    return csv_get_number(csv, row, "kernel_us");
}

static void two_streaming_kernels_divide_dram_bandwidth_by_sm_count(void **state)
{
    const struct csv_table csv = SPLIT(state, READS, READS, SLOW_DRAM, "--sms", "2,1");

    assert_int_equal(csv.row_count, 4);
    for (size_t row = 0; row < 2; row++) {
        assert_near(csv_get_number(&csv, row, "alone_us"), 314.6, 6);
        assert_near(get_kernel_us(&csv, row), 2 * 314.6, 12);
        assert_near(csv_get_number(&csv, row, "dram_share"), 0.5, 0.01);
        assert_string_equal(csv_get_text(&csv, row, "limiter"), "dram");
    }
    /* The program on 1 of the 4 SMs has a quarter of the requests in flight. */
    assert_int_equal(csv_get_number(&csv, 3, "sms"), 3);
    assert_near(get_kernel_us(&csv, 2), 4 * 314.6, 25);
    assert_near(get_kernel_us(&csv, 3), 314.6 / 0.75, 9);
    assert_near(csv_get_number(&csv, 2, "speedup"), 0.5, 0.01);
}

static void a_compute_bound_corunner_causes_no_slowdown(void **state)
{
    const struct csv_table both = SPLIT(state, CHAINS, CHAINS, SLOW_DRAM, "--sms", "1");
    const struct csv_table mixed = SPLIT(state, CHAINS, READS, SLOW_DRAM, "--sms", "2");

    assert_near(get_kernel_us(&both, 0), 12 * 100, 1);
    assert_near(get_kernel_us(&both, 1), 4 * 100, 1);
    assert_near(get_kernel_us(&mixed, 0), 6 * 100, 1);
    for (size_t row = 0; row < 2; row++) {
        assert_near(csv_get_number(&both, row, "slowdown"), 1, 0);
        assert_near(csv_get_number(&mixed, row, "slowdown"), 1, 1e-6);
    }
}

static void a_streaming_corunner_delays_dependent_loads(void **state)
{
    /* Two L1 ports of 4 bytes/ns give 80% DRAM utilization, and the chain's 32 bytes per 900 ns add
     * 0.36%. Each dependent load then takes 500 + 100 x 0.8036 / 0.1964 = 909 ns. */
    const struct csv_table csv = SPLIT(
        state,
        "blocks: 1\nthreads: 1\n"
        "body: [{repeat: 1000, body: [{load: 4, stride: 128, dependent: true}]}]\n",
        "blocks: 2\nthreads: 1024\nbody: [{repeat: 1000, body: [load: 4]}, fp32: 1]\n", SLOW_DRAM,
        "--set", "dram.loaded_latency_ns=100", "--set", "l1.read_bytes_per_cycle=4", "--sms", "2");

    assert_near(csv_get_number(&csv, 0, "alone_us"), 500, 5);
    assert_near(get_kernel_us(&csv, 0), 909, 15);
    assert_string_equal(csv_get_text(&csv, 0, "limiter"), "memory-latency");
    assert_near(csv_get_number(&csv, 1, "slowdown"), 1, 0.01);
}

static void a_streaming_corunner_evicts_a_table_from_l2_and_a_small_one_does_not(void **state)
{
    /* Ten traversals of 6,144 lines. While the lines stay in L2, only the first traversal
     * misses. */
    const char *table = "blocks: 1\nthreads: 1\nbody: [{repeat: 61440, body: [{load: 4, stride: "
                        "128, dependent: true, footprint: 768 KiB}]}]\n";
    const double resident_us = 6144 * (0.5 + 9 * 0.2);
    const struct csv_table evicted = SPLIT(state, table, READS, "--sms", "2");
    const struct csv_table resident =
        SPLIT(state, table, GRID "body: [{repeat: 16, body: [{load: 4, footprint: 128 KiB}]}]\n",
              "--sms", "2");

    assert_near(csv_get_number(&evicted, 0, "alone_us"), resident_us, 150);
    assert_near(get_kernel_us(&evicted, 0), 61440 * 0.5, 300);
    assert_near(get_kernel_us(&resident, 0), resident_us, 150);
    assert_near(csv_get_number(&resident, 0, "l2_share"), 0.75, 0.01);
    assert_near(csv_get_number(&resident, 1, "l2_share"), 0.125, 0.01);
}

static void corunner_demand_is_weighted_by_its_streaming_time(void **state)
{
    /* Co-running with A, B streams for 2 x 314.6 us and computes for 600. A runs at half speed and
     * then at full speed, so it completes 314.6 + 600 us of its work in 1,229 us. */
    const struct csv_table csv = SPLIT(state, READS, READS "---\n" CHAINS, SLOW_DRAM, "--sms", "2");

    assert_near(get_kernel_us(&csv, 1), 1229.2, 15);
    assert_near(csv_get_number(&csv, 0, "slowdown"), 1229.2 / 914.6, 0.01);
}

/* A and B each demand `work` units of a resource that serves `rate` units per ns. Asserts that
 * their combined utilization is between `min_utilization` and 1 at every split. */
static void assert_utilization(struct csv_table csv, double work, double rate,
                               double min_utilization)
{
    assert_int_equal(csv.row_count, 6);
    for (size_t row = 0; row < csv.row_count; row += 2)
        assert_near(work / 1000 / rate *
                        (1 / get_kernel_us(&csv, row) + 1 / get_kernel_us(&csv, row + 1)),
                    (1 + min_utilization) / 2, (1 - min_utilization) / 2 + 0.001);
}

static void assert_saturated(struct csv_table csv, double work, double rate)
{
    assert_utilization(csv, work, rate, 0.95);
}

static void no_bandwidth_queue_exceeds_its_rate(void **state)
{
    const char *atomics = GRID "body: [{repeat: 16, body: [atomic: 4]}]\n";
    const char *blocks = "blocks: 1200\nthreads: 32\nbody: [fp32: 1]\n";

    /* A bandwidth queue whose latency rises with utilization never saturates completely. */
    assert_utilization(SPLIT(state, READS, READS, SLOW_DRAM, "--set", "dram.loaded_latency_ns=30"),
                       STREAM_BYTES, 10, 0.8);
    assert_saturated(SPLIT(state, READS, READS, SLOW_DRAM), STREAM_BYTES, 10);
    assert_saturated(SPLIT(state, READS, READS, "--set", "l2.gbytes_per_s=10"), STREAM_BYTES, 10);
    assert_saturated(SPLIT(state, WRITES, WRITES, "--set", "l2.write_gbytes_per_s=10"),
                     STREAM_BYTES, 10);
    assert_saturated(SPLIT(state, atomics, atomics, "--set", "atomics.sectors_per_ns=0.5"),
                     STREAM_BYTES / 32, 0.5);
    assert_saturated(SPLIT(state, blocks, blocks, "--set", "dispatch.chip_cycles=100"), 1200, 0.01);
}

static void no_bandwidth_queue_exceeds_its_rate_with_many_distinct_launches(void **state)
{
    const char *program = "";

    /* 1 + 2 + ... + 80 = 3,240 times 6 blocks of 4 KiB. */
    for (int i = 1; i <= 80; i++)
        program = arena_printf(*state, "%s---\nblocks: %d\nthreads: 256\nbody: [load: 16]\n",
                               program, 6 * i);
    assert_saturated(SPLIT(state, program, program, "--set", "dram.gbytes_per_s=1"),
                     3240 * 6 * 4096.0, 1);
}

static void split_prints_a_summary_a_table_and_a_plot(void **state)
{
    /* A takes 1,200 us divided by its SM count, and B takes 314.6 us on any SM count. */
    const char *a = write_temp_file(*state, "chains.yaml", CHAINS);
    const char *b = write_temp_file(*state, "reads.yaml", READS);
    const char *plot = get_temp_path(*state, "split.svg");
    const char *text = OUTPUT(state, "sweep", a, b, "--split", ROUND, SLOW_DRAM, "--plot", plot);

    assert_contains(text, "400 us on 3 SMs");
    assert_contains(text, "validated");
    assert_fits_100_columns(text);
    assert_contains(read_well_formed_svg(*state, plot), "B: reads");
    assert_int_equal(
        count_occurrences(OUTPUT(state, "sweep", a, b, "--split", ROUND, "--format", "json"),
                          "\"side\""),
        6);
}

static void captured_traces_have_the_split_error_band_at_any_job_count(void **state)
{
#define TRACES "sweep", "one-block", "tiny-launches", "--split", "--sms", "8,64", "--format", "csv"
    const char *text = OUTPUT(state, TRACES, "--jobs", "1");
    const struct csv_table csv = csv_read(*state, text);

    assert_string_equal(OUTPUT(state, TRACES, "--jobs", "2"), text);
    assert_string_equal(csv_get_text(&csv, 0, "mode"), "anchored");
    assert_string_equal(csv_get_text(&csv, 0, "error_pct"), ""); /* no pair was measured on 8 SMs */
    assert_true(csv_get_number(&csv, 2, "error_pct") > 0);
    assert_int_equal(csv_get_number(&csv, 1, "sms"), 132 - 8);
}

static void invalid_splits_are_rejected(void **state)
{
#define STAIRS "sweep", "stairs", "stairs", "--split"
    assert_refused(WARPSTEP(state, "sweep", "stairs", "--split"), 2, "two inputs");
    assert_refused(WARPSTEP(state, STAIRS, "--scale-memory"), 2, "not go with --scale-memory");
    assert_refused(WARPSTEP(state, STAIRS, "--blocks", "1..4"), 2, "not go with --blocks");
    assert_refused(WARPSTEP(state, STAIRS, "--sms", "8,132"), 1, "expected 1 to 131");
    assert_refused(WARPSTEP(state, STAIRS, "--set", "chip.sms=1"), 1, "one SM");
    assert_refused(WARPSTEP(state, "sweep", "stairs", write_temp_file(*state, "wide.yaml", READS),
                            "--split", "--card", "8800gtx", "--sms", "4"),
                   1, "wide on 12 SMs");
}

static void the_api_requires_one_unpartitioned_card(void **state)
{
    ws_trace *trace = ws_trace_open(write_temp_file(*state, "chains.yaml", CHAINS), nullptr);
    ws_card *card = ws_card_open("tests/round_card.yaml", nullptr);
    ws_card *copy = ws_card_copy(card);
    const ws_question request = { trace, card, .group_by = WS_BY_KERNEL };
    const int64_t one = 1;
    ws_split *split = ws_split_run(&request, &request, &one, 1, nullptr, nullptr);
    ws_error err;

    assert_non_null(split);
    assert_near(split->points[0].sides[1].shared.groups[0].kernel_us, 400, 1);
    assert_true(isnan(split->points[0].sides[1].shared.error_pct));
    assert_null(
        ws_split_run(&request, &(ws_question){ trace, .card = copy }, &one, 1, nullptr, &err));
    assert_contains(err.message, "the same card");
    assert_null(
        ws_split_run(&request, &(ws_question){ trace, card, .sms = 2 }, &one, 1, nullptr, &err));
    assert_contains(err.message, "whole card");
    assert_null(ws_split_run(&request, &request, &(int64_t){ 0 }, 1, nullptr, nullptr));
    ws_split_free(split);
    ws_card_free(copy);
    ws_card_free(card);
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(two_streaming_kernels_divide_dram_bandwidth_by_sm_count),
        ARENA_TEST(a_compute_bound_corunner_causes_no_slowdown),
        ARENA_TEST(a_streaming_corunner_delays_dependent_loads),
        ARENA_TEST(a_streaming_corunner_evicts_a_table_from_l2_and_a_small_one_does_not),
        ARENA_TEST(corunner_demand_is_weighted_by_its_streaming_time),
        ARENA_TEST(no_bandwidth_queue_exceeds_its_rate),
        ARENA_TEST(no_bandwidth_queue_exceeds_its_rate_with_many_distinct_launches),
        ARENA_TEST(split_prints_a_summary_a_table_and_a_plot),
        ARENA_TEST(captured_traces_have_the_split_error_band_at_any_job_count),
        ARENA_TEST(invalid_splits_are_rejected),
        ARENA_TEST(the_api_requires_one_unpartitioned_card),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
