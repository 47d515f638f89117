/* Builds a trace's nodes from a timing run: the dependencies between launches, copies and memsets,
 * and the host time before each. Processes are serialized in start order. */
#ifndef TRACES_CAPTURE_POSTPROCESS_DEPENDENCY_GRAPH_H
#define TRACES_CAPTURE_POSTPROCESS_DEPENDENCY_GRAPH_H

#include "traces/capture/records/timing_run.h"

/* partial_nodes[i] belongs to run->works.items[i], and has its kind, launch and lines set. A kind
 * of NODE_KIND_COUNT omits the node. */
void dependency_graph_build(struct trace *trace, const struct timed_run *run,
                            const struct trace_node *partial_nodes);

#endif
