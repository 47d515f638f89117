/* Finds the NVTX range that encloses the submitting call of each launch, copy and memset, and
 * whether the profiler was started. A thread with no open range inherits the range of the main
 * thread, which is the first to open a range; this suits the worker thread of a backward pass. A
 * library's range also nests in the inherited range. */
#ifndef TRACES_CAPTURE_RECORDS_NVTX_RANGES_H
#define TRACES_CAPTURE_RECORDS_NVTX_RANGES_H

#include "traces/capture/records/timing_run.h"

/* Sets range_number and is_profiled of the work of `process`, and appends to run->ranges. */
void nvtx_ranges_assign(struct arena *arena, struct timed_run *run, struct timed_process *process);

/* Copies into `trace` the ranges that enclose a kept node, and sets the range of each of
 * partial_nodes. See dependency_graph_build(). */
void nvtx_ranges_store(const struct timed_run *run, struct trace_node *partial_nodes,
                       struct trace *trace);

#endif
