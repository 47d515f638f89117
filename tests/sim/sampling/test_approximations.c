/* The formula of each approximation, their order, and which of them a result reports. */
#include <math.h>

#include "sim/sampling/approximations.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"

#define BIT(name) (1U << APPROXIMATION_##name)

/* With a simulated count of 1,000 cycles. */
static void assert_applied(struct approximation_terms terms, uint32_t enabled_mask, double cycles,
                           uint32_t applied_mask)
{
    for (int row = 0; row < APPROXIMATION_COUNT; row++)
        terms.is_enabled[row] = enabled_mask >> row & 1;

    const struct approximated_cycles result = apply_approximations(&terms, 1000);
    assert_near(result.cycles, cycles, 1e-9);
    assert_int_equal(result.applied_mask, applied_mask);
}

static const struct approximation_terms TERMS = {
    .waves = { .steady_cycles = 600, .steady_block_count = 3, .skipped_block_count = 10 },
    .loops = { .short_run_cycles = 400, .added_work = 300, .skipped_work = 2000 },
    .fluid = { .grid_cycles = 8000, .residual_cycles = 50, .sample_cycles = 900 },
    .kept_fraction = 0.25,
    .prefix = { .total_work = 600, .simulated_work = 200, .makespan_work = 500, .block_work = 100 },
    .bounds = { .longest_block_cycles = 1300,
                .chip_cycles = 1200,
                .barrier_cycles = 1400,
                .sm_cycles = 1100 },
    .locks = { .sections_per_lock = 5, .wave_count = 1, .hold_cycles = 30 },
    .refit = { .whole_rounds_work = 300,
               .round_work = 50,
               .last_round_count = 2,
               .block_work = 100,
               .last_round_cycles = INFINITY },
    .measured_launch = { .cycles = 700, .wave_count = 3, .captured_wave_count = 2 },
};

static void each_row_follows_its_formula(void **)
{
    static const double expected_cycles[APPROXIMATION_COUNT] = {
        [APPROXIMATION_WAVE_EXTRAPOLATION] = 3000,    /* 1,000 + 600 / 3 x 10 */
        [APPROXIMATION_LOOP_EXTRAPOLATION] = 5000,    /* 1,000 + (1,000 - 400) / 300 x 2,000 */
        [APPROXIMATION_FLUID_MODEL] = 8150,           /* 1,000 + 8,000 + 50 - 900 */
        [APPROXIMATION_INSTRUCTION_THINNING] = 4000,  /* 1,000 / 0.25 */
        [APPROXIMATION_PREFIX_EXTRAPOLATION] = 15000, /* 1,000 x 3 x 5 */
        [APPROXIMATION_LONGEST_BLOCK_BOUND] = 1300,   [APPROXIMATION_CHIP_THROUGHPUT_BOUND] = 1200,
        [APPROXIMATION_BARRIER_BOUND] = 1400,         [APPROXIMATION_SM_THROUGHPUT_BOUND] = 1100,
        [APPROXIMATION_CRITICAL_SECTIONS] = 1120, /* 1,000 + 4 x 30 */
        [APPROXIMATION_REFIT_ROUNDS] = 4000,      /* 1,000 x (300 + 2 x 50) / 100 */
        [APPROXIMATION_MEASURED_TIME] = 1050,     /* 700 x 3 / 2 */
    };

    assert_applied(TERMS, 0, 1000, 0);
    for (int row = 0; row < APPROXIMATION_SM_SAMPLING; row++)
        assert_applied(TERMS, 1U << row, expected_cycles[row], 1U << row);
    assert_applied((struct approximation_terms){ .implicit_mask = BIT(SM_SAMPLING) }, 0, 1000,
                   BIT(SM_SAMPLING));
}

static void rows_apply_in_list_order(void **)
{
    const uint32_t mask =
        BIT(WAVE_EXTRAPOLATION) | BIT(LOOP_EXTRAPOLATION) | BIT(CRITICAL_SECTIONS);

    /* 3,000, then 3,000 + (3,000 - 400) / 300 x 2,000, then + 120. Loops first would give 7,120. */
    assert_applied(TERMS, mask, 3000 + 2600 * 2000 / 300.0 + 120, mask);
}

static void a_row_that_does_not_change_the_count_is_not_reported(void **)
{
    const uint32_t bounds = BIT(LONGEST_BLOCK_BOUND) | BIT(CHIP_THROUGHPUT_BOUND) |
                            BIT(BARRIER_BOUND) | BIT(SM_THROUGHPUT_BOUND);

    /* 1,300 already exceeds 1,200, and 1,400 exceeds 1,100. */
    assert_applied(TERMS, bounds, 1400, BIT(LONGEST_BLOCK_BOUND) | BIT(BARRIER_BOUND));
    assert_applied((struct approximation_terms){ .kept_fraction = 1 }, BIT(INSTRUCTION_THINNING),
                   1000, 0);
}

static void a_refit_reports_the_rows_of_a_last_round_that_it_uses(void **)
{
    struct approximation_terms terms = TERMS;

    terms.refit.last_round_mask = BIT(LOOP_EXTRAPOLATION);
    terms.refit.last_round_cycles = 600;
    assert_applied(terms, BIT(REFIT_ROUNDS), 3000 + 600,
                   BIT(REFIT_ROUNDS) | BIT(LOOP_EXTRAPOLATION));
    terms.refit.last_round_cycles = 1600;
    assert_applied(terms, BIT(REFIT_ROUNDS), 3000 + 1000, BIT(REFIT_ROUNDS));
}

static void a_measured_time_discards_the_earlier_rows(void **)
{
    assert_applied(TERMS, BIT(WAVE_EXTRAPOLATION) | BIT(MEASURED_TIME), 1050, BIT(MEASURED_TIME));
}

static void the_public_names_are_in_bit_order(void **)
{
    static const char *const names[] = { "wave-extrapolation",
                                         "loop-extrapolation",
                                         "fluid-model",
                                         "instruction-thinning",
                                         "prefix-extrapolation",
                                         "longest-block-bound",
                                         "chip-throughput-bound",
                                         "barrier-bound",
                                         "sm-throughput-bound",
                                         "critical-sections",
                                         "refit-rounds",
                                         "measured-time",
                                         "sm-sampling" };
    const int count = sizeof names / sizeof *names;

    for (int bit = 0; bit < count; bit++) {
        assert_string_equal(ws_approximation_get_name(bit), names[bit]);
        assert_non_null(ws_approximation_describe(bit));
    }
    assert_null(ws_approximation_get_name(-1));
    assert_null(ws_approximation_get_name(count));
    assert_null(ws_approximation_describe(-1));
    assert_null(ws_approximation_describe(count));
}

static void a_result_has_the_union_of_its_launches(void **state)
{
    /* On 4 SMs at 10 ns per instruction: 2 waves of 100 instructions, 1,000 such waves, and one
     * wave of 1,000,000 instructions. Only the first is within its budget. One block of the
     * last exceeds it, so one SM represents all. */
    const char *text = "{blocks: 8, threads: 32, body: [fp32: 100]}\n---\n"
                       "{blocks: 4000, threads: 32, body: [fp32: 100]}\n---\n"
                       "{blocks: 4, threads: 32, body: [{repeat: 1000000, body: [fp32: 1]}]}\n";
    const uint32_t masks[] = { 0, BIT(WAVE_EXTRAPOLATION),
                               BIT(LOOP_EXTRAPOLATION) | BIT(SM_SAMPLING) };
    const double times_us[] = { 2, 1000, 10000 };

    for (int exact = 0; exact < 2; exact++) {
        const ws_result result = REPLAY(state, text, .is_exact = exact);

        for (int i = 0; i < 3; i++) {
            assert_near(result.launches[i].kernel_us, times_us[i], 0.01);
            assert_int_equal(result.launches[i].approximation_mask, exact ? 0 : masks[i]);
        }
        assert_int_equal(result.approximation_mask, exact ? 0 : masks[1] | masks[2]);
    }
}

static void a_refit_is_reported_with_exact_too(void **state)
{
    const char *text =
        "blocks: 12\nthreads: 32\nsized_for_sms: 12\nbody: [{repeat: 10, body: [fp32: 200]}]\n";
    /* 120 iterations of 2 us on 4 SMs. */
    const ws_result result = REPLAY(state, text, .refits_grid = true, .is_exact = true);

    assert_near(result.kernel_us, 60, 1e-6);
    assert_int_equal(result.approximation_mask, BIT(REFIT_ROUNDS));
    assert_int_equal(REPLAY(state, text, .is_exact = true).approximation_mask, 0);
}

static void a_timing_only_launch_reports_its_measured_time(void **state)
{
    ws_trace *handle = open_sketch(*state, format_kernel_sketch(state, 4000, 32, "fp32: 100"));
    struct trace *trace = (struct trace *)handle;

    trace->device = &(struct device_properties){
        .name = "Round", .architecture = 10, .sm_count = 4, .granted_sm_count = 4
    };
    trace->launches->is_timing_only = true;
    trace->launches->measured_ns = 50000;

    /* Half of the SMs take twice the waves. */
    const ws_result result = replay_trace(*state, handle, (struct replay_options){ .sm_count = 2 });
    assert_near(result.kernel_us, 100, 1e-6);
    assert_int_equal(result.approximation_mask, BIT(MEASURED_TIME));
    ws_trace_free(handle);
}

static void an_irregular_grid_of_many_waves_reports_the_fluid_model(void **state)
{
    ws_trace *trace = open_input("mandelbrot");
    const struct replay_options options = { .card = "h100", .sm_count = 8, .is_blind = true };

    assert_true(replay_trace(*state, trace, options).approximation_mask & BIT(FLUID_MODEL));
    ws_trace_free(trace);
}

static void sampling_within_the_simulation_is_reported(void **state)
{
    ws_trace *trace = open_input("triangles");
    const struct replay_options options = { .card = "h100", .sm_count = 16, .is_blind = true };
    const uint32_t expected = BIT(INSTRUCTION_THINNING) | BIT(SM_SAMPLING);

    assert_int_equal(replay_trace(*state, trace, options).approximation_mask & expected, expected);
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_follows_its_formula),
        cmocka_unit_test(rows_apply_in_list_order),
        cmocka_unit_test(a_row_that_does_not_change_the_count_is_not_reported),
        cmocka_unit_test(a_refit_reports_the_rows_of_a_last_round_that_it_uses),
        cmocka_unit_test(a_measured_time_discards_the_earlier_rows),
        cmocka_unit_test(the_public_names_are_in_bit_order),
        ARENA_TEST(a_result_has_the_union_of_its_launches),
        ARENA_TEST(a_refit_is_reported_with_exact_too),
        ARENA_TEST(a_timing_only_launch_reports_its_measured_time),
        ARENA_TEST(an_irregular_grid_of_many_waves_reports_the_fluid_model),
        ARENA_TEST(sampling_within_the_simulation_is_reported),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
