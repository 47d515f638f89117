/* Aggregates a comparison: error statistics by category and workload, and the measured and
 * simulated steps of time against grid size. */
#ifndef VALIDATE_COMPARE_ERROR_SUMMARY_H
#define VALIDATE_COMPARE_ERROR_SUMMARY_H

#include "validate/compare/comparison.h"

/* Selects the points of an error statistic. The first four equal their enum change_kind. */
enum point_category {
    CATEGORY_FEWER_SMS = CHANGE_FEWER_SMS,
    CATEGORY_MORE_SMS = CHANGE_MORE_SMS,
    CATEGORY_CARD = CHANGE_CARD,
    CATEGORY_SIZE = CHANGE_SIZE,
    /* Each measured run once, including the anchor; for a reference workload, only on the captured
     * card. */
    CATEGORY_BLIND,
    CATEGORY_BLIND_COUNTED,  /* CATEGORY_BLIND with all trip counts known */
    CATEGORY_BLIND_INFERRED, /* CATEGORY_BLIND with inferred trip counts */
    CATEGORY_ANCHORED,       /* the union of the first four */
    CATEGORY_SPLIT,          /* disjoint from all other categories */
    CATEGORY_SM_COUNT,       /* the union of the first two */
    CATEGORY_COUNT
};

/* Whether `point` is in CATEGORY_BLIND. */
bool error_summary_is_blind_point(const struct comparison_point *point);

/* Whether `point` is in `category` and has a prediction by `method` that counts towards the
 * errors. */
bool error_summary_includes_point(const struct comparison_point *point,
                                  enum point_category category, enum prediction_method method);

/* Statistics of the absolute error in percent. `set` and `workload` may be NULL to select all,
 * except that staircase and framework workloads count only if one of the two selects them. */
struct summary_statistics error_summary_compute(const struct comparison *comparison,
                                                const char *set, const char *workload,
                                                enum point_category category,
                                                enum prediction_method method,
                                                enum launch_match launch_match);

/* A measured step, a simulated step, or both if they have the same block count. A missing step is
 * zeroed. */
struct step_comparison {
    struct staircase_step measured_step, simulated_step;
};

/* The points of one program over grid sizes, on one card and SM count. */
struct staircase {
    const struct comparison_point *points;
    size_t point_count; /* includes excluded points */
    VEC(struct step_comparison) steps;
};

typedef VEC(struct staircase) staircase_list;

/* Uses anchored predictions where they exist, and blind ones otherwise. */
void error_summary_find_staircases(const struct comparison *comparison, staircase_list *staircases);

#endif
