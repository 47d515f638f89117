#include "validate/compare/error_summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"
#include "validate/measure/database.h"
#include "validate/measure/reference_workloads.h"

/* Step detection needs two grid sizes on each side of a step. */
enum { MIN_SIZE_COUNT = 4 };

bool error_summary_is_blind_point(const struct comparison_point *point)
{
    return !point->target->min_sm_count && !point->target->corunner_trace &&
           !(point->target->set_name && point->change_kind == CHANGE_CARD);
}

static bool is_in_category(const struct comparison_point *point, enum point_category category)
{
    const bool blind = error_summary_is_blind_point(point);

    switch (category) {
    case CATEGORY_BLIND:
        return blind;
    case CATEGORY_BLIND_COUNTED:
        return blind && !point->has_inferred_trip_counts;
    case CATEGORY_BLIND_INFERRED:
        return blind && point->has_inferred_trip_counts;
    case CATEGORY_ANCHORED:
        return point->change_kind < CHANGE_NONE;
    case CATEGORY_SM_COUNT:
        return point->change_kind == CHANGE_FEWER_SMS || point->change_kind == CHANGE_MORE_SMS;
    case CATEGORY_SPLIT:
        return point->change_kind == CHANGE_SPLIT;
    default:
        return (int)point->change_kind == (int)category;
    }
}

static bool is_target_selected(const struct validation_target *target, const char *set,
                               const char *workload)
{
    if (workload)
        return strcmp(target->workload_name, workload) == 0;
    if (set)
        return reference_is_in_set(target->set_name, set);
    return !reference_is_in_set(target->set_name, SET_STEPS) &&
           !reference_is_in_set(target->set_name, SET_FRAMEWORKS);
}

bool error_summary_includes_point(const struct comparison_point *point,
                                  enum point_category category, enum prediction_method method)
{
    /* At the anchor, every method except blind returns the captured time. */
    return !point->exclusion_reason && !isnan(point->predicted_ns[method]) &&
           is_in_category(point, category) &&
           (method == METHOD_BLIND || point->change_kind != CHANGE_NONE);
}

struct summary_statistics error_summary_compute(const struct comparison *comparison,
                                                const char *set, const char *workload,
                                                enum point_category category,
                                                enum prediction_method method,
                                                enum launch_match launch_match)
{
    struct arena *scratch = arena_new();
    double_list errors = {};

    VEC_FOR_EACH (point, &comparison->points)
        if (error_summary_includes_point(point, category, method) &&
            (launch_match == LAUNCH_MATCH_ANY || point->launch_match == launch_match) &&
            is_target_selected(point->target, set, workload))
            VEC_PUSH(scratch, &errors, fabs(comparison_point_get_error_pct(point, method)));

    const struct summary_statistics summary = statistics_summarize(errors.items, errors.count);
    arena_free(scratch);
    return summary;
}

static int compare_by_block_count(const void *a, const void *b)
{
    return COMPARE(((const struct timing_sample *)a)->block_count,
                   ((const struct timing_sample *)b)->block_count);
}

/* Returns false if `staircase` has fewer than MIN_SIZE_COUNT usable points. */
static bool find_steps(struct arena *arena, const struct staircase *staircase, bool simulated,
                       staircase_step_list *steps)
{
    VEC(struct timing_sample) samples = {};

    for (size_t i = 0; i < staircase->point_count; i++) {
        const struct comparison_point *point = &staircase->points[i];
        const double *predicted = point->predicted_ns;
        const double simulated_ns =
            predicted[isnan(predicted[METHOD_ANCHORED]) ? METHOD_BLIND : METHOD_ANCHORED];

        if (!point->exclusion_reason)
            VEC_PUSH(
                arena, &samples,
                (struct timing_sample){ point->timing->block_count / point->timing->launch_count,
                                        simulated ? simulated_ns : point->measured_ns });
    }
    if (samples.count < MIN_SIZE_COUNT)
        return false;
    qsort(samples.items, samples.count, sizeof *samples.items, compare_by_block_count);
    statistics_find_steps(arena, samples.items, samples.count, steps);
    return true;
}

static bool compare_steps(struct arena *arena, struct staircase *staircase)
{
    staircase_step_list measured = {};
    staircase_step_list simulated = {};

    if (!find_steps(arena, staircase, false, &measured) ||
        !find_steps(arena, staircase, true, &simulated))
        return false;
    for (size_t m = 0, s = 0; m < measured.count || s < simulated.count;) {
        const int64_t measured_block_count =
            m < measured.count ? measured.items[m].block_count : INT64_MAX;
        const int64_t simulated_block_count =
            s < simulated.count ? simulated.items[s].block_count : INT64_MAX;
        struct step_comparison step = {};

        if (m < measured.count && measured_block_count <= simulated_block_count)
            step.measured_step = measured.items[m++];
        if (s < simulated.count && simulated_block_count <= measured_block_count)
            step.simulated_step = simulated.items[s++];
        VEC_PUSH(arena, &staircase->steps, step);
    }
    return true;
}

static bool is_same_curve(const struct comparison_point *a, const struct comparison_point *b)
{
    return a->target == b->target && strcmp(a->timing->card_name, b->timing->card_name) == 0 &&
           a->timing->observed_sm_count == b->timing->observed_sm_count &&
           timing_get_point_clock_khz(a->timing) == timing_get_point_clock_khz(b->timing) &&
           (a->timing->size == NO_SIZE) == (b->timing->size == NO_SIZE);
}

void error_summary_find_staircases(const struct comparison *comparison, staircase_list *staircases)
{
    const struct comparison_point *points = comparison->points.items;

    for (size_t first = 0, end = 0; first < comparison->points.count; first = end) {
        while (end < comparison->points.count && is_same_curve(&points[first], &points[end]))
            end++;

        struct staircase staircase = { .points = &points[first], .point_count = end - first };
        if (points[first].timing->size != NO_SIZE && !points[first].target->corunner_trace &&
            compare_steps(comparison->arena, &staircase))
            VEC_PUSH(comparison->arena, staircases, staircase);
    }
}
