/* The dependencies within a CUDA graph launch. An executable graph is a clone of the graph that the
 * program built, so its nodes are mapped to the original nodes, which have the edges. */
#ifndef TRACES_CAPTURE_POSTPROCESS_GRAPH_EDGES_H
#define TRACES_CAPTURE_POSTPROCESS_GRAPH_EDGES_H

#include "traces/capture/records/timing_run.h"

typedef VEC(uint32_t) node_index_list;

static inline void node_list_append(struct arena *arena, node_index_list *list,
                                    const node_index_list *source)
{
    VEC_FOR_EACH (node, source)
        VEC_PUSH(arena, list, *node);
}

struct graph_edges;

struct graph_edges *graph_edges_new(struct arena *arena, const struct timed_process *process);

/* Records that `work` is trace node node_index, and appends its predecessors in the same graph
 * launch to `dependencies`, transitively through graph nodes that the trace omits. */
void graph_edges_add_node(struct graph_edges *edges, const struct timed_work *work,
                          uint32_t node_index, node_index_list *dependencies);

#endif
