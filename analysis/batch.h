/* Simulates many requests in parallel. Adjacent requests for one trace share its profile, its
 * anchor and its decoded kernels, so callers should keep them adjacent. */
#ifndef ANALYSIS_BATCH_H
#define ANALYSIS_BATCH_H

#include "base/os/mutex.h"
#include "sim/simulate.h"

struct sweep_options {
    int job_count; /* 0: every core */
    bool lists_launches;
    void (*on_progress)(void *context, size_t done, size_t total); /* one call at a time; or NULL */
    void *context;
    const struct cancel_token *cancel_token; /* cancels every request; or NULL */
};

struct sweep {
    struct arena *arena;
    struct simulation_result *results; /* one per request */
    VEC(struct arena *) worker_arenas;
};

/* Reports progress from several threads. */
struct progress_counter {
    const struct sweep_options *options;
    size_t total_count, done_count;
    struct mutex lock;
};

void progress_increment(struct progress_counter *progress);

/* Returns the time that an analysis compares: the total, or the time during which kernels run. */
static inline double result_get_time_ns(const struct simulation_result *result, bool use_total_time)
{
    return use_total_time ? result->timeline.total_ns : result->timeline.kernel_ns;
}

/* Fails unless `sm_count` is from 1 to MAX_SMS. */
bool sweep_check_sm_count(int64_t sm_count, struct error *err);

/* Fails if the token of `request` or of `options` is set. An analysis calls this after its sweep,
 * because it must not mistake a cancelled point for one that cannot be simulated. */
bool sweep_check_not_cancelled(const struct simulation_request *request,
                               const struct sweep_options *options, struct error *err);

/* Returns a sweep with an arena for each worker, and no results. */
struct sweep *sweep_new(int worker_count);

struct sweep *sweep_run(const struct simulation_request *requests, size_t count,
                        const struct sweep_options *options);
void sweep_free(struct sweep *sweep); /* accepts NULL */

/* An incremental sweep, for an analysis whose next requests depend on earlier results. */
struct sweep_runner;

/* Borrows its arguments until sweep_runner_close(). */
struct sweep_runner *sweep_runner_open(const struct simulation_request *requests, size_t count,
                                       const struct sweep_options *options);

/* Simulates the requests at `indices`, or all if NULL. Returns the results of the whole sweep;
 * those not yet simulated are all zeroes. */
const struct simulation_result *sweep_runner_simulate(struct sweep_runner *runner,
                                                      const size_t *indices, size_t count);
struct sweep *sweep_runner_close(struct sweep_runner *runner);

#endif
