/* Throughput limits: those of an SM scale with the SM count, and those of the chip do not. */
#include "tests/fixtures/replay.h"

/* 128 blocks of 32 warps, each with 8 requests of 128 bytes. */
enum { REQUEST_COUNT = 128 * 32 * 8, TOTAL_BYTES = REQUEST_COUNT * 128 };

static const char *format_request_sketch(void **state, const char *item)
{
    return format_kernel_sketch(state, 128, 1024,
                                arena_printf(*state, "{repeat: 8, body: [%s]}", item));
}

/* An SM holds two blocks, so that one fills the queues while the other drains. The card has no L1,
 * whose lines the misses would occupy, so only the overridden rates limit a request. */
static void assert_time_and_limiter(void **state, const char *sketch, struct replay_options options,
                                    double ns, const char *limiter)
{
    options.overrides =
        arena_printf(*state, "limits.blocks=2 limits.warps=64 l1.bytes=0 %s", options.overrides);
    for (int exact = 0; exact < 2; exact++) {
        options.is_exact = exact;

        const ws_result result = replay_sketch(*state, sketch, options);
        assert_near(1000 * result.kernel_us, ns, 0.01 * ns);
        assert_string_equal(result.limiter, limiter);
    }
}

static void stream_bandwidth_scales_with_sms_below_the_dram_limit(void **state)
{
    const char *stream = format_request_sketch(state, "load: 4");
    const char *overrides =
        "l1.read_bytes_per_cycle=4 dram.gbytes_per_s=20 dram.read_efficiency=0.8";

    /* Four ports are needed to saturate DRAM's 16 bytes per cycle. */
    assert_time_and_limiter(state, stream,
                            (struct replay_options){ .overrides = overrides, .sm_count = 1 },
                            TOTAL_BYTES / 4.0, "sm-port");
    assert_time_and_limiter(state, stream,
                            (struct replay_options){ .overrides = overrides, .sm_count = 2 },
                            TOTAL_BYTES / 8.0, "sm-port");
}

static void the_dram_limit_is_independent_of_the_sm_count(void **state)
{
    struct replay_options options = { .overrides =
                                          "dram.gbytes_per_s=20 dram.read_efficiency=0.8" };

    for (options.sm_count = 1; options.sm_count <= 125; options.sm_count *= 5)
        assert_time_and_limiter(state, format_request_sketch(state, "load: 4"), options,
                                TOTAL_BYTES / 16.0, "dram");
}

static void scaled_memory_bandwidth_is_proportional_to_the_sm_count(void **state)
{
    /* 8 GB/s for 4 SMs. */
    struct replay_options options = { .overrides = "dram.gbytes_per_s=8", .scales_memory = true };

    for (options.sm_count = 1; options.sm_count <= 16; options.sm_count *= 4)
        assert_time_and_limiter(state, format_request_sketch(state, "load: 4"), options,
                                TOTAL_BYTES / (2.0 * options.sm_count), "dram");
}

static void a_strided_load_transfers_whole_sectors(void **state)
{
    const struct replay_options options = { .overrides = "dram.gbytes_per_s=16" };

    assert_time_and_limiter(state, format_request_sketch(state, "{load: 4, stride: 32}"), options,
                            8.0 * TOTAL_BYTES / 16, "dram");
}

static void writes_and_mixed_traffic_have_their_own_efficiency(void **state)
{
    const struct replay_options options = {
        .overrides =
            "l2.bytes=0 dram.gbytes_per_s=20 dram.write_efficiency=0.8 dram.mixed_efficiency=0.5"
    };

    assert_time_and_limiter(state, format_request_sketch(state, "store: 4"), options,
                            TOTAL_BYTES / 16.0, "dram");
    assert_time_and_limiter(state, format_request_sketch(state, "load: 4, store: 4"), options,
                            2.0 * TOTAL_BYTES / 10, "dram");
}

static void every_l1_miss_uses_l2_bandwidth(void **state)
{
    const struct replay_options options = { .overrides =
                                                "l2.gbytes_per_s=32 l2.write_gbytes_per_s=16" };

    assert_time_and_limiter(state, format_request_sketch(state, "load: 4"), options,
                            TOTAL_BYTES / 32.0, "l2");
    assert_time_and_limiter(state, format_request_sketch(state, "store: 4"), options,
                            TOTAL_BYTES / 16.0, "l2");
}

static void reads_and_writes_of_l2_overlap(void **state)
{
    const struct replay_options options = { .overrides =
                                                "l2.gbytes_per_s=16 l2.write_gbytes_per_s=16" };

    /* 2 ^ (1 / 2.5) times as long as either. */
    assert_time_and_limiter(state, format_request_sketch(state, "load: 4, store: 4"), options,
                            1.3195 * TOTAL_BYTES / 16, "l2");
}

static void partially_written_sectors_are_read_from_dram(void **state)
{
    /* Each request writes half of each of 8 sectors. L2 is tiny, so all are written back. */
    const struct replay_options options = { .overrides = "l2.bytes=65536 dram.gbytes_per_s=16" };

    assert_time_and_limiter(state, format_request_sketch(state, "{store: 4, stride: 8}"), options,
                            2 * 2.0 * TOTAL_BYTES / 16, "dram");
}

static void a_second_launch_hits_the_sectors_that_the_first_filled(void **state)
{
    const char *twice = arena_printf(*state, "launches: 2\n%s",
                                     format_request_sketch(state, "{store: 4, stride: 8}"));
    const ws_result result =
        REPLAY(state, twice,
               .overrides = "l2.bytes=67108864 dram.gbytes_per_s=16 l1.write_bytes_per_cycle=32");

    /* The first launch reads twice the bytes that it stores. The second only sends 8 sectors and 2
     * masks per request, through 4 ports. */
    assert_near(1000 * result.kernel_us, 2.0 * TOTAL_BYTES / 16 + REQUEST_COUNT * 10 / 4.0, 6000);
}

static void atomics_do_not_complete_a_partially_written_sector(void **state)
{
    const struct replay_options options = { .overrides = "l2.bytes=67108864 dram.gbytes_per_s=16" };

    /* Nothing is written back. The stores' sectors are read, and so are those of the atomics. */
    assert_time_and_limiter(state, format_request_sketch(state, "{store: 4, stride: 8}, atomic: 4"),
                            options, (2 + 1.0) * TOTAL_BYTES / 16, "dram");
}

static void a_store_occupies_l1_for_each_sector(void **state)
{
    const struct replay_options options = { .overrides = "l1.store_cycles_per_sector=2" };

    assert_time_and_limiter(state, format_request_sketch(state, "store: 4"), options,
                            REQUEST_COUNT * (1 + 4 * 2) / 4.0, "load-store");
}

static void a_barrier_release_occupies_shared_memory(void **state)
{
    const struct replay_options options = { .overrides =
                                                "shared.cycles_per_pass=8 l1.barrier_cycles=64" };

    /* One release for the 32 warps of a block. */
    assert_time_and_limiter(
        state,
        format_kernel_sketch(state, 128, 1024,
                             "{repeat: 8, body: [shared_load: 4, barrier]}, int: 1"),
        options, REQUEST_COUNT * (8 + 64 / 32.0) / 4, "shared");
}

static void barrier_arrival_throughput_can_be_the_limiter(void **state)
{
    const struct replay_options options = {
        .overrides = "sm.barrier_cycles_per_warp=10 l1.barrier_cycles=256"
    };

    /* Each arrival takes 10 cycles to count, and its fraction of the release takes 256 / 32 = 8. */
    assert_time_and_limiter(
        state, format_kernel_sketch(state, 128, 1024, "{repeat: 8, body: [barrier]}, int: 1"),
        options, REQUEST_COUNT * 10 / 4.0, "barrier");
}

static void bytes_in_flight_bound_the_rate_by_littles_law(void **state)
{
    /* Each of 4 SMs moves 16 requests, or 2,048 bytes, in 500 cycles. */
    const struct replay_options options = { .overrides = "l1.bytes_in_flight=2048" };

    assert_time_and_limiter(state, format_request_sketch(state, "load: 4"), options,
                            TOTAL_BYTES / (4 * 2048 / 500.0), "sm-port");
}

static void bank_conflicts_occupy_shared_memory_for_every_wavefront(void **state)
{
    const struct replay_options options = { .overrides = "shared.cycles_per_pass=2" };

    assert_time_and_limiter(state, format_request_sketch(state, "{shared_load: 4, stride: 32}"),
                            options, REQUEST_COUNT * 8 * 2 / 4.0, "shared");
}

static void atomics_on_one_address_serialize_at_any_sm_count(void **state)
{
    struct replay_options options = { .overrides =
                                          "atomics.same_address_ns=2 atomics.same_integer_ns=2" };

    for (options.sm_count = 1; options.sm_count <= 64; options.sm_count *= 8)
        assert_time_and_limiter(state, format_request_sketch(state, "{atomic: 4, addresses: 1}"),
                                options, REQUEST_COUNT * 32 * 2.0, "atomics");
}

static void atomics_on_few_addresses_occupy_the_port_longer(void **state)
{
    const struct replay_options options = {
        .overrides = "l1.write_bytes_per_cycle=1 atomics.uneven_slowdown=3"
    };

    /* One sector per request, and the hot fraction is capped at 0.1: 1 + 3 x sqrt(0.1). */
    assert_time_and_limiter(state, format_request_sketch(state, "{atomic: 4, addresses: 1}"),
                            options, REQUEST_COUNT * 32 * 1.9487 / 4, "sm-port");
}

static void atomics_on_distinct_addresses_run_at_the_chip_rate(void **state)
{
    /* Four sectors in each request. */
    const struct replay_options options = { .overrides = "atomics.sectors_per_ns=0.5" };

    assert_time_and_limiter(state, format_request_sketch(state, "atomic: 4"), options,
                            REQUEST_COUNT * 4 / 0.5, "atomics");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(stream_bandwidth_scales_with_sms_below_the_dram_limit),
        ARENA_TEST(the_dram_limit_is_independent_of_the_sm_count),
        ARENA_TEST(scaled_memory_bandwidth_is_proportional_to_the_sm_count),
        ARENA_TEST(a_strided_load_transfers_whole_sectors),
        ARENA_TEST(writes_and_mixed_traffic_have_their_own_efficiency),
        ARENA_TEST(every_l1_miss_uses_l2_bandwidth),
        ARENA_TEST(reads_and_writes_of_l2_overlap),
        ARENA_TEST(partially_written_sectors_are_read_from_dram),
        ARENA_TEST(a_second_launch_hits_the_sectors_that_the_first_filled),
        ARENA_TEST(atomics_do_not_complete_a_partially_written_sector),
        ARENA_TEST(a_store_occupies_l1_for_each_sector),
        ARENA_TEST(a_barrier_release_occupies_shared_memory),
        ARENA_TEST(barrier_arrival_throughput_can_be_the_limiter),
        ARENA_TEST(bytes_in_flight_bound_the_rate_by_littles_law),
        ARENA_TEST(bank_conflicts_occupy_shared_memory_for_every_wavefront),
        ARENA_TEST(atomics_on_one_address_serialize_at_any_sm_count),
        ARENA_TEST(atomics_on_few_addresses_occupy_the_port_longer),
        ARENA_TEST(atomics_on_distinct_addresses_run_at_the_chip_rate),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
