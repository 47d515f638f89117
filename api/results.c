#include "api/results.h"

#include <math.h>

static_assert((int)WS_MAX_SMS == (int)MAX_SMS, "the public and internal limits must be equal");
static_assert((int)WS_BY_KERNEL == (int)GROUP_BY_KERNEL && (int)WS_BY_RANGE == (int)GROUP_BY_RANGE,
              "the public and internal keys must be equal");

static const ws_launch_result *export_launches(struct arena *arena,
                                               const struct simulation_request *request,
                                               const struct simulation_result *result)
{
    ws_launch_result *exported = ARENA_NEW(arena, ws_launch_result, result->launches.count);
    const char *const *paths = trace_format_range_paths(arena, request->trace);

    for (size_t i = 0; i < result->launches.count; i++) {
        const struct launch_result *simulated = &result->launches.items[i];
        const struct launch *launch = &request->trace->launches[simulated->launch_index];

        exported[i] = (ws_launch_result){
            .kernel = request->trace->kernels[launch->kernel_index].name,
            .group = simulated->launch_index,
            .blocks = simulated->block_count,
            .threads = (int)launch_get_threads_per_block(launch),
            .blocks_per_sm = simulated->blocks_per_sm,
            .waves = (double)simulated->block_count /
                     (double)(result->sm_count * simulated->blocks_per_sm),
            .warp_instructions = llround(simulated->warp_instruction_count),
            .cycles = llround(simulated->duration_ns * request->card->sm.clock_mhz / 1000),
            .kernel_us = simulated->duration_ns / 1000,
            .limiter = limiter_get_name(simulated->limiter),
            .inferred = launch->has_inferred_trip_counts,
            .persistent = launch->persistent_loop.sm_count > 0,
            .range = paths[simulated->range_index],
            .approximation_mask = simulated->approximation_mask,
        };
    }
    return exported;
}

static const ws_group_result *export_groups(struct arena *arena, struct launch_group_list groups)
{
    ws_group_result *results = ARENA_NEW(arena, ws_group_result, groups.count);

    for (size_t i = 0; i < groups.count; i++) {
        const struct launch_group *group = &groups.items[i];

        results[i] = (ws_group_result){
            .name = group->name,
            .launches = group->launch_count,
            .kernel_us = group->total_ns / 1000,
            .limiter = limiter_get_name(group->limiter),
            .own_name = group->leaf_name,
            .parent = group->parent_number ? &results[group->parent_number - 1] : nullptr,
            .depth = group->depth,
            .own_us = group->self_ns / 1000,
        };
    }
    return results;
}

ws_result export_result(struct arena *arena, const struct simulation_request *request,
                        const struct simulation_result *result,
                        const struct error_band_table *bands)
{
    ws_result *refitted = result->refitted_result ? ARENA_NEW(arena, ws_result, 1) : nullptr;
    int *anchor_sm_counts = ARENA_NEW(arena, int, result->extra_anchors.count);

    for (uint32_t i = 0; i < result->extra_anchors.count; i++)
        anchor_sm_counts[i] = (int)result->extra_anchors.values[i];
    if (refitted) {
        struct simulation_request refit_request = *request;

        refit_request.refits_grid = true;
        *refitted = export_result(arena, &refit_request, result->refitted_result, bands);
    }
    return (ws_result){
        .failure = result->error_message,
        .unlaunchable = result->is_unlaunchable,
        .sms = (int)result->sm_count,
        .cores = (int)llround((double)result->sm_count * request->card->fp32.lanes),
        .clock_mhz = request->card->sm.clock_mhz,
        .anchored = result->is_anchored,
        .blocks = result->block_count,
        .threads = result->thread_count,
        .blocks_per_sm = result->blocks_per_sm,
        .warp_instructions = llround(result->warp_instruction_count),
        .kernel_us = result->kernel_ns / 1000,
        .critical_kernel_us = result->timeline.kernel_ns / 1000,
        .total_us = result->timeline.total_ns / 1000,
        .error_pct = error_bands_find_pct(bands, request, result),
        .limiter = limiter_get_name(result->limiter),
        .launch_count = result->launches.count,
        .launches = result->launches.count ? export_launches(arena, request, result) : nullptr,
        .notes = { result->notes.count, result->notes.items },
        .group_count = result->groups.count,
        .groups = result->groups.count ? export_groups(arena, result->groups) : nullptr,
        .refit_launches = result->refit_launch_count,
        .refitted = refitted,
        .simulated_fraction = result->coverage.simulated_fraction,
        .captured_kernel_us = result->coverage.measured_ns / 1000,
        .approximation_mask = result->approximation_mask,
        .anchor_sms = anchor_sm_counts,
        .anchor_count = result->extra_anchors.count,
    };
}

const ws_result *export_sweep(const struct sweep *sweep, const struct simulation_request *requests,
                              size_t count)
{
    ws_result *results = ARENA_NEW(sweep->arena, ws_result, count);
    bool has_capture = false; /* the bands cover nothing else */

    for (size_t i = 0; i < count; i++)
        has_capture |= requests[i].trace->device != nullptr;

    const struct error_band_table bands =
        has_capture ? error_bands_read_bundled(sweep->arena) : (struct error_band_table){};
    for (size_t i = 0; i < count; i++)
        results[i] = export_result(sweep->arena, &requests[i], &sweep->results[i], &bands);
    return results;
}

struct simulation_request import_question(const ws_question *question)
{
    return (struct simulation_request){
        .trace = import_trace_handle(question->trace),
        .card = import_card_handle(question->card),
        .sm_count = question->sms,
        .block_count = question->blocks,
        .kernel_pattern = question->kernel,
        .range_pattern = question->range,
        .scales_memory = question->scale_memory,
        .is_blind = question->blind,
        .is_exact = question->exact,
        .refits_grid = question->refit_grid,
        .compares_refit = question->compare_refit,
        .group_key = (enum launch_group_key)question->group_by,
        .cancel_token = (const struct cancel_token *)question->cancel_token,
        .shared_estimates = (struct shared_estimates *)question->cache,
    };
}

struct sweep_options import_sweep_options(const ws_sweep_options *options)
{
    if (!options)
        return (struct sweep_options){};
    return (struct sweep_options){ options->jobs, false, options->progress, options->context,
                                   (const struct cancel_token *)options->cancel_token };
}
