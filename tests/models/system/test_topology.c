#include "models/system/topology.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

/* GPCs of 8, 5 x 16 and 2 x 18 SMs, and 8 ungrouped SMs. */
static int64_t count_usable_sms(int64_t sm_count, int64_t cluster_size)
{
    const struct card card = {
        .chip.sms = sm_count,
        .topology = { .gpcs = 8, .gpc_sms = 124, .smallest_gpc_sms = 8, .ungrouped_sms = 8 }
    };

    return count_cluster_sms(&card, cluster_size);
}

static void a_cluster_of_over_two_blocks_stays_within_a_gpc(void **)
{
    assert_int_equal(count_usable_sms(132, 0), 132);
    assert_int_equal(count_usable_sms(132, 2), 132);
    assert_int_equal(count_usable_sms(132, 3), 6 + 5 * 15 + 2 * 18);
    assert_int_equal(count_usable_sms(132, 4), 8 + 7 * 16);
    assert_int_equal(count_usable_sms(132, 8), 8 + 7 * 16);
    assert_int_equal(count_usable_sms(132, 16), 7 * 16);
}

static void fewer_sms_hold_as_many_clusters_as_possible(void **)
{
    assert_int_equal(count_usable_sms(30, 4), 28);
    assert_int_equal(count_usable_sms(128, 4), 120);
    assert_int_equal(count_usable_sms(3, 4), 3); /* the blocks run independently */
}

static void more_sms_repeat_the_chip(void **)
{
    assert_int_equal(count_usable_sms(132 + 30, 4), 120 + 28);
    assert_int_equal(count_usable_sms(264, 8), 2 * 120);
}

/* An SM reads 250 GB/s, a GPC 1,000 and the chip 7,500. */
static struct card make_partition(int64_t sm_count)
{
    return (struct card){ .chip = { .sms = sm_count, .sm_step = 8 },
                          .topology = { 8, 124, 8, 8, .gpc_read_fraction = 1000.0 / 7500 },
                          .sm.clock_mhz = 2000,
                          .l1.read_bytes_per_cycle = 125,
                          .l2.gbytes_per_s = 7500 };
}

static void sms_are_selected_as_in_a_green_context(void **)
{
    static const struct {
        int64_t sm_count;
        double sms_per_gpc, total_gbytes_per_s, last_wave_gbytes_per_s;
    } cases[] = {
        { 6, 2, 7500, 7500 },                /* three TPCs, below their ports' rate */
        { 8, 8, 1000, 1000 },                /* one GPC */
        { 30, 3.75, 1000 + 18 * 250, 2500 }, /* 12, 4, 4 and five times 2 */
        { 32, 8, 4000, 4000 },
        { 66, 8.25, 7500, 4125 }, /* 16, four times 8 and three times 6 */
        { 96, 12, 7500, 6000 },   /* four times 16 and four times 8 */
        { 264, 16.5, 7500, 7500 },
    };

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const struct card card = make_partition(cases[i].sm_count);

        assert_near(select_gpcs(&card).sms_per_gpc, cases[i].sms_per_gpc, 0);
        assert_near(compute_l2_read_gbytes_per_s(&card, 1e12), cases[i].total_gbytes_per_s, 1e-6);
        assert_near(compute_l2_read_gbytes_per_s(&card, 1), cases[i].last_wave_gbytes_per_s, 1e-6);
    }
}

static void only_the_last_wave_waits_for_the_fullest_gpc(void **)
{
    const struct card card = make_partition(96);

    /* Half the bytes at 7,500 GB/s and half at 6,000. */
    assert_near(compute_l2_read_gbytes_per_s(&card, 2), 20000.0 / 3, 1e-6);
}

static const char *format_reread_sketch(void **state, const char *footprint)
{
    return arena_printf(*state,
                        "{launches: 2, blocks: 2640, threads: 256, body: [{repeat: 1000, body: "
                        "[{load: 16, footprint: %s}, fp32: 1]}]}",
                        footprint);
}

static void gpc_ports_limit_reads_from_l2(void **state)
{
    const char *sketch = format_reread_sketch(state, "13 MB");
    const double packed_us = REPLAY(state, sketch, .card = "h100", .sm_count = 32).kernel_us;

    /* 2 x 2,640 x 256 x 1,000 x 16 bytes, through four ports of 1,075 GB/s. */
    assert_near(packed_us, 5029, 0.1 * 5029);
    assert_true(REPLAY(state, sketch, .card = "h100", .sm_count = 30).kernel_us < packed_us);
}

static void reads_merge_only_if_they_coincide_in_time(void **state)
{
    const double skewed_us =
        REPLAY(state, format_reread_sketch(state, "13 MB"), .card = "h100").kernel_us;
    /* Every block reads these 1,000 x 4 KiB in the same order. */
    const double aligned_us =
        REPLAY(state, format_reread_sketch(state, "4000 KiB"), .card = "h100").kernel_us;

    assert_near(skewed_us / 2, 1362, 0.1 * 1362); /* an H100's time */
    /* A merged read still costs l2.least_bytes, 61 of the 128 in a line. */
    assert_true(aligned_us < 0.6 * skewed_us);
}

static double compute_far_hit_slowdown(void **state, int sm_count)
{
    const char *sketch = "{blocks: 4096, threads: 32, body: [{store: 4, array: a}]}\n---\n"
                         "{blocks: 4096, threads: 32, body: [{load: 4, array: a}, fp32: 1]}";

    return REPLAY(state, sketch, .card = "h100", .overrides = "l2.far_cycles=10000",
                  .sm_count = sm_count)
               .kernel_us /
           REPLAY(state, sketch, .card = "h100", .sm_count = sm_count).kernel_us;
}

static void one_gpc_has_no_hits_in_the_far_partition(void **state)
{
    assert_near(compute_far_hit_slowdown(state, 8), 1, 0);
    /* 8 waves x 0.387 x 10,000 cycles and a last far hit are 21 us, where dispatch alone takes 15
     * us for each launch. */
    assert_true(compute_far_hit_slowdown(state, 16) > (15 + 21) / 30.0);
}

static void a_card_with_no_topology_is_one_gpc(void **)
{
    assert_int_equal(count_cluster_sms(&(struct card){ .chip.sms = 132 }, 8), 128);
}

static void clusters_of_four_blocks_use_120_sms_of_an_h100(void **state)
{
    const struct replay_options options = { .card = "h100",
                                            .overrides =
                                                "sm.clock_mhz=1000 dispatch.empty_kernel_ns=0" };
    ws_trace *trace =
        open_sketch(*state, format_kernel_sketch(state, 1320, 128, "{fp32: 20000, chains: 4}"));

    /* A block keeps an SM busy for 20 us. */
    assert_near(replay_trace(*state, trace, options).kernel_us, 1320.0 / 132 * 20, 2);
    ((struct trace *)trace)->launches->blocks_per_cluster = 4;
    assert_near(replay_trace(*state, trace, options).kernel_us, 1320.0 / 120 * 20, 2);
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cluster_of_over_two_blocks_stays_within_a_gpc),
        cmocka_unit_test(fewer_sms_hold_as_many_clusters_as_possible),
        cmocka_unit_test(more_sms_repeat_the_chip),
        cmocka_unit_test(sms_are_selected_as_in_a_green_context),
        cmocka_unit_test(only_the_last_wave_waits_for_the_fullest_gpc),
        ARENA_TEST(gpc_ports_limit_reads_from_l2),
        ARENA_TEST(reads_merge_only_if_they_coincide_in_time),
        ARENA_TEST(one_gpc_has_no_hits_in_the_far_partition),
        cmocka_unit_test(a_card_with_no_topology_is_one_gpc),
        ARENA_TEST(clusters_of_four_blocks_use_120_sms_of_an_h100),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
