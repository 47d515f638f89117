/* Comparing simulated with measured times. The rules of warpstep.h apply. */
#ifndef WARPSTEP_VALIDATE_H
#define WARPSTEP_VALIDATE_H

#include "warpstep/simulate.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ws_validate_options {
    const ws_trace *trace;      /* NULL: the reference workloads' */
    const char *measurements;   /* a database or its export; NULL: the bundled ones */
    const char *name;           /* NULL: the trace's name or the only one; with no trace, all */
    const char *set;            /* of reference workloads: a word of `--only`, or NULL */
    const ws_card *card;        /* NULL: the one that each measurement names */
    const ws_setting *settings; /* applied to each card, after the measured clock */
    size_t setting_count;
    bool blind, exact; /* blind: make no anchored predictions */
    ws_sweep_options sweep;
} ws_validate_options;

/* WS_LINEAR scales the captured time by blocks per SM, and WS_WAVES by each launch's whole waves.
 * WS_ALONE and WS_ALONE_BLIND predict a split as if the rest of the card were idle. Only
 * WS_EXTRA_ANCHORS uses a trace's extra anchors, and it skips the points at which they were
 * measured. */
typedef enum ws_method {
    WS_ANCHORED,
    WS_BLIND,
    WS_LINEAR,
    WS_WAVES,
    WS_ALONE,
    WS_ALONE_BLIND,
    WS_EXTRA_ANCHORS,
    WS_METHODS
} ws_method;

/* How a run's launches compare with the trace's. Libraries select kernels by SM count. */
typedef enum ws_launches {
    WS_SAME_LAUNCHES,
    WS_OTHER_GRIDS, /* the same kernels, each as often; persistent ones are refitted */
    WS_OTHER_KERNELS,
    WS_ANY_LAUNCHES, /* as a filter */
} ws_launches;

/* One program, card, SM count and size. */
typedef struct ws_point {
    const char *workload, *set; /* no set for a trace of the caller's */
    /* fewer-sms, more-sms, other-card, sizes, as-captured, sketch or split */
    const char *question;
    const char *card, *card_title;
    double clock_mhz;
    int sms, captured_sms;
    int64_t size;   /* -1 for none */
    int64_t blocks; /* the mean of its launches; 0 if they were not recorded */
    int64_t repeats;
    double measured_us;              /* total kernel time: the median of the repeats */
    double predicted_us[WS_METHODS]; /* NAN where a method does not apply */
    double error_pct[WS_METHODS];    /* (predicted - measured) / measured */
    const char *limiter;
    bool inferred;     /* some launch's trip counts were estimated at capture */
    bool counts_blind; /* WS_EVERY_RUN includes the point */
    const char *apart; /* why the point is excluded from all statistics; else NULL */
    ws_launches launches;
    double simulated_fraction;   /* as in ws_result, but NAN if the trace has no measured time */
    uint32_t approximation_mask; /* of the prediction that gave `limiter` */
} ws_point;

/* A jump in time against grid size. */
typedef struct ws_step {
    int64_t blocks; /* the first size on the higher level */
    /* The time on that level, and its rise over the previous one. NAN for the curve that has no
     * step here. */
    double measured_us, measured_rise_us, simulated_us, simulated_rise_us;
} ws_step;

typedef struct ws_staircase {
    const ws_point *points;
    size_t point_count;
    const ws_step *steps;
    size_t step_count;
} ws_staircase;

typedef struct ws_validation {
    const ws_point *points; /* by workload, capture, card, SMs and size */
    size_t point_count;
    const ws_staircase *staircases;
    size_t staircase_count;
    ws_strings notes;
} ws_validation;

/* Compares simulated with measured times. Needs no GPU. The trace must outlive the result. */
ws_validation *ws_validate(const ws_validate_options *options, ws_error *err);
void ws_validation_free(ws_validation *validation);

/* Selects the points of a statistic. */
typedef enum ws_topic {
    WS_FEWER_SMS,
    WS_MORE_SMS,
    WS_OTHER_CARD,
    WS_SIZES,
    WS_EVERY_RUN,      /* once each; for a reference workload, on the card of its capture */
    WS_COUNTED_TRIPS,  /* WS_EVERY_RUN for programs whose trip counts are all known */
    WS_INFERRED_TRIPS, /* WS_EVERY_RUN for the other programs */
    WS_EVERY_CHANGE,   /* the first four together */
    WS_SPLIT,          /* beside another program; no other topic counts these */
    WS_OTHER_SM_COUNT, /* the first two together */
} ws_topic;

/* Statistics of absolute errors; NAN with a count of 0. */
typedef struct ws_errors {
    size_t count;
    double mean_pct, median_pct, p95_pct, worst_pct;
} ws_errors;

/* `set` and `workload` may be NULL; the sets "steps" and "frameworks" count only when requested.
 * The run that was captured counts only for WS_BLIND. Takes the points of WS_SAME_LAUNCHES. */
ws_errors ws_validation_errors(const ws_validation *validation, const char *set,
                               const char *workload, ws_topic topic, ws_method method);

/* Like ws_validation_errors(), over the points that match `launches`. */
ws_errors ws_validation_errors_with(const ws_validation *validation, const char *set,
                                    const char *workload, ws_topic topic, ws_method method,
                                    ws_launches launches);

bool ws_validation_has_one_workload(const ws_validation *validation);

/* Each kind is judged separately, so that the many points of one cannot hide another's errors. */
typedef enum ws_check_kind {
    WS_CHECK_PROGRAMS,
    WS_CHECK_FRAMEWORKS,
    WS_CHECK_SPLITS,
    WS_CHECK_KIND_COUNT
} ws_check_kind;

typedef struct ws_check {
    ws_check_kind kind;
    bool is_anchored; /* the errors are blind ones only if no point is anchored */
    bool has_passed;  /* their mean is within the tolerance */
    ws_errors errors;
} ws_check;

typedef struct ws_verdict {
    double tolerance_pct;
    bool has_passed;                      /* there is a check, and every check passes */
    size_t check_count;                   /* one for each kind that has points */
    ws_check checks[WS_CHECK_KIND_COUNT]; /* in order of kind */
} ws_verdict;

/* `set` is that of ws_validate_options. A `tolerance_pct` of 0 selects 10. */
ws_verdict ws_validation_compute_verdict(const ws_validation *validation, const char *set,
                                         double tolerance_pct);

typedef struct ws_staircase_errors {
    /* Steps that were measured; also simulated at the same size; and only simulated. */
    int64_t measured_count, matched_count, simulated_only_count;
    double max_level_pct, max_rise_pct; /* absolute errors of the matched steps; NAN for none */
} ws_staircase_errors;

ws_staircase_errors ws_staircase_compute_errors(const ws_staircase *staircase);

/* Writes the file from which ws_result.error_pct comes. Needs the check set. */
bool ws_validation_save_bands(const ws_validation *validation, const char *path, ws_error *err);

#ifdef __cplusplus
}
#endif

#endif
