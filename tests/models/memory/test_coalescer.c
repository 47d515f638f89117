#include "tests/fixtures/requests.h"

static struct card make_card(enum coalescing rule)
{
    return (struct card){ .shared.banks = 32,
                          .l1 = { .coalescing = rule, .cycles_per_line = 1 },
                          .model.l1 = { .tag_round_tolerance = 0.1, .max_regular_lines = 16 } };
}

static struct request_cost compute_load_cost(enum coalescing rule, uint8_t bytes,
                                             struct warp_request request)
{
    const struct card card = make_card(rule);

    return coalescer_compute_cost(&card,
                                  &(struct instruction){ .op = OP_LOAD, .bytes_per_lane = bytes },
                                  SPACE_GLOBAL, &request);
}

static void assert_traffic(struct request_cost cost, double line_count, double bytes)
{
    assert_near(cost.line_count, line_count, 0);
    assert_near(cost.bytes, bytes, 0);
}

static struct warp_request make_reversed_request(void)
{
    return make_strided_request(124, -4U);
}

static void a_warp_transfers_the_sectors_that_it_accesses(void **)
{
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(0, 4)), 1, 128);
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, make_reversed_request()), 1, 128);
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(0, 0)), 1, 32);
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 16, make_strided_request(0, 16)), 4, 512);
    /* Bytes 4 to 131 reach a fifth sector, in the next line. */
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(4, 4)), 2, 160);
    /* Every other sector of 2,048 bytes. */
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(0, 64)), 16, 1024);
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(0, 256)), 32, 1024);
}

static void inactive_lanes_transfer_no_bytes(void **)
{
    assert_traffic(
        compute_load_cost(COALESCE_SECTORS, 4, apply_lane_mask(make_strided_request(0, 4), 0xff)),
        1, 32);
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4,
                                     apply_lane_mask(make_strided_request(0, 256), 0x80000001)),
                   2, 64);
}

static void a_repeated_line_is_counted_once(void **)
{
    struct warp_request request = make_strided_request(0, 0);

    for (int lane = 0; lane < WARP_LANES; lane++)
        request.offsets[lane] = (lane * 2 + 1) % 3 * LINE_BYTES;
    assert_traffic(compute_load_cost(COALESCE_SECTORS, 4, request), 3, 96);
}

static void a_line_is_partial_if_the_lanes_leave_gaps_in_its_sectors(void **)
{
    assert_near(
        compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(0, 4)).partial_line_count, 0,
        0);
    assert_near(
        compute_load_cost(COALESCE_SECTORS, 4, make_strided_request(0, 8)).partial_line_count, 2,
        0);
}

/* These two follow the examples of the CUDA Programming Guide for capability 1.x. */
static void strict_coalescing_requires_aligned_sequential_half_warps(void **)
{
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 4, make_strided_request(0, 4)), 2,
                   128);
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 4,
                                     apply_lane_mask(make_strided_request(0, 4), 0xfff7fffe)),
                   2, 128);
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 16, make_strided_request(0, 16)), 4,
                   512);

    /* Otherwise each lane takes 32 bytes by itself. */
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 4, make_strided_request(4, 4)), 32,
                   1024);
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 4, make_reversed_request()), 32,
                   1024);
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 4, make_strided_request(0, 0)), 32,
                   1024);
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_STRICT, 2, make_strided_request(0, 2)), 32,
                   1024);
}

static void a_segment_is_halved_while_it_covers_the_lanes(void **)
{
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_SEGMENTS, 4, make_reversed_request()), 2,
                   128);
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_SEGMENTS, 4, make_strided_request(0, 0)), 2,
                   64);
    /* Bytes 4 to 67 need a whole segment; 68 to 127 need 64 bytes, and 128 to 131 need 32. */
    assert_traffic(compute_load_cost(COALESCE_HALF_WARP_SEGMENTS, 4, make_strided_request(4, 4)), 3,
                   128 + 64 + 32);
}

static struct request_cost compute_cost_with_four_tag_banks(struct warp_request request)
{
    struct card card = make_card(COALESCE_SECTORS);

    card.l1.cycles_per_line = 0.25;
    return coalescer_compute_cost(
        &card, &(struct instruction){ .op = OP_LOAD, .bytes_per_lane = 4 }, SPACE_GLOBAL, &request);
}

static void scattered_lines_conflict_in_the_tag_banks(void **)
{
    struct warp_request scattered = apply_lane_mask(make_strided_request(0, 512), 0xffff);

    /* Seven adjacent lines take two rounds of four; sixteen at a constant stride take four. */
    assert_near(compute_cost_with_four_tag_banks(make_strided_request(0, 28)).tag_lookup_count, 8,
                0);
    assert_near(compute_cost_with_four_tag_banks(scattered).tag_lookup_count, 16, 0);
    /* The fullest of 4 banks gets 16 / 4 + sqrt(16 / 4) = 6, in which time 24 could be done. */
    scattered.offsets[5] += 4;
    assert_near(compute_cost_with_four_tag_banks(scattered).tag_lookup_count, 24, 0);
}

static void conflicts_in_tags_and_in_data_add_up_over_many_lines(void **)
{
    /* Rows of 1,000 words map to 4 banks, so 8 wavefronts; the tags take 8 + sqrt(8) rounds. */
    assert_near(compute_cost_with_four_tag_banks(make_strided_request(0, 4000)).wavefront_count,
                13.46, 0.01);
    /* No request takes more wavefronts than it has lanes. */
    assert_near(compute_cost_with_four_tag_banks(make_strided_request(0, 4096)).wavefront_count, 32,
                0);
}

static double compute_tag_cycles(double cycles_per_line, double bytes_per_cycle,
                                 struct warp_request request)
{
    const struct instruction instruction = { .op = OP_LOAD, .bytes_per_lane = 4 };
    struct card card = make_card(COALESCE_SECTORS);

    card.l1.cycles_per_line = cycles_per_line;
    card.l1.bytes_per_cycle = bytes_per_cycle;
    return cycles_per_line *
           coalescer_compute_cost(&card, &instruction, SPACE_GLOBAL, &request).tag_lookup_count;
}

static void a_tag_lookup_round_takes_as_long_as_a_data_wavefront(void **)
{
    /* One line is one round at any rate. Three whole banks at 0.4 would make it 1.2 cycles. */
    assert_near(compute_tag_cycles(0.4, 128, make_strided_request(0, 4)), 1, 1e-9);
    assert_near(compute_tag_cycles(0.125, 256, make_strided_request(0, 4)), 0.5, 1e-9);
    /* Four adjacent lines still take one round if the measured rate is 1% below four per cycle. */
    assert_near(compute_tag_cycles(0.2525, 128, make_strided_request(0, 16)), 1.01, 1e-9);
}

static void a_profile_costs_the_weighted_mean_of_its_requests(void **)
{
    const struct card card = make_card(COALESCE_SECTORS);
    const struct instruction instruction = { .op = OP_LOAD, .bytes_per_lane = 4 };
    struct warp_request requests[] = { make_strided_request(0, 4), make_strided_request(0, 128),
                                       apply_lane_mask(make_strided_request(0, 4), 1) };
    const struct memory_profile profile = { .space = SPACE_GLOBAL,
                                            .requests = requests,
                                            .request_count = 3 };

    requests[0].weight = 3;
    requests[2].weight = 4;
    /* Whole warps: (3 x 128 + 1,024) / 4. All: (3 x 128 + 1,024 + 4 x 32) / 8. */
    assert_near(coalescer_compute_mean_cost(&card, &instruction, &profile, 0).bytes, 352, 0);
    assert_near(
        coalescer_compute_mean_cost(&card, &instruction, &profile, get_lane_bucket(1)).bytes, 32,
        0);
    assert_near(coalescer_compute_mean_cost(&card, &instruction, &profile, ANY_LANE_BUCKET).bytes,
                192, 0);
    /* None has four lanes. */
    assert_near(
        coalescer_compute_mean_cost(&card, &instruction, &profile, get_lane_bucket(0xf)).bytes, 192,
        0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_warp_transfers_the_sectors_that_it_accesses),
        cmocka_unit_test(inactive_lanes_transfer_no_bytes),
        cmocka_unit_test(a_repeated_line_is_counted_once),
        cmocka_unit_test(a_line_is_partial_if_the_lanes_leave_gaps_in_its_sectors),
        cmocka_unit_test(strict_coalescing_requires_aligned_sequential_half_warps),
        cmocka_unit_test(a_segment_is_halved_while_it_covers_the_lanes),
        cmocka_unit_test(scattered_lines_conflict_in_the_tag_banks),
        cmocka_unit_test(conflicts_in_tags_and_in_data_add_up_over_many_lines),
        cmocka_unit_test(a_tag_lookup_round_takes_as_long_as_a_data_wavefront),
        cmocka_unit_test(a_profile_costs_the_weighted_mean_of_its_requests),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
