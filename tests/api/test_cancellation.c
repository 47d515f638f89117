/* A cancelled call fails with "cancelled" and leaves its trace and card usable. */
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>

#include "base/arithmetic.h"
#include "tests/fixtures/replay.h"
#include "traces/trace.h"
#include "warpstep/explain.h"
#include "warpstep/scaling.h"
#include "warpstep/timeline.h"

/* Two waves of 1,000 x 10 ns on the round card's 4 SMs. */
static const char SHORT_SKETCH[] = "blocks: 8\nthreads: 32\nbody: [fp32: 1000]\n";

/* 10^13 warp instructions: with `exact`, only cancellation ends the call. */
static const char LONG_SKETCH[] =
    "blocks: 1000\nthreads: 32\nbody: [{repeat: 1000000000, body: [fp32: 10]}]\n";

/* CPU time that the call uses before it is cancelled, so that it is inside the launch. */
enum { CANCEL_AFTER_CPU_US = 50000 };

struct cancellation_fixture {
    ws_trace *trace;
    ws_card *card;
    ws_cancel_token *token;
    ws_question request; /* with no token */
};

static struct cancellation_fixture open_fixture(void **state, const char *sketch)
{
    ws_trace *trace = open_sketch(*state, sketch);
    ws_card *card = open_card(*state, (struct replay_options){});

    return (struct cancellation_fixture){
        trace, card, ws_cancel_token_new(), { .trace = trace, .card = card }
    };
}

static void close_fixture(struct cancellation_fixture fixture)
{
    ws_cancel_token_free(fixture.token);
    ws_card_free(fixture.card);
    ws_trace_free(fixture.trace);
}

static void assert_cancelled(const void *result, ws_error *err)
{
    assert_null(result);
    assert_string_equal(err->message, "cancelled");
    *err = (ws_error){};
}

static void cancel_on_progress(void *token, size_t, size_t)
{
    ws_cancel_token_set(token);
}

static void *cancel_after_cpu_time(void *token)
{
    const clock_t deadline = clock() + CANCEL_AFTER_CPU_US * (CLOCKS_PER_SEC / 1000000);

    while (clock() < deadline)
        nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, nullptr);
    ws_cancel_token_set(token);
    return nullptr;
}

static void assert_cancelled_by_thread(struct cancellation_fixture fixture)
{
    pthread_t thread;
    ws_error err;

    fixture.request.exact = true;
    fixture.request.cancel_token = fixture.token;
    assert_int_equal(pthread_create(&thread, nullptr, cancel_after_cpu_time, fixture.token), 0);
    assert_cancelled(ws_run(&fixture.request, &err), &err);
    assert_int_equal(pthread_join(thread, nullptr), 0);
}

static void a_token_stays_set_and_null_is_never_set(void **)
{
    ws_cancel_token *token = ws_cancel_token_new();

    assert_false(ws_cancel_token_is_set(token));
    ws_cancel_token_set(token);
    ws_cancel_token_set(token);
    assert_true(ws_cancel_token_is_set(token));
    ws_cancel_token_free(token);
    ws_cancel_token_set(nullptr);
    assert_false(ws_cancel_token_is_set(nullptr));
    ws_cancel_token_free(nullptr);
}

static void another_thread_cancels_a_running_exact_launch(void **state)
{
    const struct cancellation_fixture fixture = open_fixture(state, LONG_SKETCH);

    assert_cancelled_by_thread(fixture);
    close_fixture(fixture);
}

static void another_thread_cancels_the_simulation_of_the_anchor(void **state)
{
    const struct cancellation_fixture fixture = open_fixture(state, LONG_SKETCH);
    struct trace *trace = (struct trace *)fixture.trace;

    trace->device = &(struct device_properties){
        .name = "Round", .architecture = 10, .sm_count = 4, .granted_sm_count = 4
    };
    trace->launches->measured_ns = 1000;
    assert_cancelled_by_thread(fixture);

    /* A request with no token gets a new anchor, and so the measured time. */
    const ws_result result = replay_trace(*state, fixture.trace, (struct replay_options){});
    assert_true(result.anchored);
    assert_near(result.kernel_us, 1, 1e-6);
    close_fixture(fixture);
}

static ws_cancel_token *signal_token;

static void cancel_on_signal(int)
{
    // NOLINTNEXTLINE(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c): it only sets an atomic
    ws_cancel_token_set(signal_token);
}

static void a_signal_handler_cancels_a_running_exact_launch(void **state)
{
    struct cancellation_fixture fixture = open_fixture(state, LONG_SKETCH);
    const struct itimerval timer = { .it_value.tv_usec = CANCEL_AFTER_CPU_US };
    ws_error err;

    fixture.request.exact = true;
    fixture.request.cancel_token = signal_token = fixture.token;
    assert_true(signal(SIGVTALRM, cancel_on_signal) != SIG_ERR);
    assert_int_equal(setitimer(ITIMER_VIRTUAL, &timer, nullptr), 0);
    assert_cancelled(ws_run(&fixture.request, &err), &err);
    close_fixture(fixture);
}

static void a_cancelled_sweep_keeps_its_finished_points(void **state)
{
    const struct cancellation_fixture fixture = open_fixture(state, SHORT_SKETCH);
    const ws_question requests[] = { fixture.request, fixture.request, fixture.request };
    ws_sweep *sweep =
        ws_sweep_run(requests, COUNT_OF(requests),
                     &(ws_sweep_options){ 1, cancel_on_progress, fixture.token, fixture.token });

    assert_null(sweep->results[0].failure);
    assert_near(sweep->results[0].kernel_us, 20, 1e-6);
    for (size_t i = 1; i < COUNT_OF(requests); i++) {
        assert_string_equal(sweep->results[i].failure, "cancelled");
        assert_false(sweep->results[i].unlaunchable);
    }
    ws_sweep_free(sweep);
    close_fixture(fixture);
}

static void the_token_of_one_request_cancels_no_other(void **)
{
    ws_error err;
    ws_trace *trace = open_input("stream");
    ws_card *card = require_non_null(ws_card_of_trace(trace, &err), &err);
    ws_cancel_token *set_token = ws_cancel_token_new();
    ws_cancel_token *unset_token = ws_cancel_token_new();

    ws_cancel_token_set(set_token);
    /* Consecutive requests would share a profile and, unless blind, an anchor. */
    for (int blind = 0; blind < 2; blind++) {
        const ws_question requests[] = { { trace, card, .blind = blind, .cancel_token = set_token },
                                         { trace, card, .blind = blind } };
        ws_sweep *sweep =
            ws_sweep_run(requests, 2, &(ws_sweep_options){ .cancel_token = unset_token });

        assert_string_equal(sweep->results[0].failure, "cancelled");
        assert_null(sweep->results[1].failure);
        assert_int_equal(sweep->results[1].anchored, !blind);
        ws_sweep_free(sweep);
    }
    ws_cancel_token_free(unset_token);
    ws_cancel_token_free(set_token);
    ws_card_free(card);
    ws_trace_free(trace);
}

enum analysis_kind {
    ANALYSIS_FIT,
    ANALYSIS_EXPLAIN,
    ANALYSIS_ATTRIBUTION,
    ANALYSIS_AMDAHL,
    ANALYSIS_SPLIT,
    ANALYSIS_KIND_COUNT
};

static const void *run_analysis(enum analysis_kind kind, const ws_question *request,
                                const ws_card *other_card, ws_sweep_options options, ws_error *err)
{
    const ws_question corunner = { request->trace, .card = request->card };

    switch (kind) {
    case ANALYSIS_FIT:
        return ws_fit_run(request, &(ws_fit_goal){ .within_pct = 5 }, &options, err);
    case ANALYSIS_EXPLAIN:
        return ws_explain(request, &(ws_explain_options){ .sweep = options }, err);
    case ANALYSIS_ATTRIBUTION:
        return ws_attribute(request, other_card, &(ws_explain_options){ .sweep = options }, err);
    case ANALYSIS_AMDAHL:
        return ws_amdahl_run(request,
                             &(ws_amdahl_options){ .sms = (const int64_t[]){ 1, 2 },
                                                   .sm_count = 2,
                                                   .sweep = options },
                             err);
    default:
        return ws_split_run(&corunner, request, (const int64_t[]){ 1, 2, 3 }, 3, &options, err);
    }
}

/* The first point finishes before the token is set, so a partial result would be available. */
static void an_analysis_fails_when_either_token_is_set_after_its_first_point(void **state)
{
    ws_card *other_card =
        open_card(*state, (struct replay_options){ .overrides = "sm.clock_mhz=2000 chip.sms=8" });

    for (enum analysis_kind kind = 0; kind < ANALYSIS_KIND_COUNT; kind++) {
        for (int is_in_request = 0; is_in_request < 2; is_in_request++) {
            struct cancellation_fixture fixture = open_fixture(state, SHORT_SKETCH);
            const ws_sweep_options options = { 1, cancel_on_progress, fixture.token,
                                               is_in_request ? nullptr : fixture.token };
            ws_error err;

            fixture.request.cancel_token = is_in_request ? fixture.token : nullptr;
            assert_cancelled(run_analysis(kind, &fixture.request, other_card, options, &err), &err);
            close_fixture(fixture);
        }
    }
    ws_card_free(other_card);
}

static void a_token_that_is_already_set_stops_every_call_before_it_simulates(void **state)
{
    struct cancellation_fixture fixture = open_fixture(state, LONG_SKETCH);
    ws_error err;

    ws_cancel_token_set(fixture.token);
    fixture.request.exact = true;
    fixture.request.cancel_token = fixture.token;
    assert_cancelled(ws_run(&fixture.request, &err), &err);
    assert_cancelled(ws_timeline_run(&fixture.request, &err), &err);
    for (enum analysis_kind kind = 0; kind < ANALYSIS_KIND_COUNT; kind++)
        assert_cancelled(
            run_analysis(kind, &fixture.request, fixture.card, (ws_sweep_options){}, &err), &err);
    close_fixture(fixture);
}

static void a_cancelled_validation_returns_no_points(void **)
{
    ws_cancel_token *token = ws_cancel_token_new();
    const ws_validate_options options = { .name = "stream",
                                          .sweep = { 1, cancel_on_progress, token, token } };
    ws_error err;

    assert_cancelled(ws_validate(&options, &err), &err);
    ws_cancel_token_free(token);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_token_stays_set_and_null_is_never_set),
        ARENA_TEST(another_thread_cancels_a_running_exact_launch),
        ARENA_TEST(another_thread_cancels_the_simulation_of_the_anchor),
        ARENA_TEST(a_signal_handler_cancels_a_running_exact_launch),
        ARENA_TEST(a_cancelled_sweep_keeps_its_finished_points),
        cmocka_unit_test(the_token_of_one_request_cancels_no_other),
        ARENA_TEST(an_analysis_fails_when_either_token_is_set_after_its_first_point),
        ARENA_TEST(a_token_that_is_already_set_stops_every_call_before_it_simulates),
        cmocka_unit_test(a_cancelled_validation_returns_no_points),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
