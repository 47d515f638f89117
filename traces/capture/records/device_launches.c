#include "traces/capture/records/device_launches.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/binary_search.h"

/* On an idle device, work starts and a synchronization returns within this time of the call. */
enum { MAX_IDLE_LATENCY_NS = 20000 };

static int compare_by_start_descending(const void *a, const void *b)
{
    return COMPARE((*(struct timed_work *const *)b)->record.start_ns,
                   (*(struct timed_work *const *)a)->record.start_ns);
}

static bool is_graph_launch_before(const void *item, const void *key)
{
    const struct graph_launch_record *launch = item;
    const struct graph_launch_record *limit = key;

    return launch->timestamp_ns < limit->timestamp_ns &&
           launch->correlation_id <= limit->correlation_id;
}

/* The number of graph launches before time_ns with correlation IDs up to max_correlation_id. */
static size_t count_graph_launches(const struct timed_process *process, uint64_t time_ns,
                                   uint32_t max_correlation_id)
{
    const struct graph_launch_record limit = { .timestamp_ns = time_ns,
                                               .correlation_id = max_correlation_id };

    return find_partition_point(process->graph_launches.items, process->graph_launches.count,
                                sizeof limit, is_graph_launch_before, &limit);
}

/* A conditional body belongs to the last graph launched before the body started, unless that graph
 * was still queued behind work that starts later. */
void device_launches_assign_conditional_bodies(const struct timed_process *process,
                                               struct timed_work *works)
{
    struct arena *arena = arena_new();
    const size_t work_count = process->graph_launches.count ? process->work_count : 0;
    struct timed_work **sorted = ARENA_NEW(arena, struct timed_work *, work_count);
    uint32_t first_pending_id =
        UINT32_MAX; /* the lowest correlation ID of work that starts later */

    for (size_t i = 0; i < work_count; i++)
        sorted[i] = &works[i];
    qsort(sorted, work_count, sizeof *sorted, compare_by_start_descending);
    for (size_t i = 0; i < work_count; i++) {
        struct work_record *record = &sorted[i]->record;

        if (record->correlation_id || !record->is_in_graph) {
            first_pending_id = MIN(first_pending_id, record->correlation_id);
            continue;
        }

        size_t launch_count = count_graph_launches(process, record->start_ns, first_pending_id);
        launch_count = launch_count ? launch_count
                                    : count_graph_launches(process, record->start_ns, UINT32_MAX);
        if (launch_count) {
            record->correlation_id = process->graph_launches.items[launch_count - 1].correlation_id;
            record->stream_id = process->graph_launches.items[launch_count - 1].stream_id;
        }
    }
    arena_free(arena);
}

static bool waits_for_stream(const struct timed_process *process, const struct call_record *call,
                             uint32_t stream)
{
    const struct synchronization_record *scope =
        timed_process_find_scope(process, call->correlation_id);

    return call->kind == CALL_RELEASE ||
           ((call->kind == CALL_SYNCHRONIZATION || call->kind == CALL_QUERY) && scope &&
            (scope->scope != SCOPE_STREAM || scope->object_id == stream));
}

static bool has_call_started(const void *call, const void *time_ns)
{
    return ((const struct timed_call *)call)->record.start_ns <= *(const uint64_t *)time_ns;
}

/* The first call that waited for the stream of `parent`, if it returned between the parent's end
 * and limit_ns. */
static const struct call_record *find_wait_call(const struct timed_process *process,
                                                const struct timed_work *parent, uint64_t limit_ns)
{
    size_t index = find_partition_point(process->calls.items, process->calls.count,
                                        sizeof *process->calls.items, has_call_started,
                                        &parent->call_start_ns);

    for (; index < process->calls.count && process->calls.items[index].record.start_ns < limit_ns;
         index++) {
        const struct call_record *call = &process->calls.items[index].record;

        if (call->end_ns > parent->record.end_ns &&
            waits_for_stream(process, call, parent->record.stream_id))
            return call->end_ns < limit_ns ? call : nullptr;
    }
    return nullptr;
}

void device_launches_extend_parents(const struct timed_process *process, struct timed_work *works)
{
    struct arena *arena = arena_new();
    struct hash_map successors = {}; /* stream ID -> index + 1 */

    for (size_t i = process->launching_kernels.count ? process->work_count : 0; i-- > 0;) {
        struct timed_work *work = &works[i];
        uint64_t *successor_plus_one =
            hash_map_get_or_insert(arena, &successors, work->record.stream_id);
        const struct timed_work *successor =
            *successor_plus_one ? &works[*successor_plus_one - 1] : nullptr;

        *successor_plus_one = i + 1;
        if (!hash_map_get(&process->launching_kernels, compute_kernel_id(0, work->name)))
            continue;

        const struct call_record *wait =
            find_wait_call(process, work, successor ? successor->record.start_ns : UINT64_MAX);
        if (wait &&
            (wait->kind == CALL_QUERY || wait->end_ns > wait->start_ns + MAX_IDLE_LATENCY_NS))
            work->record.end_ns = wait->end_ns;
        else if (!wait && successor &&
                 successor->record.start_ns > successor->call_start_ns + MAX_IDLE_LATENCY_NS)
            work->record.end_ns = MAX(work->record.end_ns, successor->record.start_ns);
    }
    arena_free(arena);
}
