#include "analysis/corun/split.h"

#include <inttypes.h>

#include "base/os/parallel.h"
#include "sim/runtime/memory_capacity.h"

struct split_worker {
    struct arena *arena;
    struct decoded_kernel_cache *kernel_caches[CORUNNER_COUNT];
};

struct split_runner {
    const int64_t *sm_counts;
    struct split_analysis *split;
    struct shared_context shared_contexts[CORUNNER_COUNT];
    struct split_worker *workers;
    struct progress_counter progress;
};

static bool check_split(const struct simulation_request *requests, const int64_t *sm_counts,
                        size_t count, struct error *err)
{
    const struct card *card = requests[0].card;

    if (requests[1].card != card)
        return error_set(err, "the two programs of a split need the same card");
    for (int i = 0; i < CORUNNER_COUNT; i++)
        if (requests[i].sm_count || requests[i].scales_memory)
            return error_set(err, "a split divides the whole card, so its requests can have no "
                                  "SM count and no scaled memory");
    if (card->chip.sms < CORUNNER_COUNT)
        return error_set(err, "%s has one SM, which cannot be split", card->name);
    if (count == 0)
        return error_set(err, "a split needs at least one SM count");
    for (size_t i = 0; i < count; i++)
        if (sm_counts[i] < 1 || sm_counts[i] >= card->chip.sms)
            return error_set(err,
                             "%s cannot have %" PRId64 " of the %" PRId64 " SMs of %s beside %s; "
                             "expected 1 to %" PRId64,
                             requests[0].trace->name, sm_counts[i], card->chip.sms, card->name,
                             requests[1].trace->name, card->chip.sms - 1);
    return true;
}

/* Both programs are resident at once. A failure is recorded in corunners[0]. */
static bool check_joint_capacity(struct corunner *corunners, struct error *err)
{
    double needed_bytes = 0;

    for (int i = 0; i < CORUNNER_COUNT; i++)
        needed_bytes += capacity_compute_required_bytes(corunners[i].shared_context->profile,
                                                        &corunners[i].timing.options);
    if (check_memory_capacity(corunners[0].request.card, needed_bytes, err))
        return true;
    corunners[0].timing.is_unlaunchable = true;
    return error_prefix(err, "together with %s", corunners[1].request.trace->name);
}

/* Returns the corunner that failed, or NULL. */
static const struct corunner *simulate_corunners(struct arena *arena, struct corunner *corunners,
                                                 struct corunner_result *corunner_results,
                                                 struct error *err)
{
    for (int i = 0; i < CORUNNER_COUNT; i++)
        if (!corunner_simulate_isolated(arena, &corunners[i], &corunner_results[i], err))
            return &corunners[i];
    if (!check_joint_capacity(corunners, err))
        return &corunners[0];
    for (int i = 0; i < CORUNNER_COUNT; i++)
        if (!corunner_probe_latency(&corunners[i], corunners[1 - i].l2_demand, &corunner_results[i],
                                    err))
            return &corunners[i];
    contention_solve(corunners[0].request.card,
                     (const struct corun_program[]){ corunners[0].program, corunners[1].program });
    for (int i = 0; i < CORUNNER_COUNT; i++)
        if (!corunner_simulate_contended(arena, &corunners[i], &corunner_results[i], err))
            return &corunners[i];
    return nullptr;
}

static void simulate_point(void *context, size_t index, int worker)
{
    struct split_runner *runner = context;
    struct split_point *point = &runner->split->points[index];
    struct arena *arena = runner->split->sweep->worker_arenas.items[worker];
    struct arena *scratch = arena_new();
    struct corunner corunners[CORUNNER_COUNT];
    struct error err;

    for (int i = 0; i < CORUNNER_COUNT; i++)
        corunners[i] =
            (struct corunner){ scratch, *runner->shared_contexts[i].first_request,
                               &runner->shared_contexts[i],
                               .kernel_cache = runner->workers[worker].kernel_caches[i] };
    corunners[0].request.cancel_token = corunners[1].request.cancel_token =
        runner->shared_contexts[0].cancel_token;
    corunners[0].request.sm_count = runner->sm_counts[index];
    corunners[1].request.sm_count = corunners[1].request.card->chip.sms - runner->sm_counts[index];

    const struct corunner *failed =
        simulate_corunners(arena, corunners, point->corunner_results, &err);
    if (failed)
        point->error_message =
            arena_printf(arena, "%s on %" PRId64 " SMs: %s", failed->request.trace->name,
                         failed->request.sm_count, err.message);
    point->is_unlaunchable = failed && failed->timing.is_unlaunchable;
    for (int i = 0; point->is_unlaunchable && i < CORUNNER_COUNT; i++) {
        const struct simulation_result failed_result = { point->error_message, true,
                                                         .sm_count =
                                                             corunners[i].request.sm_count };

        point->corunner_results[i] = (struct corunner_result){ .isolated_result = failed_result,
                                                               .contended_result = failed_result };
    }
    arena_free(scratch);
    progress_increment(&runner->progress);
}

static void simulate_points(struct split_runner *runner, size_t count, int job_count)
{
    const int worker_count = parallel_count_workers(job_count, count);
    struct sweep *sweep = runner->split->sweep = sweep_new(worker_count);

    runner->split->points = ARENA_NEW(sweep->arena, struct split_point, count);
    runner->workers = ARENA_NEW(sweep->arena, struct split_worker, worker_count);
    for (struct split_worker *worker = runner->workers; worker < runner->workers + worker_count;
         worker++) {
        worker->arena = arena_new();
        for (int i = 0; i < CORUNNER_COUNT; i++)
            worker->kernel_caches[i] =
                decoded_kernel_cache_new(worker->arena, runner->shared_contexts[i].profile,
                                         runner->shared_contexts[i].first_request->card);
    }
    parallel_for(count, worker_count, simulate_point, runner);
    for (int i = 0; i < worker_count; i++)
        arena_free(runner->workers[i].arena);
}

/* Returns the first error of a launchable point, or the first error if every point is unlaunchable,
 * or NULL. */
static const char *find_error_message(const struct split_point *points, size_t count)
{
    size_t unlaunchable_count = 0;

    for (size_t i = 0; i < count; i++) {
        if (points[i].error_message && !points[i].is_unlaunchable)
            return points[i].error_message;
        unlaunchable_count += points[i].is_unlaunchable;
    }
    return unlaunchable_count == count ? points[0].error_message : nullptr;
}

bool split_run(const struct simulation_request requests[CORUNNER_COUNT], const int64_t *sm_counts,
               size_t count, const struct sweep_options *options, struct split_analysis *split,
               struct error *err)
{
    struct cancel_token linked_tokens[2];
    const struct cancel_token *cancel_token = cancel_token_link(
        &linked_tokens[0], options->cancel_token,
        cancel_token_link(&linked_tokens[1], requests[0].cancel_token, requests[1].cancel_token));
    struct split_runner runner = {
        .sm_counts = sm_counts,
        .split = split,
        .shared_contexts = { { &requests[0], .cancel_token = cancel_token },
                             { &requests[1], .cancel_token = cancel_token } },
        .progress = { options, count, .lock = MUTEX_INITIALIZER },
    };

    *split = (struct split_analysis){};
    if (!check_split(requests, sm_counts, count, err))
        return false;
    shared_context_prepare_all(runner.shared_contexts, CORUNNER_COUNT, options->job_count);

    const char *error_message = runner.shared_contexts[0].error_message
                                    ? runner.shared_contexts[0].error_message
                                    : runner.shared_contexts[1].error_message;
    if (!error_message) {
        simulate_points(&runner, count, options->job_count);
        error_message = find_error_message(split->points, count);
    }

    const bool ok = cancel_token_check(cancel_token, err) &&
                    (!error_message || error_set(err, "%s", error_message));
    for (int i = 0; i < CORUNNER_COUNT; i++)
        arena_free(runner.shared_contexts[i].arena);
    return ok;
}
