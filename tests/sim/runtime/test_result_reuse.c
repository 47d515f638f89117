/* Work that is shared or skipped for speed must not change a result. */
#include <string.h>

#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"

static ws_question open_example(const char *name)
{
    ws_error err;
    ws_question question = { .trace = require_non_null(ws_trace_open(name, &err), &err) };

    question.card = require_non_null(ws_card_of_trace(question.trace, &err), &err);
    return question;
}

static void close_example(const ws_question *question)
{
    ws_card_free((ws_card *)question->card);
    ws_trace_free((ws_trace *)question->trace);
}

static ws_result *run_question(const ws_question *question)
{
    ws_error err;

    return require_non_null(ws_run(question, &err), &err);
}

/* These programs have launches that leave SMs idle. Two points differ only in their memory. */
static void a_sweep_point_equals_a_separate_run([[maybe_unused]] void **state)
{
    static const char *const names[] = { "one-block", "wavefront", "decode", "pointer-chase" };
    static const int sm_counts[] = { 8, 9, 64, 131, 132, 200, 200, 264 };
    enum { SCALED_INDEX = 6 };

    for (size_t k = 0; k < COUNT_OF(names); k++) {
        const ws_question example = open_example(names[k]);
        ws_question questions[COUNT_OF(sm_counts)];

        for (size_t i = 0; i < COUNT_OF(questions); i++) {
            questions[i] = example;
            questions[i].blind = true;
            questions[i].sms = sm_counts[i];
            questions[i].scale_memory = i == SCALED_INDEX;
        }

        ws_sweep *sweep =
            ws_sweep_run(questions, COUNT_OF(questions), &(ws_sweep_options){ .jobs = 1 });
        for (size_t i = 0; i < COUNT_OF(questions); i++) {
            ws_result *result = run_question(&questions[i]);

            assert_near(sweep->results[i].kernel_us, result->kernel_us, 0);
            ws_result_free(result);
        }
        ws_sweep_free(sweep);
        close_example(&example);
    }
}

/* Anchoring simulates only the selected launches of a trace with one stream. */
static void a_selected_launch_has_its_time_in_the_whole_program([[maybe_unused]] void **state)
{
    ws_question question = open_example("prefill");
    size_t selected_count = 0;

    question.sms = 48;

    ws_result *whole = run_question(&question);
    question.range = whole->launches[whole->launch_count - 1].range;

    ws_result *selection = run_question(&question);
    assert_true(selection->anchored);
    assert_in_range(selection->launch_count, 1, whole->launch_count - 1);
    for (size_t i = 0; i < whole->launch_count; i++)
        if (strstr(whole->launches[i].range, question.range))
            assert_near(selection->launches[selected_count++].kernel_us,
                        whole->launches[i].kernel_us, 1e-6);
    assert_int_equal(selected_count, selection->launch_count);
    ws_result_free(selection);
    ws_result_free(whole);
    close_example(&question);
}

/* The variants differ in one input each. The first pass fills the cache, and the second reads it.
 */
static void a_shared_cache_changes_no_result(void **state)
{
    const ws_question example = open_example("stream");
    const ws_question other_example = open_example("transpose");
    ws_card *slow_card =
        open_card(*state, (struct replay_options){ "h100", .overrides = "dram.gbytes_per_s=1000" });
    const ws_question variants[] = {
        example,
        other_example,
        { example.trace, .card = slow_card },
        { example.trace, example.card, .blind = true },
        { example.trace, example.card, .sms = 20 },
        { example.trace, example.card, .sms = 20, .scale_memory = true },
        { example.trace, example.card, .blocks = 100 },
        { example.trace, example.card, .blocks = 2000 },
        { example.trace, example.card, .blocks = 2000, .blind = true, .exact = true },
    };
    ws_question cached_variants[COUNT_OF(variants)];
    ws_sweep *expected = ws_sweep_run(variants, COUNT_OF(variants), nullptr);
    ws_cache *cache = ws_cache_new();

    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        cached_variants[i] = variants[i];
        cached_variants[i].cache = cache;
    }
    for (int pass = 0; pass < 2; pass++) {
        ws_sweep *sweep =
            ws_sweep_run(cached_variants, COUNT_OF(variants), &(ws_sweep_options){ .jobs = 4 });

        for (size_t i = 0; i < COUNT_OF(variants); i++) {
            assert_null(sweep->results[i].failure);
            assert_near(sweep->results[i].kernel_us, expected->results[i].kernel_us, 0);
        }
        ws_sweep_free(sweep);
    }
    ws_cache_free(cache);
    ws_sweep_free(expected);
    ws_card_free(slow_card);
    close_example(&other_example);
    close_example(&example);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_point_equals_a_separate_run),
        cmocka_unit_test(a_selected_launch_has_its_time_in_the_whole_program),
        ARENA_TEST(a_shared_cache_changes_no_result),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
