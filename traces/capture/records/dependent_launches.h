/* Programmatic dependent launch: a kernel may start before its predecessor has ended, and then
 * waits for the predecessor. CUPTI includes that overlap in both kernels' durations. */
#ifndef TRACES_CAPTURE_RECORDS_DEPENDENT_LAUNCHES_H
#define TRACES_CAPTURE_RECORDS_DEPENDENT_LAUNCHES_H

#include "traces/capture/records/timing_run.h"

/* Marks each launch that overlaps a predecessor in its stream or graph, and moves its start to the
 * predecessor's end, so that the overlap counts once. `works` holds the work of `process`, in
 * submission order. */
void dependent_launches_trim_overlap(const struct timed_process *process, struct timed_work *works);

#endif
