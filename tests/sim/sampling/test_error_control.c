/* The size of the last sample follows the estimated error. */
#include "analysis/batch.h"
#include "api/handles.h"
#include "tests/fixtures/replay.h"

struct sampled_run {
    double kernel_ns, simulated_instruction_count;
};

static const void *record_instruction_count(void *context,
                                            [[maybe_unused]] const struct kernel_instance *instance,
                                            [[maybe_unused]] const struct launch_misses *misses,
                                            const struct kernel_stats *stats)
{
    *(double *)context = stats->instruction_count;
    return nullptr;
}

static struct sampled_run simulate_with_limits(void **state, const char *sketch, double tolerance,
                                               double max_budget)
{
    ws_trace *trace = open_sketch(*state, sketch);
    ws_card *handle = open_card(*state, (struct replay_options){ .card = "h100" });
    struct card card = *import_card_handle(handle);
    struct sampled_run run = {};

    card.model.sampling.check_budget = 0;
    card.model.sampling.tolerance = tolerance;
    card.model.sampling.max_budget = max_budget;

    const struct simulation_request request = {
        .trace = import_trace_handle(trace),
        .card = &card,
        .observer = { record_instruction_count, .context = &run.simulated_instruction_count }
    };
    struct sweep *sweep = sweep_run(&request, 1, &(struct sweep_options){ .job_count = 1 });
    assert_null(sweep->results->error_message);
    run.kernel_ns = sweep->results->kernel_ns;
    sweep_free(sweep);
    ws_card_free(handle);
    ws_trace_free(trace);
    return run;
}

/* One wave of 400 x 8 warps x 100 loads = 320,000 instructions. */
static const char *format_memory_bound_sketch(void **state)
{
    return format_kernel_sketch(state, 400, 256,
                                "{repeat: 100, body: [{load: 4, footprint: 4 MiB}]}");
}

static void a_saturated_pipe_needs_only_the_first_sample(void **state)
{
    const char *sketch = format_kernel_sketch(state, 100000, 256, "{fp64: 200, chains: 8}");

    assert_near(simulate_with_limits(state, sketch, 0.01, 1e7).simulated_instruction_count,
                simulate_with_limits(state, sketch, 1, 1e7).simulated_instruction_count, 0);
}

static void a_launch_that_waits_for_memory_gets_a_larger_sample(void **state)
{
    const char *sketch = format_memory_bound_sketch(state);

    assert_true(simulate_with_limits(state, sketch, 0.01, 1e7).simulated_instruction_count >=
                3 * simulate_with_limits(state, sketch, 1, 1e7).simulated_instruction_count);
}

static void a_tolerance_of_zero_ends_with_the_exact_result(void **state)
{
    const char *sketch = format_memory_bound_sketch(state);
    const struct sampled_run run = simulate_with_limits(state, sketch, 0, 1e8);

    assert_near(run.simulated_instruction_count, 320000, 0);
    assert_near(run.kernel_ns,
                1000 * REPLAY(state, sketch, .card = "h100", .is_exact = true).kernel_us, 1e-6);
}

static void no_sample_exceeds_the_budget(void **state)
{
    /* A load costs 1 + sampling.event_cost = 6, so 600,000 pays for 100,000 of them. */
    assert_true(simulate_with_limits(state, format_memory_bound_sketch(state), 0, 6e5)
                    .simulated_instruction_count <= 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_saturated_pipe_needs_only_the_first_sample),
        ARENA_TEST(a_launch_that_waits_for_memory_gets_a_larger_sample),
        ARENA_TEST(a_tolerance_of_zero_ends_with_the_exact_result),
        ARENA_TEST(no_sample_exceeds_the_budget),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
