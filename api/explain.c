#include "warpstep/explain.h"

#include <math.h>

#include "analysis/bottleneck/attribution.h"
#include "analysis/bottleneck/bottleneck_analysis.h"
#include "analysis/bottleneck/roofline.h"
#include "api/results.h"

/* The caller holds a pointer to the first member. */
struct owned_explanation {
    union {
        ws_explanation explanation;
        ws_attribution attribution;
    };
    struct sweep *sweep;
};

static const ws_figure activity_descriptions[ACTIVITY_COUNT] = {
    [STALL_DEPENDENCY] = { .name = "dependence", "waiting for an earlier result" },
    [STALL_PIPE] = { .name = "unit", "waiting for an arithmetic unit" },
    [STALL_SHARED] = { .name = "shared", "waiting for the SM's on-chip memory" },
    [STALL_MEMORY] = { .name = "memory", "waiting for global memory" },
    [STALL_BARRIER] = { .name = "barrier", "waiting at a barrier" },
    [STALL_DISPATCH] = { .name = "dispatch", "waiting for a block to start" },
    [STALL_MEMORY_QUEUE] = { .name = "memory-queue", "waiting for the memory queue" },
    [ACTIVITY_ISSUE] = { .name = "issue", "issuing an instruction" },
    [ACTIVITY_EMPTY] = { .name = "empty", "with no warp to run" },
    [ACTIVITY_LAUNCH] = { .name = "launch", "the fixed cost of a launch" },
};

static struct owned_explanation *create_owner(struct sweep *sweep)
{
    struct owned_explanation *owned = ARENA_NEW(sweep->arena, struct owned_explanation, 1);

    owned->sweep = sweep;
    return owned;
}

static void free_owner(void *owned)
{
    if (owned)
        sweep_free(((struct owned_explanation *)owned)->sweep);
}

static double compute_hit_rate(int64_t cache_bytes, double requested_bytes, double missed_bytes)
{
    return cache_bytes > 0 && requested_bytes > 0 ? MAX(1 - missed_bytes / requested_bytes, 0.0)
                                                  : NAN;
}

static void export_figures(const struct bottleneck_analysis *analysis,
                           const struct bottleneck_finding *inner, ws_finding *finding)
{
    struct arena *arena = analysis->sweep->arena;
    const struct kernel_metrics *metrics = &inner->metrics;
    const double simulated_ns = metrics->simulated_ns > 0 ? metrics->simulated_ns : NAN;
    ws_figure *cycles = arena_copy(arena, activity_descriptions, ACTIVITY_COUNT, sizeof *cycles);
    ws_figure *busy = ARENA_NEW(arena, ws_figure, RESOURCE_COUNT);
    ws_figure *gains = ARENA_NEW(arena, ws_figure, SENSITIVITY_COUNT);

    for (int i = 0; i < ACTIVITY_COUNT; i++)
        cycles[i].value = metrics->activity_ns[i] / simulated_ns;
    for (int i = 0; i < RESOURCE_COUNT; i++)
        busy[i] = (ws_figure){ limiter_get_name(i), limiter_get_description(limiter_get_name(i)),
                               metrics->resource_ns[i] / simulated_ns };
    for (int i = 0; i < SENSITIVITY_COUNT; i++)
        gains[i] =
            (ws_figure){ sensitivity_get_name(i), sensitivity_get_description(&analysis->card, i),
                         inner->speedups[i] };
    finding->cycles = (ws_figures){ ACTIVITY_COUNT, cycles };
    finding->busy = (ws_figures){ RESOURCE_COUNT, busy };
    finding->gains = (ws_figures){ SENSITIVITY_COUNT, gains };
}

static ws_finding export_finding(const struct bottleneck_analysis *analysis,
                                 const struct bottleneck_finding *inner)
{
    const struct card *card = &analysis->card;
    const struct kernel_metrics *metrics = &inner->metrics;
    const struct occupancy *occupancy = &metrics->longest_launch.occupancy;
    const struct load_traffic *loads = &metrics->load_traffic;
    ws_finding finding = {
        .kernel = inner->kernel_name,
        .launches = llround(metrics->launch_count),
        .kernel_us = metrics->duration_ns / 1000,
        .verdict = verdict_get_name(inner->verdict),
        .verdict_share = inner->verdict_ns / metrics->duration_ns,
        .limiter = limiter_get_name(inner->limiter),
        .occupancy = { occupancy->blocks_per_sm, occupancy->warps_per_sm, (int)card->limits.warps,
                       occupancy->limiter },
        .busy_sms = metrics->sm_ns / metrics->duration_ns,
        .warps_per_sm = metrics->warp_ns / metrics->duration_ns,
        .l1_hit_rate =
            compute_hit_rate(card->l1.bytes, loads->requested_bytes, loads->l1_miss_bytes),
        .l2_hit_rate = compute_hit_rate(card->l2.bytes, loads->l1_miss_bytes, loads->l2_miss_bytes),
        .operations = metrics->operation_counts[analysis->arithmetic_kind],
        .dram_bytes = metrics->dram_bytes,
        .simulated_us = metrics->simulated_ns / 1000,
    };
    const struct roofline_point position =
        roofline_locate_work(finding.operations, finding.dram_bytes, 1000 * finding.simulated_us);

    finding.goperations_per_s = position.operations_per_ns;
    finding.dram_gbytes_per_s = position.bytes_per_ns;
    finding.operations_per_byte = position.operations_per_byte;
    export_figures(analysis, inner, &finding);
    return finding;
}

ws_explanation *ws_explain(const ws_question *question, const ws_explain_options *options,
                           ws_error *err)
{
    static const char *const arithmetic[ARITHMETIC_KIND_COUNT] = {
        [ARITHMETIC_FP32] = "FP32",        [ARITHMETIC_FP64] = "FP64",
        [ARITHMETIC_FP16] = "FP16",        [ARITHMETIC_TENSOR] = "tensor",
        [ARITHMETIC_WARPGROUP] = "tensor", [ARITHMETIC_INTEGER] = "integer",
    };
    const struct simulation_request request = import_question(question);
    const struct sweep_options sweep = import_sweep_options(options ? &options->sweep : nullptr);
    struct error cause;
    const struct bottleneck_analysis *analysis =
        analyze_bottlenecks(&request, options && options->total_time, &sweep, &cause);

    if (!analysis) {
        export_error(err, &cause);
        return nullptr;
    }

    struct arena *arena = analysis->sweep->arena;
    struct owned_explanation *owned = create_owner(analysis->sweep);
    ws_finding *kernels = ARENA_NEW(arena, ws_finding, analysis->kernel_findings.count);
    const struct error_band_table bands = error_bands_read_bundled(arena);
    for (size_t i = 0; i < analysis->kernel_findings.count; i++)
        kernels[i] = export_finding(analysis, &analysis->kernel_findings.items[i]);
    owned->explanation = (ws_explanation){
        .result = export_result(arena, &request, analysis->result, &bands),
        .arithmetic = arithmetic[analysis->arithmetic_kind],
        .peak_goperations_per_s = compute_peak_operations_per_ns(
            &analysis->card, &analysis->program_finding.metrics, analysis->arithmetic_kind),
        .peak_dram_gbytes_per_s = analysis->card.dram.gbytes_per_s,
        .whole = export_finding(analysis, &analysis->program_finding),
        .kernel_count = analysis->kernel_findings.count,
        .kernels = kernels,
        .notes = { analysis->notes.count, analysis->notes.items },
    };
    owned->explanation.ridge_operations_per_byte = roofline_compute_ridge(
        owned->explanation.peak_goperations_per_s, owned->explanation.peak_dram_gbytes_per_s);
    return &owned->explanation;
}

void ws_explanation_free(ws_explanation *explanation)
{
    free_owner(explanation);
}

ws_attribution *ws_attribute(const ws_question *to, const ws_card *from,
                             const ws_explain_options *options, ws_error *err)
{
    const struct simulation_request request = import_question(to);
    const struct sweep_options sweep = import_sweep_options(options ? &options->sweep : nullptr);
    struct error cause;
    const struct attribution *inner = attribute_speedup(
        &request, import_card_handle(from), options && options->total_time, &sweep, &cause);

    if (!inner) {
        export_error(err, &cause);
        return nullptr;
    }

    struct arena *arena = inner->sweep->arena;
    struct owned_explanation *owned = create_owner(inner->sweep);
    ws_cause *causes = ARENA_NEW(arena, ws_cause, PARAMETER_GROUP_COUNT);
    const struct error_band_table bands = error_bands_read_bundled(arena);
    for (int i = 0; i < PARAMETER_GROUP_COUNT; i++) {
        const struct speedup_factor *contribution = &inner->factors[i];

        causes[i] =
            (ws_cause){ contribution->name, contribution->description, contribution->has_difference,
                        contribution->factor, contribution->isolated_factor };
    }
    owned->attribution = (ws_attribution){
        .from = export_result(arena, &inner->requests[ENDPOINT_FROM], inner->results[ENDPOINT_FROM],
                              &bands),
        .to = export_result(arena, &inner->requests[ENDPOINT_TO], inner->results[ENDPOINT_TO],
                            &bands),
        .from_gbytes_per_s = import_card_handle(from)->dram.gbytes_per_s,
        .to_gbytes_per_s = get_requested_card(&request).dram.gbytes_per_s,
        .speedup = inner->speedup,
        .cause_count = PARAMETER_GROUP_COUNT,
        .causes = causes,
        .notes = { inner->notes.count, inner->notes.items },
    };
    return &owned->attribution;
}

void ws_attribution_free(ws_attribution *attribution)
{
    free_owner(attribution);
}
