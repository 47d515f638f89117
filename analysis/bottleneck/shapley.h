/* Shapley values (Shapley, 1953) of a set of changes:
 *
 *     value of change i = mean over permutations of v(changes before i, and i) - v(changes before
 * i)
 *
 * If v is undefined for some sets, the mean is over the permutations that avoid them. In both cases
 * the values add up to v(all changes) - v(no change). */
#ifndef ANALYSIS_BOTTLENECK_SHAPLEY_H
#define ANALYSIS_BOTTLENECK_SHAPLEY_H

enum { SHAPLEY_MAX_CHANGES = 8 };

/* values[set] is v for the changes whose bits are set, or NAN if undefined. Returns false if no
 * permutation is valid. */
bool shapley_compute_values(const double *values, int change_count, double *shapley_values);

#endif
