/* Computes the overlaps among time intervals with a sweep over their endpoints. */
#ifndef BASE_INTERVALS_H
#define BASE_INTERVALS_H

#include <stddef.h>

struct interval {
    double start, end;
    double overlap_duration; /* the duration that at least one other interval also covers */
};

/* Sets each `overlap`, in O(count log count). Empty intervals cover nothing. */
void intervals_compute_overlaps(struct interval *intervals, size_t count);

#endif
