/* Thread safety, optional errors and ownership, as warpstep.h documents them. .ci/run also runs
 * this file under ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <warpstep/explain.h>
#include <warpstep/scaling.h>
#include <warpstep/timeline.h>

#include "tests/support.h"

enum { THREAD_COUNT = 4, SWEEP_POINT_COUNT = 3 };

struct api_results {
    double run_us, changed_card_us, sweep_us[SWEEP_POINT_COUNT], explain_us, speedup, goal_us,
        max_speedup, reread_us;
    size_t slice_count, card_count, example_count, point_count;
    char error_message[sizeof(ws_error)];
};

/* All threads share the trace, the card and `path`. */
struct caller_thread {
    ws_question request;
    const char *path;
    pthread_t thread;
    struct api_results results;
    ws_error err;
    bool has_succeeded;
};

static bool simulate_kernel_us(const ws_question *request, double *us, ws_error *err)
{
    ws_result *result = ws_run(request, err);

    *us = result ? result->kernel_us : 0;
    ws_result_free(result);
    return *us > 0;
}

static bool run_and_sweep_requests(struct caller_thread *caller)
{
    ws_card *copy = ws_card_copy(caller->request.card);
    ws_question changed = caller->request;
    ws_question requests[SWEEP_POINT_COUNT];

    for (int i = 0; i < SWEEP_POINT_COUNT; i++) {
        requests[i] = caller->request;
        requests[i].sms = 1 + i;
    }

    ws_sweep *sweep = ws_sweep_run(requests, SWEEP_POINT_COUNT, &(ws_sweep_options){ .jobs = 2 });
    for (int i = 0; i < SWEEP_POINT_COUNT; i++)
        caller->results.sweep_us[i] = sweep->results[i].kernel_us;
    ws_sweep_free(sweep);

    changed.card = copy;
    const bool ok = simulate_kernel_us(&caller->request, &caller->results.run_us, &caller->err) &&
                    ws_card_set(copy, "sm.clock_mhz", "500", &caller->err) &&
                    simulate_kernel_us(&changed, &caller->results.changed_card_us, &caller->err);
    ws_card_free(copy);
    return ok;
}

static bool run_analyses(struct caller_thread *caller)
{
    const ws_question *request = &caller->request;
    ws_error *err = &caller->err;
    ws_card *other = ws_card_open("h200", err);
    ws_attribution *attribution = other ? ws_attribute(request, other, nullptr, err) : nullptr;
    ws_explanation *explanation = ws_explain(request, nullptr, err);
    ws_fit *fit = ws_fit_run(request, &(ws_fit_goal){ .within_pct = 10 }, nullptr, err);
    ws_amdahl *amdahl = ws_amdahl_run(request, nullptr, err);
    ws_timeline *timeline = ws_timeline_run(request, err);
    const bool ok = attribution && explanation && fit && amdahl && timeline;

    if (ok) {
        caller->results.speedup = attribution->speedup;
        caller->results.explain_us = explanation->whole.kernel_us;
        caller->results.goal_us = fit->goal_us;
        caller->results.max_speedup = amdahl->asked->ceiling;
        caller->results.slice_count = timeline->count;
    }
    ws_timeline_free(timeline);
    ws_amdahl_free(amdahl);
    ws_fit_free(fit);
    ws_explanation_free(explanation);
    ws_attribution_free(attribution);
    ws_card_free(other);
    return ok;
}

static bool call_file_functions(struct caller_thread *caller)
{
    ws_error *err = &caller->err;
    ws_question reread = caller->request;
    ws_trace *trace =
        ws_trace_save(reread.trace, caller->path, err) ? ws_trace_open(caller->path, err) : nullptr;
    ws_trace *sketch = ws_trace_open("stairs", err);
    ws_strings *cards = ws_card_names(err);
    ws_strings *examples = ws_examples(err);
    ws_validation *validation = ws_validate(&(ws_validate_options){ .name = "one-block" }, err);

    reread.trace = trace;
    const bool ok = trace && sketch && cards && examples && validation &&
                    simulate_kernel_us(&reread, &caller->results.reread_us, err) &&
                    !ws_card_open("no such card", err);
    if (ok) {
        caller->results.card_count = cards->count;
        caller->results.example_count = examples->count;
        caller->results.point_count = validation->point_count;
        (void)snprintf(caller->results.error_message, sizeof err->message, "%s", err->message);
    }
    ws_validation_free(validation);
    ws_strings_free(examples);
    ws_strings_free(cards);
    ws_trace_free(sketch);
    ws_trace_free(trace);
    return ok;
}

static void *call_all_functions(void *argument)
{
    struct caller_thread *caller = argument;

    caller->has_succeeded =
        call_file_functions(caller) && run_and_sweep_requests(caller) && run_analyses(caller);
    return nullptr;
}

static void threads_that_share_a_trace_and_a_card_get_single_threaded_results(void **state)
{
    ws_trace *trace = ws_trace_open("histogram", nullptr);
    ws_card *card = ws_card_of_trace(trace, nullptr);
    struct caller_thread reference_caller = { .request = { .trace = trace, .card = card, .sms = 8 },
                                              .path = get_temp_path(*state, "saved.wst") };
    struct caller_thread callers[THREAD_COUNT];

    assert_true(trace && card);
    /* The threads run before the reference call, so that they race on any lazy initialization. */
    for (int i = 0; i < THREAD_COUNT; i++) {
        callers[i] = reference_caller;
        assert_int_equal(
            pthread_create(&callers[i].thread, nullptr, call_all_functions, &callers[i]), 0);
    }
    for (int i = 0; i < THREAD_COUNT; i++)
        pthread_join(callers[i].thread, nullptr);
    call_all_functions(&reference_caller);

    for (int i = 0; i < THREAD_COUNT; i++) {
        if (!callers[i].has_succeeded)
            fail_msg("%s", callers[i].err.message);
        assert_memory_equal(&callers[i].results, &reference_caller.results,
                            sizeof reference_caller.results);
    }
    /* The lower clock affects only the simulation that uses the copied card. */
    assert_true(reference_caller.results.changed_card_us > reference_caller.results.run_us);
    assert_near(reference_caller.results.reread_us, reference_caller.results.run_us, 0);
    ws_card_free(card);
    ws_trace_free(trace);
}

static void the_error_parameter_may_be_null(void **state)
{
    ws_trace *trace = ws_trace_open("stairs", nullptr);
    ws_card *card = ws_card_of_trace(nullptr, nullptr);
    const ws_question impossible = { .trace = trace, .card = card, .sms = WS_MAX_SMS + 1 };

    assert_true(trace && card);
    assert_null(ws_trace_open(get_temp_path(*state, "absent.wst"), nullptr));
    assert_false(ws_card_set(card, "no.such_key", "1", nullptr));
    assert_null(ws_run(&impossible, nullptr));
    assert_null(ws_explain(&impossible, nullptr, nullptr));
    assert_null(ws_attribute(&impossible, card, nullptr, nullptr));
    assert_null(ws_fit_run(&impossible, &(ws_fit_goal){ .within_pct = 10 }, nullptr, nullptr));
    assert_null(ws_amdahl_run(&impossible, nullptr, nullptr));
    assert_null(ws_timeline_run(&impossible, nullptr));
    ws_card_free(card);
    ws_trace_free(trace);
}

static void a_copy_of_a_card_outlives_the_original(void **)
{
    ws_card *card = ws_card_open("8800gtx", nullptr);
    ws_card *copy = ws_card_copy(card);

    assert_true(ws_card_set(card, "chip.sms", "8", nullptr));
    ws_card_free(card);
    assert_string_equal(ws_card_describe(copy).name, "8800gtx");
    assert_int_equal(ws_card_describe(copy).sms, 16);
    ws_card_free(copy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ARENA_TEST(threads_that_share_a_trace_and_a_card_get_single_threaded_results),
        ARENA_TEST(the_error_parameter_may_be_null),
        cmocka_unit_test(a_copy_of_a_card_outlives_the_original),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
