#include "traces/capture/records/nvtx_ranges.h"

#include <stdlib.h>
#include <string.h>

#include "base/arithmetic.h"

enum { MAX_NAME_BYTES = 1024 };

struct range_instance {
    uint32_t range_number, depth;
    bool is_closed;
};

typedef VEC(uint32_t) range_stack;

struct range_tracker {
    struct arena *arena, *scratch;
    struct timed_run *run;
    VEC(struct range_instance) instances;
    VEC(range_stack) thread_stacks;
    struct hash_map thread_indices, instance_indices; /* ID -> index + 1 */
    uint64_t
        main_thread_index_plus_one; /* index + 1 of the first thread to open a non-library range */
    bool is_profiling;
};

/* Start/end ranges, unlike push/pop ranges, may close in any order. */
static struct range_instance find_innermost_range(struct range_tracker *tracker,
                                                  uint64_t index_plus_one)
{
    if (index_plus_one == 0 || index_plus_one > tracker->thread_stacks.count)
        return (struct range_instance){};

    range_stack *stack = &tracker->thread_stacks.items[index_plus_one - 1];
    for (; stack->count; stack->count--)
        if (!tracker->instances.items[stack->items[stack->count - 1]].is_closed)
            return tracker->instances.items[stack->items[stack->count - 1]];
    return (struct range_instance){};
}

static struct range_instance find_enclosing_range(struct range_tracker *tracker, uint32_t thread,
                                                  bool inherits)
{
    const struct range_instance own_range =
        find_innermost_range(tracker, hash_map_get(&tracker->thread_indices, thread));

    return own_range.range_number || !inherits
               ? own_range
               : find_innermost_range(tracker, tracker->main_thread_index_plus_one);
}

/* A name is repeated in the path of every nested range, so it is truncated, at a UTF-8 boundary. */
static size_t get_truncated_length(const char *name)
{
    size_t bytes = strnlen(name, MAX_NAME_BYTES);

    while (bytes > MAX_NAME_BYTES - 3 && (name[bytes] & 0xc0) == 0x80)
        bytes--;
    return bytes;
}

static uint32_t intern_range(struct range_tracker *tracker, uint32_t parent, const char *name)
{
    struct timed_run *run = tracker->run;
    const size_t bytes = get_truncated_length(name);
    uint64_t *index_plus_one = hash_map_get_or_insert(tracker->arena, &run->range_indices,
                                                      hash_bytes(hash_add(parent, 0), name, bytes));

    if (!*index_plus_one) {
        VEC_PUSH(
            tracker->arena, &run->ranges,
            (struct nvtx_range){ arena_printf(tracker->arena, "%.*s", (int)bytes, name), parent });
        *index_plus_one = run->ranges.count;
    }
    return (uint32_t)*index_plus_one;
}

static void open_range(struct range_tracker *tracker, const struct timed_mark *mark)
{
    struct range_instance instance = find_enclosing_range(tracker, mark->record.thread_id,
                                                          mark->record.kind == MARK_LIBRARY_RANGE);
    uint64_t *index_plus_one =
        hash_map_get_or_insert(tracker->scratch, &tracker->thread_indices, mark->record.thread_id);

    if (!*index_plus_one) {
        VEC_PUSH(tracker->scratch, &tracker->thread_stacks, (range_stack){});
        *index_plus_one = tracker->thread_stacks.count;
    }
    if (!tracker->main_thread_index_plus_one && mark->record.kind == MARK_RANGE)
        tracker->main_thread_index_plus_one = *index_plus_one;
    if (instance.depth < MAX_RANGE_DEPTH) {
        instance.range_number = intern_range(tracker, instance.range_number, mark->name);
        instance.depth++;
    }
    VEC_PUSH(tracker->scratch, &tracker->thread_stacks.items[*index_plus_one - 1],
             (uint32_t)tracker->instances.count);
    VEC_PUSH(tracker->scratch, &tracker->instances, instance);
    *hash_map_get_or_insert(tracker->scratch, &tracker->instance_indices, mark->record.range_id) =
        tracker->instances.count;
}

static void apply_mark(struct range_tracker *tracker, const struct timed_mark *mark)
{
    const uint32_t kind = mark->record.kind;
    const uint64_t index_plus_one = hash_map_get(&tracker->instance_indices, mark->record.range_id);

    if (kind == MARK_RANGE || kind == MARK_LIBRARY_RANGE)
        open_range(tracker, mark);
    else if (kind != MARK_RANGE_END)
        tracker->is_profiling = kind == MARK_PROFILER_START;
    else if (index_plus_one && tracker->instances.items)
        tracker->instances.items[index_plus_one - 1].is_closed = true;
}

/* NVTX assigns range IDs in opening order. */
static int compare_marks_by_time(const void *a, const void *b)
{
    const struct mark_record *x = &((const struct timed_mark *)a)->record;
    const struct mark_record *y = &((const struct timed_mark *)b)->record;

    if (x->timestamp_ns != y->timestamp_ns)
        return COMPARE(x->timestamp_ns, y->timestamp_ns);
    return x->range_id != y->range_id ? COMPARE(x->range_id, y->range_id)
                                      : COMPARE(x->kind, y->kind);
}

void nvtx_ranges_assign(struct arena *arena, struct timed_run *run, struct timed_process *process)
{
    struct range_tracker tracker = { arena, arena_new(), .run = run };
    size_t next_mark = 0;

    if (process->marks.count)
        qsort(process->marks.items, process->marks.count, sizeof *process->marks.items,
              compare_marks_by_time);
    for (size_t i = 0; i < process->work_count; i++) {
        struct timed_work *work = &run->work_items.items[process->first_work_index + i];

        while (next_mark < process->marks.count &&
               process->marks.items[next_mark].record.timestamp_ns <= work->call_start_ns)
            apply_mark(&tracker, &process->marks.items[next_mark++]);
        work->range_number = find_enclosing_range(&tracker, work->thread_id, true).range_number;
        work->is_profiled = tracker.is_profiling;
    }
    arena_free(tracker.scratch);
}

void nvtx_ranges_store(const struct timed_run *run, struct trace_node *partial_nodes,
                       struct trace *trace)
{
    struct arena *scratch = arena_new();
    uint32_t *stored_indices = ARENA_NEW(scratch, uint32_t, run->ranges.count + 1); /* index + 1 */

    for (size_t i = 0; i < run->work_items.count; i++)
        for (uint32_t range = partial_nodes[i].kind == NODE_KIND_COUNT
                                  ? 0
                                  : run->work_items.items[i].range_number;
             range && !stored_indices[range]; range = run->ranges.items[range - 1].parent_number)
            stored_indices[range] = 1;
    trace->ranges = ARENA_NEW(trace->arena, struct nvtx_range, run->ranges.count);
    for (size_t i = 0; i < run->ranges.count; i++) {
        const struct nvtx_range *range = &run->ranges.items[i];

        if (!stored_indices[i + 1])
            continue;
        trace->ranges[trace->range_count] =
            (struct nvtx_range){ arena_strdup(trace->arena, range->name),
                                 stored_indices[range->parent_number] };
        stored_indices[i + 1] = ++trace->range_count;
    }
    for (size_t i = 0; i < run->work_items.count; i++)
        partial_nodes[i].range_number = stored_indices[run->work_items.items[i].range_number];
    arena_free(scratch);
}
