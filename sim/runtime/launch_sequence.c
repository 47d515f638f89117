#include "sim/runtime/launch_sequence.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash_map.h"
#include "models/memory/miss_rates.h"
#include "models/system/power.h"
#include "models/system/topology.h"
#include "sim/config/catalogue.h"
#include "sim/runtime/estimate_cache.h"
#include "sim/runtime/l2_history.h"
#include "sim/runtime/memory_capacity.h"
#include "sim/runtime/refit.h"
#include "sim/stats/resource_demand.h"

struct decoded_kernel_cache {
    struct arena *arena;
    const struct trace_profile *trace_profile;
    const struct card *card;
    const struct decoded_kernel **decoded_kernels;
    struct estimate_cache *estimate_caches;
    const struct card *captured_card; /* only its limits are valid; NULL until first used */
};

struct simulated_launch {
    struct launch_time time;
    double read_bytes, written_bytes;
    struct simulated_launch *next;
};

struct launch_cache_entry {
    struct launch_time time;
    struct launch_misses misses;
    struct launch_cache_entry *next;
};

struct launch_cache {
    struct arena *arena;
    struct launch_cache_entry **entries; /* a list for each launch */
};

struct launch_sequence {
    struct arena *arena;
    struct decoded_kernel_cache *kernel_cache;
    const struct launch_options *options;
    struct l2_cache *l2;
    struct simulated_launch **simulated_launches; /* a list for each launch */
    bool is_unlaunchable;
};

struct decoded_kernel_cache *decoded_kernel_cache_new(struct arena *arena,
                                                      const struct trace_profile *profile,
                                                      const struct card *card)
{
    struct decoded_kernel_cache *cache = ARENA_NEW(arena, struct decoded_kernel_cache, 1);

    *cache = (struct decoded_kernel_cache){ arena, profile, card,
                                            .decoded_kernels =
                                                ARENA_NEW(arena, const struct decoded_kernel *,
                                                          profile->trace->launch_count) };
    cache->estimate_caches = ARENA_NEW(arena, struct estimate_cache, profile->trace->launch_count);
    return cache;
}

struct launch_cache *launch_cache_new(struct arena *arena, const struct trace *trace)
{
    struct launch_cache *cache = ARENA_NEW(arena, struct launch_cache, 1);

    *cache = (struct launch_cache){ arena, ARENA_NEW(arena, struct launch_cache_entry *,
                                                     trace->launch_count) };
    return cache;
}

static const struct decoded_kernel *get_decoded_kernel(struct decoded_kernel_cache *cache,
                                                       uint32_t launch, struct error *err)
{
    if (!cache->decoded_kernels[launch])
        cache->decoded_kernels[launch] =
            decoded_kernel_new(cache->arena, cache->card, card_get_baseline(cache->card),
                               &cache->trace_profile->launches[launch], err);
    return cache->decoded_kernels[launch];
}

static struct resource_footprint compute_footprint(const struct kernel_instance *instance,
                                                   const struct resource_demand *demand,
                                                   double cycles)
{
    const struct decoded_kernel *decoded = instance->decoded_kernel;
    const double blocks_per_sm =
        (double)instance->grid.block_count / (double)instance->card->chip.sms;
    const double all_cycles =
        cycles + instance->card->dispatch.empty_kernel_ns * instance->card->sm.clock_mhz / 1000;
    struct resource_footprint footprint = {
        .wave_count = blocks_per_sm / decoded->occupancy.blocks_per_sm,
        .block_size = compute_block_size(
            instance->card,
            occupancy_get_block_resources(instance->card, decoded->launch_profile->kernel,
                                          instance->grid.launch),
            &decoded->occupancy),
    };

    for (int i = 0; i < RESOURCE_COUNT; i++)
        footprint.utilizations[i] = MIN(demand->busy_cycles[i] / MAX(all_cycles, 1.0), 1.0);
    return footprint;
}

static bool check_cooperative_fit(const struct decoded_kernel *decoded, int64_t block_count,
                                  int64_t sm_count, struct error *err)
{
    return !decoded->launch_profile->launch->is_cooperative ||
           block_count <= sm_count * decoded->occupancy.blocks_per_sm ||
           error_set(err,
                     "it cannot be launched: its %" PRId64 " blocks are cooperative, and %" PRId64
                     " SMs hold %" PRId64 " at once",
                     block_count, sm_count, sm_count * decoded->occupancy.blocks_per_sm);
}

/* The launch's wave count on the capture device, whose occupancy may differ. */
static bool count_captured_waves(struct decoded_kernel_cache *cache,
                                 const struct launch_profile *profile, int64_t *wave_count,
                                 struct error *err)
{
    const struct device_properties *device = cache->trace_profile->trace->device;
    struct occupancy occupancy;

    if (!cache->captured_card && card_matches_device(cache->card, device))
        cache->captured_card = card_get_baseline(cache->card);
    if (!cache->captured_card) {
        struct card *card = card_open_for_device(device, err);

        if (!card)
            return false;
        cache->captured_card = arena_copy(cache->arena,
                                          &(struct card){ .name = device->name,
                                                          .chip = card->chip,
                                                          .code = card->code,
                                                          .limits = card->limits },
                                          1, sizeof *card);
        card_free(card);
    }
    if (!occupancy_compute(
            cache->captured_card,
            occupancy_get_block_resources(cache->captured_card, profile->kernel, profile->launch),
            &occupancy, err))
        return false;
    *wave_count = occupancy_count_waves(launch_get_block_count(profile->launch),
                                        device->granted_sm_count, occupancy.blocks_per_sm);
    return true;
}

/* A timing-only launch keeps its measured time per wave. */
static bool enable_measured_time(struct decoded_kernel_cache *cache,
                                 const struct kernel_instance *instance,
                                 struct approximation_terms *terms, struct error *err)
{
    const struct card *card = instance->card;
    int64_t captured_wave_count;

    if (!count_captured_waves(cache, instance->decoded_kernel->launch_profile, &captured_wave_count,
                              err))
        return false;
    terms->is_enabled[APPROXIMATION_MEASURED_TIME] = true;
    terms->measured_launch.cycles =
        MAX((double)instance->grid.launch->measured_ns - card->dispatch.empty_kernel_ns, 0.0) *
        card->sm.clock_mhz / 1000;
    terms->measured_launch.wave_count =
        (double)occupancy_count_waves(instance->grid.block_count, card->chip.sms,
                                      instance->decoded_kernel->occupancy.blocks_per_sm);
    terms->measured_launch.captured_wave_count = (double)captured_wave_count;
    return true;
}

/* Sets the busy_ns, demand, footprint and limiter of `time`. */
static void set_time_and_resource_use(const struct kernel_instance *instance,
                                      const struct kernel_stats *stats, struct launch_time *time)
{
    const struct card *card = instance->card;

    time->demand = compute_resource_demand(instance);
    time->busy_ns = stats->cycles * 1000 / card->sm.clock_mhz /
                    (1 - compute_clock_droop(instance, &time->demand, stats->cycles,
                                             card_get_baseline(card)->chip.sms));
    time->footprint = compute_footprint(instance, &time->demand, stats->cycles);
    time->limiter = instance->grid.launch->is_timing_only
                        ? LIMITER_NOT_SIMULATED
                        : find_limiter(card, &time->demand, stats);
    /* Convert from cycles of the lowered clock to cycles of the card's nominal clock. */
    for (int i = 0; instance->decoded_kernel->uses_tensor_cores && i < RESOURCE_COUNT; i++)
        time->demand.busy_cycles[i] /= card->sm.warpgroup_clock_share;
}

static bool simulate_launch(struct launch_sequence *sequence, const struct decoded_kernel *decoded,
                            const struct launch_misses *misses, struct launch_time *time,
                            struct error *err)
{
    const struct launch_options *options = sequence->options;
    struct decoded_kernel_cache *cache = sequence->kernel_cache;
    struct arena *arena = arena_new();
    const struct scaled_grid grid = grid_new(arena, decoded->launch_profile, options->block_count);
    struct card card = options->card;

    card.chip.sms = count_cluster_sms(&card, grid.launch->blocks_per_cluster);
    /* The kernel times of a capture are CUPTI's, which include its cost for each block. */
    if (sequence->kernel_cache->trace_profile->trace->device) {
        card.dispatch.latency_cycles += llround(card.dispatch.tracing_cycles);
        card.dispatch.cycles_per_warp += card.dispatch.tracing_cycles_per_warp;
    }

    const struct refit_rule refit_rule =
        find_refit_rule(sequence->kernel_cache->trace_profile->trace, decoded->launch_profile,
                        options->follows_anchor_grids);
    const struct refit_plan refit =
        grid.block_count == launch_get_block_count(grid.launch)
            ? compute_refit_plan(decoded, &refit_rule, card.chip.sms, options->refits_grid)
            : (struct refit_plan){};
    const int64_t block_count = refit.block_count ? refit.block_count : grid.block_count;
    if (!check_cooperative_fit(decoded, block_count, card.chip.sms, err)) {
        sequence->is_unlaunchable = true;
        arena_free(arena);
        return error_prefix(err, "%s", decoded->launch_profile->kernel->name);
    }

    if (decoded->uses_tensor_cores)
        card.sm.clock_mhz *= card.sm.warpgroup_clock_share;

    struct kernel_instance instance = {
        .card = &card,
        .decoded_kernel = decoded,
        .access_costs = access_cost_table_new(arena, &card, decoded, grid.block_count, misses),
        .grid = grid,
        .cancel_token = options->cancel_token,
    };
    struct kernel_estimate estimate;
    bool ok =
        refit.block_count
            ? estimate_refitted_kernel(arena, &refit, &instance, options->is_exact, &estimate, err)
            : estimate_kernel_with_cache(
                  cache->arena,
                  &cache->estimate_caches[decoded->launch_profile - cache->trace_profile->launches],
                  options->shared_estimates, &instance, options->is_exact, &estimate, err);

    ok = ok && (!grid.launch->is_timing_only ||
                enable_measured_time(sequence->kernel_cache, &instance, &estimate.terms, err));
    if (ok) {
        const struct approximated_cycles approximated = compute_estimated_cycles(&estimate);
        struct kernel_stats stats = estimate.stats;

        stats.cycles = approximated.cycles;
        *time = (struct launch_time){
            .decoded_kernel = decoded,
            .block_count = block_count,
            .is_changed_by_refit = is_changed_by_refit(decoded, &refit_rule, card.chip.sms),
            .follows_sm_count = refit_rule.follows_sm_count,
            .warp_instruction_count = grid_sum_over_blocks(
                &grid, decoded->launch_profile->full_paths.class_instruction_counts),
            .longest_block_ns =
                estimate.terms.bounds.longest_block_cycles * 1000 / card.sm.clock_mhz,
            .approximation_mask = approximated.applied_mask,
        };
        set_time_and_resource_use(&instance, &stats, time);
        if (options->observer.on_launch)
            time->observer_data =
                options->observer.on_launch(options->observer.context, &instance, misses, &stats);
    }
    arena_free(arena);
    return ok || error_prefix(err, "%s", decoded->launch_profile->kernel->name);
}

static bool is_same_traffic(const struct dram_traffic *a, const struct dram_traffic *b)
{
    return a->line_count == b->line_count && a->bytes == b->bytes &&
           a->used_bytes == b->used_bytes && a->first_hit_count == b->first_hit_count &&
           a->host_copy_hit_count == b->host_copy_hit_count;
}

static bool are_same_misses(const struct launch_misses *a, const struct launch_misses *b,
                            size_t memory_profile_count)
{
    bool is_same = a->cold_fraction == b->cold_fraction &&
                   is_same_traffic(&a->writebacks, &b->writebacks) &&
                   is_same_traffic(&a->store_misses, &b->store_misses);

    for (size_t i = 0; is_same && i < memory_profile_count; i++)
        is_same = is_same_traffic(&a->reads[i], &b->reads[i]);
    return is_same;
}

static bool simulate_launch_with_cache(struct launch_sequence *sequence, uint32_t index,
                                       const struct decoded_kernel *decoded,
                                       const struct launch_misses *misses, struct launch_time *time,
                                       struct error *err)
{
    const struct launch *launch = decoded->launch_profile->launch;
    struct launch_cache *cache = sequence->options->launch_cache;

    if (!cache || launch->persistent_loop.sm_count)
        return simulate_launch(sequence, decoded, misses, time, err);
    for (const struct launch_cache_entry *entry = cache->entries[index]; entry;
         entry = entry->next) {
        if (are_same_misses(&entry->misses, misses, launch->memory_profile_count)) {
            *time = entry->time;
            return true;
        }
    }
    if (!simulate_launch(sequence, decoded, misses, time, err))
        return false;

    struct launch_cache_entry entry = { *time, *misses, cache->entries[index] };
    entry.misses.reads = arena_copy(cache->arena, misses->reads, launch->memory_profile_count,
                                    sizeof *misses->reads);
    cache->entries[index] = arena_copy(cache->arena, &entry, 1, sizeof entry);
    return true;
}

/* Reuses an earlier simulation of the launch if its DRAM traffic was equivalent. */
static const struct launch_time *get_time_for_l2_state(struct launch_sequence *sequence,
                                                       uint32_t index,
                                                       const struct decoded_kernel *decoded,
                                                       const struct launch_misses *misses,
                                                       struct error *err)
{
    const int64_t block_count = sequence->options->block_count
                                    ? sequence->options->block_count
                                    : launch_get_block_count(decoded->launch_profile->launch);
    struct simulated_launch candidate = {
        .read_bytes =
            compute_fill_traffic(&sequence->options->card, decoded, block_count, misses).bytes,
        .written_bytes = misses->writebacks.bytes,
        .next = sequence->simulated_launches[index]
    };

    for (uint32_t i = 0; i < decoded->launch_profile->launch->memory_profile_count; i++)
        candidate.read_bytes += misses->reads[i].bytes;
    for (const struct simulated_launch *simulated = candidate.next; simulated;
         simulated = simulated->next)
        if (fabs(simulated->read_bytes - candidate.read_bytes) +
                fabs(simulated->written_bytes - candidate.written_bytes) <=
            sequence->options->card.model.sequence.traffic_tolerance *
                (candidate.read_bytes + candidate.written_bytes))
            return &simulated->time;
    if (!simulate_launch_with_cache(sequence, index, decoded, misses, &candidate.time, err))
        return nullptr;
    sequence->simulated_launches[index] =
        arena_copy(sequence->arena, &candidate, 1, sizeof candidate);
    return &sequence->simulated_launches[index]->time;
}

static bool process_launch_node(struct launch_sequence *sequence, uint32_t index,
                                const struct launch_time **time, struct error *err)
{
    const struct card *card = &sequence->options->card;
    const struct trace_profile *profile = sequence->kernel_cache->trace_profile;
    const struct launch *launch = profile->launches[index].launch;
    const struct decoded_kernel *decoded = nullptr;
    /* A launch that is not selected still updates L2. */
    const int64_t blocks_per_sm = count_launch_blocks_per_sm(card, &profile->launches[index]);

    if (sequence->options->is_launch_selected[index]) {
        decoded = get_decoded_kernel(sequence->kernel_cache, index, err);
        sequence->is_unlaunchable = !decoded;
        if (!decoded)
            return false;
    }

    struct arena *scratch = arena_new();
    struct launch_misses misses = { .reads = ARENA_NEW(scratch, struct dram_traffic,
                                                       launch->memory_profile_count) };
    /* Redistributed iterations keep their captured order at any SM count. */
    const struct refit_rule rule = find_refit_rule(profile->trace, &profile->launches[index],
                                                   sequence->options->follows_anchor_grids);
    const bool keeps_order =
        rule.loop.sm_count && (sequence->options->refits_grid || rule.follows_sm_count ||
                               rule.loop.dynamic_iteration_count);
    if (sequence->l2)
        l2_simulate_launch(sequence->l2, index,
                           (double)(blocks_per_sm *
                                    (keeps_order ? rule.loop.sm_count : l2_count_client_sms(card))),
                           &misses);
    if (decoded)
        *time = get_time_for_l2_state(sequence, index, decoded, &misses, err);
    arena_free(scratch);
    return !decoded || *time;
}

/* Whether the capture proves that the program fits, as it may through managed or host memory. */
static bool has_run_as_captured(const struct trace *trace, const struct launch_options *options)
{
    const struct card *card = &options->card;

    return options->grid_scale <= 1 && card_matches_device(card, trace->device) &&
           card->dram.bytes >= card_get_baseline(card)->dram.bytes &&
           card_get_baseline(card)->dram.bytes > 0;
}

const struct launch_time **simulate_launch_sequence(struct arena *arena,
                                                    struct decoded_kernel_cache *kernel_cache,
                                                    const struct launch_options *options,
                                                    bool *is_unlaunchable, struct error *err)
{
    const struct trace *trace = kernel_cache->trace_profile->trace;
    const struct launch_time **times =
        ARENA_NEW(arena, const struct launch_time *, trace->node_count);
    struct launch_sequence sequence = {
        .arena = arena,
        .kernel_cache = kernel_cache,
        .options = options,
        .simulated_launches = ARENA_NEW(arena, struct simulated_launch *, trace->launch_count),
    };
    struct hash_map histories = {};

    if (!has_run_as_captured(trace, options) &&
        !check_memory_capacity(
            &options->card, capacity_compute_required_bytes(kernel_cache->trace_profile, options),
            err)) {
        if (is_unlaunchable)
            *is_unlaunchable = true;
        return nullptr;
    }
    if (options->card.l2.bytes)
        sequence.l2 =
            l2_new(arena, &options->card, kernel_cache->trace_profile->lines, options->grid_scale);
    if (sequence.l2 && trace->device && trace->device->is_warmed_up)
        warm_up_l2(sequence.l2, trace, &options->card);

    uint32_t node_count = trace->node_count;
    while (node_count > 0 &&
           (trace->nodes[node_count - 1].kind != NODE_LAUNCH ||
            !options->is_launch_selected[trace->nodes[node_count - 1].launch_index]))
        node_count--;
    for (uint32_t i = 0; i < node_count; i++) {
        const struct trace_node *node = &trace->nodes[i];
        uint64_t *first_node = hash_map_get_or_insert(
            arena, &histories,
            hash_node_history(trace, i, (uint32_t)options->card.model.sequence.history_node_count));

        if (*first_node) {
            times[i] = times[*first_node - 1];
            continue;
        }
        *first_node = i + 1ULL;
        if (!cancel_token_check(options->cancel_token, err))
            return nullptr;
        if (node->kind == NODE_LAUNCH &&
            !process_launch_node(&sequence, node->launch_index, &times[i], err)) {
            if (is_unlaunchable)
                *is_unlaunchable = sequence.is_unlaunchable;
            return nullptr;
        }
        if (node->kind != NODE_LAUNCH && sequence.l2)
            l2_simulate_transfer(sequence.l2, node);
    }
    /* The range filter comes last, so that each launch has the same time as in the whole
     * program. */
    for (uint32_t i = 0; options->is_node_in_range && i < trace->node_count; i++)
        times[i] = options->is_node_in_range[i] ? times[i] : nullptr;
    return times;
}
