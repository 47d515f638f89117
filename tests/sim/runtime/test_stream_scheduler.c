/* Stream scheduling of launches and copies with given durations. */
#include "base/arithmetic.h"
#include "sim/runtime/stream_scheduler.h"
#include "tests/fixtures/replay.h"

/* Initializes the footprint of a kernel whose blocks take a quarter of an SM's warp slots each. */
#define WAVES(count) .wave_count = (count), .block_size = { 4, .fractions[CAPACITY_WARPS] = 0.25 }

static const struct card ZERO_COST_HOST = { .chip.sms = 4,
                                            .model.concurrency.contention_exponent = 3 };

struct test_node {
    enum node_kind kind;
    uint32_t stream_index;
    double duration_ns, host_ns;
    const struct resource_footprint *footprint;
    bool host_waits_for_previous, depends_on_previous;
    int32_t priority;
    uint32_t thread_index;
    int64_t host_before_wait_ns;
    bool is_programmatic, shares_call;
};

struct test_schedule {
    struct timeline_summary timeline;
    struct node_span spans[4];
};

#define SCHEDULE(card, ...)                                                                        \
    schedule_test_nodes(card, (const struct test_node[]){ __VA_ARGS__ },                           \
                        COUNT_OF(((const struct test_node[]){ __VA_ARGS__ })))

static struct test_schedule schedule_test_nodes(const struct card *card,
                                                const struct test_node *test_nodes, uint32_t count)
{
    struct test_schedule schedule;
    struct trace_node nodes[COUNT_OF(schedule.spans)];
    struct node_cost costs[COUNT_OF(schedule.spans)];
    uint32_t predecessors[COUNT_OF(schedule.spans)];

    for (uint32_t i = 0; i < count; i++) {
        predecessors[i] = i - 1;
        nodes[i] =
            (struct trace_node){ .kind = test_nodes[i].kind,
                                 .stream_index = test_nodes[i].stream_index,
                                 .host_wait_node_index = test_nodes[i].host_waits_for_previous
                                                             ? (int32_t)predecessors[i]
                                                             : NO_NODE,
                                 .dependencies = &predecessors[i],
                                 .dependency_count = test_nodes[i].depends_on_previous,
                                 .priority = test_nodes[i].priority,
                                 .host_thread_index = test_nodes[i].thread_index,
                                 .is_programmatic = test_nodes[i].is_programmatic,
                                 .shares_submit_call = test_nodes[i].shares_call,
                                 .host_ns = (int64_t)test_nodes[i].host_ns,
                                 .host_before_wait_ns = test_nodes[i].host_before_wait_ns };
        costs[i] = (struct node_cost){ .duration_ns = test_nodes[i].duration_ns,
                                       .host_ns = test_nodes[i].host_ns,
                                       .footprint = test_nodes[i].footprint };
    }
    schedule.timeline = schedule_nodes(&(struct trace){ .nodes = nodes, .node_count = count }, card,
                                       costs, schedule.spans);
    return schedule;
}

static void assert_span(struct node_span span, double start_ns, double end_ns)
{
    assert_near(span.start_ns, start_ns, 0.01);
    assert_near(span.end_ns, end_ns, 0.01);
}

static const struct card SLOW_HOST = {
    .chip.sms = 4,
    .dispatch.gap_ns = 10,
    .host = { .launch_call_ns = 40, .launch_latency_ns = 30, .sync_latency_ns = 20 },
};

static void a_long_kernel_hides_the_call_that_launches_the_next(void **)
{
    const struct test_schedule schedule =
        SCHEDULE(&SLOW_HOST, { .duration_ns = 1000 }, { .duration_ns = 500, .host_ns = 200 });

    assert_span(schedule.spans[0], 40 + 30, 1070);
    assert_span(schedule.spans[1], 1070 + 10, 1580);
    assert_near(schedule.timeline.total_ns, 1580, 0.01);
    assert_near(schedule.timeline.kernel_ns, 1500, 0.01);
}

static void short_kernels_are_limited_by_the_host_launch_rate(void **)
{
    assert_span(
        SCHEDULE(&SLOW_HOST, { .duration_ns = 5 }, { .duration_ns = 5 }, { .duration_ns = 5 })
            .spans[2],
        3 * 40 + 30, 155);
}

static void host_synchronization_exposes_every_launch_latency(void **)
{
    const struct test_schedule schedule =
        SCHEDULE(&SLOW_HOST, { .duration_ns = 1000 },
                 { .duration_ns = 500, .host_ns = 200, .host_waits_for_previous = true });

    assert_span(schedule.spans[1], 1070 + 20 + 200 + 40 + 30, 1860);
}

static void a_kernel_and_bidirectional_copies_overlap_in_separate_streams(void **)
{
    const struct test_schedule schedule = SCHEDULE(
        &ZERO_COST_HOST, { NODE_COPY_TO_DEVICE, 0, .duration_ns = 300 },
        { NODE_LAUNCH, 1, .duration_ns = 200 }, { NODE_COPY_TO_HOST, 2, .duration_ns = 100 },
        { NODE_COPY_TO_DEVICE, 3, .duration_ns = 50 });

    assert_span(schedule.spans[1], 0, 200);
    assert_span(schedule.spans[2], 0, 100);
    /* The first copy occupies the link in that direction. */
    assert_span(schedule.spans[3], 300, 350);
    assert_near(schedule.timeline.total_ns, 350, 0.01);
}

static void an_event_orders_two_streams(void **)
{
    const struct test_schedule schedule =
        SCHEDULE(&ZERO_COST_HOST, { NODE_COPY_TO_DEVICE, 0, .duration_ns = 300 },
                 { NODE_LAUNCH, 1, .duration_ns = 200, .depends_on_previous = true });

    assert_span(schedule.spans[1], 300, 500);
}

static struct test_schedule schedule_two_kernels(struct resource_footprint first,
                                                 struct resource_footprint second)
{
    return SCHEDULE(&ZERO_COST_HOST, { NODE_LAUNCH, 0, .duration_ns = 1000, .footprint = &first },
                    { NODE_LAUNCH, 1, .duration_ns = 1000, .footprint = &second });
}

static void co_resident_kernels_with_no_shared_resource_run_at_full_speed(void **)
{
    const struct resource_footprint half = { WAVES(0.5) };

    assert_span(schedule_two_kernels(half, half).spans[1], 0, 1000);
    assert_near(schedule_two_kernels(half, half).timeline.kernel_ns, 1000, 0.01);
}

static void a_kernel_starts_once_its_predecessor_has_no_pending_block(void **)
{
    const struct resource_footprint whole = { WAVES(1) };

    assert_span(schedule_two_kernels((struct resource_footprint){ WAVES(4) }, whole).spans[1], 1000,
                2000);
    /* The last of four waves starts at 750 and leaves half of the slots: 125 ns of work by its
     * end. */
    assert_span(schedule_two_kernels((struct resource_footprint){ WAVES(3.5) }, whole).spans[1],
                750, 1875);
}

static void concurrent_kernels_contend_for_a_shared_resource(void **)
{
    const struct resource_footprint stream = { WAVES(0.5), .utilizations[LIMITER_DRAM] = 1 };
    const struct resource_footprint light = { WAVES(0.5), .utilizations[LIMITER_DRAM] = 0.5 };

    /* (1 - 1 + 2^3)^(1/3) = 2, and (1 - 0.5^3 + 1)^(1/3) = 1.233106. */
    assert_span(schedule_two_kernels(stream, stream).spans[0], 0, 2000);
    assert_span(schedule_two_kernels(stream, stream).spans[1], 0, 2000);
    assert_span(schedule_two_kernels(light, light).spans[1], 0, 1233.106);
}

/* Blocks that take `warp_fraction` of an SM's warp slots, and keep its FP32 pipe busy alone. */
static struct resource_footprint make_compute_footprint(int block_count, double warp_fraction)
{
    const int blocks_per_sm = (int)(1 / warp_fraction);

    return (
        struct resource_footprint){ block_count / 4.0 / blocks_per_sm,
                                    { blocks_per_sm, .fractions[CAPACITY_WARPS] = warp_fraction },
                                    .utilizations[LIMITER_FP32] = 1 };
}

static void kernels_on_different_sms_do_not_contend_for_sm_resources(void **)
{
    const struct resource_footprint exclusive = make_compute_footprint(2, 1);
    const struct resource_footprint small = make_compute_footprint(2, 0.125);

    assert_span(schedule_two_kernels(exclusive, exclusive).spans[1], 0, 1000);
    assert_span(schedule_two_kernels(small, small).spans[1], 0, 1000);
}

static void one_shared_sm_slows_both_kernels(void **)
{
    /* The second kernel gets SM 3 and then SM 0: (1 - 1 + 2^3)^(1/3) = 2. */
    const struct test_schedule schedule =
        schedule_two_kernels(make_compute_footprint(3, 0.125), make_compute_footprint(2, 0.125));

    assert_span(schedule.spans[0], 0, 2000);
    assert_span(schedule.spans[1], 0, 2000);
}

static void blocks_go_to_the_sms_with_the_most_room_and_stay_there(void **)
{
    /* SMs 0 and 1 have room for 6 small blocks and the others for 8, so those get two each. */
    const struct test_schedule schedule =
        schedule_two_kernels(make_compute_footprint(2, 0.25), make_compute_footprint(4, 0.125));

    assert_span(schedule.spans[0], 0, 1000);
    assert_span(schedule.spans[1], 0, 2000);
}

static void a_block_needs_room_in_every_capacity_of_one_sm(void **)
{
    const struct resource_footprint half_of_the_warps = make_compute_footprint(4, 0.5);
    const struct resource_footprint all_shared_memory = {
        1, .block_size = { 1, { [CAPACITY_WARPS] = 0.5, [CAPACITY_SHARED] = 1 } }
    };

    /* Half of the card's warp slots are free, but no whole SM is. */
    assert_span(schedule_two_kernels(half_of_the_warps, make_compute_footprint(2, 1)).spans[1],
                1000, 2000);
    assert_span(schedule_two_kernels(all_shared_memory, half_of_the_warps).spans[1], 0, 1000);
    assert_span(schedule_two_kernels(all_shared_memory, all_shared_memory).spans[1], 1000, 2000);
}

static void kernels_on_different_sms_divide_dram_bandwidth(void **)
{
    struct resource_footprint light = make_compute_footprint(2, 1);
    struct resource_footprint heavy = light;

    /* The first kernel needs under half of the peak and gets it. The second runs at 0.75 for 1,000
     * ns, and then alone for 250. */
    light.utilizations[LIMITER_DRAM] = 0.25;
    heavy.utilizations[LIMITER_DRAM] = 1;
    assert_span(schedule_two_kernels(light, heavy).spans[0], 0, 1000);
    assert_span(schedule_two_kernels(light, heavy).spans[1], 0, 1250);
    assert_span(schedule_two_kernels(heavy, heavy).spans[1], 0, 2000);
}

static void two_grids_of_half_the_sms_take_as_long_as_one_on_an_h100(void **state)
{
    const char *kernel = "blocks: 66, threads: 1024, shared_bytes: 200 KiB, "
                         "body: [{repeat: 100000, body: [{fp32: 16, chains: 8}]}]";
    const ws_result one = REPLAY(state, arena_printf(*state, "{%s}", kernel), .card = "h100");
    const ws_result two = REPLAY(
        state, arena_printf(*state, "{%s}\n---\n{stream: 1, %s}", kernel, kernel), .card = "h100");

    /* Measured on an H100. */
    assert_near(two.total_us / one.total_us, 1.006, 0.01);
}

static const struct resource_footprint WHOLE_CARD = { WAVES(1) };

/* A kernel of 1,000 ns, and one of 100 ns that is ready at `ready_ns`. */
static struct test_schedule schedule_late_kernel(double wave_count, double late_wave_count,
                                                 double ready_ns, int32_t priority)
{
    return SCHEDULE(
        &ZERO_COST_HOST,
        { .duration_ns = 1000, .footprint = &(struct resource_footprint){ WAVES(wave_count) } },
        { .stream_index = 1,
          .duration_ns = 100,
          .host_ns = ready_ns,
          .priority = priority,
          .footprint = &(struct resource_footprint){ WAVES(late_wave_count) } });
}

static void a_high_priority_kernel_gets_block_slots_when_the_running_wave_ends(void **)
{
    /* Four waves of 250 ns. At 300 ns, the second wave is running. */
    assert_span(schedule_late_kernel(4, 1, 300, -1).spans[1], 500, 600);
    assert_span(schedule_late_kernel(4, 1, 300, -1).spans[0], 0, 1100);
    assert_span(schedule_late_kernel(4, 1, 500, -1).spans[1], 500, 600);
    assert_span(schedule_late_kernel(4, 1, 300, 0).spans[1], 1000, 1100);
    assert_span(schedule_late_kernel(4, 1, 300, 1).spans[1], 1000, 1100);
    /* The late kernel takes half of the slots for 100 ns, in which the first does 50 ns of work. */
    assert_span(schedule_late_kernel(4, 0.5, 300, -1).spans[0], 0, 1050);
}

static void running_blocks_are_not_preempted(void **)
{
    assert_span(schedule_late_kernel(1, 1, 300, -1).spans[0], 0, 1000);
    assert_span(schedule_late_kernel(1, 1, 300, -1).spans[1], 1000, 1100);
    assert_span(schedule_late_kernel(1, 1, 1000, -1).spans[0], 0, 1000);
    /* Half of the slots are free, so the late kernel runs at half speed. */
    assert_span(schedule_late_kernel(0.5, 1, 300, -1).spans[0], 0, 1000);
    assert_span(schedule_late_kernel(0.5, 1, 300, -1).spans[1], 300, 500);
}

static void priority_decides_between_kernels_that_are_ready_simultaneously(void **)
{
    assert_span(schedule_late_kernel(4, 1, 0, -1).spans[1], 0, 100);
    assert_span(schedule_late_kernel(4, 1, 0, -1).spans[0], 100, 1100);
}

static void queued_kernels_start_by_priority_and_then_in_fifo_order(void **)
{
    const struct test_schedule schedule =
        SCHEDULE(&ZERO_COST_HOST, { .duration_ns = 1000, .footprint = &WHOLE_CARD },
                 { .stream_index = 1,
                   .duration_ns = 100,
                   .host_ns = 10,
                   .footprint = &WHOLE_CARD,
                   .priority = -1 },
                 { .stream_index = 2,
                   .duration_ns = 100,
                   .host_ns = 10,
                   .footprint = &WHOLE_CARD,
                   .priority = -2 },
                 { .stream_index = 3,
                   .duration_ns = 100,
                   .host_ns = 10,
                   .footprint = &WHOLE_CARD,
                   .priority = -1 });

    assert_span(schedule.spans[2], 1000, 1100);
    assert_span(schedule.spans[1], 1100, 1200);
    assert_span(schedule.spans[3], 1200, 1300);
}

static void a_blocked_host_thread_does_not_delay_another(void **)
{
    const struct test_schedule schedule =
        SCHEDULE(&SLOW_HOST, { .duration_ns = 1000 },
                 { NODE_MEMSET, 1, .duration_ns = 5000, .host_ns = 100, .thread_index = 1 },
                 { .stream_index = 1,
                   .duration_ns = 10,
                   .host_waits_for_previous = true,
                   .thread_index = 1 },
                 { .duration_ns = 500, .host_ns = 200 });

    /* Thread 1 begins at 40, when the first call returns. */
    assert_span(schedule.spans[1], 40 + 100 + 40 + 30, 5210);
    assert_span(schedule.spans[2], 5210 + 20 + 40 + 30, 5310);
    assert_near(schedule.spans[3].call_ns, 40 + 200, 0.01);
    assert_span(schedule.spans[3], 1070 + 10, 1580);
    assert_near(schedule.timeline.total_ns, 5310, 0.01);
}

static void a_stream_keeps_its_order_across_threads(void **)
{
    const struct test_schedule schedule =
        SCHEDULE(&ZERO_COST_HOST, { .duration_ns = 100 },
                 { NODE_MEMSET, 1, .duration_ns = 500, .thread_index = 1 },
                 { .stream_index = 1,
                   .duration_ns = 10,
                   .host_ns = 200,
                   .host_waits_for_previous = true,
                   .thread_index = 1 },
                 { .stream_index = 1, .duration_ns = 50 });

    assert_near(schedule.spans[3].call_ns, 0, 0.01);
    assert_span(schedule.spans[3], 500 + 200 + 10, 760);
}

/* The first kernel runs from 40 + 30 = 70 to 1,070, and the host wakes at 1,090. */
static void host_work_before_a_wait_overlaps_the_kernel(void **)
{
    const struct test_node first = { .duration_ns = 1000 };
    struct test_node second = { .duration_ns = 100,
                                .host_ns = 500,
                                .host_waits_for_previous = true,
                                .host_before_wait_ns = 400 };

    /* 100 remain after the wait: 1,090 + 100 + 40 + 30. */
    assert_span(SCHEDULE(&SLOW_HOST, first, second).spans[1], 1260, 1360);
    /* Work that outlasts the kernel leaves nothing to wait for: 40 + 2,000 + 40 + 30. */
    second.host_ns = 2000;
    second.host_before_wait_ns = 1900;
    assert_span(SCHEDULE(&SLOW_HOST, first, second).spans[1], 2110, 2210);
}

static void a_programmatic_launch_starts_with_no_gap(void **)
{
    assert_span(SCHEDULE(&SLOW_HOST, { .duration_ns = 1000 }, { .duration_ns = 100 }).spans[1],
                1080, 1180);
    assert_span(SCHEDULE(&SLOW_HOST, { .duration_ns = 1000 },
                         { .duration_ns = 100, .is_programmatic = true })
                    .spans[1],
                1070, 1170);
}

/* The first kernel runs from 70 to 75. With its own API call, the second is ready at 40 + 40 +
 * 30. */
static void the_nodes_of_a_graph_cost_one_call(void **)
{
    assert_span(SCHEDULE(&SLOW_HOST, { .duration_ns = 5 }, { .duration_ns = 5 }).spans[1], 110,
                115);
    assert_span(
        SCHEDULE(&SLOW_HOST, { .duration_ns = 5 }, { .duration_ns = 5, .shares_call = true })
            .spans[1],
        85, 90);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(host_work_before_a_wait_overlaps_the_kernel),
        cmocka_unit_test(a_programmatic_launch_starts_with_no_gap),
        cmocka_unit_test(the_nodes_of_a_graph_cost_one_call),
        cmocka_unit_test(a_long_kernel_hides_the_call_that_launches_the_next),
        cmocka_unit_test(short_kernels_are_limited_by_the_host_launch_rate),
        cmocka_unit_test(host_synchronization_exposes_every_launch_latency),
        cmocka_unit_test(a_kernel_and_bidirectional_copies_overlap_in_separate_streams),
        cmocka_unit_test(an_event_orders_two_streams),
        cmocka_unit_test(co_resident_kernels_with_no_shared_resource_run_at_full_speed),
        cmocka_unit_test(a_kernel_starts_once_its_predecessor_has_no_pending_block),
        cmocka_unit_test(concurrent_kernels_contend_for_a_shared_resource),
        cmocka_unit_test(kernels_on_different_sms_do_not_contend_for_sm_resources),
        cmocka_unit_test(one_shared_sm_slows_both_kernels),
        cmocka_unit_test(blocks_go_to_the_sms_with_the_most_room_and_stay_there),
        cmocka_unit_test(a_block_needs_room_in_every_capacity_of_one_sm),
        cmocka_unit_test(kernels_on_different_sms_divide_dram_bandwidth),
        ARENA_TEST(two_grids_of_half_the_sms_take_as_long_as_one_on_an_h100),
        cmocka_unit_test(a_high_priority_kernel_gets_block_slots_when_the_running_wave_ends),
        cmocka_unit_test(running_blocks_are_not_preempted),
        cmocka_unit_test(priority_decides_between_kernels_that_are_ready_simultaneously),
        cmocka_unit_test(queued_kernels_start_by_priority_and_then_in_fifo_order),
        cmocka_unit_test(a_blocked_host_thread_does_not_delay_another),
        cmocka_unit_test(a_stream_keeps_its_order_across_threads),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
