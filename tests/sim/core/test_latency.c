/* Load latency on an idle card. */
#include "tests/fixtures/replay.h"

/* One thread follows 10,000 pointers, each in another line. */
static const char *format_pointer_chase_sketch(void **state, const char *footprint)
{
    return format_kernel_sketch(state, 1, 1,
                                arena_printf(*state,
                                             "{repeat: 10000, body: [{load: 4, dependent: true, "
                                             "stride: 128, footprint: %s}]}",
                                             footprint));
}

static void a_pointer_chase_has_the_latency_of_the_level_that_holds_its_footprint(void **state)
{
    /* The first traversal comes from DRAM. 100 lines fit in L1, 2,000 fit in L2, and 4 MiB fit in
     * neither. */
    assert_kernel_time(state, format_pointer_chase_sketch(state, "12800"), 100 * 500 + 9900 * 30,
                       3470, .sm_count = 1);
    assert_kernel_time(state, format_pointer_chase_sketch(state, "256000"), 2000 * 500 + 8000 * 200,
                       26000, .sm_count = 1);
    assert_kernel_time(state, format_pointer_chase_sketch(state, "4 MiB"), 10000 * 500, 0,
                       .sm_count = 1);
    assert_string_equal(
        REPLAY(state, format_pointer_chase_sketch(state, "4 MiB"), .sm_count = 1).limiter,
        "memory-latency");
}

static void blocks_that_read_the_same_data_all_wait_for_dram(void **state)
{
    /* One of the four SMs fetches each of 1,000 lines, and the others wait for that miss. */
    const char *body = "{repeat: 1000, body: [{load: 4, dependent: true, footprint: 128000}]}";

    assert_kernel_time(state, format_kernel_sketch(state, 4, 32, body), 1000 * 500, 5000);
}

static void with_no_caches_every_load_goes_to_dram(void **state)
{
    assert_kernel_time(state, format_pointer_chase_sketch(state, "12800"), 10000 * 500, 0,
                       .overrides = "l1.bytes=0 l2.bytes=0");
}

static void dram_is_no_faster_at_a_faster_clock(void **state)
{
    assert_kernel_time(state, format_pointer_chase_sketch(state, "4 MiB"), 10000 * 500, 0,
                       .overrides = "sm.clock_mhz=2000");
}

static void adjacent_loads_are_in_flight_together(void **state)
{
    /* The fourth issues in cycle 3, and the arithmetic waits for it. */
    assert_kernel_time(
        state, format_kernel_sketch(state, 1, 32, "load: 4, load: 4, load: 4, load: 4, fp32: 1"),
        3 + 500 + 10, 0, .sm_count = 1);
}

static void each_bank_conflict_wavefront_adds_a_cycle(void **state)
{
    for (int ways = 1; ways <= 32; ways *= 2) {
        const char *body = arena_printf(
            *state, "{repeat: 100, body: [{shared_load: 4, dependent: true, stride: %d}]}",
            4 * ways);

        assert_kernel_time(state, format_kernel_sketch(state, 1, 32, body), 100 * (20 + ways - 1),
                           0, .sm_count = 1);
    }
}

static void a_kernel_hits_in_l2_on_the_lines_of_the_previous_kernel(void **state)
{
    /* 1,000 lines, each once: too many for L1 to matter, and an eighth of L2. */
    const char *reader = format_kernel_sketch(
        state, 1, 32, "{repeat: 1000, body: [{load: 4, dependent: true, array: data}]}");
    const char *other = format_kernel_sketch(state, 64, 1024, "load: 16");
    const ws_result result = REPLAY(
        state, arena_printf(*state, "%s---\n%s---\n%s---\n%s", reader, reader, other, reader),
        .sm_count = 1);

    assert_int_equal(result.launches[0].cycles, 1000 * 500);
    assert_int_equal(result.launches[1].cycles, 1000 * 200);
    /* The intervening kernel reads as many bytes as L2 holds. */
    assert_int_equal(result.launches[3].cycles, 1000 * 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_pointer_chase_has_the_latency_of_the_level_that_holds_its_footprint),
        ARENA_TEST(blocks_that_read_the_same_data_all_wait_for_dram),
        ARENA_TEST(with_no_caches_every_load_goes_to_dram),
        ARENA_TEST(dram_is_no_faster_at_a_faster_clock),
        ARENA_TEST(adjacent_loads_are_in_flight_together),
        ARENA_TEST(each_bank_conflict_wavefront_adds_a_cycle),
        ARENA_TEST(a_kernel_hits_in_l2_on_the_lines_of_the_previous_kernel),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
