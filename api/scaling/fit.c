#include "analysis/scaling/min_sm_search.h"
#include "api/results.h"
#include "warpstep/curves.h"

enum { DEFAULT_WITHIN_PCT = 10, MAX_LAUNCHES_FOR_FULL_SEARCH = 40, SPARSE_PARTITION_COUNT = 8 };

/* The caller holds a pointer to the first member. */
struct owned_fit {
    ws_fit fit, refitted_fit;
    struct sweep *sweep;
};

static ws_fit export_curve(const struct min_sm_result *fit, const ws_fit_goal *goal,
                           const ws_result *results, bool refitted)
{
    const struct min_sm_curve *curve = &fit->curves[refitted];
    ws_fit_point *points = ARENA_NEW(fit->sweep->arena, ws_fit_point, fit->point_count);
    ws_fit exported = { .goal = *goal,
                        .goal_us = curve->goal_ns / 1000,
                        .points = points,
                        .count = fit->point_count,
                        .fewest = curve->first_passing_index < fit->point_count
                                      ? &points[curve->first_passing_index]
                                      : nullptr,
                        .first_stable_point = curve->stable_index < fit->point_count
                                                  ? &points[curve->stable_index]
                                                  : nullptr };

    for (size_t i = 0; i < fit->point_count; i++)
        points[i] =
            (ws_fit_point){ refitted && results[i].refitted ? results[i].refitted : &results[i],
                            (int)fit->requests[i].sm_count, curve->times_ns[i] / 1000,
                            curve->times_ns[i] <= curve->goal_ns };
    exported.min_sm_count = (int)fit->min_sm_count;
    exported.goal.step = (int)fit->sm_step;
    return exported;
}

ws_fit *ws_fit_run(const ws_question *question, const ws_fit_goal *goal,
                   const ws_sweep_options *options, ws_error *err)
{
    const struct simulation_request request = import_question(question);
    const struct min_sm_goal inner_goal = { goal->within_pct / 100, goal->target_us * 1000,
                                            goal->step, goal->total, goal->parts };
    const struct sweep_options inner_options = import_sweep_options(options);
    struct min_sm_result fit;
    struct error cause;

    if (!min_sm_search_run(&request, &inner_goal, &inner_options, &fit, &cause)) {
        sweep_free(fit.sweep);
        export_error(err, &cause);
        return nullptr;
    }

    struct owned_fit *owned = ARENA_NEW(fit.sweep->arena, struct owned_fit, 1);
    const ws_result *results = export_sweep(fit.sweep, fit.requests, fit.point_count);
    owned->fit = export_curve(&fit, goal, results, false);
    if (fit.curve_count > 1) {
        owned->refitted_fit = export_curve(&fit, goal, results, true);
        owned->fit.refitted = &owned->refitted_fit;
    }
    owned->sweep = fit.sweep;
    return &owned->fit;
}

void ws_fit_free(ws_fit *fit)
{
    if (fit)
        sweep_free(((struct owned_fit *)fit)->sweep);
}

ws_fit_goal ws_fit_make_goal(const ws_trace *trace, double within_pct, double target_us, int step,
                             bool total)
{
    const bool is_large = ws_trace_describe(trace).distinct_launches > MAX_LAUNCHES_FOR_FULL_SEARCH;

    return (ws_fit_goal){ .within_pct = within_pct == 0 ? DEFAULT_WITHIN_PCT : within_pct,
                          .target_us = target_us,
                          .step = step,
                          .total = total,
                          .parts = is_large ? SPARSE_PARTITION_COUNT : 0 };
}

bool ws_fit_check_group_size(const ws_question *question, ws_error *err)
{
    const int max_sms = question->sms ? question->sms : ws_card_describe(question->card).sms;

    return ws_groups_check_size(question, 1, (size_t)max_sms, err);
}
