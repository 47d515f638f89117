#include "traces/capture/postprocess/graph_edges.h"

struct graph_vertex {
    node_index_list predecessors;
    uint32_t correlation_id,
        trace_node_index;         /* of the latest launch; trace_node is an index + 1 */
    uint32_t last_visitor_number; /* index + 1 of the last trace node whose search visited */
};

struct graph_edges {
    struct arena *arena;
    VEC(struct graph_vertex) vertices;
    struct hash_map vertex_indices; /* graph node ID -> index + 1, shared by clones */
    node_index_list search_stack;
};

static uint32_t get_vertex_index(struct graph_edges *edges, uint64_t id)
{
    uint64_t *index_plus_one = hash_map_get_or_insert(edges->arena, &edges->vertex_indices, id);

    if (!*index_plus_one) {
        VEC_PUSH(edges->arena, &edges->vertices, (struct graph_vertex){});
        *index_plus_one = edges->vertices.count;
    }
    return (uint32_t)*index_plus_one - 1;
}

struct graph_edges *graph_edges_new(struct arena *arena, const struct timed_process *process)
{
    struct graph_edges *edges = ARENA_NEW(arena, struct graph_edges, 1);

    edges->arena = arena;
    VEC_FOR_EACH (clone, &process->graph_clones) {
        const uint32_t original = get_vertex_index(edges, clone->source_id);

        *hash_map_get_or_insert(arena, &edges->vertex_indices, clone->target_id) = original + 1ULL;
    }
    VEC_FOR_EACH (edge, &process->graph_edges) {
        const uint32_t earlier = get_vertex_index(edges, edge->source_id);
        const uint32_t later = get_vertex_index(edges, edge->target_id);

        VEC_PUSH(arena, &edges->vertices.items[later].predecessors, earlier);
    }
    return edges;
}

void graph_edges_add_node(struct graph_edges *edges, const struct timed_work *work,
                          uint32_t node_index, node_index_list *dependencies)
{
    const uint32_t vertex_index = get_vertex_index(edges, work->detail.graph_node_id);
    struct graph_vertex *vertices = edges->vertices.items;

    VEC_PUSH(edges->arena, &edges->search_stack, vertex_index);
    while (edges->search_stack.count) {
        const struct graph_vertex *later =
            &vertices[edges->search_stack.items[--edges->search_stack.count]];

        VEC_FOR_EACH (predecessor_index, &later->predecessors) {
            struct graph_vertex *earlier = &vertices[*predecessor_index];

            if (earlier->last_visitor_number == node_index + 1)
                continue;
            earlier->last_visitor_number = node_index + 1;
            if (earlier->trace_node_index && earlier->correlation_id == work->record.correlation_id)
                VEC_PUSH(edges->arena, dependencies, earlier->trace_node_index - 1);
            else
                VEC_PUSH(edges->arena, &edges->search_stack, *predecessor_index);
        }
    }
    vertices[vertex_index].correlation_id = work->record.correlation_id;
    vertices[vertex_index].trace_node_index = node_index + 1;
}
