/* Compares two curves of kernel time against SM count. A curve has a step at n SMs if its time
 * differs from that at n - 1 by a factor of over 1.05 n / (n - 1): 5% more than linear scaling. */
#ifndef BENCHMARK_STEPS_H
#define BENCHMARK_STEPS_H

enum { CURVE_MAX_SM_COUNT = 264 };

struct scaling_curve {
    double kernel_us[CURVE_MAX_SM_COUNT + 1]; /* indexed by SM count; 0 if not simulated */
};

/* Fills `sm_counts` with every SM count, in order of priority: five that span the range, then
 * alternately the two sides of the next highest step of `sampled` and another adjacent pair. */
void steps_order_sm_counts(const struct scaling_curve *sampled, int *sm_counts);

struct curve_agreement {
    double mean_error_pct, max_error_pct; /* of |sampled - exact| / exact */
    int step_count;                       /* steps in either curve */
    int unmatched_step_count; /* steps with under half their height in the other curve */
};

/* Compares the curves at the SM counts that `exact` has; it must have at least one. */
struct curve_agreement steps_compare_curves(const struct scaling_curve *sampled,
                                            const struct scaling_curve *exact);

#endif
