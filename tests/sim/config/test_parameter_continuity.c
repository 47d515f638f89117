/* A small change of a card parameter makes a small change in the result. */
#include <math.h>

#include "base/arithmetic.h"
#include "sim/config/parameter_table.h"
#include "tests/fixtures/replay.h"

/* Simulated events fall on whole cycles, so a perturbation can reorder them. That changes the
 * time of a short sample by about 1%. */
#define TOLERANCE_FRACTION 0.02
#define PERTURBATION 1e-6

/* Returns the kernel time with parameter `index` multiplied by `factor`, or NAN if the card rejects
 * that value. */
static double simulate_perturbed_us(struct arena *arena, const ws_trace *trace,
                                    const ws_card *original, size_t index, double factor)
{
    ws_card *card = ws_card_copy(original);
    ws_parameter parameter;
    ws_error err;
    double us = NAN;

    assert_true(ws_card_parameter(card, index, &parameter));
    if (ws_card_set(card, card_params[index].key,
                    arena_printf(arena, "%.17g", factor * strtod(parameter.value, nullptr)),
                    nullptr)) {
        ws_result *result =
            require_non_null(ws_run(&(ws_question){ trace, card, .blind = true }, &err), &err);

        us = result->kernel_us;
        ws_result_free(result);
    }
    ws_card_free(card);
    return us;
}

/* Appends a line to `failures` for each parameter in which the kernel time is discontinuous. */
static const char *check_continuity(struct arena *arena, const char *input, const char *card_name,
                                    const char *failures)
{
    const struct replay_options options = { .card = card_name, .is_blind = true };
    ws_trace *trace = open_input(input);
    ws_card *card = open_card(arena, options);
    const double expected_us = replay_trace(arena, trace, options).kernel_us;

    for (size_t index = 0; index < card_param_count; index++) {
        for (int sign = -1; card_params[index].type == PARAM_DOUBLE && sign <= 1; sign += 2) {
            const double us =
                simulate_perturbed_us(arena, trace, card, index, 1 + sign * PERTURBATION);

            if (fabs(us / expected_us - 1) > TOLERANCE_FRACTION)
                failures = arena_printf(
                    arena, "%s\n%s on the %s: %g us becomes %g with %s x (1 %+g)", failures, input,
                    card_name, expected_us, us, card_params[index].key, sign * PERTURBATION);
        }
    }
    ws_card_free(card);
    ws_trace_free(trace);
    return failures;
}

static void kernel_time_is_continuous_in_every_real_parameter(void **state)
{
    static const struct {
        const char *input, *card;
    } cases[] = { { "nbody", "h100" },
                  { "matmul-wmma", "h100" },
                  { "gather", "h100" },
                  { "matmul", "v100" },
                  { "stream", "k620" } };
    const char *failures = "";

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        failures = check_continuity(*state, cases[i].input, cases[i].card, failures);
    if (*failures)
        fail_msg("%s", failures);
}

static double simulate_h100_us(void **state, const ws_trace *trace, const char *overrides)
{
    return replay_trace(*state, trace,
                        (struct replay_options){ "h100", overrides, .is_blind = true })
        .kernel_us;
}

static void a_longer_arithmetic_latency_is_never_faster(void **state)
{
    ws_trace *trace = open_input("nbody");
    double previous_us = 0;

    for (int cycles = 2; cycles <= 8; cycles++) {
        const double us =
            simulate_h100_us(state, trace, arena_printf(*state, "fp32.latency_cycles=%d", cycles));

        assert_true(us >= previous_us * (1 - TOLERANCE_FRACTION));
        previous_us = us;
    }
    ws_trace_free(trace);
}

static void a_small_l1_is_as_fast_as_none(void **state)
{
    ws_trace *trace = open_input("gather");
    const double uncached_us = simulate_h100_us(state, trace, "l1.holds_shared=0 l1.bytes=0");

    for (int bytes = 128; bytes <= 65536; bytes *= 8)
        assert_true(simulate_h100_us(state, trace,
                                     arena_printf(*state, "l1.holds_shared=0 l1.bytes=%d",
                                                  bytes)) <= 1.03 * uncached_us);
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(kernel_time_is_continuous_in_every_real_parameter),
        ARENA_TEST(a_longer_arithmetic_latency_is_never_faster),
        ARENA_TEST(a_small_l1_is_as_fast_as_none),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
