/* Compares predicted with measured total kernel time, for each program, card, SM count and size:
 *
 *     error = (predicted - measured) / measured
 *
 * where the measured time is the median of the repeats. */
#ifndef VALIDATE_COMPARE_COMPARISON_H
#define VALIDATE_COMPARE_COMPARISON_H

#include "analysis/batch.h"
#include "validate/compare/statistics.h"
#include "validate/measure/measurements.h"

enum prediction_method {
    METHOD_ANCHORED, /* to the capture alone */
    METHOD_BLIND,
    METHOD_LINEAR,   /* baseline: captured time scaled by blocks per SM */
    METHOD_WAVES,    /* baseline: each launch's captured time scaled by its wave count */
    METHOD_ISOLATED, /* for a split: anchored, without the co-runner */
    METHOD_ISOLATED_BLIND,
    METHOD_EXTRA_ANCHORS, /* anchored, also to the trace's anchor runs */
    METHOD_COUNT
};

/* How a measured run differs from the capture. */
enum change_kind {
    CHANGE_FEWER_SMS,
    CHANGE_MORE_SMS,
    CHANGE_CARD,
    CHANGE_SIZE,
    CHANGE_NONE,   /* the anchor point, which counts only towards blind errors */
    CHANGE_SKETCH, /* the trace is not a capture */
    CHANGE_SPLIT,  /* a co-runner used the remaining SMs */
    CHANGE_COUNT
};

/* How a measured run's launches compare with the trace's. Libraries select kernels and grids by the
 * available SM count. */
enum launch_match {
    LAUNCH_MATCH_SAME,
    LAUNCH_MATCH_OTHER_GRIDS, /* same kernels and launch counts */
    LAUNCH_MATCH_OTHER_KERNELS,
    LAUNCH_MATCH_ANY, /* only as a filter */
};

/* A trace, and the workload name of its measurements. */
struct validation_target {
    const char *workload_name;
    const char *set_name; /* NULL unless it is a reference workload */
    const struct trace *trace;
    /* If not 0, selects only the captured card's rows with at least this many SMs. */
    int64_t min_sm_count;
    const struct trace *corunner_trace; /* NULL unless it is a split */
};

struct comparison_point {
    const struct validation_target *target;
    const struct timing_record *timing; /* a representative of the point's rows */
    const struct card *card;
    enum change_kind change_kind;
    enum launch_match launch_match;
    int64_t resized_block_count; /* 0 if the grid is not resized */
    int64_t repeat_count;
    double measured_ns;                /* median of the repeats */
    double predicted_ns[METHOD_COUNT]; /* NAN where a method does not apply */
    const char *limiter;
    uint32_t approximation_mask;   /* of the prediction that gave `limiter` */
    bool has_inferred_trip_counts; /* in any launch */
    const char *exclusion_reason;  /* NULL if the point counts towards the errors */
};

struct card_override {
    const char *key, *value;
};

struct comparison_options {
    const struct card *card; /* NULL to use each measurement's card */
    const struct card_override *overrides;
    size_t override_count;
    bool is_blind, is_exact;
    struct sweep_options sweep_options;
};

/* The card for all rows with the card name, SM count and clock of `timing`. */
struct card_cache_entry {
    const struct timing_record *timing;
    struct card *card;
};

struct comparison {
    struct arena *arena;
    VEC(struct validation_target) targets;
    struct timing_set timings;
    VEC(struct comparison_point) points; /* sorted by target, card, SM count and size */
    VEC(struct card_cache_entry) card_cache;
    VEC(struct trace *) owned_traces;
    VEC(const char *) notes;
};

struct comparison *comparison_new(void);
void comparison_free(struct comparison *comparison); /* accepts NULL */

/* These two functions add targets; call them after reading `timings`. `name` and `set` may be NULL.
 * If both are, the reference workloads of every set are added. */
bool comparison_add_trace(struct comparison *comparison, const struct trace *trace,
                          const char *name, struct error *err);
bool comparison_add_reference_workloads(struct comparison *comparison, const char *name,
                                        const char *set, struct error *err);

/* Groups the timings into points, and predicts each point by every applicable method. */
bool comparison_run(struct comparison *comparison, const struct comparison_options *options,
                    struct error *err);

/* The first phase of comparison_run(): fills `points`, without predictions. */
bool comparison_find_points(struct comparison *comparison, const struct comparison_options *options,
                            struct error *err);

static inline double comparison_point_get_error_pct(const struct comparison_point *point,
                                                    enum prediction_method method)
{
    return 100 * (point->predicted_ns[method] / point->measured_ns - 1);
}

#endif
