#include "analysis/batch.h"

#include <inttypes.h>

#include "analysis/shared_context.h"
#include "base/os/parallel.h"

struct sweep_worker {
    struct arena *arena; /* owns kernel_cache */
    struct decoded_kernel_cache *kernel_cache;
    const struct shared_context *shared_context;
    const struct card *card;
};

struct sweep_runner {
    const struct simulation_request *requests;
    const struct sweep_options *options;
    struct sweep *sweep;
    VEC(struct shared_context) shared_contexts;
    size_t *context_indices;
    struct sweep_worker *workers;
    int worker_count;
    const size_t *request_indices; /* the requests being simulated; NULL for all */
    struct progress_counter progress;
};

void progress_increment(struct progress_counter *progress)
{
    if (!progress->options->on_progress)
        return;
    mutex_lock(&progress->lock);
    progress->options->on_progress(progress->options->context, ++progress->done_count,
                                   progress->total_count);
    mutex_unlock(&progress->lock);
}

static struct decoded_kernel_cache *get_kernel_cache(struct sweep_worker *worker,
                                                     const struct shared_context *shared_context,
                                                     const struct card *card)
{
    if (worker->shared_context != shared_context || worker->card != card) {
        arena_free(worker->arena);
        *worker =
            (struct sweep_worker){ arena_new(), .shared_context = shared_context, .card = card };
        worker->kernel_cache =
            decoded_kernel_cache_new(worker->arena, shared_context->profile, card);
    }
    return worker->kernel_cache;
}

static void simulate_task(void *context, size_t task, int worker_index)
{
    struct sweep_runner *runner = context;
    const size_t index = runner->request_indices ? runner->request_indices[task] : task;
    struct simulation_request request = runner->requests[index];
    const struct shared_context *shared_context =
        &runner->shared_contexts.items[runner->context_indices[index]];
    struct sweep_worker *worker = &runner->workers[worker_index];
    struct arena *result_arena = runner->sweep->worker_arenas.items[worker_index];
    struct simulation_result *result = &runner->sweep->results[index];
    struct cancel_token linked_token;

    request.cancel_token =
        cancel_token_link(&linked_token, request.cancel_token, runner->options->cancel_token);
    if (shared_context->error_message)
        result->error_message = arena_strdup(result_arena, shared_context->error_message);
    else
        simulate_trace(result_arena, &request,
                       get_kernel_cache(worker, shared_context, request.card),
                       shared_context->anchor, runner->options->lists_launches, result);
    progress_increment(&runner->progress);
}

bool sweep_check_sm_count(int64_t sm_count, struct error *err)
{
    return (sm_count >= 1 && sm_count <= MAX_SMS) ||
           error_set(err, "the SM count is %" PRId64 "; expected 1 to %d", sm_count, MAX_SMS);
}

bool sweep_check_not_cancelled(const struct simulation_request *request,
                               const struct sweep_options *options, struct error *err)
{
    return cancel_token_check(request->cancel_token, err) &&
           cancel_token_check(options->cancel_token, err);
}

struct sweep *sweep_new(int worker_count)
{
    struct arena *arena = arena_new();
    struct sweep *sweep = ARENA_NEW(arena, struct sweep, 1);

    sweep->arena = arena;
    for (int i = 0; i < worker_count; i++)
        VEC_PUSH(arena, &sweep->worker_arenas, arena_new());
    return sweep;
}

struct sweep_runner *sweep_runner_open(const struct simulation_request *requests, size_t count,
                                       const struct sweep_options *options)
{
    const int worker_count = parallel_count_workers(options->job_count, count);
    struct sweep *sweep = sweep_new(worker_count);
    struct arena *arena = sweep->arena;
    struct sweep_runner *runner = ARENA_NEW(arena, struct sweep_runner, 1);

    *runner = (struct sweep_runner){
        .requests = requests,
        .options = options,
        .sweep = sweep,
        .context_indices = ARENA_NEW(arena, size_t, count),
        .workers = ARENA_NEW(arena, struct sweep_worker, worker_count),
        .worker_count = worker_count,
        .progress = { options, count, .lock = MUTEX_INITIALIZER },
    };
    sweep->results = ARENA_NEW(arena, struct simulation_result, count);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !can_share_context(&requests[i - 1], &requests[i]))
            VEC_PUSH(arena, &runner->shared_contexts,
                     (struct shared_context){ .first_request = &requests[i],
                                              .cancel_token = options->cancel_token });
        runner->context_indices[i] = runner->shared_contexts.count - 1;
    }
    shared_context_prepare_all(runner->shared_contexts.items, runner->shared_contexts.count,
                               worker_count);
    return runner;
}

const struct simulation_result *sweep_runner_simulate(struct sweep_runner *runner,
                                                      const size_t *indices, size_t count)
{
    runner->request_indices = indices;
    parallel_for(count, parallel_count_workers(runner->worker_count, count), simulate_task, runner);
    return runner->sweep->results;
}

struct sweep *sweep_runner_close(struct sweep_runner *runner)
{
    struct progress_counter *progress = &runner->progress;

    if (progress->done_count < progress->total_count) {
        progress->done_count = progress->total_count - 1;
        progress_increment(progress);
    }
    for (int i = 0; i < runner->worker_count; i++)
        arena_free(runner->workers[i].arena);
    VEC_FOR_EACH (shared_context, &runner->shared_contexts)
        arena_free(shared_context->arena);
    return runner->sweep;
}

struct sweep *sweep_run(const struct simulation_request *requests, size_t count,
                        const struct sweep_options *options)
{
    struct sweep_runner *runner = sweep_runner_open(requests, count, options);

    sweep_runner_simulate(runner, nullptr, count);
    return sweep_runner_close(runner);
}

void sweep_free(struct sweep *sweep)
{
    if (!sweep)
        return;
    VEC_FOR_EACH (arena, &sweep->worker_arenas)
        arena_free(*arena);
    arena_free(sweep->arena);
}
