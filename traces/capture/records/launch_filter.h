/* Selects which work of a timing run is kept. Excluded work still runs, but is not in the trace. */
#ifndef TRACES_CAPTURE_RECORDS_LAUNCH_FILTER_H
#define TRACES_CAPTURE_RECORDS_LAUNCH_FILTER_H

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

struct timed_run;

/* An all-zero filter keeps all work on the device, or the green context size, of the first
 * kernel. */
struct launch_filter {
    const char *range_pattern, *kernel_pattern; /* NULL matches everything */
    bool is_profiled_only;                      /* only between the profiler's start and stop */
    int64_t skip_count, max_count; /* of the matching launches; a max_count of 0 is unlimited */
    int device_index_plus_one;     /* CUDA device ordinal + 1; 0 for any */
};

/* Stores `filter` with the records in `directory`, for timed_run_read(). */
bool launch_filter_write(const char *directory, const struct launch_filter *filter,
                         struct error *err);

/* Sets is_excluded on all work, and returns the first kept launch, or NULL on failure. */
const struct timed_work *launch_filter_apply(struct arena *arena, const char *directory,
                                             struct timed_run *run, struct error *err);

#endif
