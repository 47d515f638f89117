#include "analysis/scaling/min_sm_search.h"

#include <inttypes.h>
#include <math.h>

#include "base/arithmetic.h"
#include "base/os/parallel.h"

/* The search ends after this many consecutive counts whose time exceeds NEAR_MISS_RATIO x goal. */
enum { MAX_CONSECUTIVE_MISSES = 2 };
static constexpr double NEAR_MISS_RATIO = 1.1;

struct min_sm_search {
    const struct min_sm_goal *goal;
    struct min_sm_result *search_result;
    const struct simulation_result *results;
    bool *is_simulated;
};

size_t find_stable_index(const double *times, size_t count, double goal)
{
    while (count > 0 && times[count - 1] <= goal)
        count--;
    return count;
}

static double get_time_ns(const struct simulation_result *result, bool use_refit,
                          bool use_total_time)
{
    if (use_refit && (result->error_message || result->refit_launch_count))
        result = result->refitted_result;
    return !result || result->error_message ? INFINITY : result_get_time_ns(result, use_total_time);
}

static bool is_interval_end(const struct min_sm_search *search, size_t index)
{
    const size_t part_count = (size_t)search->goal->interval_count;
    const size_t count = search->search_result->point_count;

    return !part_count || part_count * index / count != part_count * (index + 1) / count;
}

/* Ignores points that were simulated speculatively, so that the result is independent of
 * job_count. */
static size_t find_search_lower_bound(const struct min_sm_search *search,
                                      const struct min_sm_curve *curve)
{
    size_t floor_index = search->search_result->point_count;

    for (size_t i = floor_index; i-- > 0;)
        if ((i + MAX_CONSECUTIVE_MISSES >= floor_index || is_interval_end(search, i)) &&
            curve->times_ns[i] <= NEAR_MISS_RATIO * curve->goal_ns)
            floor_index = i;
    return floor_index;
}

/* A point that was not simulated counts as a miss, so further points can only lower the minimum. */
static void update_curves(const struct min_sm_search *search)
{
    const struct min_sm_goal *goal = search->goal;
    struct min_sm_result *fit = search->search_result;
    const size_t last = fit->point_count - 1;
    const struct simulation_result *max_sm_result = &search->results[last];

    fit->curve_count = 1 + (fit->requests->compares_refit && !fit->requests->refits_grid &&
                            max_sm_result->has_persistent_launch &&
                            isfinite(get_time_ns(max_sm_result, true, goal->uses_total_time)));
    for (size_t k = 0; k < fit->curve_count; k++) {
        struct min_sm_curve *curve = &fit->curves[k];

        for (size_t i = 0; i < fit->point_count; i++)
            curve->times_ns[i] = search->is_simulated[i] ? get_time_ns(&search->results[i], k > 0,
                                                                       goal->uses_total_time)
                                                         : INFINITY;
        curve->goal_ns = goal->target_ns > 0
                             ? goal->target_ns
                             : curve->times_ns[last] * (1 + goal->max_slowdown_fraction);
        curve->stable_index = find_stable_index(curve->times_ns, fit->point_count, curve->goal_ns);
        curve->lower_bound_index = find_search_lower_bound(search, curve);
        curve->first_passing_index = 0;
        while (curve->first_passing_index < fit->point_count &&
               curve->times_ns[curve->first_passing_index] > curve->goal_ns)
            curve->first_passing_index++;
    }
}

static bool is_point_required(const struct min_sm_search *search, size_t index)
{
    const struct min_sm_result *fit = search->search_result;
    bool is_required = is_interval_end(search, index);

    for (size_t k = 0; k < fit->curve_count; k++)
        is_required |= index + MAX_CONSECUTIVE_MISSES >= fit->curves[k].lower_bound_index;
    return is_required;
}

/* Selects the required points, slowest first. Workers that would be idle speculatively take the
 * next smaller SM counts. */
static size_t select_next_points(struct min_sm_search *search, size_t worker_count, size_t *indices)
{
    size_t count = 0;

    for (size_t i = 0; i < search->search_result->point_count; i++) {
        if (!search->is_simulated[i] && is_point_required(search, i)) {
            search->is_simulated[i] = true;
            indices[count++] = i;
        }
    }
    for (size_t i = search->search_result->point_count;
         count > 0 && count < worker_count && i-- > 0;) {
        if (!search->is_simulated[i]) {
            search->is_simulated[i] = true;
            indices[count++] = i;
        }
    }
    return count;
}

/* Drops speculative points, so that the result is independent of the number of workers. */
static void keep_required_points(const struct min_sm_search *search)
{
    struct min_sm_result *fit = search->search_result;
    size_t kept_count = 0;

    for (size_t i = 0; i < fit->point_count; i++) {
        if (!is_point_required(search, i))
            continue;
        fit->requests[kept_count] = fit->requests[i];
        fit->sweep->results[kept_count] = fit->sweep->results[i];
        search->is_simulated[kept_count++] = true;
    }
    fit->point_count = kept_count;
    update_curves(search);
}

static void search_sm_counts(const struct simulation_request *request, int64_t max_sm_count,
                             const struct min_sm_goal *goal, const struct sweep_options *options,
                             struct min_sm_result *fit)
{
    struct arena *scratch = arena_new();
    struct min_sm_search search = { goal, fit,
                                    .is_simulated = ARENA_NEW(scratch, bool, fit->point_count) };
    size_t *indices = ARENA_NEW(scratch, size_t, fit->point_count);
    const size_t worker_count =
        (size_t)parallel_count_workers(options->job_count, fit->point_count);

    fit->requests = ARENA_NEW(scratch, struct simulation_request, fit->point_count);
    for (size_t i = 0; i < fit->point_count; i++) {
        fit->requests[i] = *request;
        fit->requests[i].sm_count =
            MIN(fit->min_sm_count + (int64_t)i * fit->sm_step, max_sm_count);
    }
    for (size_t k = 0; k < COUNT_OF(fit->curves); k++)
        fit->curves[k].times_ns = ARENA_NEW(scratch, double, fit->point_count);

    struct sweep_runner *runner = sweep_runner_open(fit->requests, fit->point_count, options);
    for (size_t count; (count = select_next_points(&search, worker_count, indices)) > 0;) {
        search.results = sweep_runner_simulate(runner, indices, count);
        if (search.results[fit->point_count - 1].error_message)
            break;
        update_curves(&search);
    }
    fit->sweep = sweep_runner_close(runner);
    search.results = fit->sweep->results;
    keep_required_points(&search);

    struct arena *arena = fit->sweep->arena;
    fit->requests = arena_copy(arena, fit->requests, fit->point_count, sizeof *fit->requests);
    for (size_t k = 0; k < COUNT_OF(fit->curves); k++)
        fit->curves[k].times_ns =
            arena_copy(arena, fit->curves[k].times_ns, fit->point_count, sizeof(double));
    arena_free(scratch);
}

bool min_sm_search_run(const struct simulation_request *request, const struct min_sm_goal *goal,
                       const struct sweep_options *options, struct min_sm_result *fit,
                       struct error *err)
{
    const int64_t max_sm_count = request->sm_count ? request->sm_count : request->card->chip.sms;

    *fit = (struct min_sm_result){ .sm_step = goal->sm_step ? goal->sm_step
                                                            : request->card->chip.sm_step };
    if (!sweep_check_sm_count(max_sm_count, err))
        return false;
    if (fit->sm_step < 1 || fit->sm_step > MAX_SMS)
        return error_set(err, "the step is %" PRId64 " SMs; expected 1 to %d", fit->sm_step,
                         MAX_SMS);
    if (!(goal->max_slowdown_fraction >= 0 && goal->target_ns >= 0 &&
          isfinite(goal->max_slowdown_fraction + goal->target_ns)))
        return error_set(err, "the goal must be a finite, non-negative fraction or time");
    if (goal->interval_count < 0)
        return error_set(err, "the range has %" PRId64 " parts; expected 0 or more",
                         goal->interval_count);
    fit->min_sm_count =
        MIN(round_up(goal->sm_step ? 1 : MAX(request->card->chip.min_sms, 1), fit->sm_step),
            max_sm_count);
    fit->point_count = 1 + (size_t)divide_round_up(max_sm_count - fit->min_sm_count, fit->sm_step);
    search_sm_counts(request, max_sm_count, goal, options, fit);
    if (!sweep_check_not_cancelled(request, options, err))
        return false;

    const char *error_message = fit->sweep->results[fit->point_count - 1].error_message;
    return !error_message || error_set(err, "%s", error_message);
}
