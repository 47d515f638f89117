#include "traces/capture/postprocess/launch_timings.h"

#include <math.h>
#include <string.h>

#include "base/arithmetic.h"
#include "traces/capture/postprocess/launch_alignment.h"
#include "traces/verifier.h"

/* Sums over the occurrences of one launch of the trace. */
struct timing_totals {
    double occurrence_count, measured_ns, concurrent_ns, block_count;
    bool has_other_kernels;
};

/* Returns the kept launches of `run` in order, and their kernels in `sequence`. */
static const struct timed_work **list_launches(struct arena *arena, const struct timed_run *run,
                                               struct kernel_sequence *sequence)
{
    const struct timed_work **launches =
        ARENA_NEW(arena, const struct timed_work *, run->work_items.count);
    uint64_t *kernel_ids = ARENA_NEW(arena, uint64_t, run->work_items.count);

    *sequence = (struct kernel_sequence){ kernel_ids, 0 };
    VEC_FOR_EACH (work, &run->work_items) {
        if (!work_is_kept_launch(work))
            continue;
        launches[sequence->count] = work;
        kernel_ids[sequence->count++] = compute_kernel_id(work->process_index, work->name);
    }
    return launches;
}

/* An autotuner's variants may share a name. */
static bool is_same_kernel(const struct timed_work *a, const struct timed_work *b)
{
    return strcmp(a->name, b->name) == 0 && a->record.register_count == b->record.register_count &&
           a->record.shared_bytes == b->record.shared_bytes &&
           memcmp(a->record.block, b->record.block, sizeof a->record.block) == 0;
}

static double get_positive_duration_ns(const struct timed_work *work)
{
    return MAX((double)work_get_duration_ns(work), 1.0);
}

static void add_segment(const struct aligned_segment *segment,
                        const struct timed_work **const launches[2],
                        struct timing_totals *const *totals_by_launch)
{
    const struct timed_work *longest = launches[1][segment->start[1]];
    const bool is_pair =
        segment->end[0] - segment->start[0] == 1 && segment->end[1] - segment->start[1] == 1;
    double captured_ns = 0;
    double measured_ns = 0;
    double concurrent_ns = 0;

    for (size_t i = segment->start[0]; i < segment->end[0]; i++)
        captured_ns += get_positive_duration_ns(launches[0][i]);
    for (size_t i = segment->start[1]; i < segment->end[1]; i++) {
        const struct timed_work *work = launches[1][i];

        measured_ns += get_positive_duration_ns(work);
        concurrent_ns += (double)work->concurrent_ns;
        longest = work_get_duration_ns(work) > work_get_duration_ns(longest) ? work : longest;
    }
    for (size_t i = segment->start[0]; i < segment->end[0]; i++) {
        const double fraction = get_positive_duration_ns(launches[0][i]) / captured_ns;
        const bool has_same_kernel = is_same_kernel(launches[0][i], longest);
        struct timing_totals *totals = totals_by_launch[i];

        totals->occurrence_count++;
        totals->measured_ns += fraction * measured_ns;
        totals->concurrent_ns += fraction * concurrent_ns;
        totals->block_count +=
            (double)work_count_blocks(has_same_kernel || is_pair ? longest : launches[0][i]);
        totals->has_other_kernels |= !is_pair || !has_same_kernel;
    }
}

static int64_t compute_mean(double total, double count)
{
    return llround(MIN(total / count, (double)TRACE_MAX_TOTAL_NS));
}

static void store_anchor_run(const struct timed_run *capture, const struct timed_run *anchor_run,
                             const struct trace_node *work_nodes, struct trace *trace)
{
    struct arena *arena = arena_new();
    struct kernel_sequence sequences[2];
    const struct timed_work **const launches[2] = {
        list_launches(arena, capture, &sequences[0]),
        list_launches(arena, anchor_run, &sequences[1]),
    };
    const aligned_segment_list segments = align_launches(arena, sequences);
    struct timing_totals *totals = ARENA_NEW(arena, struct timing_totals, trace->launch_count);
    struct timing_totals **totals_by_launch =
        ARENA_NEW(arena, struct timing_totals *, sequences[0].count);

    for (size_t i = 0; i < sequences[0].count; i++)
        totals_by_launch[i] =
            &totals[work_nodes[launches[0][i] - capture->work_items.items].launch_index];
    VEC_FOR_EACH (segment, &segments)
        add_segment(segment, launches, totals_by_launch);
    for (uint32_t i = 0; i < trace->launch_count; i++) {
        struct launch *launch = &trace->launches[i];
        const double count = totals[i].occurrence_count;

        if (count > 0)
            launch->timings[launch->timing_count++] = (struct launch_timing){
                .sm_count = (uint32_t)anchor_run->device.granted_sm_count,
                .block_count = (uint32_t)compute_mean(totals[i].block_count, count),
                .measured_ns = MAX(compute_mean(totals[i].measured_ns, count), 1),
                .concurrent_ns = compute_mean(totals[i].concurrent_ns, count),
                .observed_clock_khz = anchor_run->device.observed_clock_khz,
                .has_other_kernels = totals[i].has_other_kernels,
            };
    }
    arena_free(arena);
}

void launch_timings_store(const struct timed_run *capture, const anchor_run_list *anchor_runs,
                          const struct trace_node *work_nodes, struct trace *trace)
{
    for (uint32_t i = 0; anchor_runs->count && i < trace->launch_count; i++)
        trace->launches[i].timings =
            ARENA_NEW(trace->arena, struct launch_timing, anchor_runs->count);
    VEC_FOR_EACH (anchor_run, anchor_runs)
        store_anchor_run(capture, anchor_run, work_nodes, trace);
}
