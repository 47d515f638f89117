/* Amdahl's and Gustafson's laws, for a serial fraction f and a speed-up s of the remainder:
 *
 *     Amdahl, the same problem in less time:        1 / (f + (1 - f) / s)
 *     Gustafson, a larger problem in the same time: f + (1 - f) s
 *
 * s may be infinite. */
#ifndef ANALYSIS_AMDAHL_SCALING_LAWS_H
#define ANALYSIS_AMDAHL_SCALING_LAWS_H

double compute_amdahl_speedup(double serial_fraction, double speedup);
double compute_gustafson_speedup(double serial_fraction, double speedup);

/* What Amdahl's law implies for an observed speed-up x. A field is NAN if it has no solution. */
struct amdahl_check {
    bool is_achievable;
    double required_speedup;    /* the s that gives x with this f: (1 - f) / (1/x - f) */
    double max_serial_fraction; /* the f that gives x with this s: (1/x - 1/s) / (1 - 1/s) */
    /* If f is instead a fraction of the accelerated run, which is x times shorter: */
    double original_serial_fraction; /* f / x */
    double original_speedup;         /* (x - f) / (1 - f) */
};

struct amdahl_check check_amdahl_law(double serial_fraction, double speedup,
                                     double observed_speedup);

#endif
