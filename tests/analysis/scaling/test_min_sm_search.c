#include <math.h>
#include <warpstep/scaling.h>

#include "analysis/scaling/min_sm_search.h"
#include "tests/fixtures/replay.h"

static void the_stable_index_follows_the_last_miss(void **)
{
    const double times[] = { 9, 4, 6, 5, 3 };

    assert_int_equal(find_stable_index(times, 5, 5), 3);
    assert_int_equal(find_stable_index(times, 5, 9), 0);
    assert_int_equal(find_stable_index(times, 5, 2), 5);
}

static void the_api_rejects_invalid_goals(void **)
{
    ws_error err;
    ws_trace *trace = ws_trace_open("stairs", &err);
    ws_card *card = ws_card_open("8800gtx", &err);
    ws_question request = { .trace = trace, .card = card };

    assert_null(ws_fit_run(&request, &(ws_fit_goal){ .step = -1 }, nullptr, &err));
    assert_contains(err.message, "the step is -1");
    assert_null(ws_fit_run(&request, &(ws_fit_goal){ .within_pct = NAN }, nullptr, &err));
    assert_contains(err.message, "the goal must be");
    assert_null(ws_fit_run(&request, &(ws_fit_goal){ .parts = -1 }, nullptr, &err));
    assert_contains(err.message, "has -1 parts");
    request.sms = WS_MAX_SMS + 1;
    assert_null(ws_fit_run(&request, &(ws_fit_goal){}, nullptr, &err));
    assert_contains(err.message, "the SM count is 4097");
    ws_card_free(card);
    ws_trace_free(trace);
}

/* The sketch takes ceil(36 / SMs) ms: 2 from 18 to 35 SMs. */
static void parts_skip_sm_counts_below_the_minimum(void **state)
{
    static const int expected_sm_counts[] = { 8, 16, 17, 18, 19 };
    ws_trace *trace = open_sketch(*state, "blocks: 36\nthreads: 32\nbody: [fp32: 100000]\n");
    ws_card *card = open_card(*state, (struct replay_options){});
    const ws_question request = { trace, card, .sms = 32 };

    for (int job_count = 1; job_count < 40; job_count *= 3) {
        ws_fit *fit = ws_fit_run(&request, &(ws_fit_goal){ .within_pct = 10, .parts = 4 },
                                 &(ws_sweep_options){ .jobs = job_count }, nullptr);

        assert_int_equal(fit->count, 1 + 17); /* the first quarter, and 16 to 32 */
        for (size_t i = 0; i < sizeof expected_sm_counts / sizeof *expected_sm_counts; i++)
            assert_int_equal(fit->points[i].result->sms, expected_sm_counts[i]);
        assert_int_equal(fit->fewest->sms, 18);
        assert_null(fit->refitted);
        ws_fit_free(fit);
    }
    ws_card_free(card);
    ws_trace_free(trace);
}

static void the_search_continues_until_refitted_grids_also_miss(void **state)
{
    /* 120 iterations: 10 per block on 12 SMs, and 15 on 8 if refitted, but 20 on 11 as captured. */
    ws_trace *trace = open_sketch(*state, "blocks: 12\nthreads: 32\nsized_for_sms: 12\n"
                                          "body: [{repeat: 10, body: [fp32: 200]}]\n");
    ws_card *card = open_card(*state, (struct replay_options){});
    ws_fit *fit = ws_fit_run(&(ws_question){ trace, card, .sms = 12, .compare_refit = true },
                             &(ws_fit_goal){ .within_pct = 60, .parts = 1 }, nullptr, nullptr);

    assert_int_equal(fit->fewest->sms, 12);
    assert_int_equal(fit->refitted->fewest->sms, 8);
    assert_int_equal(fit->points[0].sms, 6);
    ws_fit_free(fit);
    ws_card_free(card);
    ws_trace_free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stable_index_follows_the_last_miss),
        cmocka_unit_test(the_api_rejects_invalid_goals),
        ARENA_TEST(parts_skip_sm_counts_below_the_minimum),
        ARENA_TEST(the_search_continues_until_refitted_grids_also_miss),
    };

    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
