#include "traces/capture/postprocess/host_calls.h"

#include <stdlib.h>

#include "base/arithmetic.h"
#include "base/binary_search.h"

/* A synchronization returns within this time after the device's work has ended; the simulator adds
 * that latency itself. Any excess is host time: unmapping memory, or a polling loop's sleep. */
enum { MAX_WAKE_UP_NS = 5000 };

enum { MAX_LAUNCH_CALL_NS = 20000 };

struct host_thread_state {
    bool submits_work;
    uint64_t poll_start_ns;  /* start of the current run of pending queries, or 0 */
    uint64_t last_return_ns; /* the latest end of a call or an overhead interval */
    uint64_t load_end_ns;    /* of the last module load */
    int64_t host_ns, gap_ns; /* not yet assigned to a call */
    size_t last_call_number; /* index + 1 */
};

struct host_call_builder {
    struct arena *arena;
    struct hash_map thread_indices; /* CUPTI thread ID -> index + 1 */
    VEC(struct host_thread_state) threads;
    timed_call_list calls;  /* with `thread` as an index into `threads` */
    uint64_t *work_ends_ns; /* sorted */
    size_t work_count;
    struct hash_map work_correlation_ids;
};

static uint32_t get_thread_index(struct host_call_builder *builder, uint32_t id)
{
    uint64_t *index_plus_one = hash_map_get_or_insert(builder->arena, &builder->thread_indices, id);

    if (!*index_plus_one) {
        VEC_PUSH(builder->arena, &builder->threads, (struct host_thread_state){});
        *index_plus_one = builder->threads.count;
    }
    return (uint32_t)*index_plus_one - 1;
}

static bool is_overhead_interval(uint32_t kind)
{
    return kind == CALL_PROFILING_OVERHEAD || kind == CALL_MODULE_LOAD;
}

static bool is_submitting_call(uint32_t kind)
{
    return kind == CALL_SUBMISSION || kind == CALL_BLOCKING_COPY;
}

static bool is_waiting_call(uint32_t kind)
{
    return kind == CALL_SYNCHRONIZATION || kind == CALL_BLOCKING_COPY || kind == CALL_RELEASE ||
           kind == CALL_POLLING_LOOP;
}

/* Consecutive pending queries that end with a successful query become one CALL_POLLING_LOOP. An
 * isolated query is not a wait, nor are the queries of a thread that submits no work. Overhead
 * intervals of CUPTI's own threads are dropped. */
static void merge_polling_loops(struct host_call_builder *builder, const timed_call_list *calls)
{
    VEC_FOR_EACH (call, calls) {
        const uint32_t thread = get_thread_index(builder, call->thread_id);

        builder->threads.items[thread].submits_work |= is_submitting_call(call->record.kind);
    }
    VEC_FOR_EACH (source, calls) {
        struct timed_call call = { source->record, get_thread_index(builder, source->thread_id) };
        struct host_thread_state *thread = &builder->threads.items[call.thread_id];
        const uint32_t kind = call.record.kind;

        if (kind == CALL_PENDING_QUERY) {
            thread->poll_start_ns =
                thread->poll_start_ns ? thread->poll_start_ns : call.record.start_ns;
            continue;
        }
        if (kind == CALL_QUERY && thread->poll_start_ns && thread->submits_work) {
            call.record.kind = CALL_POLLING_LOOP;
            call.record.start_ns = thread->poll_start_ns;
        }
        if (!is_overhead_interval(kind))
            thread->poll_start_ns = 0;
        if (call.record.kind != CALL_QUERY && (thread->submits_work || !is_overhead_interval(kind)))
            VEC_PUSH(builder->arena, &builder->calls, call);
    }
    if (builder->calls.count)
        qsort(builder->calls.items, builder->calls.count, sizeof *builder->calls.items,
              timed_call_compare_by_start);
}

/* Threads that alternate, as in a backward pass, synchronize outside CUDA, so they are merged into
 * one. Threads are concurrent if one submits work while another is in a call that waits for the
 * device. */
static bool detect_concurrent_threads(struct host_call_builder *builder,
                                      const struct timed_work *works)
{
    const struct timed_call *waiting_call = nullptr;
    size_t next_call = 0;

    for (const struct timed_work *work = works; work < works + builder->work_count; work++) {
        for (; next_call < builder->calls.count &&
               builder->calls.items[next_call].record.start_ns < work->call_start_ns;
             next_call++) {
            const struct timed_call *call = &builder->calls.items[next_call];

            if (is_waiting_call(call->record.kind) &&
                (!waiting_call || call->record.end_ns > waiting_call->record.end_ns))
                waiting_call = call;
        }
        if (!work->is_excluded && waiting_call &&
            waiting_call->thread_id != get_thread_index(builder, work->thread_id) &&
            waiting_call->record.end_ns > work->call_start_ns)
            return true;
    }
    return false;
}

static bool is_time_at_or_before(const void *time_ns, const void *limit_ns)
{
    return *(const uint64_t *)time_ns <= *(const uint64_t *)limit_ns;
}

/* The latest end of any work, including excluded work, at or before limit_ns; 0 if there is
 * none. */
static uint64_t find_last_work_end(const struct host_call_builder *builder, uint64_t limit_ns)
{
    const size_t ended_count =
        find_partition_point(builder->work_ends_ns, builder->work_count,
                             sizeof *builder->work_ends_ns, is_time_at_or_before, &limit_ns);

    return ended_count ? builder->work_ends_ns[ended_count - 1] : 0;
}

/* Returns the time from which the rest of `call` is host time. A launch call with no work was
 * captured into a graph, and is host time entirely. */
static uint64_t find_host_time_start(const struct host_call_builder *builder,
                                     const struct call_record *call)
{
    if (is_waiting_call(call->kind))
        return MAX(call->start_ns, find_last_work_end(builder, call->end_ns)) + MAX_WAKE_UP_NS;
    return call->kind == CALL_SUBMISSION &&
                   hash_map_get(&builder->work_correlation_ids, call->correlation_id)
               ? call->end_ns
               : call->start_ns;
}

/* Saturates, since corrupt records may hold any timestamp. */
static void add_time(int64_t *total_ns, uint64_t start_ns, uint64_t end_ns, int sign)
{
    const int64_t limit = INT64_MAX / 2;

    if (end_ns > start_ns)
        *total_ns =
            MIN(MAX(*total_ns + sign * (int64_t)MIN(end_ns - start_ns, (uint64_t)limit), 0), limit);
}

/* A kernel's first launch loads its module, with or without a profiler. The load, minus any
 * profiling overhead within it, is host time before the launch. Returns whether `interval` is
 * nested in a submission. */
static bool account_nested_interval(struct host_thread_state *thread,
                                    const struct call_record *interval, host_call_list *calls)
{
    if (!thread->last_call_number || !calls->items || interval->start_ns >= thread->last_return_ns)
        return false;

    struct host_call *outer = &calls->items[thread->last_call_number - 1];
    if (outer->record.kind != CALL_SUBMISSION || interval->end_ns > outer->record.end_ns)
        return false;
    if (interval->kind == CALL_PROFILING_OVERHEAD) {
        add_time(&outer->host_ns, interval->start_ns, MIN(interval->end_ns, thread->load_end_ns),
                 -1);
    } else {
        add_time(&outer->host_ns, MAX(interval->start_ns, thread->load_end_ns), interval->end_ns,
                 1);
        thread->load_end_ns = MAX(thread->load_end_ns, interval->end_ns);
    }
    return true;
}

/* Time in calls that neither submit nor wait counts as a gap, like time in untraced calls. */
static host_call_list
account_host_time(struct arena *arena, const struct host_call_builder *builder, bool are_concurrent)
{
    host_call_list calls = {};

    VEC_FOR_EACH (call, &builder->calls) {
        const struct call_record *record = &call->record;
        const uint32_t index = are_concurrent ? call->thread_id : 0;
        struct host_thread_state *thread = &builder->threads.items[index];
        const bool is_excluded = is_submitting_call(record->kind) || is_waiting_call(record->kind);

        if (is_overhead_interval(record->kind) && account_nested_interval(thread, record, &calls))
            continue;
        if (thread->last_return_ns) {
            add_time(&thread->host_ns, thread->last_return_ns, record->start_ns, 1);
            add_time(&thread->gap_ns, thread->last_return_ns, record->start_ns, 1);
        }
        if (!is_overhead_interval(record->kind)) {
            VEC_PUSH(arena, &calls,
                     (struct host_call){ *record, index, thread->host_ns, thread->gap_ns });
            thread->host_ns = thread->gap_ns = 0;
            thread->last_call_number = calls.count;
        }
        if (is_excluded)
            add_time(&thread->host_ns,
                     MAX(thread->last_return_ns, find_host_time_start(builder, record)),
                     record->end_ns, 1);
        thread->last_return_ns =
            MAX(thread->last_return_ns, is_excluded || record->kind == CALL_PROFILING_OVERHEAD
                                            ? record->end_ns
                                            : record->start_ns);
    }
    return calls;
}

/* The calls after one submission, up to and including the next. */
struct call_segment {
    size_t first_call_index, end_call_index;
    double host_ns, gap_ns;
};

/* The last segment before index `end`. It is empty if there is none. */
static struct call_segment find_previous_segment(const host_call_list *calls, size_t end)
{
    while (end > 0 && !is_submitting_call(calls->items[end - 1].record.kind))
        end--;

    struct call_segment segment = { .first_call_index = end, .end_call_index = end };
    while (segment.first_call_index > 0 &&
           (segment.first_call_index == end ||
            !is_submitting_call(calls->items[segment.first_call_index - 1].record.kind))) {
        segment.first_call_index--;
        segment.host_ns += (double)calls->items[segment.first_call_index].host_ns;
        segment.gap_ns += (double)calls->items[segment.first_call_index].gap_ns;
    }
    return segment;
}

static size_t count_submissions(const host_call_list *calls)
{
    size_t count = 0;

    VEC_FOR_EACH (call, calls)
        count += is_submitting_call(call->record.kind);
    return count;
}

/* Whether tracing overhead and noise can explain the difference. */
static bool are_gaps_comparable(double traced_ns, double untraced_ns)
{
    enum { MAX_RATIO = 4, SLACK_NS = 50000 };

    return MAX(traced_ns, untraced_ns) <= MAX_RATIO * MIN(traced_ns, untraced_ns) + SLACK_NS;
}

/* Submissions are paired from the last backwards, since runs differ mostly in their setup. If the
 * submission counts differ, a pair may belong to different code, so a pair with incomparable gaps
 * keeps the traced gap. */
static void apply_host_run(const struct timed_process *process, host_call_list *calls)
{
    struct host_call_builder builder = { .arena = arena_new() };

    merge_polling_loops(&builder, &process->host_run_calls);

    const host_call_list untraced_calls = account_host_time(builder.arena, &builder, false);
    const bool have_equal_counts = count_submissions(calls) == count_submissions(&untraced_calls);
    struct call_segment traced = find_previous_segment(calls, calls->count);
    struct call_segment untraced = find_previous_segment(&untraced_calls, untraced_calls.count);
    while (calls->items && traced.first_call_index > 0 && untraced.first_call_index > 0) {
        const double scale =
            (MAX(traced.host_ns - traced.gap_ns, 0.0) + untraced.gap_ns) / MAX(traced.host_ns, 1.0);
        const bool is_same_code =
            have_equal_counts || are_gaps_comparable(traced.gap_ns, untraced.gap_ns);

        for (size_t i = traced.first_call_index; is_same_code && i < traced.end_call_index; i++)
            calls->items[i].host_ns = (int64_t)MIN((double)calls->items[i].host_ns * scale, 0x1p62);
        traced = find_previous_segment(calls, traced.first_call_index);
        untraced = find_previous_segment(&untraced_calls, untraced.first_call_index);
    }
    arena_free(builder.arena);
}

static int compare_by_time(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

host_call_list host_calls_build(struct arena *arena, const struct timed_process *process,
                                const struct timed_work *works)
{
    struct host_call_builder builder = { .arena = arena_new(), .work_count = process->work_count };

    builder.work_ends_ns = ARENA_NEW(builder.arena, uint64_t, builder.work_count);
    for (size_t i = 0; i < builder.work_count; i++) {
        builder.work_ends_ns[i] = works[i].record.end_ns;
        *hash_map_get_or_insert(builder.arena, &builder.work_correlation_ids,
                                works[i].record.correlation_id) = 1;
    }
    qsort(builder.work_ends_ns, builder.work_count, sizeof *builder.work_ends_ns, compare_by_time);
    merge_polling_loops(&builder, &process->calls);

    const bool are_concurrent = detect_concurrent_threads(&builder, works);
    host_call_list calls = account_host_time(arena, &builder, are_concurrent);
    /* Concurrent threads submit in a different order in each run. */
    if (!are_concurrent)
        apply_host_run(process, &calls);
    arena_free(builder.arena);
    return calls;
}

int32_t host_calls_compute_launch_call_ns(const struct timed_run *run)
{
    struct arena *arena = arena_new();
    VEC(uint64_t) durations_ns = {};
    uint64_t median_ns = 0;

    VEC_FOR_EACH (process, &run->processes)
        VEC_FOR_EACH (call, &process->host_run_calls)
            if (call->record.kind == CALL_SUBMISSION)
                VEC_PUSH(arena, &durations_ns, call->record.end_ns - call->record.start_ns);
    if (durations_ns.count) {
        qsort(durations_ns.items, durations_ns.count, sizeof *durations_ns.items, compare_by_time);
        median_ns = durations_ns.items[durations_ns.count / 2];
    }
    arena_free(arena);
    /* Longer calls were stalled by a full queue, or loaded modules. */
    return median_ns <= MAX_LAUNCH_CALL_NS ? (int32_t)median_ns : 0;
}

/* Tracing overhead lengthens the run only while the device is idle. */
bool host_calls_need_host_run(const struct timed_run *run)
{
    enum { MAX_OVERHEAD_PER_CALL_NS = 10000, MIN_CALL_COUNT = 8 };
    static constexpr double TOLERANCE = 0.02;
    uint64_t start_ns = UINT64_MAX;
    uint64_t end_ns = 0;
    double busy_ns = 0;
    size_t call_count = 0;

    VEC_FOR_EACH (work, &run->work_items) {
        if (work->is_excluded)
            continue;
        start_ns = MIN(start_ns, work->record.start_ns);
        end_ns = MAX(end_ns, work->record.end_ns);
        busy_ns += (double)work_get_duration_ns(work);
        call_count += work == run->work_items.items ||
                      work[-1].record.correlation_id != work->record.correlation_id;
    }

    const double span_ns = (double)(end_ns - start_ns);
    return call_count >= MIN_CALL_COUNT &&
           MIN(span_ns - busy_ns, (double)call_count * MAX_OVERHEAD_PER_CALL_NS) >
               TOLERANCE * span_ns;
}
