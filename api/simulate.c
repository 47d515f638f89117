#include <math.h>
#include <stdlib.h>

#include "api/results.h"
#include "base/cancel_token.h"
#include "sim/runtime/estimate_cache.h"
#include "sim/sampling/approximations.h"
#include "warpstep/warpstep.h"

/* The caller holds a pointer to the first member. */
struct owned_results {
    union {
        ws_sweep sweep_results;
        ws_result single_result;
    };
    struct sweep *sweep;
};

static struct owned_results *simulate_questions(const ws_question *questions, size_t count,
                                                const struct sweep_options *options)
{
    struct arena *scratch = arena_new();
    struct simulation_request *requests = ARENA_NEW(scratch, struct simulation_request, count);

    for (size_t i = 0; i < count; i++)
        requests[i] = import_question(&questions[i]);

    struct sweep *sweep = sweep_run(requests, count, options);
    struct owned_results *owned = ARENA_NEW(sweep->arena, struct owned_results, 1);
    owned->sweep_results = (ws_sweep){ count, export_sweep(sweep, requests, count) };
    owned->sweep = sweep;
    arena_free(scratch);
    return owned;
}

ws_sweep *ws_sweep_run(const ws_question *questions, size_t count, const ws_sweep_options *options)
{
    const struct sweep_options inner = import_sweep_options(options);

    return &simulate_questions(questions, count, &inner)->sweep_results;
}

void ws_sweep_free(ws_sweep *sweep)
{
    if (sweep)
        sweep_free(((struct owned_results *)sweep)->sweep);
}

ws_result *ws_run(const ws_question *question, ws_error *err)
{
    struct owned_results *owned =
        simulate_questions(question, 1, &(struct sweep_options){ .lists_launches = true });
    const ws_result result = owned->sweep_results.results[0];

    owned->single_result = result;
    if (!result.failure)
        return &owned->single_result;

    struct error cause;
    error_set(&cause, "%s", result.failure);
    export_error(err, &cause);
    sweep_free(owned->sweep);
    return nullptr;
}

bool ws_question_can_refit(const ws_question *question)
{
    return !question->refit_grid && !question->blocks &&
           ws_trace_describe(question->trace).persistent_launches > 0;
}

double ws_result_get_time_us(const ws_result *result, bool total_time)
{
    if (result->failure)
        return NAN;
    return total_time ? result->total_us : result->critical_kernel_us;
}

void ws_result_free(ws_result *result)
{
    ws_sweep_free((ws_sweep *)result);
}

const char *ws_limiter_meaning(const char *limiter)
{
    return limiter_get_description(limiter);
}

const char *ws_approximation_get_name(int bit)
{
    return bit >= 0 && bit < APPROXIMATION_COUNT ? approximation_get_name(bit) : nullptr;
}

const char *ws_approximation_describe(int bit)
{
    return bit >= 0 && bit < APPROXIMATION_COUNT ? approximation_get_description(bit) : nullptr;
}

ws_cache *ws_cache_new(void)
{
    return (ws_cache *)shared_estimates_new();
}

void ws_cache_free(ws_cache *cache)
{
    shared_estimates_free((struct shared_estimates *)cache);
}

ws_cancel_token *ws_cancel_token_new(void)
{
    struct cancel_token *token = calloc(1, sizeof *token);

    if (!token)
        abort();
    return (ws_cancel_token *)token;
}

void ws_cancel_token_free(ws_cancel_token *token)
{
    free(token);
}

void ws_cancel_token_set(ws_cancel_token *token)
{
    if (token)
        cancel_token_set((struct cancel_token *)token);
}

bool ws_cancel_token_is_set(const ws_cancel_token *token)
{
    return cancel_token_is_set((const struct cancel_token *)token);
}
