#include "traces/capture/records/dependent_launches.h"

#include "base/arithmetic.h"
#include "traces/capture/postprocess/graph_edges.h"

void dependent_launches_trim_overlap(const struct timed_process *process, struct timed_work *works)
{
    struct arena *arena = arena_new();
    struct graph_edges *edges = graph_edges_new(arena, process);
    struct hash_map stream_tails = {}; /* stream ID -> index + 1 of its last work */
    node_index_list predecessors = {};

    for (uint32_t i = 0; i < process->work_count; i++) {
        struct work_record *record = &works[i].record;
        uint64_t *tail = hash_map_get_or_insert(arena, &stream_tails, record->stream_id);

        predecessors.count = 0;
        if (*tail)
            VEC_PUSH(arena, &predecessors, (uint32_t)*tail - 1);
        *tail = i + 1ULL;
        if (record->is_in_graph)
            graph_edges_add_node(edges, &works[i], i, &predecessors);
        VEC_FOR_EACH (index, &predecessors) {
            const struct work_record *predecessor = &works[*index].record;

            /* Two threads' work may enter a stream in a different order than their calls
             * started. */
            if (record->kind != NODE_LAUNCH || predecessor->kind != NODE_LAUNCH ||
                predecessor->end_ns <= record->start_ns || predecessor->end_ns >= record->end_ns)
                continue;
            record->start_ns = predecessor->end_ns;
            works[i].is_programmatic = true;
        }
    }
    arena_free(arena);
}
