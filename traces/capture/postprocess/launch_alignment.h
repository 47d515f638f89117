/* Aligns the launch sequences of two runs of one program, as diff aligns lines: by a longest common
 * subsequence of their kernels. Grids are not compared, since a library may size them to the SM
 * count. */
#ifndef TRACES_CAPTURE_POSTPROCESS_LAUNCH_ALIGNMENT_H
#define TRACES_CAPTURE_POSTPROCESS_LAUNCH_ALIGNMENT_H

#include <stdint.h>

#include "base/arena.h"

struct kernel_sequence {
    const uint64_t *kernel_ids;
    size_t count;
};

/* The launches [start[r], end[r]) of runs r = 0 and 1 do the same work. Neither range is empty. */
struct aligned_segment {
    size_t start[2], end[2];
};

typedef VEC(struct aligned_segment) aligned_segment_list;

/* Returns the segments in order. A launch with a counterpart forms a segment with it. Between two
 * such pairs:
 *
 * - Launches in both runs form one segment: a library selected other kernels.
 * - Launches in one run that repeat the preceding ones are in no segment: a loop ran longer.
 * - Other launches in one run, such as the reduction of a split-K GEMM, join the preceding segment,
 *   or the following one at the start of the run. */
aligned_segment_list align_launches(struct arena *arena, const struct kernel_sequence runs[2]);

#endif
