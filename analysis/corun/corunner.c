#include "analysis/corun/corunner.h"

#include <math.h>

#include "analysis/corun/memory_demand.h"
#include "base/hash_map.h"

/* A rate or a capacity multiplied by this is effectively unlimited. */
static constexpr double UNLIMITED_FACTOR = 1e6;

static bool time_nodes_on_card(struct corunner *corunner, const struct card *card,
                               struct error *err)
{
    struct simulation_request request = corunner->request;
    struct card split_card = *card;

    /* The remainder of a split is not selected as a green context of its size is. */
    split_card.topology.gpc_read_fraction = 0;
    request.card = &split_card;
    request.observer = memory_demand_get_observer(corunner->scratch);
    return compute_trace_costs(corunner->scratch, &request, corunner->kernel_cache,
                               corunner->shared_context->anchor, &corunner->timing, err);
}

bool corunner_simulate_isolated(struct arena *arena, struct corunner *corunner,
                                struct corunner_result *result, struct error *err)
{
    const struct trace_costs *timing = &corunner->timing;
    double bytes = 0;

    if (!time_nodes_on_card(corunner, corunner->request.card, err) ||
        !build_simulation_result(arena, &corunner->request, timing, false, &result->isolated_result,
                                 err))
        return false;
    for (uint32_t i = 0; i < corunner->request.trace->node_count; i++)
        if (timing->launch_times[i])
            bytes += memory_demand_get_l2_bytes(timing->launch_times[i]);
    corunner->isolated_costs = timing->node_costs;
    corunner->l2_demand =
        (struct l2_demand){ bytes / MAX(result->isolated_result.timeline.kernel_ns, 1.0),
                            l2_get_footprint_bytes(corunner->shared_context->profile->lines) *
                                timing->options.grid_scale };
    return true;
}

/* Returns the mean number of concurrent launches, which load the queues together. */
static double compute_overlap(const struct trace *trace, const struct trace_costs *timing)
{
    const double kernel_ns =
        schedule_nodes(trace, &timing->options.card, timing->node_costs, nullptr).kernel_ns;
    double sum_ns = 0;

    for (uint32_t i = 0; i < trace->node_count; i++)
        sum_ns += timing->launch_times[i] ? timing->node_costs[i].duration_ns : 0;
    return MAX(sum_ns / MAX(kernel_ns, 1.0), 1.0);
}

static void find_phases(struct corunner *corunner)
{
    const struct trace *trace = corunner->request.trace;
    const struct trace_costs *timing = &corunner->timing;
    const double overlap = compute_overlap(trace, timing);
    struct hash_map phase_numbers = {};

    corunner->phase_indices = ARENA_NEW(corunner->scratch, size_t, trace->node_count);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        if (!timing->launch_times[i])
            continue;

        uint64_t *phase_number = hash_map_get_or_insert(corunner->scratch, &phase_numbers,
                                                        (uintptr_t)timing->launch_times[i]);
        *phase_number = *phase_number ? *phase_number : phase_numbers.count;
        corunner->phase_indices[i] = *phase_number - 1;
    }

    struct corun_phase *phases =
        ARENA_NEW(corunner->scratch, struct corun_phase, phase_numbers.count);
    for (uint32_t i = 0; i < trace->node_count; i++) {
        struct corun_phase *phase = &phases[corunner->phase_indices[i]];

        if (!timing->launch_times[i])
            continue;
        if (phase->duration_ns == 0)
            *phase =
                memory_demand_build_phase(&timing->options.card, timing->launch_times[i], overlap);
        phase->duration_ns += timing->node_costs[i].duration_ns;
        phase->gaps_ns += timing->options.card.dispatch.gap_ns;
    }
    corunner->program =
        (struct corun_program){ corunner->request.sm_count, phases, phase_numbers.count };
}

static bool simulate_probe(struct corunner *corunner, int queue, int probe, struct error *err)
{
    const struct trace_costs *timing = &corunner->timing;
    struct launch_options options = timing->options;
    struct card *card = &options.card;
    const double floor_ns = MAX(card->dispatch.empty_kernel_ns, 1.0);
    const struct memory_latencies idle = compute_memory_latencies(card);
    const double added_cycles = (probe_latency_ratios[probe] - 1) *
                                (queue == LIMITER_L2 ? idle.l2_cycles : idle.dram_cycles);

    options.observer = (struct simulation_observer){};
    card->dram.gbytes_per_s *= UNLIMITED_FACTOR;
    card->l2.gbytes_per_s *= UNLIMITED_FACTOR;
    card->l2.write_gbytes_per_s *= UNLIMITED_FACTOR;
    card->l1.bytes_in_flight *= (int64_t)UNLIMITED_FACTOR;
    card->dram.latency_ns += added_cycles * 1000 / card->sm.clock_mhz;
    card->l2.latency_cycles += queue == LIMITER_L2 ? llround(added_cycles) : 0;

    const struct launch_time **times =
        simulate_launch_sequence(corunner->scratch, corunner->kernel_cache, &options, nullptr, err);
    for (uint32_t i = 0; times && i < corunner->request.trace->node_count; i++) {
        if (!times[i])
            continue;

        struct corun_phase *phase = &corunner->program.phases[corunner->phase_indices[i]];
        double *probe_times = phase->probe_times[queue];
        probe_times[probe] =
            MAX((floor_ns + times[i]->busy_ns) / (floor_ns + timing->launch_times[i]->busy_ns),
                probe ? probe_times[probe - 1] : 0);
        phase->probe_times[LIMITER_L2][0] = phase->probe_times[LIMITER_DRAM][0];
    }
    return times != nullptr;
}

bool corunner_probe_latency(struct corunner *corunner, struct l2_demand other,
                            struct corunner_result *result, struct error *err)
{
    struct card card = *corunner->request.card;
    const struct l2_partition partition =
        contention_partition_l2(&card, corunner->l2_demand, other);

    result->l2_occupied_fraction = partition.occupied_fraction;
    if (partition.effective_fraction < 1) {
        card.l2.bytes = MAX(llround((double)card.l2.bytes * partition.effective_fraction),
                            (long long)LINE_BYTES);
        if (!time_nodes_on_card(corunner, &card, err))
            return false;
    }
    find_phases(corunner);
    /* At a latency ratio of 1, one simulation serves both queues. */
    for (int probe = 0; probe < PROBE_COUNT; probe++)
        if (!simulate_probe(corunner, LIMITER_DRAM, probe, err) ||
            (probe > 0 && !simulate_probe(corunner, LIMITER_L2, probe, err)))
            return false;
    return true;
}

bool corunner_simulate_contended(struct arena *arena, struct corunner *corunner,
                                 struct corunner_result *result, struct error *err)
{
    const struct trace_costs *timing = &corunner->timing;
    struct launch_time *slowed =
        ARENA_NEW(corunner->scratch, struct launch_time, corunner->program.phase_count);
    double dram_ns = 0;

    for (uint32_t i = 0; i < corunner->request.trace->node_count; i++) {
        if (!timing->launch_times[i])
            continue;

        const struct corun_phase *phase = &corunner->program.phases[corunner->phase_indices[i]];
        struct launch_time *time = &slowed[corunner->phase_indices[i]];
        *time = *timing->launch_times[i];
        if (phase->relative_speed < corunner->request.card->model.corun.contended_speed &&
            phase->limiter != LIMITER_COUNT && time->limiter != LIMITER_MEMORY_LATENCY &&
            time->limiter != LIMITER_NOT_SIMULATED)
            time->limiter = phase->limiter;
        dram_ns +=
            memory_demand_build_phase(&timing->options.card, time, 1).utilisation[LIMITER_DRAM] *
            timing->node_costs[i].duration_ns;
        timing->launch_times[i] = time;
        /* Sampling error can make a launch faster with a smaller L2. */
        timing->node_costs[i].duration_ns =
            MAX(timing->node_costs[i].duration_ns / phase->relative_speed,
                corunner->isolated_costs[i].duration_ns);
    }
    if (!build_simulation_result(arena, &corunner->request, timing, false,
                                 &result->contended_result, err))
        return false;
    result->dram_utilisation = dram_ns / MAX(result->contended_result.timeline.kernel_ns, 1.0);
    return true;
}
