/* Stores the times of a capture's anchor runs in the launches of its trace. */
#ifndef TRACES_CAPTURE_POSTPROCESS_LAUNCH_TIMINGS_H
#define TRACES_CAPTURE_POSTPROCESS_LAUNCH_TIMINGS_H

#include "traces/capture/records/anchor_runs.h"

/* Sets launch.timings. `work_nodes` has a node for each of capture->work_items. The time of each
 * aligned segment (launch_alignment.h) is divided among its captured launches in proportion to
 * their captured times. A launch that is in no segment gets no timing. */
void launch_timings_store(const struct timed_run *capture, const anchor_run_list *anchor_runs,
                          const struct trace_node *work_nodes, struct trace *trace);

#endif
