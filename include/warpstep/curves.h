/* Sweeps over lists of values, returned as curves, and the time that each kernel loses on fewer
 * SMs. The rules of warpstep.h apply. The inputs' traces and cards must outlive a result. */
#ifndef WARPSTEP_CURVES_H
#define WARPSTEP_CURVES_H

#include "warpstep/scaling.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { WS_MAX_SWEEP_POINTS = 100000 };

typedef struct ws_sweep_value {
    const char *text; /* a card parameter's value; unused in other lists */
    double number;    /* in a result, a parameter's is parsed from `text`, or NAN for a word */
} ws_sweep_value;

typedef struct ws_value_list {
    const ws_sweep_value *items;
    size_t count;
} ws_value_list;

typedef enum ws_dimension {
    WS_DIMENSION_BLOCKS,
    WS_DIMENSION_SMS,
    WS_DIMENSION_THREADS, /* per block; see ws_sketch_with_threads() */
    WS_DIMENSION_PARAMETER,
    WS_DIMENSION_COUNT
} ws_dimension;

/* Every combination of the lists is simulated for each input. The longest list, or the first of
 * several, is the x axis. With no list, the SM counts are ws_inputs_list_sm_counts()'s. */
typedef struct ws_sweep_plan {
    const ws_question *inputs;
    size_t input_count;
    const char *const *input_paths; /* for ws_inputs_get_label(); or NULL */
    ws_value_list value_lists[WS_DIMENSION_COUNT];
    const char *parameter_key; /* of WS_DIMENSION_PARAMETER, as for ws_card_set() */
    bool uses_total_time;      /* compare total_us, and not critical_kernel_us */
    /* An input's group_by applies if only the SM count varies and ws_groups_check_size() passes.
     * Otherwise it is ignored, or with this flag the plan is refused. */
    bool requires_groups;
} ws_sweep_plan;

typedef struct ws_curve_point {
    const ws_sweep_value *values[WS_DIMENSION_COUNT]; /* NULL for a dimension with no list */
    const ws_question *request;
    const ws_result *result;
    double x;                /* the value on the x axis, or the index of a word */
    double time_us;          /* NAN if the result is a failure */
    double speedup;          /* over the curve's baseline */
    int64_t blocks_per_wave; /* SMs x resident blocks, for the longest launch */
} ws_curve_point;

typedef struct ws_curve {
    const char *input_label;                    /* the trace's name, or its path */
    const ws_curve_point *points;               /* in the order of the list */
    const ws_curve_point *const *sorted_points; /* by ascending x */
    const ws_curve_point *const *valid_points;  /* the sorted points that are not failures */
    ws_shape shape;                             /* of the valid points; its count may be 0 */
    const ws_curve_point *baseline_point;       /* the input's first valid point; or NULL */
    const ws_curve_point *knee_point; /* if x is the SM count and the gain ends; else NULL */
    const ws_curve_point *max_refit_change_point; /* where refitting matters most; or NULL */
} ws_curve;

typedef struct ws_curves {
    ws_dimension x_dimension;
    bool has_categorical_x; /* some value on the x axis is not a number */
    bool uses_total_time;
    const char *parameter_key;
    size_t input_count, curve_count, points_per_curve;
    /* ws_curves_run() sets the rest. */
    const ws_curve *items;     /* input after input */
    ws_sweep sweep;            /* every point's result, curve after curve */
    bool has_refitted_results; /* some result has `refitted` */
} ws_curves;

/* Checks the plan and counts its curves, without simulating. Whatever the plan points to must
 * outlive the result. */
ws_curves *ws_curves_new(const ws_sweep_plan *plan, ws_error *err);

/* Simulates every point; call it once. Fails if it is cancelled, or if a value is invalid for its
 * card or sketch. A point that cannot be simulated has a `failure`, as in ws_sweep_run(). `options`
 * may be NULL. */
bool ws_curves_run(ws_curves *curves, const ws_sweep_options *options, ws_error *err);
void ws_curves_free(ws_curves *curves);

/* Writes the SM counts of a default sweep to `values`, which has room for WS_MAX_SMS, and returns
 * their number. They ascend from 1 to twice reference_sms or, if that is 0, the largest card's
 * count. A range of over 80 is reduced to counts at most 10% apart, the reference, its half, and
 * both sides of the largest stair-steps that the inputs' grids predict. */
size_t ws_inputs_list_sm_counts(const ws_question *inputs, size_t input_count, int reference_sms,
                                ws_sweep_value *values);

/* The name of an input's trace, or its path if another input's trace has the same name, as
 * before/app.wst and after/app.wst do. `paths` may be NULL. */
const char *ws_inputs_get_label(const ws_question *inputs, size_t input_count,
                                const char *const *paths, size_t index);

/* Losses by kernel or range */

/* Fails if `point_count` results for each question would hold over 1,000,000 groups in all. */
bool ws_groups_check_size(const ws_question *questions, size_t question_count, size_t point_count,
                          ws_error *err);

typedef struct ws_group_loss {
    double lost_us;       /* its kernel time in reduced_result, less that in reference_result */
    double lost_fraction; /* of the program's loss; NAN if that is negligible */
    int knee_sm_count;    /* from which the group gains no more; 0 if it keeps gaining */
} ws_group_loss;

typedef struct ws_losses {
    const ws_result *reduced_result,
        *reference_result; /* on fewer and on more SMs; they may be the same */
    double lost_us;
    bool is_negligible;                /* the loss is at most 0.1% of the reference's kernel time */
    const ws_group_loss *group_losses; /* indexed like the results' groups */
} ws_losses;

/* Compares a curve's smallest SM count with the card's own, or with its largest if the card's is
 * not on the curve. NULL if the curve has no valid point or no groups. */
ws_losses *ws_curve_compute_losses(const ws_curve *curve);

/* Compares the fit's `fewest`, or the next smaller count if that is the largest, with the largest.
 * NULL if the fit has no `fewest` or no groups. */
ws_losses *ws_fit_compute_losses(const ws_fit *fit);
void ws_losses_free(ws_losses *losses);

#ifdef __cplusplus
}
#endif

#endif
