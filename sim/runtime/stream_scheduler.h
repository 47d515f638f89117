/* Discrete-event scheduling of launches and copies on CUDA streams. Each host thread submits its
 * nodes in order. A node starts when its dependencies have ended and its engine is free. The host
 * link carries one copy in each direction. Kernels of different streams run concurrently
 * (models/system/concurrent_kernels.h). */
#ifndef SIM_RUNTIME_STREAM_SCHEDULER_H
#define SIM_RUNTIME_STREAM_SCHEDULER_H

#include "models/card.h"
#include "models/system/concurrent_kernels.h"
#include "traces/trace.h"

struct node_cost {
    double duration_ns; /* in isolation */
    double host_ns;     /* host code before the call that submits the node */
    const struct resource_footprint *footprint; /* of a launch */
    bool is_skipped;                            /* it keeps its dependencies and takes no time */
};

struct node_span {
    double host_start_ns;      /* start of the host code before the call */
    double call_ns, return_ns; /* of the API call that submits the node */
    double start_ns, end_ns;
};

struct timeline_summary {
    double total_ns;  /* from the first call to the last end */
    double kernel_ns; /* during which any kernel runs */
};

/* For each node, the node whose API call precedes it: the previous node of its thread, or for a
 * thread's first node the previous node in the trace. Node 0 has NO_NODE. */
const int32_t *find_host_predecessors(struct arena *arena, const struct trace *trace);

/* `spans` receives one entry per node, or is NULL. */
struct timeline_summary schedule_nodes(const struct trace *trace, const struct card *card,
                                       const struct node_cost *costs, struct node_span *spans);

#endif
