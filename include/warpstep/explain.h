/* What limits a program, and why another card is faster. The rules of warpstep.h apply. Fractions
 * run from 0 to 1. The trace and the cards must outlive a result. */
#ifndef WARPSTEP_EXPLAIN_H
#define WARPSTEP_EXPLAIN_H

#include "warpstep/warpstep.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ws_explain_options {
    bool total_time; /* compare ws_result.total_us, and not critical_kernel_us */
    ws_sweep_options sweep;
} ws_explain_options;

typedef struct ws_figure {
    const char *name;    /* a constant, such as "dram" */
    const char *meaning; /* a readable description */
    double value;
} ws_figure;

/* Every finding lists the same names in the same order. */
typedef struct ws_figures {
    size_t count;
    const ws_figure *items;
} ws_figures;

typedef struct ws_finding {
    const char *kernel; /* NULL for the whole program */
    int64_t launches;
    double kernel_us;     /* the sum over its launches */
    const char *verdict;  /* the kind of `limiter`, such as "compute"; see docs/explain.md */
    double verdict_share; /* the fraction of kernel_us with a limiter of that kind */
    const char *limiter;  /* of the largest part of kernel_us, as in ws_result */

    ws_figures cycles; /* what the warp schedulers do; the fractions sum to 1 */
    ws_figures busy;   /* the fraction of the time for which each resource is in use */
    ws_figures gains;  /* the speed-up from doubling each resource; NAN if not tried */

    ws_occupancy occupancy; /* of the longest launch */
    double busy_sms;        /* SMs that get a block, as a mean over time */
    double warps_per_sm;    /* in the first wave, as a mean over SMs and time */
    /* Hits over the loaded bytes that reach each cache; NAN with no such cache or bytes. */
    double l1_hit_rate, l2_hit_rate;
    /* Each instruction counts for every thread of its warp, and a floating-point one as a
     * multiply-add, so this is an upper bound. */
    double operations;
    double dram_bytes; /* read and written */
    /* kernel_us less the launches that were not simulated. `cycles`, `busy`, the hit rates,
     * `operations` and `dram_bytes` cover only this time; if it is 0, the fractions are NAN. */
    double simulated_us;
    /* Its position on the roofline. The last is INFINITY with no DRAM traffic. */
    double goperations_per_s, dram_gbytes_per_s, operations_per_byte;
} ws_finding;

typedef struct ws_explanation {
    ws_result result; /* with no list of launches */
    /* What `operations` counts: "FP32", "FP64", "FP16", "tensor" or "integer". */
    const char *arithmetic;
    double peak_goperations_per_s, peak_dram_gbytes_per_s; /* the roofs */
    ws_finding whole;
    size_t kernel_count;
    const ws_finding *kernels;        /* longest first; their gains are always in their own time */
    ws_strings notes;                 /* beyond the result's */
    double ridge_operations_per_byte; /* at which the two roofs meet */
} ws_explanation;

/* Takes up to 14 simulations. `options` may be NULL. */
ws_explanation *ws_explain(const ws_question *question, const ws_explain_options *options,
                           ws_error *err);
void ws_explanation_free(ws_explanation *explanation);

typedef struct ws_cause {
    /* "sms", "clock", "bandwidth", "coalescing", "architecture" or "rest" */
    const char *name, *meaning;
    bool differs;  /* between the cards; if not, both numbers are 1 */
    double factor; /* from its Shapley value in log time. The factors multiply to the speed-up */
    double alone;  /* the gain from this change only; NAN if that card cannot run the trace */
} ws_cause;

typedef struct ws_attribution {
    ws_result from, to; /* both anchored or both blind, with no list of launches */
    double from_gbytes_per_s, to_gbytes_per_s; /* DRAM peaks, after any scaling */
    double speedup;
    size_t cause_count;
    const ws_cause *causes;
    ws_strings notes; /* beyond the results' */
} ws_attribution;

/* Attributes the speed-up from the card `from` to the question's. The question's SM count and
 * memory scaling apply only to its own card. Takes up to 64 simulations. `options` may be NULL. */
ws_attribution *ws_attribute(const ws_question *to, const ws_card *from,
                             const ws_explain_options *options, ws_error *err);
void ws_attribution_free(ws_attribution *attribution);

#ifdef __cplusplus
}
#endif

#endif
