/* A measurement is compared only if its timer is CUPTI, and is simulated at its measured clock. */
#include "tests/cli_support.h"
#include "validate/measure/measurements.h"

/* One block of 10,000 dependent instructions of 10 cycles each, with a measured time of 100 us. */
static struct process_result run_validate(void **state, const char *timer, int clock_mhz)
{
    const char *sketch = write_temp_file(
        *state, "chain.yaml", "blocks: 1\nthreads: 32\nbody: [{repeat: 1000, body: [fp32: 10]}]\n");
    const char *times = write_temp_file(
        *state, "times.csv",
        arena_printf(*state,
                     "workload,card,size,requested_sms,granted_sms,observed_sms,card_sms,sm_ids,"
                     "command,timer,driver_version,clock_khz,launches,blocks,shapes,kernel_ns,"
                     "total_ns\nchain,Round,-1,4,4,4,0,,,%s,0,%d000,1,1,%lld,100000,\n",
                     timer, clock_mhz, (long long)hash_launch_shape(1, 32)));

    return WARPSTEP(state, "validate", sketch, "--db", times, "--card", "tests/round_card.yaml",
                    "--tolerance", "200%", "--format", "csv");
}

static void the_simulation_uses_the_measured_clock(void **state)
{
    for (int mhz = 500; mhz <= 2000; mhz *= 4) {
        const struct csv_table csv =
            csv_read(*state, get_output(run_validate(state, "cupti", mhz)));

        assert_near(csv_get_number(&csv, 0, "clock_mhz"), mhz, 0);
        assert_near(csv_get_number(&csv, 0, "blind_us"), 100000.0 / mhz, 1);
    }
}

static void event_times_are_not_compared_with_kernel_times(void **state)
{
    assert_refused(run_validate(state, "events", 1000), 1, "timer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(the_simulation_uses_the_measured_clock),
        ARENA_TEST(event_times_are_not_compared_with_kernel_times),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
