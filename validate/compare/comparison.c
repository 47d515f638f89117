#include "validate/compare/comparison.h"

#include "analysis/corun/split.h"
#include "base/arithmetic.h"
#include "sim/config/catalogue.h"

struct comparison *comparison_new(void)
{
    struct arena *arena = arena_new();
    struct comparison *comparison = ARENA_NEW(arena, struct comparison, 1);

    comparison->arena = comparison->timings.arena = arena;
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    if (!comparison)
        return;
    VEC_FOR_EACH (entry, &comparison->card_cache)
        card_free(entry->card);
    VEC_FOR_EACH (trace, &comparison->owned_traces)
        trace_free(*trace);
    arena_free(comparison->arena);
}

static void predict_baselines(struct comparison_point *point,
                              const struct simulation_result *result)
{
    const struct trace *trace = point->target->trace;
    const int64_t captured_sm_count = trace->device->granted_sm_count;
    double linear_ns = 0;
    double waves_ns = 0;

    VEC_FOR_EACH (launch_result, &result->launches) {
        const struct launch *launch = &trace->launches[launch_result->launch_index];
        const int64_t block_count = launch_get_block_count(launch);
        /* A refitted grid has a different block count but the same total work. */
        const int64_t resized_block_count =
            point->resized_block_count ? launch_result->block_count : block_count;
        const double ns = (double)launch->measured_ns;

        linear_ns += ns * resized_block_count / block_count * captured_sm_count / result->sm_count;
        waves_ns +=
            ns *
            occupancy_count_waves(resized_block_count, result->sm_count,
                                  launch_result->blocks_per_sm) /
            occupancy_count_waves(block_count, captured_sm_count, launch_result->blocks_per_sm);
    }
    point->predicted_ns[METHOD_LINEAR] = linear_ns;
    point->predicted_ns[METHOD_WAVES] = waves_ns;
}

static void store_prediction(struct arena *arena, struct comparison_point *point,
                             const struct simulation_result *result)
{
    if (result->error_message) {
        point->exclusion_reason = arena_strdup(arena, result->error_message);
        return;
    }
    point->predicted_ns[result->is_anchored ? METHOD_ANCHORED : METHOD_BLIND] = result->kernel_ns;
    if (result->is_anchored || !point->limiter) {
        point->limiter = limiter_get_name(result->limiter);
        point->approximation_mask = result->approximation_mask;
    }
    if (point->target->trace->device && !point->target->corunner_trace)
        predict_baselines(point, result);
}

static bool has_persistent_launch(const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->launch_count; i++)
        if (trace->launches[i].persistent_loop.sm_count)
            return true;
    return false;
}

static bool needs_prediction(const struct comparison_point *point, bool blind)
{
    return !point->exclusion_reason &&
           (blind || can_anchor_trace(point->target->trace, point->card));
}

static struct simulation_request build_request(const struct comparison_point *point, bool blind,
                                               bool exact)
{
    const struct trace *trace = point->target->trace;

    return (struct simulation_request){
        trace,
        point->card,
        point->target->corunner_trace ? 0 : point->timing->observed_sm_count,
        point->resized_block_count,
        .is_blind = blind,
        .is_exact = exact,
        .ignores_extra_anchors = true,
        .has_exact_clocks = point->timing->clock_khz > 0,
        .refits_grid =
            point->launch_match == LAUNCH_MATCH_OTHER_GRIDS && has_persistent_launch(trace),
    };
}

/* A point at which the trace has an anchor would only reproduce that measurement. */
static bool needs_extra_anchor_prediction(const struct comparison_point *point)
{
    const struct anchor_sm_counts anchors = trace_list_anchor_sm_counts(point->target->trace);

    for (uint32_t i = 0; point->change_kind != CHANGE_CARD && i < anchors.count; i++)
        if (anchors.values[i] == point->timing->observed_sm_count)
            return false;
    return anchors.count > 0 && point->change_kind <= CHANGE_CARD && needs_prediction(point, false);
}

static void predict_isolated_points(struct comparison *comparison,
                                    const struct comparison_options *options)
{
    struct arena *arena = comparison->arena;
    struct sweep_options sweep_options = options->sweep_options;
    VEC(struct simulation_request) requests = {};
    VEC(struct comparison_point *) requested_points = {};

    for (int blind = options->is_blind; blind <= 1; blind++)
        VEC_FOR_EACH (point, &comparison->points)
            if (!point->target->corunner_trace && needs_prediction(point, blind)) {
                VEC_PUSH(arena, &requested_points, point);
                VEC_PUSH(arena, &requests, build_request(point, blind, options->is_exact));
            }

    const size_t single_capture_count = requests.count;
    VEC_FOR_EACH (point, &comparison->points) {
        if (options->is_blind || !needs_extra_anchor_prediction(point))
            continue;

        /* The anchor runs determine which grids are refitted, without the measured launches. */
        struct simulation_request request = build_request(point, false, options->is_exact);
        request.ignores_extra_anchors = request.refits_grid = false;
        VEC_PUSH(arena, &requested_points, point);
        VEC_PUSH(arena, &requests, request);
    }
    if (requests.count == 0)
        return;

    sweep_options.lists_launches = true;
    struct sweep *sweep = sweep_run(requests.items, requests.count, &sweep_options);
    for (size_t i = 0; i < single_capture_count; i++)
        store_prediction(arena, requested_points.items[i], &sweep->results[i]);
    /* A refusal predicts 0, which is an error of 100%. */
    for (size_t i = single_capture_count; i < requests.count; i++)
        requested_points.items[i]->predicted_ns[METHOD_EXTRA_ANCHORS] = sweep->results[i].kernel_ns;
    sweep_free(sweep);
}

static void store_split_prediction(struct arena *arena, struct comparison_point *point,
                                   const struct split_point *split)
{
    const struct corunner_result *timed = &split->corunner_results[0];

    if (split->error_message) {
        point->exclusion_reason = arena_strdup(arena, split->error_message);
        return;
    }
    store_prediction(arena, point, &timed->contended_result);
    point->predicted_ns[timed->isolated_result.is_anchored ? METHOD_ISOLATED
                                                           : METHOD_ISOLATED_BLIND] =
        timed->isolated_result.kernel_ns;
}

/* `points` differ only in their SM counts. */
static void predict_splits(struct arena *arena, struct comparison_point *points, size_t point_count,
                           bool blind, const struct comparison_options *options)
{
    const struct simulation_request requests[CORUNNER_COUNT] = {
        build_request(points, blind, options->is_exact),
        { points->target->corunner_trace, points->card, .is_blind = blind,
          .is_exact = options->is_exact, .ignores_extra_anchors = true },
    };
    int64_t *sm_counts = ARENA_NEW(arena, int64_t, point_count);
    struct split_analysis split;
    struct error split_error = {};

    for (size_t i = 0; i < point_count; i++)
        sm_counts[i] = points[i].timing->observed_sm_count;
    /* split_run() fails if any point fails, but the other points' results remain valid. */
    (void)split_run(requests, sm_counts, point_count,
                    &(struct sweep_options){ .job_count = options->sweep_options.job_count,
                                             .cancel_token = options->sweep_options.cancel_token },
                    &split, &split_error);
    for (size_t i = 0; i < point_count; i++)
        store_split_prediction(arena, &points[i],
                               split.sweep
                                   ? &split.points[i]
                                   : &(struct split_point){ .error_message = split_error.message });
    sweep_free(split.sweep);
}

static bool is_same_split_series(const struct comparison_point *a, const struct comparison_point *b)
{
    return a->target == b->target && a->card == b->card && a->launch_match == b->launch_match &&
           !a->exclusion_reason == !b->exclusion_reason;
}

static void predict_corun_points(struct comparison *comparison,
                                 const struct comparison_options *options)
{
    struct comparison_point *points = comparison->points.items;

    for (int blind = options->is_blind; blind <= 1; blind++)
        for (size_t first = 0, end = 0; first < comparison->points.count; first = end) {
            while (end < comparison->points.count &&
                   is_same_split_series(&points[first], &points[end]))
                end++;
            if (points[first].target->corunner_trace && needs_prediction(&points[first], blind))
                predict_splits(comparison->arena, &points[first], end - first, blind, options);
        }
}

bool comparison_run(struct comparison *comparison, const struct comparison_options *options,
                    struct error *err)
{
    if (!comparison_find_points(comparison, options, err))
        return false;
    predict_isolated_points(comparison, options);
    predict_corun_points(comparison, options);
    return cancel_token_check(options->sweep_options.cancel_token, err);
}
