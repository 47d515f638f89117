/* A cycle is a nanosecond. DRAM has a latency of 500 ns and transfers 1,000 bytes per ns. */
#include "analysis/corun/memory_demand.h"
#include "tests/support.h"

static const struct card card = {
    .sm.clock_mhz = 1000,
    .l2 = { .bytes = 1 << 20, .latency_cycles = 200, .gbytes_per_s = 1e9 },
    .dram = { .latency_ns = 500, .gbytes_per_s = 1000 },
    .model.corun = { .max_to_mean_delay = 2, .max_phase_samples = 64, .contended_speed = 0.9 },
};

/* A phase with no memory demand, whose time is independent of latency. */
static struct corun_phase make_compute_phase(double time)
{
    struct corun_phase phase = { .duration_ns = 1000,
                                 .in_flight_bytes = { 1e9, 1e9 },
                                 .clock_fraction = 1 };

    for (int queue = 0; queue < CONTENTION_QUEUE_COUNT; queue++)
        for (int probe = 0; probe < PROBE_COUNT; probe++)
            phase.probe_times[queue][probe] = time;
    return phase;
}

/* A phase whose time is proportional to DRAM latency. */
static struct corun_phase make_pointer_chase_phase(void)
{
    struct corun_phase phase = make_compute_phase(1);

    for (int probe = 0; probe < PROBE_COUNT; probe++)
        phase.probe_times[LIMITER_DRAM][probe] = probe_latency_ratios[probe];
    return phase;
}

/* Bulk copies that saturate DRAM for `utilisation` of their time. The 25 SMs keep 2,500 ns of DRAM
 * work in flight, so the maximum delay is 2,000 ns and the mean 1,000. */
static struct corun_phase make_stream_phase(double utilisation)
{
    struct corun_phase phase = make_compute_phase(0.1);

    phase.utilisation[LIMITER_DRAM] = utilisation;
    phase.in_flight_bytes[LIMITER_DRAM] = 100000;
    phase.bulk_fraction = 1;
    return phase;
}

static double compute_speed(struct corun_phase own, struct corun_phase other)
{
    contention_solve(&card, (const struct corun_program[]){ { 25, &own, 1 }, { 25, &other, 1 } });
    return own.relative_speed;
}

static void a_load_has_the_mean_delay_and_a_bulk_copy_the_max(void **)
{
    struct corun_phase copies = make_pointer_chase_phase();

    copies.bulk_fraction = 1;
    assert_near(compute_speed(make_pointer_chase_phase(), make_stream_phase(1)), 500.0 / 1500,
                1e-6);
    assert_near(compute_speed(copies, make_stream_phase(1)), 500.0 / 2500, 1e-6);
}

static void a_pipeline_that_drains_does_not_shorten_the_queue(void **)
{
    struct corun_phase draining = make_stream_phase(1);

    for (int probe = 0; probe < PROBE_COUNT; probe++)
        draining.probe_times[LIMITER_DRAM][probe] = 0.25 * probe_latency_ratios[probe];
    assert_near(compute_speed(make_pointer_chase_phase(), draining), 500.0 / 1500, 1e-6);
}

static void writes_raise_the_ratio_of_max_to_mean_delay(void **)
{
    struct corun_phase copies = make_pointer_chase_phase();
    struct corun_phase mixed = make_stream_phase(1);

    copies.bulk_fraction = 1;
    /* Twice the work in flight makes the maximum delay 4,500 ns. With half of the work in writes,
     * the maximum is four times the mean. */
    mixed.in_flight_bytes[LIMITER_DRAM] *= 2;
    mixed.write_fraction = 0.5;
    assert_near(compute_speed(copies, mixed), 500.0 / 5000, 1e-6);
    assert_near(compute_speed(make_pointer_chase_phase(), mixed), 500.0 / (500 + 1125), 1e-6);
    /* Only writes give the same delay as only reads. */
    mixed.write_fraction = 1;
    assert_near(compute_speed(make_pointer_chase_phase(), mixed), 500.0 / (500 + 2250), 1e-6);
}

static void loads_and_stores_each_have_their_bytes_in_flight(void **)
{
    assert_near(compute_mixed_in_flight_bytes(60, 90, 0), 60, 1e-9);
    /* 60 bytes of loads bring 20 of stores with them, and 90 of stores 30 of loads. */
    assert_near(compute_mixed_in_flight_bytes(60, 90, 0.25), 80, 1e-9);
    assert_near(compute_mixed_in_flight_bytes(60, 90, 0.75), 120, 1e-9);
    assert_near(compute_mixed_in_flight_bytes(60, 90, 1), 90, 1e-9);
}

static void a_slowed_pipeline_has_the_same_total_demand(void **)
{
    struct corun_phase own = make_stream_phase(1);
    struct corun_phase draining = make_stream_phase(1);

    for (int probe = 0; probe < PROBE_COUNT; probe++)
        draining.probe_times[LIMITER_DRAM][probe] = probe_latency_ratios[probe] / 4 - 0.25;
    /* Together they keep 5,000 ns in flight, and each is active for twice its isolated time. The
     * draining phase takes 10 / 4 - 0.25 = 2.25 times as long, so it is idle for a ninth of its
     * time. */
    assert_near(compute_speed(own, draining), 8.0 / 9 / 2 + 1.0 / 9, 1e-6);
}

static void idle_intervals_cause_no_contention(void **)
{
    struct corun_phase pausing = make_stream_phase(1);

    /* A third of its speed for 3/4 of the time, and all of it for the rest. */
    assert_near(compute_speed(make_pointer_chase_phase(), make_stream_phase(0.75)), 0.75 / 3 + 0.25,
                1e-6);
    pausing.gaps_ns = pausing.duration_ns;
    assert_near(compute_speed(make_pointer_chase_phase(), pausing), 0.5 / 3 + 0.5, 1e-6);
}

static void tensor_work_lowers_the_clock_of_both_sides(void **)
{
    struct corun_phase mma_phase = make_compute_phase(1);

    mma_phase.clock_fraction = 0.9;
    mma_phase.clock_droop = 0.05;
    assert_near(compute_speed(make_compute_phase(1), mma_phase), 0.9 * 0.95, 1e-9);
    assert_near(compute_speed(mma_phase, make_compute_phase(1)), 1, 1e-9);
    /* The isolated time already has the lower clock, so only the other phase's droop is added. */
    assert_near(compute_speed(mma_phase, mma_phase), 0.95, 1e-9);
    /* DRAM has a clock of its own. */
    assert_near(compute_speed(make_stream_phase(1), mma_phase), 1, 1e-6);
}

static void tiles_are_read_again_if_l2_cannot_hold_a_wave(void **)
{
    /* 16 blocks fetch 3,200 / 4 = 800 bytes: 100 per wave, of which 600 in total are re-reads. */
    struct bulk_loads loads = {
        .bytes = 3200, .missed_bytes = 200, .concurrent_block_count = 16, .wave_count = 8
    };

    assert_near(compute_bulk_reread_bytes(loads, 100), 0, 0);
    assert_near(compute_bulk_reread_bytes(loads, 25), 450, 1e-9);
    assert_near(compute_bulk_reread_bytes(loads, 0), 600, 1e-9);
    loads.wave_count = 1;
    assert_near(compute_bulk_reread_bytes(loads, 0), 0, 0);
    /* A stream has no reuse. */
    assert_near(compute_bulk_reread_bytes((struct bulk_loads){ 3200, 3200, 16, 8 }, 0), 0, 0);
}

static void a_lower_clock_sets_no_memory_limiter(void **)
{
    struct corun_phase own = make_pointer_chase_phase();
    struct corun_phase other = make_compute_phase(1);
    const struct corun_program programs[] = { { 25, &own, 1 }, { 25, &other, 1 } };

    other.clock_fraction = 0.5;
    contention_solve(&card, programs);
    assert_int_equal(own.limiter, LIMITER_COUNT);
    other = make_stream_phase(1);
    contention_solve(&card, programs);
    assert_int_equal(own.limiter, LIMITER_DRAM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_has_the_mean_delay_and_a_bulk_copy_the_max),
        cmocka_unit_test(a_pipeline_that_drains_does_not_shorten_the_queue),
        cmocka_unit_test(writes_raise_the_ratio_of_max_to_mean_delay),
        cmocka_unit_test(loads_and_stores_each_have_their_bytes_in_flight),
        cmocka_unit_test(a_slowed_pipeline_has_the_same_total_demand),
        cmocka_unit_test(idle_intervals_cause_no_contention),
        cmocka_unit_test(tensor_work_lowers_the_clock_of_both_sides),
        cmocka_unit_test(a_lower_clock_sets_no_memory_limiter),
        cmocka_unit_test(tiles_are_read_again_if_l2_cannot_hold_a_wave),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
