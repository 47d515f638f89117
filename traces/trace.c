#include "traces/trace.h"

#include "base/arena.h"

struct trace *trace_new(void)
{
    struct arena *arena = arena_new();
    struct trace *trace = ARENA_NEW(arena, struct trace, 1);

    trace->arena = arena;
    return trace;
}

void trace_free(struct trace *trace)
{
    if (trace)
        arena_free(trace->arena);
}

static void insert_sm_count(struct anchor_sm_counts *counts, uint32_t sm_count)
{
    uint32_t index = 0;

    while (index < counts->count && counts->values[index] < sm_count)
        index++;
    if (index < counts->count && counts->values[index] == sm_count)
        return;
    counts->is_truncated |= counts->count == MAX_ANCHOR_RUNS;
    if (counts->is_truncated)
        return;
    for (uint32_t i = counts->count++; i > index; i--)
        counts->values[i] = counts->values[i - 1];
    counts->values[index] = sm_count;
}

struct anchor_sm_counts trace_list_anchor_sm_counts(const struct trace *trace)
{
    struct anchor_sm_counts counts = {};

    for (uint32_t i = 0; i < trace->launch_count; i++)
        for (uint32_t k = 0; k < trace->launches[i].timing_count; k++)
            insert_sm_count(&counts, trace->launches[i].timings[k].sm_count);
    return counts;
}

const char *const *trace_format_range_paths(struct arena *arena, const struct trace *trace)
{
    const char **paths = ARENA_NEW(arena, const char *, trace->range_count + (size_t)1);

    paths[0] = "";
    for (uint32_t i = 0; i < trace->range_count; i++) {
        const struct nvtx_range *range = &trace->ranges[i];

        paths[i + 1] =
            range->parent_number
                ? arena_printf(arena, "%s/%s", paths[range->parent_number], range_get_name(range))
                : range_get_name(range);
    }
    return paths;
}
