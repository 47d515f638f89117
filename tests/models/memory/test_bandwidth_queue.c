#include "models/memory/bandwidth_queue.h"
#include "tests/support.h"

/* The queueing delay is measured at the middle of the request's work, from the end of its epoch. */

static void work_that_fits_in_its_epoch_does_not_wait(void **)
{
    struct bandwidth_queue queue = {};

    assert_near(bandwidth_queue_enqueue(&queue, 0, EPOCH_CYCLES / 2.0, 0), 0, 0);
    assert_near(bandwidth_queue_enqueue(&queue, 0, EPOCH_CYCLES / 2.0, 0), 0, 0);
    assert_near(bandwidth_queue_enqueue(&queue, 0, 10, 0), 5, 0);
}

static void queueing_delay_falls_by_one_cycle_per_cycle(void **)
{
    const int64_t later = 3L * EPOCH_CYCLES;
    struct bandwidth_queue queue = {};

    bandwidth_queue_enqueue(&queue, 0, 10000, 0);
    /* The first request runs to 10,000 and this one to 10,100. */
    assert_near(bandwidth_queue_enqueue(&queue, later, 100, 0), 10050 - (later + EPOCH_CYCLES), 0);
}

static void idle_cycles_add_no_later_capacity(void **)
{
    const int64_t later = 1000L * EPOCH_CYCLES;
    struct bandwidth_queue queue = {};

    bandwidth_queue_enqueue(&queue, 0, 10, 0);
    assert_near(bandwidth_queue_enqueue(&queue, later, 2000, 0), 1000 - EPOCH_CYCLES, 0);
    assert_near(queue.free_cycle, later + 2000, 0);
}

/* Returns the steady-state delay when each epoch's work is `utilisation` of the capacity. */
static double compute_steady_delay(double utilisation)
{
    struct bandwidth_queue queue = { .idle_cycles = 500, .loaded_cycles = 40 };
    double queueing_cycles = 0;

    for (int64_t epoch = 0; epoch < 5000; epoch++)
        queueing_cycles =
            bandwidth_queue_enqueue(&queue, epoch * EPOCH_CYCLES, utilisation * EPOCH_CYCLES, 0);
    return bandwidth_queue_get_delay(&queue, queueing_cycles);
}

static void latency_rises_with_utilisation_below_saturation(void **)
{
    /* 40 x u / (1 - u) */
    assert_near(compute_steady_delay(0.2), 10, 0.01);
    assert_near(compute_steady_delay(0.5), 40, 0.01);
    assert_near(compute_steady_delay(0.9), 360, 0.01);
}

static void delay_is_the_max_of_queueing_and_load_delay(void **)
{
    const struct bandwidth_queue queue = { .load_cycles = 40 };

    assert_near(bandwidth_queue_get_delay(&queue, 30), 40, 0);
    assert_near(bandwidth_queue_get_delay(&queue, 50), 50, 0);
}

static void load_delay_decays_when_requests_stop(void **)
{
    struct bandwidth_queue queue = { .idle_cycles = 500, .loaded_cycles = 40 };

    bandwidth_queue_enqueue(&queue, 0, 500, 0);
    bandwidth_queue_enter_epoch(&queue, EPOCH_CYCLES);
    /* 500 in flight: u = 500 / (500 + d) and d = 40 u / (1 - u), so d x d = 20,000. */
    assert_near(bandwidth_queue_get_delay(&queue, 0), 141.42, 0.01);
    bandwidth_queue_enter_epoch(&queue, 1000L * EPOCH_CYCLES);
    assert_near(bandwidth_queue_get_delay(&queue, 0), 0, 0.01);
}

static void unsimulated_work_arrives_gradually_and_completely(void **)
{
    struct bandwidth_queue immediate = {};
    struct bandwidth_queue spread = { .spread_cycles = 4 * EPOCH_CYCLES };

    bandwidth_queue_enqueue(&immediate, 0, 1000, 80000);
    assert_near(immediate.free_cycle, 81000, 0);

    /* A quarter of the remaining work arrives in each epoch. */
    bandwidth_queue_enqueue(&spread, 0, 1000, 80000);
    assert_near(spread.free_cycle, 1000, 0);
    bandwidth_queue_enter_epoch(&spread, EPOCH_CYCLES);
    assert_near(spread.free_cycle, 21000, 0);
    bandwidth_queue_enter_epoch(&spread, 100L * EPOCH_CYCLES);
    assert_near(spread.free_cycle, 81000, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_that_fits_in_its_epoch_does_not_wait),
        cmocka_unit_test(queueing_delay_falls_by_one_cycle_per_cycle),
        cmocka_unit_test(idle_cycles_add_no_later_capacity),
        cmocka_unit_test(latency_rises_with_utilisation_below_saturation),
        cmocka_unit_test(delay_is_the_max_of_queueing_and_load_delay),
        cmocka_unit_test(load_delay_decays_when_requests_stop),
        cmocka_unit_test(unsimulated_work_arrives_gradually_and_completely),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
