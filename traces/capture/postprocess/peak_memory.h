/* The peak device memory allocation of a program. */
#ifndef TRACES_CAPTURE_POSTPROCESS_PEAK_MEMORY_H
#define TRACES_CAPTURE_POSTPROCESS_PEAK_MEMORY_H

#include "traces/capture/records/timing_run.h"

/* Returns the maximum over the run's processes on `device`. A process that queries the free memory
 * and then holds over half of the device's memory is assumed to size a memory pool to the device,
 * as JAX does. The pool would be smaller on a smaller device, so only allocations before the query
 * count. */
int64_t peak_memory_compute(const struct timed_run *run, uint32_t device);

#endif
