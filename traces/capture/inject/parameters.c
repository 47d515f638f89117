#include "traces/capture/inject/parameters.h"

#include <cupti.h> /* for the parameters of driver calls */
#include <sanitizer_driver_cbid.h>
#include <string.h>

#include "base/arithmetic.h"

struct launch_arguments parameters_get_arguments(Sanitizer_CallbackId id, const void *parameters)
{
    const cuLaunchKernel_params *plain = parameters;
    const cuLaunchKernelEx_params *extended = parameters;
    const cuLaunchCooperativeKernel_params *cooperative = parameters;

    switch (id) {
    case SANITIZER_CBID_DRIVER_API_cuLaunchKernel:
    case SANITIZER_CBID_DRIVER_API_cuLaunchKernel_ptsz:
        return (struct launch_arguments){ plain->kernelParams, plain->extra, plain->sharedMemBytes,
                                          true };
    case SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx:
    case SANITIZER_CBID_DRIVER_API_cuLaunchKernelEx_ptsz:
        return (struct launch_arguments){ extended->kernelParams, extended->extra,
                                          extended->config ? extended->config->sharedMemBytes : 0,
                                          true };
    case SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel:
    case SANITIZER_CBID_DRIVER_API_cuLaunchCooperativeKernel_ptsz:
        return (struct launch_arguments){ cooperative->kernelParams, nullptr,
                                          cooperative->sharedMemBytes, true };
    default:
        return (struct launch_arguments){};
    }
}

static struct byte_span pack_parameters(CUfunction function, struct launch_arguments arguments,
                                        char *buffer)
{
    struct byte_span packed = {};
    size_t offset;
    size_t bytes;

    for (void **extra = arguments.extra_options; extra && *extra != CU_LAUNCH_PARAM_END;
         extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            packed.data = extra[1];
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            packed.size = *(size_t *)extra[1];
    }
    if (packed.data || !arguments.pointers)
        return packed.data ? packed : (struct byte_span){ buffer, 0 };

    packed = (struct byte_span){ buffer, 0 };
    for (size_t i = 0; cuFuncGetParamInfo(function, i, &offset, &bytes) == CUDA_SUCCESS &&
                       offset + bytes <= MAX_PARAMETER_BYTES;
         i++) {
        memset(buffer + packed.size, 0, offset - MIN(offset, packed.size));
        memcpy(buffer + offset, arguments.pointers[i], bytes);
        packed.size = offset + bytes;
    }
    return packed;
}

struct launch_parameters parameters_read(CUfunction function, struct launch_arguments arguments,
                                         char *buffer)
{
    return (struct launch_parameters){ pack_parameters(function, arguments, buffer),
                                       arguments.dynamic_shared_bytes, arguments.is_known };
}

static struct launch_arguments get_node_arguments(const CUDA_KERNEL_NODE_PARAMS *kernel)
{
    return (struct launch_arguments){ kernel->kernelParams, kernel->extra, kernel->sharedMemBytes,
                                      kernel->gridDimX > 0 };
}

void parameters_begin_graph(struct graph_parameters *graphs)
{
    if (graphs->launch_counts.capacity)
        memset(graphs->launch_counts.entries, 0,
               graphs->launch_counts.capacity * sizeof *graphs->launch_counts.entries);
    graphs->launch_counts.count = 0;
}

static void save_node_parameters(struct graph_parameters *graphs, CUgraphExec executable_graph,
                                 CUgraphNode node)
{
    CUDA_KERNEL_NODE_PARAMS kernel = {};
    char buffer[MAX_PARAMETER_BYTES];
    const char *name;

    if (cuGraphKernelNodeGetParams(node, &kernel) != CUDA_SUCCESS ||
        (!kernel.func && cuKernelGetFunction(&kernel.func, kernel.kern) != CUDA_SUCCESS) ||
        cuFuncGetName(&name, kernel.func) != CUDA_SUCCESS)
        return;

    struct launch_parameters node_parameters =
        parameters_read(kernel.func, get_node_arguments(&kernel), buffer);
    const uint64_t id = compute_launch_id(
        graphs->arena, &graphs->launch_counts, name,
        (const uint32_t[]){ kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ },
        (const uint32_t[]){ kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ });
    node_parameters.packed_bytes.data = arena_copy(graphs->arena, node_parameters.packed_bytes.data,
                                                   node_parameters.packed_bytes.size, 1);
    VEC_PUSH(graphs->arena, &graphs->saved_nodes, node_parameters);
    *hash_map_get_or_insert(graphs->arena, &graphs->node_indices,
                            hash_add(id, (uintptr_t)executable_graph)) = graphs->saved_nodes.count;
}

void parameters_save_graph(struct graph_parameters *graphs, CUgraphExec executable_graph,
                           CUgraph graph)
{
    size_t node_count = 0;

    if (cuGraphGetNodes(graph, nullptr, &node_count) != CUDA_SUCCESS || node_count == 0)
        return;

    CUgraphNode *nodes = ARENA_NEW(graphs->arena, CUgraphNode, node_count);
    cuGraphGetNodes(graph, nodes, &node_count);
    for (size_t i = 0; i < node_count; i++) {
        CUgraphNodeType type = CU_GRAPH_NODE_TYPE_EMPTY;
        CUgraph child;

        cuGraphNodeGetType(nodes[i], &type);
        if (type == CU_GRAPH_NODE_TYPE_KERNEL)
            save_node_parameters(graphs, executable_graph, nodes[i]);
        else if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
                 cuGraphChildGraphNodeGetGraph(nodes[i], &child) == CUDA_SUCCESS)
            parameters_save_graph(graphs, executable_graph, child);
    }
}

struct launch_parameters parameters_read_graph_node(struct graph_parameters *graphs,
                                                    const Sanitizer_GraphNodeLaunchData *node,
                                                    char *buffer)
{
    const Sanitizer_LaunchData *launch = &node->launchData;
    const uint64_t index_plus_one = hash_map_get(
        &graphs->node_indices,
        hash_add(compute_sanitizer_launch_id(graphs->arena, &graphs->launch_counts, launch),
                 (uintptr_t)node->graphExec));
    CUDA_KERNEL_NODE_PARAMS kernel = {};

    cuGraphKernelNodeGetParams(node->node, &kernel);

    const struct launch_parameters current =
        parameters_read(launch->function, get_node_arguments(&kernel), buffer);
    return current.packed_bytes.size || !index_plus_one
               ? current
               : graphs->saved_nodes.items[index_plus_one - 1];
}
