/* Estimates the instruction count of every warp from its summary, by regression on the warps whose
 * paths were reconstructed:
 *
 *     score             = intercept + a x event_count + b x busy_cycles
 *     instruction_count = f(score)
 *
 * Cycles are noisier than events, so b is 0 unless it removes much of the residual, as it does for
 * a loop with no memory access. f is piecewise linear, through the mean score and the mean
 * instruction count of each stratum of the sample, and proportional beyond the highest sample. */
#ifndef TRACES_CAPTURE_RECONSTRUCT_WORK_ESTIMATES_H
#define TRACES_CAPTURE_RECONSTRUCT_WORK_ESTIMATES_H

#include "base/arena.h"
#include "traces/capture/records/patch.h"

struct sampled_warp {
    struct warp_summary summary;
    double instruction_count;
};

/* Returns an instruction count of at least 1 for each of `summaries`. sample_count is at least 1.
 */
double *work_estimate_instruction_counts(struct arena *arena, const struct sampled_warp *samples,
                                         size_t sample_count, const struct warp_summary *summaries,
                                         size_t summary_count, bool may_use_cycles);

#endif
