/* Completes CUPTI's records of work that the device launches itself. In both functions, `works`
 * holds the work of `process`. */
#ifndef TRACES_CAPTURE_RECORDS_DEVICE_LAUNCHES_H
#define TRACES_CAPTURE_RECORDS_DEVICE_LAUNCHES_H

#include "traces/capture/records/timing_run.h"

/* Work in the body of a conditional graph node has no correlation ID and runs in an internal
 * stream. Assigns it the correlation ID and stream of its graph launch. Must be called before
 * `works` is sorted. */
void device_launches_assign_conditional_bodies(const struct timed_process *process,
                                               struct timed_work *works);

/* Child grids and device-launched graphs have no records, but the parent kernel's successor waits
 * for them. Extends each parent's duration until its successor starts or a host wait returns.
 * `works` must be in submission order, with call_start_ns set. */
void device_launches_extend_parents(const struct timed_process *process, struct timed_work *works);

#endif
