/* Selects the SM counts of a default sweep, from 1 to twice a reference count. A range of at most
 * MAX_DEFAULT_POINT_COUNT counts is kept whole. Otherwise the selection is:
 *
 *   - every count up to 20, then multiples of 2 up to 40, of 4 up to 80, and so on, so that
 *     adjacent counts differ by 5% to 10%;
 *   - the reference count, its half and its double;
 *   - both sides of each stair-step, largest first, up to MAX_DEFAULT_POINT_COUNT counts in all.
 *
 * A stair-step is where one more SM is expected to save at least 12% of the time,
 * because it lowers a launch's wave count or the block count of its busiest SM. The estimate uses
 * grids and occupancy, and no simulation. */
#ifndef ANALYSIS_SCALING_DEFAULT_SM_COUNTS_H
#define ANALYSIS_SCALING_DEFAULT_SM_COUNTS_H

#include "sim/simulate.h"

enum { MAX_DEFAULT_POINT_COUNT = 80 };

/* Returns whether each SM count from 0 to MAX_SMS is selected. If reference_sm_count is 0, each
 * request's card supplies one. The requests' sm_count is ignored. */
const bool *select_default_sm_counts(struct arena *arena, const struct simulation_request *requests,
                                     size_t request_count, int64_t reference_sm_count);

#endif
