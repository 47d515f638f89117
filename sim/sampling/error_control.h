/* Error control: a launch is simulated with growing samples until the estimated relative error e of
 * its cycle count satisfies
 *
 *     e sqrt(f) <= sampling.tolerance
 *
 * or its budget is spent. f is the launch's fraction of the trace's instructions, so independent
 * errors of the launches combine to the tolerance. e is the smaller of the sampler's own estimate
 * and, from the second sample on,
 *
 *     d / sqrt(g + 1)
 *
 * where d is the relative change from the previous sample, which was g times smaller. That is the
 * standard error if the variance is inversely proportional to the size. If only the SM count grew,
 * the last of k SMs ends later in proportion to ln(k), and e is at least
 *
 *     d / sqrt(g + 1) x ln(chip's SMs / k) / ln(g)
 *
 * Small samples can agree by chance, so a sample grows at least towards sampling.check_budget, and
 * a first sample far below that is always followed by a second. A sample that would cost as much as
 * the grid is replaced by the grid. */
#ifndef SIM_SAMPLING_ERROR_CONTROL_H
#define SIM_SAMPLING_ERROR_CONTROL_H

#include "sim/sampling/launch_sampler.h"

/* Sets sampler->estimate, with its lower bounds enabled unless the whole grid was simulated. */
bool sample_with_error_control(const struct launch_sampler *sampler);

#endif
