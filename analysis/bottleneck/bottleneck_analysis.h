/* Bottleneck analysis of a trace on one card, for the whole program and for each kernel: the
 * dominant limiter, the metrics, and the speed-up from doubling each resource. */
#ifndef ANALYSIS_BOTTLENECK_BOTTLENECK_ANALYSIS_H
#define ANALYSIS_BOTTLENECK_BOTTLENECK_ANALYSIS_H

#include "analysis/batch.h"
#include "analysis/bottleneck/sensitivity.h"
#include "sim/stats/kernel_metrics.h"

/* Categories of limiter. */
enum bottleneck_verdict {
    VERDICT_COMPUTE,
    VERDICT_BANDWIDTH, /* of DRAM */
    VERDICT_CACHE,
    VERDICT_SHARED_MEMORY,
    VERDICT_LOAD_STORE,
    VERDICT_INTERCONNECT,
    VERDICT_ATOMICS,
    VERDICT_LATENCY,
    VERDICT_LAUNCH,
    VERDICT_NOT_SIMULATED,
    VERDICT_COUNT
};

struct bottleneck_finding {
    const char *kernel_name; /* NULL for the whole program */
    struct kernel_metrics metrics;
    enum limiter limiter;            /* the limiter of the most time, as in a simulation result */
    enum bottleneck_verdict verdict; /* the category of `limiter` */
    double verdict_ns;               /* time in launches with a limiter of that category */
    double speedups[SENSITIVITY_COUNT]; /* NAN if the resource is absent or cannot be doubled */
};

struct bottleneck_analysis {
    struct sweep *sweep; /* its arena owns the analysis */
    struct card card;    /* with the request's SM count and memory scaling */
    const struct simulation_result *result;
    enum arithmetic_kind arithmetic_kind; /* the kind that a roofline should show */
    struct bottleneck_finding program_finding;
    VEC(struct bottleneck_finding) kernel_findings; /* longest first */
    VEC(const char *) notes;
};

/* The program's speed-ups compare kernel time, or total time if `use_total_time`. A kernel's
 * speed-ups compare its own time. Release the result with sweep_free(analysis->sweep). */
struct bottleneck_analysis *analyze_bottlenecks(const struct simulation_request *request,
                                                bool use_total_time,
                                                const struct sweep_options *options,
                                                struct error *err);

const char *verdict_get_name(enum bottleneck_verdict verdict);

#endif
