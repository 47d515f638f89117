/* The speed-up of a whole program with more SMs, compared with the predictions of
 * analysis/amdahl/scaling_laws.h for its serial fraction. */
#ifndef ANALYSIS_AMDAHL_AMDAHL_H
#define ANALYSIS_AMDAHL_AMDAHL_H

#include "analysis/amdahl/critical_path.h"
#include "analysis/batch.h"

struct amdahl_options {
    const int64_t
        *sm_counts; /* in any order; if empty, powers of two up to 4 x the request's SM count */
    size_t point_count;
    double cpu_ns; /* CPU time for the kernels' work; 0 if unknown */
};

struct amdahl_point {
    size_t request_index; /* also the index of the result */
    struct critical_path path;
    double serial_fraction; /* fraction of the total time outside critical-path kernels */
    double max_speedup;     /* over this point, if kernels took no time */
    /* Relative to the first point. The laws use its serial fraction and the ratio of SM counts. */
    double speedup, amdahl_speedup, gustafson_speedup;
    /* GPU over CPU; NAN without cpu_ns. Amdahl's law ignores copies and launch cost. */
    double kernel_speedup_over_cpu, speedup_over_cpu, amdahl_speedup_over_cpu;
};

struct amdahl_analysis {
    struct sweep *sweep; /* owns the other fields; NULL until there are results */
    const struct simulation_request *requests;
    size_t request_count;
    VEC(struct amdahl_point) points; /* ascending; only SM counts that can run the program */
    size_t requested_index;          /* the point with the request's SM count, or else the card's */
    double cpu_total_ns, cpu_serial_fraction; /* including the same host work; or NAN */
};

/* If the request's SM count cannot run the program, requested_index selects the next listed count
 * that can; if there is none, the call fails. The caller frees analysis->sweep in both cases. */
bool amdahl_run(const struct simulation_request *request,
                const struct amdahl_options *amdahl_options, const struct sweep_options *options,
                struct amdahl_analysis *analysis, struct error *err);

#endif
