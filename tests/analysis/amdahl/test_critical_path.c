/* On a card where an API call takes 10 ns, and all other fixed costs are 0. */
#include "analysis/amdahl/critical_path.h"
#include "base/arithmetic.h"
#include "tests/support.h"

struct node_spec {
    enum node_kind kind;
    uint32_t stream_index;
    double duration_ns, host_ns;
    bool waits_for_previous;
    bool is_skipped;
};

static struct critical_path compute_path(struct arena *arena, const struct node_spec *specs,
                                         uint32_t count)
{
    static const struct resource_footprint quarter = {
        .wave_count = 0.25, .block_size = { 1, .fractions[CAPACITY_WARPS] = 1 }
    };
    const struct card card = { .chip.sms = 4, .host.launch_call_ns = 10 };
    const struct trace trace = { .nodes = ARENA_NEW(arena, struct trace_node, count),
                                 .node_count = count };
    struct node_cost *costs = ARENA_NEW(arena, struct node_cost, count);

    for (uint32_t i = 0; i < count; i++) {
        const struct node_spec *spec = &specs[i];

        trace.nodes[i] =
            (struct trace_node){ .kind = spec->kind,
                                 .stream_index = spec->stream_index,
                                 .host_wait_node_index =
                                     spec->waits_for_previous ? (int32_t)i - 1 : NO_NODE };
        costs[i] = (struct node_cost){ .duration_ns = spec->duration_ns,
                                       .host_ns = spec->host_ns,
                                       .footprint = &quarter,
                                       .is_skipped = spec->is_skipped };
    }
    return critical_path_compute(&trace, &card, costs);
}

static void assert_parts(const struct critical_path *path, double kernel_ns, double copy_ns,
                         double host_ns, double launch_cost_ns)
{
    assert_near(path->part_ns[PART_KERNELS], kernel_ns, 0.01);
    assert_near(path->part_ns[PART_COPIES], copy_ns, 0.01);
    assert_near(path->part_ns[PART_HOST], host_ns, 0.01);
    assert_near(path->part_ns[PART_LAUNCH_COST], launch_cost_ns, 0.01);
}

static void sequential_nodes_are_all_on_the_critical_path(void **state)
{
    const struct node_spec specs[] = {
        { NODE_COPY_TO_DEVICE, .duration_ns = 200 },
        { NODE_LAUNCH, .duration_ns = 1000, .host_ns = 300, .waits_for_previous = true },
        { NODE_COPY_TO_HOST, .duration_ns = 100, .waits_for_previous = true }
    };
    const struct critical_path path = compute_path(*state, specs, COUNT_OF(specs));

    assert_parts(&path, 1000, 200 + 100, 300, 3 * 10);
    assert_near(path.zero_kernel_ns, 300 + 300 + 30, 0.01);
}

static void overlapped_host_time_bounds_the_zero_kernel_time(void **state)
{
    /* The host works from 10 to 610 and calls until 620, while the first kernel runs to 1,010. */
    const struct node_spec specs[] = { { NODE_LAUNCH, .duration_ns = 1000 },
                                       { NODE_LAUNCH, .duration_ns = 1000, .host_ns = 600 } };
    const struct critical_path path = compute_path(*state, specs, COUNT_OF(specs));

    assert_parts(&path, 2000, 0, 0, 10);
    assert_near(path.zero_kernel_ns, 620, 0.01);
    assert_near(path.total_host_ns, 600, 0);
}

static void a_kernel_overlapped_by_a_copy_is_not_critical(void **state)
{
    const struct node_spec specs[] = { { NODE_COPY_TO_DEVICE, .duration_ns = 5000 },
                                       { NODE_LAUNCH, .stream_index = 1, .duration_ns = 1000 } };
    const struct critical_path path = compute_path(*state, specs, COUNT_OF(specs));

    assert_parts(&path, 0, 5000, 0, 10);
}

static void of_two_equal_paths_one_counts(void **state)
{
    /* Both end at 1,020. Faster kernels alone would gain nothing, and launch cost is 10 or 20. */
    const struct node_spec specs[] = { { NODE_COPY_TO_DEVICE, .duration_ns = 1010 },
                                       { NODE_LAUNCH, .stream_index = 1, .duration_ns = 1000 } };
    const struct critical_path path = compute_path(*state, specs, COUNT_OF(specs));

    assert_parts(&path, 0, 1000, 0, 20);
}

static void host_time_outside_the_selected_launches_does_not_count(void **state)
{
    const struct node_spec specs[] = { { NODE_LAUNCH, .host_ns = 7, .is_skipped = true },
                                       { NODE_LAUNCH, .duration_ns = 100, .host_ns = 50 },
                                       { NODE_LAUNCH, .duration_ns = 100, .host_ns = 30,
                                         .waits_for_previous = true },
                                       { NODE_LAUNCH, .host_ns = 900, .is_skipped = true } };
    const struct critical_path path = compute_path(*state, specs, COUNT_OF(specs));

    assert_parts(&path, 200, 0, 30, 20);
    assert_near(path.total_host_ns, 30, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(sequential_nodes_are_all_on_the_critical_path),
        ARENA_TEST(overlapped_host_time_bounds_the_zero_kernel_time),
        ARENA_TEST(a_kernel_overlapped_by_a_copy_is_not_critical),
        ARENA_TEST(of_two_equal_paths_one_counts),
        ARENA_TEST(host_time_outside_the_selected_launches_does_not_count),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
