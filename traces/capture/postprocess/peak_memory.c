#include "traces/capture/postprocess/peak_memory.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "traces/verifier.h"

static int compare_by_time(const void *a, const void *b)
{
    const struct allocation_record *x = a;
    const struct allocation_record *y = b;

    return x->timestamp_ns != y->timestamp_ns ? COMPARE(x->timestamp_ns, y->timestamp_ns)
                                              : COMPARE(x->bytes, y->bytes);
}

static uint64_t find_first_memory_query(const struct timed_process *process)
{
    VEC_FOR_EACH (call, &process->calls)
        if (call->record.kind == CALL_MEMORY_QUERY)
            return call->record.start_ns;
    return UINT64_MAX;
}

static int64_t compute_process_peak(const struct timed_process *process, uint32_t device)
{
    struct arena *arena = arena_new();
    const size_t allocation_count = process->allocations.count;
    struct allocation_record *sorted =
        arena_copy(arena, process->allocations.items, allocation_count, sizeof *sorted);
    const uint64_t query_ns = find_first_memory_query(process);
    double live_bytes = 0;
    double peak_bytes = 0;
    double peak_before_query_bytes = 0;

    qsort(sorted, allocation_count, sizeof *sorted, compare_by_time);
    for (const struct allocation_record *record = sorted; record < sorted + allocation_count;
         record++) {
        live_bytes += record->device_id == device ? (double)record->bytes : 0;
        peak_bytes = MAX(peak_bytes, live_bytes);
        if (record->timestamp_ns < query_ns)
            peak_before_query_bytes = peak_bytes;
    }
    arena_free(arena);
    if (2 * peak_bytes > (double)hash_map_get(&process->device_memory_bytes, device))
        peak_bytes = peak_before_query_bytes;
    return (int64_t)MIN(peak_bytes, (double)TRACE_MAX_TOTAL_BYTES);
}

int64_t peak_memory_compute(const struct timed_run *run, uint32_t device)
{
    int64_t peak_bytes = 0;

    VEC_FOR_EACH (process, &run->processes)
        peak_bytes = MAX(peak_bytes, compute_process_peak(process, device));
    return peak_bytes;
}
