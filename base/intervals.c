#include "base/intervals.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/arithmetic.h"

struct interval_endpoint {
    double time;
    struct interval *interval;
    int open_count_delta; /* +1 at a start, -1 at an end */
};

static int compare_by_time(const void *a, const void *b)
{
    return COMPARE(((const struct interval_endpoint *)a)->time,
                   ((const struct interval_endpoint *)b)->time);
}

void intervals_compute_overlaps(struct interval *intervals, size_t count)
{
    struct arena *arena = arena_new();
    struct interval_endpoint *endpoints = ARENA_NEW(arena, struct interval_endpoint, 2 * count);
    double overlap_time = 0; /* total so far with two or more intervals open */
    long open_count = 0;

    for (size_t i = 0; i < count; i++) {
        intervals[i].overlap_duration = 0;
        endpoints[2 * i] = (struct interval_endpoint){ intervals[i].start, &intervals[i], 1 };
        endpoints[2 * i + 1] = (struct interval_endpoint){ intervals[i].end, &intervals[i], -1 };
    }
    qsort(endpoints, 2 * count, sizeof *endpoints, compare_by_time);
    for (size_t i = 0; i < 2 * count; i++) {
        overlap_time += open_count > 1 ? endpoints[i].time - endpoints[i - 1].time : 0;
        endpoints[i].interval->overlap_duration -= endpoints[i].open_count_delta * overlap_time;
        open_count += endpoints[i].open_count_delta;
    }
    arena_free(arena);
}
