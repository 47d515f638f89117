#include "sim/runtime/anchor.h"

#include <math.h>
#include <string.h>

#include "base/intervals.h"
#include "models/sm/tensor_rates.h"
#include "models/system/copy_engine.h"
#include "sim/config/catalogue.h"
#include "sim/config/parameter_table.h"
#include "sim/runtime/anchor_correction.h"

/* A launch's references, in the order of their simulation. The capture's is first. */
struct launch_anchors {
    struct anchor_reference *references;
    size_t count;
};

struct anchor {
    const struct trace *trace;
    struct card captured_card;
    struct launch_anchors *launches;
    struct anchor_sm_counts extra_sm_counts;
};

struct anchor_builder {
    struct arena *arena;
    struct anchor *anchor;
    const struct card *card;
    struct decoded_kernel_cache *kernel_cache;
    const struct anchor_options *options;
};

bool can_anchor_trace(const struct trace *trace, const struct card *card)
{
    return trace->device && trace->device->architecture == card->chip.architecture;
}

bool can_share_anchor(const struct trace *trace, const struct card *a, const struct card *b)
{
    const bool is_capture_device = card_matches_device(a, trace->device);

    return is_capture_device == card_matches_device(b, trace->device) &&
           (!is_capture_device || strcmp(a->name, b->name) == 0);
}

static bool has_tensor_code(const struct trace *trace)
{
    for (const struct kernel *kernel = trace->kernels;
         kernel < trace->kernels + trace->kernel_count; kernel++)
        for (uint32_t i = 0; i < kernel->instruction_count; i++)
            if (instruction_is_mma(&kernel->code[i]) && tensor_lowers_clock(&kernel->code[i]))
                return true;
    return false;
}

/* The clock that was observed in a run. The card's clock is used instead if they differ only by
 * drift, or by the tensor slowdown that the simulation applies itself. */
static double select_clock_mhz(const struct anchor_builder *builder, int32_t observed_clock_khz)
{
    const struct card *card = builder->card;
    const double clock_fraction = observed_clock_khz / 1000.0 / card->sm.clock_mhz;
    const double drift_fraction =
        builder->options->has_exact_clocks ? 0 : card->model.anchor.clock_drift_fraction;
    const double min_clock_fraction =
        has_tensor_code(builder->anchor->trace)
            ? card->sm.warpgroup_clock_share - card->model.anchor.clock_drift_fraction
            : 1 - drift_fraction;

    return clock_fraction == 0 ||
                   (clock_fraction >= min_clock_fraction && clock_fraction <= 1 + drift_fraction)
               ? card->sm.clock_mhz
               : observed_clock_khz / 1000.0;
}

static const struct launch_timing *find_timing(const struct launch *launch, int64_t sm_count)
{
    for (uint32_t i = 0; i < launch->timing_count; i++)
        if (launch->timings[i].sm_count == sm_count)
            return &launch->timings[i];
    return nullptr;
}

/* Adds the occurrence of `node` to `reference`. `timing` is NULL for the capture. */
static void add_occurrence(struct arena *arena, struct anchor_reference *reference,
                           const struct card *card, const struct trace_node *node,
                           const struct launch_timing *timing, const struct launch_time *time,
                           struct interval span)
{
    const double span_ns = span.end - span.start;
    const double overlap_fraction = span.overlap_duration / MAX(span_ns, 1.0);
    const int64_t concurrent_ns = timing ? timing->concurrent_ns : node->concurrent_ns;
    const int64_t measured_ns = timing ? timing->measured_ns : node->measured_ns;

    anchor_reference_add(
        arena, reference, card,
        &(struct launch_occurrence){
            .time = time,
            .span_ns = span_ns - card->dispatch.empty_kernel_ns,
            .measured_overlap_fraction = concurrent_ns == NOT_RECORDED
                                             ? overlap_fraction
                                             : (double)concurrent_ns / (double)MAX(measured_ns, 1),
            .simulated_overlap_fraction = overlap_fraction,
        });
}

/* Returns each node's scheduled interval, with its overlap. */
static const struct interval *schedule_launches(struct arena *arena, const struct trace *trace,
                                                const struct launch_options *options,
                                                const struct launch_time *const *times)
{
    struct node_span *spans = ARENA_NEW(arena, struct node_span, trace->node_count);
    struct interval *intervals = ARENA_NEW(arena, struct interval, trace->node_count);

    schedule_nodes(trace, &options->card, compute_node_costs(arena, nullptr, trace, options, times),
                   spans);
    for (uint32_t i = 0; i < trace->node_count; i++)
        if (times[i])
            intervals[i] = (struct interval){ spans[i].start_ns, .end = spans[i].end_ns };
    intervals_compute_overlaps(intervals, trace->node_count);
    return intervals;
}

/* Appends a reference to each launch that was measured on the SM count of `card`. */
static void store_references(const struct anchor_builder *builder, const struct card *card,
                             const struct launch_time *const *times,
                             const struct interval *intervals)
{
    const struct trace *trace = builder->anchor->trace;
    const bool is_capture = card->chip.sms == trace->device->granted_sm_count;

    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (!times[i])
            continue;

        const struct trace_node *node = &trace->nodes[i];
        struct launch_anchors *anchors = &builder->anchor->launches[node->launch_index];
        const struct launch_timing *timing =
            find_timing(&trace->launches[node->launch_index], card->chip.sms);
        if (is_capture || timing)
            add_occurrence(builder->arena, &anchors->references[anchors->count], card, node, timing,
                           times[i], intervals[i]);
    }
    for (uint32_t i = 0; i < trace->launch_count; i++) {
        struct launch_anchors *anchors = &builder->anchor->launches[i];
        const struct launch_timing *timing = find_timing(&trace->launches[i], card->chip.sms);

        if (!is_capture && !timing)
            continue;

        struct anchor_reference *reference = &anchors->references[anchors->count];
        const int64_t measured_ns = timing ? timing->measured_ns : trace->launches[i].measured_ns;
        reference->sm_count = card->chip.sms;
        reference->measured_ns = MAX((double)measured_ns - card->dispatch.empty_kernel_ns, 0.0);
        if (is_capture || anchor_reference_is_comparable(reference, card))
            anchors->count++;
        else
            *reference = (struct anchor_reference){};
    }
}

static struct card create_run_card(const struct anchor_builder *builder, int64_t sm_count,
                                   int32_t observed_clock_khz)
{
    struct card card = *builder->card;

    card.chip.sms = sm_count;
    card.sm.clock_mhz = select_clock_mhz(builder, observed_clock_khz);
    return card;
}

static bool has_one_kernel_stream(const struct trace *trace)
{
    const struct trace_node *previous = nullptr;

    for (const struct trace_node *node = trace->nodes; node < trace->nodes + trace->node_count;
         node++) {
        if (node->kind != NODE_LAUNCH)
            continue;
        if (previous && node->stream_index != previous->stream_index)
            return false;
        previous = node;
    }
    return true;
}

/* Another launch affects a selected one if the two can overlap, or if it is cooperative and does
 * not fit on the SMs of an extra anchor. */
static const bool *find_required_launches(struct arena *arena, const struct trace *trace,
                                          const bool *is_selected)
{
    const bool requires_all = !is_selected || !has_one_kernel_stream(trace);
    bool *is_required = ARENA_NEW(arena, bool, trace->launch_count);

    for (uint32_t i = 0; i < trace->launch_count; i++)
        is_required[i] = requires_all || is_selected[i] || trace->launches[i].is_cooperative;
    return is_required;
}

/* Simulates the trace on the card of one measured run, and stores its references. */
static bool simulate_run(const struct anchor_builder *builder, const struct card *card,
                         bool *is_unlaunchable, struct error *err)
{
    const struct trace *trace = builder->anchor->trace;
    struct arena *scratch = arena_new();
    const bool *selected =
        find_required_launches(scratch, trace, builder->options->is_launch_selected);
    const struct launch_options options = { *card,
                                            selected,
                                            .grid_scale = 1,
                                            .is_exact = builder->options->is_exact,
                                            .follows_anchor_grids =
                                                !builder->options->ignores_extra_anchors,
                                            .shared_estimates = builder->options->shared_estimates,
                                            .cancel_token = builder->options->cancel_token };

    const struct launch_time **times =
        simulate_launch_sequence(scratch, builder->kernel_cache, &options, is_unlaunchable, err);
    if (times)
        store_references(builder, card, times, schedule_launches(scratch, trace, &options, times));
    arena_free(scratch);
    return times != nullptr;
}

/* All timings of one SM count are from one run, and have its clock. */
static int32_t find_observed_clock_khz(const struct trace *trace, int64_t sm_count)
{
    const struct launch_timing *timing = nullptr;

    for (uint32_t i = 0; !timing && i < trace->launch_count; i++)
        timing = find_timing(&trace->launches[i], sm_count);
    return timing ? timing->observed_clock_khz : 0;
}

/* Skips an anchor on whose SM count the captured launches cannot run: the program ran others. */
static bool simulate_extra_anchors(const struct anchor_builder *builder, struct error *err)
{
    const struct trace *trace = builder->anchor->trace;
    const struct anchor_sm_counts sm_counts = trace_list_anchor_sm_counts(trace);
    struct anchor_sm_counts *used = &builder->anchor->extra_sm_counts;

    for (uint32_t i = 0; i < sm_counts.count && sm_counts.values[i] <= CARD_MAX_SMS; i++) {
        const uint32_t sm_count = sm_counts.values[i];
        const struct card card =
            create_run_card(builder, sm_count, find_observed_clock_khz(trace, sm_count));
        bool is_unlaunchable = false;

        if (simulate_run(builder, &card, &is_unlaunchable, err))
            used->values[used->count++] = sm_count;
        else if (!is_unlaunchable)
            return error_prefix(err, "on %u SMs", sm_count);
    }
    return true;
}

const struct anchor *anchor_new(struct arena *arena, const struct trace_profile *profile,
                                const struct card *card, const struct anchor_options *options,
                                struct error *err)
{
    const struct trace *trace = profile->trace;
    struct anchor *anchor = ARENA_NEW(arena, struct anchor, 1);
    struct card *captured = nullptr;

    if (!card_matches_device(card, trace->device)) {
        captured = card_open_for_device(trace->device, err);
        if (!captured)
            return nullptr;
    }
    anchor->trace = trace;
    anchor->launches = ARENA_NEW(arena, struct launch_anchors, trace->launch_count);
    for (uint32_t i = 0; i < trace->launch_count; i++)
        anchor->launches[i].references =
            ARENA_NEW(arena, struct anchor_reference, 1 + trace->launches[i].timing_count);

    struct arena *scratch = arena_new();
    const struct card *baseline = card_get_baseline(captured ? captured : card);
    const struct anchor_builder builder = { arena, anchor, baseline,
                                            decoded_kernel_cache_new(scratch, profile, baseline),
                                            options };
    anchor->captured_card = create_run_card(&builder, trace->device->granted_sm_count,
                                            trace->device->observed_clock_khz);

    const bool ok = simulate_run(&builder, &anchor->captured_card, nullptr, err) &&
                    (options->ignores_extra_anchors || simulate_extra_anchors(&builder, err));
    arena_free(scratch);
    card_free(captured);
    return ok ? anchor : nullptr;
}

struct anchor_sm_counts anchor_list_extra_sm_counts(const struct anchor *anchor)
{
    return anchor->extra_sm_counts;
}

static double compute_anchored_launch_ns(const struct anchor *anchor, const struct card *card,
                                         uint32_t launch_index, const struct launch_time *time)
{
    const double empty_kernel_ns = card->dispatch.empty_kernel_ns;

    if (!anchor)
        return empty_kernel_ns + time->busy_ns;

    const struct launch *launch = &anchor->trace->launches[launch_index];
    const struct launch_anchors *anchors = &anchor->launches[launch_index];
    /* The simulation of a timing-only launch already has the time that was measured at capture. */
    if (launch->measured_ns == 0 || (launch->is_timing_only && anchors->count == 1))
        return empty_kernel_ns + time->busy_ns;
    return empty_kernel_ns + compute_corrected_ns(anchors->references, anchors->count, card, time);
}

/* `captured` is the card that node->measured_ns was measured on, or NULL to use the model alone. */
static double compute_anchored_transfer_ns(const struct card *captured, const struct card *card,
                                           const struct trace_node *node, double grid_scale)
{
    const double ns = transfer_compute_ns(card, node, grid_scale);
    const double measured_ns = (double)node->measured_ns;

    if (!captured || measured_ns == 0)
        return ns;

    const double scaled_ns = ns * measured_ns / MAX(transfer_compute_ns(captured, node, 1), 1.0);
    if (!transfer_uses_host_link(node))
        return scaled_ns;

    /* Where the link is slower than the captured host's pageable rate, the slower of the two sets
     * the time, and the host's error does not scale the link. */
    if (node->is_pageable && card->host.gbytes_per_s < captured->host.pageable_gbytes_per_s)
        return MAX(ns, measured_ns * grid_scale);

    /* A fast host does not make a slower link exceed its rate. */
    const double captured_link_ns = (double)node->bytes / captured->host.gbytes_per_s;
    const double link_ns = (double)node->bytes * grid_scale / card->host.gbytes_per_s;
    return MAX(scaled_ns, link_ns * MIN(measured_ns / MAX(captured_link_ns, 1.0), 1.0));
}

void anchor_host_copies(const struct trace *trace, const struct launch_options *options,
                        struct node_cost *costs)
{
    struct card captured = options->card;

    if (!trace->device || !card_get_trace_host(&options->card, trace->device, &captured.host))
        return;
    for (uint32_t i = 0; i < trace->node_count; i++)
        if (!costs[i].is_skipped && transfer_uses_host_link(&trace->nodes[i]))
            costs[i].duration_ns = compute_anchored_transfer_ns(
                &captured, &options->card, &trace->nodes[i], options->grid_scale);
}

struct node_cost *compute_node_costs(struct arena *arena, const struct anchor *anchor,
                                     const struct trace *trace,
                                     const struct launch_options *options,
                                     const struct launch_time *const *times)
{
    struct node_cost *costs = ARENA_NEW(arena, struct node_cost, trace->node_count);
    /* For each launch, its latest node + 1. Nodes with one launch and one time have one cost. */
    uint32_t *latest_nodes = ARENA_NEW(arena, uint32_t, trace->launch_count);

    for (uint32_t i = 0; i < trace->node_count; i++) {
        const struct trace_node *node = &trace->nodes[i];

        costs[i].host_ns = (double)node->host_ns;
        if (times[i]) {
            const uint32_t latest = latest_nodes[node->launch_index];

            costs[i].duration_ns = latest && times[latest - 1] == times[i]
                                       ? costs[latest - 1].duration_ns
                                       : compute_anchored_launch_ns(anchor, &options->card,
                                                                    node->launch_index, times[i]);
            latest_nodes[node->launch_index] = i + 1;
            costs[i].footprint = &times[i]->footprint;
        } else if (node->kind == NODE_LAUNCH ||
                   (options->is_node_in_range && !options->is_node_in_range[i])) {
            costs[i].is_skipped = true;
        } else {
            costs[i].duration_ns =
                compute_anchored_transfer_ns(anchor ? &anchor->captured_card : nullptr,
                                             &options->card, node, options->grid_scale);
        }
    }
    return costs;
}
