/* The host side of a timing run: which calls wait for the device, and the host time between calls.
 *
 *     host time = elapsed time - submission calls - waits for the device - profiling overhead
 *
 * The simulator adds the cost of submission itself. Tracing also slows the program's own code, so
 * the gaps between calls are taken from the host run if there was one. */
#ifndef TRACES_CAPTURE_POSTPROCESS_HOST_CALLS_H
#define TRACES_CAPTURE_POSTPROCESS_HOST_CALLS_H

#include "traces/capture/records/timing_run.h"

struct host_call {
    struct call_record record; /* a polling loop is merged into one CALL_POLLING_LOOP */
    uint32_t thread_index;     /* alternating threads share one index */
    int64_t host_ns;           /* the thread's host time since its previous call */
    int64_t gap_ns;            /* the part of host_ns between calls */
};

typedef VEC(struct host_call) host_call_list;

/* Returns the calls sorted by start time. `works` points to the first work of `process`. */
host_call_list host_calls_build(struct arena *arena, const struct timed_process *process,
                                const struct timed_work *works);

/* The median duration of the host run's submission calls; 0 if there was no host run. */
int32_t host_calls_compute_launch_call_ns(const struct timed_run *run);

/* Whether profiling overhead may have lengthened the kept part of the run by more than about 2%. */
bool host_calls_need_host_run(const struct timed_run *run);

#endif
