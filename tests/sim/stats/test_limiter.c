#include "sim/stats/limiter.h"
#include "tests/support.h"

static const struct card CARD = { .model.limiter = { .busy_fraction = 0.7,
                                                     .issue_discount = 0.75,
                                                     .saturated_fraction = 0.95,
                                                     .near_fraction = 0.9 } };

/* The launch takes 1,000 cycles, and its dominant stall reason is memory. */
static enum limiter find_limiter_for_demand(double l2_cycles, double tensor_cycles)
{
    const struct resource_demand demand = { .busy_cycles = { [LIMITER_L2] = l2_cycles,
                                                             [LIMITER_TENSOR] = tensor_cycles } };
    const struct kernel_stats stats = { .cycles = 1000, .stall_cycles[STALL_MEMORY] = 1 };

    return find_limiter(&CARD, &demand, &stats);
}

static void a_pipe_nearly_as_busy_as_a_chip_resource_is_the_limiter(void **)
{
    assert_int_equal(find_limiter_for_demand(900, 820), LIMITER_TENSOR); /* 0.9 x 900 = 810 */
    assert_int_equal(find_limiter_for_demand(900, 800), LIMITER_L2);
    assert_int_equal(find_limiter_for_demand(710, 690), LIMITER_TENSOR);
    assert_int_equal(find_limiter_for_demand(690, 680), LIMITER_MEMORY_LATENCY);
}

static void a_saturated_chip_resource_is_the_limiter(void **)
{
    assert_int_equal(find_limiter_for_demand(960, 950), LIMITER_L2);
}

static void a_resource_that_is_busy_in_the_anchored_time_replaces_a_stall_reason(void **)
{
    const struct resource_demand demand = { .busy_cycles[LIMITER_TENSOR] = 740 };

    /* The threshold is 70%: 740 / 1,000 = 74%, and 740 / 1,100 = 67%. */
    assert_int_equal(revise_anchored_limiter(&CARD, LIMITER_ALU_LATENCY, &demand, 1000),
                     LIMITER_TENSOR);
    assert_int_equal(revise_anchored_limiter(&CARD, LIMITER_ALU_LATENCY, &demand, 1100),
                     LIMITER_ALU_LATENCY);
    assert_int_equal(revise_anchored_limiter(&CARD, LIMITER_NOT_SIMULATED, &demand, 1000),
                     LIMITER_NOT_SIMULATED);
}

static void arithmetic_and_memory_queue_stalls_count_together(void **)
{
    const struct resource_demand demand = { .busy_cycles[LIMITER_TENSOR] = 530 };
    /* 150 + 150 > 200 */
    const struct kernel_stats stats = {
        .cycles = 1000,
        .stall_cycles = { [STALL_DEPENDENCY] = 200, [STALL_PIPE] = 150, [STALL_MEMORY_QUEUE] = 150 }
    };

    assert_int_equal(find_limiter(&CARD, &demand, &stats), LIMITER_TENSOR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_nearly_as_busy_as_a_chip_resource_is_the_limiter),
        cmocka_unit_test(a_saturated_chip_resource_is_the_limiter),
        cmocka_unit_test(arithmetic_and_memory_queue_stalls_count_together),
        cmocka_unit_test(a_resource_that_is_busy_in_the_anchored_time_replaces_a_stall_reason),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
