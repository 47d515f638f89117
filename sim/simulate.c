#include "sim/simulate.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash_map.h"
#include "base/text.h"
#include "models/system/topology.h"
#include "sim/config/catalogue.h"

/* Warp instructions and cycles are reported as 64-bit integers. */
static constexpr double MAX_REPORTED_COUNT = 0x1p62;

/* Unknown instructions up to this fraction of all warp instructions are not reported. */
static constexpr double MAX_UNKNOWN_FRACTION = 0.01;

/* From this utilization of L2 by loads, its latency under load can add 3% to a launch's time. */
static constexpr double MIN_NOTED_L2_UTILIZATION = 0.25;

/* Upper bound on the rounding error in the length of a scheduled span. */
static constexpr double SPAN_ROUNDING_NS = 0.01;

struct card get_requested_card(const struct simulation_request *request)
{
    const struct device_properties *device = request->trace->device;
    struct card card = *request->card;

    card_adopt_trace_host(&card, device);
    if (request->sm_count)
        card.chip.sms = request->sm_count;
    else if (device && card_matches_device(request->card, device) &&
             card.chip.sms == device->sm_count)
        card.chip.sms = device->granted_sm_count;
    card.l2_design_sm_count = request->scales_memory ? 0 : request->card->chip.sms;
    if (request->scales_memory) {
        const double scale = (double)card.chip.sms / (double)request->card->chip.sms;

        card.l2.bytes = (int64_t)ceil((double)card.l2.bytes * scale);
        card.l2.gbytes_per_s *= scale;
        card.l2.write_gbytes_per_s *= scale;
        card.dram.gbytes_per_s *= scale;
        card.atomics.sectors_per_ns *= scale;
        card.atomics.lines_per_ns *= scale;
        card.dispatch.chip_cycles /= scale;
        card.topology.gpc_read_fraction = 0;
    }
    return card;
}

/* Marks the nodes in a range that matches range_pattern, and sets `launches` for their launches. */
static bool select_range(struct arena *arena, const struct simulation_request *request,
                         struct launch_options *options, bool *launches, struct error *err)
{
    const struct trace *trace = request->trace;
    const char *const *paths = trace_format_range_paths(arena, trace);
    bool *matches = ARENA_NEW(arena, bool, trace->range_count + (size_t)1);
    bool *in_range = ARENA_NEW(arena, bool, trace->node_count);
    const char *example_path = nullptr;
    bool has_match = false;

    for (uint32_t i = 1; i <= trace->range_count; i++)
        matches[i] = text_matches_pattern(paths[i], request->range_pattern);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        const struct trace_node *node = &trace->nodes[i];

        in_range[i] = matches[node->range_number];
        if (node->kind != NODE_LAUNCH)
            continue;
        launches[node->launch_index] |= in_range[i];
        has_match |= in_range[i];
        example_path =
            example_path || !node->range_number ? example_path : paths[node->range_number];
    }
    options->is_node_in_range = in_range;
    if (!example_path)
        return error_set(err, "none of its launches is in an NVTX range, so none is in '%s'",
                         request->range_pattern);
    return has_match ||
           error_set(err, "no launch is in a range that matches '%s'; the first is in %s",
                     request->range_pattern, example_path);
}

static bool select_launches(struct arena *arena, const struct simulation_request *request,
                            struct launch_options *options, struct error *err)
{
    const struct trace *trace = request->trace;
    bool *selected = ARENA_NEW(arena, bool, trace->launch_count);
    const struct launch *first = nullptr;
    bool has_persistent_launch = false;

    options->is_launch_selected = selected;
    if (request->range_pattern && !select_range(arena, request, options, selected, err))
        return false;
    for (uint32_t i = 0; i < trace->launch_count; i++) {
        const struct launch *launch = &trace->launches[i];
        const char *name = trace->kernels[launch->kernel_index].name;

        selected[i] =
            (selected[i] || !request->range_pattern) &&
            (!request->kernel_pattern || text_matches_pattern(name, request->kernel_pattern));
        if (!selected[i])
            continue;
        first = first ? first : launch;
        has_persistent_launch |= launch->persistent_loop.sm_count > 0;
        if (request->block_count &&
            (launch_get_block_count(launch) != launch_get_block_count(first) ||
             launch_get_threads_per_block(launch) != launch_get_threads_per_block(first)))
            return error_set(
                err,
                "a grid can be resized only if all launches have one shape, but "
                "%.300s has %" PRId64 " blocks of %u threads and %.300s has %" PRId64 " of %u%s",
                trace->kernels[first->kernel_index].name, launch_get_block_count(first),
                launch_get_threads_per_block(first), name, launch_get_block_count(launch),
                launch_get_threads_per_block(launch),
                first->kernel_index == launch->kernel_index ? "" : "; choose one with --kernel");
    }
    if (!first && request->range_pattern)
        return error_set(err, "no kernel's name matches '%s' in a range that matches '%s'",
                         request->kernel_pattern, request->range_pattern);
    if (!first)
        return error_set(err, "no kernel's name matches '%s'; the first is %s",
                         request->kernel_pattern, trace->kernels[0].name);
    if (request->refits_grid && !has_persistent_launch)
        return error_set(
            err, "there is no grid to refit: no launch is marked as persistent, with a grid that "
                 "was sized to the card and a loop whose iterations are divided among its blocks");
    options->grid_scale = request->block_count
                              ? (double)request->block_count / (double)launch_get_block_count(first)
                              : 1;
    return true;
}

const bool *find_selected_launches(struct arena *arena, const struct simulation_request *request)
{
    const struct simulation_request patterns = { request->trace,
                                                 .kernel_pattern = request->kernel_pattern,
                                                 .range_pattern = request->range_pattern };
    struct launch_options options = {};
    struct error ignored;

    (void)select_launches(arena, &patterns, &options, &ignored); /* fails only if none matches */
    return options.is_launch_selected;
}

static void add_gpc_note(struct arena *arena, const struct trace *trace, const struct card *card,
                         const struct launch_time *const *times, struct simulation_result *result)
{
    if (select_gpcs(card).last_wave_gbytes_per_s >= card->l2.gbytes_per_s)
        return;
    for (uint32_t i = 0; i < trace->node_count; i++)
        if (times[i] && times[i]->demand.l2_read_cycles > MIN_NOTED_L2_UTILIZATION *
                                                              times[i]->busy_ns *
                                                              card->sm.clock_mhz / 1000) {
            VEC_PUSH(arena, &result->notes,
                     arena_printf(arena,
                                  "%s: SMs are selected as in a green context, and the ports of "
                                  "the fullest GPCs to L2 can make more SMs slower",
                                  trace->name));
            return;
        }
}

static void add_notes(struct arena *arena, const struct simulation_request *request,
                      const struct launch_time *const *times, struct simulation_result *result)
{
    const struct trace *trace = request->trace;
    const int64_t architecture = request->card->chip.architecture;
    double unknown_count = 0;
    bool follows_sm_count = false;

    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (!times[i])
            continue;
        unknown_count += times[i]->warp_instruction_count *
                         times[i]->decoded_kernel->launch_profile->unknown_fraction;
        follows_sm_count |= times[i]->follows_sm_count;
    }
    if (follows_sm_count)
        VEC_PUSH(arena, &result->notes,
                 arena_printf(arena,
                              "%s: the grids that followed the SM count in an anchor run are "
                              "refitted",
                              trace->name));
    if (trace->device && trace->device->architecture != architecture)
        VEC_PUSH(
            arena, &result->notes,
            arena_printf(
                arena,
                "%s was captured on compute capability %.1f and %s is %.1f: its kernels are "
                "replayed blind, and keep instructions that a compiler would choose differently",
                trace->name, trace->device->architecture / 10.0, request->card->name,
                (double)architecture / 10));
    result->has_unknown_instructions =
        unknown_count > MAX_UNKNOWN_FRACTION * result->warp_instruction_count;
    if (result->has_unknown_instructions)
        VEC_PUSH(arena, &result->notes,
                 arena_printf(arena,
                              "%s: %.2g%% of the warp instructions are of kinds that are not "
                              "modelled, and are timed as integer ones; `warpstep measure` and "
                              "`warpstep validate` show the resulting error",
                              trace->name, 100 * unknown_count / result->warp_instruction_count));
}

struct simulation_coverage compute_simulation_coverage(const struct trace *trace,
                                                       const struct launch_time *const *times)
{
    double measured_ns = 0;
    double timing_only_ns = 0;

    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (times ? !times[i] : trace->nodes[i].kind != NODE_LAUNCH)
            continue;

        const struct launch *launch = &trace->launches[trace->nodes[i].launch_index];
        measured_ns += (double)launch->measured_ns;
        timing_only_ns += launch->is_timing_only ? (double)launch->measured_ns : 0;
    }
    return (struct simulation_coverage){ measured_ns, timing_only_ns > 0
                                                          ? 1 - timing_only_ns / measured_ns
                                                          : 1 };
}

/* Revises each launch's limiter for its anchored time. Nodes that share a launch_time have the same
 * cost, and still share one afterwards. */
static void revise_limiters(struct arena *scratch, const struct trace *trace,
                            struct trace_costs *trace_costs)
{
    const struct card *card = &trace_costs->options.card;
    const struct launch_time **times = trace_costs->launch_times;
    struct hash_map first_nodes = {};

    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (!times[i])
            continue;

        uint64_t *first_node = hash_map_get_or_insert(scratch, &first_nodes, (uintptr_t)times[i]);
        if (*first_node) {
            times[i] = times[*first_node - 1];
            continue;
        }

        struct launch_time *revised = arena_copy(scratch, times[i], 1, sizeof *revised);
        const double busy_ns =
            trace_costs->node_costs[i].duration_ns - card->dispatch.empty_kernel_ns;
        revised->limiter = revise_anchored_limiter(card, revised->limiter, &revised->demand,
                                                   busy_ns * card->sm.clock_mhz / 1000);
        times[i] = revised;
        *first_node = i + 1ULL;
    }
}

static bool check_request(const struct simulation_request *request, struct error *err)
{
    if (request->sm_count < 0 || request->sm_count > MAX_SMS)
        return error_set(err, "the SM count is %" PRId64 "; expected 1 to %d", request->sm_count,
                         MAX_SMS);
    if (request->block_count < 0 || request->block_count > INT32_MAX)
        return error_set(err, "the block count is %" PRId64 "; expected 1 to %d",
                         request->block_count, INT32_MAX);
    if (request->refits_grid && request->block_count)
        return error_set(err, "a grid cannot be both refitted, which keeps the total work, and "
                              "resized, which keeps the work per block");
    if ((unsigned)request->group_key >= GROUP_KEY_COUNT)
        return error_set(err, "group_by is %d; expected 0 to %d", (int)request->group_key,
                         GROUP_KEY_COUNT - 1);
    return true;
}

bool compute_trace_costs(struct arena *scratch, const struct simulation_request *request,
                         struct decoded_kernel_cache *kernel_cache, const struct anchor *anchor,
                         struct trace_costs *trace_costs, struct error *err)
{
    if (!cancel_token_check(request->cancel_token, err) || !check_request(request, err))
        return false;

    struct launch_options options = {
        get_requested_card(request),           .block_count = request->block_count,
        .is_exact = request->is_exact,         .refits_grid = request->refits_grid,
        .observer = request->observer,         .launch_cache = request->launch_cache,
        .cancel_token = request->cancel_token, .shared_estimates = request->shared_estimates
    };
    options.follows_anchor_grids =
        !request->is_blind && !request->ignores_extra_anchors && !request->block_count;
    if (!select_launches(scratch, request, &options, err))
        return false;

    const struct launch_time **times = simulate_launch_sequence(scratch, kernel_cache, &options,
                                                                &trace_costs->is_unlaunchable, err);
    if (!times)
        return false;

    struct node_cost *costs = compute_node_costs(scratch, anchor, request->trace, &options, times);
    if (!anchor && !request->is_blind)
        anchor_host_copies(request->trace, &options, costs);
    *trace_costs = (struct trace_costs){ options, times, costs, .is_anchored = anchor != nullptr };
    if (anchor) {
        trace_costs->extra_anchors = anchor_list_extra_sm_counts(anchor);
        revise_limiters(scratch, request->trace, trace_costs);
    }
    return true;
}

bool build_simulation_result(struct arena *arena, const struct simulation_request *request,
                             const struct trace_costs *trace_costs, bool list_launches,
                             struct simulation_result *result, struct error *err)
{
    const struct trace *trace = request->trace;
    const struct card *card = &trace_costs->options.card;
    const struct launch_time *const *times = trace_costs->launch_times;
    const struct node_cost *costs = trace_costs->node_costs;
    struct arena *scratch = arena_new();
    struct node_span *spans = ARENA_NEW(scratch, struct node_span, trace->node_count);
    double *node_ns = ARENA_NEW(scratch, double, trace->node_count);

    result->timeline = schedule_nodes(trace, card, costs, spans);

    double limiter_ns[LIMITER_COUNT] = {};
    double longest_ns = -1;
    for (uint32_t i = 0; i < trace->node_count; i++) {
        const struct trace_node *node = &trace->nodes[i];
        const struct launch_time *time = times[i];

        if (!time)
            continue;

        /* Unless a concurrent kernel slowed the launch, use its cost, which has no rounding
         * error. */
        const double span_ns = spans[i].end_ns - spans[i].start_ns;
        const double ns =
            span_ns > costs[i].duration_ns + SPAN_ROUNDING_NS ? span_ns : costs[i].duration_ns;
        const double warp_instruction_count =
            trace->launches[node->launch_index].is_timing_only ? 0 : time->warp_instruction_count;
        node_ns[i] = ns;
        result->kernel_ns += ns;
        result->has_persistent_launch |=
            trace->launches[node->launch_index].persistent_loop.sm_count > 0 &&
            !time->follows_sm_count;
        result->refit_launch_count += time->is_changed_by_refit;
        result->warp_instruction_count += warp_instruction_count;
        result->approximation_mask |= time->approximation_mask;
        limiter_ns[time->limiter] += ns;
        if (ns > longest_ns) {
            longest_ns = ns;
            result->block_count = time->block_count;
            result->thread_count =
                (int)launch_get_threads_per_block(&trace->launches[node->launch_index]);
            result->blocks_per_sm = time->decoded_kernel->occupancy.blocks_per_sm;
        }
        if (list_launches)
            VEC_PUSH(arena, &result->launches,
                     (struct launch_result){
                         node->launch_index, node->range_number, time->block_count,
                         time->decoded_kernel->occupancy.blocks_per_sm, warp_instruction_count, ns,
                         time->limiter, time->approximation_mask });
    }
    result->groups = aggregate_launches(arena, trace, request->group_key, times, node_ns);
    if (request->observer.on_nodes)
        request->observer.on_nodes(request->observer.context, card, costs, times, node_ns);
    arena_free(scratch);
    if (!(MAX(result->warp_instruction_count, longest_ns * card->sm.clock_mhz / 1000) <
          MAX_REPORTED_COUNT))
        return error_set(err, "the result has more than 2^62 warp instructions or cycles");
    result->sm_count = card->chip.sms;
    result->is_anchored = trace_costs->is_anchored;
    result->extra_anchors = trace_costs->extra_anchors;
    result->limiter = limiter_find_dominant(limiter_ns);
    result->coverage = compute_simulation_coverage(trace, times);
    add_notes(arena, request, times, result);
    add_gpc_note(arena, trace, card, times, result);
    return true;
}

static void simulate_one_grid_mode(struct arena *arena, const struct simulation_request *request,
                                   struct decoded_kernel_cache *kernel_cache,
                                   const struct anchor *anchor, bool list_launches,
                                   struct simulation_result *result)
{
    struct arena *scratch = arena_new();
    struct trace_costs trace_costs = {};
    struct error err;

    *result = (struct simulation_result){};
    if (!compute_trace_costs(scratch, request, kernel_cache, anchor, &trace_costs, &err) ||
        !build_simulation_result(arena, request, &trace_costs, list_launches, result, &err))
        *result = (struct simulation_result){
            .error_message = arena_printf(arena, "%s: %s", request->trace->name, err.message),
            .is_unlaunchable = trace_costs.is_unlaunchable,
            .sm_count = trace_costs.is_unlaunchable ? get_requested_card(request).chip.sms : 0
        };
    arena_free(scratch);
}

static void simulate_grid_modes(struct arena *arena, const struct simulation_request *request,
                                struct decoded_kernel_cache *kernel_cache,
                                const struct anchor *anchor, bool list_launches,
                                struct simulation_result *result)
{
    if (!request->compares_refit || request->refits_grid) {
        simulate_one_grid_mode(arena, request, kernel_cache, anchor, list_launches, result);
        return;
    }

    struct arena *scratch = arena_new();
    struct simulation_request variant = *request;

    variant.launch_cache = launch_cache_new(scratch, request->trace);
    simulate_one_grid_mode(arena, &variant, kernel_cache, anchor, list_launches, result);
    if (result->error_message || result->refit_launch_count) {
        struct simulation_result *refitted = ARENA_NEW(arena, struct simulation_result, 1);

        variant.refits_grid = true;
        simulate_one_grid_mode(arena, &variant, kernel_cache, anchor, list_launches, refitted);
        result->refitted_result = refitted->error_message ? nullptr : refitted;
    }
    arena_free(scratch);
}

void simulate_trace(struct arena *arena, const struct simulation_request *request,
                    struct decoded_kernel_cache *kernel_cache, const struct anchor *anchor,
                    bool list_launches, struct simulation_result *result)
{
    if (!cancel_token_is_set(request->cancel_token))
        simulate_grid_modes(arena, request, kernel_cache, anchor, list_launches, result);
    /* Even a valid result may lack its refitted variant or an observer's data. */
    if (cancel_token_is_set(request->cancel_token))
        *result = (struct simulation_result){ .error_message = CANCELLED_MESSAGE };
}
