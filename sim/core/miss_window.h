/* Back-pressure from an SM's limit on outstanding L1 misses. Each miss holds a fraction of the
 * limit from when it leaves the SM until its data returns, and fractions are released in order, so
 *
 *     departure of a miss >= completion of the misses that left one whole limit before it
 *
 * The limit is tracked in MISS_WINDOW_SEGMENT_COUNT segments, each with the latest completion of
 * its misses, so that the cost does not depend on the number of outstanding misses. */
#ifndef SIM_CORE_MISS_WINDOW_H
#define SIM_CORE_MISS_WINDOW_H

#include <stdint.h>

#include "base/arithmetic.h"

enum { MISS_WINDOW_SEGMENT_COUNT = 64 };

struct miss_window {
    double position;                     /* the sum of all reserved fractions, in segments */
    uint64_t first_segment, end_segment; /* of the latest reservation */
    double completion_cycles[MISS_WINDOW_SEGMENT_COUNT];
};

/* Reserves `fraction` of the limit, and returns the first cycle at which that much is free. */
static inline double miss_window_reserve(struct miss_window *window, double fraction)
{
    double free_cycle = 0;

    window->first_segment = (uint64_t)window->position;
    window->position += MIN(fraction, 1.0) * MISS_WINDOW_SEGMENT_COUNT;
    for (; (double)window->end_segment < window->position; window->end_segment++)
        free_cycle = MAX(
            free_cycle, window->completion_cycles[window->end_segment % MISS_WINDOW_SEGMENT_COUNT]);
    return free_cycle;
}

/* Sets the cycle at which the latest reservation is released. */
static inline void miss_window_set_completion(struct miss_window *window, double cycle)
{
    for (uint64_t segment = window->first_segment; segment < window->end_segment; segment++) {
        double *completion_cycle = &window->completion_cycles[segment % MISS_WINDOW_SEGMENT_COUNT];

        *completion_cycle = MAX(*completion_cycle, cycle);
    }
}

#endif
