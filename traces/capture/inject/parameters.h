/* Packs a launch's parameters in the layout of the kernel's parameter bank. */
#ifndef TRACES_CAPTURE_INJECT_PARAMETERS_H
#define TRACES_CAPTURE_INJECT_PARAMETERS_H

#include <sanitizer_callbacks.h>

#include "traces/capture/records/record_file.h"

enum { MAX_PARAMETER_BYTES = 32 << 10 };

/* A launch's arguments as passed to the driver call. */
struct launch_arguments {
    void **pointers, **extra_options;
    uint32_t dynamic_shared_bytes;
    bool is_known;
};

struct launch_parameters {
    struct byte_span packed_bytes;
    uint32_t dynamic_shared_bytes;
    bool is_known; /* if false, the other fields are empty */
};

struct launch_arguments parameters_get_arguments(Sanitizer_CallbackId id, const void *parameters);

static inline uint64_t compute_sanitizer_launch_id(struct arena *arena,
                                                   struct hash_map *launch_counts,
                                                   const Sanitizer_LaunchData *launch)
{
    return compute_launch_id(
        arena, launch_counts, launch->functionName,
        (const uint32_t[]){ launch->gridDim_x, launch->gridDim_y, launch->gridDim_z },
        (const uint32_t[]){ launch->blockDim_x, launch->blockDim_y, launch->blockDim_z });
}

/* The result may point into `buffer`, which must hold MAX_PARAMETER_BYTES. */
struct launch_parameters parameters_read(CUfunction function, struct launch_arguments arguments,
                                         char *buffer);

/* The parameters of graph kernel nodes, saved because a program may destroy a graph after
 * instantiating it. Initialize `arena` and zero the other fields. */
struct graph_parameters {
    struct arena *arena;
    VEC(struct launch_parameters) saved_nodes;
    struct hash_map node_indices;  /* hash of launch ID and executable graph -> index + 1 */
    struct hash_map launch_counts; /* for compute_launch_id(), within the current graph */
};

/* Must be called before each graph is saved or launched. */
void parameters_begin_graph(struct graph_parameters *graphs);
void parameters_save_graph(struct graph_parameters *graphs, CUgraphExec executable_graph,
                           CUgraph graph);

/* Must be called for each kernel node of a graph launch, in order. */
struct launch_parameters parameters_read_graph_node(struct graph_parameters *graphs,
                                                    const Sanitizer_GraphNodeLaunchData *node,
                                                    char *buffer);

#endif
