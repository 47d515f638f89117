#include "traces/sass/analysis/reachability.h"

#include "base/heap.h"
#include "traces/sass/analysis/control_flow.h"

/* The distance across an is_logged instruction that is absent from the whole log, and so has
 * probably not executed. */
enum { UNLOGGED_COST = 1000 };

struct reachability {
    struct arena *arena;
    const struct sass_function *sass;
    const bool *is_in_log;
    VEC(uint32_t) * jump_sources;       /* per instruction: the jumps that target it */
    uint32_t *earlier_back_edge_counts; /* per instruction */
    uint32_t **distances; /* per event, computed on first use: distance + 1, or 0 if unreachable */
    struct heap frontier;
};

struct reachability *reachability_new(struct arena *arena, const struct sass_function *sass,
                                      const bool *is_in_log)
{
    struct reachability *reachability = ARENA_NEW(arena, struct reachability, 1);

    reachability->arena = arena;
    reachability->sass = sass;
    reachability->is_in_log = is_in_log;
    reachability->jump_sources =
        arena_alloc(arena, sass->instruction_count + 1, sizeof *reachability->jump_sources);
    reachability->earlier_back_edge_counts =
        ARENA_NEW(arena, uint32_t, sass->instruction_count + 1);
    reachability->distances = ARENA_NEW(arena, uint32_t *, sass->instruction_count + 1);
    for (uint32_t index = 0; index < sass->instruction_count; index++) {
        const struct sass_instruction *instruction = &sass->code[index];

        for (uint32_t i = 0; i < instruction->target_count; i++)
            VEC_PUSH(arena, &reachability->jump_sources[instruction->target_indices[i]], index);
        reachability->earlier_back_edge_counts[index + 1] =
            reachability->earlier_back_edge_counts[index] +
            (instruction->operation == SASS_JUMP && instruction->target_indices[0] < index);
    }
    return reachability;
}

static void relax_distance(struct reachability *reachability, uint32_t *distances, uint32_t index,
                           uint32_t distance)
{
    if (distances[index] == 0 || distance < distances[index]) {
        distances[index] = distance;
        heap_push(reachability->arena, &reachability->frontier, distance, index);
    }
}

/* Relaxes the edge that falls through instruction `index`, unless executing that instruction would
 * have logged an event. */
static void relax_fall_through(struct reachability *reachability, uint32_t *distances,
                               uint32_t index, uint32_t distance, bool has_event)
{
    const struct sass_instruction *instruction = &reachability->sass->code[index];

    if (!has_event || !instruction->is_logged || sass_is_guarded(instruction))
        relax_distance(reachability, distances, index, distance + 1);
    else if (!reachability->is_in_log[index])
        relax_distance(reachability, distances, index, distance + UNLOGGED_COST);
}

/* Dijkstra's algorithm on the reversed control flow graph, from `event`. */
static uint32_t *compute_distances(struct reachability *reachability, uint32_t event)
{
    const struct sass_function *sass = reachability->sass;
    uint32_t *distances = ARENA_NEW(reachability->arena, uint32_t, sass->instruction_count + 1);

    if (event != NO_EVENT)
        relax_distance(reachability, distances, event, 1);
    for (uint32_t index = 0; event == NO_EVENT && index < sass->instruction_count; index++)
        if (sass->code[index].operation == SASS_EXIT)
            relax_distance(reachability, distances, index, 1);

    while (reachability->frontier.count) {
        const uint32_t index = heap_pop(&reachability->frontier).id;

        if (index > 0 && flow_can_fall_through(&sass->code[index - 1]))
            relax_fall_through(reachability, distances, index - 1, distances[index],
                               event != NO_EVENT);
        VEC_FOR_EACH (source, &reachability->jump_sources[index])
            relax_distance(reachability, distances, *source, distances[index] + 1);
    }
    return distances;
}

uint32_t reachability_get_distance(struct reachability *reachability, uint32_t from, uint32_t event)
{
    uint32_t **distances =
        &reachability->distances[event == NO_EVENT ? reachability->sass->instruction_count : event];

    if (!*distances)
        *distances = compute_distances(reachability, event);
    return (*distances)[from] - 1;
}

bool reachability_is_jump_target(const struct reachability *reachability, uint32_t index)
{
    return reachability->jump_sources[index].count > 0;
}

bool reachability_has_loop(const struct reachability *reachability, uint32_t first, uint32_t end)
{
    return first < end && reachability->earlier_back_edge_counts[end] >
                              reachability->earlier_back_edge_counts[first];
}
